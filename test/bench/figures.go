package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"
)

// figures is the outcome of a run. The first block has targets, and the rest is what they are made of.
type figures struct {
	ShootDetectRatio float64 `json:"shootDetectRatio"`
	NodeDetectRatio  float64 `json:"nodeDetectRatio"`
	CauseSeconds     float64 `json:"causeSeconds"`
	HangingRatio     float64 `json:"hangingRatio"`
	CPURatio         float64 `json:"cpuRatio"`
	ColdStartRatio   float64 `json:"coldStartRatio"`
	FailoverSeconds  float64 `json:"failoverSeconds"`
	RSSMiB           float64 `json:"rssMiB"`
	SteadyWrites     int     `json:"steadyWrites"`
	NodeCheckRatio   float64 `json:"nodeCheckRatio"`
	Growth           float64 `json:"growth"`

	Plan                     plan      `json:"plan"`
	Detection                latency   `json:"detectionSeconds"`
	BaselineDetection        latency   `json:"baselineDetectionSeconds"`
	NodeDetection            latency   `json:"nodeDetectionSeconds"`
	BaselineNodeDetection    latency   `json:"baselineNodeDetectionSeconds"`
	Cause                    latency   `json:"causeDetectionSeconds"`
	UnhinderedDetection      latency   `json:"unhinderedDetectionSeconds"`
	HangingDetection         latency   `json:"hangingDetectionSeconds"`
	FaultRequest             latency   `json:"faultRequestSeconds"`
	Quiet                    usage     `json:"quiet"`
	Standby                  standby   `json:"standby"`
	BaselineRSSMiB           float64   `json:"baselineRSSMiB"`
	NodeCheck                cost      `json:"nodeCheck"`
	BaselineNodeCheck        cost      `json:"baselineNodeCheck"`
	MedianGrowth             float64   `json:"medianGrowth"`
	Healthy                  growth    `json:"healthyEvaluation"`
	Ailing                   growth    `json:"ailingEvaluation"`
	ColdStart                coldStart `json:"coldStart"`
	BaselineColdStartSeconds float64   `json:"baselineColdStartSeconds"`
	SeedNodeOutage           outage    `json:"seedNodeOutage"`
	SeedOutage               outage    `json:"seedOutage"`
	WithSpareCPU             round     `json:"withSpareCPU"`
}

type round struct {
	Detection     latency `json:"detectionSeconds"`
	Cause         latency `json:"causeDetectionSeconds"`
	NodeDetection latency `json:"nodeDetectionSeconds"`
}

type latency struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

type coldStart struct {
	Seconds float64 `json:"seconds"`
	// ReadySeconds end when the Machines are listed too, so that nodes can be repaired.
	ReadySeconds float64  `json:"readySeconds"`
	Requests     requests `json:"requests"`
	// Writes are among the requests.
	Writes int `json:"writes"`
}

type requests struct {
	Seed   int `json:"seed"`
	Garden int `json:"garden"`
	Shoots int `json:"shoots"`
}

func (r requests) since(before requests) requests {
	return requests{Seed: r.Seed - before.Seed, Garden: r.Garden - before.Garden, Shoots: r.Shoots - before.Shoots}
}

func (r requests) String() string {
	return fmt.Sprintf("seed %d, garden %d, shoots %d", r.Seed, r.Garden, r.Shoots)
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
	quiet, start, window := f.Quiet, f.ColdStart, quietPeriods*f.Plan.period

	_, _ = fmt.Fprintf(table, "\n%d shoots of %d nodes\n\nKEY\tVALUE\tTARGET\tFROM\n", f.Plan.Shoots, f.Plan.Nodes)
	atLeast("shootDetectRatio", f.ShootDetectRatio, 100, "p99 of %d faults: baseline %.1f s, ours %.0f ms in the worst round; medians %.1f s, %.0f ms",
		f.Detection.Count, f.BaselineDetection.P99, 1000*f.Detection.P99, f.BaselineDetection.P50, 1000*f.Detection.P50)
	atLeast("nodeDetectRatio", f.NodeDetectRatio, 30, "p99: baseline %.1f s of %d faults, ours %.0f ms of %d",
		f.BaselineNodeDetection.P99, f.BaselineNodeDetection.Count, 1000*f.NodeDetection.P99, f.NodeDetection.Count)
	atMost("causeSeconds", f.CauseSeconds, 1, "p99 of %d faults; median %.0f ms", f.Cause.Count, 1000*f.Cause.P50)
	atMost("hangingRatio", f.HangingRatio, 1.5, "p99 of %d faults: %.0f ms while %d shoots hang, %.0f ms without",
		f.HangingDetection.Count, 1000*f.HangingDetection.P99, f.Plan.Hanging, 1000*f.UnhinderedDetection.P99)
	atLeast("cpuRatio", f.CPURatio, 5, "in %s: baseline %.2f s for %d of %d rounds, ours %.2f s",
		window, quiet.BaselineCPUSeconds, quiet.BaselineRounds, quietPeriods*f.Plan.Shoots, quiet.CPUSeconds)
	atMost("coldStartRatio", f.ColdStartRatio, 1, "baseline %.1f s, ours %.1f s, ready after %.1f s; requests: %s; %d write",
		f.BaselineColdStartSeconds, start.Seconds, start.ReadySeconds, start.Requests, start.Writes)
	atMost("failoverSeconds", f.FailoverSeconds, 5, "the last of %d faults", failoverFaults)
	atMost("rssMiB", f.RSSMiB, 400, "baseline %.0f MiB", f.BaselineRSSMiB)
	atMost("steadyWrites", float64(f.SteadyWrites), 0, "in twice %s", window)
	atLeast("nodeCheckRatio", f.NodeCheckRatio, 50, "Gardener %.0f µs, ours %.0f µs", f.BaselineNodeCheck.Nanoseconds/1000, f.NodeCheck.Nanoseconds/1000)
	atMost("growth", f.Growth, 12, "healthy: time %.1f, memory %.1f; 30%% dead: time %.1f, memory %.1f",
		f.Healthy.time(), f.Healthy.memory(), f.Ailing.time(), f.Ailing.memory())
	row("faultRequest seconds", f.FaultRequest.P99, "", "p99 of the request that makes a fault, which is part of each delay; median %.0f ms", 1000*f.FaultRequest.P50)
	row("medianGrowth", f.MedianGrowth, "", "by the median runs, not the fastest")
	row("shoot MiB", float64(quiet.ShootBytes)/mib, "", "on the wire in %s; a plain node watch %d MiB; baseline %d MiB, or %d MiB after decompression",
		window, quiet.NodeWatchBytes/mib, quiet.BaselineShootBytes/mib, quiet.BaselineUncompressedBytes/mib)
	row("standby.cpuSeconds", f.Standby.CPUSeconds, "", "in %s; ready after %.1f s; peak %.0f MiB; %d MiB from shoots for both replicas",
		window, f.Standby.ReadySeconds, f.Standby.RSSMiB, f.Standby.ShootBytes/mib)
	spare := f.WithSpareCPU
	row("withSpareCPU seconds", spare.Detection.P99, "", "p99 to the Shoot; median %.0f ms; p99 to the cause %.0f ms; for a node %.0f ms",
		1000*spare.Detection.P50, 1000*spare.Cause.P99, 1000*spare.NodeDetection.P99)
	outageRow := func(key string, o outage) {
		row(key, o.Seconds, "", "%d shoots; all name the node after %.1f s; requests: %s", o.Shoots, o.CauseSeconds, o.Requests)
	}
	outageRow("seedNodeOutage.seconds", f.SeedNodeOutage)
	outageRow("seedOutage.seconds", f.SeedOutage)
	return table.Flush()
}
