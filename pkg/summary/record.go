package summary

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Record is a condition as the history and the metric of availability take it. Thresholds and pardons soften a condition, not
// the record: it is False from the first second in which /healthz or a wake-up fails, and for any failure that has a Pardon.
type Record struct {
	gardencorev1beta1.Condition
	// State is how the time counts, judging by the present status alone.
	State v1alpha1.TimeState
	// OwnersOwn is true if every failure of the condition is the owner's.
	OwnersOwn bool
	// Causes explain a condition that is False.
	Causes []v1alpha1.Cause
}

// OnRecord returns the record of one of the status's conditions. While the shoot is being created or deleted, the time in which
// the condition is Progressing is unobserved.
func (s Summary) OnRecord(c gardencorev1beta1.Condition, beingCreatedOrDeleted bool) Record {
	findings, complete := s.FindingsOf(c.Type)
	switch {
	case c.Status != gardencorev1beta1.ConditionProgressing:
	case beingCreatedOrDeleted:
		return Record{Condition: c, State: v1alpha1.TimeUnobserved}
	case c.Reason == reason.WakeUpFailed,
		c.Type == gardencorev1beta1.ShootAPIServerAvailable && slices.ContainsFunc(findings, isFailure):
		c.Status = gardencorev1beta1.ConditionFalse
	default:
		c = *v1beta1helper.GetCondition(s.Status.Unpardoned(), c.Type)
	}
	// Any of the findings that are not listed may be the operator's.
	r := Record{Condition: c, OwnersOwn: complete && s.ownersOwn(c, findings)}
	r.State = r.state(findings)
	if c.Status == gardencorev1beta1.ConditionFalse {
		// A status that a migration has restored has no findings, and its incident has its causes already.
		if r.Causes = s.Status.CausesOf(c.Type); len(r.Causes) == 0 && len(s.Status.Findings) > 0 {
			r.Causes = []v1alpha1.Cause{standIn(c)}
		}
	}
	return r
}

// PardonOf returns the pardon that keeps the condition Progressing.
func (s Summary) PardonOf(c gardencorev1beta1.Condition) (v1alpha1.Pardon, bool) {
	return lo.Find(s.Status.Pardons, func(p v1alpha1.Pardon) bool { return p.Condition == c.Type && healthOf(c) == Progressing })
}

// FindingsOf returns the findings of one condition, and whether the status lists them all.
func (s Summary) FindingsOf(condition gardencorev1beta1.ConditionType) (findings []v1alpha1.Finding, complete bool) {
	findings = lo.Filter(s.Status.Findings, func(f v1alpha1.Finding, _ int) bool { return f.Condition == condition })
	return findings, s.Status.OmittedFindings == 0 || len(findings) < health.ReservedFindings
}

func (r Record) state(findings []v1alpha1.Finding) v1alpha1.TimeState {
	// gardenlet reports a failure of its own checks as Progressing while its threshold runs.
	fails := func(f v1alpha1.Finding) bool { return isFailure(f) || checker.OnlyGardenletChecks(r.Type, f.Reason) }
	switch health := healthOf(r.Condition); {
	case health == Unhealthy && r.OwnersOwn:
		return v1alpha1.TimeOwner
	case health == Unhealthy:
		return v1alpha1.TimeDown
	case health == Unknown:
		return v1alpha1.TimeUnobserved
	case health == Hibernated, r.Reason == reason.HibernationFailed:
		return v1alpha1.TimeHibernated
	case health == Progressing && slices.ContainsFunc(findings, fails):
		return v1alpha1.TimeUndecided
	}
	return v1alpha1.TimeGood
}

// ownersOwn reports whether each failing finding has an error code that blames the owner, or has the same cause as one that
// does. The condition's own codes do not tell, because they are chosen for those who filter on them.
func (s Summary) ownersOwn(c gardencorev1beta1.Condition, findings []v1alpha1.Finding) bool {
	if len(findings) == 0 {
		// A status that a migration has restored has no findings.
		return checker.BlamesOwner(c.Codes)
	}
	owners, others := sets.New[v1alpha1.FindingReference](), sets.New[v1alpha1.FindingReference]()
	for _, f := range findings {
		if checker.BlamesOwner(f.Codes) {
			owners.Insert(f.Reference())
		} else if isFailure(f) {
			others.Insert(f.Reference())
		}
	}
	for _, cause := range s.Status.Causes {
		if owners.HasAny(cause.Explains...) && isOneFault(cause, c.Type) {
			others.Delete(cause.Explains...)
		}
	}
	return owners.Len() > 0 && others.Len() == 0
}

// isOneFault reports whether all the condition's findings under the cause have the same fault behind them. That is not known if
// several objects fail alike: a long list of causes is shortened by merging those of one kind, such as a node that is dead and
// one whose disk is full.
func isOneFault(cause v1alpha1.Cause, condition gardencorev1beta1.ConditionType) bool {
	reasons := sets.New[string]()
	for _, f := range cause.Explains {
		if f.Condition != condition {
			continue
		}
		if reasons.Has(f.Reason) {
			return false
		}
		reasons.Insert(f.Reason)
	}
	return cause.Reason != reason.OtherCauses
}

func isFailure(f v1alpha1.Finding) bool { return f.Status == gardencorev1beta1.ConditionFalse }
