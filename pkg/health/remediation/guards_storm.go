package remediation

import (
	"cmp"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func minHealthy(s *scheduler, t *target) *hold {
	p, count := shortfall(s.binding(t, healthLimit), "")
	if p == nil {
		return nil
	}
	return holdf(reason.MinHealthy, "%d of %d nodes are healthy and policy %q needs %d", count.healthy, count.observed, p.Name, p.limit().needs(count))
}

// shootFloor holds every node while too few of the whole shoot's nodes are ready. It does not depend on how the policies divide
// the shoot, and counts nodes that have already been removed as not ready.
func shootFloor(s *scheduler, _ *target) *hold {
	count, floor := s.readyOfWanted(), limit(s.settings.Floor)
	if !floor.missedBy(count) {
		return nil
	}
	return holdf(reason.MinHealthy, "%d of the %d nodes that the shoot should have are ready, and %d must be",
		count.healthy, count.observed, floor.needs(count))
}

func zoneOutage(s *scheduler, t *target) *hold {
	zone := zoneOf(t.node)
	p, count := shortfall(s.binding(t, healthLimit), zone)
	if zone == "" || p == nil {
		return nil
	}
	return holdf(reason.ZoneOutage, "%d of %d nodes in zone %q are healthy and policy %q needs %d",
		count.healthy, count.observed, zone, p.Name, p.limit().needs(count))
}

// stormCooldown holds the nodes that are still down after a mass failure, or after an outage that may have hidden one. They are
// likely to return, as the others did.
func stormCooldown(s *scheduler, t *target) *hold {
	var ended time.Time
	for _, storm := range s.storms {
		if storm.EndedAt != nil && storm.EndedAt.After(ended) && s.stormHit(storm, t) {
			ended = storm.EndedAt.Time
		}
	}
	why := "too few nodes were healthy a moment ago"
	if s.outage != nil && s.outage.CooldownSince != nil && s.outage.CooldownSince.After(ended) {
		ended, why = s.outage.CooldownSince.Time, "the nodes' health was not known for a while, and many may have failed then"
	}
	until := ended.Add(t.policy.StormCooldown.Duration)
	if ended.IsZero() || s.time.Reached(until) {
		return nil
	}
	return holdf(reason.StormCooldown, "%s, so it waits until %s", why, clockTime(until))
}

// limit is a minHealthy or a maxUnhealthy.
type limit config.Floor

func (p *policy) limit() limit {
	return limit{MinHealthy: p.MinHealthy, MaxUnhealthy: p.MaxUnhealthy}
}

func (l limit) isPercentage() bool {
	return cmp.Or(l.MaxUnhealthy, l.MinHealthy).Type == intstr.String
}

// needs is how many of the nodes must be healthy. A percentage always tolerates one, or a pool of one or two nodes could
// never be repaired.
func (l limit) needs(count nodeCount) int {
	needed := scaled(cmp.Or(l.MaxUnhealthy, l.MinHealthy), count.observed)
	if l.MaxUnhealthy != nil {
		needed = count.observed - needed
	}
	if l.isPercentage() {
		return min(needed, count.observed-1)
	}
	return needed
}

func (l limit) missedBy(count nodeCount) bool {
	return count.healthy < count.observed && count.healthy < l.needs(count)
}

func scaled(amount *intstr.IntOrString, total int) int {
	// Validation has refused whatever could fail here.
	value, _ := intstr.GetScaledValueFromIntOrPercent(amount, total, true)
	return value
}

// shortfall returns the first of the policies whose limit is violated in the zone, or in all zones for "", and the count that
// violates it. It returns nil if there is none. The first policy is the nodes' own, and the others are those that also bind them.
func shortfall(policies []*policy, zone string) (*policy, nodeCount) {
	for i, p := range policies {
		own, withSpared := p.group.counts(zone)
		switch {
		case zone != "" && !p.limit().isPercentage():
			// An absolute number applies to all of the policy's nodes together, and never to one zone.
		case i == 0 && p.limit().missedBy(own):
			return p, own
		case p.limit().missedBy(withSpared):
			return p, withSpared
		}
	}
	return nil, nodeCount{}
}

func (n *nodesByPolicy) addToFloor(node *snapshot.Node, machine *machinev1alpha1.Machine) {
	_, unreachable := n.unreachable(node)
	ready := node.Is(corev1.NodeReady) && !unreachable
	if n.machines.leaving(node, machine) || joining(machine) && !ready {
		return
	}
	n.floor.count(ready)
	if !node.ManagedByMCM() {
		n.unmanaged++
	}
}

// readyOfWanted counts the ready nodes against the machines that are wanted, so that a node that has been removed, and
// whose replacement has not joined, still counts as not ready.
func (n *nodesByPolicy) readyOfWanted() nodeCount {
	wanted := n.unmanaged - n.machines.preserved
	for _, deployment := range n.MachineDeployments.Value {
		if deployment.DeletionTimestamp == nil {
			wanted += int(deployment.Spec.Replicas)
		}
	}
	return nodeCount{observed: max(wanted, n.floor.observed), healthy: n.floor.healthy}
}
