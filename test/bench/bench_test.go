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
	small := plan{Shoots: 5, Nodes: minNodes, Faults: 4, Hanging: 1, HangingRounds: 1, period: time.Second, benchtime: "1x", benchCount: 1}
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

	for _, key := range []string{"detectRatio", "hangingRatio", "shootBytesRatio", "cpuRatio", "nodeCheckRatio", "rssMiB", "growth", "stormSeconds"} {
		var value float64
		g.Expect(json.Unmarshal(saved[key], &value)).To(Succeed(), key)
		g.Expect(value).To(BeNumerically(">", 0), key)
		g.Expect(table.String()).To(ContainSubstring(key))
	}
	g.Expect(saved["steadyWrites"]).To(MatchJSON("0"))
	g.Expect(figures.ColdStart.Writes).To(BeNumerically(">=", small.Shoots), "the count that steadyWrites rests on sees writes")
	g.Expect(figures.Quiet.BaselineRounds).To(BeNumerically(">", 0))
	g.Expect(figures.QuietWithAgents.NodeWatchBytes).To(BeNumerically(">", 0))
	g.Expect(figures.ColdStart.Requests.Shoots).To(BeNumerically(">=", small.Shoots))
}

func TestPercentilesGoByNearestRank(t *testing.T) {
	var seconds []float64
	for i := 200; i > 0; i-- {
		seconds = append(seconds, float64(i))
	}
	NewWithT(t).Expect(summarize(seconds)).To(Equal(latency{P50: 100, P99: 198, Max: 200}))
}
