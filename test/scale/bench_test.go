package scale_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

// BenchmarkLandscape times commands and pages for 40 seeds, with 25 and with 250 shoots each.
func BenchmarkLandscape(b *testing.B) {
	for _, shoots := range []int{25, 250} {
		b.Run(fmt.Sprint(shoots), func(b *testing.B) {
			landscape := begin(b, seeds.Options{Seeds: 40, Shoots: shoots})
			for _, line := range []string{
				"availability", "availability --month " + lastMonth + " --slo 99.9", "availability --month " + lastMonth + " -o json",
				"availability -o yaml", "availability -o csv", "availability payments/",
				"history --since 12h", "history --since 12h -o json", "history --since 90d", "status --by-cause",
			} {
				b.Run(line, func(b *testing.B) { user{NewWithT(b), landscape.Landscape, b}.timeCommand(b, line) })
			}
			b.Run("serve", func(b *testing.B) { user{NewWithT(b), landscape.Landscape, b}.timePages(b) })
		})
	}
}

func (u user) timeCommand(b *testing.B, line string) {
	// The seeds encode their pages in a run that is not timed.
	_ = u.command(line).Run()
	var peak float64
	var cpu time.Duration
	for b.Loop() {
		cmd, done := u.command(line), make(chan error)
		u.Expect(cmd.Start()).To(Succeed())
		go func() { done <- cmd.Wait() }()
		for running := true; running; {
			select {
			case <-done:
				running = false
			case <-time.After(2 * time.Millisecond):
				peak = max(peak, peakMiB(cmd.Process.Pid))
			}
		}
		u.Expect(cmd.ProcessState.ExitCode()).To(BeElementOf(0, 1, 3))
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(peak, "MiB")
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
}

// timePages gives each request an address of its own, since the server would otherwise answer from its last rendering.
func (u user) timePages(b *testing.B) {
	began := time.Now()
	address, process := u.serve()
	u.awaitLoaded(address)
	loaded, asked := time.Since(began), 0
	listed, _ := u.run(0, "status -o json --unhealthy --on-seed seed-03")
	shoot := regexp.MustCompile(`shoot--[\w-]+`).FindString(listed)
	for _, page := range []string{
		"?", "?seed=seed-03", "?labels=tier%3Dgold&q=prod", "causes?", "wall?", "shoot?shoot=" + shoot, "timeline?", "timeline?since=90d",
		"availability?", "availability?slo=99.9&month=" + lastMonth,
	} {
		b.Run(page, func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				asked, began = asked+1, time.Now()
				_, err := get(fmt.Sprintf("%s/%s&n=%d", address, page, asked))
				slowest = max(slowest, time.Since(began))
				NewWithT(b).Expect(err).NotTo(HaveOccurred())
			}
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
			b.ReportMetric(peakMiB(process.Pid), "MiB")
			b.ReportMetric(loaded.Seconds(), "load-s")
		})
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMiB reads a running process's largest resident size. The one that wait returns would include its parent's.
func peakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := highWaterMark.FindSubmatch(status); found != nil {
		kB, _ := strconv.ParseFloat(string(found[1]), 64)
		return kB / 1024
	}
	return 0
}
