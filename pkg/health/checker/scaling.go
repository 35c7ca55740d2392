package checker

import (
	"fmt"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// scaling compares the machines that are wanted with the nodes that exist.
func (w *workerCheck) scaling() {
	if !v1beta1helper.HasManagedInfrastructure(w.Shoot) || !w.Readable("the MachineDeployments", w.MachineDeployments.Err) {
		return
	}
	var desired, registered, serving, notReady, belowMinimum int
	for _, deployment := range w.MachineDeployments.Value {
		if deployment.DeletionTimestamp == nil {
			desired += int(deployment.Spec.Replicas)
		}
	}
	for _, node := range w.nodes {
		if !node.managed {
			continue
		}
		registered++
		if node.down || node.preserved {
			notReady++
		} else if !node.Unschedulable && (node.pool != nil || node.Is(corev1.NodeReady)) {
			serving++
		}
	}
	for _, p := range w.pools {
		belowMinimum += max(int(p.Minimum)-p.nodes, 0)
	}
	// A node that is down has its own finding, and so has a pool below its minimum. Neither makes the shoot short here.
	short := serving+notReady+min(belowMinimum, max(desired-registered, 0)) < desired
	if !short && registered <= desired || !w.Readable("the Machines", w.Machines.Err) {
		return
	}

	if !short {
		w.scalingDown(registered, desired)
		return
	}
	scaling := lo.Ternary(registered < desired && !w.rollingOut(), reason.NodesScalingUp, reason.NodesRollOutScalingUp)
	w.Add(v1alpha1.Finding{Reason: scaling,
		Message: fmt.Sprintf("%d of %d wanted nodes are ready and schedulable: %s.", serving, desired, w.whyShort(desired))})
}

func (w *workerCheck) rollingOut() bool {
	for _, deployment := range w.MachineDeployments.Value {
		if len(deployment.Status.FailedMachines) > 0 {
			return false
		}
		if slices.ContainsFunc(deployment.Status.Conditions, func(c machinev1alpha1.MachineDeploymentCondition) bool {
			return c.Type == machinev1alpha1.MachineDeploymentProgressing && c.Status == machinev1alpha1.ConditionTrue && c.Reason != "NewMachineSetAvailable"
		}) {
			return true
		}
	}
	return false
}

func (w *workerCheck) whyShort(desired int) string {
	if machines := len(w.Machines.Value); machines < desired {
		return "the shoot has only " + text.Count(machines, "Machine")
	}
	var causes []string
	for _, machine := range w.Machines.Value {
		status := machine.Status.CurrentStatus
		switch {
		case status.PreserveExpiryTime != nil, status.Phase == machinev1alpha1.MachineRunning, status.Phase == machinev1alpha1.MachineAvailable:
		case status.Phase == "", status.Phase == machinev1alpha1.MachinePending:
			causes = append(causes, fmt.Sprintf("Machine %q is being created", machine.Name))
		default:
			causes = append(causes, fmt.Sprintf("Machine %q is %s", machine.Name, status.Phase))
		}
	}
	for _, node := range w.nodes {
		if node.managed && node.Unschedulable && !node.down {
			causes = append(causes, fmt.Sprintf("Node %q is cordoned", node.Name))
		}
	}
	if len(causes) == 0 {
		return "every Machine runs, but not every one has a node"
	}
	return text.Enumerate(causes, ", ")
}

func (w *workerCheck) scalingDown(registered, desired int) {
	leaving := map[string]*machinev1alpha1.Machine{}
	for _, machine := range w.Machines.Value {
		if machine.DeletionTimestamp != nil {
			leaving[machine.Labels[machinev1alpha1.NodeLabelKey]] = machine
		}
	}
	var draining []string
	surplus, blocked := registered-desired, 0
	for _, node := range w.nodes {
		switch machine := leaving[node.Name]; {
		case !node.managed || machine == nil:
		case node.down:
			surplus--
		default:
			draining = append(draining, fmt.Sprintf("%q", node.Name))
			if blockedByOwnersBudget(machine) {
				blocked++
			}
		}
	}
	if surplus <= 0 {
		return
	}
	finding := v1alpha1.Finding{Reason: reason.NodesScalingDown, Message: fmt.Sprintf("%d nodes are registered, but %d are wanted.", registered, desired)}
	switch {
	case blocked >= surplus:
		finding.Message += " Being drained: " + text.Enumerate(draining, ", ") + ". A PodDisruptionBudget blocks that."
		finding.Codes = []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}
	case len(draining) > 0:
		finding.Message += " Being drained: " + text.Enumerate(draining, ", ") + ". If that lasts, look at PodDisruptionBudgets and finalizers."
	}
	w.Add(finding)
}

// blockedByOwnersBudget reports whether machine-controller-manager says that a PodDisruptionBudget has failed the Machine's drain.
// The budgets in kube-system are taken to be Gardener's.
func blockedByOwnersBudget(machine *machinev1alpha1.Machine) bool {
	const budget = "disruption budget"
	operation := machine.Status.LastOperation
	return operation.State == machinev1alpha1.MachineStateFailed && strings.Contains(operation.Description, budget) &&
		!strings.Contains(operation.Description, budget+" "+metav1.NamespaceSystem+"/")
}
