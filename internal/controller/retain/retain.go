// Package retain saves a ShootHealth's pauses and mutes and the last hour's repairs, so that those requests and the hourly limits
// survive the deletion of those objects.
//
// It keeps them in one Secret in the control-plane namespace, which exists only while there is something to keep. The Secret has
// no finalizer and goes with the namespace. It is a Secret because Gardener migrates Secrets that are labelled "persist" to
// another seed, also while the extension is switched off.
package retain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const (
	timeout = 10 * time.Second
	// recheckAfter is how long a Secret that holds pauses is trusted to be there. Secrets are not watched.
	recheckAfter = 5 * time.Second
	// maxRepairs keeps the Secret well under its limit of 1 MiB.
	maxRepairs = 200
)

// Pauses are the pauses and the mutes written on a ShootHealth. An annotation's key tells which of the two it holds.
type Pauses struct {
	Requests    []string          `json:"requests,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// PausesOf returns the requests on the ShootHealth, which may be nil.
func PausesOf(health *v1alpha1.ShootHealth) Pauses {
	if health == nil {
		return Pauses{}
	}
	// Most mutes run out and are never taken back. Each would cost a Secret, and a request in every period.
	mutes := lo.OmitBy(config.MuteKey.Annotations(health.Annotations), func(_, requests string) bool {
		return lo.EveryBy(strings.Split(requests, config.PauseSeparator), func(request string) bool {
			return !lo.FromPtr(config.ParsePause(request, v1alpha1.PauseInShootHealth).Until).After(time.Now())
		})
	})
	return Pauses{Requests: health.Spec.PauseRequests, Annotations: lo.Assign(config.PauseKey.Annotations(health.Annotations), mutes)}
}

func (p Pauses) count() int { return len(p.Requests) + len(p.Annotations) }

func (p Pauses) and(other Pauses) Pauses {
	added := lo.Uniq(lo.Without(other.Requests, p.Requests...))
	return Pauses{Requests: slices.Concat(p.Requests, added), Annotations: lo.Assign(other.Annotations, p.Annotations)}
}

// Copier keeps the copy of one shoot's pause requests current. Its zero value is ready.
type Copier struct {
	// copied is the ShootHealth's state when it was last compared with the Secret. It is nil before the first comparison.
	copied *state
	// checkedAt is when the Secret was last asked for.
	checkedAt time.Time
	// called is false until the first Sync.
	called bool
}

// Sync copies the pause requests of the cached ShootHealth. While they stay the same it only checks that the copy is still
// there, and without any it makes no request. If the ShootHealth is nil or a new one, Sync instead restores what the Secret
// holds, and reports that the cached ShootHealth is now outdated. The caller must call it periodically.
func (c *Copier) Sync(ctx context.Context, seed client.Client, namespace string, cached *v1alpha1.ShootHealth) (restored bool, err error) {
	seen, first := stateOf(cached), !c.called
	c.called = true
	if first && seen.empty() && cached != nil && len(cached.Status.Conditions) > 0 {
		// A new leader evaluates every shoot at once, and a request for each would delay new failures. This ShootHealth has
		// nothing to save, and its verdict shows that it has been restored already. So the comparison can wait for the next call.
		return false, nil
	}
	unchanged := apiequality.Semantic.DeepEqual(c.copied, &seen)
	if unchanged && (seen.empty() || time.Since(c.checkedAt) < recheckAfter) {
		return false, nil
	}
	c.checkedAt = time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	kept, err := load(ctx, seed, namespace)
	if err != nil {
		return false, err
	}
	if unchanged && apiequality.Semantic.DeepEqual(kept, seen) {
		return false, nil
	}
	if kept.empty() && c.copied != nil {
		// The Secret may have been deleted together with the ShootHealth.
		kept = *c.copied
	}
	if kept.empty() && seen.empty() {
		c.copied = &seen
		return false, nil
	}
	// Read live: the cache may still have a ShootHealth that is gone, or lack one that was just restored.
	health := shootHealth(namespace)
	if err := seed.Get(ctx, client.ObjectKeyFromObject(health), health); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading the ShootHealth: %w", err)
	}
	if health.UID == "" {
		kept.Pauses = kept.Pauses.and(seen.Pauses)
	}
	if restored = !kept.empty() && !kept.outdatedBy(health) && (health.UID == "" || health.UID != kept.HealthUID); restored {
		logf.FromContext(ctx).Info("Restoring what was kept of an earlier ShootHealth", "pauseRequests", kept.Pauses.count(), "repairs", len(kept.Repairs))
		if health, err = Restore(ctx, seed, namespace, kept.Pauses, kept.Repairs); err != nil {
			return false, err
		}
	}
	current := stateOf(health)
	if err := save(ctx, seed, namespace, current); err != nil {
		return restored, err
	}
	c.copied = &current
	return restored, nil
}

// Keep saves the pause requests and the last hour's repairs before they are deleted. It is safe to call again after some of them
// have been deleted.
func Keep(ctx context.Context, seed client.Client, namespace string, health *v1alpha1.ShootHealth, repairs []*v1alpha1.NodeRemediation, now time.Time) error {
	kept, err := load(ctx, seed, namespace)
	if err != nil {
		return err
	}
	if kept.outdatedBy(health) {
		kept = state{}
	}
	if health != nil && health.UID == kept.HealthUID {
		kept.Pauses = Pauses{}
	}
	if health != nil {
		kept.HealthUID, kept.Pauses = health.UID, kept.Pauses.and(PausesOf(health))
	}
	for _, repair := range repairs {
		if !slices.ContainsFunc(kept.Repairs, func(r v1alpha1.NodeRemediation) bool { return r.Name == repair.Name }) {
			kept.Repairs = append(kept.Repairs, ended(repair, metav1.NewTime(now)))
		}
	}
	kept.Repairs = slices.DeleteFunc(kept.Repairs, func(r v1alpha1.NodeRemediation) bool { return now.Sub(r.Status.CompletedAt.Time) >= time.Hour })
	slices.SortStableFunc(kept.Repairs, func(a, b v1alpha1.NodeRemediation) int { return b.Spec.StartedAt.Compare(a.Spec.StartedAt.Time) })
	kept.Repairs = kept.Repairs[:min(len(kept.Repairs), maxRepairs)]
	return save(ctx, seed, namespace, kept)
}

// ended returns a copy of the repair, aborted if it was open. The copy counts against maxPerHour and is never resumed.
func ended(repair *v1alpha1.NodeRemediation, now metav1.Time) v1alpha1.NodeRemediation {
	r := v1alpha1.NodeRemediation{ObjectMeta: metav1.ObjectMeta{Name: repair.Name}, Spec: repair.Spec, Status: *repair.Status.DeepCopy()}
	if !r.Finished() {
		r.Status.Phase, r.Status.Message = v1alpha1.RepairAborted, "The extension was switched off."
		for i := range r.Status.Steps {
			if step := &r.Status.Steps[i]; step.State == v1alpha1.StepPending || step.State == v1alpha1.StepRunning {
				step.State, step.EndedAt = v1alpha1.StepCancelled, &now
			}
		}
	}
	r.Status.CompletedAt = cmp.Or(r.Status.CompletedAt, &now)
	return r
}

// Restore creates the repairs, and then adds the pauses to the ShootHealth, which it creates if need be. No step starts
// without a ShootHealth, so none starts before everything is back.
func Restore(ctx context.Context, seed client.Client, namespace string, pauses Pauses, repairs []v1alpha1.NodeRemediation) (*v1alpha1.ShootHealth, error) {
	for _, repair := range repairs {
		repair.Namespace = namespace
		if err := seed.Create(ctx, &repair); client.IgnoreAlreadyExists(err) != nil {
			return nil, fmt.Errorf("restoring NodeRemediation %s: %w", repair.Name, err)
		}
	}
	health := shootHealth(namespace)
	if _, err := controllerutil.CreateOrUpdate(ctx, seed, health, func() error {
		all := PausesOf(health).and(pauses)
		health.Spec.PauseRequests = all.Requests
		for key, value := range all.Annotations {
			metav1.SetMetaDataAnnotation(&health.ObjectMeta, key, value)
		}
		return nil
	}); err != nil {
		return nil, fmt.Errorf("restoring the ShootHealth's pause requests: %w", err)
	}
	return health, nil
}

func shootHealth(namespace string) *v1alpha1.ShootHealth {
	return &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
}

// state is the content of the Secret.
type state struct {
	// HealthUID identifies the ShootHealth that the pauses were copied from. A request that is missing from that object was
	// removed on purpose. One that is missing from a newer ShootHealth was lost, and is restored.
	HealthUID types.UID                  `json:"healthUID,omitempty"`
	Pauses    Pauses                     `json:"pauses,omitzero"`
	Repairs   []v1alpha1.NodeRemediation `json:"repairs,omitempty"`
}

func stateOf(health *v1alpha1.ShootHealth) state {
	if health == nil {
		return state{}
	}
	return state{HealthUID: health.UID, Pauses: PausesOf(health)}
}

// outdatedBy reports whether the state is that of an earlier ShootHealth, and has been restored already. That is so once the new
// one has a verdict. Gardener puts such a Secret back with each attempt to restore a control plane.
func (s state) outdatedBy(health *v1alpha1.ShootHealth) bool {
	return health != nil && len(health.Status.Conditions) > 0 && s.HealthUID != "" && s.HealthUID != health.UID
}

func (s state) empty() bool { return s.Pauses.count() == 0 && len(s.Repairs) == 0 }
