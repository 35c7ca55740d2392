package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// The symbols for a day in the availability bar. They differ in shape too, so they can be read without colour.
var (
	dayGood       = present.Good.Span("█")
	dayDip        = present.Pending.Span("▄")
	dayDown       = present.Bad.Span("▁")
	dayOwner      = present.Pending.Span("o")
	dayHibernated = present.Plain.Span("z")
	dayPlanned    = present.Plain.Span("p")
	dayUnobserved = present.Unsure.Span("·")
)

// Availability prints one row for each condition of each shoot. On a terminal, a shoot is a block with a bar of the days.
func (p *Printer) Availability(month query.Availability) error {
	if !p.Wide && (p.terminal || p.width > 0) {
		return p.bars(month)
	}
	var rows [][]present.Span
	for _, shoot := range month.Shoots {
		for _, a := range shoot.Conditions {
			rows = append(rows, present.Spans(summary.ShortName(shoot.Namespace), string(a.Condition),
				percent(a.Sums), strconv.FormatInt(a.Incidents, 10), mttr(a),
				length(a.DownSeconds), length(a.OwnerSeconds), length(a.HibernatedSeconds), length(a.UnobservedSeconds),
				length(a.PlannedSeconds)))
		}
	}
	return p.table([]string{
		"SHOOT", "CONDITION", "GOOD", "INCIDENTS", "MTTR", "DOWN", "OWNER", "HIBERNATED", "UNOBSERVED", "PLANNED",
	}, rows...)
}

func (p *Printer) bars(month query.Availability) error {
	const format = "%-13s  %8s  %9s  %6s  %s\n"
	for _, shoot := range month.Shoots {
		p.paragraph(present.Spans("Shoot "+summary.ShortName(shoot.Namespace), month.From.Format("January 2006")+", days in UTC"), "", "")
		fmt.Fprintf(p.out, format, "CONDITION", "GOOD", "INCIDENTS", "MTTR", "1      8      15     22     29")
		usual := usualTimeApart(shoot.Conditions)
		for _, a := range shoot.Conditions {
			bar := ""
			for day, sums := range a.Days {
				passed := min(month.To.Sub(month.From.AddDate(0, 0, day)), history.Day)
				bar += p.paint(markOf(sums.Sums, int64(passed.Seconds())))
			}
			fmt.Fprintf(p.out, format, p.paint(present.Span{Text: shortCondition(a.Condition)}), percent(a.Sums), strconv.FormatInt(a.Incidents, 10), mttr(a), bar)
			if apart := timeApart(a); apart != usual {
				p.paragraph(present.Spans("not counted here: "+cmp.Or(apart, "nothing")), "  ", "  ")
			}
		}
		if usual != "" {
			p.paragraph(present.Spans("Not counted: "+usual), "", "")
		}
		fmt.Fprintln(p.out)
	}
	fmt.Fprintf(p.out, "%s good  %s 99%% or more  %s less  %s owner's own  %s hibernated  %s unobserved\n",
		p.paint(dayGood), p.paint(dayDip), p.paint(dayDown), p.paint(dayOwner), p.paint(dayHibernated), p.paint(dayUnobserved))
	if slices.ContainsFunc(month.Items, func(item query.AvailabilityItem) bool { return item.PlannedSeconds > 0 }) {
		fmt.Fprintf(p.out, "%s planned work\n", p.paint(dayPlanned))
	}
	return p.out.Flush()
}

// markOf returns a day's symbol. Any downtime comes first, then any failure that was the owner's, then any planned time, then
// the state that took most of the day.
func markOf(day v1alpha1.Sums, passed int64) present.Span {
	share, _ := history.Share(day)
	unobserved := passed - day.GoodSeconds - day.HibernatedSeconds
	switch {
	case day.DownSeconds > 0 && share >= 0.99:
		return dayDip
	case day.DownSeconds > 0:
		return dayDown
	case day.OwnerSeconds > 0:
		return dayOwner
	case day.PlannedSeconds > 0:
		return dayPlanned
	case day.GoodSeconds > max(day.HibernatedSeconds, unobserved):
		return dayGood
	case day.HibernatedSeconds > unobserved:
		return dayHibernated
	}
	return dayUnobserved
}

// usualTimeApart returns the most common result of timeApart (the time that does not count towards availability) among the
// conditions, so that it is printed only once.
func usualTimeApart(conditions []history.Availability) (usual string) {
	counts := map[string]int{}
	for _, a := range conditions {
		apart := timeApart(a)
		if counts[apart]++; counts[apart] > counts[usual] {
			usual = apart
		}
	}
	return usual
}

func timeApart(a history.Availability) string {
	var parts []string
	for i, seconds := range []int64{a.OwnerSeconds, a.PlannedSeconds, a.HibernatedSeconds, a.UnobservedSeconds} {
		if seconds > 0 {
			parts = append(parts, length(seconds)+" "+[]string{"of the owner's own failures", "planned", "hibernated", "unobserved"}[i])
		}
	}
	return strings.Join(parts, ", ")
}

// percent rounds down, so that only a month without any time down shows as 100%.
func percent(sums v1alpha1.Sums) string {
	if _, known := history.Share(sums); !known {
		return "-"
	}
	thousandths := sums.GoodSeconds * 100_000 / (sums.GoodSeconds + sums.DownSeconds)
	return fmt.Sprintf("%d.%03d%%", thousandths/1000, thousandths%1000)
}

func mttr(a history.Availability) string {
	mean, known := a.MeanTimeToRecovery()
	return lo.Ternary(known, duration.HumanDuration(mean), "-")
}

func length(seconds int64) string {
	return lo.Ternary(seconds == 0, "-", duration.HumanDuration(time.Duration(seconds)*time.Second))
}
