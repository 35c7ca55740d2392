package checker

import gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

// BlamesOwner reports whether a condition's codes say that every one of its failures is the owner's own.
func BlamesOwner(codes []gardencorev1beta1.ErrorCode) bool {
	return ownerCodes.HasAny(codes...)
}
