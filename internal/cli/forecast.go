package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// forecast works out what a request would do: for an operator with the controller's own code, and for an owner from their report.
// Without a step it takes the policy's first. It refuses a request that the controller would not act on, because the annotation
// would stay on the Node and could start a repair much later.
func (site *repairSite) forecast(name string, step v1alpha1.StepKind) (*view.Request, error) {
	node, reported := snapshot.Named(site.Inside.Nodes.Value, name), cmp.Or(site.Previous().Remediation, &v1alpha1.RemediationStatus{})
	if node == nil {
		names := lo.Map(site.Inside.Nodes.Value, func(n *snapshot.Node, _ int) string { return n.Name })
		return nil, fmt.Errorf("there is no node %q; the shoot has: %s", name, cmp.Or(text.Enumerate(names, ", "), "none"))
	}
	if reported.Phase == v1alpha1.PhaseDisabled || reported.Reason == string(v1alpha1.ModeDryRun) {
		return nil, errors.New("nothing is repaired in this shoot. " + reported.Message)
	}
	policy, kinds, err := site.policyOf(node)
	if err != nil {
		return nil, err
	}
	if step = cmp.Or(step, kinds[0]); !slices.Contains(kinds, step) {
		return nil, site.adviseIfAssumed(fmt.Errorf("%q is no step of the node's policy %q, which has %s", step, policy, kinds), name)
	}
	if earlier, asked := node.Annotations[v1alpha1.AnnotationRepair]; asked && earlier != string(step) {
		return nil, fmt.Errorf("someone has already asked for %q on this node; to withdraw that: %s", earlier, withdrawal(name))
	}

	request := &view.Request{Shoot: query.DisplayName(site.Shoot), Node: node, Policy: policy, Step: step}
	request.Later, request.Effect = kinds[slices.Index(kinds, step)+1:], remediation.EffectOf(step, node)
	if reported.Reason != "" {
		request.Holds = []view.Hold{{Reason: reported.Reason, Message: reported.Message}}
	}
	if site.byOwner {
		site.addReported(request, reported)
		return request, nil
	}
	if err := cmp.Or(site.Inside.Leases.Err, site.Inside.OtherRemediators.Err, site.Inside.Medik8s.Err); err != nil {
		request.Unknown = site.inside.Advise(err).Error()
		return request, nil
	}
	status, ends := site.decideWith(node, step)
	request.Ends = ends
	switch {
	case status.State == v1alpha1.NodeHeld && status.Reason != reported.Reason:
		request.Holds = append(request.Holds, view.Hold{Reason: status.Reason, Message: status.Message})
	case status.State != v1alpha1.NodeHeld && (status.State != v1alpha1.NodeDue || status.Step != step):
		request.Instead = status.Message
	}
	return request, nil
}

// addReported adds what the owner's report says of the node. The controller's code cannot be run without the Machines.
func (site *repairSite) addReported(request *view.Request, reported *v1alpha1.RemediationStatus) {
	request.Unknown = "Only the holds in the shoot's report can be shown. The request may meet others, or none: then it starts at once."
	status, _ := listedNode(reported, request.Node)
	// A hold that a request ignores would promise a wait where the machine may go at once.
	ignored := reason.Of(status.Reason).MassFailure ||
		status.Reason == reason.MaintenanceWindow || status.Reason == reason.NoRuleMatches
	if status.State == v1alpha1.NodeHeld && status.Reason != reported.Reason && !ignored {
		request.Holds = append(request.Holds, view.Hold{Reason: status.Reason, Message: status.Message})
	}
	// An open repair ends for a new request, unless it is carrying that out already.
	_, asked := request.Node.Annotations[v1alpha1.AnnotationRepair]
	for _, r := range site.Repairs.Value {
		isOurs := asked && r.Spec.RequestedStep == request.Step || remediation.Answers(r, request.Step)
		if r.Spec.NodeUID == request.Node.UID && !r.Finished() && !isOurs {
			request.Ends = r.Name
		}
	}
}

// policyOf returns the name of the node's policy and its kinds of step, if that policy repairs nodes.
func (site *repairSite) policyOf(node *snapshot.Node) (name string, kinds []v1alpha1.StepKind, err error) {
	policy, found := lo.Find(site.settings.Policies, func(p config.Policy) bool { return p.Selects(node) })
	if !found {
		return "", nil, site.adviseIfAssumed(fmt.Errorf("no policy selects node %q, so it is never repaired", node.Name), node.Name)
	}
	if policy.Mode != v1alpha1.ModeEnabled {
		return "", nil, fmt.Errorf("node %q is not repaired, because its policy %q has the mode %s", node.Name, policy.Name, policy.Mode)
	}
	return policy.Name, lo.Map(policy.Steps, func(step v1alpha1.Step, _ int) v1alpha1.StepKind { return step.Kind() }), nil
}

// adviseIfAssumed adds advice to an error that may only be due to our having assumed the operator's default configuration.
func (site *repairSite) adviseIfAssumed(err error, node string) error {
	if !site.assumed {
		return err
	}
	return fmt.Errorf("%w; if the operator's policies differ, give them with --config, or run: %s",
		err, text.Command("kubectl", "annotate", "node", node, v1alpha1.AnnotationRepair+"=STEP"))
}

// decideWith returns the status that the controller would give the node if it had the annotation. If an open repair would end to
// make way for the request, decideWith also returns that repair's name, and the status is the one after its end.
func (site *repairSite) decideWith(node *snapshot.Node, step v1alpha1.StepKind) (status v1alpha1.NodeStatus, ends string) {
	supposed, annotated, state := *site.Snapshot, *node, *node.NodeState
	state.Annotations = map[string]string{v1alpha1.AnnotationRepair: string(step)}
	maps.Copy(state.Annotations, node.Annotations)
	annotated.NodeState = &state
	supposed.Inside.Nodes.Value = slices.Clone(supposed.Inside.Nodes.Value)
	supposed.Inside.Nodes.Value[slices.Index(supposed.Inside.Nodes.Value, node)] = &annotated

	plan := remediation.Decide(&supposed, site.settings, deadline.New(site.now))
	if i := slices.IndexFunc(plan.Actions, func(a remediation.Action) bool {
		return a.Verb == remediation.Record && a.Repair.Spec.NodeUID == node.UID && a.Repair.Finished()
	}); i >= 0 {
		ends, supposed.Repairs.Value = plan.Actions[i].Repair.Name, slices.Clone(supposed.Repairs.Value)
		supposed.Repairs.Value[slices.Index(supposed.Repairs.Value, snapshot.Named(supposed.Repairs.Value, ends))] = plan.Actions[i].Repair
		plan = remediation.Decide(&supposed, site.settings, deadline.New(site.now))
	}
	status, listed := listedNode(plan.Status, node)
	if !listed {
		status.Message = "The node is joining or being removed, so it is left to machine-controller-manager."
	}
	return status, ends
}

func listedNode(status *v1alpha1.RemediationStatus, node *snapshot.Node) (v1alpha1.NodeStatus, bool) {
	return lo.Find(lo.FromPtr(status).Nodes, func(n v1alpha1.NodeStatus) bool { return n.UID == node.UID })
}
