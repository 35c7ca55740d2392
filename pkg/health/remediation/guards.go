package remediation

import (
	"fmt"
	"slices"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// hold is why a step may not start. Its message says what would lift it.
type hold struct {
	reason, message string
}

func holdf(reason, format string, args ...any) *hold {
	return &hold{reason, fmt.Sprintf(format, args...)}
}

// A guard returns nil, or why a step may not start. It reads the snapshot, and never the Shoot's conditions, which
// thresholds delay.
type (
	shootGuard func(*facts) *hold
	nodeGuard  func(*scheduler, *target) *hold
)

type guards struct {
	// shoot guards hold every node.
	shoot []shootGuard
	// outage lists the shoot guards during which nodes cannot report, or we cannot see them. Every clock of a repair counts
	// from when the last of these stopped holding.
	outage []shootGuard
	// node guards apply whatever the step is. Step guards come after them, and may depend on the step.
	node, step []nodeGuard
}

// The first guard that holds gives the reason, so the widest come first.
var allGuards = guards{
	shoot:  []shootGuard{invalidConfiguration, templateNotFound, conflictingRemediator, paused, shootLifecycle, shootUnreachable, gardenUnreachable, meltdownProtection, controlPlaneDown},
	outage: []shootGuard{shootLifecycle, shootUnreachable, meltdownProtection, controlPlaneDown},
	node:   []nodeGuard{foreignRequest, excluded, preserved, maintenanceWindow, upgrade, minHealthy, shootFloor, stormCooldown, zoneOutage, controlPlaneQuorum},
	step:   []nodeGuard{autoPreservation, healthTimeout, replacementInProgress, maxConcurrent, rateLimited, leaseHeld, leaseRoleMissing, earlierRequest, zoneLacksMachines},
}

var (
	// faults are the holds that disable remediation until someone corrects a configuration.
	faults = []string{v1alpha1.ReasonInvalidConfiguration, v1alpha1.ReasonTemplateNotFound, v1alpha1.ReasonConflictingRemediator}
	// intended are the deliberate holds, such as a pause. They never make the condition False, however long they last.
	intended = []string{
		v1alpha1.ReasonPaused, v1alpha1.ReasonShootLifecycle, v1alpha1.ReasonExcluded, v1alpha1.ReasonPreserved,
		v1alpha1.ReasonMaintenanceWindow, v1alpha1.ReasonHealthTimeout, v1alpha1.ReasonLeaseHeld,
	}
	// skippedForRequests are the mass-failure holds, which do not apply to a repair that a person requested with the annotation.
	skippedForRequests = []string{v1alpha1.ReasonMinHealthy, v1alpha1.ReasonZoneOutage, v1alpha1.ReasonStormCooldown}
)

func firstShootHold(guards []shootGuard, f *facts) *hold {
	for _, guard := range guards {
		if held := guard(f); held != nil {
			return held
		}
	}
	return nil
}

func (s *scheduler) firstHold(guards []nodeGuard, t *target) *hold {
	for _, guard := range guards {
		if held := guard(s, t); held != nil && (t.status.RequestedStep == "" || !slices.Contains(skippedForRequests, held.reason)) {
			return held
		}
	}
	return nil
}
