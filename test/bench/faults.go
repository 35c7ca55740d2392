package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

// faultPeriods is the time over which the faults fall, in sync periods. A whole number favours no phase of a loop, and
// two let every hanging shoot run into its timeouts meanwhile.
const faultPeriods = 2

// measureDetection times faults in rounds, each without and then with hanging shoots. The p99 of one round is its third
// slowest fault, which says more about the machine in that minute than about the shoots that hang.
func (b *bench) measureDetection(ctx context.Context) error {
	var without, with []float64
	f := &b.figures
	for round := range b.HangingRounds {
		if err := b.settle(ctx); err != nil {
			return err
		}
		b.say("breaking a Deployment in each of %d shoots", b.Faults)
		seconds, err := b.timeFaults(ctx)
		if err != nil {
			return err
		}
		ours, theirs := summarize(seconds[0]), summarize(seconds[1])
		b.say("seconds to publish: ours %+v, baseline %+v", ours, theirs)
		if round == 0 || theirs.P99/ours.P99 < f.DetectRatio {
			f.Detection, f.BaselineDetection, f.DetectRatio = ours, theirs, theirs.P99/ours.P99
		}
		hindered, err := b.timeFaultsWhileOthersHang(ctx)
		if err != nil {
			return err
		}
		without, with = append(without, seconds[0]...), append(with, hindered...)
	}
	f.UnhinderedDetection, f.HangingDetection = summarize(without), summarize(with)
	f.HangingRatio = f.HangingDetection.P99 / f.UnhinderedDetection.P99
	return nil
}

// timeFaultsWhileOthersHang leaves the baseline's connections alone, so that it loads the machine as it did before.
func (b *bench) timeFaultsWhileOthersHang(ctx context.Context) ([]float64, error) {
	if err := b.settle(ctx); err != nil {
		return nil, err
	}
	b.say("the same while %d other shoots hang", b.Hanging)
	hanging := b.shoots[b.Faults:]
	for _, s := range hanging {
		if err := s.ours.Hang(); err != nil {
			return nil, err
		}
	}
	seconds, err := b.timeFaults(ctx)
	if err != nil {
		return nil, err
	}
	// This proves that they did hang.
	if _, err := b.verdicts.health.awaitAll(ctx, hanging, notTrue(gardencorev1beta1.ShootAPIServerAvailable)); err != nil {
		return nil, err
	}
	b.say("seconds to publish: ours %+v", summarize(seconds[0]))
	for _, s := range hanging {
		if err := s.ours.Pass(); err != nil {
			return nil, err
		}
	}
	return seconds[0], nil
}

// settle waits until both loops have seen the end of all earlier faults.
func (b *bench) settle(ctx context.Context) error {
	for _, board := range []*board{b.verdicts.health, b.verdicts.garden} {
		if _, err := board.awaitAll(ctx, b.shoots, healthy); err != nil {
			return err
		}
	}
	if _, err := b.verdicts.extension.awaitAll(ctx, b.shoots, func(c conditions) bool { return len(c) == 0 }); err != nil {
		return err
	}
	// The seed's API server collects its garbage every two minutes. With gigabytes of it, on cores that it shares with us,
	// that stalls whichever measurement it falls into. Collected now, it falls into none.
	if _, err := b.land.Seed.Clientset.Discovery().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(ctx); err != nil {
		return fmt.Errorf("collecting the garbage of the seed's API server: %w", err)
	}
	return nil
}

// measureStorm kills a node of the API server that all shoots share.
func (b *bench) measureStorm(ctx context.Context) error {
	if err := b.settle(ctx); err != nil {
		return err
	}
	b.say("killing a node in all shoots at once")
	began := time.Now()
	if err := b.model.Nodes.SetFault(ctx, nodeName(generalPool+"-1"), fleet.Dead); err != nil {
		return err
	}
	ours, err := b.verdicts.extension.awaitAll(ctx, b.shoots, failed(gardencorev1beta1.ShootEveryNodeReady))
	if err != nil {
		return err
	}
	theirs, err := b.verdicts.garden.awaitAll(ctx, b.shoots, failed(gardencorev1beta1.ShootEveryNodeReady))
	b.figures.StormSeconds, b.figures.BaselineStormSeconds = ours.Sub(began).Seconds(), theirs.Sub(began).Seconds()
	return err
}

// timeFaults breaks a Deployment in each of the first shoots, at a random instant, and mends it once both loops show
// that. It returns our times and the baseline's, counted from before the breaking request.
func (b *bench) timeFaults(ctx context.Context) ([][]float64, error) {
	boards, broken := []*board{b.verdicts.extension, b.verdicts.garden}, failed(gardencorev1beta1.ShootControlPlaneHealthy)
	seconds := make([][]float64, len(boards))
	for i := range seconds {
		seconds[i] = make([]float64, b.Faults)
	}
	all, ctx := errgroup.WithContext(ctx)
	for i, s := range b.shoots[:b.Faults] {
		all.Go(func() error {
			if err := sleep(ctx, rand.N(faultPeriods*b.period)); err != nil {
				return err
			}
			began := time.Now()
			if err := b.setAvailable(ctx, s, corev1.ConditionFalse); err != nil {
				return err
			}
			for j, board := range boards {
				at, err := board.await(ctx, s, broken)
				if err != nil {
					return err
				}
				if at.Before(began) {
					return fmt.Errorf("%s of %s had failed before the fault", board.name, s.namespace)
				}
				seconds[j][i] = at.Sub(began).Seconds()
			}
			// A period after the fault, so that every measurement has the same load.
			if err := sleep(ctx, time.Until(began.Add(b.period))); err != nil {
				return err
			}
			return b.setAvailable(ctx, s, corev1.ConditionTrue)
		})
	}
	return seconds, all.Wait()
}

func (b *bench) setAvailable(ctx context.Context, s shoot, status corev1.ConditionStatus) error {
	patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":%q,"status":%q}]}}`, appsv1.DeploymentAvailable, status)
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "kube-scheduler"}}
	return b.land.Seed.Client.Status().Patch(ctx, deployment, client.RawPatch(types.StrategicMergePatchType, patch))
}

// summarize takes percentiles by nearest rank.
func summarize(seconds []float64) latency {
	slices.Sort(seconds)
	rank := func(share float64) float64 { return seconds[int(math.Ceil(share*float64(len(seconds))))-1] }
	return latency{P50: rank(0.5), P99: rank(0.99), Max: rank(1)}
}
