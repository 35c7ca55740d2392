// Package lifecycle starts and ends our work on a shoot: the Extension's actuator, our access to the shoot, clean-up and
// migration. It does not judge health.
package lifecycle

import (
	"context"
	"errors"
	"slices"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/extension"
	extensionspredicate "github.com/gardener/gardener/extensions/pkg/predicate"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Add starts the actuator, and the controller that keeps our rights in step with the configuration between two
// reconciliations of the Extension.
func Add(ctx context.Context, mgr manager.Manager, s *scope.Scope, histories *history.Recorder) error {
	granter := &granter{Scope: s, cached: s.Cached()}
	return errors.Join(
		addActuator(ctx, mgr, &actuator{Scope: s, granter: granter, histories: histories}, controller.Options{
			MaxConcurrentReconciles: scope.WaitingWorkers, RateLimiter: s.Retries(),
			// With warm-up, a standby would queue every operation that the leader carries out, and repeat them all when it takes
			// over.
			EnableWarmup: new(false),
		}),
		addHandover(mgr, s, histories),
		s.Add(mgr, scope.Controller{
			Name: "access", Workers: 8,
			Watches: []client.Object{&extensionsv1alpha1.Cluster{}, &extensionsv1alpha1.Worker{}, &resourcesv1alpha1.ManagedResource{}, &v1alpha1.NodeRemediation{}},
			Sources: []crsource.Source{&s.Shoots.Refusals},
		}, granter),
	)
}

func addActuator(ctx context.Context, mgr manager.Manager, actuator extension.Actuator, options controller.Options) error {
	asks := asksForOperation(ctx, mgr)
	return extension.Add(mgr, extension.AddArgs{
		Actuator: actuator, Name: "lifecycle", FinalizerSuffix: v1alpha1.ExtensionType, Type: v1alpha1.ExtensionType,
		Predicates: asks, WatchBuilder: extensionscontroller.NewWatchBuilder(watchLateClusters(mgr, asks)), ControllerOptions: options,
	})
}

// asksForOperation returns Gardener's default predicates for an Extension. The one that reads the Cluster comes last, so
// that it runs only for an Extension that asks for an operation.
func asksForOperation(ctx context.Context, mgr manager.Manager) []predicate.Predicate {
	return append(slices.Clone(extensionspredicate.DefaultControllerPredicates(false)), extensionspredicate.ShootNotFailedPredicate(ctx, mgr))
}

// watchLateClusters reconciles an Extension whose Cluster reached our cache after it. The predicates drop an Extension's
// event while the cache has no Cluster for it, or still has one whose Shoot has Failed. Without this watch, the Shoot's
// flow would then wait until it times out.
func watchLateClusters(mgr manager.Manager, asks []predicate.Predicate) func(controller.Controller) error {
	usable := predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool { return hasFailed(e.ObjectOld) && !hasFailed(e.ObjectNew) },
		DeleteFunc: func(event.DeleteEvent) bool { return false },
	}
	waiting := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []reconcile.Request {
		extension, err := seed.OwnExtension(ctx, mgr.GetCache(), cluster.GetName())
		if err != nil {
			logf.FromContext(ctx).Error(err, "Could not look for an Extension that waits for its Cluster", "namespace", cluster.GetName())
		}
		if extension == nil || !predicate.And(asks...).Create(event.CreateEvent{Object: extension}) {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(extension)}}
	})
	return func(c controller.Controller) error {
		return c.Watch(crsource.Kind[client.Object](mgr.GetCache(), &extensionsv1alpha1.Cluster{}, waiting, usable))
	}
}

func hasFailed(cluster client.Object) bool {
	shoot, _ := cluster.(*extensionsv1alpha1.Cluster).Spec.Shoot.Object.(*gardencorev1beta1.Shoot)
	return extensionscontroller.IsShootFailed(shoot)
}
