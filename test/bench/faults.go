package main

import (
	"context"
	"errors"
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

func (b *bench) measureDetection(ctx context.Context) error {
	b.say("breaking a Deployment in each of %d shoots", b.Faults)
	times, err := b.timeFaults(ctx, b.verdicts.extension, b.verdicts.garden)
	if err != nil {
		return err
	}
	f := &b.figures
	f.Detection, f.BaselineDetection = times[0], times[1]
	f.DetectRatio = f.BaselineDetection.P99 / f.Detection.P99
	b.say("seconds to publish: ours %+v, baseline %+v", f.Detection, f.BaselineDetection)
	return nil
}

// measureHanging leaves the baseline's connections alone, so that it loads the machine as it did before.
func (b *bench) measureHanging(ctx context.Context) error {
	b.say("the same while %d other shoots hang", b.Hanging)
	hanging := b.shoots[b.Faults:]
	for _, s := range hanging {
		if err := s.ours.Hang(); err != nil {
			return err
		}
	}
	times, err := b.timeFaults(ctx, b.verdicts.extension)
	if err != nil {
		return err
	}
	// This proves that they did hang.
	if _, err := b.verdicts.health.awaitAll(ctx, hanging, notTrue(gardencorev1beta1.ShootAPIServerAvailable)); err != nil {
		return err
	}
	f := &b.figures
	f.HangingDetection = times[0]
	f.HangingRatio = f.HangingDetection.P99 / f.Detection.P99
	b.say("seconds to publish: ours %+v", f.HangingDetection)
	for _, s := range hanging {
		err = errors.Join(err, s.ours.Pass())
	}
	return err
}

// measureStorm kills a node of the API server that all shoots share.
func (b *bench) measureStorm(ctx context.Context) error {
	if _, err := b.verdicts.health.awaitAll(ctx, b.shoots, healthy); err != nil {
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

// timeFaults breaks a Deployment in each of the first shoots, at a random instant, and mends it once all boards show
// that. It returns each board's times, counted from before the breaking request.
func (b *bench) timeFaults(ctx context.Context, boards ...*board) ([]latency, error) {
	// The seed's API server collects its garbage every two minutes. With gigabytes of it, on cores that it shares with us,
	// that stalls whichever measurement it falls into. Collected now, it falls into none.
	if _, err := b.land.Seed.Clientset.Discovery().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(ctx); err != nil {
		return nil, fmt.Errorf("collecting the garbage of the seed's API server: %w", err)
	}
	seconds := make([][]float64, len(boards))
	for i := range seconds {
		seconds[i] = make([]float64, b.Faults)
	}
	broken := failed(gardencorev1beta1.ShootControlPlaneHealthy)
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
			// A period after the fault whatever the boards, so that every measurement has the same load.
			if err := sleep(ctx, time.Until(began.Add(b.period))); err != nil {
				return err
			}
			if err := b.setAvailable(ctx, s, corev1.ConditionTrue); err != nil {
				return err
			}
			_, err := b.verdicts.extension.await(ctx, s, func(c conditions) bool { return !broken(c) })
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return nil, err
	}
	var times []latency
	for _, samples := range seconds {
		times = append(times, summarize(samples))
	}
	return times, nil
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
