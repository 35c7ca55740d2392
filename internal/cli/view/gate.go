package view

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/gate"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

var verdictTones = map[gate.Verdict]present.Tone{gate.Stop: present.Bad, gate.Undecided: present.Pending, gate.Go: present.Good}

// Gate prints each change, then the verdict and, for a stop, how to stop. Minor changes without a failure share a line,
// unless Wide is set.
func (p *Printer) Gate(d gate.Decision) error {
	minor, shown := lo.FilterReject(d.Changes, func(c gate.Comparison, _ int) bool {
		return c.Verdict == gate.Minor && c.With.Failed == 0 && !p.Wide
	})
	trees := present.Branches(shown, p.comparison)
	if len(minor) > 0 {
		names := lo.Map(minor, func(c gate.Comparison, _ int) string { return c.Name })
		trees = append(trees, present.Branch{Heading: []present.Span{{Text: "Minor, and not waited for: " + p.some(names) + "."}}})
	}
	verdict := present.Branch{Heading: []present.Span{verdictTones[d.Verdict].Span(d.Message)}}
	if stop := d.Stop; stop != nil {
		verdict.Notes = []string{"To set Gardener's emergency stop, run this against the garden, with --all or with the names of seeds:"}
		verdict.Command = stop.Command
		return p.trees(append(trees, verdict, present.Branch{Notes: []string{stop.Effect + " To lift it:"}, Command: stop.Undo})...)
	}
	return p.trees(append(trees, verdict)...)
}

// GateProgress returns a line for each change that the gate waits for, or else its message.
func GateProgress(d gate.Decision) []string {
	lines := lo.FilterMap(d.Changes, func(c gate.Comparison, _ int) (string, bool) {
		return c.Message + " " + c.Why, c.Verdict == gate.Undecided
	})
	return lo.Ternary(len(lines) > 0, lines, []string{d.Message})
}

func (p *Printer) comparison(c gate.Comparison) present.Branch {
	b := present.Branch{Heading: []present.Span{verdictTones[c.Verdict].Span(string(c.Verdict)), {Text: c.Message}}}
	add := func(wanted bool, line string) {
		if wanted {
			b.Children = append(b.Children, present.Branch{Heading: []present.Span{{Text: line}}})
		}
	}
	failed := lo.Map(c.Failures, func(f gate.Failure, _ int) string {
		return summary.ShortName(f.Namespace) + lo.Ternary(f.Seed == "", "", " in "+f.Seed)
	})
	add(c.Why != "", c.Why)
	add(len(failed) > 0, "Failed: "+p.some(failed))
	add(c.LeftOut != gate.LeftOut{}, "Left out: "+leftOut(c.LeftOut))
	add(c.Replaced > 0, "Since replaced or rolled back in "+text.Count(c.Replaced, "shoot"))
	add(len(c.Brings) > 0, "Came with: "+p.some(c.Brings))
	return b
}

func (p *Printer) some(items []string) string {
	return lo.Ternary(p.Wide, strings.Join(items, ", "), text.Enumerate(items, ", "))
}

func leftOut(l gate.LeftOut) string {
	var parts []string
	add := func(count int, why string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", why))
		}
	}
	add(l.BeganBefore, "already failing")
	add(l.OwnersOwn, "by the owner's own fault")
	add(l.SeedFault, "by a fault of the seed")
	add(l.Unwatched, "hibernated or unobserved")
	return strings.Join(parts, ", ")
}
