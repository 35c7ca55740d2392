package recorder

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

const (
	// A ShootHealth that has not been confirmed for three sync periods, and for at least minStale, no longer counts.
	stalePeriods = 3
	minStale     = time.Minute
)

// observed is what is remembered of a shoot, so that only a change is added to its backlog.
type observed struct {
	digest     [sha256.Size]byte
	conditions []history.ObservedCondition
	// inCare is set by the first reconciliation, and suspended while the shoot is not being evaluated.
	inCare, suspended bool
}

// Reconcile implements scope.Reconciler. It makes no request.
func (r *Recorder) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	var (
		log, last  = logf.FromContext(ctx).V(1), r.memory.Of(namespace)
		now        = r.clock.Now()
		staleAfter = max(stalePeriods*r.period, minStale)
		evaluated  = r.lastEvaluated(namespace)
	)
	last.inCare = true
	switch {
	case evaluated.IsZero():
		log.Info("Recording nothing before the shoot has been evaluated")
		return time.Second, nil
	case now.Sub(evaluated) > staleAfter && last.suspended:
		return r.period, nil
	case now.Sub(evaluated) > staleAfter:
		log.Info("Recording the shoot as unobserved", "since", evaluated)
		r.enqueue(namespace, history.Change{At: evaluated})
		*last = observed{inCare: true, suspended: true}
		return r.period, nil
	}

	s, err := r.cached.Collect(ctx, namespace, seed.ForRepair)
	if err != nil || len(s.Previous().Conditions) == 0 {
		return staleAfter, err
	}
	observation := history.Observe(s)
	encoded, err := json.Marshal(observation)
	if err != nil {
		return 0, fmt.Errorf("encoding the observation: %w", err)
	}
	digest := sha256.Sum256(encoded)
	if digest != last.digest {
		if last.conditions == nil {
			r.writers.Of(namespace).seemsNew.Store(r.seemsNew(s.Health))
		}
		r.enqueue(namespace, observation.After(last.conditions, now))
	}
	*last = observed{digest: digest, conditions: observation.Conditions, inCare: true}
	return staleAfter, nil
}

// seemsNew reports whether the ShootHealth was created while this process led, and no history of its shoot has been seen since.
func (r *Recorder) seemsNew(health *v1alpha1.ShootHealth) bool {
	_, seen := r.OwnersIncidents(health.Namespace)
	leadingSince := r.lease.started.Load()
	return !seen && leadingSince != nil && health.CreationTimestamp.After(*leadingSince)
}

// Forget implements scope.Reconciler. Nobody looks at a shoot that has left our care, so its time is unobserved from now on,
// however long its Extension's deletion, migration or restoration takes.
func (r *Recorder) Forget(namespace string) {
	if r.memory.Of(namespace).inCare {
		r.enqueue(namespace, history.Change{At: r.clock.Now()})
	}
	r.memory.Forget(namespace)
	r.writers.Forget(namespace)
	r.forOwner.Forget(namespace)
}
