package checker

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ownerCodes are the codes that Gardener's documentation marks as user errors. Operators filter their alerts on them.
var ownerCodes = sets.New(
	gardencorev1beta1.ErrorInfraUnauthenticated, gardencorev1beta1.ErrorInfraUnauthorized, gardencorev1beta1.ErrorInfraQuotaExceeded,
	gardencorev1beta1.ErrorInfraDependencies, gardencorev1beta1.ErrorInfraResourcesDepleted, gardencorev1beta1.ErrorCleanupClusterResources,
	gardencorev1beta1.ErrorConfigurationProblem, gardencorev1beta1.ErrorRetryableConfigurationProblem, gardencorev1beta1.ErrorProblematicWebhook,
)

// BlamesOwner reports whether one of the codes says that a failure is the owner's own.
func BlamesOwner(codes []gardencorev1beta1.ErrorCode) bool {
	return ownerCodes.HasAny(codes...)
}

// WithoutBlame returns the codes that do not blame the owner.
func WithoutBlame(codes []gardencorev1beta1.ErrorCode) []gardencorev1beta1.ErrorCode {
	return slices.DeleteFunc(slices.Clone(codes), ownerCodes.Has)
}

// NeedsOperator reports whether anything fails that is not the owner's own: one of the findings of all conditions, the Shoot's
// last operation, or a condition that someone else has written on the Shoot.
func (h *HealthChecker) NeedsOperator(findings []v1alpha1.Finding) bool {
	fails := func(status gardencorev1beta1.ConditionStatus) bool {
		return status == gardencorev1beta1.ConditionFalse || status == gardencorev1beta1.ConditionUnknown
	}
	if slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return fails(f.Status) && !BlamesOwner(f.Codes) }) ||
		slices.ContainsFunc(h.Shoot.Status.LastErrors, func(e gardencorev1beta1.LastError) bool { return !BlamesOwner(e.Codes) }) {
		return true
	}
	if operation := h.Shoot.Status.LastOperation; operation != nil && len(h.Shoot.Status.LastErrors) == 0 &&
		(operation.State == gardencorev1beta1.LastOperationStateFailed || operation.State == gardencorev1beta1.LastOperationStateError) {
		return true
	}
	return h.Garden.Shoot != nil && slices.ContainsFunc(h.Garden.Shoot.Status.Conditions, func(c gardencorev1beta1.Condition) bool {
		// A condition that has findings may be our own report, which lacks its codes only because of this function's last answer.
		return fails(c.Status) && !BlamesOwner(c.Codes) && !slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return f.Condition == c.Type })
	})
}

// codes returns the union of the findings' codes. Gardener's dashboard hides the whole Shoot from operators if any condition
// blames the owner, so such a code is kept in two cases only. Either every finding has one, and nothing else needs the operator.
// Or gardenlet would report the code too, and our report, which replaces gardenlet's on the Shoot, must not lose it.
func codes(v Verdict) []gardencorev1beta1.ErrorCode {
	var all []gardencorev1beta1.ErrorCode
	allBlameOwner := !v.NeedsOperator
	for _, finding := range v.Findings {
		all = append(all, finding.Codes...)
		allBlameOwner = allBlameOwner && BlamesOwner(finding.Codes)
	}
	if !allBlameOwner {
		all = append(WithoutBlame(all), v.gardenletsCodes...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
