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
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// defaultHealthTimeout is the --machine-health-timeout that Gardener gives MCM.
	defaultHealthTimeout = 10 * time.Minute
	// taintScaleDown is what the cluster autoscaler puts on a node before it drains it.
	taintScaleDown = "ToBeDeletedByClusterAutoscaler"
)

// machineIndex answers questions about the Machines, MachineSets and MachineDeployments of a shoot.
type machineIndex struct {
	*snapshot.Snapshot
	// anyChanging is true if any Machine is joining or leaving. While it is false, healthy nodes need no look-up.
	anyChanging bool
	// preserved counts the Machines that MCM keeps for diagnosis.
	preserved int
	// scalingDown names the Machines that the autoscaler has listed on their MachineDeployment.
	scalingDown map[string]bool
	// byNode and deployments are filled when they are first needed.
	byNode      map[string][]*machinev1alpha1.Machine
	deployments map[string]*deploymentState
}

func newMachineIndex(s *snapshot.Snapshot) *machineIndex {
	index := &machineIndex{Snapshot: s, scalingDown: map[string]bool{}}
	for _, deployment := range s.MachineDeployments.Value {
		for entry := range strings.SplitSeq(deployment.Annotations[machineutils.TriggerDeletionByMCM], ",") {
			if name, _, _ := strings.Cut(entry, "~"); name != "" {
				index.scalingDown[name] = true
			}
		}
	}
	for _, machine := range s.Machines.Value {
		index.anyChanging = index.anyChanging || joining(machine) || index.leaving(nil, machine)
		if machinePreserved(machine) && machine.DeletionTimestamp == nil {
			index.preserved++
		}
	}
	return index
}

func (index *machineIndex) err() error {
	return cmp.Or(index.Machines.Err, index.MachineSets.Err, index.MachineDeployments.Err)
}

// machinesOf returns the node's Machines, by their labels in the seed. The Node's own labels are not trusted, since whoever
// controls a Node could point them at any Machine.
func (index *machineIndex) machinesOf(node string) []*machinev1alpha1.Machine {
	if index.byNode == nil {
		index.byNode = make(map[string][]*machinev1alpha1.Machine, len(index.Machines.Value))
		for i, machine := range index.Machines.Value {
			name := machine.Labels[machinev1alpha1.NodeLabelKey]
			if others := index.byNode[name]; others != nil {
				index.byNode[name] = append(others, machine)
			} else {
				index.byNode[name] = index.Machines.Value[i : i+1 : i+1]
			}
		}
	}
	return index.byNode[node]
}

func (index *machineIndex) machineOf(node string) *machinev1alpha1.Machine {
	if machines := index.machinesOf(node); len(machines) == 1 {
		return machines[0]
	}
	return nil
}

func owner(object metav1.Object, kind string) string {
	reference, _ := lo.Find(object.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.Kind == kind })
	return reference.Name
}

func (index *machineIndex) setOf(machine *machinev1alpha1.Machine) *machinev1alpha1.MachineSet {
	if machine == nil {
		return nil
	}
	return snapshot.Named(index.MachineSets.Value, owner(machine, "MachineSet"))
}

func (index *machineIndex) deploymentOf(machine *machinev1alpha1.Machine) *machinev1alpha1.MachineDeployment {
	set := index.setOf(machine)
	if set == nil {
		return nil
	}
	return snapshot.Named(index.MachineDeployments.Value, owner(set, "MachineDeployment"))
}

// markedForScaleDown reports whether the autoscaler has asked MCM to remove the Machine.
func (index *machineIndex) markedForScaleDown(machine *machinev1alpha1.Machine) bool {
	_, marked := machine.Annotations[machineutils.MarkedForDeletionTime]
	return marked || index.scalingDown[machine.Name]
}

func joining(machine *machinev1alpha1.Machine) bool {
	if machine == nil {
		return false
	}
	phase := machine.Status.CurrentStatus.Phase
	return phase == "" || phase == machinev1alpha1.MachinePending || phase == machinev1alpha1.MachineCrashLoopBackOff
}

// leaving reports whether someone is removing the node or its Machine, or is about to. Either argument may be nil.
func (index *machineIndex) leaving(node *snapshot.Node, machine *machinev1alpha1.Machine) bool {
	if node != nil && (node.DeletionTimestamp != nil || slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == taintScaleDown })) {
		return true
	}
	if machine == nil {
		return false
	}
	phase := machine.Status.CurrentStatus.Phase
	return machine.DeletionTimestamp != nil || phase == machinev1alpha1.MachineTerminating || index.markedForScaleDown(machine) ||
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
func (index *machineIndex) wouldPreserve(node *snapshot.Node, machine *machinev1alpha1.Machine) bool {
	set := index.setOf(machine)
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

func (index *machineIndex) pool(name string) gardencorev1beta1.Worker {
	pool, _ := lo.Find(index.Shoot.Spec.Provider.Workers, func(pool gardencorev1beta1.Worker) bool { return pool.Name == name })
	return pool
}

// ownHealthTimeout returns the machineHealthTimeout that the owner has set for the pool, or nil.
func (index *machineIndex) ownHealthTimeout(pool string) *metav1.Duration {
	if settings := index.pool(pool).MachineControllerManagerSettings; settings != nil {
		return settings.MachineHealthTimeout
	}
	return nil
}

func (index *machineIndex) healthTimeout(pool string) time.Duration {
	return cmp.Or(index.ownHealthTimeout(pool), &metav1.Duration{Duration: defaultHealthTimeout}).Duration
}

// ofRepair returns the Machine that the repair began with, or nil if it is gone.
func (index *machineIndex) ofRepair(r *v1alpha1.NodeRemediation) *machinev1alpha1.Machine {
	if r.Spec.Machine == nil {
		return nil
	}
	if machine := snapshot.Named(index.Machines.Value, r.Spec.Machine.Name); machine != nil && machine.UID == r.Spec.Machine.UID {
		return machine
	}
	return nil
}
