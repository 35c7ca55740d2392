package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ShootHistory is what happened to one shoot in the last 90 days. There is one per control-plane namespace, named
// "shoot". It has no owner and no finalizer: it stays if the extension is switched off, and goes with the namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=shoothistories
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'shoot'",message="the name must be shoot"
// +kubebuilder:printcolumn:name="Last incident",type=date,JSONPath=`.status.incidents[-1:].start`
// +kubebuilder:printcolumn:name="Condition",type=string,JSONPath=`.status.incidents[-1:].condition`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ShootHistory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Status is the record. Only the extension writes it.
	// +optional
	Status ShootHistoryStatus `json:"status,omitzero"`
}

// ShootHistoryList is a list of ShootHistories.
//
// +kubebuilder:object:root=true
type ShootHistoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []ShootHistory `json:"items"`
}

// ShootHistoryStatus is a shoot's incidents, its repairs, and the sums from which its availability is computed.
type ShootHistoryStatus struct {
	// Shoot says whose history this is.
	Shoot *ShootIdentity `json:"shoot,omitempty"`
	// Conditions has the present state and the daily sums of each condition.
	Conditions []ConditionHistory `json:"conditions,omitempty"`
	// Planned are the periods of planned mutes, oldest first; at most 100.
	Planned []PlannedTime `json:"planned,omitempty"`
	// Incidents are in the order in which they were opened; at most 200.
	Incidents []Incident `json:"incidents,omitempty"`
	// Repairs are the extension's repairs, and the unhealthy machines that others replaced, oldest first; at most 200.
	Repairs []RepairRecord `json:"repairs,omitempty"`
	// Changes are what was done to the shoot, oldest first; at most 300, in 64 KiB.
	Changes []Change `json:"changes,omitempty"`
	// ChangesDroppedBefore is set if the changes have reached their limit. Those before this time may be missing.
	ChangesDroppedBefore *metav1.Time `json:"changesDroppedBefore,omitempty"`
	// Baseline is what the next change is measured against.
	Baseline *ChangeBaseline `json:"baseline,omitempty"`
	// UnhealthyMachines are unhealthy now. One that is deleted in that state is added to repairs. At most 200.
	UnhealthyMachines []UnhealthyMachine `json:"unhealthyMachines,omitempty"`
	// DroppedBefore is set if a list has reached its size limit. Incidents and repairs that started before this time may be
	// missing.
	DroppedBefore *metav1.Time `json:"droppedBefore,omitempty"`
}

// TimeState says how a span of a condition's time counts.
type TimeState string

// The ways in which time counts.
const (
	// TimeGood means that the condition is True, or Progressing without a failure and outside an incident.
	TimeGood TimeState = "Good"
	// TimeUndecided means that a check fails, but that is not on record yet. The time counts as the next state.
	TimeUndecided TimeState = "Undecided"
	// TimeDown means that a failure has gone on record, and the condition has not been True since.
	TimeDown TimeState = "Down"
	// TimeOwner is like TimeDown, for a failure whose error codes say that it is the owner's own.
	TimeOwner TimeState = "Owner"
	// TimeHibernated means that the shoot is hibernated.
	TimeHibernated TimeState = "Hibernated"
	// TimeUnobserved means that the condition is Unknown or was not checked.
	TimeUnobserved TimeState = "Unobserved"
)

// ConditionHistory is the time of one condition: summed by day up to since, and in one state from then on.
type ConditionHistory struct {
	// Type is the condition's type.
	Type gardencorev1beta1.ConditionType `json:"type"`
	// State is Good, Undecided, Down, Owner, Hibernated or Unobserved.
	State TimeState `json:"state"`
	// Since is when that state began, or the later time up to which it has been summed.
	Since metav1.Time `json:"since"`
	// Days are the sums, oldest first.
	Days []DaySums `json:"days,omitempty"`
}

// PlannedTime is kept apart in availability.
type PlannedTime struct {
	// From is when the extension saw the mute.
	From metav1.Time `json:"from"`
	// Until is its end.
	Until metav1.Time `json:"until"`
}

// DaySums is how a condition spent one day. Besides the date, it has all fields of Sums. The seconds that these do not
// account for were not observed.
type DaySums struct {
	// Date is the day in UTC, as 2026-03-02.
	// +kubebuilder:validation:Format=date
	Date string `json:"date"`

	Sums `json:",inline"`
}

// Sums are seconds by state, and counts of incidents. An incident counts for the day on which it started.
type Sums struct {
	// GoodSeconds is the time in the state Good.
	GoodSeconds int64 `json:"goodSeconds,omitempty"`
	// DownSeconds is the time in the state Down.
	DownSeconds int64 `json:"downSeconds,omitempty"`
	// OwnerSeconds is the time in the state Owner.
	OwnerSeconds int64 `json:"ownerSeconds,omitempty"`
	// HibernatedSeconds is the time in the state Hibernated.
	HibernatedSeconds int64 `json:"hibernatedSeconds,omitempty"`
	// PlannedSeconds is planned time, which is in no other sum.
	PlannedSeconds int64 `json:"plannedSeconds,omitempty"`
	// Incidents counts the incidents, including those that are no longer listed.
	Incidents int64 `json:"incidents,omitempty"`
	// Recoveries counts the incidents that ended with the condition True.
	Recoveries int64 `json:"recoveries,omitempty"`
	// RecoverySeconds is the length of those incidents together.
	RecoverySeconds int64 `json:"recoverySeconds,omitempty"`
}

// Incident runs from a condition's first failure to its recovery.
type Incident struct {
	// Condition is the condition that failed.
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Start is when a check first failed, which is before the condition's threshold had passed.
	Start metav1.Time `json:"start"`
	// End is absent while the incident goes on.
	End *metav1.Time `json:"end,omitempty"`
	// Recovered is false for an incident that ended because the condition was no longer checked, as in a hibernation.
	Recovered bool `json:"recovered,omitempty"`
	// Relapses counts how often the condition failed again, for the same cause, within 10 minutes of a recovery.
	Relapses int32 `json:"relapses,omitempty"`
	// OwnersOwn is true if every failure in the incident was the owner's own.
	OwnersOwn bool `json:"ownersOwn,omitempty"`
	// Causes are the root causes, in the order in which they were seen; at most 50.
	Causes []IncidentCause `json:"causes,omitempty"`
}

// IncidentCause is a root cause as it was first seen in an incident.
type IncidentCause struct {
	// Reason names the kind of fault.
	Reason string `json:"reason"`
	// Name is the name of the object at fault. Owners are not shown it.
	Name string `json:"name,omitempty"`
	// Message says what was wrong. In the owner's report it is the summary.
	Message string `json:"message,omitempty"`
	// Summary is the text for the owner.
	Summary string `json:"summary,omitempty"`
	// Since is when the cause was first seen.
	Since *metav1.Time `json:"since,omitempty"`
	// End is when it was gone. Without one, it lasts as long as the incident.
	End *metav1.Time `json:"end,omitempty"`
	// Root is what shoots with the same fault have in common, such as a seed node.
	Root string `json:"root,omitempty"`
	// Changes came shortly before the cause and could bear on it.
	Changes []Change `json:"changes,omitempty"`
	// Outage is a number that the causes of one outage share, in all incidents.
	Outage int32 `json:"outage,omitempty"`
	// Follows is true for a symptom or an aftermath of another cause of the outage.
	Follows bool `json:"follows,omitempty"`
	// Hidden is true while a later fault explains its findings.
	Hidden bool `json:"hidden,omitempty"`
	// Relapses counts how often the outage came back with this cause.
	Relapses int32 `json:"relapses,omitempty"`
	// Findings are digests of what it explains, kept while another cause may take its place.
	Findings []string `json:"findings,omitempty"`
}

// Repairer says who repaired a node.
type Repairer string

// Those who repair nodes.
const (
	RepairerShootCare  Repairer = ExtensionType
	RepairerMCM        Repairer = "machine-controller-manager"
	RepairerAutoscaler Repairer = "cluster-autoscaler"
)

// RepairRecord is one repair of one node, in brief.
type RepairRecord struct {
	// Name is the name of the NodeRemediation, or of the Machine that someone else replaced.
	Name string `json:"name"`
	// Node is the node's name.
	Node string `json:"node,omitempty"`
	// By is shoot-care, cluster-autoscaler, or machine-controller-manager, which also replaces what a person deletes.
	By Repairer `json:"by"`
	// Start is when the repair was opened, or when the Machine was first seen unhealthy.
	Start metav1.Time `json:"start"`
	// End is when the repair ended, or when the Machine was deleted.
	End *metav1.Time `json:"end,omitempty"`
	// Steps are the steps that the extension started.
	Steps []StepKind `json:"steps,omitempty"`
	// Phase is the phase of the extension's repair.
	Phase RepairPhase `json:"phase,omitempty"`
}

// UnhealthyMachine is a Machine whose node is not healthy.
type UnhealthyMachine struct {
	// Name is the Machine's name.
	Name string `json:"name"`
	// Node is the node's name.
	Node string `json:"node,omitempty"`
	// Since is when it was first seen unhealthy.
	Since metav1.Time `json:"since"`
}
