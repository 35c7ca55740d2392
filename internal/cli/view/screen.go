package view

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// promptRows are left free for the shell's prompt, which often takes two.
	promptRows = 2
	// gistBytes is how much of a long message is shown before anything else is.
	gistBytes = 240
	// aFew is how many of one list get room before the next list does.
	aFew = 3

	foldedHint = "Folded to fit the screen. -o wide shows the rest."
)

// detail is how much of a branch is shown. Each has what the one before it has.
type detail int

const (
	hidden detail = iota
	headingOnly
	// gist adds the start of the first note, and the command.
	gist
	// message adds the rest of that note.
	message
	whole
)

// A part is a branch, and how much of it is shown.
type part struct {
	branch   present.Branch
	detail   detail
	children []*part
}

func newPart(b present.Branch) *part {
	return &part{branch: b, children: lo.Map(b.Children, func(child present.Branch, _ int) *part { return newPart(child) })}
}

// shown returns what is shown of the parts. Each says how many of its children are not.
func shown(parts []*part) []present.Branch {
	return lo.FilterMap(parts, func(p *part, _ int) (present.Branch, bool) {
		b := p.branch
		switch p.detail {
		case hidden:
			return b, false
		case headingOnly:
			b = present.Branch{Heading: b.Heading}
		case gist, message:
			note := lo.FirstOrEmpty(lo.Compact(b.Notes))
			b.Notes, b.Evidence, b.Advice = []string{text.Line(note, lo.Ternary(p.detail == gist, gistBytes, maxTextBytes))}, nil, nil
		}
		b.Children = shown(p.children)
		switch folded := len(p.children) - len(b.Children); {
		case folded == 0:
		case len(b.Children) == 0:
			b.Heading = slices.Concat(b.Heading, present.Spans(fmt.Sprintf("(%d folded)", folded)))
		default:
			b.Children = append(b.Children, present.Branch{Heading: present.Spans(fmt.Sprintf("(%d more folded)", folded))})
		}
		return b, true
	})
}

// A screen shows as much of some trees as fits in its rows.
type screen struct {
	printer *Printer
	rows    int
	trees   []*part
	// spaced sets an empty line between the trees.
	spaced bool
}

// fit prints a shoot's trees. If they would push their own top off the screen, it folds all but the headline, and then unfolds what
// there is room for, the most important first. The notes have been printed before. They may take up to a third of the screen,
// but give way to the first cause.
func (p *Printer) fit(shoot *query.Description, t shootTrees, notes query.Notes) error {
	rows := p.height - promptRows
	rows -= min(rows/3, lo.SumBy(notes, func(note string) int { return p.rowsOf("note: " + text.Line(note, maxTextBytes)) }))
	if p.Wide || p.height == 0 || p.rowsOf(p.render(t.all(), "\n")) <= rows {
		return p.trees(t.all()...)
	}

	var troubled []gardencorev1beta1.Condition
	holder := lo.Ternary(t.hasCauses(), &t.conditions, &t.headline)
	troubled, holder.Children = withTrueAsOne(shoot.Status.Conditions, holder.Children)
	headline, conditions, mutes, risks := newPart(t.headline), newPart(t.conditions), newPart(t.mutes), newPart(t.risks)
	nodes, repairs, outages := newPart(t.remediation), newPart(t.repairs), newPart(t.outages)
	s := &screen{printer: p, rows: p.height - promptRows, trees: []*part{headline, conditions, mutes, risks, nodes, repairs, outages}}

	// The lead is the path to the first cause. Without a root cause, that is a node or a condition's first finding.
	headline.detail = headingOnly
	lead := firstOf(headline, 1)
	if first, unwell := lo.First(shoot.Summary.Causes); unwell && !t.hasCauses() {
		isNode := func(n v1alpha1.NodeStatus) bool {
			return n.Name == first.Name && "Node"+string(n.State) == first.Reason
		}
		if i := slices.IndexFunc(lo.FromPtr(shoot.Status.Remediation).Nodes, isNode); i >= 0 {
			s.show(headingOnly, nodes)
			lead = nodes.children[i : i+1]
		} else if i := slices.IndexFunc(troubled, func(c gardencorev1beta1.Condition) bool { return c.Reason == first.Reason }); i >= 0 {
			s.show(headingOnly, headline.children[i])
			lead = slices.Concat(headline.children[i:i+1], firstOf(headline.children[i], 1))
		}
	}

	s.show(headingOnly, lead...)
	s.show(gist, lead...)
	s.rows = max(rows, p.rowsOf(s.render()))
	s.show(gist, headline)
	s.show(headingOnly, nodes, conditions, risks, mutes, repairs, outages)
	s.show(message, lead...)
	s.show(whole, headline)
	s.show(whole, lead...)
	s.show(headingOnly, firstOf(headline, aFew)...)
	s.show(headingOnly, firstOf(nodes, aFew)...)
	s.show(gist, firstOf(headline, aFew)...)
	s.show(gist, nodes)
	for _, parent := range slices.Concat(lead, []*part{risks}) {
		s.show(headingOnly, firstOf(parent, aFew)...)
	}
	s.show(headingOnly, firstOf(headline, len(headline.children))...)
	s.show(headingOnly, firstOf(conditions, len(conditions.children))...)
	s.spaced = true
	s.spaced = s.fits()
	for _, tree := range []*part{headline, nodes, risks, conditions, mutes, repairs, outages} {
		s.unfold(tree)
	}
	fmt.Fprint(p.out, s.render())
	return p.out.Flush()
}

// withTrueAsOne takes the conditions and their branches, and returns those that are not True. One more branch counts the others.
func withTrueAsOne(all []gardencorev1beta1.Condition, branches []present.Branch) (troubled []gardencorev1beta1.Condition, kept []present.Branch) {
	for i, c := range all {
		if c.Status != gardencorev1beta1.ConditionTrue {
			troubled, kept = append(troubled, c), append(kept, branches[i])
		}
	}
	if count := len(all) - len(troubled); count > 0 {
		kept = append(kept, present.Branch{Heading: []present.Span{{Text: text.Count(count, "condition")}, present.Good.Span("True")}})
	}
	return troubled, append(kept, branches[len(all):]...)
}

// firstOf returns up to n children of a part that is shown.
func firstOf(p *part, n int) []*part {
	return lo.Ternary(p.detail == hidden, nil, p.children[:min(n, len(p.children))])
}

// show gives one part after the other that detail, until one does not fit. It passes over a tree that has nothing to say.
func (s *screen) show(d detail, parts ...*part) {
	for _, p := range parts {
		if before := p.detail; before < d && len(p.branch.Heading) > 0 {
			if p.detail = d; !s.fits() {
				p.detail = before
				return
			}
		}
	}
}

// unfold shows whatever of the part still fits.
func (s *screen) unfold(p *part) {
	if p.detail == hidden {
		return
	}
	s.show(headingOnly, p.children...)
	s.show(whole, p)
	for _, child := range p.children {
		s.unfold(child)
	}
}

func (s *screen) fits() bool { return s.printer.rowsOf(s.render()) <= s.rows }

func (s *screen) render() string {
	trees := append(shown(s.trees), present.Branch{Heading: []present.Span{present.Unsure.Span(foldedHint)}})
	return s.printer.render(trees, lo.Ternary(s.spaced, "\n", ""))
}

// render returns what printing the trees would write, with the gap between them.
func (p *Printer) render(trees []present.Branch, gap string) string {
	return strings.Join(lo.Map(trees, func(tree present.Branch, _ int) string {
		var written strings.Builder
		trial := Printer{out: bufio.NewWriter(&written), renderer: p.renderer, width: p.width}
		_ = trial.trees(tree) // A Builder never fails.
		return written.String()
	}), gap)
}

// rowsOf counts the rows that the text takes. The terminal itself breaks what we never do, such as a command.
func (p *Printer) rowsOf(printed string) (rows int) {
	for line := range strings.Lines(printed) {
		if rows++; p.width > 0 {
			rows += max(lipgloss.Width(line)-1, 0) / p.width
		}
	}
	return rows
}
