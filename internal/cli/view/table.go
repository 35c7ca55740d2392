package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// minLastColumn is how much of the last column is shown even if the row then wraps.
const minLastColumn = 12

// table prints rows, and on a terminal cuts the last column to fit. Only the first call prints the header, so that more
// rows can follow.
func (p *Printer) table(header []string, rows ...[]present.Span) error {
	if p.columns == nil {
		rows, p.columns = slices.Insert(rows, 0, present.Spans(header...)), make([]int, len(header))
	}
	for _, cells := range rows {
		for i, cell := range cells {
			p.columns[i] = max(p.columns[i], lipgloss.Width(p.paint(cell)))
		}
	}
	for _, cells := range rows {
		fmt.Fprintln(p.out, p.line(cells))
	}
	return p.out.Flush()
}

// HasRows reports whether a table has been printed.
func (p *Printer) HasRows() bool { return p.columns != nil }

func (p *Printer) line(cells []present.Span) (line string) {
	for i, cell := range cells {
		last := i == len(p.columns)-1
		if last && !p.Wide && p.terminal && p.width > 0 {
			cell.Text = ansi.Truncate(text.Line(cell.Text, maxTextBytes), max(p.width-lipgloss.Width(line), minLastColumn), "…")
		}
		painted := p.paint(cell)
		line += painted
		if !last {
			line += strings.Repeat(" ", max(p.columns[i]-lipgloss.Width(painted), 0)+2)
		}
	}
	return strings.TrimRight(line, " ")
}
