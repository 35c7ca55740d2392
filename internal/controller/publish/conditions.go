package publish

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
)

// isReported reports whether gardenlet reads the condition from extension resources.
func isReported(of gardencorev1beta1.ConditionType) bool {
	return isStandard(of) && of != gardencorev1beta1.ShootAPIServerAvailable
}

func isStandard(of gardencorev1beta1.ConditionType) bool {
	return slices.Contains(checker.StandardTypes, of)
}

// conditions is a list whose methods never change it, because it may belong to a cached object.
type conditions []gardencorev1beta1.Condition

func (cs conditions) only(types func(gardencorev1beta1.ConditionType) bool) conditions {
	return slices.DeleteFunc(slices.Clone(cs), func(c gardencorev1beta1.Condition) bool { return !types(c.Type) })
}

// with returns a copy in which the conditions of the given types are replaced by the wanted ones. The others keep their
// positions.
func (cs conditions) with(wanted conditions, types func(gardencorev1beta1.ConditionType) bool) conditions {
	kept := cs.only(func(of gardencorev1beta1.ConditionType) bool {
		return !types(of) || v1beta1helper.GetCondition(wanted, of) != nil
	})
	return v1beta1helper.MergeConditions(kept, wanted...)
}

// withoutStandard drops the five standard conditions, except for a failure that only gardenlet can have written.
func (cs conditions) withoutStandard() conditions {
	return slices.DeleteFunc(slices.Clone(cs), func(c gardencorev1beta1.Condition) bool {
		return isStandard(c.Type) && !checker.OnlyGardenletChecks(c.Type, c.Reason)
	})
}

// agree reports whether both lists have the same types, with the same status and reason. Messages may differ.
func (cs conditions) agree(others conditions) bool {
	return cs.match(others, func(a, b gardencorev1beta1.Condition) bool { return a.Status == b.Status && a.Reason == b.Reason })
}

// equal reports whether both lists have the same conditions, ignoring their order and times.
func (cs conditions) equal(others conditions) bool {
	return cs.match(others, sameContent)
}

// has reports whether the list contains the condition, ignoring its times.
func (cs conditions) has(condition gardencorev1beta1.Condition) bool {
	return slices.ContainsFunc(cs, func(c gardencorev1beta1.Condition) bool { return sameContent(c, condition) })
}

func sameContent(a, b gardencorev1beta1.Condition) bool {
	return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && a.Message == b.Message && slices.Equal(a.Codes, b.Codes)
}

func (cs conditions) match(others conditions, same func(a, b gardencorev1beta1.Condition) bool) bool {
	return len(cs) == len(others) && !slices.ContainsFunc(cs, func(c gardencorev1beta1.Condition) bool {
		other := v1beta1helper.GetCondition(others, c.Type)
		return other == nil || !same(c, *other)
	})
}
