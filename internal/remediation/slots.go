package remediation

import machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

// slot is something of which a limit allows only so many at a time. One of its first four fields is set.
type slot struct {
	// repairIn is taken by every repair of the policy, and firstStartIn by those that have yet to do anything.
	repairIn, firstStartIn *group
	replacementIn          *machinev1alpha1.MachineDeployment
	controlPlane           bool
	// forDryRun selects the list in which dry runs count too. They stand in no real repair's way.
	forDryRun bool
}

// claim takes the slots that the patient's repair needs.
func (p *planner) claim(pt *patient) {
	slots := []slot{{repairIn: pt.group}}
	if pt.repair == nil || lastStarted(pt.repair) < 0 {
		slots = append(slots, slot{firstStartIn: pt.group})
	}
	if pt.replacing() {
		slots = append(slots, slot{replacementIn: p.fleet.deploymentOf(pt.machine)})
	}
	if pt.runsControlPlane() {
		slots = append(slots, slot{controlPlane: true})
	}
	for _, s := range slots {
		if !pt.status.DryRun {
			p.claims[s] = append(p.claims[s], pt)
		}
		s.forDryRun = true
		p.claims[s] = append(p.claims[s], pt)
	}
}

// ahead returns those who have taken the slot before the patient.
func (p *planner) ahead(pt *patient, s slot) []*patient {
	s.forDryRun = pt.status.DryRun
	return p.claims[s]
}
