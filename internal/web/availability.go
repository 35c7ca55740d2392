package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

type availabilityView struct {
	query.Availability
	// The headline is cut around its figure, which stands out. Sentences follow it.
	Before, Figure, After string
	Sentences             []string
	Months                []choice
	ManySeeds             bool
	// All is the strip of the headline's figure.
	All      strip
	MostDown int64
	Rows     []availabilityRow
	Pager    pager
	Key      []day
}

// availabilityRow is a shoot's API server or, for one shoot, one of its conditions.
type availabilityRow struct {
	query.AvailabilityItem
	To      string
	Strip   strip
	Outcome present.Span
}

// strip has a day for each of the month's, also those to come.
type strip struct {
	Days []day
	// Words stand in for it, for those who cannot see it.
	Words string
}

// day has a class of the style sheet, and a title unless it was good.
type day struct {
	Class, Title, To string
	// Top and Height place the down time among that of the other days, in the headline's strip.
	Top, Height float64
}

var dayClasses = map[present.DayMark]string{
	present.DayGood: "", present.DayDip: "dip", present.DayDown: "down", present.DayOwner: "owner", present.DayPlanned: "planned",
	present.DayHibernated: "asleep", present.DayUnobserved: "unobserved",
}

func (s *site) availability(f *frame) (page, error) {
	f.Title, f.Section = "Availability", pathAvailability
	s.countForTitle(f)
	filter, err := s.pastFilter(f)
	if err != nil {
		return nil, err
	}
	q := query.AvailabilityQuestion{Filter: filter}
	if typed := f.At.Get("slo"); typed != "" {
		if q.Objective, err = history.ParseObjective(typed); err != nil {
			return nil, fmt.Errorf("the objective %q is %w", typed, err)
		}
	}
	if typed := f.At.Get("month"); typed != "" {
		month, err := time.Parse(query.MonthLayout, typed)
		if err != nil {
			return nil, fmt.Errorf("the month must be written as 2026-02, not as %q", typed)
		}
		q.Month = func(time.Time) time.Time { return month }
	}
	a, notes, err := s.mirror.Availability(q)
	if f.addNotes(notes); err != nil {
		return nil, err
	}
	f.alertToHistories(a.Gaps)
	f.Title = titleFor(f.Title, a.Namespace)
	v := newAvailabilityView(f.At, a)
	oldest := history.OldestDay(f.Now)
	for month := oldest.AddDate(0, 0, 1-oldest.Day()); !month.After(f.Now); month = month.AddDate(0, 1, 0) {
		v.Months = append(v.Months, choice{month.Format("Jan 2006"), f.At.With("month", month.Format(query.MonthLayout)), month.Equal(a.From)})
	}
	return newPage("availability", f, v), nil
}

func newAvailabilityView(at address, a query.Availability) availabilityView {
	v := availabilityView{
		Availability: a, Sentences: present.Headline(a), All: newStrip(a.From, a.Days), ManySeeds: a.Scope == query.ManySeeds,
	}
	if v.Before, v.Sentences = v.Sentences[0], v.Sentences[1:]; a.APIServer != nil && a.APIServer.Availability != nil {
		v.Figure = present.Percent(*a.APIServer)
		v.Before, v.After, _ = strings.Cut(v.Before, v.Figure)
	}
	v.MostDown = lo.Max(lo.Map(a.Days, func(d history.DayFigures, _ int) int64 { return d.DownSeconds }))
	for i, figures := range a.Days {
		d := &v.All.Days[i]
		if figures.DownSeconds > 0 {
			d.Height = max(float64(figures.DownSeconds)/float64(v.MostDown), 0.08)
			d.Top = 1 - d.Height
		}
		if figures.DownSeconds+figures.OwnerSeconds > 0 {
			d.To = at.To(pathTimeline, "since", figures.Date.Format(time.DateOnly), "until", figures.Date.Add(history.Day).Format(time.DateOnly))
		}
	}
	var shoots []query.ShootAvailability
	shoots, v.Pager = paged(at, a.Shoots, rowsPerPage)
	for _, shoot := range shoots {
		for _, c := range shoot.Conditions {
			row := availabilityRow{
				AvailabilityItem: c.AvailabilityItem, To: at.Shoot(shoot.Seed, shoot.Namespace), Strip: newStrip(a.From, c.Days),
			}
			if c.Budget != nil {
				row.Outcome = present.VerdictSpan(c.Verdict, a)
			}
			v.Rows = append(v.Rows, row)
		}
	}
	for _, m := range slices.Sorted(maps.Keys(dayClasses)) {
		v.Key = append(v.Key, day{Class: dayClasses[m], Title: m.Meaning()})
	}
	return v
}

func newStrip(month time.Time, days []history.DayFigures) strip {
	s := strip{Days: slices.Repeat([]day{{Class: "ahead"}}, month.AddDate(0, 1, -1).Day())}
	counts := map[present.DayMark]int{}
	for i, figures := range days {
		m := present.MarkOf(figures)
		if counts[m], s.Days[i].Class = counts[m]+1, dayClasses[m]; m == present.DayGood {
			continue
		}
		s.Days[i].Title = figures.Date.Format("Jan 2: ") + m.Meaning()
		if figures.DownSeconds > 0 {
			s.Days[i].Title = figures.Date.Format("Jan 2: ") + present.Percent(query.FiguresOf(figures.Spent)) +
				", down for " + present.Length(figures.DownSeconds)
		}
	}
	s.Words = "Days: " + strings.Join(lo.Map(slices.Sorted(maps.Keys(counts)), func(m present.DayMark, _ int) string {
		return fmt.Sprint(m.Meaning(), " on ", counts[m])
	}), ", ")
	return s
}
