package remediation

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// stateMachine makes every state transition of an open repair except the start of a step, so no guard applies here.
// docs/remediation.md has its diagram.
type stateMachine struct {
	*nodesByPolicy
	slots   slots
	actions []Action
}

func advanceRepairs(n *nodesByPolicy, taken slots) []Action {
	m := &stateMachine{nodesByPolicy: n, slots: taken}
	for _, duplicate := range n.duplicates {
		m.finish(duplicate.DeepCopy(), v1alpha1.RepairAborted, "Another repair of the same node is open.")
	}
	for _, t := range n.targets {
		if t.repair != nil {
			m.advance(t)
		}
	}
	return m.actions
}

// advance makes one state transition. If a step waits to start, advance leaves the target without a state, for the scheduler to
// decide.
func (m *stateMachine) advance(t *target) {
	r := t.repair.DeepCopy()
	if !valid(r) {
		m.finish(r, v1alpha1.RepairAborted, "The record of the repair was changed and no longer makes sense, or has a kind of step that this version does not know.")
		t.reportRepair("its repair is being aborted.")
		return
	}
	step := current(r)
	t.status.Step = step.Kind
	seen := stepKinds[step.Kind].observe(m.inputs, t)
	awaitsRequestedStep := atRequestedStep(r) && step.State == v1alpha1.StepPending

	// doing completes the message "Node x is under repair: ". It stays empty while a step only waits to start.
	var doing string
	switch {
	case m.machines.err() != nil:
		doing = "its Machine cannot be read."
	case step.State == v1alpha1.StepPending && seen.started:
		// The step has acted, but the controller stopped before it could record that.
		m.markRunning(t, r)
		doing = fmt.Sprintf("%s has started.", step.Kind)
	case step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil:
		doing = m.awaitReplacement(t, r)
	case m.removedByOthers(t):
		doing = m.endAfterRemoval(t, r)
	case t.node == nil:
		doing = "it cannot be seen at the moment."
	case t.requestUsed():
		// Keep the repair at this step until the request's annotation is gone, so that the annotation is never taken for a new
		// request.
		doing = fmt.Sprintf("%s has started.", step.Kind)
	case t.status.RequestedStep != "" && (t.status.RequestedStep != step.Kind || !awaitsRequestedStep):
		doing = m.end(t, r, v1alpha1.RepairAborted, fmt.Sprintf("Someone has asked for %s, which a new repair carries out.", t.status.RequestedStep))
	case awaitsRequestedStep && (t.status.RequestedStep == "" && m.settings.Invalid == nil || !m.enabled(t)):
		doing = m.end(t, r, v1alpha1.RepairAborted, "The request was withdrawn or has lapsed, or the configuration no longer allows it.")
	case awaitsRequestedStep:
		// The scheduler starts a requested step, however healthy the node is.
	case atRequestedStep(r) && r.Spec.Trigger.Type == "" && t.symptom == nil && step.State != v1alpha1.StepSucceeded:
		doing = m.followRequestedStep(t, r, seen)
	case !m.stillUnhealthy(t):
		doing = m.awaitRecovery(t, r)
	case !m.stillWanted(t) && !m.mayBeStarting(t):
		doing = m.end(t, r, v1alpha1.RepairAborted, "The configuration no longer asks for this repair.")
	default:
		doing = m.escalate(t, r, seen)
	}

	changed := !apiequality.Semantic.DeepEqual(r.Status, t.repair.Status)
	if changed && !r.Finished() {
		m.actions = append(m.actions, record(r))
	}
	switch waits := current(r).State == v1alpha1.StepPending; {
	case r.Status.Phase == v1alpha1.RepairExhausted && r.Status.HealthySince == nil && !t.released:
		t.report(v1alpha1.NodeExhausted, "needs a person: "+r.Status.Message)
	case waits && !changed && !t.released && (doing == "" || t.node == nil):
		// The step waits to start, so the scheduler gives the target its state.
	default:
		t.reportRepair(doing)
		if step := current(r); r.Status.Phase == v1alpha1.RepairRunning && (step.State == v1alpha1.StepRunning || waits && changed) {
			m.slots.take(m.nodesByPolicy, t)
		}
	}
}

// awaitReplacement follows a replacement to its end. The node's health no longer matters: its Machine is being deleted.
func (m *stateMachine) awaitReplacement(t *target, r *v1alpha1.NodeRemediation) string {
	name := r.Spec.Machine.MachineDeployment
	waitingFor := fmt.Sprintf("Machine %q to be deleted", r.Spec.Machine.Name)
	if m.machines.ofRepair(r) == nil {
		deployment := snapshot.Named(m.MachineDeployments.Value, name)
		if deployment == nil || m.machines.fullyAvailable(deployment) || m.machines.replenished(deployment, current(r).StartedAt.Time) {
			return m.end(t, r, v1alpha1.RepairSucceeded, fmt.Sprintf("Machine %q was replaced.", r.Spec.Machine.Name))
		}
		waitingFor = fmt.Sprintf("MachineDeployment %q to be fully available", name)
	}
	if m.timedOut(r) {
		m.endStep(r, v1alpha1.StepTimedOut, "")
		r.Status.Phase, r.Status.Message = v1alpha1.RepairExhausted, "replaceMachine timed out while waiting for "+waitingFor+"."
	}
	return "replaceMachine is waiting for " + waitingFor + "."
}

// removedByOthers reports whether someone else has removed the node or its Machine, or is about to.
func (m *stateMachine) removedByOthers(t *target) bool {
	machine := m.machines.ofRepair(t.repair)
	return t.repair.Spec.Machine != nil && machine == nil || m.machines.leaving(t.node, machine) || t.node == nil && m.nodesRead()
}

func (m *stateMachine) endAfterRemoval(t *target, r *v1alpha1.NodeRemediation) string {
	if request := m.requests.ofCurrentStep(r); request != nil && request.NodeDeletionExpected {
		if awaitsDeletion(*request) {
			return "its remediator is removing it."
		}
		if request.Succeeded == corev1.ConditionTrue {
			m.endStep(r, v1alpha1.StepSucceeded, request.Message)
		}
	}
	if current(r).State == v1alpha1.StepSucceeded {
		return m.end(t, r, v1alpha1.RepairSucceeded, "The remediator removed the node.")
	}
	if r.Spec.Machine != nil && m.machines.ofRepair(r) == nil && snapshot.Named(m.Machines.Value, r.Spec.Machine.Name) != nil {
		return m.end(t, r, v1alpha1.RepairSuperseded, "The Machine was created anew, as it is when the control plane migrates.")
	}
	if current(r).Kind == v1alpha1.StepReplaceMachine && m.machines.ofRepair(r) == nil {
		// Our annotation has gone with the Machine, so it is unknown who deleted it. Count the deletion as ours for maxPerHour.
		current(r).Reason = reasonMayHaveActed
		if firstStart(t.repair) == nil {
			m.starts = append(m.starts, start{m.now.Time, t.repair})
		}
		return m.end(t, r, v1alpha1.RepairSuperseded, "The Machine was gone before replaceMachine was recorded as started. "+
			"Someone else removed it, or the extension did and was stopped at that moment.")
	}
	return m.end(t, r, v1alpha1.RepairSuperseded, "Someone else removed the node or its Machine: machine-controller-manager, the autoscaler or a person.")
}

// stillUnhealthy checks the policy's rules and also the rule that began the repair, so that a node does not count as healthy only
// because its policy was changed or broken.
func (m *stateMachine) stillUnhealthy(t *target) bool {
	trigger := t.repair.Spec.Trigger.Type
	return m.stillTriggered(t) || t.symptom != nil || (trigger == corev1.NodeReady || trigger == "") && !t.node.Is(corev1.NodeReady)
}

func (m *stateMachine) stillTriggered(t *target) bool {
	_, matches := m.matches(t.node, t.repair.Spec.Trigger)
	return matches
}

// enabled reports whether the configuration lets the node be repaired. While the CareConfig is invalid, its policies are not
// known: repairs stay open, and a guard holds their next step.
func (m *stateMachine) enabled(t *target) bool {
	if m.settings.Invalid != nil {
		return m.settings.Mode == v1alpha1.ModeEnabled
	}
	return t.policy != nil && t.mode == v1alpha1.ModeEnabled
}

func (m *stateMachine) stillWanted(t *target) bool {
	if !m.enabled(t) || m.settings.Invalid != nil {
		return m.enabled(t)
	}
	// A repair keeps the steps that it began with, but deletes no Machine if the node's policy no longer has replaceMachine.
	return t.symptom != nil && (!t.replacing() || indexOfKind(t.policy.Steps, v1alpha1.StepReplaceMachine) >= 0)
}

// mayBeStarting reports whether a running step should get its full timeout, because the node is not ready in a way that no rule
// names, as while it boots.
func (m *stateMachine) mayBeStarting(t *target) bool {
	return t.symptom == nil && !m.stillTriggered(t) && m.enabled(t) &&
		current(t.repair).State == v1alpha1.StepRunning && !m.timedOut(t.repair)
}

// awaitRecovery waits until a node that looks healthy has stayed healthy for healthyDelay.
func (m *stateMachine) awaitRecovery(t *target, r *v1alpha1.NodeRemediation) string {
	if lastStarted(r) < 0 {
		return m.end(t, r, v1alpha1.RepairAborted, "The node recovered before anything was done.")
	}
	t.released = true
	if m.hasRequests(r) {
		return "it is healthy again, and its remediator is cleaning up."
	}
	// A failure that came and went between two decisions still shows in the condition's time.
	c, _ := t.node.Condition(r.Spec.Trigger.Type)
	if since := r.Status.HealthySince; since == nil || since.After(m.now.Time) ||
		c.LastTransitionTime.After(since.Time) && !c.LastTransitionTime.After(m.now.Time) {
		r.Status.HealthySince = &m.now
	}
	if delay := (timer{*r.Status.HealthySince, r.Spec.HealthyDelay.Duration}); !m.hasRunOut(delay) {
		return "it is healthy again, and must stay so " + m.until(delay) + "."
	}
	return m.end(t, r, v1alpha1.RepairSucceeded, "The node is healthy again.")
}

// escalate ends a step that has failed or run out of time, and adds the next one as Pending.
func (m *stateMachine) escalate(t *target, r *v1alpha1.NodeRemediation, seen progress) string {
	r.Status.HealthySince = nil
	step := current(r)
	switch {
	case seen.failed:
		m.endStep(r, v1alpha1.StepFailed, seen.message)
	case m.timedOut(r):
		m.endStep(r, v1alpha1.StepTimedOut, "")
	case step.Kind == v1alpha1.StepRestartServices && step.State == v1alpha1.StepRunning && m.replacesAtOnce(t):
		// End a restart early if the machine is off. A template step is not ended like this, because its remediator may have
		// switched the machine off itself.
		m.endStep(r, v1alpha1.StepFailed, "The machine is off.")
	}
	switch reached := len(r.Status.Steps); {
	case step.State == v1alpha1.StepRunning:
		return m.runsUntil(r)
	case step.State == v1alpha1.StepPending && t.repair.Status.HealthySince == nil:
		return ""
	case step.State == v1alpha1.StepPending:
		return "it is unhealthy again."
	case reached == len(r.Spec.Steps) && t.symptom != nil && !m.stillTriggered(t) && !m.time.Reached(t.symptom.dueAt("")):
		return fmt.Sprintf("%s has ended, and it now has %s.", step.Kind, t.symptom)
	case reached == len(r.Spec.Steps):
		r.Status.Phase, r.Status.Message = v1alpha1.RepairExhausted, fmt.Sprintf("The last step, %s, did not help.", step.Kind)
	default:
		r.Status.Steps = append(r.Status.Steps, v1alpha1.StepStatus{Kind: r.Spec.Steps[reached].Kind(), State: v1alpha1.StepPending})
		t.status.Step = current(r).Kind
	}
	return fmt.Sprintf("%s did not help.", step.Kind)
}

// followRequestedStep watches a step that was asked for on a healthy node. The node's health says nothing about such a step, so
// the repair waits until the step is carried out. No later step follows, unless the node comes to match a rule.
func (m *stateMachine) followRequestedStep(t *target, r *v1alpha1.NodeRemediation, seen progress) string {
	step := current(r)
	switch {
	case !m.enabled(t):
		return m.end(t, r, v1alpha1.RepairAborted, "The configuration no longer asks for this repair.")
	case !ended(*step) && seen.done && t.node.Is(corev1.NodeReady):
		m.endStep(r, v1alpha1.StepSucceeded, seen.message)
		return fmt.Sprintf("%s has been carried out.", step.Kind)
	case seen.failed:
		m.endStep(r, v1alpha1.StepFailed, seen.message)
	case m.timedOut(r):
		m.endStep(r, v1alpha1.StepTimedOut, "")
	case !ended(*step):
		return m.runsUntil(r)
	}
	return m.end(t, r, v1alpha1.RepairAborted, fmt.Sprintf("The step that was asked for, %s, did not succeed.", step.Kind))
}

func (m *stateMachine) runsUntil(r *v1alpha1.NodeRemediation) string {
	return fmt.Sprintf("%s runs %s.", current(r).Kind, m.until(timeoutOf(r)))
}

// end finishes the repair once its remediators' objects are gone, so that a finished repair has left nothing behind.
func (m *stateMachine) end(t *target, r *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase, message string) string {
	t.released = true
	if m.hasRequests(r) {
		return "its remediator is cleaning up."
	}
	if step := current(r); phase == v1alpha1.RepairSucceeded && step.State == v1alpha1.StepRunning {
		m.endStep(r, v1alpha1.StepSucceeded, "")
	}
	m.endStep(r, v1alpha1.StepCancelled, "")
	m.finish(r, phase, message)
	return "its repair is ending."
}

func (m *stateMachine) finish(r *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase, message string) {
	r.Status.Phase, r.Status.Message, r.Status.CompletedAt = phase, message, &m.now
	m.actions = append(m.actions, record(r))
}

// endStep ends the current step, unless it has ended already.
func (m *stateMachine) endStep(r *v1alpha1.NodeRemediation, state v1alpha1.StepState, message string) {
	if step := current(r); !ended(*step) {
		step.State, step.Message, step.EndedAt = state, message, &m.now
	}
}

func (m *stateMachine) timedOut(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepRunning && m.hasRunOut(timeoutOf(r))
}
