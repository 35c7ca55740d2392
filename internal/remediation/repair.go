package remediation

import (
	"fmt"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// advance is a repair's state machine. It makes every move but the start of a step, so no guard has a say here. It
// leaves the patient undecided if a step waits to start.
func (p *planner) advance(pt *patient) {
	r := pt.repair.DeepCopy()
	if !intact(r) {
		p.finish(r, v1alpha1.RepairAborted, "The record of the repair was changed and no longer makes sense.")
		p.reportRepair(pt, "its repair is being aborted.")
		return
	}
	step := current(r)
	pt.status.Step = step.Kind

	var doing string
	switch {
	case p.fleet.err() != nil:
		doing = "its Machine cannot be read."
	case step.State == v1alpha1.StepPending && p.tookEffect(pt):
		// We acted, and were stopped before we could write that down.
		p.begin(r)
		doing = fmt.Sprintf("%s has started.", step.Kind)
	case step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil:
		doing = p.awaitReplacement(pt, r)
	case p.overtaken(pt):
		doing = p.giveWay(pt, r)
	case pt.node == nil:
		doing = "it cannot be seen at the moment."
	case !p.stillUnhealthy(pt):
		doing = p.convalesce(pt, r)
	case !p.stillWanted(pt) && !p.mayBeStarting(pt):
		doing = p.end(pt, r, v1alpha1.RepairAborted, "The configuration no longer asks for this repair.")
	default:
		doing = p.treat(pt, r)
	}

	changed := !apiequality.Semantic.DeepEqual(r.Status, pt.repair.Status)
	if changed && !r.Finished() {
		p.record(r)
	}
	switch waits := current(r).State == v1alpha1.StepPending; {
	case r.Status.Phase == v1alpha1.RepairExhausted && r.Status.HealthySince == nil && !pt.dismissed:
		p.report(pt, v1alpha1.NodeExhausted, "needs a person: "+r.Status.Message)
	case waits && !changed && !pt.dismissed && (doing == "" || pt.node == nil):
	default:
		p.reportRepair(pt, doing)
		if step := current(r); r.Status.Phase == v1alpha1.RepairRunning && (step.State == v1alpha1.StepRunning || waits && changed) {
			p.claim(pt)
		}
	}
}

// tookEffect reports whether the pending step's one write can be seen in the clusters.
func (p *planner) tookEffect(pt *patient) bool {
	switch step := currentSpec(pt.repair); {
	case step.RestartServices != nil:
		return pt.node != nil && !restartsAgain(pt.repair) && pt.node.Annotations[v1alpha1.AnnotationRemediation] == pt.repair.Name
	case step.ReplaceMachine != nil:
		machine := p.ownMachine(pt.repair)
		return machine != nil && machine.DeletionTimestamp != nil && machine.Annotations[v1alpha1.AnnotationRemediation] == pt.repair.Name
	}
	return p.currentRequest(pt.repair) != nil
}

// awaitReplacement follows a replacement to its end. The node's health no longer matters: its Machine is going.
func (p *planner) awaitReplacement(pt *patient, r *v1alpha1.NodeRemediation) string {
	name := r.Spec.Machine.MachineDeployment
	waitingFor := fmt.Sprintf("Machine %q to be deleted", r.Spec.Machine.Name)
	if p.ownMachine(r) == nil {
		deployment := snapshot.Named(p.MachineDeployments.Value, name)
		if deployment == nil || p.fleet.fullyAvailable(deployment) || p.fleet.replenished(deployment, current(r).StartedAt.Time) {
			return p.end(pt, r, v1alpha1.RepairSucceeded, fmt.Sprintf("Machine %q was replaced.", r.Spec.Machine.Name))
		}
		waitingFor = fmt.Sprintf("MachineDeployment %q to be fully available", name)
	}
	if p.timedOut(r) {
		p.endStep(r, v1alpha1.StepTimedOut, "")
		r.Status.Phase, r.Status.Message = v1alpha1.RepairExhausted, "replaceMachine timed out while waiting for "+waitingFor+"."
	}
	return "replaceMachine is waiting for " + waitingFor + "."
}

// overtaken reports whether someone else has removed the node or its Machine, or is about to.
func (p *planner) overtaken(pt *patient) bool {
	machine := p.ownMachine(pt.repair)
	return pt.repair.Spec.Machine != nil && machine == nil || p.fleet.leaving(pt.node, machine) || pt.node == nil && p.nodesRead()
}

func (p *planner) giveWay(pt *patient, r *v1alpha1.NodeRemediation) string {
	if request := p.currentRequest(r); request != nil && request.NodeDeletionExpected {
		if awaitsDeletion(*request) {
			return "its remediator is removing it."
		}
		if request.Succeeded == corev1.ConditionTrue {
			p.endStep(r, v1alpha1.StepSucceeded, request.Message)
		}
	}
	if current(r).State == v1alpha1.StepSucceeded {
		return p.end(pt, r, v1alpha1.RepairSucceeded, "The remediator removed the node.")
	}
	if r.Spec.Machine != nil && p.ownMachine(r) == nil && snapshot.Named(p.Machines.Value, r.Spec.Machine.Name) != nil {
		return p.end(pt, r, v1alpha1.RepairSuperseded, "The Machine was created anew, as it is when the control plane migrates.")
	}
	if current(r).Kind == v1alpha1.StepReplaceMachine && p.ownMachine(r) == nil {
		// Its signature has gone with it.
		current(r).Reason = reasonMayHaveActed
		if pt.group != nil && firstStart(pt.repair) == nil {
			pt.group.starts = append(pt.group.starts, p.now.Time)
		}
		return p.end(pt, r, v1alpha1.RepairSuperseded, "The Machine was gone before replaceMachine was recorded as started. "+
			"Someone else removed it, or the extension did and was stopped at that moment.")
	}
	return p.end(pt, r, v1alpha1.RepairSuperseded, "Someone else removed the node or its Machine: machine-controller-manager, the autoscaler or a person.")
}

// stillUnhealthy also goes by the rule that began the repair, so that a broken or changed policy cures nothing.
func (p *planner) stillUnhealthy(pt *patient) bool {
	return p.stillTriggered(pt) || pt.symptom != nil || pt.repair.Spec.Trigger.Type == corev1.NodeReady && !pt.node.Is(corev1.NodeReady)
}

func (p *planner) stillTriggered(pt *patient) bool {
	_, matches := p.matches(pt.node, pt.repair.Spec.Trigger)
	return matches
}

func (p *planner) stillWanted(pt *patient) bool {
	if p.settings.Invalid != nil {
		// The owner's policies are not known. The guard holds the next step until they are.
		return p.settings.Mode == v1alpha1.ModeEnabled
	}
	if pt.symptom == nil || pt.group.Mode != v1alpha1.ModeEnabled {
		return false
	}
	// A repair keeps the steps that it began with, but deletes no Machine that the node's policy now spares.
	return !pt.replacing() || slices.ContainsFunc(pt.group.Steps, func(s v1alpha1.Step) bool { return s.ReplaceMachine != nil })
}

// mayBeStarting leaves a step its time on a node that is not ready in a way that no rule names, as while it boots.
func (p *planner) mayBeStarting(pt *patient) bool {
	return pt.symptom == nil && !p.stillTriggered(pt) && pt.group != nil && pt.group.Mode == v1alpha1.ModeEnabled &&
		current(pt.repair).State == v1alpha1.StepRunning && !p.timedOut(pt.repair)
}

// convalesce waits until a node that looks healthy has stayed so.
func (p *planner) convalesce(pt *patient, r *v1alpha1.NodeRemediation) string {
	if lastStarted(r) < 0 {
		return p.end(pt, r, v1alpha1.RepairAborted, "The node recovered before anything was done.")
	}
	pt.dismissed = true
	if p.hasRequests(r) {
		return "it is healthy again, and its remediator is cleaning up."
	}
	// A relapse that fell between two looks still shows in the condition's time.
	c, _ := pt.node.Condition(r.Spec.Trigger.Type)
	if since := r.Status.HealthySince; since == nil || since.After(p.now.Time) ||
		c.LastTransitionTime.After(since.Time) && !c.LastTransitionTime.After(p.now.Time) {
		r.Status.HealthySince = &p.now
	}
	done := r.Status.HealthySince.Add(r.Spec.HealthyDelay.Duration)
	if !p.time.Reached(done) {
		return "it is healthy again, and must stay so until " + clockTime(done) + "."
	}
	return p.end(pt, r, v1alpha1.RepairSucceeded, "The node is healthy again.")
}

// treat ends a step that has failed or run out of time, and lines up the next.
func (p *planner) treat(pt *patient, r *v1alpha1.NodeRemediation) string {
	r.Status.HealthySince = nil
	step := current(r)
	if request := p.currentRequest(r); request != nil && request.Succeeded == corev1.ConditionFalse {
		p.endStep(r, v1alpha1.StepFailed, request.Message)
	} else if p.timedOut(r) {
		p.endStep(r, v1alpha1.StepTimedOut, "")
	}
	switch reached := len(r.Status.Steps); {
	case step.State == v1alpha1.StepRunning:
		return fmt.Sprintf("%s runs until %s.", step.Kind, clockTime(step.StartedAt.Add(currentSpec(r).Timeout.Duration)))
	case step.State == v1alpha1.StepPending && pt.repair.Status.HealthySince == nil:
		return ""
	case step.State == v1alpha1.StepPending:
		return "it is unhealthy again."
	case reached == len(r.Spec.Steps) && pt.symptom != nil && !p.stillTriggered(pt) && !p.time.Reached(pt.symptom.dueAt()):
		return fmt.Sprintf("%s has ended, and it now has %s.", step.Kind, pt.symptom)
	case reached == len(r.Spec.Steps):
		r.Status.Phase, r.Status.Message = v1alpha1.RepairExhausted, fmt.Sprintf("The last step, %s, did not help.", step.Kind)
	default:
		r.Status.Steps = append(r.Status.Steps, v1alpha1.StepStatus{Kind: r.Spec.Steps[reached].Kind(), State: v1alpha1.StepPending})
		pt.status.Step = current(r).Kind
	}
	return fmt.Sprintf("%s did not help.", step.Kind)
}

// end finishes the repair once its remediators' objects are gone, so that a finished repair has left nothing behind.
func (p *planner) end(pt *patient, r *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase, message string) string {
	pt.dismissed = true
	if p.hasRequests(r) {
		return "its remediator is cleaning up."
	}
	if step := current(r); phase == v1alpha1.RepairSucceeded && step.State == v1alpha1.StepRunning {
		p.endStep(r, v1alpha1.StepSucceeded, "")
	}
	p.endStep(r, v1alpha1.StepCancelled, "")
	p.finish(r, phase, message)
	return "its repair is ending."
}

func (p *planner) finish(r *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase, message string) {
	r.Status.Phase, r.Status.Message, r.Status.CompletedAt = phase, message, &p.now
	p.record(r)
}

func (p *planner) record(r *v1alpha1.NodeRemediation) {
	p.actions = append(p.actions, Action{Verb: Record, Node: r.Spec.NodeName, Repair: r})
}

func (p *planner) begin(r *v1alpha1.NodeRemediation) {
	*current(r) = v1alpha1.StepStatus{Kind: current(r).Kind, State: v1alpha1.StepRunning, StartedAt: &p.now}
}

// endStep ends the current step, unless it has ended already.
func (p *planner) endStep(r *v1alpha1.NodeRemediation, state v1alpha1.StepState, message string) {
	if step := current(r); !ended(*step) {
		step.State, step.Message, step.EndedAt = state, message, &p.now
	}
}

func (p *planner) timedOut(r *v1alpha1.NodeRemediation) bool {
	step := current(r)
	return step.State == v1alpha1.StepRunning && p.time.Reached(step.StartedAt.Add(currentSpec(r).Timeout.Duration))
}

// ownMachine returns the Machine that the repair began with, or nil if it is gone.
func (p *planner) ownMachine(r *v1alpha1.NodeRemediation) *machinev1alpha1.Machine {
	if r.Spec.Machine == nil {
		return nil
	}
	if machine := snapshot.Named(p.Machines.Value, r.Spec.Machine.Name); machine != nil && machine.UID == r.Spec.Machine.UID {
		return machine
	}
	return nil
}
