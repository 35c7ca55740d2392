// Package heartbeat renews the extension's Lease. gardenlet believes our reports for as long as that Lease is fresh, so it
// is renewed only while the care controller makes progress. The Lease also names the shoots whose verdicts are stale, which their
// ShootHealths cannot say if they cannot be written. The package writes nothing else.
package heartbeat

import (
	"context"
	"strings"
	"sync"
	"time"

	gardenerheartbeat "github.com/gardener/gardener/extensions/pkg/controller/heartbeat"
	"github.com/gardener/gardener/pkg/controllerutils"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Add starts the controller with the manager. The Lease is in the extension's own namespace.
func Add(ctx context.Context, mgr manager.Manager, s *scope.Scope, namespace string) error {
	r := newReconciler(ctx, mgr.GetClient(), namespace, &s.Presence, s.Clock)
	r.renew = gardenerheartbeat.NewReconciler(mgr, v1alpha1.ExtensionType, namespace, int32(r.interval().Seconds()), clock.RealClock{})
	return builder.ControllerManagedBy(mgr).Named(gardenerheartbeat.ControllerName).
		WithOptions(controller.Options{ReconciliationTimeout: 10 * time.Second, RateLimiter: s.Retries()}).
		WatchesRawSource(controllerutils.EnqueueOnce).
		Complete(r)
}

type reconciler struct {
	renew reconcile.Reconciler
	// seed reads from the cache.
	seed     client.Client
	lease    client.ObjectKey
	presence *scope.Presence
	clock    clock.PassiveClock
	// started is false until Reconcile has run once.
	started bool
}

func newReconciler(ctx context.Context, seedClient client.Client, namespace string, presence *scope.Presence, clock clock.PassiveClock) *reconciler {
	lease := client.ObjectKey{Namespace: namespace, Name: seed.HeartbeatLease}
	// Only a leader asks, and before its first write of the annotation.
	presence.LeftStale = sync.OnceValue(func() sets.Set[string] {
		found := &coordinationv1.Lease{}
		if seedClient.Get(ctx, lease, found) != nil {
			return nil
		}
		return sets.New(strings.Split(found.Annotations[v1alpha1.AnnotationStaleVerdicts], ",")...).Delete("")
	})
	return &reconciler{seed: seedClient, lease: lease, presence: presence, clock: clock}
}

func (r *reconciler) interval() time.Duration {
	return min(r.presence.Period, observe.HeartbeatEvery)
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	log := logf.FromContext(ctx)
	if err := r.nameStaleShoots(ctx); err != nil {
		log.Error(err, "Could not name the shoots with stale verdicts on the heartbeat Lease")
	}
	if !r.presence.AnyConfirmedSince(r.clock.Now().Add(-observe.StalePeriods * r.presence.Period)) {
		log.Info("Not renewing the heartbeat, because the care loop makes no progress")
		return reconcile.Result{RequeueAfter: r.interval()}, nil
	}
	log.V(1).Info("Renewing the heartbeat")
	return r.renew.Reconcile(ctx, request)
}

// nameStaleShoots keeps the Lease's annotation current. A new leader first leaves it as it is, because it has not yet begun to
// work on the shoots that are named there.
func (r *reconciler) nameStaleShoots(ctx context.Context) error {
	if !r.started {
		r.started = true
		r.presence.LeftStale()
		return nil
	}
	lease := &coordinationv1.Lease{}
	if err := r.seed.Get(ctx, r.lease, lease); err != nil {
		return client.IgnoreNotFound(err)
	}
	stale, before := strings.Join(r.presence.StaleShoots(ctx, r.clock.Now()), ","), lease.DeepCopy()
	if stale == lease.Annotations[v1alpha1.AnnotationStaleVerdicts] {
		return nil
	}
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, v1alpha1.AnnotationStaleVerdicts, stale)
	if stale == "" {
		delete(lease.Annotations, v1alpha1.AnnotationStaleVerdicts)
	}
	return observe.Wrap(r.seed.Patch(ctx, lease, client.MergeFrom(before)), "patching Lease %s", r.lease)
}
