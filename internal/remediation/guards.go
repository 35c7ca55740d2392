package remediation

import (
	"fmt"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// hold is why a step may not start. Its message says what would lift it.
type hold struct {
	reason, message string
}

func holdf(reason, format string, args ...any) *hold {
	return &hold{reason, fmt.Sprintf(format, args...)}
}

// A guard returns nil, or why a step may not start. It reads facts, never conditions that a threshold has softened.
type guard func(*planner, *patient) *hold

type guards struct {
	// shoot guards get no patient. Those in outage also restart every node's clock when they end.
	shoot, outage []guard
	// node guards come before a step is chosen, and step guards after.
	node, step []guard
}

// The first guard that holds gives the reason, so the widest come first.
var allGuards = guards{
	shoot:  []guard{invalidConfiguration, templateNotFound, conflictingRemediator, paused, shootLifecycle, shootUnreachable, gardenUnreachable, meltdownProtection, controlPlaneDown},
	outage: []guard{shootLifecycle, shootUnreachable, meltdownProtection, controlPlaneDown},
	node:   []guard{foreignRequest, excluded, preserved, upgrade, minHealthy, stormCooldown, zoneOutage, controlPlaneQuorum},
	step:   []guard{autoPreservation, healthTimeout, replacementInProgress, maxConcurrent, rateLimited, leaseHeld, earlierRequest},
}

var (
	// faults disable remediation until someone mends them.
	faults = []string{v1alpha1.ReasonInvalidConfiguration, v1alpha1.ReasonTemplateNotFound, v1alpha1.ReasonConflictingRemediator}
	// outages are the reasons of the guards in allGuards.outage.
	outages = []string{v1alpha1.ReasonShootLifecycle, v1alpha1.ReasonShootUnreachable, v1alpha1.ReasonMeltdownProtection, v1alpha1.ReasonControlPlaneUnhealthy}
	// askedFor are the holds that someone wanted, and that page nobody however long they last.
	askedFor = []string{
		v1alpha1.ReasonPaused, v1alpha1.ReasonShootLifecycle, v1alpha1.ReasonExcluded, v1alpha1.ReasonPreserved,
		v1alpha1.ReasonHealthTimeout, v1alpha1.ReasonLeaseHeld,
	}
)

func firstHold(guards []guard, p *planner, pt *patient) *hold {
	if pt != nil && (pt.node == nil || pt.group == nil) {
		// Such a patient has no symptom, so nothing starts.
		return nil
	}
	for _, guard := range guards {
		if held := guard(p, pt); held != nil {
			return held
		}
	}
	return nil
}

// holdShoot runs the guards that hold every node, and notes when an outage begins and ends.
func (p *planner) holdShoot() {
	p.shootHold = firstHold(p.guards.shoot, p, nil)

	last := p.previous.Outage
	if slices.Contains(outages, p.previous.Reason) {
		last = &v1alpha1.Outage{Reason: p.previous.Reason}
	}
	if i := slices.IndexFunc(p.previous.Nodes, func(n v1alpha1.NodeStatus) bool { return slices.Contains(outages, n.Reason) }); i >= 0 {
		last = &v1alpha1.Outage{Reason: p.previous.Nodes[i].Reason}
	}
	switch held := firstHold(p.guards.outage, p, nil); {
	case held != nil:
		p.status.Outage = &v1alpha1.Outage{Reason: held.reason}
	case last != nil && (last.EndedAt == nil || last.EndedAt.After(p.now.Time)):
		p.status.Outage = &v1alpha1.Outage{Reason: last.Reason, EndedAt: &p.now}
	default:
		p.status.Outage = last
	}
}

func clockTime(t time.Time) string {
	return t.UTC().Format("Jan 2 15:04:05 MST")
}
