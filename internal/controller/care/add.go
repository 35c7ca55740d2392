// Package care is the periodic care controller. It is the one writer of ShootHealth's status, and never waits for a shoot
// or the garden.
package care

import (
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
)

// A worker waits for the seed, and briefly for a new failure's evidence. A new leader evaluates every shoot, and with few workers
// a new failure would queue behind those evaluations.
const workers = 64

// Add starts the controller with the manager. It reports each evaluation to the metrics and to the scope's Presence.
func Add(mgr manager.Manager, s *scope.Scope, observed *metrics.Shoots) error {
	var watches []client.Object
	for _, kind := range seed.Kinds {
		switch kind.Object.(type) {
		case *extensionsv1alpha1.Extension, *coordinationv1.Lease:
			// Nothing to add: scope watches the Extensions for every controller, and the heartbeat Leases have a source of their
			// own below.
		default:
			watches = append(watches, kind.Object)
		}
	}
	found := evidence.NewCache(s.Seed, s.Cache, s.Shoots.Reader, s.Config.SyncPeriod.Duration, s.Shoots.Changes.Wake)
	return s.Add(mgr, scope.Controller{Name: "care", Workers: workers, Watches: watches, Sources: []crsource.Source{
		&s.Shoots.Changes,
		&crsource.Informer{Informer: s.Garden.Installations, Handler: s.AllShoots(), Predicates: []predicate.Predicate{scope.Changed}},
		crsource.Kind[client.Object](mgr.GetCache(), &coordinationv1.Lease{}, s.AllShoots(), heartbeatTurned(s.Config.StaleExtensionThreshold.Duration)),
	}}, &reconciler{Scope: s, cached: s.Cached(), observed: observed, evidence: found})
}

// heartbeatTurned ignores a Lease's renewal unless it makes a stale heartbeat fresh, or a fresh one stale. A heartbeat
// that simply stops sends no event: the evaluation asks to be repeated at the time when it turns stale.
func heartbeatTurned(threshold time.Duration) predicate.Predicate {
	fresh := func(lease client.Object) bool {
		renewed := lease.(*coordinationv1.Lease).Spec.RenewTime
		return renewed != nil && time.Since(renewed.Time) <= threshold
	}
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return fresh(e.ObjectOld) != fresh(e.ObjectNew) }}
}
