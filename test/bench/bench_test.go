package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestASmallRunGivesEveryFigure(t *testing.T) {
	g := NewWithT(t)
	small := plan{Shoots: 5, Nodes: minNodes, Rounds: 1, period: time.Second, benchtime: "1x", benchCount: 1}.divided()
	figures, err := run(t.Context(), small, t.Output())
	g.Expect(err).NotTo(HaveOccurred())

	path := filepath.Join(t.TempDir(), "bench.json")
	g.Expect(figures.save(path)).To(Succeed())
	data, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	var saved map[string]json.RawMessage
	g.Expect(json.Unmarshal(data, &saved)).To(Succeed())
	var table strings.Builder
	g.Expect(figures.print(&table)).To(Succeed())

	for _, key := range []string{
		"shootDetectRatio", "nodeDetectRatio", "causeSeconds", "hangingRatio", "cpuRatio", "coldStartRatio", "failoverSeconds", "rssMiB", "nodeCheckRatio", "growth",
	} {
		var value float64
		g.Expect(json.Unmarshal(saved[key], &value)).To(Succeed(), key)
		g.Expect(value).To(BeNumerically(">", 0), key)
		g.Expect(table.String()).To(ContainSubstring(key))
	}
	g.Expect(saved["steadyWrites"]).To(MatchJSON("0"))
	g.Expect(figures.ColdStart.Writes).To(BeNumerically(">=", small.Shoots), "the count that steadyWrites rests on sees writes")
	g.Expect(figures.Quiet.BaselineRounds).To(BeNumerically(">", 0))
	g.Expect(figures.Quiet.NodeWatchBytes).To(BeNumerically(">", 0))
	g.Expect(figures.WithSpareCPU.Cause.Count).To(Equal(small.Faults))
	g.Expect(figures.Standby.RSSMiB).To(BeNumerically(">", 0))
	g.Expect(figures.SeedOutage.Requests.Seed).To(BeNumerically(">=", small.Shoots))
	g.Expect(figures.ColdStart.Requests.Shoots).To(BeNumerically(">=", small.Shoots))
}

func TestTheFullRunDividesItsShoots(t *testing.T) {
	NewWithT(t).Expect(plan{Shoots: 250}.divided()).To(Equal(plan{Shoots: 250, Faults: 196, Hanging: 50, OwnAPIServers: 4, ShootsPerSeedNode: 30}))
}

func TestPercentilesGoByNearestRank(t *testing.T) {
	var seconds []float64
	for i := 200; i > 0; i-- {
		seconds = append(seconds, float64(i))
	}
	NewWithT(t).Expect(summarize(seconds)).To(Equal(latency{Count: 200, P50: 100, P99: 198, Max: 200}))
}
