package remediation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// This file is about a person's request for a repair, which is an annotation on the node. The objects that a template step
// creates for a medik8s remediator are called requests too, and are in step_template.go.

// requestLifetime is how long a request may wait for its step. Whoever asked no longer expects the step after that.
const requestLifetime = time.Hour

// The reasons of the Events about a request that is removed unused.
const (
	ReasonRequestInvalid = "RepairRequestInvalid"
	ReasonRequestLapsed  = "RepairRequestLapsed"
)

func requestOn(node *snapshot.Node) (step v1alpha1.StepKind, asked bool) {
	value, asked := node.Annotations[v1alpha1.AnnotationRepair]
	return v1alpha1.StepKind(value), asked
}

// trackRepairRequests returns the requests, each with the time at which it was first seen. That includes those which nothing
// follows now, as in a dry run, since the configuration may change.
func trackRepairRequests(in *inputs) []v1alpha1.RepairRequest {
	if !in.nodesRead() {
		return in.previous.Requests
	}
	var requests []v1alpha1.RepairRequest
	for _, node := range in.Inside.Nodes.Value {
		if step, asked := requestOn(node); asked && len(requests) < maxListed && stepKinds[step] != nil {
			requests = append(requests, v1alpha1.RepairRequest{Node: node.Name, UID: node.UID, Step: step, Since: in.requestedSince(node, step)})
		}
	}
	return requests
}

func (in *inputs) requestedSince(node *snapshot.Node, step v1alpha1.StepKind) metav1.Time {
	for _, last := range in.previous.Requests {
		if last.UID == node.UID && last.Step == step && in.plausible(last.Since) {
			return last.Since
		}
	}
	// A request that the list lacks is at least as old as its node's entry shows.
	for _, last := range in.previous.Nodes {
		switch {
		case last.Name != node.Name || last.UID != "" && last.UID != node.UID || last.RequestedStep != step:
		case last.Symptom == "" && in.plausible(last.Since):
			return last.Since
		case last.HeldSince != nil && in.plausible(*last.HeldSince):
			return *last.HeldSince
		}
	}
	// One that first shows at the end of a long outage may be as old as the outage. Of an absence, the start is not known.
	if in.outage != nil && !in.outage.CooldownSince.Equal(ptr.Deref(in.previous.Outage, v1alpha1.Outage{}).CooldownSince) {
		if in.outage.StartedAt != nil && in.outage.EndedAt != nil {
			return *in.outage.StartedAt
		}
		return metav1.NewTime(in.now.Add(-requestLifetime))
	}
	return in.now
}

// readRequest notes the step that the node's repair annotation asks for, or why it is not followed.
func (n *nodesByPolicy) readRequest(t *target) {
	value, _ := requestOn(t.node)
	drop := func(reason, what string) {
		message := fmt.Sprintf("The request to repair node %q with %q %s.", t.node.Name, text.Line(string(value), 64), what)
		n.refusals = append(n.refusals, message)
		if t.policy != nil && t.mode == v1alpha1.ModeEnabled {
			n.clearRefused = append(n.clearRefused, Action{Verb: ClearRequest, Node: t.node.Name, Step: value, Reason: reason, Message: message})
		}
	}
	refuse := func(why string) { drop(ReasonRequestInvalid, "is refused: "+why) }
	switch {
	case !Answers(t.repair, value) && n.time.Reached(n.requestedSince(t.node, value).Add(requestLifetime)):
		drop(ReasonRequestLapsed, "has lapsed, because its step has not started and it may be an hour old")
	case t.policy != nil && t.mode != v1alpha1.ModeDisabled && indexOfKind(t.policy.Steps, value) >= 0:
		t.status.RequestedStep = value
	case n.settings.Invalid != nil:
		// Leave the request: while the CareConfig is invalid, the owner's policies are unknown, and one of them may have that
		// step.
	case t.policy == nil:
		refuse("no policy selects it")
	case t.mode == v1alpha1.ModeDisabled:
		refuse("its remediation is Disabled")
	default:
		kinds := lo.Uniq(lo.Map(t.policy.Steps, func(step v1alpha1.Step, _ int) string { return string(step.Kind()) }))
		refuse(fmt.Sprintf("the steps of policy %q are %s", t.policy.Name, strings.Join(kinds, ", ")))
	}
}

// requestUsed reports whether the node still has a repair annotation that its repair has already answered.
func (t *target) requestUsed() bool {
	return t.status.RequestedStep != "" && Answers(t.repair, t.status.RequestedStep)
}

// Answers reports whether the repair, which may be nil, is carrying out that step or has left nothing for it to do.
func Answers(r *v1alpha1.NodeRemediation, requested v1alpha1.StepKind) bool {
	if r == nil || !valid(r) {
		return false
	}
	step := current(r)
	return step.State == v1alpha1.StepRunning && step.Kind == requested || step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil
}

// atRequestedStep reports whether the repair's current step is the one that someone asked for.
func atRequestedStep(r *v1alpha1.NodeRemediation) bool {
	return r.Spec.RequestedStep != "" && indexOfKind(r.Spec.Steps, r.Spec.RequestedStep) == len(r.Status.Steps)-1
}

func indexOfKind(steps []v1alpha1.Step, kind v1alpha1.StepKind) int {
	return slices.IndexFunc(steps, func(step v1alpha1.Step) bool { return step.Kind() == kind })
}
