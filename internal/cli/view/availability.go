package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	dayNumbers = "1      8      15     22     29"
	// seedInAvailability is the seed's column.
	seedInAvailability = 1
)

// Availability prints the headline. Beneath it come one shoot's conditions with a bar of the days, or the API server of each of
// many shoots. If wide, or in a pipe without an objective, it has a row for each condition of each shoot.
func (p *Printer) Availability(month query.Availability) error {
	for _, sentence := range present.Headline(month) {
		p.paragraph(present.Spans(sentence), "", "")
	}
	fmt.Fprintln(p.out)
	switch {
	case p.Wide || !p.terminal && p.width == 0 && month.Objective == nil:
		return p.everyCondition(month)
	case month.Namespace == "":
		return p.apiServers(month)
	}
	p.bars(month.Shoots[0])
	return p.out.Flush()
}

func (p *Printer) everyCondition(month query.Availability) error {
	header := []string{
		"SHOOT", "SEED", "CONDITION", "GOOD", "OBSERVED", "INCIDENTS", "MTTR", "DOWN", "OWNER", "HIBERNATED", "UNOBSERVED", "PLANNED",
	}
	byShoot := lo.GroupBy(month.Items, func(item query.AvailabilityItem) [2]string { return [2]string{item.Seed, item.Namespace} })
	items := lo.FlatMap(month.Shoots, func(s query.ShootAvailability, _ int) []query.AvailabilityItem {
		return byShoot[[2]string{s.Seed, s.Namespace}]
	})
	return p.monthTable(month, header, items, func(i int) []present.Span {
		item := items[i]
		return present.Spans(string(item.Condition), present.Percent(item.Figures), present.Observed(item.Figures),
			strconv.FormatInt(item.Incidents, 10), present.MTTR(item.Figures), present.Length(item.DownSeconds),
			present.Length(item.OwnerSeconds), present.Length(item.HibernatedSeconds), present.Length(item.UnobservedSeconds),
			present.Length(item.PlannedSeconds))
	})
}

func (p *Printer) apiServers(month query.Availability) error {
	items := lo.Map(month.Shoots, func(shoot query.ShootAvailability, _ int) query.AvailabilityItem { return shoot.APIServer })
	header := []string{"SHOOT", "SEED", "API SERVER", "OBSERVED", "DOWN"}
	if month.Objective == nil {
		header = append(header, "INCIDENTS", "MTTR")
	}
	return p.monthTable(month, header, items, func(i int) []present.Span {
		f := items[i].Figures
		cells := present.Spans(present.Percent(f), present.Observed(f), present.Length(f.DownSeconds))
		if month.Objective == nil {
			cells = append(cells, present.Spans(strconv.FormatInt(f.Incidents, 10), present.MTTR(f))...)
		}
		return cells
	})
}

// monthTable prints a row for each unread seed, and one for each item: its shoot and seed, the cells, and how it meets the objective.
func (p *Printer) monthTable(month query.Availability, header []string, items []query.AvailabilityItem, cells func(i int) []present.Span) error {
	if month.Objective != nil {
		header = append(header, "OBJECTIVE", "BUDGET LEFT")
	}
	var rows [][]present.Span
	for _, seed := range month.Unreachable {
		rows = append(rows, append(present.Spans("all", seed.Seed), present.Unsure.Span("unread")))
	}
	for i, item := range items {
		row := append(present.Spans(summary.ShortName(item.Namespace), item.Seed), cells(i)...)
		if item.Budget != nil {
			row = append(row, present.VerdictSpan(item.Verdict, month), present.Span{Text: present.BudgetLeft(*item.Budget)})
		}
		rows = append(rows, withoutSeed(month.Scope, row, seedInAvailability))
	}
	return p.table(withoutSeed(month.Scope, header, seedInAvailability), rows...)
}

func (p *Printer) bars(shoot query.ShootAvailability) {
	const format = "%-13s  %8s  %9s  %6s  %s\n"
	fmt.Fprintf(p.out, format, "CONDITION", "GOOD", "INCIDENTS", "MTTR", dayNumbers)
	usual, legend := usualTimeApart(shoot.Conditions), lo.RangeFrom(present.DayGood, int(present.DayPlanned))
	for _, c := range shoot.Conditions {
		bar := strings.Join(lo.Map(c.Days, func(day history.DayFigures, _ int) string { return p.mark(present.MarkOf(day)) }), "")
		fmt.Fprintf(p.out, format, p.paint(present.Span{Text: present.ShortCondition(c.Condition)}), present.Percent(c.Figures),
			strconv.FormatInt(c.Incidents, 10), present.MTTR(c.Figures), bar)
		if apart := present.TimeApart(c.Figures); apart != usual {
			p.paragraph(present.Spans("not counted here: "+cmp.Or(apart, "nothing")), "  ", "  ")
		}
	}
	if usual != "" {
		p.paragraph(present.Spans("Not counted: "+usual), "", "")
	}
	explain := func(m present.DayMark, _ int) string { return p.mark(m) + " " + m.Meaning() }
	fmt.Fprintf(p.out, "\n%s\n", strings.Join(lo.Map(legend, explain), "  "))
	if slices.ContainsFunc(shoot.Conditions, func(c query.ConditionDays) bool { return c.PlannedSeconds > 0 }) {
		fmt.Fprintln(p.out, explain(present.DayPlanned, 0))
	}
}

func (p *Printer) mark(m present.DayMark) string { return p.paint(m.Tone().Span(m.Symbol())) }

// usualTimeApart returns the time that most conditions do not count, so that it is printed only once.
func usualTimeApart(conditions []query.ConditionDays) (usual string) {
	counts := map[string]int{}
	for _, c := range conditions {
		apart := present.TimeApart(c.Figures)
		if counts[apart]++; counts[apart] > counts[usual] {
			usual = apart
		}
	}
	return usual
}
