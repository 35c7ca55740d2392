package remediation

import (
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const labelExcluded = "remediation.medik8s.io/exclude-from-remediation"

// foreignRequest holds a node that someone else has handed to one of the remediators that we use.
func foreignRequest(p *planner, pt *patient) *hold {
	for _, request := range p.requestsOn[pt.node.Name] {
		if request.Repair == "" {
			return holdf(v1alpha1.ReasonConflictingRemediator, "someone else is repairing it until %s %s/%s is deleted", request.Kind, request.Namespace, request.Name)
		}
	}
	return nil
}

func excluded(_ *planner, pt *patient) *hold {
	if pt.node.Labels[labelExcluded] != "true" {
		return nil
	}
	return holdf(v1alpha1.ReasonExcluded, "it is left alone while it has the label %s=true", labelExcluded)
}

func preserved(_ *planner, pt *patient) *hold {
	if nodePreserved(pt.node) || pt.machine != nil && (machinePreserved(pt.machine) || asksForPreservation(pt.machine.Annotations)) {
		return holdf(v1alpha1.ReasonPreserved, "it is kept for diagnosis until that expires or %s is set to false", machineutils.PreserveMachineAnnotationKey)
	}
	return nil
}

func upgrade(p *planner, pt *patient) *hold {
	if updatingInPlace(pt) {
		return holdf(v1alpha1.ReasonUpgrade, "it is left alone until its update in place has ended")
	}
	deployment := p.fleet.deploymentOf(pt.machine)
	if deployment != nil && p.fleet.stateOf(deployment).rolling {
		return holdf(v1alpha1.ReasonUpgrade, "it is left alone until MachineDeployment %q has rolled out", deployment.Name)
	}
	return nil
}

func updatingInPlace(pt *patient) bool {
	if _, selected := pt.node.Labels[machinev1alpha1.LabelKeyNodeSelectedForUpdate]; selected {
		return true
	}
	if c, _ := pt.node.Condition(machinev1alpha1.NodeInPlaceUpdate); c.Status == corev1.ConditionTrue &&
		slices.Contains([]string{machinev1alpha1.SelectedForUpdate, machinev1alpha1.DrainSuccessful, machinev1alpha1.ReadyForUpdate}, c.Reason) {
		return true
	}
	return pt.machine != nil && pt.machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineInPlaceUpdating
}

func controlPlaneQuorum(p *planner, pt *patient) *hold {
	if !pt.runsControlPlane() {
		return nil
	}
	if count := p.controlPlane; 2*count.healthy <= count.observed {
		return holdf(v1alpha1.ReasonControlPlaneQuorum, "%d of %d control-plane nodes are healthy, and most must be", count.healthy, count.observed)
	}
	if others := p.ahead(pt, slot{controlPlane: true}); len(others) > 0 {
		return holdf(v1alpha1.ReasonControlPlaneQuorum, "it waits for the repair of control-plane node %q", others[0].status.Name)
	}
	return nil
}

func (pt *patient) runsControlPlane() bool {
	if pt.node == nil {
		return false
	}
	_, labelled := pt.node.Labels[labelControlPlane]
	return labelled
}
