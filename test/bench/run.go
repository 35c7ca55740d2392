package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

// bench is one run.
type bench struct {
	plan
	out   io.Writer
	began time.Time

	// abort ends the run with an error.
	abort context.CancelCauseFunc

	land *landscape.Landscape
	etcd *clientv3.Client
	// model is copied, and the copies reach its API server through mirror. own are the shoots that are no copies.
	model  *landscape.Shoot
	mirror *mirror
	own    []*landscape.Shoot
	// extension is the part of the model that a shoot has only with the extension.
	extension []stored
	shoots    []shoot
	// onHealth and onShoot have the conditions of the ShootHealths and of the Shoots.
	onHealth, onShoot *board
	// operator is nil while the baseline is measured.
	operator, standby *landscape.Operator
	baseline          *baseline

	figures figures
}

func run(ctx context.Context, p plan, out io.Writer) (_ *figures, err error) {
	switch {
	case p.Shoots < 5 || p.Shoots > maxShoots:
		return nil, fmt.Errorf("there must be 5 to %d shoots, not %d", maxShoots, p.Shoots)
	case p.Nodes < minNodes:
		return nil, fmt.Errorf("a shoot must have %d nodes or more, not %d", minNodes, p.Nodes)
	case p.Rounds < 1:
		return nil, fmt.Errorf("there must be 1 round or more, not %d", p.Rounds)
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
	defer func() { err = errors.Join(err, b.land.Stop()) }()
	if b.etcd, err = clientv3.New(clientv3.Config{Endpoints: []string{b.land.Seed.EtcdURL()}, Logger: zap.NewNop()}); err != nil {
		return nil, err
	}
	ctx, b.abort = context.WithCancelCause(ctx)
	defer func() {
		b.abort(nil)
		err = errors.Join(err, b.etcd.Close())
	}()

	phases := []func(context.Context) error{b.buildShoots, b.copyModel, b.watchVerdicts, b.startReports, b.startBaseline}
	if !p.hold {
		phases = append(phases, b.measureBaselineDetection)
	}
	for _, phase := range append(phases,
		b.enableExtension, b.coldStart, b.measureQuiet, b.measureDetection, b.measureOutages, b.measureStandby, b.measureFailover,
		b.measureWithSpareCPU,
	) {
		if err := phase(ctx); err != nil {
			return nil, errors.Join(err, context.Cause(ctx))
		}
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

// startReplica starts an operator with the chart's settings, and does not wait for it.
func (b *bench) startReplica(ctx context.Context) (*landscape.Operator, error) {
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	replica, err := b.land.StartOperator(ctx, landscape.OperatorOptions{
		Config: b.config(), LeaderElection: true, NoWait: true,
		Args: []string{"--profiling-bind-address=" + process.Loopback(port)},
		Env:  []string{"GOMEMLIMIT=310MiB"},
	})
	if err == nil {
		b.say("operator %d started, with profiles at http://%s/debug/pprof/", replica.PID(), process.Loopback(port))
	}
	return replica, err
}

// coldStart starts the operator on a seed whose shoots have enabled it, and have no verdict.
func (b *bench) coldStart(ctx context.Context) (err error) {
	judged, began := b.onHealth.expect(healthy, b.shoots...), time.Now()
	if b.operator, err = b.startReplica(ctx); err != nil {
		return err
	}
	seconds, err := judged.secondsSince(ctx, began)
	if err != nil {
		return fmt.Errorf("%w. The operator's log ends:\n%s", err, b.operator.Tail())
	}
	counts, err := b.operatorCounts(ctx)
	if err != nil {
		return err
	}
	if err := b.operator.WaitUntilReady(ctx); err != nil {
		return err
	}
	peak, err := peakMiB(b.operator.Process)
	b.figures.ColdStart = coldStart{Seconds: seconds, ReadySeconds: time.Since(began).Seconds(), Requests: counts.requests, Writes: counts.writes}
	b.figures.ColdStartRatio = seconds / b.figures.BaselineColdStartSeconds
	b.say("every shoot has our verdict: %+v; peak memory %.0f MiB", b.figures.ColdStart, peak)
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
