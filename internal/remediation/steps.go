package remediation

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// relapseWindow is how soon after a repair a new failure shows that the repair was not enough.
const relapseWindow = time.Hour

func (pt *patient) steps() []v1alpha1.Step {
	if pt.repair != nil {
		return pt.repair.Spec.Steps
	}
	return pt.group.Steps
}

func (pt *patient) replacing() bool {
	return pt.status.Step == v1alpha1.StepReplaceMachine
}

func startAt(steps []v1alpha1.Step, rule v1alpha1.UnhealthyCondition) int {
	return max(slices.IndexFunc(steps, func(s v1alpha1.Step) bool { return s.Kind() == rule.StartAt }), 0)
}

// firstStep is where a new repair begins: at the rule's startAt, and after whatever has just failed to last.
func (p *planner) firstStep(pt *patient) int {
	steps := pt.steps()
	first := startAt(steps, pt.symptom.rule)
	for _, earlier := range p.cured[pt.node.UID] {
		last, completed := lastStarted(earlier), earlier.Status.CompletedAt
		if last < 0 || completed == nil || pt.symptom.since.Sub(completed.Time) > relapseWindow {
			continue
		}
		same := func(s v1alpha1.Step) bool {
			return s.Kind() == earlier.Spec.Steps[last].Kind() && ptr.Equal(s.Template, earlier.Spec.Steps[last].Template)
		}
		if last >= len(steps) || !same(steps[last]) {
			// The policy has changed since.
			last = slices.IndexFunc(steps, same)
		}
		first = max(first, last+1)
	}
	return first
}

// chooseStep finds the next step that can apply, and notes those before it as skipped. If none can, it returns why the
// last cannot.
func (p *planner) chooseStep(pt *patient) *hold {
	steps := pt.steps()
	if pt.repair != nil {
		pt.history = slices.Clone(pt.repair.Status.Steps[:len(pt.repair.Status.Steps)-1])
	} else {
		for _, step := range steps[:p.firstStep(pt)] {
			pt.history = append(pt.history, p.skipped(step, &hold{"StartedLater", "the rule's startAt, or a recent repair, calls for a later step"}))
		}
	}
	var obstacle *hold
	for _, step := range steps[len(pt.history):] {
		if obstacle = p.obstacle(pt, step); obstacle == nil {
			pt.history = append(pt.history, v1alpha1.StepStatus{Kind: step.Kind(), State: v1alpha1.StepPending})
			pt.status.Step = step.Kind()
			return nil
		}
		pt.history = append(pt.history, p.skipped(step, obstacle))
	}
	return obstacle
}

func (p *planner) skipped(step v1alpha1.Step, why *hold) v1alpha1.StepStatus {
	return v1alpha1.StepStatus{Kind: step.Kind(), State: v1alpha1.StepSkipped, Reason: why.reason, Message: sentence(why.message), EndedAt: &p.now}
}

// obstacle says why the step cannot apply to the node, or returns nil.
func (p *planner) obstacle(pt *patient, step v1alpha1.Step) *hold {
	switch {
	case step.RestartServices != nil && !p.Inside.Leases.Value.Agent.Live(pt.node.Name):
		return holdf(v1alpha1.ReasonNodeAgentUnavailable, "services cannot be restarted until gardener-node-agent runs on it again")
	case step.Template != nil && p.Inside.Medik8s.Value.Unusable[*step.Template] != "":
		return holdf(v1alpha1.ReasonTemplateNotFound, "%s %q, which the repair began with, %s", step.Template.Kind, step.Template.Name, p.Inside.Medik8s.Value.Unusable[*step.Template])
	case step.ReplaceMachine == nil:
		return nil
	case !pt.node.ManagedByMCM():
		return holdf(v1alpha1.ReasonNotManagedByMCM, "machine-controller-manager does not manage it, so it must be repaired by hand")
	case pt.machine == nil:
		return holdf(v1alpha1.ReasonMachineNotFound, "%d Machines have the label node=%s, and exactly one must", len(p.fleet.machinesOf(pt.node.Name)), pt.node.Name)
	case pt.repair != nil && (pt.repair.Spec.Machine == nil || pt.repair.Spec.Machine.UID != pt.machine.UID):
		return holdf(v1alpha1.ReasonMachineNotFound, "Machine %q is not the one that the repair began with; delete the NodeRemediation to begin anew", pt.machine.Name)
	}
	deployment := p.fleet.deploymentOf(pt.machine)
	if deployment == nil || deployment.DeletionTimestamp != nil {
		return holdf(v1alpha1.ReasonMachineNotFound, "no MachineDeployment would replace Machine %q", pt.machine.Name)
	}
	if deployment.Spec.Strategy.Type == machinev1alpha1.InPlaceUpdateMachineDeploymentStrategyType ||
		v1beta1helper.IsUpdateStrategyInPlace(p.fleet.pool(poolName(pt.node, pt.machine)).UpdateStrategy) {
		return holdf(v1alpha1.ReasonInPlacePool, "its pool is updated in place and keeps its machines, so it must be repaired by hand")
	}
	return nil
}

// proceed takes a patient that nothing holds one stage on. A step is recorded as Pending first and started only in a
// later decision, which the node controller makes on what it has just read live.
func (p *planner) proceed(pt *patient) {
	if pt.repair == nil {
		if pt.status.DryRun {
			p.report(pt, v1alpha1.NodeDue, fmt.Sprintf("has %s, and would get %s if this were not a dry run.", pt.symptom, pt.status.Step))
			return
		}
		p.report(pt, v1alpha1.NodeDue, fmt.Sprintf("has %s, and is due for %s.", pt.symptom, pt.status.Step))
		p.actions = append(p.actions, Action{Verb: Open, Node: pt.node.Name, Repair: p.newRepair(pt)})
		return
	}

	p.reportRepair(pt, strings.TrimSpace(fmt.Sprintf("%s is about to start. %s", pt.status.Step, current(pt.repair).Message)))
	if failsToStart(pt.repair) {
		pt.status.HeldSince = p.heldSince(pt)
	}
	repair := pt.repair.DeepCopy()
	repair.Status.Steps = pt.history
	switch {
	case len(pt.history) != len(pt.repair.Status.Steps):
		p.record(repair)
	case !p.unsettled.Has(pt.node.Name):
		// The step before has been cleaned up after, so two remediators never work on one node.
		p.begin(repair)
		p.actions = append(p.actions, Action{Verb: Start, Node: pt.node.Name, Repair: repair})
	}
}

func (p *planner) newRepair(pt *patient) *v1alpha1.NodeRemediation {
	repair := &v1alpha1.NodeRemediation{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.repairName(pt)},
		Spec: v1alpha1.NodeRemediationSpec{
			NodeName: pt.node.Name, NodeUID: pt.node.UID, Policy: pt.group.Name, Trigger: pt.symptom.rule,
			UnhealthySince: pt.symptom.since, StartedAt: p.now, HealthyDelay: *pt.group.HealthyDelay, Steps: pt.group.Steps,
		},
		Status: v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairRunning, Steps: pt.history},
	}
	if pt.machine != nil {
		repair.Spec.Machine = &v1alpha1.MachineReference{Name: pt.machine.Name, UID: pt.machine.UID}
		if deployment := p.fleet.deploymentOf(pt.machine); deployment != nil {
			repair.Spec.Machine.MachineDeployment = deployment.Name
		}
	}
	// The steps belong to the settings, which all shoots share.
	return repair.DeepCopy()
}

// repairName is the same for whoever takes the same decision, so that the API server admits the repair only once.
func (p *planner) repairName(pt *patient) string {
	prefix := strings.TrimRight(pt.node.Name[:min(len(pt.node.Name), 52)], ".-")
	for attempt := 0; ; attempt++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d/%d", pt.node.UID, pt.symptom.since.Unix(), attempt))
		if name := fmt.Sprintf("%s-%x", prefix, sum[:5]); snapshot.Named(p.Repairs.Value, name) == nil {
			return name
		}
	}
}
