package history

import (
	"cmp"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxTextBytes = 256

// Observation is what a history needs to know about a shoot. While its JSON stays the same, so does the history.
type Observation struct {
	Conditions        []ObservedCondition
	Repairs           []v1alpha1.RepairRecord
	UnhealthyMachines []ObservedMachine
	// AllMachinesGo is true while the shoot is hibernated or deleted. A Machine that is deleted then is not replaced.
	AllMachinesGo bool
	// RepairsUnread is true if the repairs or the Machines could not be read. Only the conditions are recorded then.
	RepairsUnread bool

	snapshot *snapshot.Snapshot
}

// ObservedCondition is one condition of the ShootHealth.
type ObservedCondition struct {
	Type gardencorev1beta1.ConditionType
	// State is how the time counts, unless the condition is Progressing within an incident.
	State       v1alpha1.TimeState
	Progressing bool
	// OwnersOwn is true if every failure of the condition is the owner's.
	OwnersOwn bool
	// TransitionAt is when the status last changed, and UpdatedAt when anything did.
	TransitionAt time.Time
	UpdatedAt    time.Time `json:"-"`
	Causes       []v1alpha1.IncidentCause
}

// ObservedMachine is an unhealthy Machine that is not being deleted.
type ObservedMachine struct{ Name, Node string }

// Observe picks from a snapshot what a history needs.
func Observe(s *snapshot.Snapshot) Observation {
	status := s.Previous()
	o := Observation{AllMachinesGo: s.Hibernated() || s.Shoot.DeletionTimestamp != nil, RepairsUnread: s.Repairs.Err != nil || s.Machines.Err != nil, snapshot: s}
	for _, c := range status.Conditions {
		observed := ObservedCondition{
			Type: c.Type, State: StateOf(c, status), Progressing: c.Status == gardencorev1beta1.ConditionProgressing, OwnersOwn: ownersOwn(c, status),
			TransitionAt: c.LastTransitionTime.Time, UpdatedAt: later(c.LastTransitionTime.Time, c.LastUpdateTime.Time), Causes: causesOf(c, status),
		}
		if observed.Progressing && isBeingCreatedOrDeleted(s.Shoot) {
			observed.State, observed.Progressing = v1alpha1.TimeUnobserved, false
		}
		o.Conditions = append(o.Conditions, observed)
	}
	for _, repair := range s.Repairs.Value {
		o.Repairs = append(o.Repairs, recordOf(repair))
	}
	for _, machine := range s.Machines.Value {
		node, phase := machine.Labels[machinev1alpha1.NodeLabelKey], machine.Status.CurrentStatus.Phase
		listed := status.Remediation != nil && slices.ContainsFunc(status.Remediation.Nodes, func(n v1alpha1.NodeStatus) bool { return n.Name == node })
		if machine.DeletionTimestamp == nil && (listed || phase == machinev1alpha1.MachineUnknown || phase == machinev1alpha1.MachineFailed) {
			o.UnhealthyMachines = append(o.UnhealthyMachines, ObservedMachine{Name: machine.Name, Node: node})
		}
	}
	return o
}

// StateOf returns how a condition's time counts, judging by its present status alone.
func StateOf(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) v1alpha1.TimeState {
	switch {
	case c.Status == gardencorev1beta1.ConditionFalse && ownersOwn(c, status):
		return v1alpha1.TimeOwner
	case c.Status == gardencorev1beta1.ConditionFalse:
		return v1alpha1.TimeDown
	case c.Status == gardencorev1beta1.ConditionProgressing && slices.ContainsFunc(status.Findings, func(f v1alpha1.Finding) bool {
		return f.Condition == c.Type && f.Status == gardencorev1beta1.ConditionFalse
	}):
		return v1alpha1.TimeUndecided
	case c.Reason == checker.NotChecked(c.Type).Reason:
		return v1alpha1.TimeHibernated
	case c.Status == gardencorev1beta1.ConditionTrue, c.Status == gardencorev1beta1.ConditionProgressing:
		return v1alpha1.TimeGood
	}
	return v1alpha1.TimeUnobserved
}

// ownersOwn reports whether every failure of the condition is the owner's: it has an error code that says so, or has the same
// cause as one that does. The condition's codes alone do not tell, because it keeps those that gardenlet would report even
// beside a failure of the operator's.
func ownersOwn(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) bool {
	if !checker.BlamesOwner(c.Codes) {
		return false
	}
	owners, others := sets.New[v1alpha1.FindingReference](), sets.New[v1alpha1.FindingReference]()
	for _, f := range status.Findings {
		if f.Condition == c.Type && checker.BlamesOwner(f.Codes) {
			owners.Insert(f.Reference())
		} else if f.Condition == c.Type && f.Status == gardencorev1beta1.ConditionFalse {
			others.Insert(f.Reference())
		}
	}
	for _, cause := range status.Causes {
		if cause.Reason != v1alpha1.CauseOthers && owners.HasAny(cause.Explains...) {
			others.Delete(cause.Explains...)
		}
	}
	return others.Len() == 0
}

// isBeingCreatedOrDeleted reports whether the shoot is being created or deleted. Its failures are Progressing then, however long they last.
func isBeingCreatedOrDeleted(shoot *gardencorev1beta1.Shoot) bool {
	operation := shoot.Status.LastOperation
	return operation == nil || operation.Type == gardencorev1beta1.LastOperationTypeDelete ||
		operation.Type == gardencorev1beta1.LastOperationTypeCreate && operation.State != gardencorev1beta1.LastOperationStateSucceeded
}

// causesOf returns the causes of a condition that is False. It leaves out those whose evidence is still being read.
func causesOf(c gardencorev1beta1.Condition, status v1alpha1.ShootHealthStatus) (causes []v1alpha1.IncidentCause) {
	if c.Status != gardencorev1beta1.ConditionFalse {
		return nil
	}
	explaining := status.CausesOf(c.Type)
	// A status that a migration has restored has no findings, and its incident has its causes already.
	if len(explaining) == 0 && len(status.Findings) > 0 {
		explaining = []v1alpha1.Cause{{Reason: c.Reason, Message: c.Message, Summary: c.Message}}
	}
	for _, cause := range explaining {
		if !cause.Pending && len(causes) < maxCauses {
			causes = append(causes, v1alpha1.IncidentCause{
				Reason: text.Line(cause.Reason, maxTextBytes), Name: text.Line(cause.Name, maxTextBytes),
				Message: text.Line(cmp.Or(cause.Message, cause.Summary), maxTextBytes), Summary: text.Line(cause.Summary, maxTextBytes),
			})
		}
	}
	return causes
}
