package checker

import (
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerchecker "github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/go-logr/logr"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func managedResources(h *HealthChecker, v *Verdict) {
	if !v.Readable("the ManagedResources", h.ManagedResources.Err) {
		return
	}
	upstream := gardenerchecker.NewHealthChecker(logr.Discard(), nil, testingclock.NewFakeClock(h.time.Now()))
	threshold := h.settings.Operator.ManagedResourceProgressingThreshold

	var outdated, failing, stuck, incomplete []v1alpha1.Finding
	for _, resource := range h.ManagedResources.Value {
		// Our own shows as what we cannot read, and must not fail a shoot in the moment that it is enabled.
		if !countsAgainst(resource, v.Type) || resource.Name == snapshot.AccessResourceName {
			continue
		}
		if c := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesProgressing); c != nil && c.Status != gardencorev1beta1.ConditionFalse {
			h.time.Reached(c.LastTransitionTime.Add(threshold.Duration))
		}
		failed := upstream.CheckManagedResource(gardencorev1beta1.Condition{Type: v.Type}, resource, threshold)
		if failed == nil || v.Type == gardencorev1beta1.ShootSystemComponentsHealthy && h.mayFailOnPreservedNode(resource) {
			continue
		}
		found := func(problem string) v1alpha1.Finding {
			return failure(failed.Reason, "ManagedResource", resource.Name, problem)
		}
		switch failed.Reason {
		case gardencorev1beta1.OutdatedStatusError:
			outdated = append(outdated, found("has changed, and gardener-resource-manager has not caught up."))
		case gardencorev1beta1.ManagedResourceProgressingRolloutStuck:
			stuck = append(stuck, found("has been rolling out for more than "+threshold.Duration.String()+"."))
		case gardencorev1beta1.ManagedResourceMissingConditionError:
			// Gardener's message lists them in random order.
			incomplete = append(incomplete, found("lacks the conditions "+strings.Join(missingConditions(resource), ", ")+"."))
		default:
			failing = append(failing, found("is unhealthy: "+failed.Message))
		}
	}
	v.addRanked(outdated, failing, stuck, incomplete)
}

func countsAgainst(resource *resourcesv1alpha1.ManagedResource, conditionType gardencorev1beta1.ConditionType) bool {
	label := gardencorev1beta1.ConditionType(resource.Labels[v1beta1constants.LabelCareConditionType])
	switch conditionType {
	case gardencorev1beta1.ShootControlPlaneHealthy:
		return resource.Spec.Class != nil && (label == "" || label == conditionType)
	case gardencorev1beta1.ShootSystemComponentsHealthy:
		return resource.Spec.Class == nil || label == conditionType
	}
	return label == conditionType
}

// mayFailOnPreservedNode reports whether the failure may only be a DaemonSet's pod on a node that is kept broken on
// purpose. Telling takes the shoot's pods, which we may not read, so gardenlet decides.
func (h *HealthChecker) mayFailOnPreservedNode(resource *resourcesv1alpha1.ManagedResource) bool {
	applied := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesApplied)
	return applied != nil && applied.Status == gardencorev1beta1.ConditionTrue && resource.Generation == resource.Status.ObservedGeneration &&
		slices.ContainsFunc(resource.Status.Resources, func(r resourcesv1alpha1.ObjectReference) bool { return r.Kind == "DaemonSet" }) &&
		slices.ContainsFunc(h.MachineDeployments.Value, func(d *machinev1alpha1.MachineDeployment) bool { return d.Status.PreservedFailedReplicas > 0 })
}

func missingConditions(resource *resourcesv1alpha1.ManagedResource) []string {
	var missing []string
	for _, conditionType := range []gardencorev1beta1.ConditionType{resourcesv1alpha1.ResourcesApplied, resourcesv1alpha1.ResourcesHealthy, resourcesv1alpha1.ResourcesProgressing} {
		if v1beta1helper.GetCondition(resource.Status.Conditions, conditionType) == nil {
			missing = append(missing, string(conditionType))
		}
	}
	return missing
}
