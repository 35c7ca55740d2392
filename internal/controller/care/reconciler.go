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
	"k8s.io/apimachinery/pkg/util/wait"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/access"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const requestTimeout = 10 * time.Second

var errHibernated = errors.New("the shoot is hibernated")

type reconciler struct {
	*scope.Scope
	cached   seed.Collector
	observed *metrics.Shoots
	evidence *evidence.Cache
	memory   pacing.Memory[pace]
}

func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	log, began, pace := logf.FromContext(ctx).V(1), r.Clock.Now(), r.memory.Of(namespace)
	r.observed.Track(namespace, began)
	r.Presence.Began(namespace, began)
	if began.Before(pace.restUntil) {
		return pace.restUntil.Sub(began), r.keepCachedPauses(ctx, namespace)
	}

	// A kind may turn stale or current while it is read, so the watches are asked before and after.
	wasStale := r.Watches.Stale() != nil
	s, err := r.cached.Collect(ctx, namespace, seed.ForConditions)
	if err != nil {
		return 0, err
	}
	if current, err := r.keepPauses(ctx, namespace, s.Health); !current {
		return r.Config.SyncPeriod.Duration, err
	}
	if wait, err := r.awaitWatches(ctx, namespace, wasStale || r.Watches.Stale() != nil); wait > 0 || err != nil {
		log.Info("Waiting for the seed's watches to resume")
		return wait, err
	}
	settings := r.Resolver.Resolve(s)
	lastRead, accessWait := r.fillInside(s, settings)
	if snapshot.Pending(s.Garden.Err) || snapshot.Pending(s.Inside.Healthz.Err) && len(s.Previous().Conditions) == 0 {
		// Wait for the garden, which shows whether an operation explains a failure, and for the shoot, which the first verdict
		// should cover. Each of them triggers a reconciliation once it has answered or timed out.
		log.Info("Waiting for the first answer of the garden or the shoot")
		return pacing.Soonest(accessWait, r.Config.SyncPeriod.Duration), nil
	}

	r.evidence.Fill(s)
	result := health.Evaluate(s, settings, r.Clock)
	if repairs := result.Status.Remediation; s.Previous().Remediation == nil && repairs != nil && len(repairs.Nodes) > 0 {
		// These nodes failed before our first verdict, so we did not see what else happened then.
		s.SeenSince = began
		result = health.Evaluate(s, settings, r.Clock)
	}
	took := r.Clock.Since(began)
	metrics.EvaluationDuration.Observe(took.Seconds())
	if r.evidence.Follow(namespace, result.Suspects, result.Explained) && r.evidence.Await(namespace) {
		// The evidence for a new failure has arrived. Evaluate again, so that the failure and its cause go into one write.
		return r.Reconcile(ctx, namespace)
	}
	if len(s.Previous().Conditions) == 0 && len(result.Status.Findings) == 0 && snapshot.Pending(s.Inside.Nodes.Err, s.Inside.Leases.Err, s.Inside.OSConfigs.Err) {
		log.Info("Nothing fails so far, so the first verdict waits for the nodes")
		return pacing.Soonest(accessWait, r.Config.SyncPeriod.Duration), nil
	}
	if began.Before(pace.laggedAt.Add(lagNotedFor)) {
		health.NoteLag(&result.Status, writeEvery)
	}
	changed := s.Health == nil || !apiequality.Semantic.DeepEqual(&s.Health.Status, &result.Status)
	pace.evaluated(began, took, changed)
	log.Info("Evaluated the shoot", "changed", changed, "findings", len(result.Status.Findings))

	if changed {
		if wait := pace.writes.Take(began, writeBurst, writeEvery); wait > 0 {
			log.Info("Delaying a write, because the shoot changes too often", "wait", wait)
			pace.laggedAt = began
			return wait, nil
		}
		if err := r.store(ctx, s, result.Status); err != nil {
			if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
				r.Presence.Refused(namespace, r.Clock.Now())
			}
			return 0, errors.Join(err, r.markStale(ctx, s, err))
		}
	}
	r.observed.Observe(namespace, metrics.Observation{
		Status: result.Status, Evaluated: began, Read: lastRead, OldestRepair: oldestOpen(s.Repairs.Value),
		BeingCreatedOrDeleted: checker.BeingCreatedOrDeleted(s.Shoot),
	})
	r.Presence.Confirmed(namespace, began, !result.RepairsPending)
	now, period := r.Clock.Now(), r.Config.SyncPeriod.Duration
	return pacing.Soonest(wait.Jitter(period*19/20, 0.1), accessWait, pacing.Until(result.Next, now)), nil
}

func (r *reconciler) Forget(namespace string) {
	r.memory.Forget(namespace)
	r.observed.Forget(namespace)
	r.Presence.Forget(namespace)
	r.evidence.Follow(namespace, snapshot.Suspects{}, false)
	r.Shoots.Drop(namespace)
}

// fillInside tells the shoot's cache what to read, and puts what it has read so far into the snapshot. It returns when the shoot
// was last read, and how much longer the cache waits for new rights there.
func (r *reconciler) fillInside(s *snapshot.Snapshot, settings *config.Settings) (lastRead time.Time, accessWait time.Duration) {
	if s.Hibernated() {
		r.Shoots.Drop(s.Namespace)
		s.Inside = snapshot.Unread(errHibernated)
		return time.Time{}, 0
	}
	cached, wants := r.Shoots.Ensure(s.Namespace), shoot.WantsOf(s, settings)
	remediation := s.Previous().Remediation
	cached.SetUnhealthyNodes(remediation != nil && len(remediation.Nodes) > 0)
	accessWait = cached.Want(wants, access.Granted(s, wants))
	s.Inside = cached.View(wants)
	return cached.LastRead(wants), accessWait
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
	for _, condition := range status.Conditions {
		if before := v1beta1helper.GetCondition(s.Previous().Conditions, condition.Type); before != nil && (before.Status != condition.Status || before.Reason != condition.Reason) {
			logf.FromContext(ctx).Info("Condition changed", "type", condition.Type, "status", condition.Status, "reason", condition.Reason, "message", condition.Message)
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

func oldestOpen(repairs []*v1alpha1.NodeRemediation) time.Time {
	var oldest time.Time
	for _, repair := range repairs {
		if !repair.Finished() && (oldest.IsZero() || repair.Spec.StartedAt.Time.Before(oldest)) {
			oldest = repair.Spec.StartedAt.Time
		}
	}
	return oldest
}
