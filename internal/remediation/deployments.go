package remediation

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
)

// deploymentState is what a MachineDeployment's MachineSets and Machines say about it.
type deploymentState struct {
	rolling, frozen bool
	// serving counts the Machines that run or are preserved.
	machines, serving int
	// changing are the Machines that are being created or removed, preserved ones aside.
	changing []*machinev1alpha1.Machine
	// newestServing and newestAiling are when the youngest Machine that serves, and that does not, was created.
	newestServing, newestAiling time.Time
}

// stateOf surveys all MachineDeployments at the first call, so that the cost does not grow with the number of patients.
func (f *fleet) stateOf(deployment *machinev1alpha1.MachineDeployment) *deploymentState {
	if f.deployments != nil {
		return f.deployments[deployment.Name]
	}
	sets := map[string][]*machinev1alpha1.MachineSet{}
	for _, set := range f.MachineSets.Value {
		name := owner(set, "MachineDeployment")
		sets[name] = append(sets[name], set)
	}
	f.deployments = map[string]*deploymentState{}
	for _, d := range f.MachineDeployments.Value {
		f.deployments[d.Name] = &deploymentState{rolling: rolling(d, sets[d.Name]), frozen: slices.ContainsFunc(sets[d.Name], frozen)}
	}
	for _, machine := range f.Machines.Value {
		d := f.deploymentOf(machine)
		if d == nil {
			continue
		}
		state := f.deployments[d.Name]
		state.machines++
		newest := &state.newestAiling
		if machine.DeletionTimestamp == nil && (machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning || machinePreserved(machine)) {
			state.serving++
			newest = &state.newestServing
		}
		if machine.CreationTimestamp.After(*newest) {
			*newest = machine.CreationTimestamp.Time
		}
		if !machinePreserved(machine) && (joining(machine) || f.leaving(nil, machine)) {
			state.changing = append(state.changing, machine)
		}
	}
	return f.deployments[deployment.Name]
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

// fullyAvailable goes by the Machines as well as by the status, which lags behind them.
func (f *fleet) fullyAvailable(deployment *machinev1alpha1.MachineDeployment) bool {
	available := deployment.Status.AvailableReplicas + deployment.Status.PreservedFailedReplicas
	return min(int32(f.stateOf(deployment).serving), available) >= deployment.Spec.Replicas
}

// replenished reports whether the Machines that were created since then all serve, and only older ones are amiss. Their
// repair may be waiting for the one that made room for the new Machine to end.
func (f *fleet) replenished(deployment *machinev1alpha1.MachineDeployment, since time.Time) bool {
	state := f.stateOf(deployment)
	return state.machines >= int(deployment.Spec.Replicas) && state.serving < state.machines && len(state.changing) == 0 &&
		!state.newestServing.Before(since) && state.newestAiling.Before(since)
}
