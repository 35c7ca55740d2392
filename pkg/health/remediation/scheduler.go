package remediation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// scheduler decides which steps start. It is the only phase that asks the guards of nodes and steps.
type scheduler struct {
	*decision
	guards guards
	// underNext is the scheduler under the garden's CareConfig. It is nil unless that CareConfig differs from the Extension's.
	underNext *scheduler
	// busy names the nodes for which something must be written or cleaned up before a step starts.
	busy sets.Set[string]
}

// schedule decides on every target that waits for a step. Repairs that have begun go first, then requests, then the
// longest unhealthy. A step that fails to start goes last, or it would keep its slot for as long as it fails.
func schedule(d *decision, guards guards) {
	s := &scheduler{decision: d, guards: guards, underNext: schedulerUnderNext(d, guards), busy: sets.New[string]()}
	for _, action := range d.actions {
		s.busy.Insert(action.Node)
	}
	waiting := slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return t.status.State != "" })
	rank := func(t *target) int {
		switch {
		case t.repair == nil && t.status.RequestedStep != "":
			return 1
		case t.repair == nil:
			return 2
		case failsToStart(t.repair):
			return 3
		}
		return 0
	}
	slices.SortFunc(waiting, func(a, b *target) int {
		return cmp.Or(rank(a)-rank(b), a.status.Since.Compare(b.status.Since.Time), strings.Compare(a.status.Name, b.status.Name))
	})
	for _, t := range waiting {
		if s.mayStart(t) && s.nextAgrees(t) {
			s.slots.take(s.nodesByPolicy, t)
			s.proceed(t)
		}
	}
}

// mayStart chooses the target's next step, and reports whether that may start now. If not, the target's status says why.
func (s *scheduler) mayStart(t *target) bool {
	requested := t.status.RequestedStep != ""
	if t.symptom == nil && !requested {
		s.reportWithoutSymptom(t)
		return false
	}
	kind, obstacle := s.chooseStep(t)
	due := requested || s.time.Reached(t.symptom.dueAt(kind))
	if !due && t.repair == nil {
		t.reportSuspect(kind)
		return false
	}
	held := cmp.Or(s.shootHold, s.firstHold(s.guards.node, t), obstacle)
	switch {
	case held != nil && (due || held != obstacle):
		// The hold is reported below. An obstacle counts only once the step is due, because it may be gone by then.
	case !due && s.time.Reached(t.symptom.dueAt(v1alpha1.StepRestartServices)):
		// The repair is between an early restart and a step that waits for the rule's full duration.
		t.reportRepair(fmt.Sprintf("its next step is due at %s.", clockTime(t.symptom.dueAt(kind))))
		return false
	case !due:
		t.reportSuspect(kind)
		return false
	case kind == "":
		t.report(v1alpha1.NodeExhausted, "failed again within an hour of a repair, and its policy has no further step.")
		return false
	default:
		t.status.Step = kind
		held = s.firstHold(s.guards.step, t)
	}
	if held != nil {
		t.reportHeld(held, s.heldSince(t, kind))
	}
	return held == nil
}

// reportWithoutSymptom says why a node is listed although there is nothing to start for it.
func (s *scheduler) reportWithoutSymptom(t *target) {
	switch {
	case (t.node == nil || t.repair != nil) && s.shootHold != nil:
		t.reportHeld(s.shootHold, s.heldSince(t, ""))
	case t.node == nil:
		t.report(v1alpha1.NodeSuspect, "was unhealthy when it was last seen.")
	case t.status.HealthySince != nil:
		t.report(v1alpha1.NodeSuspect, fmt.Sprintf("has recovered from %s. If it fails again before %s, its unhealthy time adds up.",
			t.status.Symptom, clockTime(t.status.HealthySince.Add(t.policy.HealthyDelay.Duration))))
	default:
		t.reportHeld(cmp.Or(excluded(s, t), preserved(s, t), noRuleMatches(t)), s.heldSince(t, ""))
	}
}

// heldSince returns since when the node has been under a hold that is not deliberate.
func (s *scheduler) heldSince(t *target, kind v1alpha1.StepKind) *metav1.Time {
	switch last := t.previous; {
	case last != nil && last.HeldSince != nil:
		return last.HeldSince
	case t.symptom != nil && t.repair == nil && t.status.RequestedStep == "" &&
		(last == nil || last.State == v1alpha1.NodeHeld && !reason.Of(last.Reason).Deliberate):
		// No earlier status shows otherwise, so assume that the node has been held since it became due.
		return new(metav1.NewTime(t.symptom.dueAt(kind).Truncate(time.Second)))
	}
	return &s.now
}

// proceed records or starts the step of a target that no guard holds. A step is recorded as Pending first and started only in a
// later decision, which the node controller makes on what it has just read live.
func (s *scheduler) proceed(t *target) {
	if t.repair == nil {
		s.open(t)
		return
	}
	t.reportRepair(strings.TrimSpace(fmt.Sprintf("%s is about to start. %s", t.status.Step, current(t.repair).Message)))
	if failsToStart(t.repair) {
		t.status.HeldSince = s.heldSince(t, t.status.Step)
	}
	repair := t.repair.DeepCopy()
	repair.Status.Steps = t.history
	switch {
	case len(t.history) != len(t.repair.Status.Steps):
		s.actions = append(s.actions, record(repair))
	case !s.busy.Has(t.node.Name):
		// The previous step's clean-up is done, so two remediators never work on one node.
		s.markRunning(t, repair)
		s.actions = append(s.actions, Action{Verb: Start, Node: t.node.Name, Repair: repair})
	}
}

func (s *scheduler) open(t *target) {
	why := "has a request for a repair"
	if t.status.RequestedStep == "" {
		why = "has " + t.symptom.String()
		if s.poweredOff(t.node, t.status.NotReadySince) {
			why += " and a machine that is off"
		}
	}
	switch {
	case s.Inside.Leases.Value.MaintenanceSkipped:
		// The medik8s Leases are read only while the status lists a node. List this one now, which triggers that read.
		t.report(v1alpha1.NodeSuspect, why+", and is being checked for holds.")
	case t.status.DryRun:
		t.report(v1alpha1.NodeDue, fmt.Sprintf("%s, and would get %s if this were not a dry run.", why, t.status.Step))
	default:
		t.report(v1alpha1.NodeDue, fmt.Sprintf("%s, and is due for %s.", why, t.status.Step))
		s.actions = append(s.actions, Action{Verb: Open, Node: t.node.Name, Repair: s.newRepair(t)})
	}
}

func (s *scheduler) newRepair(t *target) *v1alpha1.NodeRemediation {
	spec := v1alpha1.NodeRemediationSpec{
		NodeName: t.node.Name, NodeUID: t.node.UID, Pool: poolName(t.node, t.machine), Zone: zoneOf(t.node), Policy: t.policy.Name,
		RequestedStep: t.status.RequestedStep, UnhealthySince: t.status.Since, StartedAt: s.now, HealthyDelay: *t.policy.HealthyDelay, Steps: t.policy.Steps,
	}
	if t.symptom != nil {
		condition, _ := t.node.Condition(t.symptom.rule.Type)
		if spec.Trigger = t.symptom.rule; condition.Status == spec.Trigger.Status {
			spec.ConditionReason, spec.ConditionMessage = text.Line(condition.Reason, maxMessageBytes), text.Line(condition.Message, maxMessageBytes)
		}
	}
	if t.machine != nil {
		spec.ProviderID, spec.Machine = t.machine.Spec.ProviderID, &v1alpha1.MachineReference{Name: t.machine.Name, UID: t.machine.UID}
		if deployment := s.machines.deploymentOf(t.machine); deployment != nil {
			spec.Machine.MachineDeployment = deployment.Name
		}
	}
	// The steps belong to the settings, which all shoots share, so the record gets a copy.
	return &v1alpha1.NodeRemediation{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.repairName(t)},
		Spec:       *spec.DeepCopy(),
		Status:     v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairRunning, Steps: t.history},
	}
}

// repairName is the same for whoever takes the same decision, so that the API server admits the repair only once.
func (s *scheduler) repairName(t *target) string {
	prefix := strings.TrimRight(t.node.Name[:min(len(t.node.Name), 52)], ".-")
	for attempt := 0; ; attempt++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d/%d", t.node.UID, t.status.Since.Unix(), attempt))
		if name := fmt.Sprintf("%s-%x", prefix, sum[:5]); snapshot.Named(s.Repairs.Value, name) == nil {
			return name
		}
	}
}
