package remediation

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"

// An owner's edit of the CareConfig reaches the Extension only when the Shoot reconciles, which may be hours later. Until
// then the plan is made under both versions, and a step starts only if both would start it.

// nodesUnderNext sorts the nodes under the garden's CareConfig. It returns nil if that is the same as the Extension's.
func nodesUnderNext(in *inputs) *nodesByPolicy {
	if in.settings.Next == nil {
		return nil
	}
	next := *in
	next.settings = in.settings.Next
	return sortNodes(&next, nil)
}

func schedulerUnderNext(d *decision, guards guards) *scheduler {
	if d.next == nil {
		return nil
	}
	next := &decision{nodesByPolicy: d.next, storms: d.storms, slots: slots{}}
	// Advance the repairs under the edited CareConfig only to count the slots that they would take. The actions are discarded.
	advanceRepairs(next.nodesByPolicy, next.slots)
	return &scheduler{decision: next, guards: guards}
}

// nextAgrees reports whether the garden's CareConfig would start the same step. If not, the target's status says why.
func (s *scheduler) nextAgrees(t *target) bool {
	if s.underNext == nil {
		return true
	}
	const differs = "the Shoot's CareConfig has been changed and would not start %s now, so it waits until the Shoot has reconciled"
	held, other := holdf(reason.ConfigurationPending, differs, t.status.Step), s.next.byUID[t.status.UID]
	if other != nil && other.status.State == "" && other.status.RequestedStep == t.status.RequestedStep {
		if !s.underNext.mayStart(other) {
			t.status.State, t.status.Reason, t.status.Step = other.status.State, other.status.Reason, other.status.Step
			t.status.Message, t.status.HeldSince = other.status.Message, other.status.HeldSince
			return false
		}
		if other.status.Step == t.status.Step {
			s.underNext.slots.take(s.next, other)
			return true
		}
	}
	t.reportHeld(held, s.heldSince(t, t.status.Step))
	return false
}
