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

// IsOwnType reports whether the condition is one of the extension's own two.
func IsOwnType(of gardencorev1beta1.ConditionType) bool {
	return of == NodeRemediationHealthy || of == CustomChecksHealthy
}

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
// +kubebuilder:printcolumn:name="First cause",type=string,JSONPath=`.status.causes[0].reason`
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
	// PauseRequests pause remediation while there is at least one. Each says why, and may end with a time at which it
	// runs out, as in "upgrade [until 2026-03-02T14:00:00Z]".
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	PauseRequests []string `json:"pauseRequests,omitempty"`
}

// ShootHealthStatus is the verdict on a shoot.
type ShootHealthStatus struct {
	// Conditions are Gardener's five, and the extension's own two while their feature is in use.
	Conditions []gardencorev1beta1.Condition `json:"conditions,omitempty"`
	// Pardons name the conditions that would be False without an operation on the Shoot, and whose failure the operation does
	// not explain.
	Pardons []Pardon `json:"pardons,omitempty"`
	// Causes are the root causes of the findings, the most important first; at most 20.
	Causes []Cause `json:"causes,omitempty"`
	// Findings are what is wrong, for every condition that is not True; at most 200.
	Findings []Finding `json:"findings,omitempty"`
	// OmittedFindings counts the findings that are not listed.
	OmittedFindings int32 `json:"omittedFindings,omitempty"`
	// Risks are what has not failed yet, the most urgent first; at most 20.
	Risks []Risk `json:"risks,omitempty"`
	// OmittedRisks counts the risks that are not listed.
	OmittedRisks int32 `json:"omittedRisks,omitempty"`
	// UncheckedRisks are the kinds of risk that cannot be checked.
	UncheckedRisks []UncheckedRisk `json:"uncheckedRisks,omitempty"`
	// Remediation says which nodes are not healthy, and what is being done about them.
	Remediation *RemediationStatus `json:"remediation,omitempty"`
	// FailedOperation is the type of the Shoot's last operation, if that is in the state Failed. Gardener does not retry it.
	FailedOperation gardencorev1beta1.LastOperationType `json:"failedOperation,omitempty"`
	// Pauses are the pause requests in force, wherever they are written; at most 100. The shoot's owner is not shown them.
	Pauses []Pause `json:"pauses,omitempty"`
	// Mutes keep the channels quiet about the shoot until they end; at most 100. The shoot's owner is not shown them.
	Mutes []Pause `json:"mutes,omitempty"`
	// IgnoredMutes are not in force; at most 100.
	IgnoredMutes []IgnoredMute `json:"ignoredMutes,omitempty"`
	// IgnoresAlerts is true while the Shoot's annotation shoot.gardener.cloud/ignore-alerts silences it.
	IgnoresAlerts bool `json:"ignoresAlerts,omitempty"`
	// ConfigPending is true while an edit of the CareConfig waits for the Shoot's next reconciliation.
	ConfigPending bool `json:"configPending,omitempty"`
	// Shoot says whose verdict this is.
	Shoot *ShootIdentity `json:"shoot,omitempty"`
}

// ShootIdentity lets a reader of seeds select a shoot by label, and know it again after a migration.
type ShootIdentity struct {
	// UID is the Shoot's.
	UID types.UID `json:"uid,omitempty"`
	// Created is when the Shoot was.
	Created *metav1.Time `json:"created,omitempty"`
	// Labels are the Shoot's first 100, without shoot.gardener.cloud/status.
	Labels map[string]string `json:"labels,omitempty"`
}

// Finding is one thing that is wrong.
type Finding struct {
	// Condition is the condition that the finding counts against.
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Status is False, Unknown or Progressing, before a threshold or a running operation turns False into Progressing.
	Status gardencorev1beta1.ConditionStatus `json:"status"`
	// Reason names the kind of fault.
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
	// Since is when the object of a custom check began to be in progress. The check's progressDeadline counts from then.
	Since *metav1.Time `json:"since,omitempty"`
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
	// Reason is the reason of the hold on the whole shoot, or DryRun.
	Reason string `json:"reason,omitempty"`
	// Message explains the reason.
	Message string `json:"message,omitempty"`
	// Warnings name what may not work as meant: a step that machine-controller-manager would cut short, a selector that
	// matches no node, a request for a repair that cannot be followed.
	Warnings []string `json:"warnings,omitempty"`
	// WarningDetails are the same warnings, each with its type and its audience.
	WarningDetails []Warning `json:"warningDetails,omitempty"`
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
	// Outage is the current or the last period in which nodes could not report their health, or the extension could not read it.
	Outage *Outage `json:"outage,omitempty"`
	// Storms are the mass failures that are going on, or ended less than stormCooldown ago.
	Storms []Storm `json:"storms,omitempty"`
	// Requests are the repair annotations on the nodes; at most 200.
	Requests []RepairRequest `json:"requests,omitempty"`
	// StaleShutdownTaints names the nodes that have been ready since the cloud tainted them as shut down; at most 200. Their taint
	// no longer shows that the machine is off.
	StaleShutdownTaints []string `json:"staleShutdownTaints,omitempty"`
}

// RepairRequest is a node's repair annotation. It lapses if its step has not started after an hour.
type RepairRequest struct {
	// Node is the node's name.
	Node string `json:"node"`
	// UID distinguishes the node from a later one of the same name.
	UID types.UID `json:"uid,omitempty"`
	// Step is the step that is asked for.
	Step StepKind `json:"step"`
	// Since is when the extension first saw the request.
	Since metav1.Time `json:"since"`
}

// OutageExtensionAbsent is the reason of an outage in which the extension did not look after the shoot, or could store nothing.
const OutageExtensionAbsent = "ExtensionAbsent"

// Outage is a period in which nodes could not report their health, or the extension could not read it. A node's unhealthy time,
// a step's timeout and healthyDelay are counted from the outage's end.
type Outage struct {
	// Reason is the reason of the hold that applied during the outage, or ExtensionAbsent.
	Reason string `json:"reason"`
	// StartedAt is when the hold began. It is absent for ExtensionAbsent.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// EndedAt is absent while the outage goes on.
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
	// CooldownSince is the end of the last outage that may have hidden a mass failure: an absence of the extension, or a hold of a
	// minute or more. stormCooldown runs from then.
	CooldownSince *metav1.Time `json:"cooldownSince,omitempty"`
}

// Storm is a mass failure: a period in which too few nodes were healthy.
type Storm struct {
	// Policy is the name of the policy whose limit was missed. It is empty for the limit of the whole shoot.
	Policy string `json:"policy"`
	// Pools are the worker pools of the policy's nodes. They keep their cooldown if they come under another policy.
	Pools []string `json:"pools,omitempty"`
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
	// UID distinguishes the node from a later one of the same name.
	UID types.UID `json:"uid,omitempty"`
	// Policy is the name of the policy that the node belongs to.
	Policy string `json:"policy,omitempty"`
	// State is Suspect, Due, Held, Remediating or Exhausted.
	State NodeState `json:"state"`
	// Reason is the reason of the hold on the node.
	Reason string `json:"reason,omitempty"`
	// Step is the step that runs, or would run next.
	Step StepKind `json:"step,omitempty"`
	// DryRun is true if the decision is only reported.
	DryRun bool `json:"dryRun,omitempty"`
	// Message says what is wrong and what happens next.
	Message string `json:"message,omitempty"`
	// RequestedStep is the step that someone has asked for with the Node's repair annotation.
	RequestedStep StepKind `json:"requestedStep,omitempty"`
	// Symptom is the condition and status that make the node unhealthy, as in Ready=Unknown.
	Symptom string `json:"symptom,omitempty"`
	// Since is the time from which the node counts as unhealthy. For a node that flaps, it moves forward by the length
	// of each healthy break, so that only unhealthy time adds up.
	Since metav1.Time `json:"since"`
	// LastTransitionTime is when the symptom last appeared.
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	// NotReadySince is when the node stopped being ready. A change of Ready between False and Unknown does not reset it.
	NotReadySince *metav1.Time `json:"notReadySince,omitempty"`
	// HealthySince is set for a node that has recovered. It stays listed until it has been healthy for healthyDelay.
	HealthySince *metav1.Time `json:"healthySince,omitempty"`
	// HeldSince is when the node came under a hold, or when its step began to fail to start. It is not set for a deliberate
	// hold, such as a pause.
	HeldSince *metav1.Time `json:"heldSince,omitempty"`
	// MCMDeadline is when machine-controller-manager replaces the machine by itself.
	MCMDeadline *metav1.Time `json:"mcmDeadline,omitempty"`
	// Remediation is the name of the node's open NodeRemediation.
	Remediation string `json:"remediation,omitempty"`
}
