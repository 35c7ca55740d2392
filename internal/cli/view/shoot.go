package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Shoot is what is known about one shoot at one time.
type Shoot struct {
	Name    string
	Status  v1alpha1.ShootHealthStatus
	Repairs []v1alpha1.NodeRemediation
	// Pauses are the pause requests that the reader can see.
	Pauses []string
	Now    time.Time
}

// Shoot prints the conditions with their causes, the nodes that are not healthy, and the repairs.
func (p *Printer) Shoot(s Shoot) error {
	trees := []branch{s.conditions()}
	if s.Status.Remediation != nil {
		trees = append(trees, s.remediation())
	} else if len(s.Pauses) > 0 {
		trees = append(trees, branch{heading: []span{{text: "Remediation"}}, notes: s.unmentionedPauses("")})
	}
	if len(s.Repairs) > 0 {
		trees = append(trees, s.timeline())
	}
	return p.trees(trees...)
}

func (s Shoot) conditions() branch {
	overall := HealthOf(s.Status)
	tree := branch{heading: []span{{text: "Shoot " + s.Name}, overall.span(), {text: "at " + s.Now.UTC().Format(time.DateTime) + " UTC"}}}
	if len(s.Status.Conditions) == 0 {
		tree.notes = []string{"There is no verdict yet."}
	}
	for _, condition := range s.Status.Conditions {
		tree.children = append(tree.children, s.condition(condition))
	}
	if omitted := s.Status.OmittedFindings; omitted > 0 {
		tree.children = append(tree.children, branch{heading: []span{{text: fmt.Sprintf("%d more findings are not listed", omitted)}}})
	}
	return tree
}

func (s Shoot) condition(c gardencorev1beta1.Condition) branch {
	b := branch{heading: []span{{text: string(c.Type)}, {string(c.Status), toneOf(c.Status)}}}
	if c.Status == gardencorev1beta1.ConditionTrue {
		return b
	}
	// A first verdict is as old as the look that gave it, which says nothing about the fault.
	if since := c.LastTransitionTime.Time; !since.IsZero() && s.Now.Sub(since) >= time.Second {
		b.heading = append(b.heading, span{text: "for " + age(since, s.Now)})
	}
	for _, code := range c.Codes {
		b.heading = append(b.heading, span{text: string(code)})
	}
	for _, finding := range s.Status.Findings {
		if finding.Condition == c.Type {
			object := strings.TrimPrefix(finding.Namespace+"/"+finding.Name, "/")
			b.children = append(b.children, branch{heading: []span{{finding.Reason, toneOf(finding.Status)}, {text: object}}, notes: []string{finding.Message}})
		}
	}
	if len(b.children) == 0 {
		b.children = []branch{{heading: []span{{c.Reason, toneOf(c.Status)}}, notes: []string{c.Message}}}
	}
	return b
}

var phaseTones = map[v1alpha1.RemediationPhase]tone{v1alpha1.PhaseEnabled: good, v1alpha1.PhaseRemediating: pending, v1alpha1.PhasePaused: pending}

func (s Shoot) remediation() branch {
	r := s.Status.Remediation
	tree := branch{heading: []span{{text: "Remediation"}, {string(r.Phase), phaseTones[r.Phase]}}, notes: append([]string{r.Message}, s.unmentionedPauses(r.Message)...)}
	if r.Reason != string(r.Phase) {
		tree.heading = append(tree.heading, span{r.Reason, pending})
	}
	if r.ObservedNodes > 0 {
		tree.heading = append(tree.heading, span{text: fmt.Sprintf("%d of %d nodes healthy", r.HealthyNodes, r.ObservedNodes)})
	}
	for _, warning := range r.Warnings {
		tree.notes = append(tree.notes, "Warning: "+warning)
	}
	for _, node := range r.Nodes {
		tree.children = append(tree.children, s.node(node))
	}
	if r.OmittedNodes > 0 {
		tree.children = append(tree.children, branch{heading: []span{{text: fmt.Sprintf("%d more nodes are not listed", r.OmittedNodes)}}})
	}
	return tree
}

// unmentionedPauses returns the requests that the status does not name, because it is behind or another hold comes first.
func (s Shoot) unmentionedPauses(message string) []string {
	var notes []string
	for _, pause := range s.Pauses {
		if quoted := fmt.Sprintf("%q", pause); !strings.Contains(message, quoted) {
			notes = append(notes, "Pause request: "+quoted)
		}
	}
	return notes
}

func (s Shoot) node(n v1alpha1.NodeStatus) branch {
	state := span{string(n.State), pending}
	if slices.Contains([]v1alpha1.NodeState{v1alpha1.NodeHeld, v1alpha1.NodeExhausted}, n.State) {
		state.tone = bad
	}
	if n.Reason != "" {
		state.text += ": " + n.Reason
	} else if n.Step != "" && n.State != v1alpha1.NodeSuspect {
		state.text += ": " + string(n.Step)
	}
	if n.DryRun {
		state.text += " (dry run)"
	}
	b := branch{heading: []span{{text: n.Name}, state, {text: "unhealthy for " + age(n.Since.Time, s.Now)}}, notes: []string{n.Message}}
	if deadline := n.MCMDeadline; deadline != nil && deadline.After(s.Now) {
		b.heading = append(b.heading, span{text: "MCM acts in " + age(s.Now, deadline.Time)})
	} else if deadline != nil {
		b.heading = append(b.heading, span{text: "MCM is due"})
	}
	return b
}
