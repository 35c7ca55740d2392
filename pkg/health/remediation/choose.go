package remediation

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// relapseWindow is how soon after a repair a new failure shows that the repair was not enough.
const relapseWindow = time.Hour

// reasonStartedLater marks a step that was skipped although it could have applied.
const reasonStartedLater = "StartedLater"

func (t *target) steps() []v1alpha1.Step {
	if t.repair != nil {
		return t.repair.Spec.Steps
	}
	return t.policy.Steps
}

func (t *target) replacing() bool {
	return t.status.Step == v1alpha1.StepReplaceMachine
}

// chooseStep finds the next step that can apply, and notes those before it as skipped in the target's history. If no step can
// apply, it returns the last step's obstacle. If no step is left, it returns nothing.
func (n *nodesByPolicy) chooseStep(t *target) (v1alpha1.StepKind, *hold) {
	steps := t.steps()
	skip := func(why *hold) {
		t.history = append(t.history, v1alpha1.StepStatus{
			Kind: steps[len(t.history)].Kind(), State: v1alpha1.StepSkipped, Reason: why.reason, Message: sentence(why.message), EndedAt: &n.now,
		})
	}
	if t.repair != nil {
		t.history = slices.Clone(t.repair.Status.Steps[:len(t.repair.Status.Steps)-1])
	}
	for first, why := n.firstStep(t); len(t.history) < first; {
		skip(&hold{reason: reasonStartedLater, message: why})
	}
	var obstacle *hold
	for _, step := range steps[len(t.history):] {
		if stepKinds[step.Kind()] == nil {
			// Hold the node: skipping a step of an unknown kind would lead to a harsher step.
			return "", holdf(reason.InvalidConfiguration, "this version of the extension does not know the kind of step %q", step.Kind())
		}
		if obstacle = stepKinds[step.Kind()].obstacle(n.inputs, t, step); obstacle == nil {
			t.history = append(t.history, v1alpha1.StepStatus{Kind: step.Kind(), State: v1alpha1.StepPending})
			return step.Kind(), nil
		}
		if t.status.RequestedStep != "" {
			// A requested step is never skipped: the person who asked for it did not ask for the next one.
			break
		}
		skip(obstacle)
	}
	return "", obstacle
}

// firstStep returns the index of the first step that is worth trying, and why those before it are not.
func (n *nodesByPolicy) firstStep(t *target) (int, string) {
	steps := t.steps()
	switch {
	case t.status.RequestedStep != "":
		return indexOfKind(steps, t.status.RequestedStep), "someone asked for a later step"
	case n.replacesAtOnce(t):
		return indexOfKind(steps, v1alpha1.StepReplaceMachine), "the machine is off"
	case t.repair != nil:
		return 0, ""
	}
	first := startAt(steps, t.symptom.rule)
	for _, earlier := range n.succeeded[t.node.UID] {
		// Skip the steps that a recent repair has tried. Ignore repairs that were requested for a healthy node (no trigger): they
		// do not show that a step fails.
		if completed := earlier.Status.CompletedAt; completed != nil && earlier.Spec.Trigger.Type != "" && t.symptom.since.Sub(completed.Time) <= relapseWindow {
			first = max(first, afterTried(steps, earlier))
		}
	}
	return first, "the rule's startAt, or a recent repair, calls for a later step"
}

// afterTried returns the index of the first step after those that the earlier repair has tried or skipped. The policy may have
// changed since, so a step that is no longer at its old index is searched for.
func afterTried(steps []v1alpha1.Step, earlier *v1alpha1.NodeRemediation) int {
	after := 0
	for i, tried := range earlier.Spec.Steps[:lastStarted(earlier)+1] {
		same := func(step v1alpha1.Step) bool {
			return step.Kind() == tried.Kind() && ptr.Equal(step.Template, tried.Template)
		}
		if i >= len(steps) || !same(steps[i]) {
			i = slices.IndexFunc(steps, same)
		}
		after = max(after, i+1)
	}
	return after
}

// replacesAtOnce reports whether the steps before replaceMachine are skipped, because the machine is off.
func (n *nodesByPolicy) replacesAtOnce(t *target) bool {
	i := indexOfKind(t.steps(), v1alpha1.StepReplaceMachine)
	return t.symptom != nil && !t.symptom.replaceAt.IsZero() && i >= 0 && replaceMachine{}.obstacle(n.inputs, t, t.steps()[i]) == nil
}

func startAt(steps []v1alpha1.Step, rule v1alpha1.UnhealthyCondition) int {
	return max(indexOfKind(steps, rule.StartAt), 0)
}
