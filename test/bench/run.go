package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

// bench is one run.
type bench struct {
	plan
	out   io.Writer
	began time.Time

	land     *landscape.Landscape
	model    *landscape.Shoot
	shoots   []shoot
	verdicts *verdicts
	operator *landscape.Operator
	baseline *baseline
	// nodeWatch carries one watch of the nodes, and nothing else.
	nodeWatch      *proxy.Proxy
	nodeWatchEnded atomic.Bool

	figures figures
}

func run(ctx context.Context, p plan, out io.Writer) (_ *figures, err error) {
	switch {
	case p.Shoots < 5 || p.Shoots > maxShoots:
		return nil, fmt.Errorf("there must be 5 to %d shoots, not %d", maxShoots, p.Shoots)
	case p.Nodes < minNodes:
		return nil, fmt.Errorf("a shoot must have %d nodes or more, not %d", minNodes, p.Nodes)
	}
	b := &bench{plan: p, out: out, began: time.Now(), figures: figures{Plan: p}}
	if !p.hold {
		if err := b.measureChecks(ctx); err != nil {
			return nil, err
		}
	}
	// Every five to eight minutes, this self-check would have the seed's API server decode all its objects anew. That takes
	// one of the two cores for a minute, from whichever measurement it falls into.
	if b.land, err = landscape.Start(ctx, landscape.Options{SeedFlags: []string{"--feature-gates=DetectCacheInconsistency=false"}}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		err = errors.Join(err, b.land.Stop())
	}()
	for _, phase := range []func(context.Context) error{
		b.buildModel, b.copyModel, b.watchVerdicts, b.coldStart, b.startBaseline, b.startNodeWatch,
		b.measureQuiet, b.measureQuietWithAgents, b.measureDetection, b.measureStorm,
	} {
		if err := phase(ctx); err != nil {
			return nil, err
		}
	}
	if b.figures.RSSMiB, err = peakMiB(b.operator.Process); err != nil {
		return nil, err
	}
	b.figures.BaselineRSSMiB, err = peakMiB(b.baseline.Process)
	return &b.figures, err
}

func (b *bench) say(format string, args ...any) {
	_, _ = fmt.Fprintf(b.out, "%4.0f s  %s\n", time.Since(b.began).Seconds(), fmt.Sprintf(format, args...))
}

// config differs from the default in having no thresholds. Like the baseline, we then publish a failure at once.
func (b *bench) config() string {
	return fmt.Sprintf(`apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
syncPeriod: %s
conditions:
  thresholds: {ControlPlaneHealthy: 0s, EveryNodeReady: 0s}
`, b.period)
}

// coldStart starts the operator on a seed whose shoots have enabled it, and have no verdict.
func (b *bench) coldStart(ctx context.Context) error {
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	began := time.Now()
	if b.operator, err = b.land.StartOperator(ctx, landscape.OperatorOptions{
		Config: b.config(), LeaderElection: b.leaderElection, NoWait: true,
		Args: []string{"--profiling-bind-address=" + process.Loopback(port)},
	}); err != nil {
		return err
	}
	b.say("operator %d started, with profiles at http://%s/debug/pprof/", b.operator.PID(), process.Loopback(port))
	last, err := b.verdicts.health.awaitAll(ctx, b.shoots, healthy)
	if err != nil {
		return fmt.Errorf("%w. The operator's log ends:\n%s", err, b.operator.Tail())
	}
	counts, err := b.operatorCounts(ctx)
	if err != nil {
		return err
	}
	peak, err := peakMiB(b.operator.Process)
	b.figures.ColdStart = coldStart{Seconds: last.Sub(began).Seconds(), Requests: counts.requests, Writes: counts.writes}
	b.say("every shoot has our verdict after %.1f s; peak memory %.0f MiB; requests %+v", b.figures.ColdStart.Seconds, peak, counts.requests)
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
