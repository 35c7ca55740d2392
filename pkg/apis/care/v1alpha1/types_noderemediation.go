package v1alpha1

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// NodeRemediation is one repair of one node: its state machine and its audit trail. It has no status subresource, so
// that its one writer creates and restores it in a single write.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=nr
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.spec.nodeName`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.policy`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Step",type=string,JSONPath=`.status.steps[-1:].kind`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.steps[-1:].state`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.spec.startedAt`
type NodeRemediation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the decision, as it was taken.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a repair's spec cannot be changed"
	Spec NodeRemediationSpec `json:"spec"`
	// Status is what has happened since.
	// +optional
	Status NodeRemediationStatus `json:"status,omitzero"`
}

// NodeRemediationList is a list of NodeRemediations.
//
// +kubebuilder:object:root=true
type NodeRemediationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []NodeRemediation `json:"items"`
}

// NodeRemediationSpec is the decision to repair a node.
type NodeRemediationSpec struct {
	// NodeName is the node's name.
	NodeName string `json:"nodeName"`
	// NodeUID distinguishes the node from a later one of the same name.
	NodeUID types.UID `json:"nodeUID"`
	// Machine is the only Machine that this repair may delete.
	Machine *MachineReference `json:"machine,omitempty"`
	// ProviderID is the cloud's name for the machine.
	ProviderID string `json:"providerID,omitempty"`
	// Pool is the node's worker pool.
	Pool string `json:"pool,omitempty"`
	// Zone is the node's zone.
	Zone string `json:"zone,omitempty"`
	// Policy is the name of the policy that decided.
	Policy string `json:"policy"`
	// Trigger is the rule that the node matched. It is empty if someone asked for the repair of a node that matched none.
	Trigger UnhealthyCondition `json:"trigger"`
	// ConditionReason is the reason of the node condition that matched the rule, such as Xid79.
	ConditionReason string `json:"conditionReason,omitempty"`
	// ConditionMessage is the message of that node condition.
	ConditionMessage string `json:"conditionMessage,omitempty"`
	// RequestedStep is the step that someone asked for with the Node's repair annotation. The repair begins with it.
	RequestedStep StepKind `json:"requestedStep,omitempty"`
	// UnhealthySince is the time from which the node counts as unhealthy.
	UnhealthySince metav1.Time `json:"unhealthySince"`
	// StartedAt is when the repair was opened.
	StartedAt metav1.Time `json:"startedAt"`
	// HealthyDelay is how long the node must be healthy without a break before the repair ends.
	HealthyDelay metav1.Duration `json:"healthyDelay"`
	// Steps are the policy's steps as they were at the start.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	Steps []Step `json:"steps"`
}

// MachineReference identifies a Machine in the control-plane namespace.
type MachineReference struct {
	// Name is the Machine's name.
	Name string `json:"name"`
	// UID is the Machine's UID.
	UID types.UID `json:"uid"`
	// MachineDeployment is the name of the MachineDeployment that replaces it.
	MachineDeployment string `json:"machineDeployment,omitempty"`
}

// RepairPhase says how far a repair has come.
type RepairPhase string

// The phases of a repair. The last three are final.
const (
	// RepairRunning means that a step is running, or waiting to start.
	RepairRunning RepairPhase = "Running"
	// RepairExhausted means that the last step did not help. The repair stays open until the node is healthy or gone.
	RepairExhausted RepairPhase = "Exhausted"
	// RepairSucceeded means that the node is healthy again or has been replaced.
	RepairSucceeded RepairPhase = "Succeeded"
	// RepairSuperseded means that someone else removed the node or its Machine.
	RepairSuperseded RepairPhase = "Superseded"
	// RepairAborted means that the repair was no longer wanted or needed.
	RepairAborted RepairPhase = "Aborted"
)

// NodeRemediationStatus is what has happened in a repair.
type NodeRemediationStatus struct {
	// Phase is Running, Exhausted, Succeeded, Superseded or Aborted.
	// +kubebuilder:validation:Enum=Running;Exhausted;Succeeded;Superseded;Aborted
	Phase RepairPhase `json:"phase,omitempty"`
	// Message explains the phase.
	Message string `json:"message,omitempty"`
	// Steps has one entry for each of the spec's steps that has been reached, in the same order.
	// +kubebuilder:validation:MaxItems=10
	Steps []StepStatus `json:"steps,omitempty"`
	// HealthySince is when the node last became healthy. It is absent while the node is unhealthy.
	HealthySince *metav1.Time `json:"healthySince,omitempty"`
	// CompletedAt is when the repair reached a final phase.
	CompletedAt *metav1.Time `json:"completedAt,omitempty"`
}

// StepState says how far a step has come.
type StepState string

// The states of a step. All but the first two are final.
const (
	StepPending   StepState = "Pending"
	StepRunning   StepState = "Running"
	StepSucceeded StepState = "Succeeded"
	StepFailed    StepState = "Failed"
	StepTimedOut  StepState = "TimedOut"
	StepSkipped   StepState = "Skipped"
	StepCancelled StepState = "Cancelled"
)

// StepStatus is what happened in one step.
type StepStatus struct {
	// Kind is the way of repairing.
	Kind StepKind `json:"kind"`
	// State is Pending, Running, Succeeded, Failed, TimedOut, Skipped or Cancelled.
	// +kubebuilder:validation:Enum=Pending;Running;Succeeded;Failed;TimedOut;Skipped;Cancelled
	State StepState `json:"state"`
	// Reason says why the step was skipped, or is MayHaveActed if it is not known whether a cancelled step was taken.
	Reason string `json:"reason,omitempty"`
	// Message explains the state.
	Message string `json:"message,omitempty"`
	// ForcedDrain is true if replaceMachine has machine-controller-manager delete the node's Pods without evicting them.
	ForcedDrain bool `json:"forcedDrain,omitempty"`
	// StartedAt is when the step became Running.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// EndedAt is when the step reached a final state.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
}

// Why says in a few words what began the repair, such as "Ready=Unknown" or "a request for replaceMachine".
func (s *NodeRemediationSpec) Why() string {
	if s.RequestedStep != "" {
		return "a request for " + string(s.RequestedStep)
	}
	return fmt.Sprintf("%s=%s", s.Trigger.Type, s.Trigger.Status)
}

// Finished reports whether the repair has reached a final phase.
func (r *NodeRemediation) Finished() bool {
	phase := r.Status.Phase
	return phase == RepairSucceeded || phase == RepairSuperseded || phase == RepairAborted
}
