package summary

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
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
	// Retrying is true for the errors of a wake-up that gardenlet has not given up.
	Retrying bool
	// StopsAPI is true if the API server does not answer or takes no writes because of it, however briefly so far.
	StopsAPI bool
}

// Severity is critical for a failure that stops the API, and warning for any other.
func (f Failure) Severity() v1alpha1.Severity {
	return lo.Ternary(f.StopsAPI, v1alpha1.SeverityCritical, v1alpha1.SeverityWarning)
}

// Failures returns the shoot's failures, the most important first. What only its owner can mend comes after the rest of its kind.
func (s Summary) Failures() (failures []Failure) {
	failing := s.failingConditions()
	if len(failing) == 0 {
		return nil
	}
	// A finding that is not listed has its condition's status.
	listed := lo.KeyBy(s.Status.Findings, v1alpha1.Finding.Reference)
	having := func(status gardencorev1beta1.ConditionStatus, among []v1alpha1.FindingReference) []v1alpha1.FindingReference {
		return lo.Filter(among, func(f v1alpha1.FindingReference, _ int) bool {
			if finding, found := listed[f]; found && f.Reason != reason.WakeUpFailed {
				return finding.Status == status
			}
			return lo.FromPtr(v1beta1helper.GetCondition(failing, f.Condition)).Status == status
		})
	}
	for _, cause := range s.withStandIns(failing) {
		counted := having(gardencorev1beta1.ConditionFalse, cause.Explains)
		failure := Failure{Cause: cause, Blind: len(counted) == 0, StopsAPI: slices.ContainsFunc(counted, s.stopsAPI)}
		if failure.Blind {
			counted = having(gardencorev1beta1.ConditionUnknown, cause.Explains)
		}
		failure.Conditions = lo.Filter(failing, func(c gardencorev1beta1.Condition, _ int) bool {
			return slices.ContainsFunc(counted, func(f v1alpha1.FindingReference) bool { return f.Condition == c.Type })
		})
		failure.Retrying = slices.ContainsFunc(counted, func(f v1alpha1.FindingReference) bool { return f.Reason == reason.WakeUpFailed }) &&
			s.Status.FailedOperation == ""
		// While the API is unusable, whatever else is Unknown follows from that.
		if len(failure.Conditions) > 0 && (!failure.Blind || !s.APIUnusable()) {
			failures = append(failures, failure)
		}
	}
	rank := func(f Failure) int {
		owners := slices.ContainsFunc(f.Explains, func(of v1alpha1.FindingReference) bool { return checker.BlamesOwner(listed[of].Codes) })
		return lo.If(f.StopsAPI, 0).ElseIf(f.Blind, 3).ElseIf(owners, 2).Else(1)
	}
	slices.SortStableFunc(failures, func(a, b Failure) int { return rank(a) - rank(b) })
	return failures
}

// failingConditions returns those that are Unknown or False on record, as one is whose wake-up runs into errors.
func (s Summary) failingConditions() []gardencorev1beta1.Condition {
	return lo.FilterMap(s.Status.Unpardoned(), func(c gardencorev1beta1.Condition, _ int) (gardencorev1beta1.Condition, bool) {
		if c.Reason == reason.WakeUpFailed {
			c.Status = gardencorev1beta1.ConditionFalse
		}
		return c, healthOf(c) <= Unknown
	})
}

// withStandIns returns the causes, and each of the conditions that has none as its own. A status that a migration has restored has none.
func (s Summary) withStandIns(conditions []gardencorev1beta1.Condition) []v1alpha1.Cause {
	causes := slices.Clone(s.Status.Causes)
	for _, c := range conditions {
		if len(s.Status.CausesOf(c.Type)) == 0 {
			own := standIn(c)
			own.Explains = []v1alpha1.FindingReference{{Condition: c.Type, Reason: c.Reason}}
			causes = append(causes, own)
		}
	}
	return causes
}

// API returns the status of APIServerAvailable on record, and since when it has that.
func (s Summary) API() gardencorev1beta1.Condition {
	return lo.FromPtr(v1beta1helper.GetCondition(s.Status.Unpardoned(), gardencorev1beta1.ShootAPIServerAvailable))
}

// APIUnusable reports whether the API server fails to answer or to take writes now, whatever the conditions say so far.
func (s Summary) APIUnusable() bool {
	return s.API().Status == gardencorev1beta1.ConditionFalse ||
		slices.ContainsFunc(s.Status.Findings, func(f v1alpha1.Finding) bool { return isFailure(f) && s.stopsAPI(f.Reference()) })
}

func (s Summary) stopsAPI(f v1alpha1.FindingReference) bool {
	// After a wake-up that has failed, nobody asks /healthz.
	return f.Condition == gardencorev1beta1.ShootAPIServerAvailable || f.Reason == reason.WritesFailing ||
		(f.Name == v1beta1constants.DeploymentNameKubeAPIServer || f.Name == v1beta1constants.ETCDMain) && s.Has(reason.WakeUpFailed)
}
