// Package history writes each shoot's ShootHistory. The controller history-observer looks at the shoots in the caches, and adds
// each change to a backlog. The controller history writes the backlogs, so that no change goes unseen while the seed is slow or
// refuses writes.
//
// ShootHistories are not cached: one is read from the seed when there is something to add to it. Only the few incidents and monthly
// sums that a shoot's owner is shown, the baseline and the latest changes stay in memory.
package history

import (
	"errors"
	"sync/atomic"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// A few workers are enough, because they wait for nothing but the seed.
	workers = 8
	// With this many locks, two writers rarely share one.
	writeLocks = 1024
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Recorder writes the histories of one seed.
type Recorder struct {
	// Changes wakes other controllers for each shoot whose OwnersPart may have changed, or has become known.
	Changes shootcache.Wakeups
	// ChangesKnown wakes the caller of NoteState.
	ChangesKnown shootcache.Wakeups

	scope  *scope.Scope
	cached seed.Collector
	seed   client.Client
	clock  clock.PassiveClock
	period time.Duration
	lease  *lease
	// lastEvaluated returns when the care controller last confirmed a shoot's ShootHealth, or zero if it has not begun to.
	lastEvaluated func(namespace string) time.Time
	// lastRefused returns when the seed last began to refuse a shoot's changed ShootHealth, or zero.
	lastRefused func(namespace string) time.Time
	memory      pacing.Memory[observed]
	// due has the shoots whose backlog is to be written.
	due    queue
	writes pacing.Memory[pacing.Budget]
	// writing is held, by namespace, from the read of a history to the end of its write.
	writing keymutex.KeyMutex
	// forOwner holds what ForOwner needs. It is nil until the shoot's history has been read or created.
	forOwner pacing.Memory[atomic.Pointer[v1alpha1.ShootHistoryStatus]]
}

// New returns a Recorder that keeps its Lease in the namespace.
func New(s *scope.Scope, namespace string) *Recorder {
	period := s.Config.SyncPeriod.Duration
	return &Recorder{
		scope: s, cached: s.Cached(), seed: s.Seed, clock: s.Clock, period: period,
		lastEvaluated: s.Presence.LastConfirmed, lastRefused: s.Presence.LastRefused,
		due: workqueue.NewTypedRateLimitingQueue(s.Retries()), writing: keymutex.NewHashed(writeLocks),
		lease: &lease{seed: s.Seed, namespace: namespace, clock: s.Clock, interval: min(period, maxRenewInterval)},
	}
}

// Add starts both controllers, and the renewal of the Lease, with the manager.
func (r *Recorder) Add(mgr manager.Manager) error {
	_, err := controller.New("history", mgr, controller.Options{
		Reconciler: reconcile.Func(r.writeBacklog), MaxConcurrentReconciles: workers,
		NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) queue { return r.due },
	})
	return errors.Join(err, mgr.Add(r.lease), mgr.Add(manager.RunnableFunc(r.writeInherited)), r.scope.Add(mgr, scope.Controller{
		Name: "history-observer", Workers: workers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &machinev1alpha1.Machine{}, &extensionsv1alpha1.Cluster{}},
	}, r))
}
