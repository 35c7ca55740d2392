package remediation

import (
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// healthTimeout respects an owner who has given a pool more patience than a policy that is not theirs.
func healthTimeout(p *planner, pt *patient) *hold {
	if !pt.replacing() || pt.byOwnersPolicy() {
		return nil
	}
	pool := poolName(pt.node, pt.machine)
	timeout := p.fleet.ownHealthTimeout(pool)
	if timeout == nil || p.time.Reached(pt.symptom.since.Add(timeout.Duration)) {
		return nil
	}
	return holdf(v1alpha1.ReasonHealthTimeout, "pool %q has a machineHealthTimeout of %s, which lasts until %s; only the owner's own policy may replace it sooner",
		pool, timeout.Duration, clockTime(pt.symptom.since.Add(timeout.Duration)))
}

// autoPreservation leaves a machine to MCM if the owner wants failed ones kept, for which it must come to fail.
func autoPreservation(p *planner, pt *patient) *hold {
	if !pt.replacing() || pt.byOwnersPolicy() || !p.fleet.wouldPreserve(pt.node, pt.machine) {
		return nil
	}
	return holdf(v1alpha1.ReasonPreserved, "its pool has an autoPreserveFailedMachineMax, so machine-controller-manager is going to keep it for diagnosis; only the owner's own policy may replace it first")
}

// byOwnersPolicy is false for a repair that another policy began, although the node has since come under the owner's.
func (pt *patient) byOwnersPolicy() bool {
	return pt.group.Origin == v1alpha1.OriginOwner && (pt.repair == nil || pt.repair.Spec.Policy == pt.group.Name)
}

// replacementInProgress replaces one Machine of a MachineDeployment at a time, so that a broken image or an exhausted
// quota costs one node and not the pool.
func replacementInProgress(p *planner, pt *patient) *hold {
	if !pt.replacing() {
		return nil
	}
	const reason = v1alpha1.ReasonReplacementInProgress
	deployment := p.fleet.deploymentOf(pt.machine)
	state := p.fleet.stateOf(deployment)
	if state.frozen {
		return holdf(reason, "it waits until machine-controller-manager unfreezes MachineDeployment %q", deployment.Name)
	}
	for _, other := range state.changing {
		if other != pt.machine {
			return holdf(reason, "it waits until Machine %q of the same MachineDeployment has been created or deleted", other.Name)
		}
	}
	if state.machines < int(deployment.Spec.Replicas) {
		return holdf(reason, "it waits until MachineDeployment %q has all its Machines", deployment.Name)
	}
	if others := p.ahead(pt, slot{replacementIn: deployment}); len(others) > 0 {
		return holdf(reason, "it waits until node %q of the same MachineDeployment has been replaced", others[0].status.Name)
	}
	return nil
}

func maxConcurrent(p *planner, pt *patient) *hold {
	limit := scaled(pt.group.MaxConcurrent, pt.group.observed)
	if len(p.ahead(pt, slot{repairIn: pt.group})) < limit {
		return nil
	}
	return holdf(v1alpha1.ReasonMaxConcurrent, "policy %q allows %d at a time, so it waits for another repair to end", pt.group.Name, limit)
}

// rateLimited limits the repairs that start, not the steps of one that has.
func rateLimited(p *planner, pt *patient) *hold {
	if pt.repair != nil && lastStarted(pt.repair) >= 0 {
		return nil
	}
	starts := pt.group.starts
	if len(starts)+len(p.ahead(pt, slot{firstStartIn: pt.group})) < int(*pt.group.MaxPerHour) {
		return nil
	}
	if *pt.group.MaxPerHour == 0 {
		return holdf(v1alpha1.ReasonRateLimited, "policy %q allows no repairs until its maxPerHour is raised", pt.group.Name)
	}
	if len(starts) > 0 {
		p.time.Reached(starts[0].Add(time.Hour))
	}
	return holdf(v1alpha1.ReasonRateLimited, "policy %q allows %d repairs an hour, so it waits until the oldest of them is an hour old", pt.group.Name, *pt.group.MaxPerHour)
}

func leaseHeld(p *planner, pt *patient) *hold {
	leases := p.Inside.Leases.Value
	lease, exists := leases.Maintenance[pt.node.Name]
	if !exists || lease.Holder == "" || lease.Holder == snapshot.LeaseHolder || !lease.Expires.After(leases.ReadAt) {
		return nil
	}
	return holdf(v1alpha1.ReasonLeaseHeld, "it waits until %q releases the Lease %s/%s%s", lease.Holder, snapshot.MaintenanceNamespace, snapshot.MaintenanceLeasePrefix, pt.node.Name)
}

// earlierRequest holds a template step whose object's name is still taken, as by an earlier node of the same name.
func earlierRequest(p *planner, pt *patient) *hold {
	for _, request := range p.requestsOn[pt.node.Name] {
		if request.Answers(pt.steps()[len(pt.history)-1].Template) {
			return holdf(v1alpha1.ReasonConflictingRemediator, "it waits until %s %s/%s of an earlier repair is gone", request.Kind, request.Namespace, request.Name)
		}
	}
	return nil
}
