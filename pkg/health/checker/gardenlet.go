package checker

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// OnlyGardenletChecks reports whether the reason belongs to a check that gardenlet makes and we do not.
func OnlyGardenletChecks(of gardencorev1beta1.ConditionType, name string) bool {
	return of != "" && reason.Of(name).CopiedFrom == of
}

// gardenletsFailure copies, from the Shoot in the garden, a failure that only gardenlet checks. The copy of the Shoot in the
// Cluster resource is not used, because it is as old as the last reconciliation.
func gardenletsFailure(h *HealthChecker, v *Verdict) {
	if h.Garden.Shoot == nil {
		return
	}
	c := v1beta1helper.GetCondition(h.Garden.Shoot.Status.Conditions, v.Type)
	if c != nil && slices.Contains(ranks, c.Status) && OnlyGardenletChecks(c.Type, c.Reason) {
		v.Add(v1alpha1.Finding{Status: c.Status, Reason: c.Reason, Message: "gardenlet reports: " + c.Message, Codes: c.Codes})
	}
}

// GardenletPardons reports whether gardenlet turns False into Progressing for a Shoot with this status: before its first
// operation, until its creation or deletion has succeeded, and while any other operation runs without errors.
func GardenletPardons(status gardencorev1beta1.ShootStatus) bool {
	operation := status.LastOperation
	if operation == nil {
		return true
	}
	if operation.Type == gardencorev1beta1.LastOperationTypeCreate || operation.Type == gardencorev1beta1.LastOperationTypeDelete {
		return operation.State != gardencorev1beta1.LastOperationStateSucceeded
	}
	return operation.State == gardencorev1beta1.LastOperationStateProcessing && len(status.LastErrors) == 0
}
