package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// columns is the resolution of the count of shoots, and marks how many marks fit in a lane. Closer ones are merged.
	columns = 96
	marks   = 200
	// lanesShown is how many shoots, or causes of one shoot, get a lane.
	lanesShown = 12
)

// chart is lanes on one time axis. Every position is a share of the axis, so the chart fits any width.
type chart struct {
	span  history.Span
	Ticks []tick
	// Columns count the shoots with an outage, and Peak is the highest count.
	Columns []column
	Peak    int
	Groups  []laneGroup
	Caption string
}

type tick struct {
	X    float64
	Text string
}

type column struct {
	X, Width, Y, Height float64
	Title               string
}

type laneGroup struct {
	Name  string
	Lanes []*lane
}

type lane struct {
	Name, To string
	Marks    []mark
	// covered is how much of the axis the marks take.
	covered float64
	// entries are those of a shoot's lane.
	entries []history.Entry
}

// mark is a stretch of time. Its kind is a class of the style sheet.
type mark struct {
	Kind, Title string
	X, Width    float64
	// More counts the marks that were merged into this one.
	More int
}

func newChart(at address, t query.Timeline, shoots [][]history.Entry) chart {
	c := chart{span: t.Span}
	c.Ticks = c.ticks()
	var outages []*lane
	if t.Namespace == "" {
		outages = c.shootLanes(at, c.countShoots(shoots))
	} else {
		outages = c.causeLanes(t)
	}
	if len(outages) > lanesShown {
		c.Caption = fmt.Sprintf("The %d longest of %s have a lane. The list has them all. ",
			lanesShown, text.Count(len(outages), lo.Ternary(t.Namespace == "", "shoot", "cause")))
		outages = outages[:lanesShown]
	}
	if slices.ContainsFunc(t.Entries, func(e history.Entry) bool { return len(e.Repairs) > 0 }) {
		c.Caption += "A thin bar is a repair."
	}
	unobserved := lanes{}
	for _, gap := range t.Unobserved {
		unobserved.add("Unobserved", c.mark("unobserved", gap.From, gap.To, strings.TrimSuffix(present.NotRunning+" in "+gap.Seed, " in ")))
	}
	c.Groups = slices.DeleteFunc([]laneGroup{
		{"Changes", c.changeLanes(t)}, {"Outages", outages}, {"Gaps", unobserved.longestFirst()},
	}, func(g laneGroup) bool { return len(g.Lanes) == 0 })
	return c
}

func (c *chart) x(t time.Time) float64 {
	from := c.span.From.Unix()
	return lo.Clamp(float64(t.Unix()-from)/float64(max(c.span.To.Unix()-from, 1)), 0, 1)
}

// mark is wide enough to be seen, however short its time.
func (c *chart) mark(kind string, from, to time.Time, what string) mark {
	x := min(c.x(from), 1-1.0/marks)
	return mark{Kind: kind, X: x, Width: max(c.x(to)-x, 1.0/marks), Title: from.UTC().Format(present.DateAndTime) + " " + what}
}

func (c *chart) end(end *metav1.Time) time.Time {
	if end == nil {
		return c.span.To
	}
	return end.Time
}

var tickSteps = []time.Duration{
	time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour,
	12 * time.Hour, history.Day, 2 * history.Day, 7 * history.Day, 14 * history.Day,
}

// ticks are at round times, and not so near an end that their text would stick out.
func (c *chart) ticks() (ticks []tick) {
	step := lo.FindOrElse(tickSteps, lo.LastOrEmpty(tickSteps), func(step time.Duration) bool { return c.span.To.Sub(c.span.From) <= 8*step })
	for t := c.span.From.UTC().Truncate(step); t.Before(c.span.To); t = t.Add(step) {
		if x := c.x(t); x > 0.04 && x < 0.96 {
			ticks = append(ticks, tick{x, t.Format(lo.Ternary(t.Equal(t.Truncate(history.Day)), "Jan 2", "15:04"))})
		}
	}
	return ticks
}

// countShoots covers every outage, also of the shoots that get no lane. It returns an empty lane for each shoot.
func (c *chart) countShoots(shoots [][]history.Entry) []*lane {
	var counts [columns]int
	all := make([]lane, len(shoots))
	for shoot, entries := range shoots {
		// They are oldest first, so it is enough to know up to which column the shoot has been counted.
		counted := 0
		for i := range entries {
			if outage := entries[i].Incident; outage != nil {
				from, to := c.x(outage.Start.Time), c.x(c.end(outage.End))
				for column := max(min(int(from*columns), columns-1), counted); column <= min(int(to*columns), columns-1); column++ {
					counts[column], counted = counts[column]+1, column+1
				}
				all[shoot].covered += to - from
			}
		}
		all[shoot].entries = entries
	}
	c.Peak = slices.Max(counts[:])
	for i, count := range counts {
		if count > 0 {
			from, height := c.span.From.Add(c.span.To.Sub(c.span.From)/columns*time.Duration(i)), max(float64(count)/float64(c.Peak), 0.04)
			c.Columns = append(c.Columns, column{
				X: float64(i) / columns, Width: 0.85 / columns, Y: 1 - height, Height: height,
				Title: from.UTC().Format(present.DateAndTime) + ": " + text.Count(count, "shoot"),
			})
		}
	}
	return lo.ToSlicePtr(all)
}

// shootLanes puts the shoots with the most time in outages first, and fills the lanes of those that are shown.
func (c *chart) shootLanes(at address, all []*lane) []*lane {
	slices.SortFunc(all, func(a, b *lane) int {
		if a.covered == b.covered {
			return cmp.Compare(a.entries[0].Namespace, b.entries[0].Namespace)
		}
		return cmp.Compare(b.covered, a.covered)
	})
	for _, l := range all[:min(len(all), lanesShown)] {
		for _, e := range l.entries {
			if l.Name, l.To = summary.ShortName(e.Namespace), at.Shoot("", e.Namespace); e.Incident != nil {
				l.add(c.mark("outage", e.Start(), c.end(e.Incident.End), causesOf(e.Incident)[0].Reason))
			}
			for _, r := range e.Repairs {
				l.add(c.repair(r))
			}
		}
	}
	return all
}

func (c *chart) causeLanes(t query.Timeline) []*lane {
	all := lanes{}
	for _, e := range t.Entries {
		for _, cause := range causesOf(e.Incident) {
			from, to := cmp.Or(cause.Since, &e.Incident.Start).Time, c.end(cmp.Or(cause.End, e.Incident.End))
			if !to.Before(c.span.From) && !from.After(c.span.To) {
				all.add(cause.Reason, c.mark("outage", from, to, cause.Reason+" "+cause.Name))
			}
		}
		for _, r := range e.Repairs {
			all.add("Repairs", c.repair(r))
		}
	}
	return all.longestFirst()
}

// causesOf lets the condition stand in if no cause is on record.
func causesOf(i *v1alpha1.Incident) []v1alpha1.IncidentCause {
	if i == nil {
		return nil
	}
	return lo.Ternary(len(i.Causes) > 0, i.Causes, []v1alpha1.IncidentCause{{Reason: string(i.Condition)}})
}

func (c *chart) repair(r v1alpha1.RepairRecord) mark {
	return c.mark("repair", r.Start.Time, c.end(r.End), "Repair of "+cmp.Or(r.Node, r.Name))
}

func (c *chart) changeLanes(t query.Timeline) []*lane {
	all := lanes{}
	for _, w := range t.Waves {
		what := present.WaveWords(w)
		if t.Namespace == "" {
			what += ", in " + text.Count(len(w.Namespaces), "shoot")
		}
		all.add(string(w.Kind), c.mark("change", w.At.Time, w.Last, what))
	}
	return slices.SortedFunc(slices.Values(lo.Values(all)), func(a, b *lane) int { return cmp.Compare(a.Name, b.Name) })
}

// lanes are by name.
type lanes map[string]*lane

func (all lanes) add(name string, m mark) {
	if all[name] == nil {
		all[name] = &lane{Name: name}
	}
	all[name].add(m)
	all[name].covered += m.Width
}

func (all lanes) longestFirst() []*lane {
	return slices.SortedFunc(slices.Values(lo.Values(all)), func(a, b *lane) int {
		return cmp.Or(cmp.Compare(b.covered, a.covered), cmp.Compare(a.Name, b.Name))
	})
}

// add merges a mark into the one before, if that is alike and the two would touch.
func (l *lane) add(m mark) {
	if n := len(l.Marks); n > 0 {
		if last := &l.Marks[n-1]; last.Kind == m.Kind && m.X >= last.X && m.X <= last.X+last.Width {
			last.Width, last.More = max(last.Width, m.X+m.Width-last.X), last.More+1
			return
		}
	}
	l.Marks = append(l.Marks, m)
}
