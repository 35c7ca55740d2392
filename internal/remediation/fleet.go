package remediation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
)

const (
	// defaultHealthTimeout is the --machine-health-timeout that Gardener gives MCM.
	defaultHealthTimeout = 10 * time.Minute
	// taintScaleDown is what the cluster autoscaler puts on a node before it drains it.
	taintScaleDown = "ToBeDeletedByClusterAutoscaler"
)

// fleet is what MCM's objects say about the nodes.
type fleet struct {
	*snapshot.Snapshot
	// inFlux is false if no Machine is joining or leaving, which is the rule.
	inFlux bool
	// scalingDown names the Machines that the autoscaler has listed on their MachineDeployment.
	scalingDown map[string]bool
	// byNode and deployments are filled when they are first needed.
	byNode      map[string][]*machinev1alpha1.Machine
	deployments map[string]*deploymentState
}

func newFleet(s *snapshot.Snapshot) *fleet {
	f := &fleet{Snapshot: s, scalingDown: map[string]bool{}}
	for _, deployment := range s.MachineDeployments.Value {
		for entry := range strings.SplitSeq(deployment.Annotations[machineutils.TriggerDeletionByMCM], ",") {
			if name, _, _ := strings.Cut(entry, "~"); name != "" {
				f.scalingDown[name] = true
			}
		}
	}
	f.inFlux = slices.ContainsFunc(s.Machines.Value, func(m *machinev1alpha1.Machine) bool { return joining(m) || f.leaving(nil, m) })
	return f
}

func (f *fleet) err() error {
	return cmp.Or(f.Machines.Err, f.MachineSets.Err, f.MachineDeployments.Err)
}

// machinesOf trusts only the seed: whoever controls a Node could make it point at any Machine.
func (f *fleet) machinesOf(node string) []*machinev1alpha1.Machine {
	if f.byNode == nil {
		f.byNode = make(map[string][]*machinev1alpha1.Machine, len(f.Machines.Value))
		for i, machine := range f.Machines.Value {
			name := machine.Labels[machinev1alpha1.NodeLabelKey]
			if others := f.byNode[name]; others != nil {
				f.byNode[name] = append(others, machine)
			} else {
				f.byNode[name] = f.Machines.Value[i : i+1 : i+1]
			}
		}
	}
	return f.byNode[node]
}

func (f *fleet) machineOf(node string) *machinev1alpha1.Machine {
	if machines := f.machinesOf(node); len(machines) == 1 {
		return machines[0]
	}
	return nil
}

func owner(object metav1.Object, kind string) string {
	for _, reference := range object.GetOwnerReferences() {
		if reference.Kind == kind {
			return reference.Name
		}
	}
	return ""
}

func (f *fleet) setOf(machine *machinev1alpha1.Machine) *machinev1alpha1.MachineSet {
	if machine == nil {
		return nil
	}
	return snapshot.Named(f.MachineSets.Value, owner(machine, "MachineSet"))
}

func (f *fleet) deploymentOf(machine *machinev1alpha1.Machine) *machinev1alpha1.MachineDeployment {
	set := f.setOf(machine)
	if set == nil {
		return nil
	}
	return snapshot.Named(f.MachineDeployments.Value, owner(set, "MachineDeployment"))
}

// markedForScaleDown reports whether the autoscaler has asked MCM to remove the Machine.
func (f *fleet) markedForScaleDown(machine *machinev1alpha1.Machine) bool {
	_, marked := machine.Annotations[machineutils.MarkedForDeletionTime]
	return marked || f.scalingDown[machine.Name]
}

func joining(machine *machinev1alpha1.Machine) bool {
	if machine == nil {
		return false
	}
	phase := machine.Status.CurrentStatus.Phase
	return phase == "" || phase == machinev1alpha1.MachinePending || phase == machinev1alpha1.MachineCrashLoopBackOff
}

// leaving reports whether someone is removing the node or its Machine, or is bound to. Either may be nil.
func (f *fleet) leaving(node *snapshot.Node, machine *machinev1alpha1.Machine) bool {
	if node != nil && (node.DeletionTimestamp != nil || slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == taintScaleDown })) {
		return true
	}
	if machine == nil {
		return false
	}
	phase := machine.Status.CurrentStatus.Phase
	return machine.DeletionTimestamp != nil || phase == machinev1alpha1.MachineTerminating || f.markedForScaleDown(machine) ||
		phase == machinev1alpha1.MachineFailed && !machinePreserved(machine) && !asksForPreservation(machine.Annotations) &&
			(node == nil || !nodePreserved(node))
}

func asksForPreservation(annotations map[string]string) bool {
	value := annotations[machineutils.PreserveMachineAnnotationKey]
	return value != "" && value != machineutils.PreserveMachineAnnotationValueFalse
}

func machinePreserved(machine *machinev1alpha1.Machine) bool {
	return machine.Status.CurrentStatus.PreserveExpiryTime != nil
}

func nodePreserved(node *snapshot.Node) bool {
	return asksForPreservation(node.Annotations) || node.Is(machinev1alpha1.NodePreserved)
}

// wouldPreserve reports whether MCM is going to preserve the Machine by itself, unless its node recovers.
func (f *fleet) wouldPreserve(node *snapshot.Node, machine *machinev1alpha1.Machine) bool {
	set := f.setOf(machine)
	return set != nil && set.Spec.AutoPreserveFailedMachineMax > set.Status.AutoPreserveFailedMachineCount &&
		(!node.Is(corev1.NodeReady) || machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineUnknown) &&
		machine.Annotations[machineutils.PreserveMachineAnnotationKey] != machineutils.PreserveMachineAnnotationValueFalse &&
		node.Annotations[machineutils.PreserveMachineAnnotationKey] != machineutils.PreserveMachineAnnotationValueFalse
}

func poolName(node *snapshot.Node, machine *machinev1alpha1.Machine) string {
	if machine != nil {
		if name := machine.Spec.NodeTemplateSpec.Labels[v1beta1constants.LabelWorkerPool]; name != "" {
			return name
		}
	}
	return node.Labels[v1beta1constants.LabelWorkerPool]
}

func (f *fleet) pool(name string) gardencorev1beta1.Worker {
	for _, pool := range f.Shoot.Spec.Provider.Workers {
		if pool.Name == name {
			return pool
		}
	}
	return gardencorev1beta1.Worker{}
}

// ownHealthTimeout returns the machineHealthTimeout that the owner has set for the pool, or nil.
func (f *fleet) ownHealthTimeout(pool string) *metav1.Duration {
	if settings := f.pool(pool).MachineControllerManagerSettings; settings != nil {
		return settings.MachineHealthTimeout
	}
	return nil
}

func (f *fleet) healthTimeout(pool string) time.Duration {
	return cmp.Or(f.ownHealthTimeout(pool), &metav1.Duration{Duration: defaultHealthTimeout}).Duration
}

// mcmDeadline is when MCM gives up on the Machine, whatever we do. It is nil if MCM sees nothing wrong or will not act.
func (p *planner) mcmDeadline(pt *patient) *metav1.Time {
	machine := pt.machine
	if machine == nil || p.fleet.leaving(pt.node, machine) || preserved(p, pt) != nil || p.fleet.wouldPreserve(pt.node, machine) {
		return nil
	}
	timeout := p.fleet.healthTimeout(poolName(pt.node, machine))
	if config := machine.Spec.MachineConfiguration; config != nil {
		if config.DisableHealthTimeout != nil && *config.DisableHealthTimeout {
			return nil
		}
		timeout = cmp.Or(config.MachineHealthTimeout, &metav1.Duration{Duration: timeout}).Duration
	}
	if status := machine.Status.CurrentStatus; status.Phase == machinev1alpha1.MachineUnknown {
		return new(metav1.NewTime(status.LastUpdateTime.Add(timeout)).Rfc3339Copy())
	}
	if ready, _ := pt.node.Condition(corev1.NodeReady); ready.Status != corev1.ConditionTrue && !ready.LastTransitionTime.IsZero() {
		return new(metav1.NewTime(ready.LastTransitionTime.Add(timeout)).Rfc3339Copy())
	}
	return nil
}
