package care

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// awaitWatches returns how long a verdict that is built on a stale kind must still wait. After an outage the seed takes writes
// before our watches have resumed, and every shoot would turn Unknown for a moment. So the watches get time to resume, counted
// from the seed's first answer. A kind that is still stale after that time is reported as unread. The wait never starts over,
// or a seed that fails now and then could keep an old verdict in place for good.
func (r *reconciler) awaitWatches(ctx context.Context, namespace string, stale bool) (time.Duration, error) {
	pace := r.memory.Of(namespace)
	if !stale {
		pace.watchesDue = time.Time{}
		return 0, nil
	}
	if pace.watchesDue.IsZero() {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		key := client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}
		if err := r.Seed.Get(ctx, key, &v1alpha1.ShootHealth{}); client.IgnoreNotFound(err) != nil {
			return 0, fmt.Errorf("checking whether the seed answers: %w", err)
		}
		pace.watchesDue = r.Clock.Now().Add(r.Watches.ResumesWithin())
	}
	return max(pace.watchesDue.Sub(r.Clock.Now()), 0), nil
}
