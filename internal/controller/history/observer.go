package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/samber/lo"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// minStale is the least time for which a ShootHealth counts after it was confirmed, however short the sync period is.
const minStale = time.Minute

// observed is what is remembered of a shoot, so that only a change is added to its backlog.
type observed struct {
	digest     [sha256.Size]byte
	conditions []history.ObservedCondition
	// inCare is set by the first reconciliation.
	inCare bool
	// suspended is the start of the last time in which the stored verdict did not count.
	suspended time.Time
}

// Reconcile implements scope.Reconciler. It makes no request. It comes back in each period, because nothing wakes it when a
// verdict turns stale or is refused.
func (r *Recorder) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	var (
		log, last          = logf.FromContext(ctx).V(1), r.memory.Of(namespace)
		now                = r.clock.Now()
		evaluated, refused = r.lastEvaluated(namespace), r.lastRefused(namespace)
		stale              = now.Sub(evaluated) > max(observe.StalePeriods*r.period, minStale)
	)
	if !last.inCare && evaluated.After(refused) {
		// That was before the shoot came into our care again.
		last.suspended = refused
	}
	last.inCare = true
	if evaluated.IsZero() {
		log.Info("Recording nothing before the shoot has been evaluated")
		return time.Second, nil
	}
	// The stored verdict is wrong from the moment at which a new one is refused, even if that is over by now.
	doubted := lo.Ternary(stale && evaluated.After(refused), evaluated, refused)
	if doubted.After(last.suspended) {
		log.Info("Recording the shoot as unobserved", "since", doubted)
		r.enqueue(namespace, history.Change{At: doubted})
		*last = observed{inCare: true, suspended: doubted}
	}
	if !evaluated.After(doubted) {
		return time.Second, nil
	}

	s, err := r.cached.Collect(ctx, namespace, seed.ForRepair)
	if err != nil || len(s.Previous().Conditions) == 0 {
		return r.period, err
	}
	observation := history.Observe(s)
	encoded, err := json.Marshal(observation)
	if err != nil {
		return 0, fmt.Errorf("encoding the observation: %w", err)
	}
	digest := sha256.Sum256(encoded)
	if digest != last.digest {
		r.enqueue(namespace, observation.After(last.conditions, now))
	}
	last.digest, last.conditions = digest, observation.Conditions
	return r.period, nil
}

// Forget implements scope.Reconciler. Nobody looks at a shoot that has left our care, so its time is unobserved from now on,
// however long its Extension's deletion, migration or restoration takes.
func (r *Recorder) Forget(namespace string) {
	if r.memory.Of(namespace).inCare {
		r.enqueue(namespace, history.Change{At: r.clock.Now()})
	}
	r.memory.Forget(namespace)
	r.writes.Forget(namespace)
	r.forOwner.Forget(namespace)
	r.lease.backlogs.forgetChanges(namespace)
}
