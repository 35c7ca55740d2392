package remediation

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// sweep takes back whatever we put in the shoot that no step needs any more. It goes by what it sees there, not by the
// repairs' records, so it also finds what a crash or a deleted record has left.
func (p *planner) sweep() {
	if !p.nodesRead() || p.Repairs.Err != nil {
		return
	}
	open := map[string]*patient{}
	for _, pt := range p.patients {
		if pt.repair != nil && intact(pt.repair) && !pt.dismissed {
			open[pt.repair.Name] = pt
		}
	}
	busyWith := func(repair string, kind v1alpha1.StepKind) bool {
		pt := open[repair]
		return pt != nil && current(pt.repair).Kind == kind && !ended(*current(pt.repair))
	}

	for _, node := range p.Inside.Nodes.Value {
		if repair, marked := node.Annotations[v1alpha1.AnnotationRemediation]; marked &&
			(!busyWith(repair, v1alpha1.StepRestartServices) || restartsAgain(open[repair].repair)) {
			p.actions = append(p.actions, Action{Verb: WithdrawRestart, Node: node.Name})
		}
	}
	if p.Inside.Medik8s.Err != nil {
		return
	}

	claimed := map[string]bool{}
	for name, pt := range open {
		if busyWith(name, v1alpha1.StepTemplate) {
			claimed[pt.status.Name] = true
		}
	}
	for _, request := range p.Inside.Medik8s.Value.Requests {
		if request.Repair == "" {
			continue
		}
		claimed[request.Name] = true
		switch pt := open[request.Repair]; {
		case request.Deleting, awaitsDeletion(request) && snapshot.Named(p.Inside.Nodes.Value, request.Name) == nil:
		case pt == nil:
			p.actions = append(p.actions, Action{Verb: DeleteRequest, Node: request.Name, Request: request})
		case request.Stopped, request.Succeeded == corev1.ConditionTrue:
		case !busyWith(request.Repair, v1alpha1.StepTemplate) || !request.Answers(currentSpec(pt.repair).Template):
			p.actions = append(p.actions, Action{Verb: StopRequest, Node: request.Name, Request: request})
		}
	}
	leases := p.Inside.Leases.Value.Maintenance
	for _, node := range slices.Sorted(maps.Keys(leases)) {
		if leases[node].Holder == snapshot.LeaseHolder && !claimed[node] {
			p.actions = append(p.actions, Action{Verb: ReleaseLease, Node: node})
		}
	}
}

// awaitsDeletion reports whether the remediator has yet to finish removing the node for good.
func awaitsDeletion(request snapshot.Request) bool {
	return request.NodeDeletionExpected && request.Succeeded != corev1.ConditionTrue && request.Succeeded != corev1.ConditionFalse
}

func (p *planner) indexRequests() {
	p.ownRequests, p.requestsOn = map[string][]snapshot.Request{}, map[string][]snapshot.Request{}
	for _, request := range p.Inside.Medik8s.Value.Requests {
		p.requestsOn[request.Name] = append(p.requestsOn[request.Name], request)
		if request.Repair != "" {
			p.ownRequests[request.Repair] = append(p.ownRequests[request.Repair], request)
		}
	}
}

// currentRequest returns the object that the repair's current step created for a remediator, or nil.
func (p *planner) currentRequest(r *v1alpha1.NodeRemediation) *snapshot.Request {
	requests := p.ownRequests[r.Name]
	if i := slices.IndexFunc(requests, func(q snapshot.Request) bool { return q.Answers(currentSpec(r).Template) }); i >= 0 {
		return &requests[i]
	}
	return nil
}

// hasRequests reports whether the repair has, or for all we can see may have, an object or a Lease in the shoot.
func (p *planner) hasRequests(r *v1alpha1.NodeRemediation) bool {
	if !slices.ContainsFunc(r.Status.Steps, func(s v1alpha1.StepStatus) bool {
		return s.Kind == v1alpha1.StepTemplate && s.State != v1alpha1.StepSkipped
	}) {
		return false
	}
	return p.Inside.Medik8s.Err != nil || p.Inside.Leases.Value.Maintenance[r.Spec.NodeName].Holder == snapshot.LeaseHolder ||
		len(p.ownRequests[r.Name]) > 0
}
