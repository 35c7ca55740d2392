package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxTextBytes = 256

// Observation is what a history needs to know about a shoot. While its JSON stays the same, so does the history.
type Observation struct {
	// Shoot is nil if the verdict does not say whose it is. The history then keeps what it has.
	Shoot             *v1alpha1.ShootIdentity
	Conditions        []ObservedCondition
	Repairs           []v1alpha1.RepairRecord
	UnhealthyMachines []ObservedMachine
	// AllMachinesGo is true while the shoot is hibernated or deleted. A Machine that is deleted then is not replaced.
	AllMachinesGo bool
	// RepairsUnread is true if the repairs or the Machines could not be read. Only the conditions are recorded then.
	RepairsUnread bool
	// PlannedUntil is when the last planned mute ends, or zero. When one claims to have begun does not count.
	PlannedUntil time.Time

	machines []*machinev1alpha1.Machine
	repairs  []*v1alpha1.NodeRemediation
}

// ObservedCondition is one condition of the ShootHealth, as it goes on record.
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
	Causes       []ObservedCause

	// shown is the status that the ShootHealth shows.
	shown gardencorev1beta1.ConditionStatus
}

// failingSince returns the time from which a failing condition is known to have had its state. Whose failure it is can change
// without a change of status, and time is the owner's own only where that is known.
func (o ObservedCondition) failingSince() time.Time {
	return lo.Ternary(o.State == v1alpha1.TimeOwner, o.UpdatedAt, o.TransitionAt)
}

// ObservedCause is a cause with all its findings. The first is about the object that the cause names, if there is one.
type ObservedCause struct {
	v1alpha1.IncidentCause
	// Pending is true while the evidence is being read. Such a cause is not recorded, since it may give way to a deeper one.
	Pending bool
}

// ObservedMachine is an unhealthy Machine that is not being deleted.
type ObservedMachine struct{ Name, Node string }

// Observe picks from a snapshot what a history needs.
func Observe(s *snapshot.Snapshot) Observation {
	status := s.Previous()
	o := Observation{
		AllMachinesGo: s.Hibernated() || s.Shoot.DeletionTimestamp != nil, RepairsUnread: s.Repairs.Err != nil || s.Machines.Err != nil,
		Shoot: status.Shoot, machines: s.Machines.Value, repairs: s.Repairs.Value,
	}
	meaning := summary.Of(status)
	o.PlannedUntil = meaning.PlannedUntil()
	for _, c := range status.Conditions {
		o.Conditions = append(o.Conditions, observeCondition(meaning, c, s.Shoot))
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

func observeCondition(status summary.Summary, c gardencorev1beta1.Condition, shoot *gardencorev1beta1.Shoot) ObservedCondition {
	record := status.OnRecord(c, checker.BeingCreatedOrDeleted(shoot))
	o := ObservedCondition{
		Type: c.Type, State: record.State, OwnersOwn: record.OwnersOwn, TransitionAt: record.LastTransitionTime.Time, shown: c.Status,
		Progressing: record.Status == gardencorev1beta1.ConditionProgressing && record.State != v1alpha1.TimeUnobserved,
	}
	if last := shoot.Status.LastOperation; failing(o.State) && last != nil && last.Type == gardencorev1beta1.LastOperationTypeCreate {
		// A failure that has outlasted the creation counts from the creation's end.
		o.TransitionAt = lo.Latest(o.TransitionAt, last.LastUpdateTime.Time)
	}
	o.UpdatedAt = lo.Latest(o.TransitionAt, c.LastUpdateTime.Time)
	o.Causes = lo.Map(record.Causes, func(cause v1alpha1.Cause, _ int) ObservedCause { return observeCause(cause) })
	return o
}

func observeCause(c v1alpha1.Cause) ObservedCause {
	own, others := lo.FilterReject(c.Explains, func(f v1alpha1.FindingReference, _ int) bool { return f.Kind == c.Kind && f.Name == c.Name })
	recorded := v1alpha1.IncidentCause{
		Reason: text.Line(c.Reason, maxTextBytes), Name: text.Line(c.Name, maxTextBytes),
		Message: text.Line(cmp.Or(c.Message, c.Summary), maxTextBytes), Summary: text.Line(c.Summary, maxTextBytes),
		Since: c.Since, Root: text.Line(c.Root, maxTextBytes), Changes: c.Changes,
		Findings: lo.Map(append(own, others...), func(f v1alpha1.FindingReference, _ int) string { return digestOf(f) }),
	}
	// That /healthz fails is worth recording, whatever is behind it. It may pass again before that has been read.
	return ObservedCause{IncidentCause: recorded, Pending: c.Pending && !onlyHealthz(&recorded)}
}

func digestOf(f v1alpha1.FindingReference) string {
	if f.Condition == gardencorev1beta1.ShootAPIServerAvailable {
		// It is the same failure whether /healthz answers with an error or not at all.
		f = v1alpha1.FindingReference{Condition: f.Condition}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(f.Condition), f.Reason, f.Kind, f.Namespace, f.Name, f.Check}))
	return hex.EncodeToString(sum[:4])
}
