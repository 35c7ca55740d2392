package remediation

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// deploymentState is what a MachineDeployment's MachineSets and Machines say about it.
type deploymentState struct {
	rolling, frozen bool
	// serving counts the Machines that run or are preserved.
	machines, serving int
	// changing are the Machines that are being created or removed, not counting preserved ones.
	changing []*machinev1alpha1.Machine
	// newestServing and newestNotServing are the creation times of the youngest Machine that serves, and of the youngest that
	// does not.
	newestServing, newestNotServing time.Time
}

// stateOf returns the MachineDeployment's state. The first call computes all states, so that the cost does not grow with the
// number of targets.
func (index *machineIndex) stateOf(deployment *machinev1alpha1.MachineDeployment) *deploymentState {
	if index.deployments != nil {
		return index.deployments[deployment.Name]
	}
	sets := map[string][]*machinev1alpha1.MachineSet{}
	for _, set := range index.MachineSets.Value {
		name := owner(set, "MachineDeployment")
		sets[name] = append(sets[name], set)
	}
	index.deployments = map[string]*deploymentState{}
	for _, d := range index.MachineDeployments.Value {
		index.deployments[d.Name] = &deploymentState{rolling: rolling(d, sets[d.Name]), frozen: slices.ContainsFunc(sets[d.Name], frozen)}
	}
	for _, machine := range index.Machines.Value {
		d := index.deploymentOf(machine)
		if d == nil {
			continue
		}
		state := index.deployments[d.Name]
		state.machines++
		newest := &state.newestNotServing
		if machine.DeletionTimestamp == nil && (machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning || machinePreserved(machine)) {
			state.serving++
			newest = &state.newestServing
		}
		if machine.CreationTimestamp.After(*newest) {
			*newest = machine.CreationTimestamp.Time
		}
		if !machinePreserved(machine) && (joining(machine) || index.leaving(nil, machine)) {
			state.changing = append(state.changing, machine)
		}
	}
	return index.deployments[deployment.Name]
}

func rolling(deployment *machinev1alpha1.MachineDeployment, sets []*machinev1alpha1.MachineSet) bool {
	if !slices.ContainsFunc(sets, func(set *machinev1alpha1.MachineSet) bool {
		return set.Spec.Template.Spec.Class.Name == deployment.Spec.Template.Spec.Class.Name
	}) {
		// MCM has yet to react to a new template.
		return true
	}
	revision := func(set *machinev1alpha1.MachineSet) int {
		number, _ := strconv.Atoi(set.Annotations[snapshot.AnnotationRevision])
		return number
	}
	newest := slices.MaxFunc(sets, func(a, b *machinev1alpha1.MachineSet) int {
		return cmp.Or(revision(a)-revision(b), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	return slices.ContainsFunc(sets, func(set *machinev1alpha1.MachineSet) bool {
		return set != newest && (set.Spec.Replicas > 0 || set.Status.Replicas > 0)
	})
}

func frozen(set *machinev1alpha1.MachineSet) bool {
	return set.Labels["freeze"] == "True" || slices.ContainsFunc(set.Status.Conditions, func(c machinev1alpha1.MachineSetCondition) bool {
		return c.Type == machinev1alpha1.MachineSetFrozen && c.Status == machinev1alpha1.ConditionTrue
	})
}

// fullyAvailable checks the Machines as well as the MachineDeployment's status, which lags behind them.
func (index *machineIndex) fullyAvailable(deployment *machinev1alpha1.MachineDeployment) bool {
	available := deployment.Status.AvailableReplicas + deployment.Status.PreservedFailedReplicas
	return min(int32(index.stateOf(deployment).serving), available) >= deployment.Spec.Replicas
}

// replenished reports whether the Machines that were created since the given time all serve, and only older ones do not. A
// replacement must then count as complete, because the repair of those older Machines may be waiting for it.
func (index *machineIndex) replenished(deployment *machinev1alpha1.MachineDeployment, since time.Time) bool {
	state := index.stateOf(deployment)
	return state.machines >= int(deployment.Spec.Replicas) && state.serving < state.machines && len(state.changing) == 0 &&
		!state.newestServing.Before(since) && state.newestNotServing.Before(since)
}

// othersWait reports whether the MachineDeployment is frozen, or has a Machine besides this one that does not serve.
func (index *machineIndex) othersWait(deployment *machinev1alpha1.MachineDeployment, machine *machinev1alpha1.Machine) bool {
	state := index.stateOf(deployment)
	notServing := state.machines - state.serving
	if machine.Status.CurrentStatus.Phase != machinev1alpha1.MachineRunning {
		notServing--
	}
	return state.frozen || notServing > 0
}
