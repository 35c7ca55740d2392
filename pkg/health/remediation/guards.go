package remediation

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// hold is why a step may not start. Its message says what would lift it.
type hold struct {
	reason, message string
}

func holdf(reason, format string, args ...any) *hold {
	return &hold{reason: reason, message: fmt.Sprintf(format, args...)}
}

// A guard returns nil, or why a step may not start. It reads the snapshot, and never the Shoot's conditions, which
// thresholds delay. It asks time.Reached whether an instant has come, which also has the shoot judged again then.
type (
	shootGuard func(*inputs) *hold
	nodeGuard  func(*scheduler, *target) *hold
)

type guards struct {
	// shoot guards hold every node.
	shoot []shootGuard
	// node guards apply whatever the step is. Step guards come after them, and may depend on the step.
	node, step []nodeGuard
}

// The first guard that holds gives the reason, so the widest come first.
var allGuards = guards{
	shoot: []shootGuard{invalidConfiguration, templateNotFound, conflictingRemediator, paused, shootLifecycle,
		shootUnreachable, gardenUnreachable, writesFailing, meltdownProtection, controlPlaneDown},
	node: []nodeGuard{foreignRequest, excluded, preserved, maintenanceWindow, upgrade,
		minHealthy, shootFloor, stormCooldown, zoneOutage, controlPlaneQuorum},
	step: []nodeGuard{autoPreservation, healthTimeout, replacementInProgress, maxConcurrent, rateLimited,
		leaseHeld, leaseRoleMissing, earlierRequest, zoneLacksMachines},
}

// shootHolds returns the holds on the whole shoot, in the order of the guards.
func shootHolds(guards []shootGuard, in *inputs) []*hold {
	return lo.Compact(lo.Map(guards, func(guard shootGuard, _ int) *hold { return guard(in) }))
}

func (s *scheduler) firstHold(guards []nodeGuard, t *target) *hold {
	for _, guard := range guards {
		if held := guard(s, t); held != nil && (t.status.RequestedStep == "" || !reason.Of(held.reason).MassFailure) {
			return held
		}
	}
	return nil
}
