package remediation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// This file is about a person's request for a repair, which is an annotation on the node. The objects that a template step
// creates for a medik8s remediator are called requests too, and are in step_template.go.

// readRequest notes the step that the node's repair annotation asks for, or why it cannot be followed.
func (c *census) readRequest(t *target) {
	value := v1alpha1.StepKind(t.node.Annotations[v1alpha1.AnnotationRepair])
	refuse := func(why string) {
		message := fmt.Sprintf("The request to repair node %q with %q is refused: %s.", t.node.Name, text.Line(string(value), 64), why)
		c.refusals = append(c.refusals, message)
		if t.policy != nil && t.mode == v1alpha1.ModeEnabled {
			c.clearRefused = append(c.clearRefused, Action{Verb: ClearRequest, Node: t.node.Name, Step: value, Message: message})
		}
	}
	switch {
	case t.policy != nil && t.mode != v1alpha1.ModeDisabled && indexOfKind(t.policy.Steps, value) >= 0:
		t.status.RequestedStep = value
	case c.settings.Invalid != nil:
		// Leave the request: while the CareConfig is invalid, the owner's policies are unknown, and one of them may have that
		// step.
	case t.policy == nil:
		refuse("no policy selects it")
	case t.mode == v1alpha1.ModeDisabled:
		refuse("its remediation is Disabled")
	default:
		var kinds []string
		for _, step := range t.policy.Steps {
			if !slices.Contains(kinds, string(step.Kind())) {
				kinds = append(kinds, string(step.Kind()))
			}
		}
		refuse(fmt.Sprintf("the steps of policy %q are %s", t.policy.Name, strings.Join(kinds, ", ")))
	}
}

// requestUsed reports whether the node still has a repair annotation that its repair has already answered.
func (t *target) requestUsed() bool {
	if t.status.RequestedStep == "" || t.repair == nil || !valid(t.repair) {
		return false
	}
	step := current(t.repair)
	return step.State == v1alpha1.StepRunning && step.Kind == t.status.RequestedStep || step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil
}

// atRequestedStep reports whether the repair's current step is the one that someone asked for.
func atRequestedStep(r *v1alpha1.NodeRemediation) bool {
	return r.Spec.RequestedStep != "" && indexOfKind(r.Spec.Steps, r.Spec.RequestedStep) == len(r.Status.Steps)-1
}

func indexOfKind(steps []v1alpha1.Step, kind v1alpha1.StepKind) int {
	return slices.IndexFunc(steps, func(step v1alpha1.Step) bool { return step.Kind() == kind })
}
