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

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	maxListed       = 200
	maxMessageBytes = 512
	maxWarnings     = 10
)

func (p *planner) report(pt *patient, state v1alpha1.NodeState, predicate string) {
	var mcm string
	if at := pt.status.MCMDeadline; at != nil {
		mcm = fmt.Sprintf(" MCM replaces it at %s regardless.", clockTime(at.Time))
	}
	pt.status.State = state
	pt.status.Message = text.Line(fmt.Sprintf("Node %q %s", pt.status.Name, predicate), maxMessageBytes-len(mcm)) + mcm
}

func (p *planner) reportRepair(pt *patient, doing string) {
	p.report(pt, v1alpha1.NodeRemediating, "is under repair: "+doing)
}

func (p *planner) reportSuspect(pt *patient) {
	if pt.symptom == nil {
		p.report(pt, v1alpha1.NodeSuspect, "was unhealthy when it was last seen.")
		return
	}
	p.report(pt, v1alpha1.NodeSuspect, fmt.Sprintf("has %s, and is due for repair at %s.", pt.symptom, clockTime(pt.symptom.dueAt())))
}

func (p *planner) reportHeld(pt *patient, held *hold) {
	p.report(pt, v1alpha1.NodeHeld, "is held: "+held.message+".")
	pt.status.Reason = held.reason
	if !slices.Contains(askedFor, held.reason) {
		pt.status.HeldSince = p.heldSince(pt)
	}
}

func (p *planner) heldSince(pt *patient) *metav1.Time {
	switch last := pt.previous; {
	case last != nil && last.HeldSince != nil:
		return last.HeldSince
	case pt.symptom != nil && pt.repair == nil && (last == nil || last.State == v1alpha1.NodeHeld && !slices.Contains(askedFor, last.Reason)):
		// Nothing says otherwise, so the node has been held since it became due.
		return new(metav1.NewTime(pt.symptom.dueAt().Truncate(time.Second)))
	}
	return &p.now
}

func (p *planner) summary() *v1alpha1.RemediationStatus {
	status := p.status
	slices.SortFunc(status.Storms, func(a, b v1alpha1.Storm) int {
		return cmp.Or(strings.Compare(a.Policy, b.Policy), strings.Compare(a.Zone, b.Zone))
	})
	for _, g := range p.groups {
		status.ObservedNodes += int32(g.observed)
		status.HealthyNodes += int32(g.unmatched)
	}
	status.Warnings = p.warnings()

	// If not all fit, those that something is being done about matter most.
	urgency := []v1alpha1.NodeState{v1alpha1.NodeRemediating, v1alpha1.NodeDue, v1alpha1.NodeExhausted, v1alpha1.NodeHeld, v1alpha1.NodeSuspect}
	listed := slices.Clone(p.patients)
	slices.SortStableFunc(listed, func(a, b *patient) int {
		return cmp.Or(slices.Index(urgency, a.status.State)-slices.Index(urgency, b.status.State), a.status.Since.Compare(b.status.Since.Time))
	})
	for _, pt := range listed[:min(len(listed), maxListed)] {
		status.Nodes = append(status.Nodes, pt.status)
	}
	status.OmittedNodes = int32(len(listed) - len(status.Nodes))
	slices.SortStableFunc(status.Nodes, func(a, b v1alpha1.NodeStatus) int { return strings.Compare(a.Name, b.Name) })

	status.Phase = v1alpha1.PhaseEnabled
	if p.shootHold != nil {
		status.Reason, status.Message = p.shootHold.reason, sentence(p.shootHold.message)
	} else if p.settings.Mode == v1alpha1.ModeDryRun {
		status.Reason, status.Message = string(v1alpha1.ModeDryRun), "Decisions are reported, and nothing is changed."
	}
	switch {
	case slices.Contains(faults, status.Reason):
		status.Phase = v1alpha1.PhaseDisabled
	case p.settings.Mode == v1alpha1.ModeDisabled:
		status.Phase, status.Reason, status.Message = v1alpha1.PhaseDisabled, "", "The mode is Disabled."
	case status.Reason == v1alpha1.ReasonPaused:
		status.Phase = v1alpha1.PhasePaused
	case len(listed) > 0 && listed[0].status.State == v1alpha1.NodeRemediating:
		status.Phase = v1alpha1.PhaseRemediating
	}
	return &status
}

// warnings names the steps that MCM would cut short, because it replaces a machine that is not ready in any case.
func (p *planner) warnings() []string {
	var warnings []string
	for _, g := range p.groups {
		for _, pool := range slices.Sorted(maps.Keys(g.pools)) {
			patience := p.fleet.healthTimeout(pool)
			if step, at := g.firstStepPast(patience); step != "" && p.fleet.pool(pool).Name != "" && len(warnings) < maxWarnings {
				warnings = append(warnings, fmt.Sprintf("Policy %q needs %s for %s on a node that is not ready, but MCM replaces those of pool %q after %s.",
					g.Name, at, step, pool, patience))
			}
		}
	}
	return warnings
}

// firstStepPast returns the first step that ends later than that after a node stops being ready, and when it does. A
// replacement only needs to have begun.
func (g *group) firstStepPast(patience time.Duration) (v1alpha1.StepKind, time.Duration) {
	for _, rule := range g.UnhealthyConditions {
		if rule.Type != corev1.NodeReady {
			continue
		}
		at := rule.Duration.Duration
		for _, step := range g.Steps[startAt(g.Steps, rule):] {
			if step.ReplaceMachine == nil {
				at += step.Timeout.Duration
			}
			if at > patience {
				return step.Kind(), at
			}
		}
	}
	return "", 0
}

func sentence(clause string) string {
	return text.Line(strings.ToUpper(clause[:1])+clause[1:]+".", maxMessageBytes)
}
