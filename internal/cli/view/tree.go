package view

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

// branch is a heading, the paragraphs under it, and further branches.
type branch struct {
	heading  []span
	notes    []string
	children []branch
}

func (p *Printer) trees(trees ...branch) error {
	var out strings.Builder
	for i, tree := range trees {
		if i > 0 {
			out.WriteString("\n")
		}
		p.branch(&out, tree, "", "")
	}
	_, err := io.WriteString(p.out, out.String())
	return err
}

// branch starts its first line with first, and all others with rest.
func (p *Printer) branch(out *strings.Builder, b branch, first, rest string) {
	under := rest
	if len(b.children) > 0 {
		under += "│ "
	}
	p.paragraph(out, b.heading, first, under)
	for _, note := range b.notes {
		p.paragraph(out, []span{{text: note}}, under, under)
	}
	for i, child := range b.children {
		if i < len(b.children)-1 {
			p.branch(out, child, rest+"├─ ", rest+"│  ")
		} else {
			p.branch(out, child, rest+"└─ ", rest+"   ")
		}
	}
}

// paragraph sets two spaces between spans. It breaks lines between words only, so that names can be copied whole.
func (p *Printer) paragraph(out *strings.Builder, spans []span, first, rest string) {
	line, empty := first, true
	for _, s := range spans {
		gap := "  "
		for word := range strings.FieldsSeq(text.Line(s.text, maxTextBytes)) {
			switch {
			case empty:
			case p.width > 0 && lipgloss.Width(line+gap+word) > p.width:
				out.WriteString(line + "\n")
				line = rest
			default:
				line += gap
			}
			line, gap, empty = line+p.paint(span{word, s.tone}), " ", false
		}
	}
	if !empty {
		out.WriteString(line + "\n")
	}
}
