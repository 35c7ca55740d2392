package remediation

import (
	"cmp"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	"github.com/gardener/gardener/pkg/apis/utils/timewindow"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

const labelExcluded = "remediation.medik8s.io/exclude-from-remediation"

// foreignRequest holds a node that someone else has handed to one of the remediators that we use.
func foreignRequest(s *scheduler, t *target) *hold {
	for _, request := range s.requests.byNode[t.node.Name] {
		if request.Repair == "" {
			return holdf(reason.ConflictingRemediator, "someone else is repairing it until %s %s/%s is deleted", request.Kind, request.Namespace, request.Name)
		}
	}
	return nil
}

func excluded(_ *scheduler, t *target) *hold {
	if t.node.Labels[labelExcluded] != "true" {
		return nil
	}
	return holdf(reason.Excluded, "it is left alone while it has the label %s=true", labelExcluded)
}

func preserved(_ *scheduler, t *target) *hold {
	if t.keptForDiagnosis() {
		return holdf(reason.Preserved, "it is kept for diagnosis until that expires or %s is set to false", machineutils.PreserveMachineAnnotationKey)
	}
	return nil
}

func noRuleMatches(t *target) *hold {
	if t.policy == nil {
		return holdf(reason.NoRuleMatches, "it is not ready, and no policy selects it")
	}
	ready, _ := t.node.Condition(corev1.NodeReady)
	return holdf(reason.NoRuleMatches, "it is not ready, but no rule of policy %q matches Ready=%s with the reason %q",
		t.policy.Name, ready.Status, ready.Reason)
}

// maintenanceWindow holds a repair whose rule has onlyInMaintenanceWindow. It does not hold a step that a person requested.
func maintenanceWindow(s *scheduler, t *target) *hold {
	if t.status.RequestedStep != "" || !t.symptom.rule.OnlyInMaintenanceWindow {
		return nil
	}
	if opens := s.nextWindow(); !opens.IsZero() {
		return holdf(reason.MaintenanceWindow, "%s is repaired only in the Shoot's maintenance window, which opens at %s", t.symptom, clockTime(opens))
	}
	return nil
}

// nextWindow returns when the Shoot's maintenance window opens, or zero while it is open. As for Gardener, a Shoot
// without a window is always in it. The garden's Shoot goes first, because the seed's copy changes only when the Shoot reconciles.
func (in *inputs) nextWindow() time.Time {
	maintenance := cmp.Or(cmp.Or(in.Garden.Shoot, in.Shoot).Spec.Maintenance, in.Shoot.Spec.Maintenance)
	if maintenance == nil || maintenance.TimeWindow == nil {
		return time.Time{}
	}
	window, err := timewindow.ParseMaintenanceTimeWindow(maintenance.TimeWindow.Begin, maintenance.TimeWindow.End)
	if err != nil {
		return time.Time{}
	}
	// The window that began yesterday may still be open.
	for opens := window.AdjustedBegin(in.now.Time).AddDate(0, 0, -1); ; opens = opens.AddDate(0, 0, 1) {
		if !in.time.Reached(opens) {
			return opens
		}
		if !in.time.Reached(window.AdjustedEnd(opens)) {
			return time.Time{}
		}
	}
}

func upgrade(s *scheduler, t *target) *hold {
	if updatingInPlace(t) {
		return holdf(reason.Upgrade, "it is left alone until its update in place has ended")
	}
	deployment := s.machines.deploymentOf(t.machine)
	if deployment != nil && !s.updatedByHand(t, deployment) && s.machines.stateOf(deployment).rolling {
		return holdf(reason.Upgrade, "it is left alone until MachineDeployment %q has rolled out", deployment.Name)
	}
	return nil
}

// updatedByHand reports whether the owner chooses when each node is updated. Such a rollout can stay open for weeks.
func (in *inputs) updatedByHand(t *target, deployment *machinev1alpha1.MachineDeployment) bool {
	inPlace := deployment.Spec.Strategy.InPlaceUpdate
	return inPlace != nil && inPlace.OrchestrationType == machinev1alpha1.OrchestrationTypeManual ||
		v1beta1helper.IsUpdateStrategyManualInPlace(in.machines.pool(poolName(t.node, t.machine)).UpdateStrategy)
}

func updatingInPlace(t *target) bool {
	if _, selected := t.node.Labels[machinev1alpha1.LabelKeyNodeSelectedForUpdate]; selected {
		return true
	}
	if c, _ := t.node.Condition(machinev1alpha1.NodeInPlaceUpdate); c.Status == corev1.ConditionTrue &&
		slices.Contains([]string{machinev1alpha1.SelectedForUpdate, machinev1alpha1.DrainSuccessful, machinev1alpha1.ReadyForUpdate}, c.Reason) {
		return true
	}
	return t.machine != nil && t.machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineInPlaceUpdating
}

func controlPlaneQuorum(s *scheduler, t *target) *hold {
	if !t.runsControlPlane() {
		return nil
	}
	if count := s.controlPlane; 2*count.healthy <= count.observed {
		return holdf(reason.ControlPlaneQuorum, "%d of %d control-plane nodes are healthy, and most must be", count.healthy, count.observed)
	}
	if others := s.slots.takenBefore(t, slot{controlPlane: true}); len(others) > 0 {
		return holdf(reason.ControlPlaneQuorum, "it waits for the repair of control-plane node %q", others[0].status.Name)
	}
	return nil
}

func (t *target) runsControlPlane() bool {
	if t.node == nil {
		return false
	}
	_, labelled := t.node.Labels[labelControlPlane]
	return labelled
}

// keptForDiagnosis reports whether MCM preserves the node or its Machine, or has been asked to.
func (t *target) keptForDiagnosis() bool {
	return nodePreserved(t.node) || t.machine != nil && (machinePreserved(t.machine) || asksForPreservation(t.machine.Annotations))
}
