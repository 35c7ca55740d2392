package main

import (
	"context"
	"fmt"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// quietPeriods is the length of a quiet window, and agentPeriods how often gardener-node-agent reports, in sync periods.
	quietPeriods = 4
	agentPeriods = 2
)

// measureQuiet measures while nothing changes but Leases and the kubelets' heartbeats.
func (b *bench) measureQuiet(ctx context.Context) (err error) {
	if b.holdWithAgents {
		return nil
	}
	f := &b.figures
	if f.Quiet, f.SteadyWrites, err = b.stayQuiet(ctx); err != nil {
		return err
	}
	f.CPURatio, f.ShootBytesRatio = f.Quiet.cpuRatio(), f.Quiet.bytesRatio()
	f.UncompressedBytesRatio = float64(f.Quiet.BaselineUncompressedBytes) / float64(f.Quiet.ShootBytes)
	return nil
}

// measureQuietWithAgents adds the heartbeats of gardener-node-agent, which are five times as many. Its writes count too.
func (b *bench) measureQuietWithAgents(ctx context.Context) error {
	b.say("the node agents report too")
	done := make(chan struct{})
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return b.reportAsAgents(ctx, done) })
	both.Go(func() error {
		defer close(done)
		used, writes, err := b.stayQuiet(ctx)
		b.figures.QuietWithAgents, b.figures.SteadyWrites = used, b.figures.SteadyWrites+writes
		return err
	})
	return both.Wait()
}

// reportAsAgents stamps each node's SystemdUnitsReady in turn, as the agent does after each look at the units.
func (b *bench) reportAsAgents(ctx context.Context, done <-chan struct{}) error {
	nodes := &corev1.NodeList{}
	if err := b.model.API.Client.List(ctx, nodes); err != nil {
		return err
	}
	began, gap := time.Now(), agentPeriods*b.period/time.Duration(len(nodes.Items))
	for i := 0; ; i++ {
		select {
		case <-done:
			return nil
		case <-time.After(time.Until(began.Add(time.Duration(i) * gap))):
		}
		patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":%q,"lastHeartbeatTime":%q}]}}`,
			nodeagentv1alpha1.ConditionTypeSystemdUnitsReady, time.Now().UTC().Format(time.RFC3339))
		if err := b.model.API.Client.Status().Patch(ctx, &nodes.Items[i%len(nodes.Items)], client.RawPatch(types.StrategicMergePatchType, patch)); err != nil {
			return err
		}
	}
}

// stayQuiet returns what both loops use in the same window, and how often we write in it.
func (b *bench) stayQuiet(ctx context.Context) (used usage, writes int, err error) {
	for {
		window := quietPeriods * b.period
		b.say("staying quiet for %s", window)
		// Serving metrics costs the operator, so they are asked for outside the window.
		countsBefore, err := b.operatorCounts(ctx)
		if err != nil {
			return used, 0, err
		}
		before, err := b.usage(ctx)
		if err != nil {
			return used, 0, err
		}
		if err := sleep(ctx, window); err != nil {
			return used, 0, err
		}
		after, err := b.usage(ctx)
		if err != nil {
			return used, 0, err
		}
		counts, err := b.operatorCounts(ctx)
		if err != nil {
			return used, 0, err
		}
		used, writes = after.since(before), counts.writes-countsBefore.writes
		b.say("%d writes; %+v", writes, used)
		if !b.hold {
			return used, writes, nil
		}
	}
}
