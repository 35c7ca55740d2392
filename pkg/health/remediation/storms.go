package remediation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// A storm is a time in which too few nodes are healthy: of a policy, of a policy in one zone, or of the whole shoot. The last
// kind has no policy's name. The status keeps a storm after its end, so that stormCooldown can hold the nodes that it hit.

// ongoingStorms returns a storm for each limit that is violated now.
func (n *nodesByPolicy) ongoingStorms() []v1alpha1.Storm {
	var storms []v1alpha1.Storm
	// A shoot that only waits for new machines, as when it scales up, has had no failure to cool down from.
	if n.settings.Mode != v1alpha1.ModeDisabled && n.floor.healthy < n.floor.observed && limit(n.settings.Floor).missedBy(n.readyOfWanted()) {
		storms = append(storms, v1alpha1.Storm{})
	}
	for _, p := range n.policies {
		if len(p.pools) == 0 {
			continue
		}
		name := p.Name
		if p.Mode != n.settings.Mode {
			// Record a dry-run policy's storm under another name, so that it does not overwrite the storm of an enabled policy
			// with the same name.
			name += " (dry run)"
		}
		for _, zone := range append([]string{""}, slices.Sorted(maps.Keys(p.group.own.zones))...) {
			if short, _ := shortfall(append([]*policy{p}, p.healthBounds...), zone); short != nil {
				storms = append(storms, v1alpha1.Storm{Policy: name, Zone: zone, Pools: n.poolsOf(p.group)})
			}
		}
	}
	return storms
}

// poolsOf returns the Shoot's pools in which the group has nodes.
func (n *nodesByPolicy) poolsOf(g *policyGroup) []string {
	var pools []string
	for _, pool := range n.Shoot.Spec.Provider.Workers {
		if slices.ContainsFunc(g.policies, func(p *policy) bool { return p.pools[pool.Name] }) {
			pools = append(pools, pool.Name)
		}
	}
	return pools
}

// trackStorms returns the mass failures that are going on, and those for which a policy's cooldown may not have passed.
func trackStorms(n *nodesByPolicy) []v1alpha1.Storm {
	if !n.nodesRead() {
		return n.previous.Storms
	}
	candidates, policies := n.ongoingStorms(), n.policies
	if n.next != nil {
		candidates, policies = append(candidates, n.next.ongoingStorms()...), slices.Concat(policies, n.next.policies)
	}
	var cooldown time.Duration
	for _, p := range policies {
		if len(p.pools) > 0 {
			cooldown = max(cooldown, p.StormCooldown.Duration)
		}
	}
	var storms []v1alpha1.Storm
	for i, storm := range slices.Concat(candidates, n.previous.Storms) {
		if len(storms) == maxListed || slices.ContainsFunc(storms, func(s v1alpha1.Storm) bool { return s.Policy == storm.Policy && s.Zone == storm.Zone }) {
			continue
		}
		if i >= len(candidates) {
			storm.EndedAt = cmp.Or(n.notAhead(storm.EndedAt), &n.now)
		}
		if storm.EndedAt == nil || !n.time.Reached(storm.EndedAt.Add(cooldown)) {
			storms = append(storms, storm)
		}
	}
	slices.SortFunc(storms, func(a, b v1alpha1.Storm) int {
		return cmp.Or(cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Zone, b.Zone))
	})
	return storms
}

// stormHit reports whether the node was in the part of the shoot that had the storm, even if the node has another policy now.
func (n *nodesByPolicy) stormHit(storm v1alpha1.Storm, t *target) bool {
	if storm.Zone != "" && storm.Zone != zoneOf(t.node) {
		return false
	}
	return storm.Policy == t.policy.Name || slices.Contains(storm.Pools, poolName(t.node, nil)) || len(storm.Pools) == 0 && n.nameMayMean(storm.Policy, t.group)
}
