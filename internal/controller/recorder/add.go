// Package recorder is the controller that writes each shoot's ShootHistory. ShootHistories are not cached: one is read from the
// seed when there is something to add to it. Only the few incidents that a shoot's owner is shown stay in memory.
package recorder

import (
	"errors"
	"sync/atomic"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// A few workers are enough, because they wait for nothing but the seed.
const workers = 8

// Recorder writes the histories of one seed.
type Recorder struct {
	// Changes wakes other controllers for each shoot whose OwnersIncidents have changed, or have become known.
	Changes shootcache.Wakeups

	scope  *scope.Scope
	cached seed.Collector
	seed   client.Client
	clock  clock.PassiveClock
	period time.Duration
	lease  *lease
	// lastEvaluated returns when the care controller last confirmed a shoot's ShootHealth, or zero if it has not begun to.
	lastEvaluated func(namespace string) time.Time
	memory        pacing.Memory[recorded]
	// forOwner holds the result of OwnersIncidents. It is nil until the shoot's history has been read or created.
	forOwner pacing.Memory[atomic.Pointer[[]v1alpha1.Incident]]
}

// New returns a Recorder that keeps its Lease in the namespace.
func New(s *scope.Scope, namespace string, lastEvaluated func(namespace string) time.Time) *Recorder {
	period := s.Config.SyncPeriod.Duration
	return &Recorder{
		scope: s, cached: s.Cached(), seed: s.Seed, clock: s.Clock, period: period, lastEvaluated: lastEvaluated,
		lease: &lease{seed: s.Seed, namespace: namespace, clock: s.Clock, interval: min(period, maxRenewInterval)},
	}
}

// Add starts the controller, and the renewal of its Lease, with the manager.
func (r *Recorder) Add(mgr manager.Manager) error {
	return errors.Join(mgr.Add(r.lease), r.scope.Add(mgr, scope.Controller{
		Name: "history", Workers: workers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &machinev1alpha1.Machine{}, &extensionsv1alpha1.Cluster{}},
	}, r))
}
