package remediation

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// UnmarkMachine takes our annotation, and the label that forces a drain, off a Machine that we did not delete after all.
const UnmarkMachine Verb = "unmarkMachine"

// replaceMachine annotates the node's Machine with the repair's name, and deletes it. MCM does the rest.
type replaceMachine struct{}

func (replaceMachine) effect(node *snapshot.Node) Effect {
	how := "Its Machine is deleted, and MCM creates a new node. If the node is off or has not been ready for 5 minutes, its Pods are deleted by force."
	if node.Is(corev1.NodeReady) {
		how = "Its Machine is deleted. MCM evicts the Pods, as their PodDisruptionBudgets allow, and creates a new node."
	}
	return Effect{Description: how + " What is on the node's own disks is lost."}
}

func (replaceMachine) obstacle(in *inputs, t *target, _ v1alpha1.Step) *hold {
	switch {
	case !t.node.ManagedByMCM():
		return holdf(reason.NotManagedByMCM, "machine-controller-manager does not manage it, so it must be repaired by hand")
	case t.machine == nil:
		return holdf(reason.MachineNotFound, "%d Machines have the label node=%s, and exactly one must", len(in.machines.machinesOf(t.node.Name)), t.node.Name)
	case t.repair != nil && (t.repair.Spec.Machine == nil || t.repair.Spec.Machine.UID != t.machine.UID):
		return holdf(reason.MachineNotFound, "Machine %q is not the one that the repair began with; delete the NodeRemediation to begin anew", t.machine.Name)
	}
	deployment := in.machines.deploymentOf(t.machine)
	if deployment == nil || deployment.DeletionTimestamp != nil {
		return holdf(reason.MachineNotFound, "no MachineDeployment would replace Machine %q", t.machine.Name)
	}
	if deployment.Spec.Strategy.Type == machinev1alpha1.InPlaceUpdateMachineDeploymentStrategyType ||
		v1beta1helper.IsUpdateStrategyInPlace(in.machines.pool(poolName(t.node, t.machine)).UpdateStrategy) {
		return holdf(reason.InPlacePool, "its pool is updated in place and keeps its machines, so it must be repaired by hand")
	}
	return nil
}

func (replaceMachine) observe(in *inputs, t *target) progress {
	machine := in.machines.ofRepair(t.repair)
	return progress{started: machine != nil && machine.DeletionTimestamp != nil && machine.Annotations[v1alpha1.AnnotationRemediation] == t.repair.Name}
}

// cleanUp unmarks a Machine that was marked for deletion just before a crash. With the mark, MCM would drain it by force in the
// next rollout.
func (replaceMachine) cleanUp(in *inputs, open openRepairs) (actions []Action) {
	for _, machine := range in.Machines.Value {
		if repair, marked := machine.Annotations[v1alpha1.AnnotationRemediation]; marked && machine.DeletionTimestamp == nil && !open.isAt(repair, v1alpha1.StepReplaceMachine) {
			actions = append(actions, Action{Verb: UnmarkMachine, Node: machine.Labels[machinev1alpha1.NodeLabelKey], Machine: machine})
		}
	}
	return actions
}
