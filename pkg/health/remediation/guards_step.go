package remediation

import (
	"slices"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// healthTimeout keeps a machine until the timeout that the owner set on its pool, unless the owner has also written a shorter time.
func healthTimeout(s *scheduler, t *target) *hold {
	if !t.replacing() {
		return nil
	}
	pool := poolName(t.node, t.machine)
	timeout := s.machines.ownHealthTimeout(pool)
	if timeout == nil || s.time.Reached(t.status.Since.Add(timeout.Duration)) || s.ownerAllowsSooner(t) {
		return nil
	}
	return holdf(reason.HealthTimeout, "pool %q has a machineHealthTimeout of %s, which lasts until %s; only a duration that the owner writes into a rule may replace it sooner",
		pool, timeout.Duration, clockTime(t.status.Since.Add(timeout.Duration)))
}

// autoPreservation leaves a machine to MCM if the owner wants failed ones kept: MCM keeps only those that it sees fail.
func autoPreservation(s *scheduler, t *target) *hold {
	if !t.replacing() || !s.machines.wouldPreserve(t.node, t.machine) {
		return nil
	}
	return holdf(reason.Preserved, "its pool has an autoPreserveFailedMachineMax, so machine-controller-manager is going to keep it for diagnosis, unless %s is set to false",
		machineutils.PreserveMachineAnnotationKey)
}

// ownerAllowsSooner reports whether the node is due for a replacement by a time that the owner wrote, and not by one that their
// policy inherits. A request waits for no time, so it is enough that the owner has written one.
func (s *scheduler) ownerAllowsSooner(t *target) bool {
	if !t.byOwnersPolicy() {
		return false
	}
	return t.status.RequestedStep != "" && t.policy.HasOwnersTime() || slices.ContainsFunc(t.symptoms, func(symptom symptom) bool {
		if symptom.rule.OnlyInMaintenanceWindow && !s.nextWindow().IsZero() {
			return false
		}
		return symptom.byOwner.Duration != nil && s.time.Reached(symptom.dueAt("")) ||
			symptom.byOwner.PoweredOffAfter != nil && !symptom.replaceAt.IsZero() && s.time.Reached(symptom.replaceAt)
	})
}

// byOwnersPolicy reports whether the node's policy is the owner's, and also began the node's open repair, if there is one.
func (t *target) byOwnersPolicy() bool {
	return t.policy.Origin == v1alpha1.OriginOwner && (t.repair == nil || t.repair.Spec.Policy == t.policy.Name)
}

// replacementInProgress replaces one Machine of a MachineDeployment at a time, so that a broken image or an exhausted
// quota costs one node and not the pool.
func replacementInProgress(s *scheduler, t *target) *hold {
	if !t.replacing() {
		return nil
	}
	waits := reason.ReplacementInProgress
	deployment := s.machines.deploymentOf(t.machine)
	state := s.machines.stateOf(deployment)
	if state.frozen {
		return holdf(waits, "it waits until machine-controller-manager unfreezes MachineDeployment %q", deployment.Name)
	}
	for _, other := range state.changing {
		if other != t.machine {
			return holdf(waits, "it waits until Machine %q of the same MachineDeployment has been created or deleted", other.Name)
		}
	}
	if state.machines < int(deployment.Spec.Replicas) {
		return holdf(waits, "it waits until MachineDeployment %q has all its Machines", deployment.Name)
	}
	if others := s.slots.takenBefore(t, slot{replacementIn: deployment}); len(others) > 0 {
		return holdf(waits, "it waits until node %q of the same MachineDeployment has been replaced", others[0].status.Name)
	}
	return nil
}

func maxConcurrent(s *scheduler, t *target) *hold {
	for _, p := range s.binding(t, slotLimit) {
		limit := scaled(p.MaxConcurrent, p.group.own.all.observed+p.group.sharingSlots)
		if len(s.slots.takenBefore(t, slot{repairIn: p.group})) >= limit {
			return holdf(reason.MaxConcurrent, "policy %q allows %d at a time, so it waits for another repair to end", p.Name, limit)
		}
	}
	return nil
}

// rateLimited limits how many repairs begin. The later steps of a repair are not limited.
func rateLimited(s *scheduler, t *target) *hold {
	if t.repair != nil && lastStarted(t.repair) >= 0 {
		return nil
	}
	for _, p := range s.binding(t, hourlyLimit) {
		if *p.MaxPerHour == 0 {
			return holdf(reason.RateLimited, "policy %q allows no repairs until its maxPerHour is raised", p.Name)
		}
		starts := slices.DeleteFunc(slices.Clone(s.starts), func(start start) bool { return !s.countsFor(start.repair, p.group, hourlyLimit) })
		if len(starts)+len(s.slots.takenBefore(t, slot{firstStartIn: p.group})) < int(*p.MaxPerHour) {
			continue
		}
		for _, start := range starts {
			// Come back when the oldest no longer counts.
			s.time.Reached(start.at.Add(rateWindow))
		}
		return holdf(reason.RateLimited, "policy %q allows %d repairs an hour, so it waits until the oldest of them is an hour old", p.Name, *p.MaxPerHour)
	}
	return nil
}

func leaseHeld(s *scheduler, t *target) *hold {
	leases := s.Inside.Leases.Value
	lease, exists := leases.Maintenance[t.node.Name]
	if !exists || lease.Holder == "" || lease.Holder == snapshot.LeaseHolder || !lease.Expires.After(leases.ReadAt) {
		return nil
	}
	return holdf(reason.LeaseHeld, "it waits until %q releases the Lease %s/%s%s",
		lease.Holder, snapshot.MaintenanceNamespace, snapshot.MaintenanceLeasePrefix, t.node.Name)
}

// missingLeaseRole is what the owner must install before a template step can run.
const missingLeaseRole = "the Role " + snapshot.MaintenanceNamespace + "/" + v1alpha1.ExtensionType + " is installed in the shoot (example/medik8s-lease-role.yaml)"

// leaseRoleMissing holds the step and does not skip it: a Role that is missing is no reason to delete a machine.
func leaseRoleMissing(s *scheduler, t *target) *hold {
	if t.status.Step != v1alpha1.StepTemplate || !s.Inside.Medik8s.Value.LeaseRoleMissing {
		return nil
	}
	return holdf(reason.LeaseRoleMissing, "it waits until %s, without which a template step cannot hold its Lease", missingLeaseRole)
}

// earlierRequest holds a template step while an older request has the name that the new one needs, as after an earlier node of
// the same name.
func earlierRequest(s *scheduler, t *target) *hold {
	for _, request := range s.requests.byNode[t.node.Name] {
		if request.Answers(t.steps()[len(t.history)-1].Template) {
			return holdf(reason.ConflictingRemediator, "it waits until %s %s/%s of an earlier repair is gone", request.Kind, request.Namespace, request.Name)
		}
	}
	return nil
}
