package publish

import (
	"context"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// annotationWritesShoot on our Extension says that we have written the Shoot's standard conditions, with the target shoot. After
// a change of the target, the annotation tells us whether those conditions are ours to remove.
const annotationWritesShoot = v1alpha1.GroupName + "/writes-shoot-conditions"

// writesPerReport is how often the same report is written on the Shoot at most. The second write corrects a gardenlet sync that
// began before the report and ended after it. If the Shoot differs again after that, we leave gardenlet's result alone.
const writesPerReport = 2

// toShoot writes conditions on the Shoot in the garden.
type toShoot struct {
	publisher
	memory pacing.Memory[published]
}

// published is what we last wrote on one Shoot. It keeps us and gardenlet from overwriting each other in an endless loop.
type published struct {
	// With the target shoot: the standard conditions, and when we last corrected another writer.
	standard    conditions
	correctedAt time.Time
	// With the target extension: the reports.
	reports map[gardencorev1beta1.ConditionType]writtenReport
}

type writtenReport struct {
	report gardencorev1beta1.Condition
	// pardoned is true if the condition was Progressing in ShootHealth. The end of the pardon is news for the Shoot.
	pardoned bool
	writes   int
}

func (r *toShoot) Forget(namespace string) { r.memory.Forget(namespace) }

func (r *toShoot) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, recheck, err := r.collect(ctx, namespace, seed.ForIdentity)
	if err == nil && s.Extension != nil && len(conditions(s.Extension.Status.Conditions).only(isReported)) > 0 {
		// What gardenlet makes of a report also depends on the other Extensions and on kube-apiserver.
		s, recheck, err = r.collect(ctx, namespace, seed.ForConditions)
	}
	if err != nil || s.Extension == nil || s.Garden.Shoot == nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var (
		target  = r.config.Conditions.Target
		marked  = metav1.HasAnnotation(s.Extension.ObjectMeta, annotationWritesShoot)
		current = conditions(s.Garden.Shoot.Status.Conditions)
		next    = current.with(r.ownConditions(s), v1alpha1.IsOwnType)
		last    = r.memory.Of(namespace)
		// updated replaces last once the write has succeeded.
		updated = *last
		wait    time.Duration
	)
	switch {
	case target == v1alpha1.TargetShoot && !marked:
		return 0, r.mark(ctx, s.Extension, true)
	case target == v1alpha1.TargetShoot:
		next, wait = r.withVerdict(s, next, &updated)
	case marked:
		next = next.withoutStandard()
	case target == v1alpha1.TargetExtension:
		next = r.withReports(s, next, &updated)
	}
	if constraints := r.constraints(s); !next.equal(current) || !constraints.equal(s.Garden.Shoot.Status.Constraints) {
		logf.FromContext(ctx).V(1).Info("Changing the conditions on the Shoot", "from", current, "to", next,
			"constraint", constraints.only(isOwnConstraint))
		if err := patchShoot(ctx, r.garden, s.Garden.Shoot, next, constraints); err != nil {
			return 0, err
		}
	}
	if !updated.correctedAt.Equal(last.correctedAt) {
		metrics.ForeignWrites.Inc()
	}
	*last = updated
	if target != v1alpha1.TargetShoot && marked {
		return 0, r.mark(ctx, s.Extension, false)
	}
	return pacing.Soonest(wait, recheck), nil
}

func (r *toShoot) writesOwnTypes() bool {
	return r.config.Conditions.Target != v1alpha1.TargetNone && *r.config.Conditions.OwnTypes
}

// ownConditions returns those of our own two types that belong on the Shoot. Gardener's maintenance retries a Failed
// Shoot only if every condition on it is True, so such a Shoot gets no others.
func (r *toShoot) ownConditions(s *snapshot.Snapshot) conditions {
	if !r.writesOwnTypes() {
		return nil
	}
	operation := s.Garden.Shoot.Status.LastOperation
	failed := operation != nil && operation.State == gardencorev1beta1.LastOperationStateFailed
	return slices.DeleteFunc(conditions(s.Health.Status.Conditions).only(v1alpha1.IsOwnType), func(c gardencorev1beta1.Condition) bool {
		return failed && c.Status != gardencorev1beta1.ConditionTrue
	})
}

// withReports adds the condition that gardenlet will compute from each report on the Extension. Recoveries are left for gardenlet
// to write.
func (r *toShoot) withReports(s *snapshot.Snapshot, onShoot conditions, last *published) conditions {
	written := map[gardencorev1beta1.ConditionType]writtenReport{}
	for _, report := range conditions(s.Extension.Status.Conditions).only(isReported) {
		if verdict := v1beta1helper.GetCondition(s.Health.Status.Unpardoned(), report.Type); verdict == nil || verdict.Status != gardencorev1beta1.ConditionFalse {
			// The report is about to be removed.
			continue
		}
		entry := last.reports[report.Type]
		pardoned := slices.ContainsFunc(s.Health.Status.Pardons, func(p v1alpha1.Pardon) bool { return p.Condition == report.Type })
		if !sameContent(entry.report, report) || entry.pardoned != pardoned {
			entry = writtenReport{report: report, pardoned: pardoned}
		}
		if next, known := r.nextSync(s, report); known && entry.writes < writesPerReport && !onShoot.has(next) {
			onShoot = v1beta1helper.MergeConditions(onShoot, next)
			entry.writes++
		}
		written[report.Type] = entry
	}
	last.reports = written
	return onShoot
}

// withVerdict sets the five standard conditions to ShootHealth's. A new verdict is written at once. Another writer is
// corrected at most once in a sync period, and the result says how long the next correction must wait.
func (r *toShoot) withVerdict(s *snapshot.Snapshot, onShoot conditions, last *published) (conditions, time.Duration) {
	types := func(of gardencorev1beta1.ConditionType) bool { return isStandard(of) && !leftToGardenlet(s, of) }
	verdict := conditions(s.Health.Status.Conditions).only(types)
	if s.Hibernated() {
		// Report a hibernated shoot as not checked. A failed hibernation or wake-up stays in ShootHealth only: on the Shoot, a
		// False condition would keep Gardener's maintenance from retrying the operation.
		for i := range verdict {
			asleep := checker.NotChecked(verdict[i].Type)
			verdict[i].Status, verdict[i].Reason, verdict[i].Message, verdict[i].Codes = gardencorev1beta1.ConditionTrue, asleep.Reason, asleep.Message, nil
		}
	}
	if verdict.equal(last.standard) {
		if onShoot.only(types).agree(verdict) {
			return onShoot, 0
		}
		if wait := last.correctedAt.Add(r.config.SyncPeriod.Duration).Sub(r.clock.Now()); wait > 0 {
			return onShoot, wait
		}
		last.correctedAt = r.clock.Now()
	}
	last.standard = verdict
	return onShoot.with(verdict, types), 0
}

func (r *toShoot) mark(ctx context.Context, before *extensionsv1alpha1.Extension, marked bool) error {
	extension := before.DeepCopy()
	if marked {
		metav1.SetMetaDataAnnotation(&extension.ObjectMeta, annotationWritesShoot, "true")
	} else {
		delete(extension.Annotations, annotationWritesShoot)
	}
	err := r.seed.Patch(ctx, extension, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return observe.Wrap(err, "recording on the Extension who writes the Shoot's conditions")
}

func patchShoot(ctx context.Context, gardenClient client.Client, before *gardencorev1beta1.Shoot, next, constraints conditions) error {
	ctx, cancel := context.WithTimeout(ctx, garden.Timeout)
	defer cancel()
	shoot, patch := *before, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	shoot.Status.Conditions, shoot.Status.Constraints = next, constraints
	// The client decodes the server's answer into its argument, which must therefore share nothing with the caches.
	return observe.Wrap(gardenClient.Status().Patch(ctx, shoot.DeepCopy(), patch), "writing the conditions of the Shoot")
}
