// Package gardenlet stands in for gardenlet's shoot care controller, which cannot be imported. It keeps that
// controller's schedule, reads and status patch, and judges with Gardener's checker package. It imports nothing of ours.
package gardenlet

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	predicateutils "github.com/gardener/gardener/pkg/controllerutils/predicate"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Options are for Run and Sync. The defaults are those of gardenlet's chart.
type Options struct {
	Garden, Seed *rest.Config
	SeedName     string
	// Period is the time between two syncs of a Shoot.
	Period time.Duration
	// Thresholds are the chart's if nil. With an empty map, every failure is False at once.
	Thresholds Thresholds
	// WrapShoots, if set, wraps the transport to each shoot.
	WrapShoots transport.WrapperFunc
}

func newReconciler(options Options) (*reconciler, error) {
	config, err := chart()
	if err != nil {
		return nil, err
	}
	options.Period = cmp.Or(options.Period, config.SyncPeriod.Duration)
	if options.Thresholds == nil {
		options.Thresholds = Thresholds{}
		for _, threshold := range config.ConditionThresholds {
			options.Thresholds[gardencorev1beta1.ConditionType(threshold.Type)] = threshold.Duration.Duration
		}
	}
	return &reconciler{Options: options, chart: config}, nil
}

// Sync looks after one Shoot once, through those clients, for a test that must know when gardenlet has looked.
func Sync(ctx context.Context, garden, seed client.Client, shoot client.ObjectKey, options Options) error {
	r, err := newReconciler(options)
	if err != nil {
		return err
	}
	r.garden, r.seed = garden, seed
	_, err = r.Reconcile(ctx, reconcile.Request{NamespacedName: shoot})
	return err
}

// Run looks after the seed's Shoots until ctx ends.
func Run(ctx context.Context, options Options) error {
	r, err := newReconciler(options)
	if err != nil {
		return err
	}
	onSeed := labels.SelectorFromSet(labels.Set{v1beta1constants.LabelPrefixSeedName + options.SeedName: "true"})
	mgr, err := manager.New(options.Garden, manager.Options{
		Scheme:     kubernetes.GardenScheme,
		Cache:      cache.Options{ByObject: map[client.Object]cache.ByObject{&gardencorev1beta1.Shoot{}: {Label: onSeed}}},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	seed, err := cluster.New(options.Seed, func(o *cluster.Options) { o.Scheme = kubernetes.SeedScheme })
	if err != nil {
		return err
	}
	if err := mgr.Add(seed); err != nil {
		return err
	}

	r.garden, r.seed = mgr.GetClient(), seed.GetClient()
	if err := builder.ControllerManagedBy(mgr).
		Named("gardenlet-shoot-care").
		WithOptions(controller.Options{
			MaxConcurrentReconciles: int(*r.chart.ConcurrentSyncs),
			RateLimiter:             workqueue.NewTypedWithMaxWaitRateLimiter(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request](), r.Period),
		}).
		// Each Shoot gets a random place in the period. The only change that triggers a sync is an operation that succeeds.
		Watches(&gardencorev1beta1.Shoot{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
				queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)}, rand.N(r.Period))
			},
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
				before, after := e.ObjectOld.(*gardencorev1beta1.Shoot), e.ObjectNew.(*gardencorev1beta1.Shoot)
				if predicateutils.ReconciliationFinishedSuccessfully(before.Status.LastOperation, after.Status.LastOperation) {
					queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(after)})
				}
			},
		}).
		Complete(r); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
