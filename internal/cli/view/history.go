package view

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
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Timeline prints one shoot's as a tree, and that of many as a table.
func (p *Printer) Timeline(t query.Timeline) error {
	if t.Namespace == "" {
		return p.timelineTable(t)
	}
	span := "since " + t.From.UTC().Format(present.DateAndTime)
	if t.To.Before(t.Now) {
		span += " until " + t.To.UTC().Format(present.DateAndTime)
	}
	return p.trees(present.Branch{
		Heading: present.Spans("Shoot "+summary.ShortName(t.Namespace), span, "times in UTC"), Children: present.ShootTimeline(t),
		Notes: lo.Map(t.Unreachable, func(seed query.SeedProblem, _ int) string {
			return strings.TrimSpace("Unread "+seed.Seed) + ": " + seed.Error
		}),
	})
}

// timelineTable has a row for each unread seed, and then for each outage, repair and wave of changes, at the time when it
// started. If wide, it has one for each change.
func (p *Printer) timelineTable(t query.Timeline) error {
	var rows []present.Timed[[]present.Span]
	add := func(start time.Time, lasted present.Span, shoot, seed, what, words string) {
		began := lo.Ternary(start.IsZero(), "-", start.UTC().Format(present.DateAndTime))
		cells := slices.Concat(present.Spans(began), []present.Span{lasted}, present.Spans(shoot, cmp.Or(seed, "-"), what, words))
		rows = append(rows, present.Timed[[]present.Span]{Start: start, Shown: withoutSeed(t.Scope, cells, seedInTimeline)})
	}
	lasted := func(start metav1.Time, end *metav1.Time, ongoing present.Tone) present.Span {
		if end == nil {
			return ongoing.Span("ongoing")
		}
		return present.Span{Text: present.Age(start.Time, end.Time)}
	}
	dash := present.Span{Text: "-"}
	for _, seed := range t.Unreachable {
		add(time.Time{}, dash, "all", seed.Seed, "unread", seed.Error)
	}
	for _, c := range lo.Ternary(p.Wide, t.Changes, nil) {
		add(c.At.Time, dash, summary.ShortName(c.Namespace), c.Seed, "change", change.Clause(c.Change))
	}
	for _, w := range lo.Ternary(p.Wide, nil, t.Waves) {
		if len(w.Namespaces) == 1 {
			add(w.At.Time, dash, summary.ShortName(w.Namespaces[0]), w.Seed, "change", present.WaveWords(w))
		} else {
			length := present.Span{Text: present.Age(w.At.Time, w.Last)}
			add(w.At.Time, length, text.Count(len(w.Namespaces), "shoot"), w.Seed, "change", present.WaveWords(w))
		}
	}
	for _, e := range t.Entries {
		shoot := summary.ShortName(e.Namespace)
		if i := e.Incident; i != nil {
			what := present.ShortCondition(i.Condition)
			if len(e.Conditions) > 1 {
				what += fmt.Sprintf(" +%d", len(e.Conditions)-1)
			}
			add(i.Start.Time, lasted(i.Start, i.End, present.Bad), shoot, e.Seed, what, present.LeadingCause(e, t.Now))
		}
		for _, r := range e.Repairs {
			add(r.Start.Time, lasted(r.Start, r.End, present.Pending), shoot, e.Seed, "repair", cmp.Or(r.Node, r.Name)+" "+present.RepairOutcome(r))
		}
	}
	for _, gap := range t.Unobserved {
		add(gap.From, present.Span{Text: present.Age(gap.From, gap.To)}, "all", gap.Seed, "unobserved", present.NotRunning)
	}
	last := lo.Ternary(len(t.Waves) > 0, "CAUSE, REPAIR OR CHANGE", "CAUSE OR REPAIR")
	header := []string{"START (UTC)", "LASTED", "SHOOT", "SEED", "WHAT", last}
	return p.table(withoutSeed(t.Scope, header, seedInTimeline), present.OldestFirst(rows)...)
}

const seedInTimeline = 3

// withoutSeed removes the seed's column unless there are many.
func withoutSeed[T any](scope query.Scope, cells []T, column int) []T {
	if scope == query.ManySeeds {
		return cells
	}
	return slices.Delete(cells, column, column+1)
}
