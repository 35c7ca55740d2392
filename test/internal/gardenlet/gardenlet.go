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

// Options are for Run. The defaults are gardenlet's.
type Options struct {
	Garden, Seed *rest.Config
	SeedName     string
	// Period is 30 s by default.
	Period time.Duration
	// Workers is 5 by default.
	Workers int
	// Thresholds say how long a failure is Progressing. A type without one is False at once.
	Thresholds map[gardencorev1beta1.ConditionType]time.Duration
	// StaleExtensionThreshold is how old an extension's heartbeat may be: 5 minutes by default.
	StaleExtensionThreshold time.Duration
	// IgnoredExtension is a type of extension whose reports are passed over, so that its shoots get gardenlet's own checks.
	IgnoredExtension string
	// WrapShoots, if set, wraps the transport to each shoot.
	WrapShoots transport.WrapperFunc
}

// Run looks after the seed's Shoots until ctx ends.
func Run(ctx context.Context, options Options) error {
	options.Period = cmp.Or(options.Period, 30*time.Second)
	options.Workers = cmp.Or(options.Workers, 5)
	options.StaleExtensionThreshold = cmp.Or(options.StaleExtensionThreshold, 5*time.Minute)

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

	r := &reconciler{Options: options, garden: mgr.GetClient(), seed: seed.GetClient()}
	if err := builder.ControllerManagedBy(mgr).
		Named("gardenlet-shoot-care").
		WithOptions(controller.Options{
			MaxConcurrentReconciles: options.Workers,
			RateLimiter:             workqueue.NewTypedWithMaxWaitRateLimiter(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request](), options.Period),
		}).
		// Changes trigger nothing: each Shoot gets a random place in the period, and keeps it.
		Watches(&gardencorev1beta1.Shoot{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
				queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)}, rand.N(options.Period))
			},
		}).
		Complete(r); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
