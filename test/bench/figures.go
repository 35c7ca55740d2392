package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"
)

// figures is the outcome of a run. The first eight have targets, and the rest is what they are made of.
type figures struct {
	DetectRatio     float64 `json:"detectRatio"`
	HangingRatio    float64 `json:"hangingRatio"`
	SteadyWrites    int     `json:"steadyWrites"`
	ShootBytesRatio float64 `json:"shootBytesRatio"`
	CPURatio        float64 `json:"cpuRatio"`
	NodeCheckRatio  float64 `json:"nodeCheckRatio"`
	RSSMiB          float64 `json:"rssMiB"`
	Growth          float64 `json:"growth"`

	Plan                     plan      `json:"plan"`
	Detection                latency   `json:"detectionSeconds"`
	BaselineDetection        latency   `json:"baselineDetectionSeconds"`
	UnhinderedDetection      latency   `json:"unhinderedDetectionSeconds"`
	HangingDetection         latency   `json:"hangingDetectionSeconds"`
	Quiet                    usage     `json:"quiet"`
	QuietWithAgents          usage     `json:"quietWithAgents"`
	UncompressedBytesRatio   float64   `json:"uncompressedBytesRatio"`
	BaselineRSSMiB           float64   `json:"baselineRSSMiB"`
	NodeCheck                cost      `json:"nodeCheck"`
	BaselineNodeCheck        cost      `json:"baselineNodeCheck"`
	MedianGrowth             float64   `json:"medianGrowth"`
	Healthy                  growth    `json:"healthyEvaluation"`
	Ailing                   growth    `json:"ailingEvaluation"`
	ColdStart                coldStart `json:"coldStart"`
	BaselineColdStartSeconds float64   `json:"baselineColdStartSeconds"`
	StormSeconds             float64   `json:"stormSeconds"`
	BaselineStormSeconds     float64   `json:"baselineStormSeconds"`
}

type latency struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

type coldStart struct {
	Seconds  float64  `json:"seconds"`
	Requests requests `json:"requests"`
	// Writes are among the requests.
	Writes int `json:"writes"`
}

type requests struct {
	Seed   int `json:"seed"`
	Garden int `json:"garden"`
	Shoots int `json:"shoots"`
}

func (f *figures) save(path string) error {
	data, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}

func (f *figures) print(out io.Writer) error {
	const mib = 1 << 20
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(key string, value float64, target, detail string, args ...any) {
		_, _ = fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\n", key, value, target, fmt.Sprintf(detail, args...))
	}
	outcome := map[bool]string{true: "met", false: "MISSED"}
	atLeast := func(key string, value, target float64, detail string, args ...any) {
		row(key, value, fmt.Sprintf(">= %g %s", target, outcome[value >= target]), detail, args...)
	}
	atMost := func(key string, value, target float64, detail string, args ...any) {
		row(key, value, fmt.Sprintf("<= %g %s", target, outcome[value <= target]), detail, args...)
	}
	quiet, agents, start := f.Quiet, f.QuietWithAgents, f.ColdStart

	_, _ = fmt.Fprintf(table, "\n%d shoots of %d nodes\n\nKEY\tVALUE\tTARGET\tFROM\n", f.Plan.Shoots, f.Plan.Nodes)
	atLeast("detectRatio", f.DetectRatio, 30, "p99 of %d faults, in the worst round: baseline %.1f s, ours %.0f ms", f.Plan.Faults, f.BaselineDetection.P99, 1000*f.Detection.P99)
	atMost("hangingRatio", f.HangingRatio, 2, "p99 of %d faults: %.0f ms while %d shoots hang, %.0f ms without",
		f.Plan.HangingRounds*f.Plan.Faults, 1000*f.HangingDetection.P99, f.Plan.Hanging, 1000*f.UnhinderedDetection.P99)
	atMost("steadyWrites", float64(f.SteadyWrites), 0, "in twice %s", quietPeriods*f.Plan.period)
	atLeast("shootBytesRatio", f.ShootBytesRatio, 5, "on the wire: baseline %d MiB, ours %d MiB; a node watch alone %d MiB",
		quiet.BaselineShootBytes/mib, quiet.ShootBytes/mib, quiet.NodeWatchBytes/mib)
	row("uncompressedBytesRatio", f.UncompressedBytesRatio, "", "baseline %d MiB after decompression", quiet.BaselineUncompressedBytes/mib)
	atLeast("cpuRatio", f.CPURatio, 5, "baseline %.2f s for %d of %d rounds, ours %.2f s", quiet.BaselineCPUSeconds, quiet.BaselineRounds, quietPeriods*f.Plan.Shoots, quiet.CPUSeconds)
	atLeast("nodeCheckRatio", f.NodeCheckRatio, 10, "Gardener %.0f µs, ours %.0f µs", f.BaselineNodeCheck.Nanoseconds/1000, f.NodeCheck.Nanoseconds/1000)
	atMost("rssMiB", f.RSSMiB, 400, "baseline %.0f MiB", f.BaselineRSSMiB)
	atMost("growth", f.Growth, 12, "healthy: time %.1f, memory %.1f; 30%% dead: time %.1f, memory %.1f",
		f.Healthy.time(), f.Healthy.memory(), f.Ailing.time(), f.Ailing.memory())
	row("medianGrowth", f.MedianGrowth, "", "by the median runs, not the fastest")
	row("shootBytesRatio, agents", agents.bytesRatio(), "", "baseline %d MiB, ours %d MiB", agents.BaselineShootBytes/mib, agents.ShootBytes/mib)
	row("cpuRatio, agents", agents.cpuRatio(), "", "baseline %.2f s, ours %.2f s", agents.BaselineCPUSeconds, agents.CPUSeconds)
	row("coldStart.seconds", start.Seconds, "", "baseline %.1f s; our requests: seed %d, garden %d, shoots %d; %d write",
		f.BaselineColdStartSeconds, start.Requests.Seed, start.Requests.Garden, start.Requests.Shoots, start.Writes)
	row("stormSeconds", f.StormSeconds, "", "baseline %.1f s", f.BaselineStormSeconds)
	return table.Flush()
}
