package checker

import (
	"maps"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// ownerCodes are the codes that Gardener's documentation marks as user errors. Operators filter their alerts on them.
var ownerCodes = sets.New(
	gardencorev1beta1.ErrorInfraUnauthenticated, gardencorev1beta1.ErrorInfraUnauthorized, gardencorev1beta1.ErrorInfraQuotaExceeded,
	gardencorev1beta1.ErrorInfraDependencies, gardencorev1beta1.ErrorInfraResourcesDepleted, gardencorev1beta1.ErrorCleanupClusterResources,
	gardencorev1beta1.ErrorConfigurationProblem, gardencorev1beta1.ErrorRetryableConfigurationProblem, gardencorev1beta1.ErrorProblematicWebhook,
)

// BlamesOwner reports whether a condition's codes say that every one of its failures is the owner's own.
func BlamesOwner(codes []gardencorev1beta1.ErrorCode) bool {
	return ownerCodes.HasAny(codes...)
}

// codes returns the union of the findings' codes. A code that blames the owner is kept in two cases only. Either every finding
// has such a code, so that operators do not filter out a condition that is also theirs. Or gardenlet would report the code too,
// and our report, which replaces gardenlet's on the Shoot, must not lose it.
func codes(v Verdict) []gardencorev1beta1.ErrorCode {
	union, allBlameOwner := sets.New[gardencorev1beta1.ErrorCode](), true
	for _, finding := range v.Findings {
		union.Insert(finding.Codes...)
		allBlameOwner = allBlameOwner && ownerCodes.HasAny(finding.Codes...)
	}
	if !allBlameOwner {
		union = union.Difference(ownerCodes).Insert(v.gardenletsCodes...)
	}
	return slices.Sorted(maps.Keys(union))
}
