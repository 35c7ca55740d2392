package view

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// branch is a heading, the paragraphs under it, and further branches. Empty spans and notes take no room.
type branch struct {
	heading []span
	notes   []string
	// command is never broken into lines, so that it can be copied.
	command  string
	children []branch
}

// branches returns a branch for each item.
func branches[T any](items []T, render func(T) branch) []branch {
	return lo.Map(items, func(item T, _ int) branch { return render(item) })
}

func (p *Printer) trees(trees ...branch) error {
	for i, tree := range trees {
		if i > 0 {
			fmt.Fprintln(p.out)
		}
		p.branch(tree, "", "")
	}
	return p.out.Flush()
}

// branch prints b and its children. The first line has the prefix first, and all others the prefix rest.
func (p *Printer) branch(b branch, first, rest string) {
	under := rest
	if len(b.children) > 0 {
		under += "│ "
	}
	p.paragraph(b.heading, first, under)
	for _, note := range b.notes {
		p.paragraph([]span{{text: note}}, under, under)
	}
	if b.command != "" {
		fmt.Fprintln(p.out, under+"$ "+text.Line(b.command, maxTextBytes))
	}
	for i, child := range b.children {
		if i < len(b.children)-1 {
			p.branch(child, rest+"├─ ", rest+"│  ")
		} else {
			p.branch(child, rest+"└─ ", rest+"   ")
		}
	}
}

// paragraph sets two spaces between spans. It breaks lines between words only, so that names can be copied whole.
func (p *Printer) paragraph(spans []span, first, rest string) {
	line, empty := first, true
	for _, s := range spans {
		gap := "  "
		for word := range strings.FieldsSeq(text.Line(s.text, maxTextBytes)) {
			switch {
			case empty:
			case p.width > 0 && lipgloss.Width(line+gap+word) > p.width:
				fmt.Fprintln(p.out, line)
				line = rest
			default:
				line += gap
			}
			line, gap, empty = line+p.paint(span{word, s.tone}), " ", false
		}
	}
	if !empty {
		fmt.Fprintln(p.out, line)
	}
}
