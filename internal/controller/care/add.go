// Package care is the periodic care controller. It is the one writer of ShootHealth's status, and never waits for a shoot
// or the garden.
package care

import (
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Workers wait for nothing but a write to the seed.
const workers = 16

// Add starts the controller with the manager. It reports each evaluation to the observed shoots.
func Add(mgr manager.Manager, s *scope.Scope, observed *metrics.Shoots) error {
	watches := []client.Object{
		&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &extensionsv1alpha1.Cluster{}, &extensionsv1alpha1.BackupEntry{},
		&appsv1.Deployment{}, &appsv1.StatefulSet{}, &druidcorev1alpha1.Etcd{}, &resourcesv1alpha1.ManagedResource{},
		&machinev1alpha1.MachineDeployment{}, &machinev1alpha1.MachineSet{}, &machinev1alpha1.Machine{},
	}
	for _, kind := range source.ReportKinds() {
		if kind.Kind != extensionsv1alpha1.ExtensionResource {
			watches = append(watches, kind.Object)
		}
	}
	return s.Add(mgr, scope.Controller{Name: "care", Workers: workers, Watches: watches, Sources: []crsource.Source{
		s.Shoots.Changes(),
		&crsource.Informer{Informer: s.Garden.Installations, Handler: s.AllShoots(), Predicates: []predicate.Predicate{scope.Changed}},
		crsource.Kind[client.Object](mgr.GetCache(), &coordinationv1.Lease{}, s.AllShoots(), heartbeatTurned(s.Config.StaleExtensionThreshold.Duration)),
	}}, &reconciler{Scope: s, observed: observed})
}

// heartbeatTurned lets a renewal through only if it ends or begins a silence. That one begins by itself is a deadline.
func heartbeatTurned(threshold time.Duration) predicate.Predicate {
	fresh := func(lease client.Object) bool {
		renewed := lease.(*coordinationv1.Lease).Spec.RenewTime
		return renewed != nil && time.Since(renewed.Time) <= threshold
	}
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return fresh(e.ObjectOld) != fresh(e.ObjectNew) }}
}
