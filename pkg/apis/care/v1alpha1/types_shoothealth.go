package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The condition types that the extension adds to Gardener's five.
const (
	NodeRemediationHealthy gardencorev1beta1.ConditionType = "NodeRemediationHealthy"
	CustomChecksHealthy    gardencorev1beta1.ConditionType = "CustomChecksHealthy"
)

// ShootHealth is the verdict on one shoot. There is one per control-plane namespace, named "shoot".
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=shoothealths,shortName=sh
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'shoot'",message="the name must be shoot"
// +kubebuilder:printcolumn:name="APIServer",type=string,JSONPath=`.status.conditions[?(@.type=="APIServerAvailable")].status`
// +kubebuilder:printcolumn:name="Control",type=string,JSONPath=`.status.conditions[?(@.type=="ControlPlaneHealthy")].status`
// +kubebuilder:printcolumn:name="Observability",type=string,JSONPath=`.status.conditions[?(@.type=="ObservabilityComponentsHealthy")].status`
// +kubebuilder:printcolumn:name="System",type=string,JSONPath=`.status.conditions[?(@.type=="SystemComponentsHealthy")].status`
// +kubebuilder:printcolumn:name="Nodes",type=string,JSONPath=`.status.conditions[?(@.type=="EveryNodeReady")].status`
// +kubebuilder:printcolumn:name="Remediation",type=string,JSONPath=`.status.remediation.phase`
// +kubebuilder:printcolumn:name="First cause",type=string,JSONPath=`.status.findings[0].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ShootHealth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is what an operator asks for.
	// +optional
	Spec ShootHealthSpec `json:"spec,omitzero"`
	// Status is the verdict, and all the state that thresholds and durations need.
	// +optional
	Status ShootHealthStatus `json:"status,omitzero"`
}

// ShootHealthList is a list of ShootHealths.
//
// +kubebuilder:object:root=true
type ShootHealthList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ShootHealth `json:"items"`
}

// ShootHealthSpec is what an operator asks for.
type ShootHealthSpec struct {
	// PauseRequests pause remediation while there is at least one. Each says why.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	PauseRequests []string `json:"pauseRequests,omitempty"`
}

// ShootHealthStatus is the verdict on a shoot.
type ShootHealthStatus struct {
	// Conditions are Gardener's five, and the extension's own two while their feature is in use.
	Conditions []gardencorev1beta1.Condition `json:"conditions,omitempty"`
	// Findings are the causes behind every condition that is not True; at most 200.
	Findings []Finding `json:"findings,omitempty"`
	// OmittedFindings counts the findings that are not listed.
	OmittedFindings int32 `json:"omittedFindings,omitempty"`
	// Remediation says which nodes are not healthy, and what is being done about them.
	Remediation *RemediationStatus `json:"remediation,omitempty"`
}

// Finding is one cause.
type Finding struct {
	// Condition is the condition that the finding counts against.
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Status is False, Unknown or Progressing, before thresholds and pardons.
	Status gardencorev1beta1.ConditionStatus `json:"status"`
	// Reason names the kind of cause.
	Reason string `json:"reason"`
	// Kind is the kind of the object at fault.
	Kind string `json:"kind,omitempty"`
	// Namespace is the object's namespace, where that is not the control-plane namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the name of the object at fault.
	Name string `json:"name,omitempty"`
	// Check is the custom check that made the finding.
	Check string `json:"check,omitempty"`
	// Origin says whose custom check that is.
	Origin Origin `json:"origin,omitempty"`
	// Message says what is wrong, in one line.
	Message string `json:"message,omitempty"`
	// Codes are Gardener's error codes.
	Codes []gardencorev1beta1.ErrorCode `json:"codes,omitempty"`
}

// Origin says who wrote a policy or a check.
type Origin string

// The authors of configuration.
const (
	OriginOwner    Origin = "Owner"
	OriginOperator Origin = "Operator"
)

// RemediationPhase sums up node remediation in one shoot.
type RemediationPhase string

// The phases of remediation.
const (
	PhaseEnabled     RemediationPhase = "Enabled"
	PhaseRemediating RemediationPhase = "Remediating"
	PhasePaused      RemediationPhase = "Paused"
	PhaseDisabled    RemediationPhase = "Disabled"
)

// RemediationStatus says which nodes are not healthy, and what is being done about them.
type RemediationStatus struct {
	// Phase is Enabled, Remediating, Paused or Disabled.
	Phase RemediationPhase `json:"phase"`
	// Reason is the guard that holds the whole shoot, or DryRun.
	Reason string `json:"reason,omitempty"`
	// Message explains the reason.
	Message string `json:"message,omitempty"`
	// Warnings name steps that would outlast machine-controller-manager's patience.
	Warnings []string `json:"warnings,omitempty"`
	// ObservedNodes counts the nodes that a policy looks after.
	// +optional
	ObservedNodes int32 `json:"observedNodes"`
	// HealthyNodes counts the healthy ones among them.
	// +optional
	HealthyNodes int32 `json:"healthyNodes"`
	// Nodes are those that are not healthy; at most 200.
	Nodes []NodeStatus `json:"nodes,omitempty"`
	// OmittedNodes counts the unhealthy nodes that are not listed.
	OmittedNodes int32 `json:"omittedNodes,omitempty"`
	// Outage is the current or the last time in which nodes had no fair chance to report.
	Outage *Outage `json:"outage,omitempty"`
	// Storms are the mass failures that go on, or whose cooldown does.
	Storms []Storm `json:"storms,omitempty"`
}

// Outage is a time in which nodes had no fair chance to report. Their clocks start again at its end.
type Outage struct {
	// Reason is the guard that held.
	Reason string `json:"reason"`
	// EndedAt is absent while the outage goes on.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
}

// Storm is a time in which too few of a policy's nodes were healthy.
type Storm struct {
	// Policy is the policy's name.
	Policy string `json:"policy"`
	// Zone is set if the storm was in one zone only.
	Zone string `json:"zone,omitempty"`
	// EndedAt is absent while the storm goes on.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
}

// NodeState says how far an unhealthy node has come.
type NodeState string

// The states of an unhealthy node.
const (
	NodeSuspect     NodeState = "Suspect"
	NodeDue         NodeState = "Due"
	NodeHeld        NodeState = "Held"
	NodeRemediating NodeState = "Remediating"
	NodeExhausted   NodeState = "Exhausted"
)

// NodeStatus is one node that is not healthy.
type NodeStatus struct {
	// Name is the node's name.
	Name string `json:"name"`
	// UID tells the node from a later one of the same name.
	UID types.UID `json:"uid,omitempty"`
	// Policy is the name of the policy that the node belongs to.
	Policy string `json:"policy,omitempty"`
	// State is Suspect, Due, Held, Remediating or Exhausted.
	State NodeState `json:"state"`
	// Reason is the guard that holds the node.
	Reason string `json:"reason,omitempty"`
	// Step is the step that runs, or would run next.
	Step StepKind `json:"step,omitempty"`
	// DryRun is true if the decision is only reported.
	DryRun bool `json:"dryRun,omitempty"`
	// Message says what is wrong and what happens next.
	Message string `json:"message,omitempty"`
	// Symptom is the condition and status whose clock runs, as in Ready=Unknown.
	Symptom string `json:"symptom,omitempty"`
	// Since is when the node's clock started.
	Since metav1.Time `json:"since"`
	// HeldSince is since when the node has been held for reasons that nobody asked for, or its step has failed to start.
	HeldSince *metav1.Time `json:"heldSince,omitempty"`
	// MCMDeadline is when machine-controller-manager replaces the machine by itself.
	MCMDeadline *metav1.Time `json:"mcmDeadline,omitempty"`
	// Remediation is the name of the node's open NodeRemediation.
	Remediation string `json:"remediation,omitempty"`
}
