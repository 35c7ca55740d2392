package remediation

import (
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// rateWindow is the period of maxPerHour.
const rateWindow = time.Hour

// policy is one entry of the settings, with the pools of the nodes that it has.
type policy struct {
	*config.Policy
	group *policyGroup
	pools map[string]bool
	// inherits says which limits the policy takes from the operator's, and so shares with the policy that comes after it.
	inherits [limitKinds]bool
	// healthBounds are the later policies whose minHealthy or maxUnhealthy also binds some of its nodes.
	healthBounds []*policy
}

// policyGroup is the nodes that share a policy's name, and with it its limits. An owner's policy is several entries of
// the settings if it inherits from several of the operator's.
type policyGroup struct {
	name     string
	policies []*policy
	// own counts the group's nodes. spared counts the nodes that the group selects, but that an earlier policy has taken
	// which has a more cautious mode or no health limit of its own.
	own, spared zonedCount
	// sharingSlots counts the nodes of earlier policies that use the group's maxConcurrent slots.
	sharingSlots int
}

type nodeCount struct{ observed, healthy int }

func (n *nodeCount) count(healthy bool) {
	n.observed++
	if healthy {
		n.healthy++
	}
}

// zonedCount counts nodes in total and for each zone.
type zonedCount struct {
	all   nodeCount
	zones map[string]*nodeCount
}

func (z *zonedCount) count(zone string, healthy bool) {
	z.all.count(healthy)
	inZone := z.zones[zone]
	if inZone == nil {
		if z.zones == nil {
			z.zones = map[string]*nodeCount{}
		}
		inZone = &nodeCount{}
		z.zones[zone] = inZone
	}
	inZone.count(healthy)
}

// in returns the count of the zone, or that of all zones for "".
func (z *zonedCount) in(zone string) nodeCount {
	if zone == "" {
		return z.all
	}
	return ptr.Deref(z.zones[zone], nodeCount{})
}

// counts returns the group's count without and with the spared nodes. Its limits apply to both, so that more caution
// in one pool lifts no hold on another.
func (g *policyGroup) counts(zone string) (own, withSpared nodeCount) {
	own, spared := g.own.in(zone), g.spared.in(zone)
	return own, nodeCount{own.observed + spared.observed, own.healthy + spared.healthy}
}

func (n *nodesByPolicy) addPolicies() {
	for i := range n.settings.Policies {
		entry := &n.settings.Policies[i]
		if n.groups[entry.Name] == nil {
			n.groups[entry.Name] = &policyGroup{name: entry.Name}
		}
		p := &policy{Policy: entry, group: n.groups[entry.Name], pools: map[string]bool{}, inherits: inheritedLimits(entry)}
		n.policies, p.group.policies = append(n.policies, p), append(p.group.policies, p)
	}
}

// addToPolicies counts the node for its own policy, and for each later policy that it is spared from.
func (n *nodesByPolicy) addToPolicies(t *target, healthy bool) {
	node, own, zone := t.node, t.policy, zoneOf(t.node)
	if own.Mode != v1alpha1.ModeDisabled {
		own.group.own.count(zone, healthy)
		own.pools[poolName(node, nil)] = true
	}
	bound := own.Mode == n.settings.Mode
	// A later policy judges a node that it binds by its own rules, as it would if the node were its own.
	healthy = healthy || bound && t.symptom != nil && t.symptom.rule.Type != corev1.NodeReady && t.repair == nil
	for p := n.sparedFrom(node, own, healthLimit); p != nil; p = n.sparedFrom(node, p, healthLimit) {
		p.group.spared.count(zone, healthy && n.looksHealthy(node, p.UnhealthyConditions))
		if bound && !slices.Contains(own.healthBounds, p) {
			own.healthBounds = append(own.healthBounds, p)
		}
	}
	for p := n.alsoBinding(node, own, slotLimit); p != nil; p = n.alsoBinding(node, p, slotLimit) {
		p.group.sharingSlots++
	}
}

// sparedFrom returns the next policy that counts the node against that limit, or nil. It is one that also binds the node, or
// one that selects it and has a less cautious mode than the given one.
func (n *nodesByPolicy) sparedFrom(node *snapshot.Node, own *policy, kind limitKind) *policy {
	if own.Mode == n.settings.Mode {
		return n.alsoBinding(node, own, kind)
	}
	later := n.policies[slices.Index(n.policies, own)+1:]
	return lo.FindOrElse(later, nil, func(p *policy) bool { return config.Cautious(p.Mode, own.Mode) != p.Mode && p.Selects(node) })
}

// groupsOf returns the groups that count the node against that limit.
func (n *nodesByPolicy) groupsOf(node *snapshot.Node, kind limitKind) []*policyGroup {
	var groups []*policyGroup
	for p := n.policyOf(node); p != nil; p = n.sparedFrom(node, p, kind) {
		groups = append(groups, p.group)
	}
	return groups
}

func (n *nodesByPolicy) policyOf(node *snapshot.Node) *policy {
	return lo.FindOrElse(n.policies, nil, func(p *policy) bool { return p.Selects(node) })
}

// start is when a repair's first step started.
type start struct {
	at     time.Time
	repair *v1alpha1.NodeRemediation
}

// countsFor reports whether the repair counts against that limit of the group. Policies get renamed, added and split, so it first
// looks at the groups that count the repair's node now, then at those of the other nodes of its MachineDeployment, and only then
// at the recorded policy name.
func (n *nodesByPolicy) countsFor(r *v1alpha1.NodeRemediation, g *policyGroup, kind limitKind) bool {
	if node := snapshot.Named(n.Inside.Nodes.Value, r.Spec.NodeName); node != nil {
		if groups := n.groupsOf(node, kind); len(groups) > 0 {
			return slices.Contains(groups, g)
		}
	}
	if r.Spec.Machine != nil {
		if groups := n.groupsIn(r.Spec.Machine.MachineDeployment, kind); len(groups) > 0 {
			return slices.Contains(groups, g)
		}
	}
	return n.nameMayMean(r.Spec.Policy, g) || n.groups[r.Spec.Policy].inheritsFrom(g, kind)
}

// nameMayMean reports whether a repair recorded under this policy name may belong to the group. It is false only if another group
// has that name, the name is not the default, and that group has a selector.
func (n *nodesByPolicy) nameMayMean(name string, g *policyGroup) bool {
	named := n.groups[name]
	return named == nil || named == g || name == v1alpha1.DefaultPolicyName || named.policies[0].NodeSelector.Size() == 0
}

// groupsIn returns the groups that count nodes of the MachineDeployment against that limit.
func (n *nodesByPolicy) groupsIn(deployment string, kind limitKind) []*policyGroup {
	if n.groupsByDeployment[kind] == nil {
		n.groupsByDeployment[kind] = map[string][]*policyGroup{}
		for _, node := range n.Inside.Nodes.Value {
			d := n.machines.deploymentOf(n.machines.machineOf(node.Name))
			for _, g := range n.groupsOf(node, kind) {
				if d != nil && !slices.Contains(n.groupsByDeployment[kind][d.Name], g) {
					n.groupsByDeployment[kind][d.Name] = append(n.groupsByDeployment[kind][d.Name], g)
				}
			}
		}
	}
	return n.groupsByDeployment[kind][deployment]
}

// addGoneNode counts a node that has been removed, and whose repair is still open, as unhealthy.
func (n *nodesByPolicy) addGoneNode(t *target) {
	n.reported.count(false)
	for _, g := range n.groups {
		switch {
		case !n.countsFor(t.repair, g, healthLimit):
		case g == t.group:
			g.own.all.count(false)
		default:
			g.spared.all.count(false)
		}
	}
}
