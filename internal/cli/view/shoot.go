package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// description makes the branches of one shoot.
type description struct{ *query.Description }

// SelfHosted prints a shoot that is left to gardenlet.
func (p *Printer) SelfHosted(name string) error {
	return p.trees(branch{
		heading: []span{{text: "Shoot " + name}, {"Not checked", unsure}},
		notes: []string{"It is self-hosted, so only gardenlet checks it, and no node is repaired. " +
			"The Shoot's conditions have its health."},
	})
}

// Shoot prints the root causes, the conditions, the risks, the nodes that are not healthy, and the repairs.
func (p *Printer) Shoot(shoot *query.Description) error {
	s := description{shoot}
	heading := slices.Concat(plainCells("Shoot "+s.Name), headline(s.Summary),
		plainCells("at "+s.Now.UTC().Format(time.DateTime)+" UTC"))
	if s.InGarden && s.Seed != "" {
		heading = append(heading, span{text: "on seed " + s.Seed})
	}
	trees, operation := []branch{s.conditions(heading)}, s.failingOperation()
	if causes := append(branches(s.Status.Causes, s.cause), operation...); len(causes) > 0 {
		trees = []branch{{heading: heading, children: causes}, s.conditions(plainCells("Conditions"))}
	}
	if s.Unchecked != "" {
		trees[0].notes = append(trees[0].notes, query.NotChecked(s.Unchecked))
	}
	if lag := s.Summary.Lag; lag != nil {
		trees[0].notes = append(trees[0].notes, lag.Message)
	}
	if mutes := s.mutes(); len(mutes.children) > 0 {
		trees = append(trees, mutes)
	}
	if risks := s.risks(len(operation) > 0); len(risks.children) > 0 {
		trees = append(trees, risks)
	}
	if s.Status.Remediation != nil {
		trees = append(trees, s.remediation())
	} else if notes := s.notices(); len(notes) > 0 {
		trees = append(trees, branch{heading: []span{{text: "Remediation"}}, notes: notes})
	}
	if len(s.Repairs) > 0 {
		trees = append(trees, s.repairs())
	}
	if len(s.Incidents) > 0 {
		trees = append(trees, incidents(s.Incidents, s.Now))
	}
	return p.trees(trees...)
}

// headline returns the health, followed by what the conditions do not show.
func headline(s summary.Summary) []span {
	spans := []span{healthSpan(s.Health)}
	for _, state := range []v1alpha1.NodeState{v1alpha1.NodeHeld, v1alpha1.NodeExhausted} {
		if nodes := s.UnhealthyIn(state); len(nodes) > 0 {
			spans = append(spans, span{text.Count(len(nodes), "node") + " " + strings.ToLower(string(state)), bad})
		}
	}
	if operation := s.Status.FailedOperation; operation != "" {
		spans = append(spans, span{string(operation) + " failed", bad})
	}
	if count := s.RiskCount(); count > 0 {
		spans = append(spans, span{text.Count(count, "risk"), pending})
	}
	return spans
}

func (s description) conditions(heading []span) branch {
	tree := branch{heading: heading, children: branches(s.Status.Conditions, s.condition)}
	if len(s.Status.Conditions) == 0 {
		tree.notes = []string{"There is no verdict yet."}
	}
	if omitted := s.Status.OmittedFindings; omitted > 0 {
		tree.children = append(tree.children, branch{heading: []span{{text: fmt.Sprintf("%d more findings are not listed", omitted)}}})
	}
	return tree
}

func (s description) condition(c gardencorev1beta1.Condition) branch {
	b := branch{heading: []span{{text: string(c.Type)}, {string(c.Status), toneOf(c.Status)}}}
	if c.Status == gardencorev1beta1.ConditionTrue {
		return b
	}
	b.heading = append(b.heading, s.lasted(&c.LastTransitionTime))
	for _, code := range c.Codes {
		b.heading = append(b.heading, span{text: string(code)})
	}
	if pardon, pardoned := s.Summary.PardonOf(c); pardoned {
		b.notes = []string{"An operation pardons this failure. It is on record as False, for " + age(pardon.Since.Time, s.Now) + " now."}
	}
	findings, hasCause := s.Summary.Unexplained(c)
	if s.InGarden && len(findings) == 0 {
		c, hasCause = s.Summary.BeyondCause(c)
		b.notes = append(b.notes, lo.Ternary(hasCause, c.Message, ""))
	}
	if b.children = branches(findings, findingBranch); hasCause {
		b.heading = slices.Insert(b.heading, 2, span{text: c.Reason})
	} else if len(findings) == 0 {
		b.children = []branch{{heading: []span{{c.Reason, toneOf(c.Status)}}, notes: []string{c.Message}}}
	}
	return b
}

var phaseTones = map[v1alpha1.RemediationPhase]tone{v1alpha1.PhaseEnabled: good, v1alpha1.PhaseRemediating: pending, v1alpha1.PhasePaused: pending}

func (s description) remediation() branch {
	r := s.Status.Remediation
	tree := branch{heading: []span{{text: "Remediation"}, {string(r.Phase), phaseTones[r.Phase]}}, notes: append([]string{r.Message}, s.notices()...)}
	if r.Reason != string(r.Phase) {
		tree.heading = append(tree.heading, span{r.Reason, pending})
	}
	if r.ObservedNodes > 0 {
		tree.heading = append(tree.heading, span{text: fmt.Sprintf("%d of %d nodes healthy", r.HealthyNodes, r.ObservedNodes)})
	}
	for _, warning := range r.Warnings {
		tree.notes = append(tree.notes, "Warning: "+warning)
	}
	tree.children = branches(r.Nodes, s.node)
	if r.OmittedNodes > 0 {
		tree.children = append(tree.children, branch{heading: []span{{text: fmt.Sprintf("%d more nodes are not listed", r.OmittedNodes)}}})
	}
	return tree
}

// notices says who has paused remediation, and whether an edit of the CareConfig is still on its way.
func (s description) notices() []string {
	var notes []string
	for _, pause := range s.Pauses {
		notes = append(notes, strings.TrimSuffix(fmt.Sprintf("Pause request: %q in the %s, %s", pause.Reason, pause.Source, config.PauseDetails(pause)), ", "))
	}
	if s.Status.ConfigPending {
		notes = append(notes, report.ConfigPending)
	}
	return notes
}

func (s description) node(n v1alpha1.NodeStatus) branch {
	state := span{string(n.State), nodeStates[n.State].tone}
	if n.Reason != "" {
		state.text += ": " + n.Reason
	} else if n.Step != "" && n.State != v1alpha1.NodeSuspect {
		state.text += ": " + string(n.Step)
	}
	if n.DryRun {
		state.text += " (dry run)"
	}
	duration := "unhealthy for " + age(n.Since.Time, s.Now)
	if n.HealthySince != nil {
		duration = "healthy again for " + age(n.HealthySince.Time, s.Now)
	} else if n.Symptom == "" && n.RequestedStep != "" {
		duration = "requested " + age(n.Since.Time, s.Now) + " ago"
	}
	b := branch{heading: []span{{text: n.Name}, state, {text: duration}}, notes: []string{n.Message}}
	if deadline := n.MCMDeadline; deadline != nil && deadline.After(s.Now) {
		b.heading = append(b.heading, span{text: "MCM acts in " + age(s.Now, deadline.Time)})
	} else if deadline != nil {
		b.heading = append(b.heading, span{text: "MCM is due"})
	}
	return b
}
