// Package view prints shoots for people: as a table, or as a tree that expands only what is wrong. It only formats
// the answers of package query.
// Every text passes through paint, so nothing from a cluster can put an escape code on the terminal.
package view

import (
	"bufio"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/charmbracelet/lipgloss"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxTextBytes = 2048

// tone is one of the terminal's standard colours, which suit its background. The text never relies on colour alone.
type tone string

const (
	plain   tone = ""
	bad     tone = "1"
	good    tone = "2"
	pending tone = "3"
	unsure  tone = "5"
)

// Printer prints to one writer. It uses colour only on a terminal, and not if NO_COLOR is set.
type Printer struct {
	// Wide makes a table show all that it has, however long its lines get.
	Wide bool
	// RisksFirst makes a shoot's row name its risk even if it has a cause.
	RisksFirst bool
	// out is flushed at the end of each method that prints, and reports any failed write then.
	out      *bufio.Writer
	renderer *lipgloss.Renderer
	// width is where lines are wrapped, or 0.
	width int
	// terminal is false for a pipe or a file, whose lines are never cut.
	terminal bool
	// columns are the table's widths so far, so that later rows line up with earlier ones.
	columns []int
	// lastRows are what Change has last printed for each shoot.
	lastRows map[string][]span
}

// New returns a Printer for the terminal's width, or for that in COLUMNS.
func New(out io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(out), renderer: lipgloss.NewRenderer(out), lastRows: map[string][]span{}}
	if file, ok := out.(*os.File); ok {
		width, _, err := term.GetSize(int(file.Fd()))
		p.width, p.terminal = max(width, 0), err == nil
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		p.width = columns
	}
	return p
}

// span is a piece of text in one colour.
type span struct {
	text string
	tone tone
}

func (p *Printer) paint(s span) string {
	safe := text.Line(s.text, maxTextBytes)
	if s.tone == plain {
		return safe
	}
	return p.renderer.NewStyle().Foreground(lipgloss.Color(s.tone)).Render(safe)
}

var healthTones = map[summary.Health]tone{
	summary.Unhealthy: bad, summary.Unknown: unsure, summary.Degraded: bad, summary.Progressing: pending, summary.Healthy: good,
}

func healthSpan(h summary.Health) span { return span{h.String(), healthTones[h]} }

var statusTones = map[gardencorev1beta1.ConditionStatus]tone{
	gardencorev1beta1.ConditionTrue: good, gardencorev1beta1.ConditionFalse: bad, gardencorev1beta1.ConditionProgressing: pending,
}

func toneOf(status gardencorev1beta1.ConditionStatus) tone {
	return lo.ValueOr(statusTones, status, unsure)
}

func age(from, to time.Time) string {
	return duration.HumanDuration(max(to.Sub(from), 0))
}

// elapsed says how long something took or, if it has no end, how long it has gone on.
func elapsed(start metav1.Time, end *metav1.Time, now time.Time) span {
	if end == nil {
		return span{text: "for " + age(start.Time, now)}
	}
	return span{text: "after " + age(start.Time, end.Time)}
}
