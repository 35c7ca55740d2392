package operator

import (
	"context"
	"time"

	"github.com/gardener/gardener/extensions/pkg/controller/heartbeat"
	"github.com/gardener/gardener/pkg/controllerutils"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// addHeartbeat renews our Lease only while the care loop makes progress or has nothing to do. gardenlet believes our
// reports for as long as the Lease is fresh, so a loop that is stuck must let it go stale.
func addHeartbeat(mgr manager.Manager, s *scope.Scope, namespace string, observed *metrics.Shoots) error {
	const stalledPeriods = 3
	period := s.Config.SyncPeriod.Duration
	interval := min(period, 30*time.Second)
	renew := heartbeat.NewReconciler(mgr, v1alpha1.ExtensionType, namespace, int32(interval.Seconds()), clock.RealClock{})
	return builder.ControllerManagedBy(mgr).Named(heartbeat.ControllerName).
		WithOptions(controller.Options{ReconciliationTimeout: 10 * time.Second, RateLimiter: s.Retries()}).
		WatchesRawSource(controllerutils.EnqueueOnce).
		Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			if !observed.ActiveSince(s.Clock.Now().Add(-stalledPeriods * period)) {
				logf.FromContext(ctx).Info("Not renewing the heartbeat, because the care loop makes no progress")
				return reconcile.Result{RequeueAfter: interval}, nil
			}
			return renew.Reconcile(ctx, request)
		}))
}
