package remediation

import machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

// slot identifies a limit on how many repairs may do something at a time. Exactly one of its first four fields is set.
type slot struct {
	// A repairIn slot is taken by every repair of the policy, and a firstStartIn slot by those that have not started a step yet.
	repairIn, firstStartIn *policyGroup
	replacementIn          *machinev1alpha1.MachineDeployment
	controlPlane           bool
	// forDryRun selects the list that dry runs are checked against, which has both real repairs and dry runs. The list for real
	// repairs has no dry runs, so a dry run never makes a real repair wait.
	forDryRun bool
}

// slots lists who has taken each slot: the targets that are under repair, and those that are due.
type slots map[slot][]*target

// take takes the slots that the target's repair needs.
func (taken slots) take(n *nodesByPolicy, t *target) {
	var needed []slot
	for _, g := range n.groups {
		if n.binds(g, t, slotLimit) || t.repair != nil && n.countsFor(t.repair, g, slotLimit) {
			needed = append(needed, slot{repairIn: g})
		}
		if (t.repair == nil || lastStarted(t.repair) < 0) && n.binds(g, t, hourlyLimit) {
			needed = append(needed, slot{firstStartIn: g})
		}
	}
	if t.replacing() {
		needed = append(needed, slot{replacementIn: n.machines.deploymentOf(t.machine)})
	}
	if t.runsControlPlane() {
		needed = append(needed, slot{controlPlane: true})
	}
	for _, s := range needed {
		if !t.status.DryRun {
			taken[s] = append(taken[s], t)
		}
		s.forDryRun = true
		taken[s] = append(taken[s], t)
	}
}

// takenBefore returns the targets that have taken the slot before this one.
func (taken slots) takenBefore(t *target, s slot) []*target {
	s.forDryRun = t.status.DryRun
	return taken[s]
}
