package remediation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxListed       = 200
	maxMessageBytes = 512
	maxWarnings     = 10
)

func (t *target) report(state v1alpha1.NodeState, predicate string) {
	t.status.State, t.status.Message = state, fmt.Sprintf("Node %q %s", t.status.Name, predicate)
}

func (t *target) reportRepair(doing string) {
	t.report(v1alpha1.NodeRemediating, "is under repair: "+doing)
}

func (t *target) reportSuspect(next v1alpha1.StepKind) {
	t.report(v1alpha1.NodeSuspect, fmt.Sprintf("has %s, and is due for repair at %s.", t.symptom, clockTime(t.symptom.dueAt(next))))
}

func (t *target) reportHeld(held *hold, since *metav1.Time) {
	t.report(v1alpha1.NodeHeld, "is held: "+held.message+".")
	t.status.Reason = held.reason
	if !reason.Of(held.reason).Deliberate {
		t.status.HeldSince = since
	}
}

// finishMessages adds what applies to a node whatever its state: a pause, and what MCM is going to do.
func finishMessages(n *nodesByPolicy) {
	isPaused := paused(n.inputs) != nil
	for _, t := range n.targets {
		suffix := n.forecastMCM(t)
		if isPaused && t.status.Reason != reason.Paused {
			suffix = " Remediation is paused." + suffix
		}
		t.status.Message = text.Line(t.status.Message, maxMessageBytes-len(suffix)) + suffix
	}
}

func (d *decision) status() *v1alpha1.RemediationStatus {
	status := v1alpha1.RemediationStatus{Outage: d.outage, Storms: d.storms, ObservedNodes: int32(d.reported.observed), HealthyNodes: int32(d.reported.healthy)}
	status.Requests, status.StaleShutdownTaints = trackRepairRequests(d.inputs), trackStaleTaints(d.inputs)
	status.SetWarnings(append(d.warnings(), d.settings.SelectorWarnings(d.Inside.Nodes.Value)...))

	// If not all nodes fit into the status, keep those with the most urgent states.
	urgency := []v1alpha1.NodeState{v1alpha1.NodeRemediating, v1alpha1.NodeDue, v1alpha1.NodeExhausted, v1alpha1.NodeHeld, v1alpha1.NodeSuspect}
	listed := slices.Clone(d.targets)
	slices.SortStableFunc(listed, func(a, b *target) int {
		return cmp.Or(slices.Index(urgency, a.status.State)-slices.Index(urgency, b.status.State), a.status.Since.Compare(b.status.Since.Time))
	})
	for _, t := range listed[:min(len(listed), maxListed)] {
		status.Nodes = append(status.Nodes, t.status)
	}
	status.OmittedNodes = int32(len(listed) - len(status.Nodes))
	slices.SortStableFunc(status.Nodes, func(a, b v1alpha1.NodeStatus) int { return strings.Compare(a.Name, b.Name) })

	status.Phase = v1alpha1.PhaseEnabled
	if d.shootHold != nil {
		status.Reason, status.Message = d.shootHold.reason, sentence(d.shootHold.message)
	} else if d.settings.Mode == v1alpha1.ModeDryRun {
		status.Reason, status.Message = reason.DryRun, "Decisions are reported, and nothing is changed."
	}
	switch {
	case reason.Of(status.Reason).NeedsPerson:
		status.Phase = v1alpha1.PhaseDisabled
	case d.settings.Mode == v1alpha1.ModeDisabled:
		status.Phase, status.Reason, status.Message = v1alpha1.PhaseDisabled, "", "The mode is Disabled."
	case status.Reason == reason.Paused:
		status.Phase = v1alpha1.PhasePaused
	case len(listed) > 0 && listed[0].status.State == v1alpha1.NodeRemediating:
		status.Phase = v1alpha1.PhaseRemediating
	}
	return &status
}

// warnings names what will not work as someone meant it to. All of it is about the owner's own nodes.
func (d *decision) warnings() (warnings []v1alpha1.Warning) {
	warn := func(of v1alpha1.WarningType, message string) {
		warnings = append(warnings, v1alpha1.Warning{Type: of, Audience: v1alpha1.AudienceOwner, Message: message})
	}
	if d.Inside.Medik8s.Value.LeaseRoleMissing {
		warn(v1alpha1.WarningLeaseRoleMissing, "No template step can run until "+missingLeaseRole+".")
	}
	for _, refusal := range d.refusals {
		warn(v1alpha1.WarningRequestNotFollowed, refusal)
	}
	for _, p := range d.policies {
		for _, pool := range slices.Sorted(maps.Keys(p.pools)) {
			timeout := d.machines.healthTimeout(pool)
			if step, at := p.firstStepPast(timeout); step != "" && d.machines.pool(pool).Name != "" {
				warn(v1alpha1.WarningStepCutShort, fmt.Sprintf(
					"Policy %q needs %s for %s on a node that is not ready, but MCM replaces those of pool %q after %s.",
					p.Name, at, step, pool, timeout))
			}
		}
	}
	return warnings[:min(len(warnings), maxWarnings)]
}

// firstStepPast returns the first step that would end more than timeout after a node stops being ready, and how long after. For
// replaceMachine the start counts, not the end.
func (p *policy) firstStepPast(timeout time.Duration) (v1alpha1.StepKind, time.Duration) {
	for _, rule := range p.UnhealthyConditions {
		if rule.Type != corev1.NodeReady {
			continue
		}
		var at time.Duration
		for _, step := range p.Steps[startAt(p.Steps, rule):] {
			at = max(at, waitFor(rule, step.Kind()))
			if step.ReplaceMachine == nil {
				at += step.Timeout.Duration
			}
			if at > timeout {
				return step.Kind(), at
			}
		}
	}
	return "", 0
}

func sentence(clause string) string {
	return text.Line(strings.ToUpper(clause[:1])+clause[1:]+".", maxMessageBytes)
}

func clockTime(t time.Time) string {
	return t.UTC().Format("Jan 2 15:04:05 MST")
}
