package remediation

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// What cleans up after a template step.
const (
	// StopRequest tells a remediator to give up.
	StopRequest Verb = "stopRequest"
	// DeleteRequest deletes the object that we created for a remediator.
	DeleteRequest Verb = "deleteRequest"
	// ReleaseLease deletes our medik8s Lease for the node.
	ReleaseLease Verb = "releaseLease"
)

// RenewLease extends our medik8s Lease for the node, after an outage has started the step's timeout anew.
const RenewLease Verb = "renewLease"

// template takes the node's medik8s Lease, and creates a request for a remediator from a template in the shoot.
type template struct{}

func (template) effect(*snapshot.Node) Effect {
	return Effect{Description: "The policy's remediator gets the node. It may reboot or remove it."}
}

func (template) obstacle(in *inputs, _ *target, step v1alpha1.Step) *hold {
	if problem := in.Inside.Medik8s.Value.Unusable[*step.Template]; problem != "" {
		return holdf(reason.TemplateNotFound, "%s %q, which the repair began with, %s", step.Template.Kind, step.Template.Name, problem)
	}
	return nil
}

func (template) observe(in *inputs, t *target) progress {
	request := in.requests.ofCurrentStep(t.repair)
	if request == nil {
		return progress{}
	}
	return progress{started: true, done: request.Succeeded == corev1.ConditionTrue, failed: request.Succeeded == corev1.ConditionFalse, message: request.Message}
}

func (template) cleanUp(in *inputs, open openRepairs) []Action {
	if in.Inside.Medik8s.Err != nil {
		return nil
	}
	var actions []Action
	needsLease := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(open)) {
		if repair := open[name]; open.isAt(name, v1alpha1.StepTemplate) {
			needsLease[repair.Spec.NodeName] = true
			if in.outlastsLease(repair) {
				actions = append(actions, Action{Verb: RenewLease, Node: repair.Spec.NodeName, Repair: repair})
			}
		}
	}
	for _, request := range in.Inside.Medik8s.Value.Requests {
		if request.Repair == "" {
			continue
		}
		needsLease[request.Node] = true
		switch repair := open[request.Repair]; {
		case request.Deleting, awaitsDeletion(request) && snapshot.Named(in.Inside.Nodes.Value, request.Node) == nil:
		case repair == nil:
			actions = append(actions, Action{Verb: DeleteRequest, Node: request.Node, Request: request})
		case request.Stopped, request.Succeeded == corev1.ConditionTrue:
		case !open.isAt(request.Repair, v1alpha1.StepTemplate) || !request.Answers(currentSpec(repair).Template):
			actions = append(actions, Action{Verb: StopRequest, Node: request.Node, Request: request})
		}
	}
	leases := in.Inside.Leases.Value.Maintenance
	for _, node := range slices.Sorted(maps.Keys(leases)) {
		if in.mustRelease(node) && !needsLease[node] {
			actions = append(actions, Action{Verb: ReleaseLease, Node: node})
		}
	}
	return actions
}

// outlastsLease reports whether the repair's step would still run when our Lease for its node has expired.
func (in *inputs) outlastsLease(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepRunning && in.mustRelease(r.Spec.NodeName) &&
		in.Inside.Leases.Value.Maintenance[r.Spec.NodeName].Expires.Before(in.endOf(timeoutOf(r)))
}

// awaitsDeletion reports whether the remediator has yet to finish removing the node for good.
func awaitsDeletion(request snapshot.Request) bool {
	return request.NodeDeletionExpected && request.Succeeded != corev1.ConditionTrue && request.Succeeded != corev1.ConditionFalse
}

// requestIndex finds the remediators' requests: ours by the name of their repair, and everyone's by that of their node.
type requestIndex struct {
	byRepair, byNode map[string][]snapshot.Request
}

func newRequestIndex(s *snapshot.Snapshot) requestIndex {
	index := requestIndex{map[string][]snapshot.Request{}, map[string][]snapshot.Request{}}
	for _, request := range s.Inside.Medik8s.Value.Requests {
		index.byNode[request.Node] = append(index.byNode[request.Node], request)
		index.byRepair[request.Repair] = append(index.byRepair[request.Repair], request)
	}
	return index
}

// ofCurrentStep returns the request that the repair's current step created, or nil.
func (index requestIndex) ofCurrentStep(r *v1alpha1.NodeRemediation) *snapshot.Request {
	requests := index.byRepair[r.Name]
	if i := slices.IndexFunc(requests, func(q snapshot.Request) bool { return q.Answers(currentSpec(r).Template) }); i >= 0 {
		return &requests[i]
	}
	return nil
}

// hasRequests reports whether the repair has a request or a Lease in the shoot. If those cannot be read, it assumes so.
func (in *inputs) hasRequests(r *v1alpha1.NodeRemediation) bool {
	usedTemplate := slices.ContainsFunc(r.Status.Steps, func(s v1alpha1.StepStatus) bool {
		return s.Kind == v1alpha1.StepTemplate && s.State != v1alpha1.StepSkipped
	})
	return usedTemplate && (in.Inside.Medik8s.Err != nil || len(in.requests.byRepair[r.Name]) > 0 || in.mustRelease(r.Spec.NodeName))
}

// mustRelease reports whether we hold the node's Lease and may delete it. If we lack the right to delete the Lease, it expires by
// itself.
func (in *inputs) mustRelease(node string) bool {
	return in.Inside.Leases.Value.Maintenance[node].Holder == snapshot.LeaseHolder && !in.Inside.Medik8s.Value.LeaseRoleMissing
}
