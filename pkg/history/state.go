package history

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
)

// StateOf returns how a condition's time counts, judging by the present status alone. It does not apply to a condition that is
// Progressing while the shoot is being created or deleted.
func StateOf(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) v1alpha1.TimeState {
	// gardenlet reports a failure of its own checks as Progressing while its threshold runs.
	fails := func(f v1alpha1.Finding) bool { return isFailure(f) || checker.OnlyGardenletChecks(c.Type, f.Reason) }
	switch c = onRecord(c, status); {
	case c.Status == gardencorev1beta1.ConditionFalse && ownersOwn(c, status):
		return v1alpha1.TimeOwner
	case c.Status == gardencorev1beta1.ConditionFalse:
		return v1alpha1.TimeDown
	case c.Status != gardencorev1beta1.ConditionTrue && c.Status != gardencorev1beta1.ConditionProgressing:
		return v1alpha1.TimeUnobserved
	case c.Reason == checker.NotChecked(c.Type).Reason, c.Reason == checker.ReasonHibernationFailed:
		return v1alpha1.TimeHibernated
	case c.Status == gardencorev1beta1.ConditionProgressing && slices.ContainsFunc(findingsOf(c, status), fails):
		return v1alpha1.TimeUndecided
	}
	return v1alpha1.TimeGood
}

// onRecord returns the condition as the history takes it. Thresholds and pardons soften a condition, not the record: it is False
// from the first second in which /healthz or a wake-up fails, and for any other failure that no pardon may keep from the record.
func onRecord(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) gardencorev1beta1.Condition {
	if c.Status != gardencorev1beta1.ConditionProgressing {
		return c
	}
	if c.Reason == checker.ReasonWakeUpFailed || c.Type == gardencorev1beta1.ShootAPIServerAvailable && slices.ContainsFunc(findingsOf(c, status), isFailure) {
		c.Status = gardencorev1beta1.ConditionFalse
	} else if unpardoned := v1beta1helper.GetCondition(status.Unpardoned(), c.Type); unpardoned != nil {
		return *unpardoned
	}
	return c
}

// ownersOwn reports whether every failure of the condition is the owner's: it has an error code that says so, or has the same
// cause as one that does. The condition's own codes do not tell, because they are chosen for those who filter on them.
func ownersOwn(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) bool {
	findings := findingsOf(c, status)
	if len(findings) == 0 {
		// A status that a migration has restored has no findings.
		return checker.BlamesOwner(c.Codes)
	}
	if status.OmittedFindings > 0 && len(findings) >= health.ReservedFindings {
		// Any of the findings that are not listed may be the operator's.
		return false
	}
	owners, others := sets.New[v1alpha1.FindingReference](), sets.New[v1alpha1.FindingReference]()
	for _, f := range findings {
		if checker.BlamesOwner(f.Codes) {
			owners.Insert(f.Reference())
		} else if isFailure(f) {
			others.Insert(f.Reference())
		}
	}
	for _, cause := range status.Causes {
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
	return cause.Reason != v1alpha1.CauseOthers
}

func findingsOf(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) (findings []v1alpha1.Finding) {
	for _, f := range status.Findings {
		if f.Condition == c.Type {
			findings = append(findings, f)
		}
	}
	return findings
}

func isFailure(f v1alpha1.Finding) bool { return f.Status == gardencorev1beta1.ConditionFalse }
