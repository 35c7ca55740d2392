package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// Row is a shoot in a list. A cell with nothing to say has a dash, but for Cause, which is then empty.
type Row struct{ Shoot, Seed, Health, For, Nodes, Repair, Risks, Cause Span }

// RowOptions say what a row's Cause names.
type RowOptions struct {
	InGarden bool
	// Wide names every cause and risk, and RisksFirst names a risk even if the shoot has a cause.
	Wide, RisksFirst bool
}

// RowOf sums up a shoot in a few words.
func RowOf(shoot *query.Shoot, now time.Time, options RowOptions) Row {
	row := Row{
		Shoot: Span{Text: summary.ShortName(shoot.Namespace)}, Seed: Span{Text: cmp.Or(shoot.Seed, "-")}, Health: HealthSpan(shoot.Health),
		For: Span{Text: "-"}, Nodes: Span{Text: "-"}, Repair: repairOf(shoot.Summary.Summary), Risks: riskCount(shoot.Summary.Summary),
		Cause: Span{Text: options.causesAndRisks(shoot.Summary.Summary)},
	}
	if since := shoot.Summary.Since; since != nil {
		row.For.Text = Age(since.Time, now)
	}
	if row.Cause.Text == "" && shoot.Unchecked != "" {
		row.Cause = Span{"may be out of date: could not be checked", Unsure}
	}
	row.Cause.Text = strings.TrimSpace(marksOf(shoot.Summary, now) + row.Cause.Text)
	if r := shoot.Status.Remediation; r != nil && r.ObservedNodes > 0 {
		row.Nodes.Text = fmt.Sprintf("%d/%d", r.HealthyNodes, r.ObservedNodes)
	}
	return row
}

// GroupObject is what follows a group's reason: the object at fault, or what its shoots have in common. It may be empty.
func GroupObject(group summary.CauseGroup) string {
	return strings.TrimSpace(cmp.Or(group.Root, group.Name) + lo.Ternary(group.Unchecked, " is not checked", ""))
}

// GroupPlace names a group's only shoot, or else its seed. It may be empty.
func GroupPlace(group summary.CauseGroup) string {
	if len(group.Shoots) == 1 {
		return "in " + group.Shoots[0]
	}
	return lo.Ternary(group.Seed == "", "", "in seed "+group.Seed)
}

// marksOf returns what goes before a row's cause: a silence and, in a garden, which has no column for repairs, a pause.
func marksOf(s summary.Shoot, now time.Time) (marks string) {
	if s.PausedInGarden() {
		marks = "[paused] "
	}
	if s.Status.IgnoresAlerts {
		marks += "[ignores alerts] "
	}
	if until := s.MutedUntil(); until.After(now) {
		marks += "[muted until " + Clock(until, now) + " UTC] "
	}
	return marks
}

// causesAndRisks names the first cause and counts the others, or else names the most urgent risk. If wide, it names them all.
func (o RowOptions) causesAndRisks(s summary.Summary) string {
	var causes, risks []string
	for _, cause := range s.Causes {
		name, detail := FirstCause(cause.Reason, cause.Name, lo.Ternary(o.Wide, 1, len(s.Causes))), ""
		if s.Operation != nil && cause.Reason == s.Operation.Reason {
			detail = cause.Message
		} else if o.InGarden {
			detail = cause.Summary
		}
		causes = append(causes, strings.Join(lo.Compact([]string{name, detail}), ": "))
	}
	for _, risk := range s.Status.Risks {
		// A failing operation is among the causes.
		if !summary.IsFailingOperation(risk) {
			risks = append(risks, "risk: "+FirstCause(risk.Reason, objectName(risk.Namespace, risk.Name), 1))
		}
	}
	names := lo.Ternary(o.RisksFirst, slices.Concat(risks, causes), slices.Concat(causes, risks))
	if !o.Wide {
		return cmp.Or(names...)
	}
	return strings.Join(names, "; ")
}

// FirstCause names the first of count causes, and says how many more there are.
func FirstCause(reason, name string, count int) string {
	cause := strings.TrimSpace(reason + " " + name)
	if count > 1 {
		cause += fmt.Sprintf(" +%d", count-1)
	}
	return cause
}

var nodeStates = map[v1alpha1.NodeState]Span{
	v1alpha1.NodeExhausted: {"exhausted", Bad}, v1alpha1.NodeRemediating: {"running", Pending}, v1alpha1.NodeHeld: {"held", Bad},
	v1alpha1.NodeDue: {"due", Pending}, v1alpha1.NodeSuspect: {"suspect", Pending},
}

// repairOf names the hold that applies to the whole shoot, or else the most urgent state among its nodes.
func repairOf(s summary.Summary) Span {
	switch r, nodes := s.Status.Remediation, s.MostUrgentNodes(); {
	case r == nil:
	case r.Phase == v1alpha1.PhasePaused, r.Phase == v1alpha1.PhaseDisabled:
		return Span{strings.ToLower(string(r.Phase)), phaseTones[r.Phase]}
	case len(nodes) > 0:
		state, dryRun := nodeStates[nodes[0].State], nodes[0].State == v1alpha1.NodeDue && nodes[0].DryRun
		return Span{fmt.Sprint(len(nodes), " ", lo.Ternary(dryRun, "dry run", state.Text)), state.Tone}
	case r.Reason == string(v1alpha1.ModeDryRun):
		return Span{Text: "dry run"}
	}
	return Span{Text: "-"}
}
