package care

import (
	"context"
	"errors"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/access"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/evaluate"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const writeTimeout = 10 * time.Second

var errHibernated = errors.New("the shoot is hibernated")

type reconciler struct {
	*scope.Scope
	observed *metrics.Shoots
	memory   scope.Memory[pace]
}

func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	began, pace := r.Clock.Now(), r.memory.Of(namespace)
	r.observed.Track(namespace, began)
	if began.Before(pace.restUntil) {
		return pace.restUntil.Sub(began), nil
	}

	s, err := r.Cached().Collect(ctx, namespace)
	if err != nil {
		return 0, err
	}
	settings := r.Resolver.Resolve(s)
	observation := metrics.Observation{Evaluated: began, OldestRepair: oldestOpen(s.Repairs.Value)}
	var accessWait time.Duration
	if s.Hibernated() {
		r.Shoots.Drop(namespace)
		s.Inside = snapshot.Unread(errHibernated)
	} else {
		shoot, wants := r.Shoots.Ensure(namespace), source.WantsOf(s, settings)
		remediation := s.Previous().Remediation
		shoot.Attend(remediation != nil && len(remediation.Nodes) > 0)
		accessWait = shoot.Want(wants, access.Granted(s, wants))
		s.Inside, observation.Read = shoot.View(wants), shoot.LastRead(wants)
	}
	if snapshot.Pending(s.Garden.Err) || snapshot.Pending(s.Inside.Healthz.Err) && len(s.Previous().Conditions) == 0 {
		// Pardons need the garden, and a first verdict should be whole. Both say when they have an answer, or give up.
		return scope.Soonest(accessWait, r.Config.SyncPeriod.Duration), nil
	}

	if began.Before(pace.laggedAt.Add(lagNotedFor)) {
		s.Lag = writeEvery
	}
	result := evaluate.Evaluate(s, settings, r.Clock)
	took := r.Clock.Since(began)
	metrics.EvaluationDuration.Observe(took.Seconds())
	changed := s.Health == nil || !apiequality.Semantic.DeepEqual(&s.Health.Status, &result.Status)
	pace.evaluated(began, took, changed)

	if changed {
		if wait := pace.writes.Take(began, writeBurst, writeEvery); wait > 0 {
			pace.laggedAt = began
			return wait, nil
		}
		if err := r.store(ctx, s, result.Status); err != nil {
			return 0, err
		}
	}
	observation.Status = result.Status
	r.observed.Observe(namespace, observation)
	now, period := r.Clock.Now(), r.Config.SyncPeriod.Duration
	return scope.Soonest(deadline.Together(now, wait.Jitter(period*19/20, 0.1), period), accessWait, scope.Until(result.Next, now)), nil
}

func (r *reconciler) Forget(namespace string) {
	r.memory.Forget(namespace)
	r.observed.Forget(namespace)
	r.Shoots.Drop(namespace)
}

// store fails with a conflict if the status that the verdict built on is not the stored one.
func (r *reconciler) store(ctx context.Context, s *snapshot.Snapshot, status v1alpha1.ShootHealthStatus) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: v1alpha1.ShootHealthName}}
	if s.Health != nil {
		health.ObjectMeta = *s.Health.ObjectMeta.DeepCopy()
	} else if err := r.Seed.Create(ctx, health); err != nil {
		return err
	}
	health.Status = *status.DeepCopy()
	if err := r.Seed.Status().Update(ctx, health); err != nil {
		return err
	}
	for _, condition := range status.Conditions {
		if before := v1beta1helper.GetCondition(s.Previous().Conditions, condition.Type); before != nil && (before.Status != condition.Status || before.Reason != condition.Reason) {
			logf.FromContext(ctx).Info("Condition changed", "type", condition.Type, "status", condition.Status, "reason", condition.Reason, "message", condition.Message)
		}
	}
	return nil
}

func oldestOpen(repairs []*v1alpha1.NodeRemediation) time.Time {
	var oldest time.Time
	for _, repair := range repairs {
		if !repair.Finished() && (oldest.IsZero() || repair.Spec.StartedAt.Time.Before(oldest)) {
			oldest = repair.Spec.StartedAt.Time
		}
	}
	return oldest
}
