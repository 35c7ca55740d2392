package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

var statusHeaders = map[query.Scope][]string{
	query.OneSeed:   {"SHOOT", "HEALTH", "FOR", "NODES", "REPAIR", "RISKS", "CAUSE"},
	query.ManySeeds: {"SHOOT", "SEED", "HEALTH", "FOR", "NODES", "REPAIR", "RISKS", "CAUSE"},
	query.Garden:    {"SHOOT", "SEED", "HEALTH", "FOR", "RISKS", "CAUSE"},
}

// Shoots prints a row for each seed that could not be read, and for each shoot. Further calls add rows.
func (p *Printer) Shoots(l *query.Listing) error {
	rows := unreadRows(l.Scope, l.Unreachable)
	for _, shoot := range l.Shoots {
		rows = append(rows, p.row(l.Scope, shoot, l.Now))
	}
	if len(rows) == 0 {
		return nil
	}
	return p.table(statusHeaders[l.Scope], rows...)
}

func unreadRows(scope query.Scope, seeds []query.SeedProblem) [][]present.Span {
	return lo.Map(seeds, func(seed query.SeedProblem, _ int) []present.Span {
		return pick(scope, map[string]present.Span{
			"SEED": {Text: seed.Seed}, "HEALTH": present.Unsure.Span("Unread"), "CAUSE": {Text: seed.Error},
		})
	})
}

// Change adds a row for each seed that has gone or come back, and for each shoot that has gone or whose row would now be different.
// In a watch by cause it prints all causes anew, under the time.
func (p *Printer) Change(change query.Change, now time.Time) error {
	if causes := change.Causes; causes != nil {
		heading := now.UTC().Format(time.DateTime) + " UTC" + lo.Ternary(len(causes.Groups)+len(causes.Unreachable) == 0, "  no causes", "")
		p.columns = nil
		fmt.Fprintln(p.out, heading)
		err := p.Causes(*causes, now)
		fmt.Fprintln(p.out)
		return cmp.Or(err, p.out.Flush())
	}
	rows := unreadRows(change.Scope, change.Unreachable)
	for _, seed := range change.Reachable {
		rows = append(rows, pick(change.Scope, map[string]present.Span{"SEED": {Text: seed}, "HEALTH": {Text: "Read again"}}))
	}
	for _, shoot := range change.Removed {
		delete(p.lastRows, shoot.Seed+"/"+shoot.Namespace)
		rows = append(rows, pick(change.Scope, map[string]present.Span{
			"SHOOT": {Text: summary.ShortName(shoot.Namespace)}, "SEED": {Text: shoot.Seed}, "HEALTH": {Text: "Removed"},
		}))
	}
	for _, shoot := range change.Shoots {
		// The time that has passed is no change.
		if key, timeless := shoot.Seed+"/"+shoot.Namespace, p.row(change.Scope, shoot, time.Time{}); !slices.Equal(timeless, p.lastRows[key]) {
			p.lastRows[key], rows = timeless, append(rows, p.row(change.Scope, shoot, now))
		}
	}
	return p.table(statusHeaders[change.Scope], rows...)
}

// pick puts the cells in the order of the scope's columns, with a dash for one that is missing.
func pick(scope query.Scope, cells map[string]present.Span) []present.Span {
	return lo.Map(statusHeaders[scope], func(column string, _ int) present.Span { return lo.ValueOr(cells, column, present.Span{Text: "-"}) })
}

func (p *Printer) row(scope query.Scope, shoot *query.Shoot, now time.Time) []present.Span {
	r := present.RowOf(shoot, now, present.RowOptions{InGarden: scope == query.Garden, Wide: p.Wide, RisksFirst: p.RisksFirst})
	return pick(scope, map[string]present.Span{
		"SHOOT": r.Shoot, "SEED": r.Seed, "HEALTH": r.Health, "FOR": r.For, "NODES": r.Nodes, "REPAIR": r.Repair, "RISKS": r.Risks,
		"CAUSE": r.Cause,
	})
}

// Causes prints a row for each seed that could not be read, and for each cause.
func (p *Printer) Causes(causes query.Causes, now time.Time) error {
	var rows [][]present.Span
	for _, seed := range causes.Unreachable {
		rows = append(rows, []present.Span{{Text: "?"}, {Text: "-"}, present.Unsure.Span("Seed " + seed.Seed + " is unread: " + seed.Error)})
	}
	for _, group := range causes.Groups {
		since, cause := "-", group.Reason+" "+present.GroupObject(group)+" "+present.GroupPlace(group)
		if group.Since != nil {
			since = present.Clock(group.Since.Time, now)
		}
		rows = append(rows, present.Spans(strconv.Itoa(len(group.Shoots)), since, cause))
	}
	if len(rows) == 0 {
		return nil
	}
	return p.table([]string{"SHOOTS", "SINCE (UTC)", "CAUSE"}, rows...)
}
