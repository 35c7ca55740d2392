package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

const (
	// faultPeriods is the time over which the faults fall, in sync periods. A whole number favours no phase of a loop, and
	// two let every hanging shoot run into its timeouts meanwhile.
	faultPeriods = 2
	// nodeFaults is how many nodes fail in a round, one after the other, in each shoot that has an API server of its own.
	nodeFaults = 2
)

// timings are the seconds from each fault until the Shoot shows it.
type timings struct {
	mu                        sync.Mutex
	controlPlane, cause, node []float64
	// request ends when the API server has answered the request that makes a control plane's fault. No loop can be quicker.
	request []float64
}

func (t *timings) add(ctx context.Context, to *[]float64, shown waiter, began time.Time) error {
	seconds, err := shown.secondsSince(ctx, began)
	t.note(to, seconds)
	return err
}

func (t *timings) note(to *[]float64, seconds float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*to = append(*to, seconds)
}

// measureBaselineDetection times one round of faults before any shoot has the extension.
func (b *bench) measureBaselineDetection(ctx context.Context) error {
	b.say("timing faults without the extension")
	t, err := b.timeFaults(ctx)
	if err != nil {
		return err
	}
	f := &b.figures
	f.BaselineDetection, f.BaselineNodeDetection = summarize(t.controlPlane), summarize(t.node)
	b.say("seconds to the Shoot: control plane %+v, node %+v", f.BaselineDetection, f.BaselineNodeDetection)
	return b.settle(ctx)
}

// measureDetection times faults in rounds, each without and then with hanging shoots. The p99 of one round is its second
// slowest fault, which says more about the machine in that minute than about the shoots that hang, so hangingRatio
// compares all rounds together.
func (b *bench) measureDetection(ctx context.Context) error {
	var without, with, causes, nodes, requests []float64
	f := &b.figures
	for range b.Rounds {
		if err := b.settle(ctx); err != nil {
			return err
		}
		b.say("timing faults in %d control planes, and of %d nodes", b.Faults, nodeFaults*b.OwnAPIServers)
		t, err := b.timeFaults(ctx)
		if err != nil {
			return err
		}
		round := summarize(t.controlPlane)
		b.say("seconds to the Shoot: control plane %+v, its cause %+v, node %+v; to make a fault %+v",
			round, summarize(t.cause), summarize(t.node), summarize(t.request))
		if round.P99 > f.Detection.P99 {
			f.Detection = round
		}
		hindered, err := b.timeFaultsWhileOthersHang(ctx)
		if err != nil {
			return err
		}
		without, with = append(without, t.controlPlane...), append(with, hindered.controlPlane...)
		causes, nodes, requests = append(causes, t.cause...), append(nodes, t.node...), append(requests, t.request...)
	}
	f.UnhinderedDetection, f.HangingDetection, f.Cause, f.NodeDetection = summarize(without), summarize(with), summarize(causes), summarize(nodes)
	f.FaultRequest = summarize(requests)
	f.ShootDetectRatio, f.NodeDetectRatio = f.BaselineDetection.P99/f.Detection.P99, f.BaselineNodeDetection.P99/f.NodeDetection.P99
	f.HangingRatio, f.CauseSeconds = f.HangingDetection.P99/f.UnhinderedDetection.P99, f.Cause.P99
	return nil
}

// timeFaultsWhileOthersHang leaves gardenlet's connections alone, so that it loads the machine as it did before.
func (b *bench) timeFaultsWhileOthersHang(ctx context.Context) (*timings, error) {
	if err := b.settle(ctx); err != nil {
		return nil, err
	}
	b.say("the same while %d other shoots hang", b.Hanging)
	hanging := b.shoots[b.Faults:][:b.Hanging]
	for _, s := range hanging {
		if err := s.ours.Hang(); err != nil {
			return nil, err
		}
	}
	t, err := b.timeFaults(ctx)
	if err != nil {
		return nil, err
	}
	// This proves that they did hang.
	if err := b.onHealth.await(ctx, notTrue(gardencorev1beta1.ShootAPIServerAvailable), hanging...); err != nil {
		return nil, err
	}
	b.say("seconds to the Shoot: control plane %+v", summarize(t.controlPlane))
	for _, s := range hanging {
		if err := s.ours.Pass(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// settle waits until the loops that run have seen the end of all earlier faults.
func (b *bench) settle(ctx context.Context) error {
	if b.operator != nil {
		if err := b.onHealth.await(ctx, healthy, b.shoots...); err != nil {
			return err
		}
	}
	if err := b.onShoot.await(ctx, healthy, b.shoots...); err != nil {
		return err
	}
	// The seed's API server collects its garbage every two minutes. With gigabytes of it, on cores that it shares with us,
	// that stalls whichever measurement it falls into. Collected now, it falls into none.
	if _, err := b.land.Seed.Clientset.Discovery().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(ctx); err != nil {
		return fmt.Errorf("collecting the garbage of the seed's API server: %w", err)
	}
	return nil
}

// timeFaults runs one round: a fault in each of the first control planes, and node faults wherever they can be made.
func (b *bench) timeFaults(ctx context.Context) (*timings, error) {
	t := &timings{}
	all, ctx := errgroup.WithContext(ctx)
	for i, s := range b.shoots {
		if i < b.Faults {
			all.Go(func() error { return b.timeControlPlaneFault(ctx, s, t) })
		} else if s.own != nil {
			all.Go(func() error { return b.timeNodeFaults(ctx, s, t) })
		}
	}
	return t, all.Wait()
}

// timeControlPlaneFault has a Pod run out of memory at a random instant. The clock starts before the request that makes
// its Deployment unavailable.
func (b *bench) timeControlPlaneFault(ctx context.Context, s shoot, t *timings) error {
	if err := sleep(ctx, rand.N(faultPeriods*b.period)); err != nil {
		return err
	}
	if err := b.setPod(ctx, s, outOfMemory); err != nil {
		return err
	}
	shown := b.onShoot.expect(failed(gardencorev1beta1.ShootControlPlaneHealthy), s)
	explained := b.onShoot.expect(explainedBy(v1alpha1.CauseOutOfMemory), s)
	began := time.Now()
	if err := b.setAvailable(ctx, s, corev1.ConditionFalse); err != nil {
		return err
	}
	t.note(&t.request, time.Since(began).Seconds())
	if err := t.add(ctx, &t.controlPlane, shown, began); err != nil {
		return err
	}
	if b.operator != nil {
		if err := t.add(ctx, &t.cause, explained, began); err != nil {
			return err
		}
	}
	// A period after the fault, so that every measurement has the same load.
	if err := sleep(ctx, time.Until(began.Add(b.period))); err != nil {
		return err
	}
	return b.mendControlPlane(ctx, s)
}

// timeNodeFaults starts each clock before the request that marks a node as not ready. The Shoot recovers at a sync of
// gardenlet's, so the random wait after that gives each fault a random place in the period.
func (b *bench) timeNodeFaults(ctx context.Context, s shoot, t *timings) error {
	for range nodeFaults {
		if err := sleep(ctx, rand.N(b.period)); err != nil {
			return err
		}
		node := nodeName(fmt.Sprint(generalPool, "-", 1+rand.N(b.generalNodes())))
		shown := b.onShoot.expect(failed(gardencorev1beta1.ShootEveryNodeReady), s)
		began := time.Now()
		if err := s.own.Nodes.SetFault(ctx, node, fleet.Wedged); err != nil {
			return err
		}
		if err := t.add(ctx, &t.node, shown, began); err != nil {
			return err
		}
		if err := s.own.Nodes.SetFault(ctx, node, fleet.None); err != nil {
			return err
		}
		if err := b.onShoot.await(ctx, healthy, s); err != nil {
			return err
		}
	}
	return nil
}

// summarize takes percentiles by nearest rank.
func summarize(seconds []float64) latency {
	slices.Sort(seconds)
	rank := func(share float64) float64 { return seconds[int(math.Ceil(share*float64(len(seconds))))-1] }
	return latency{Count: len(seconds), P50: rank(0.5), P99: rank(0.99), Max: rank(1)}
}
