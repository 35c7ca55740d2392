package summary

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Failure is a root cause that has taken down a condition: one that is past its threshold, or whose pardon is on record.
type Failure struct {
	v1alpha1.Cause
	// Conditions are those that fail for the cause, the most important first. If it makes any finding False, they leave out what is
	// merely Unknown because of it.
	Conditions []gardencorev1beta1.Condition
	// Blind is true if all that the cause explains is Unknown.
	Blind bool
	// StopsAPI is true if the API server does not answer or takes no writes because of it, however briefly so far.
	StopsAPI bool
}

// Severity is critical for a failure that stops the API, and warning for any other.
func (f Failure) Severity() v1alpha1.Severity {
	return lo.Ternary(f.StopsAPI, v1alpha1.SeverityCritical, v1alpha1.SeverityWarning)
}

// Failures returns the shoot's failures, the most important first.
func (s Summary) Failures() (failures []Failure) {
	failing := lo.Filter(s.Status.Unpardoned(), func(c gardencorev1beta1.Condition, _ int) bool { return healthOf(c) <= Unknown })
	if len(failing) == 0 {
		return nil
	}
	// A finding that is not listed has its condition's status.
	listed := lo.KeyBy(s.Status.Findings, v1alpha1.Finding.Reference)
	having := func(status gardencorev1beta1.ConditionStatus, among []v1alpha1.FindingReference) []v1alpha1.FindingReference {
		return lo.Filter(among, func(f v1alpha1.FindingReference, _ int) bool {
			if finding, found := listed[f]; found {
				return finding.Status == status
			}
			return lo.FromPtr(v1beta1helper.GetCondition(failing, f.Condition)).Status == status
		})
	}
	causes := slices.Clone(s.Status.Causes)
	// A status that a migration has restored has no causes.
	for _, c := range failing {
		if len(s.Status.CausesOf(c.Type)) == 0 {
			own := standIn(c)
			own.Explains = []v1alpha1.FindingReference{{Condition: c.Type, Reason: c.Reason}}
			causes = append(causes, own)
		}
	}
	for _, cause := range causes {
		counted := having(gardencorev1beta1.ConditionFalse, cause.Explains)
		failure := Failure{Cause: cause, Blind: len(counted) == 0, StopsAPI: slices.ContainsFunc(counted, stopsAPI)}
		if failure.Blind {
			counted = having(gardencorev1beta1.ConditionUnknown, cause.Explains)
		}
		failure.Conditions = lo.Filter(failing, func(c gardencorev1beta1.Condition, _ int) bool {
			return slices.ContainsFunc(counted, func(f v1alpha1.FindingReference) bool { return f.Condition == c.Type })
		})
		if len(failure.Conditions) > 0 {
			failures = append(failures, failure)
		}
	}
	rank := func(f Failure) int { return lo.If(f.StopsAPI, 0).ElseIf(!f.Blind, 1).Else(2) }
	slices.SortStableFunc(failures, func(a, b Failure) int { return rank(a) - rank(b) })
	return failures
}

// APIUnusable reports whether the API server fails to answer or to take writes now, whatever the conditions say so far.
func (s Summary) APIUnusable() bool {
	return slices.ContainsFunc(s.Status.Findings, func(f v1alpha1.Finding) bool { return isFailure(f) && stopsAPI(f.Reference()) })
}

func stopsAPI(f v1alpha1.FindingReference) bool {
	return f.Condition == gardencorev1beta1.ShootAPIServerAvailable || f.Reason == reason.WritesFailing
}
