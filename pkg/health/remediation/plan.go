// Package remediation decides which nodes are repaired, and what each repair does next. The care controller reports the
// plan and the node controller carries it out. It is pure: it may not touch a client or the real clock.
package remediation

import (
	"cmp"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Plan is the decision for one shoot at one instant.
type Plan struct {
	// Status is nil for a shoot without workers.
	Status *v1alpha1.RemediationStatus
	// Verdict is on NodeRemediationHealthy. It is nil while remediation is not in use.
	Verdict *checker.Verdict
	// Pauses are those in force. Unlike the settings' own, they include one for a mistake that only the nodes can show.
	Pauses []v1alpha1.Pause
	// Actions are independent of each other, and each can be repeated after a crash.
	Actions []Action
}

// Verb is the kind of an Action. The verbs that clean up after a step are declared with that kind of step.
type Verb string

// What the node controller can be asked to do with a repair.
const (
	// Open creates the repair.
	Open Verb = "open"
	// Record stores the repair's new status.
	Record Verb = "record"
	// Start carries out the repair's last step, and then stores the repair, in which that step is Running.
	Start Verb = "start"
	// Forget deletes a finished repair.
	Forget Verb = "forget"
	// ClearRequest removes the repair annotation from the node, because it has been used or cannot be.
	ClearRequest Verb = "clearRequest"
)

// Action is one thing to do.
type Action struct {
	Verb Verb
	Node string
	// Repair is set for Open, Record, Start, Forget and RenewLease.
	Repair *v1alpha1.NodeRemediation
	// Request is set for StopRequest and DeleteRequest.
	Request snapshot.Request
	// Machine is set for UnmarkMachine.
	Machine *machinev1alpha1.Machine
	// Step is set for ClearRequest. It is the annotation's value, as it was judged.
	Step v1alpha1.StepKind
	// Reason and Message are set for a ClearRequest whose request was not used. They are for an Event.
	Reason, Message string
}

// inputs are what one decision is made from. No phase changes them.
type inputs struct {
	*snapshot.Snapshot
	settings *config.Settings
	time     *deadline.Tracker
	// now is the instant of the decision, in whole seconds, as the API stores it.
	now      metav1.Time
	previous v1alpha1.RemediationStatus
	machines *machineIndex
	requests requestIndex
	// outage is the one that the status remembers, brought up to date with the snapshot.
	outage *v1alpha1.Outage
}

func (in *inputs) nodesRead() bool {
	return in.Inside.Nodes.Err == nil
}

// Decide makes the plan. It tells the tracker when the plan would change.
func Decide(s *snapshot.Snapshot, settings *config.Settings, tracker *deadline.Tracker) Plan {
	return decide(s, settings, tracker, allGuards)
}

func decide(s *snapshot.Snapshot, settings *config.Settings, tracker *deadline.Tracker, guards guards) Plan {
	settings = settings.CheckedAgainstNodes(s)
	pauses := settings.ActivePauses(tracker.Reached)
	previous := s.Previous().Remediation
	if snapshot.Pending(s.Garden.Err, s.Machines.Err) || !s.Hibernated() && snapshot.Pending(errorsOf(&s.Inside)...) {
		return Plan{Status: previous, Pauses: pauses, Verdict: &checker.Verdict{Type: v1alpha1.NodeRemediationHealthy, Pending: true}}
	}
	in := &inputs{
		Snapshot: s, settings: settings, time: tracker, now: metav1.NewTime(tracker.Now().Truncate(time.Second)),
		machines: newMachineIndex(s), requests: newRequestIndex(s),
	}
	if previous != nil {
		in.previous = *previous
	}
	holds := shootHolds(guards.shoot, in)
	in.outage = trackOutage(holds, in)
	d := runPhases(in, cmp.Or(holds...), guards)
	plan := Plan{Verdict: d.verdict(), Pauses: pauses, Actions: d.actions}
	if !s.Workerless() || settings.Invalid != nil {
		plan.Status = d.status()
	}
	return plan
}

// errorsOf returns the errors of what a decision needs from the shoot.
func errorsOf(shoot *snapshot.Inside) []error {
	return []error{shoot.Healthz.Err, shoot.Nodes.Err, shoot.Leases.Err, shoot.OtherRemediators.Err, shoot.Medik8s.Err}
}

// decision is what the phases have worked out.
type decision struct {
	*nodesByPolicy
	// shootHold holds every node, or is nil.
	shootHold *hold
	storms    []v1alpha1.Storm
	slots     slots
	actions   []Action
}

// runPhases makes the decision in phases, from the whole shoot down to the single node. Each phase gets the earlier results that
// it needs as arguments.
func runPhases(in *inputs, shootHold *hold, guards guards) *decision {
	d := &decision{shootHold: shootHold, slots: slots{}}
	// 1. Which nodes are unhealthy, since when, and are they too many?
	d.nodesByPolicy = sortNodes(in, nodesUnderNext(in))
	d.storms = trackStorms(d.nodesByPolicy)
	// 2. Open repairs advance, whatever holds apply. Those that are active take their slots.
	d.actions = advanceRepairs(d.nodesByPolicy, d.slots)
	// 3. What no step needs any more is taken out of the shoot.
	d.actions = append(d.actions, cleanUp(d.nodesByPolicy)...)
	// 4. Each node that waits for a step either starts it, or gets the reason why not.
	schedule(d, guards)
	finishMessages(d.nodesByPolicy)
	// 5. Old records are deleted.
	d.actions = append(d.actions, forgetHistory(in)...)
	return d
}
