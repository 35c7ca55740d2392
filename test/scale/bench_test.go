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
			lastMonth := time.Now().UTC().AddDate(0, 0, -time.Now().UTC().Day()).Format("2006-01")
			for _, line := range []string{
				"availability", "availability --month " + lastMonth + " --slo 99.9", "availability --month " + lastMonth + " -o json",
				"availability -o yaml", "availability -o csv", "availability payments/",
				"history --since 12h", "history --since 12h -o json", "history --since 90d", "status --by-cause",
			} {
				b.Run(line, func(b *testing.B) { user{NewWithT(b), landscape.Landscape, b}.timeCommand(b, line) })
			}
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
