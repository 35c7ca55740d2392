package remediation

import (
	"cmp"
	"maps"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const labelControlPlane = "node-role.kubernetes.io/control-plane"

// target is a node that the status lists: it is unhealthy, has just recovered, is under repair, or has a repair request.
type target struct {
	// node is nil if it is gone or could not be read.
	node *snapshot.Node
	// machine is nil unless exactly one Machine has the node.
	machine *machinev1alpha1.Machine
	// policy and group are nil if no policy selects the node. A node that is gone can have a group without a policy.
	policy *policy
	group  *policyGroup
	// mode is the more cautious of two: the node's mode under the Extension's CareConfig, and under the Shoot's in the garden.
	mode v1alpha1.Mode
	// symptoms are the rules of its policy that the node matches, and symptom is the one that makes it due first, or nil.
	symptoms []symptom
	symptom  *symptom
	// repair is the node's open repair, or nil.
	repair   *v1alpha1.NodeRemediation
	previous *v1alpha1.NodeStatus
	// history is the repair's steps up to and including the one that is to start.
	history []v1alpha1.StepStatus
	// released is true once the repair needs nothing in the shoot any more, so that everything its steps have put there may be
	// cleaned up.
	released bool
	// status is what the ShootHealth will say about the node. Its State is empty until a phase has decided on the target.
	status v1alpha1.NodeStatus
}

// nodesByPolicy is the shoot's nodes, sorted into policies and counted.
type nodesByPolicy struct {
	*inputs
	// next is the same under the garden's CareConfig. It is nil unless that CareConfig differs from the Extension's.
	next *nodesByPolicy

	policies []*policy
	groups   map[string]*policyGroup
	targets  []*target
	byUID    map[types.UID]*target
	// reported has the counts for the status: the nodes that a policy looks after, and the healthy ones among them.
	reported nodeCount
	// floor counts the nodes that are not being removed, whatever their policy, and unmanaged those of them that belong to no
	// MachineDeployment.
	floor     nodeCount
	unmanaged int
	// controlPlane counts the nodes that run a control plane.
	controlPlane nodeCount
	// refusals say why repair annotations cannot be followed or have lapsed, and clearRefused removes those that the mode
	// lets us remove.
	refusals     []string
	clearRefused []Action

	// starts are the repairs whose first step started in the last hour.
	starts []start
	// succeeded are the repairs that succeeded, by node.
	succeeded map[types.UID][]*v1alpha1.NodeRemediation
	// duplicates are the extra open repairs of nodes that have more than one.
	duplicates []*v1alpha1.NodeRemediation
	// vacant and groupsByDeployment are filled when they are first needed.
	vacant             map[place]vacancy
	groupsByDeployment [limitKinds]map[string][]*policyGroup
}

// sortNodes assigns each node to its policy, counts the healthy nodes, and makes targets of the others.
func sortNodes(in *inputs, next *nodesByPolicy) *nodesByPolicy {
	n := &nodesByPolicy{inputs: in, next: next, groups: map[string]*policyGroup{}, byUID: map[types.UID]*target{}}
	n.addPolicies()
	open := n.addRepairs()
	// Some clouds give a new node the name of the one that it replaces, and then both can be listed.
	type identity struct {
		name string
		uid  types.UID
	}
	previous := map[identity]*v1alpha1.NodeStatus{}
	for i, last := range n.previous.Nodes {
		previous[identity{last.Name, last.UID}] = &n.previous.Nodes[i]
	}
	lastOf := func(name string, uid types.UID) *v1alpha1.NodeStatus {
		return cmp.Or(previous[identity{name, uid}], previous[identity{name, ""}])
	}

	if n.nodesRead() {
		for _, node := range n.Inside.Nodes.Value {
			n.addNode(node, open[node.UID], lastOf(node.Name, node.UID))
			delete(open, node.UID)
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(open)) {
		repair := open[uid]
		t := &target{repair: repair, previous: lastOf(repair.Spec.NodeName, uid), group: n.groups[repair.Spec.Policy]}
		n.addTarget(t, repair.Spec.NodeName, uid)
		if n.nodesRead() {
			n.addGoneNode(t)
		}
	}
	if !n.nodesRead() && !n.Hibernated() && n.settings.Mode != v1alpha1.ModeDisabled {
		// The nodes that were unhealthy when last seen stay listed.
		for i, last := range n.previous.Nodes {
			if open[last.UID] == nil {
				n.addTarget(&target{previous: &n.previous.Nodes[i], group: n.groups[last.Policy]}, last.Name, last.UID)
			}
		}
	}
	return n
}

// addRepairs sorts the records, and returns the open ones by node.
func (n *nodesByPolicy) addRepairs() map[types.UID]*v1alpha1.NodeRemediation {
	open := map[types.UID]*v1alpha1.NodeRemediation{}
	n.succeeded = map[types.UID][]*v1alpha1.NodeRemediation{}
	for _, repair := range n.Repairs.Value {
		if began := firstStart(repair); began != nil && began.Add(rateWindow).After(n.time.Now()) {
			n.starts = append(n.starts, start{began.Time, repair})
		}
		switch {
		case repair.Status.Phase == v1alpha1.RepairSucceeded:
			n.succeeded[repair.Spec.NodeUID] = append(n.succeeded[repair.Spec.NodeUID], repair)
		case repair.Finished():
		case open[repair.Spec.NodeUID] != nil:
			n.duplicates = append(n.duplicates, repair)
		default:
			open[repair.Spec.NodeUID] = repair
		}
	}
	return open
}

// addNode runs for every node of every evaluation, so a healthy one must cost no allocation and no look-up of a Machine.
func (n *nodesByPolicy) addNode(node *snapshot.Node, repair *v1alpha1.NodeRemediation, previous *v1alpha1.NodeStatus) {
	t := target{node: node, repair: repair, previous: previous, policy: n.policyOf(node), mode: n.settings.Mode}
	if t.policy != nil {
		t.group, t.mode = t.policy.group, t.policy.Mode
		n.diagnose(&t)
	}
	if n.next != nil {
		if other := n.next.policyOf(node); other != nil {
			t.mode = config.Cautious(t.mode, other.Mode)
		}
	}
	healthy := node.Is(corev1.NodeReady) && t.symptom == nil && t.status.HealthySince == nil && repair == nil
	_, annotated := requestOn(node)
	if !healthy || annotated || n.machines.anyChanging || n.machines.preserved > 0 {
		t.machine = n.machines.machineOf(node.Name)
	}
	leftToMCM := n.machines.leaving(node, t.machine) || joining(t.machine)
	preserved := node.Is(machinev1alpha1.NodePreserved) || t.machine != nil && machinePreserved(t.machine)

	if t.runsControlPlane() {
		// Count preserved nodes too: an etcd member that is kept broken for diagnosis is still missing from the quorum.
		n.controlPlane.count(healthy && !leftToMCM)
	}
	if !preserved {
		n.addToFloor(node, t.machine)
	}
	if repair == nil && leftToMCM {
		return
	}
	if annotated {
		n.readRequest(&t)
	}
	// A node under repair is always listed. Any other is listed if it has a request, or is unhealthy under both CareConfigs.
	listed := repair != nil || t.mode != v1alpha1.ModeDisabled &&
		(t.status.RequestedStep != "" || !healthy && (n.next == nil || n.next.byUID[node.UID] != nil))
	if t.policy != nil && !preserved {
		n.addToPolicies(&t, healthy)
		if listed || t.mode != v1alpha1.ModeDisabled {
			n.reported.count(healthy && !listed)
		}
	}
	if listed {
		n.addTarget(new(t), node.Name, node.UID)
	}
}

func (n *nodesByPolicy) addTarget(t *target, name string, uid types.UID) {
	status := &t.status
	status.Name, status.UID = name, uid
	if t.group != nil {
		status.Policy = t.group.name
	}
	if last := t.previous; last != nil && !n.nodesRead() {
		status.Symptom, status.Since, status.LastTransitionTime = last.Symptom, last.Since, last.LastTransitionTime
		status.NotReadySince, status.HealthySince, status.MCMDeadline = last.NotReadySince, last.HealthySince, last.MCMDeadline
		status.DryRun = last.DryRun
	}
	switch {
	case t.repair != nil:
		status.Policy, status.Remediation = cmp.Or(status.Policy, t.repair.Spec.Policy), t.repair.Name
		if status.Symptom == "" {
			status.Since = t.repair.Spec.UnhealthySince
		}
	case t.node != nil:
		status.DryRun = t.mode == v1alpha1.ModeDryRun
		if status.Symptom == "" {
			status.Since = n.sinceWithoutSymptom(t)
		}
	}
	n.targets, n.byUID[uid] = append(n.targets, t), t
}

func zoneOf(node *snapshot.Node) string {
	return node.Labels[corev1.LabelTopologyZone]
}
