package remediation

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"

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
