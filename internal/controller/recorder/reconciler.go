package recorder

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

const (
	// A ShootHealth that has not been confirmed for three sync periods, and for at least minStale, no longer counts.
	stalePeriods = 3
	minStale     = time.Minute
	// A shoot's history is written up to writeBurst times in a row, and after that once in writeEvery, like its ShootHealth.
	writeBurst = 20
	writeEvery = 2 * time.Second
)

// recorded is what is remembered of a shoot, so that its history is not read again until there is a change.
type recorded struct {
	observation [sha256.Size]byte
	suspended   bool
	budget      pacing.Budget
}

// Reconcile implements scope.Reconciler.
func (r *Recorder) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	var (
		log, last  = logf.FromContext(ctx).V(1), r.memory.Of(namespace)
		now        = r.clock.Now()
		staleAfter = max(stalePeriods*r.period, minStale)
		evaluated  = r.lastEvaluated(namespace)
	)
	switch {
	case evaluated.IsZero():
		log.Info("Recording nothing before the shoot has been evaluated")
		return time.Second, nil
	case now.Sub(evaluated) > staleAfter && last.suspended:
		return r.period, nil
	case now.Sub(evaluated) > staleAfter:
		log.Info("Recording the shoot as unobserved", "since", evaluated)
		_, err := r.suspend(ctx, namespace, evaluated)
		*last = recorded{suspended: err == nil}
		return r.period, err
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
	if digest == last.observation {
		return staleAfter, nil
	}
	if wait := last.budget.Take(now, writeBurst, writeEvery); wait > 0 {
		log.Info("Delaying the history's write, because the shoot changes too often", "wait", wait)
		return wait, nil
	}
	// Forget the last observation first. A failed write may have succeeded all the same, so the next reconciliation must read the
	// history again.
	last.observation, last.suspended = [sha256.Size]byte{}, false
	record := func(status *v1alpha1.ShootHistoryStatus, coverage history.Coverage) {
		history.Record(status, observation, coverage, now)
	}
	// A new shoot has no history, so creating it unread saves a request. If that fails, as it does for a shoot that has brought
	// its history from another seed, the history is read like any other.
	if !r.seemsNew(s.Health) || r.write(ctx, emptyHistory(namespace), record) != nil {
		if _, err := r.change(ctx, namespace, record); err != nil {
			return 0, err
		}
	}
	last.observation = digest
	return staleAfter, nil
}

// seemsNew reports whether the ShootHealth was created while this process led, and no history of its shoot has been seen since.
func (r *Recorder) seemsNew(health *v1alpha1.ShootHealth) bool {
	_, seen := r.OwnersIncidents(health.Namespace)
	leadingSince := r.lease.started.Load()
	return !seen && leadingSince != nil && health.CreationTimestamp.After(*leadingSince)
}

// Forget implements scope.Reconciler.
func (r *Recorder) Forget(namespace string) {
	r.memory.Forget(namespace)
	r.forOwner.Forget(namespace)
}
