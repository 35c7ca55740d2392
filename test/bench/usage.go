package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

// usage is what both loops have used. Bytes are counted on the wire, unless the name says otherwise.
type usage struct {
	CPUSeconds                float64 `json:"cpuSeconds"`
	BaselineCPUSeconds        float64 `json:"baselineCPUSeconds"`
	ShootBytes                int64   `json:"shootBytes"`
	BaselineShootBytes        int64   `json:"baselineShootBytes"`
	BaselineUncompressedBytes int64   `json:"baselineUncompressedBytes"`
	// BaselineRounds shows whether the baseline has kept to its period.
	BaselineRounds int64 `json:"baselineRounds"`
	// NodeWatchBytes is what a plain watch of the nodes takes in every shoot.
	NodeWatchBytes int64 `json:"nodeWatchBytes"`
}

func (b *bench) usage(ctx context.Context) (u usage, err error) {
	for _, s := range b.shoots {
		u.ShootBytes += s.ours.BytesToClients()
		u.BaselineShootBytes += s.theirs.BytesToClients()
		u.NodeWatchBytes += b.mirror.nodes.wire.BytesToClients()
	}
	if u.CPUSeconds, err = cpuSeconds(b.operator.Process); err != nil {
		return u, err
	}
	if u.BaselineCPUSeconds, err = cpuSeconds(b.baseline.Process); err != nil {
		return u, err
	}
	answer, err := process.Get(ctx, http.DefaultClient, "http://"+b.baseline.address)
	if err != nil {
		return u, err
	}
	var done work
	err = json.Unmarshal(answer, &done)
	u.BaselineUncompressedBytes, u.BaselineRounds = done.Bytes, done.Rounds
	return u, err
}

func (u usage) since(before usage) usage {
	return usage{
		CPUSeconds: u.CPUSeconds - before.CPUSeconds, BaselineCPUSeconds: u.BaselineCPUSeconds - before.BaselineCPUSeconds,
		ShootBytes: u.ShootBytes - before.ShootBytes, BaselineShootBytes: u.BaselineShootBytes - before.BaselineShootBytes,
		BaselineUncompressedBytes: u.BaselineUncompressedBytes - before.BaselineUncompressedBytes, BaselineRounds: u.BaselineRounds - before.BaselineRounds,
		NodeWatchBytes: u.NodeWatchBytes - before.NodeWatchBytes,
	}
}

// cpuSeconds reads the clock of clock_getcpuclockid(3). The ticks in /proc are too coarse for a small run.
func cpuSeconds(p *process.Process) (float64, error) {
	const cpuClockSched = 2
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^p.PID()<<3|cpuClockSched), &used); err != nil {
		return 0, fmt.Errorf("reading the CPU time of a process: %w. Its log ends:\n%s", err, p.Tail())
	}
	return time.Duration(used.Nano()).Seconds(), nil
}

func peakMiB(p *process.Process) (float64, error) {
	proc, err := procfs.NewProc(p.PID())
	if err != nil {
		return 0, fmt.Errorf("reading the memory of a process: %w. Its log ends:\n%s", err, p.Tail())
	}
	status, err := proc.NewStatus()
	return float64(status.VmHWM) / (1 << 20), err
}

// counts are those of the operator's transports. Writes leave out its own Leases.
type counts struct {
	writes   int
	requests requests
}

func (b *bench) operatorCounts(ctx context.Context) (c counts, err error) {
	families, err := b.operator.Metrics(ctx)
	if err != nil {
		return c, err
	}
	writes, requests := families["shootcare_writes_total"], families["rest_client_requests_total"]
	if writes == nil || requests == nil {
		return c, errors.New("the operator's metrics do not count its writes and requests")
	}
	for _, series := range writes.Metric {
		c.writes += int(series.GetCounter().GetValue())
	}
	for _, series := range requests.Metric {
		to := &c.requests.Shoots
		for _, label := range series.Label {
			switch label.GetValue() {
			case b.land.Seed.Address:
				to = &c.requests.Seed
			case b.land.Garden.Address:
				to = &c.requests.Garden
			}
		}
		*to += int(series.GetCounter().GetValue())
	}
	return c, nil
}
