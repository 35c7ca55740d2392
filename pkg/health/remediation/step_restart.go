package remediation

import (
	"slices"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// WithdrawRestart removes the annotations of restartServices from the node.
const WithdrawRestart Verb = "withdrawRestart"

// restartServices asks gardener-node-agent for a restart. Beside the agent's annotation, ours names the repair.
type restartServices struct{}

func (restartServices) effect(*snapshot.Node) Effect {
	return Effect{Description: "gardener-node-agent restarts the policy's services. The Pods stay.", KeepsPods: true}
}

func (restartServices) obstacle(in *inputs, t *target, _ v1alpha1.Step) *hold {
	if in.Inside.Leases.Value.Agent.Live(t.node.Name) {
		return nil
	}
	return holdf(reason.NodeAgentUnavailable, "services cannot be restarted until gardener-node-agent runs on it again")
}

func (restartServices) observe(_ *inputs, t *target) progress {
	if t.node == nil {
		return progress{}
	}
	// The agent removes its annotation when it has restarted the services.
	_, waiting := t.node.Annotations[snapshot.AnnotationRestartServices]
	return progress{started: !restartsAgain(t.repair) && t.node.Annotations[v1alpha1.AnnotationRemediation] == t.repair.Name, done: !waiting}
}

func (restartServices) cleanUp(in *inputs, open openRepairs) []Action {
	var actions []Action
	for _, node := range in.Inside.Nodes.Value {
		if repair, marked := node.Annotations[v1alpha1.AnnotationRemediation]; marked &&
			(!open.isAt(repair, v1alpha1.StepRestartServices) || restartsAgain(open[repair])) {
			actions = append(actions, Action{Verb: WithdrawRestart, Node: node.Name})
		}
	}
	return actions
}

// restartsAgain reports whether a second restart is pending. Our annotation on the node then belongs to the first restart.
func restartsAgain(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepPending && slices.ContainsFunc(r.Status.Steps, func(s v1alpha1.StepStatus) bool {
		return s.Kind == v1alpha1.StepRestartServices && s.StartedAt != nil
	})
}
