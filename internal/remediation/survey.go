package remediation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const labelControlPlane = "node-role.kubernetes.io/control-plane"

// patient is a node that is unhealthy or under repair.
type patient struct {
	// node is nil if it is gone or could not be read.
	node *snapshot.Node
	// machine is nil unless exactly one Machine has the node.
	machine *machinev1alpha1.Machine
	// group is nil if no policy selects the node.
	group *group
	// symptom is nil if the node matches no rule of its policy.
	symptom *symptom
	// repair is the open one, if there is one.
	repair   *v1alpha1.NodeRemediation
	previous *v1alpha1.NodeStatus
	// history is the repair's steps up to and including the one that is to start.
	history []v1alpha1.StepStatus
	// dismissed is true once the repair's remediators have nothing more to do.
	dismissed bool
	// status has no state until the patient has been decided on.
	status v1alpha1.NodeStatus
}

// group is the nodes of one policy.
type group struct {
	*settings.Policy
	// tally and zones are for the guards, to which a node that is not ready is not healthy, whatever the policy says.
	tally
	// unmatched counts the nodes that match no rule and have no repair.
	unmatched int
	zones     map[string]*tally
	pools     map[string]bool
	// starts are when the policy's repairs of the last hour first did something.
	starts []time.Time
}

type tally struct{ observed, healthy int }

func (t *tally) count(healthy bool) {
	t.observed++
	if healthy {
		t.healthy++
	}
}

// survey gives each node to its policy, counts the healthy ones, and makes patients of the others.
func (p *planner) survey() {
	for i := range p.settings.Policies {
		p.groups = append(p.groups, &group{Policy: &p.settings.Policies[i], zones: map[string]*tally{}, pools: map[string]bool{}})
	}
	open := map[types.UID]*v1alpha1.NodeRemediation{}
	p.cured = map[types.UID][]*v1alpha1.NodeRemediation{}
	for _, repair := range p.Repairs.Value {
		if g, began := p.groupNamed(repair.Spec.Policy), firstStart(repair); g != nil && began != nil && began.Add(time.Hour).After(p.time.Now()) {
			g.starts = append(g.starts, began.Time)
		}
		switch {
		case repair.Status.Phase == v1alpha1.RepairSucceeded:
			p.cured[repair.Spec.NodeUID] = append(p.cured[repair.Spec.NodeUID], repair)
		case repair.Finished():
		case open[repair.Spec.NodeUID] != nil:
			p.finish(repair.DeepCopy(), v1alpha1.RepairAborted, "Another repair of the same node is open.")
		default:
			open[repair.Spec.NodeUID] = repair
		}
	}
	for _, g := range p.groups {
		slices.SortFunc(g.starts, time.Time.Compare)
	}
	previous := map[string]*v1alpha1.NodeStatus{}
	for i := range p.previous.Nodes {
		previous[p.previous.Nodes[i].Name] = &p.previous.Nodes[i]
	}

	if p.nodesRead() {
		for _, node := range p.Inside.Nodes.Value {
			p.examine(node, open[node.UID], previous[node.Name])
			delete(open, node.UID)
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(open)) {
		repair := open[uid]
		pt := p.admit(repair.Spec.NodeName, uid, p.groupNamed(repair.Spec.Policy), repair, previous[repair.Spec.NodeName])
		if pt.group != nil && p.nodesRead() {
			pt.group.count(false)
		}
		delete(previous, repair.Spec.NodeName)
	}
	if !p.nodesRead() && !p.Hibernated() && p.settings.Mode != v1alpha1.ModeDisabled {
		// The nodes that were unhealthy when last seen stay in sight.
		for _, name := range slices.Sorted(maps.Keys(previous)) {
			last := previous[name]
			pt := p.admit(name, last.UID, p.groupNamed(last.Policy), nil, last)
			pt.status.Since, pt.status.Symptom = last.Since, last.Symptom
		}
	}
}

func (p *planner) nodesRead() bool {
	return p.Inside.Nodes.Err == nil
}

func (p *planner) examine(node *snapshot.Node, repair *v1alpha1.NodeRemediation, previous *v1alpha1.NodeStatus) {
	if previous != nil && previous.UID != "" && previous.UID != node.UID {
		previous = nil
	}
	var (
		g       = p.groupOf(node)
		machine *machinev1alpha1.Machine
		found   *symptom
	)
	if g != nil {
		found = p.diagnose(node, g.UnhealthyConditions, previous, repair)
	}
	if found != nil || repair != nil || p.fleet.inFlux {
		machine = p.fleet.machineOf(node.Name)
	}
	unmatched, mcms := found == nil && repair == nil, p.fleet.leaving(node, machine) || joining(machine)
	healthy := unmatched && node.Is(corev1.NodeReady)
	if _, runsControlPlane := node.Labels[labelControlPlane]; runsControlPlane {
		p.controlPlane.count(healthy && !mcms)
	}
	if repair == nil && (mcms || g == nil || g.Mode == v1alpha1.ModeDisabled) {
		return
	}
	if g != nil {
		g.count(healthy)
		zone := zoneOf(node)
		if g.zones[zone] == nil {
			g.zones[zone] = &tally{}
		}
		g.zones[zone].count(healthy)
		g.pools[poolName(node, nil)] = true
	}
	if unmatched {
		g.unmatched++
		return
	}
	pt := p.admit(node.Name, node.UID, g, repair, previous)
	pt.node, pt.machine, pt.symptom = node, machine, found
	if found != nil {
		pt.status.Since, pt.status.Symptom = found.since, found.String()
	}
	pt.status.MCMDeadline = p.mcmDeadline(pt)
}

func (p *planner) admit(name string, uid types.UID, g *group, repair *v1alpha1.NodeRemediation, previous *v1alpha1.NodeStatus) *patient {
	pt := &patient{group: g, repair: repair, previous: previous, status: v1alpha1.NodeStatus{Name: name, UID: uid}}
	if g != nil {
		pt.status.Policy, pt.status.DryRun = g.Name, g.Mode == v1alpha1.ModeDryRun && repair == nil
	}
	if repair != nil {
		pt.status.Policy = cmp.Or(pt.status.Policy, repair.Spec.Policy)
		pt.status.Remediation, pt.status.Since = repair.Name, repair.Spec.UnhealthySince
	}
	if !p.nodesRead() && previous != nil {
		pt.status.MCMDeadline = previous.MCMDeadline
	}
	p.patients = append(p.patients, pt)
	return pt
}

func (p *planner) groupOf(node *snapshot.Node) *group {
	return p.findGroup(func(g *group) bool { return g.Selects(node) })
}

func (p *planner) groupNamed(name string) *group {
	return p.findGroup(func(g *group) bool { return g.Name == name })
}

func (p *planner) findGroup(matches func(*group) bool) *group {
	if i := slices.IndexFunc(p.groups, matches); i >= 0 {
		return p.groups[i]
	}
	return nil
}

func zoneOf(node *snapshot.Node) string {
	return node.Labels[corev1.LabelTopologyZone]
}
