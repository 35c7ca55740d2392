package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

func (p *Printer) trees(trees ...present.Branch) error {
	for i, tree := range trees {
		if i > 0 {
			fmt.Fprintln(p.out)
		}
		p.branch(tree, "", "")
	}
	return p.out.Flush()
}

// branch prints b and its children. The first line has the prefix first, and all others the prefix rest.
func (p *Printer) branch(b present.Branch, first, rest string) {
	under := rest
	if len(b.Children) > 0 {
		under += "│ "
	}
	p.paragraph(b.Heading, first, under)
	for _, note := range slices.Concat(b.Notes, b.Evidence, b.Advice) {
		p.paragraph([]present.Span{{Text: note}}, under, under)
	}
	if b.Command != "" && b.RunIn != "" {
		p.paragraph(present.Spans("Run this in the "+strings.ToLower(string(b.RunIn))+":"), under, under)
	}
	if b.Command != "" {
		fmt.Fprintln(p.out, under+"$ "+text.Line(b.Command, maxTextBytes))
	}
	for i, child := range b.Children {
		if i < len(b.Children)-1 {
			p.branch(child, rest+"├─ ", rest+"│  ")
		} else {
			p.branch(child, rest+"└─ ", rest+"   ")
		}
	}
}

// paragraph sets two spaces between spans. It breaks lines between words only, so that names can be copied whole.
func (p *Printer) paragraph(spans []present.Span, first, rest string) {
	line, empty := first, true
	for _, s := range spans {
		gap := "  "
		for word := range strings.FieldsSeq(text.Line(s.Text, maxTextBytes)) {
			switch {
			case empty:
			case p.width > 0 && lipgloss.Width(line+gap+word) > p.width:
				fmt.Fprintln(p.out, line)
				line = rest
			default:
				line += gap
			}
			line, gap, empty = line+p.paint(s.Tone.Span(word)), " ", false
		}
	}
	if !empty {
		fmt.Fprintln(p.out, line)
	}
}
