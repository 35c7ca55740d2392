package publish

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var (
	// reportTypes are the conditions that gardenlet reads from extension resources.
	reportTypes = []gardencorev1beta1.ConditionType{
		gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootObservabilityComponentsHealthy,
		gardencorev1beta1.ShootSystemComponentsHealthy, gardencorev1beta1.ShootEveryNodeReady,
	}
	standardTypes = append([]gardencorev1beta1.ConditionType{gardencorev1beta1.ShootAPIServerAvailable}, reportTypes...)
	ownTypes      = []gardencorev1beta1.ConditionType{v1alpha1.NodeRemediationHealthy, v1alpha1.CustomChecksHealthy}
)

// conditions is a list whose methods never change it: it may be a cache's.
type conditions []gardencorev1beta1.Condition

// failures returns what goes on the Extension. Any other report would hide gardenlet's own checks, at the latest when
// our heartbeat is stale. gardenlet replaces the reason by its own, so the message starts with ours.
func failures(verdict conditions) conditions {
	failed := slices.DeleteFunc(verdict.only(reportTypes), func(c gardencorev1beta1.Condition) bool { return c.Status != gardencorev1beta1.ConditionFalse })
	for i := range failed {
		failed[i].Message = failed[i].Reason + ": " + failed[i].Message
	}
	return failed
}

func (cs conditions) only(types []gardencorev1beta1.ConditionType) conditions {
	return slices.DeleteFunc(slices.Clone(cs), func(c gardencorev1beta1.Condition) bool { return !slices.Contains(types, c.Type) })
}

// with returns the list in which the conditions of those types are the wanted ones. The others keep their places.
func (cs conditions) with(wanted conditions, types []gardencorev1beta1.ConditionType) conditions {
	unwanted := slices.DeleteFunc(slices.Clone(types), func(t gardencorev1beta1.ConditionType) bool { return v1beta1helper.GetCondition(wanted, t) != nil })
	return v1beta1helper.BuildConditions(cs, wanted, unwanted)
}

// agree reports whether both have the same types, with the same status and reason. Another writer's wording is no dispute.
func (cs conditions) agree(others conditions) bool {
	return cs.match(others, func(a, b gardencorev1beta1.Condition) bool { return a.Status == b.Status && a.Reason == b.Reason })
}

// equal reports whether both say the same, whatever their order and times.
func (cs conditions) equal(others conditions) bool {
	return cs.agree(others) && cs.match(others, func(a, b gardencorev1beta1.Condition) bool {
		return a.Message == b.Message && slices.Equal(a.Codes, b.Codes)
	})
}

func (cs conditions) match(others conditions, same func(a, b gardencorev1beta1.Condition) bool) bool {
	return len(cs) == len(others) && !slices.ContainsFunc(cs, func(c gardencorev1beta1.Condition) bool {
		other := v1beta1helper.GetCondition(others, c.Type)
		return other == nil || !same(c, *other)
	})
}

// deepCopy is for an object that a client decodes its answer into.
func (cs conditions) deepCopy() conditions {
	copied := slices.Clone(cs)
	for i := range copied {
		copied[i] = *cs[i].DeepCopy()
	}
	return copied
}
