// Package view prints shoots for people: as a table, or as a tree that expands only what is wrong. It only prints
// the answers of package query, in the words of package present.
// Every text passes through paint, so nothing from a cluster can put an escape code on the terminal.
package view

import (
	"bufio"
	"io"
	"os"
	"strconv"

	"github.com/charmbracelet/lipgloss"
	"golang.org/x/term"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxTextBytes = 2048

// colours are among the terminal's standard ones, which suit its background.
var colours = map[present.Tone]lipgloss.Color{present.Bad: "1", present.Good: "2", present.Pending: "3", present.Unsure: "5"}

// Printer prints to one writer. It uses colour only on a terminal, and not if NO_COLOR is set.
type Printer struct {
	// Wide makes a table or a shoot show all that it has, however large it gets.
	Wide bool
	// RisksFirst makes a shoot's row name its risk even if it has a cause.
	RisksFirst bool
	// out is flushed at the end of each method that prints, and reports any failed write then.
	out      *bufio.Writer
	renderer *lipgloss.Renderer
	// width is where lines are wrapped, or 0.
	width int
	// height is how many rows the screen has, or 0.
	height int
	// terminal is false for a pipe or a file, whose lines are never cut.
	terminal bool
	// columns are the table's widths so far, so that later rows line up with earlier ones.
	columns []int
	// lastRows are what Change has last printed for each shoot.
	lastRows map[string][]present.Span
}

// New returns a Printer for the terminal's size, or for that in COLUMNS and LINES.
func New(out io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(out), renderer: lipgloss.NewRenderer(out), lastRows: map[string][]present.Span{}}
	if file, ok := out.(*os.File); ok {
		width, height, err := term.GetSize(int(file.Fd()))
		p.width, p.height, p.terminal = max(width, 0), max(height, 0), err == nil
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		p.width = columns
	}
	if lines, err := strconv.Atoi(os.Getenv("LINES")); err == nil && lines > 0 {
		p.height = lines
	}
	return p
}

func (p *Printer) paint(s present.Span) string {
	safe := text.Line(s.Text, maxTextBytes)
	if s.Tone == present.Plain {
		return safe
	}
	return p.renderer.NewStyle().Foreground(colours[s.Tone]).Render(safe)
}
