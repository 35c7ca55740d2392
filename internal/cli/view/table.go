package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Health sums up a shoot's conditions. The worst comes first.
type Health int

// The sums.
const (
	Unhealthy Health = iota
	Unknown
	Progressing
	Healthy
	Hibernated
)

// minLastColumn is how much of the cause is shown even if the row then wraps.
const minLastColumn = 20

func (h Health) span() span {
	return []span{{"Unhealthy", bad}, {"Unknown", unsure}, {"Progressing", pending}, {"Healthy", good}, {"Hibernated", plain}}[h]
}

// HealthOf returns the worst of the conditions. Without any it is Unknown.
func HealthOf(status v1alpha1.ShootHealthStatus) Health {
	if len(status.Conditions) == 0 {
		return Unknown
	}
	return healthOf(worst(status))
}

func healthOf(c gardencorev1beta1.Condition) Health {
	switch {
	case c.Status == gardencorev1beta1.ConditionFalse:
		return Unhealthy
	case c.Status == gardencorev1beta1.ConditionProgressing:
		return Progressing
	case c.Status != gardencorev1beta1.ConditionTrue:
		return Unknown
	case c.Reason == "ConditionNotChecked":
		return Hibernated
	}
	return Healthy
}

// worst returns the first of the worst conditions, which are in the order of their weight.
func worst(status v1alpha1.ShootHealthStatus) gardencorev1beta1.Condition {
	if len(status.Conditions) == 0 {
		return gardencorev1beta1.Condition{Reason: "no verdict yet"}
	}
	return slices.MinFunc(status.Conditions, func(a, b gardencorev1beta1.Condition) int { return cmp.Compare(healthOf(a), healthOf(b)) })
}

// SortWorstFirst sorts by health, then by the weight of the condition at fault, the number of causes, and the name.
func SortWorstFirst(shoots []v1alpha1.ShootHealth) {
	weight := func(status v1alpha1.ShootHealthStatus) int {
		atFault := worst(status).Type
		return slices.IndexFunc(status.Conditions, func(c gardencorev1beta1.Condition) bool { return c.Type == atFault })
	}
	slices.SortFunc(shoots, func(a, b v1alpha1.ShootHealth) int {
		return cmp.Or(cmp.Compare(HealthOf(a.Status), HealthOf(b.Status)), cmp.Compare(weight(a.Status), weight(b.Status)),
			cmp.Compare(causes(b.Status), causes(a.Status)), strings.Compare(a.Namespace, b.Namespace))
	})
}

func causes(status v1alpha1.ShootHealthStatus) int {
	return len(status.Findings) + int(status.OmittedFindings)
}

// Table prints a row for each shoot. Only the first call prints the header, so a watch can add rows.
func (p *Printer) Table(shoots []v1alpha1.ShootHealth, now time.Time) error {
	rows := make([][]span, len(shoots))
	for i, shoot := range shoots {
		rows[i] = row(shoot, now)
	}
	return p.rows(rows...)
}

// Removed prints the row of a shoot that is no longer looked after.
func (p *Printer) Removed(namespace string) error {
	return p.rows([]span{{text: ShortName(namespace)}, {text: "Removed"}})
}

// SameRow reports whether the two would be printed alike.
func SameRow(a, b v1alpha1.ShootHealth) bool {
	return slices.Equal(row(a, time.Time{}), row(b, time.Time{}))
}

func (p *Printer) rows(rows ...[]span) error {
	if p.columns == nil {
		header := []span{{text: "SHOOT"}, {text: "HEALTH"}, {text: "FOR"}, {text: "NODES"}, {text: "REPAIR"}, {text: "CAUSE"}}
		rows, p.columns = slices.Insert(rows, 0, header), make([]int, len(header))
	}
	for _, cells := range rows {
		for i, cell := range cells {
			p.columns[i] = max(p.columns[i], lipgloss.Width(p.paint(cell)))
		}
	}
	var out strings.Builder
	for _, cells := range rows {
		line := ""
		for i, cell := range cells {
			if i == len(p.columns)-1 && p.terminal && p.width > 0 {
				cell.text = ansi.Truncate(text.Line(cell.text, maxTextBytes), max(p.width-lipgloss.Width(line), minLastColumn), "…")
			}
			painted := p.paint(cell)
			line += painted + strings.Repeat(" ", max(p.columns[i]-lipgloss.Width(painted), 0)+2)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(p.out, out.String())
	return err
}

func row(shoot v1alpha1.ShootHealth, now time.Time) []span {
	health, lasted, nodes, cause := HealthOf(shoot.Status), "-", "-", ""
	if condition := worst(shoot.Status); health < Healthy {
		cause = causeOf(shoot.Status, condition)
		if !condition.LastTransitionTime.IsZero() {
			lasted = age(condition.LastTransitionTime.Time, now)
		}
	}
	if r := shoot.Status.Remediation; r != nil && r.ObservedNodes > 0 {
		nodes = fmt.Sprintf("%d/%d", r.HealthyNodes, r.ObservedNodes)
	}
	return []span{{text: ShortName(shoot.Namespace)}, health.span(), {text: lasted}, {text: nodes}, repairOf(shoot.Status.Remediation), {text: cause}}
}

// causeOf names the finding that gave the condition its reason, and counts the others.
func causeOf(status v1alpha1.ShootHealthStatus, condition gardencorev1beta1.Condition) string {
	cause, others := condition.Reason, causes(status)
	if i := slices.IndexFunc(status.Findings, func(f v1alpha1.Finding) bool { return f.Condition == condition.Type && f.Reason == condition.Reason }); i >= 0 {
		cause, others = cause+" "+status.Findings[i].Name, others-1
	}
	if others > 0 {
		cause += fmt.Sprintf(" +%d", others)
	}
	return cause
}

// repairOf names what holds the whole shoot, or else the nodes' state that most needs a person.
func repairOf(r *v1alpha1.RemediationStatus) span {
	switch {
	case r == nil:
		return span{text: "-"}
	case r.Phase == v1alpha1.PhasePaused, r.Phase == v1alpha1.PhaseDisabled:
		return span{strings.ToLower(string(r.Phase)), phaseTones[r.Phase]}
	}
	for _, state := range []struct {
		v1alpha1.NodeState
		span
	}{
		{v1alpha1.NodeExhausted, span{"exhausted", bad}}, {v1alpha1.NodeRemediating, span{"running", pending}}, {v1alpha1.NodeHeld, span{"held", bad}},
		{v1alpha1.NodeDue, span{"due", pending}}, {v1alpha1.NodeSuspect, span{"suspect", pending}},
	} {
		nodes := slices.DeleteFunc(slices.Clone(r.Nodes), func(n v1alpha1.NodeStatus) bool { return n.State != state.NodeState })
		if len(nodes) == 0 {
			continue
		}
		if state.NodeState == v1alpha1.NodeDue && nodes[0].DryRun {
			state.text = "dry run"
		}
		return span{fmt.Sprint(len(nodes), " ", state.text), state.tone}
	}
	if r.Reason == string(v1alpha1.ModeDryRun) {
		return span{text: "dry run"}
	}
	return span{text: "-"}
}
