package remediation

import (
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// stepKind is all that a plan needs to know about one way to repair a node. Each has a file step_*.go.
type stepKind interface {
	// effect describes what the step would do to the node.
	effect(node *snapshot.Node) Effect
	// obstacle says why the step cannot apply to the node, or returns nil. Such a step is skipped.
	obstacle(in *inputs, t *target, step v1alpha1.Step) *hold
	// observe says what the clusters show of the current step of the target's repair. The node may be gone.
	observe(in *inputs, t *target) progress
	// cleanUp removes the annotations and objects that such steps create, unless an open repair's current step needs them. It
	// looks at the clusters and not at the records, so it also finds what a crash or a deleted record has left.
	cleanUp(in *inputs, open openRepairs) []Action
}

// progress is how far a step has come, according to the clusters and not to its record.
type progress struct {
	// started is true if the step's write can be seen.
	started bool
	// done is true if whoever carries out the step has finished. That does not mean that the node is healthy.
	done bool
	// failed is true if whoever carries out the step has given up, and message then says why.
	failed  bool
	message string
}

// To add a kind of step:
//
//  1. In pkg/apis, add a StepKind, a field of Step with its case in Kind and in validateStep, and an entry in defaultTimeouts.
//  2. Implement stepKind in step_NAME.go, and list it here.
//  3. Start it and clean up after it in internal/controller/noderepair/step/NAME.go, and list it in kinds there.
//
// A new right in the shoot needs a field of shoot.Wants, and what the step reads of a Node must stay in shootclient.TrimNode.
// In pkg/config, inheritSteps copies what an owner's policy inherits, and assignField names the steps that need no value.
var stepKinds = map[v1alpha1.StepKind]stepKind{
	v1alpha1.StepRestartServices: restartServices{},
	v1alpha1.StepTemplate:        template{},
	v1alpha1.StepReplaceMachine:  replaceMachine{},
}

// Effect is what a step does to a node, as shown to the person who is about to request the step.
type Effect struct {
	Description string
	// KeepsPods is true if the step is known to leave the node's Pods in place.
	KeepsPods bool
}

// EffectOf returns what a step of the given kind would do to the node.
func EffectOf(kind v1alpha1.StepKind, node *snapshot.Node) Effect {
	if stepKinds[kind] == nil {
		return Effect{Description: "This version does not know what the step does."}
	}
	return stepKinds[kind].effect(node)
}

// openRepairs are the repairs that may still need something in the shoot, by name.
type openRepairs map[string]*v1alpha1.NodeRemediation

// isAt reports whether the repair's pending or running step is of that kind.
func (open openRepairs) isAt(repair string, kind v1alpha1.StepKind) bool {
	r := open[repair]
	return r != nil && current(r).Kind == kind && !ended(*current(r))
}

// cleanUp removes the repair annotations that have been used or refused, and lets each kind of step remove what no repair
// needs any more.
func cleanUp(n *nodesByPolicy) []Action {
	if !n.nodesRead() || n.Repairs.Err != nil {
		return nil
	}
	var actions []Action
	open := openRepairs{}
	for _, t := range n.targets {
		if t.requestUsed() {
			actions = append(actions, Action{Verb: ClearRequest, Node: t.node.Name, Step: t.status.RequestedStep})
		}
		if t.repair != nil && valid(t.repair) && !t.released {
			open[t.repair.Name] = t.repair
		}
	}
	actions = append(actions, n.clearRefused...)
	for _, kind := range v1alpha1.StepKinds() {
		actions = append(actions, stepKinds[kind].cleanUp(n.inputs, open)...)
	}
	return actions
}
