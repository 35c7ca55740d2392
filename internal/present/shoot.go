package present

import (
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Shoot makes the branches of one shoot.
type Shoot struct{ *query.Description }

// Caveats say why the verdict may be out of date.
func (s Shoot) Caveats() (notes []string) {
	if s.Unchecked != "" {
		notes = append(notes, query.NotChecked(s.Unchecked))
	}
	if lag := s.Summary.Lag; lag != nil {
		notes = append(notes, lag.Message)
	}
	return notes
}

// Causes are the root causes with their consequences, and then a failing operation.
func (s Shoot) Causes() []Branch {
	return append(Branches(s.Status.Causes, s.cause), s.failingOperation()...)
}

// HealthLine returns the health, followed by what the conditions do not show.
func HealthLine(s summary.Summary) []Span {
	spans := []Span{HealthSpan(s.Health)}
	for _, state := range []v1alpha1.NodeState{v1alpha1.NodeHeld, v1alpha1.NodeExhausted} {
		if nodes := s.UnhealthyIn(state); len(nodes) > 0 {
			spans = append(spans, Span{text.Count(len(nodes), "node") + " " + strings.ToLower(string(state)), Bad})
		}
	}
	if operation := s.Status.FailedOperation; operation != "" {
		spans = append(spans, Span{string(operation) + " failed", Bad})
	}
	if count := s.RiskCount(); count > 0 {
		spans = append(spans, Span{text.Count(count, "risk"), Pending})
	}
	return spans
}

// Conditions has a child for each condition, with the findings that no cause explains.
func (s Shoot) Conditions() Branch {
	tree := Branch{Heading: Spans("Conditions"), Children: Branches(s.Status.Conditions, s.condition)}
	if len(s.Status.Conditions) == 0 {
		tree.Notes = []string{"There is no verdict yet."}
	}
	if omitted := s.Status.OmittedFindings; omitted > 0 {
		tree.Children = append(tree.Children, Branch{Heading: []Span{{Text: fmt.Sprintf("%d more findings are not listed", omitted)}}})
	}
	return tree
}

func (s Shoot) condition(c gardencorev1beta1.Condition) Branch {
	b := Branch{Heading: []Span{{Text: string(c.Type)}, {string(c.Status), toneOf(c.Status)}}}
	if c.Status == gardencorev1beta1.ConditionTrue {
		return b
	}
	b.Heading = append(b.Heading, s.lasted(&c.LastTransitionTime))
	for _, code := range c.Codes {
		b.Heading = append(b.Heading, Span{Text: string(code)})
	}
	if pardon, pardoned := s.Summary.PardonOf(c); pardoned {
		b.Notes = []string{"An operation pardons this failure. It is on record as False, for " + Age(pardon.Since.Time, s.Now) + " now."}
	}
	findings, hasCause := s.Summary.Unexplained(c)
	if s.InGarden && len(findings) == 0 {
		c, hasCause = s.Summary.BeyondCause(c)
		b.Notes = append(b.Notes, lo.Ternary(hasCause, c.Message, ""))
	}
	if b.Children = Branches(findings, findingBranch); hasCause {
		b.Heading = slices.Insert(b.Heading, 2, Span{Text: c.Reason})
	} else if len(findings) == 0 {
		b.Children = []Branch{{Heading: []Span{{c.Reason, toneOf(c.Status)}}, Notes: []string{c.Message}}}
	}
	return b
}

var phaseTones = map[v1alpha1.RemediationPhase]Tone{
	v1alpha1.PhaseEnabled: Good, v1alpha1.PhaseRemediating: Pending, v1alpha1.PhasePaused: Pending,
}

// Remediation has a child for each node that is not healthy. It has no notes if there is nothing to say.
func (s Shoot) Remediation() Branch {
	r := s.Status.Remediation
	if r == nil {
		return Branch{Heading: Spans("Remediation"), Notes: s.notices()}
	}
	tree := Branch{
		Heading: []Span{{Text: "Remediation"}, {string(r.Phase), phaseTones[r.Phase]}}, Notes: append([]string{r.Message}, s.notices()...),
	}
	if r.Reason != string(r.Phase) {
		tree.Heading = append(tree.Heading, Span{r.Reason, Pending})
	}
	if r.ObservedNodes > 0 {
		tree.Heading = append(tree.Heading, Span{Text: fmt.Sprintf("%d of %d nodes healthy", r.HealthyNodes, r.ObservedNodes)})
	}
	for _, warning := range r.Warnings {
		tree.Notes = append(tree.Notes, "Warning: "+warning)
	}
	tree.Children = Branches(r.Nodes, s.node)
	if r.OmittedNodes > 0 {
		tree.Children = append(tree.Children, Branch{Heading: []Span{{Text: fmt.Sprintf("%d more nodes are not listed", r.OmittedNodes)}}})
	}
	return tree
}

// notices says who has paused remediation, and whether an edit of the CareConfig is still on its way.
func (s Shoot) notices() []string {
	var notes []string
	for _, pause := range s.Pauses {
		notes = append(notes, strings.TrimSuffix(fmt.Sprintf("Pause request: %q in the %s, %s", pause.Reason, pause.Source, config.PauseDetails(pause)), ", "))
	}
	if s.Status.ConfigPending {
		notes = append(notes, report.ConfigPending)
	}
	return notes
}

func (s Shoot) node(n v1alpha1.NodeStatus) Branch {
	state := Span{string(n.State), nodeStates[n.State].Tone}
	if n.Reason != "" {
		state.Text += ": " + n.Reason
	} else if n.Step != "" && n.State != v1alpha1.NodeSuspect {
		state.Text += ": " + string(n.Step)
	}
	if n.DryRun {
		state.Text += " (dry run)"
	}
	duration := "unhealthy for " + Age(n.Since.Time, s.Now)
	if n.HealthySince != nil {
		duration = "healthy again for " + Age(n.HealthySince.Time, s.Now)
	} else if n.Symptom == "" && n.RequestedStep != "" {
		duration = "requested " + Age(n.Since.Time, s.Now) + " ago"
	}
	b := Branch{Heading: []Span{{Text: n.Name}, state, {Text: duration}}, Notes: []string{n.Message}}
	if deadline := n.MCMDeadline; deadline != nil && deadline.After(s.Now) {
		b.Heading = append(b.Heading, Span{Text: "MCM acts in " + Age(s.Now, deadline.Time)})
	} else if deadline != nil {
		b.Heading = append(b.Heading, Span{Text: "MCM is due"})
	}
	return b
}
