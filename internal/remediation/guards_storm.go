package remediation

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func minHealthy(_ *planner, pt *patient) *hold {
	g := pt.group
	if !g.storming("") {
		return nil
	}
	return holdf(v1alpha1.ReasonMinHealthy, "%d of %d nodes are healthy and policy %q needs %d", g.healthy, g.observed, g.Name, g.needs(g.observed))
}

func zoneOutage(_ *planner, pt *patient) *hold {
	g, zone := pt.group, zoneOf(pt.node)
	if zone == "" || !g.storming(zone) {
		return nil
	}
	count := g.zones[zone]
	return holdf(v1alpha1.ReasonZoneOutage, "%d of %d nodes in zone %q are healthy and policy %q needs %d", count.healthy, count.observed, zone, g.Name, g.needs(count.observed))
}

// stormCooldown spares the stragglers of a mass failure, who are likely to come back as the others did.
func stormCooldown(p *planner, pt *patient) *hold {
	for _, storm := range p.status.Storms {
		if storm.EndedAt != nil && storm.Policy == pt.group.Name && (storm.Zone == "" || storm.Zone == zoneOf(pt.node)) {
			return holdf(v1alpha1.ReasonStormCooldown, "too few nodes of policy %q were healthy a moment ago, so it waits until %s",
				storm.Policy, clockTime(storm.EndedAt.Add(pt.group.StormCooldown.Duration)))
		}
	}
	return nil
}

// storming reports whether too few of the policy's nodes are healthy: in the zone, or in all if it is empty.
func (g *group) storming(zone string) bool {
	count := &g.tally
	if zone != "" {
		if count = g.zones[zone]; count == nil || g.limit().Type == intstr.Int {
			return false
		}
	}
	return count.healthy < count.observed && count.healthy < g.needs(count.observed)
}

func (g *group) limit() *intstr.IntOrString {
	if g.MaxUnhealthy != nil {
		return g.MaxUnhealthy
	}
	return g.MinHealthy
}

// needs is how many of so many nodes must be healthy. A percentage always tolerates one, or a pool of one or two nodes
// could never be repaired.
func (g *group) needs(observed int) int {
	needed := scaled(g.limit(), observed)
	if g.MaxUnhealthy != nil {
		needed = observed - needed
	}
	if g.limit().Type == intstr.String {
		return min(needed, observed-1)
	}
	return needed
}

func scaled(amount *intstr.IntOrString, total int) int {
	// Validation has refused whatever could fail here.
	value, _ := intstr.GetScaledValueFromIntOrPercent(amount, total, true)
	return value
}

// trackStorms notes which storms go on, which have just ended, and which have cooled down.
func (p *planner) trackStorms() {
	if !p.nodesRead() {
		p.status.Storms = p.previous.Storms
		return
	}
	noted := map[v1alpha1.Storm]bool{}
	note := func(storm v1alpha1.Storm) {
		if key := (v1alpha1.Storm{Policy: storm.Policy, Zone: storm.Zone}); !noted[key] && len(noted) < maxListed {
			noted[key] = true
			p.status.Storms = append(p.status.Storms, storm)
		}
	}
	for _, g := range p.groups {
		for _, zone := range append([]string{""}, slices.Sorted(maps.Keys(g.zones))...) {
			if g.storming(zone) {
				note(v1alpha1.Storm{Policy: g.Name, Zone: zone})
			}
		}
	}

	earlier := slices.Clone(p.previous.Storms)
	for _, last := range p.previous.Nodes {
		// A status that lists no storms shows them in the nodes that it holds.
		if node := snapshot.Named(p.Inside.Nodes.Value, last.Name); node != nil && last.Reason == v1alpha1.ReasonMinHealthy {
			if g := p.groupOf(node); g != nil {
				earlier = append(earlier, v1alpha1.Storm{Policy: g.Name})
			}
		}
	}
	for _, storm := range earlier {
		if storm.EndedAt == nil || storm.EndedAt.After(p.now.Time) {
			storm.EndedAt = &p.now
		}
		if g := p.groupNamed(storm.Policy); g != nil && !p.time.Reached(storm.EndedAt.Add(g.StormCooldown.Duration)) {
			note(storm)
		}
	}
}
