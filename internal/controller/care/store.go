package care

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// storeIfChanged writes the status unless the ShootHealth has it already. If the shoot has used up its budget of writes, it
// returns how long to wait instead, and later statuses say that they may lag.
func (r *reconciler) storeIfChanged(
	ctx context.Context, in *inputs, status *v1alpha1.ShootHealthStatus, took time.Duration,
) (time.Duration, error) {
	log, state := logf.FromContext(ctx).V(1), r.memory.Of(in.Namespace)
	if in.began.Before(state.laggedAt.Add(lagNotedFor)) {
		health.NoteLag(status, writeEvery)
	}
	changed := in.Health == nil || !apiequality.Semantic.DeepEqual(&in.Health.Status, status)
	state.evaluated(in.began, took, changed)
	log.Info("Evaluated the shoot", "changed", changed, "findings", len(status.Findings))
	if !changed {
		return 0, nil
	}
	if wait := state.writes.Take(in.began, writeBurst, writeEvery); wait > 0 {
		log.Info("Delaying a write, because the shoot changes too often", "wait", wait)
		state.laggedAt = in.began
		return wait, nil
	}
	err := r.store(ctx, in.Snapshot, *status)
	if err == nil || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return 0, err
	}
	r.Presence.Refused(in.Namespace, r.Clock.Now())
	return 0, errors.Join(err, r.markStale(ctx, in.Snapshot, err))
}

// store writes the status. It fails with a conflict if the previous status, on which the verdict builds, was outdated.
func (r *reconciler) store(ctx context.Context, s *snapshot.Snapshot, status v1alpha1.ShootHealthStatus) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: v1alpha1.ShootHealthName}}
	if s.Health != nil {
		health.ObjectMeta = *s.Health.ObjectMeta.DeepCopy()
	} else if err := r.Seed.Create(ctx, health); err != nil {
		return fmt.Errorf("creating the ShootHealth: %w", err)
	}
	health.Status = *status.DeepCopy()
	if err := r.Seed.Status().Update(ctx, health); err != nil {
		return fmt.Errorf("writing the status of the ShootHealth: %w", err)
	}
	for _, c := range status.Conditions {
		before := v1beta1helper.GetCondition(s.Previous().Conditions, c.Type)
		if before != nil && (before.Status != c.Status || before.Reason != c.Reason) {
			logf.FromContext(ctx).Info("Condition changed",
				"type", c.Type, "status", c.Status, "reason", c.Reason, "message", c.Message)
		}
	}
	return nil
}

// markStale turns the stored conditions Unknown if the seed has refused the new status for its content. Trying again would not help.
func (r *reconciler) markStale(ctx context.Context, s *snapshot.Snapshot, refusal error) error {
	stale := health.Stale(s.Previous(), r.Clock.Now())
	if !apierrors.IsInvalid(refusal) && !apierrors.IsBadRequest(refusal) && !apierrors.IsRequestEntityTooLargeError(refusal) ||
		apiequality.Semantic.DeepEqual(stale, s.Previous()) {
		return nil
	}
	return r.store(ctx, s, stale)
}
