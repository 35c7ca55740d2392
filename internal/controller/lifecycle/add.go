// Package lifecycle starts and ends our work on a shoot: the Extension's actuator, our access to the shoot, clean-up and
// migration. It does not judge health.
package lifecycle

import (
	"context"
	"errors"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/extension"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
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
