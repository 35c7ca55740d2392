// Package heartbeat renews the extension's Lease. gardenlet believes our reports for as long as that Lease is fresh, so it
// is renewed only while the care controller makes progress. The package writes nothing else.
package heartbeat

import (
	"context"
	"sync"
	"time"

	gardenerheartbeat "github.com/gardener/gardener/extensions/pkg/controller/heartbeat"
	"github.com/gardener/gardener/pkg/controllerutils"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// stalledPeriods is how long the care controller may go without evaluating any shoot.
const stalledPeriods = 3

// Add starts the controller with the manager. The Lease is in the extension's own namespace.
func Add(mgr manager.Manager, s *scope.Scope, namespace string, progress *Progress) error {
	r := &reconciler{progress: progress, clock: s.Clock, period: s.Config.SyncPeriod.Duration}
	r.renew = gardenerheartbeat.NewReconciler(mgr, v1alpha1.ExtensionType, namespace, int32(r.interval().Seconds()), clock.RealClock{})
	return builder.ControllerManagedBy(mgr).Named(gardenerheartbeat.ControllerName).
		WithOptions(controller.Options{ReconciliationTimeout: 10 * time.Second, RateLimiter: s.Retries()}).
		WatchesRawSource(controllerutils.EnqueueOnce).
		Complete(r)
}

type reconciler struct {
	renew    reconcile.Reconciler
	progress *Progress
	clock    clock.PassiveClock
	period   time.Duration
}

func (r *reconciler) interval() time.Duration {
	return min(r.period, 30*time.Second)
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if !r.progress.madeSince(r.clock.Now().Add(-stalledPeriods * r.period)) {
		logf.FromContext(ctx).Info("Not renewing the heartbeat, because the care loop makes no progress")
		return reconcile.Result{RequeueAfter: r.interval()}, nil
	}
	logf.FromContext(ctx).V(1).Info("Renewing the heartbeat")
	return r.renew.Reconcile(ctx, request)
}

// Progress is when the care controller last evaluated each of its shoots. The zero value is ready.
type Progress struct {
	// evaluated maps a control-plane namespace to a time.Time.
	evaluated sync.Map
}

// Began records when work on the shoot first started. If the shoot can never be evaluated, that time grows old and stops counting
// as progress.
func (p *Progress) Began(namespace string, now time.Time) { p.evaluated.LoadOrStore(namespace, now) }

// Evaluated notes that the shoot's verdict was stored, or found unchanged.
func (p *Progress) Evaluated(namespace string, at time.Time) { p.evaluated.Store(namespace, at) }

// Forget drops a shoot that is no longer in our care.
func (p *Progress) Forget(namespace string) { p.evaluated.Delete(namespace) }

// LastEvaluated returns when the shoot was last evaluated, or else when the loop began to work on it, or else zero.
func (p *Progress) LastEvaluated(namespace string) time.Time {
	stored, _ := p.evaluated.Load(namespace)
	at, _ := stored.(time.Time)
	return at
}

// madeSince reports whether any shoot has been evaluated since the given time, or there is no shoot to evaluate.
func (p *Progress) madeSince(instant time.Time) bool {
	made := true
	for _, at := range p.evaluated.Range {
		if made = at.(time.Time).After(instant); made {
			break
		}
	}
	return made
}
