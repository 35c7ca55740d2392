package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// MonthLayout formats a month, as in 2026-02.
const MonthLayout = "2006-01"

// AvailabilityQuestion asks how the shoots that the filter's texts, labels and seeds choose have spent a month.
type AvailabilityQuestion struct {
	Filter
	// Month is a time within it, and counts from now. Without it, the month is this one.
	Month When
	// Objective is for the API server.
	Objective history.Objective
}

// Availability is how shoots have spent a month, up to now.
type Availability struct {
	history.Span
	// MeasuredFrom says where the API servers were asked.
	MeasuredFrom string `json:"measuredFrom"`
	// APIServer sums up all shoots. It is nil while a seed is unread, since leaving that out could improve it.
	APIServer *Figures        `json:"apiServer"`
	Objective *ObjectiveCount `json:"objective,omitempty"`
	// Items are in the order of the namespaces or, with an objective, in that of Shoots.
	Items []AvailabilityItem `json:"items"`
	Gaps
	// Shoots are worst first.
	Shoots []ShootAvailability `json:"-"`
	// Days are those of APIServer.
	Days []history.DayFigures `json:"-"`
	// Namespace is set if the question named one shoot.
	Namespace string `json:"-"`
	Scope     Scope  `json:"-"`
}

// Ended reports whether the month is over.
func (a Availability) Ended() bool { return !a.To.Before(a.From.AddDate(0, 1, 0)) }

// ObjectiveCount counts the shoots by their verdict.
type ObjectiveCount struct {
	Percent   float64 `json:"percent"`
	Met       int     `json:"met"`
	Missed    int     `json:"missed"`
	Undecided int     `json:"undecided"`
}

// ShootAvailability is one shoot's month.
type ShootAvailability struct {
	Namespace, Seed string
	APIServer       AvailabilityItem
	// Conditions begin with the API server's. Among many shoots, that is the only one.
	Conditions []ConditionDays
}

// ConditionDays is a condition's figures, and its days.
type ConditionDays struct {
	AvailabilityItem
	Days []history.DayFigures
}

// AvailabilityItem is the figures of one condition of one shoot.
type AvailabilityItem struct {
	Namespace string                          `json:"namespace"`
	Seed      string                          `json:"seed,omitempty"`
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	Figures
	// Budget is set for the API server, if there is an objective.
	*history.Budget
}

// Figures say how some time was spent.
type Figures struct {
	// Availability is null without any good or down time, and MeanSecondsToRecovery without any recovery.
	Availability *float64 `json:"availability"`
	// Observed is the share of the time that was observed.
	Observed              float64  `json:"observed"`
	Incidents             int64    `json:"incidents"`
	MeanSecondsToRecovery *float64 `json:"meanSecondsToRecovery"`
	GoodSeconds           int64    `json:"goodSeconds"`
	DownSeconds           int64    `json:"downSeconds"`
	OwnerSeconds          int64    `json:"ownerSeconds"`
	HibernatedSeconds     int64    `json:"hibernatedSeconds"`
	PlannedSeconds        int64    `json:"plannedSeconds"`
	UnobservedSeconds     int64    `json:"unobservedSeconds"`
}

// FiguresOf works the shares out.
func FiguresOf(s history.Spent) Figures {
	f := Figures{
		Observed: s.Observed(), Incidents: s.Incidents, GoodSeconds: s.GoodSeconds, DownSeconds: s.DownSeconds, OwnerSeconds: s.OwnerSeconds,
		HibernatedSeconds: s.HibernatedSeconds, PlannedSeconds: s.PlannedSeconds, UnobservedSeconds: s.UnobservedSeconds,
	}
	if share, known := history.Share(s.Sums); known {
		f.Availability = &share
	}
	if mean, known := s.MeanTimeToRecovery(); known {
		f.MeanSecondsToRecovery = new(mean.Seconds())
	}
	return f
}

// Availability sums up one shoot, or each of many.
func (s Source) Availability(ctx context.Context, q AvailabilityQuestion) (a Availability, notes Notes, err error) {
	p, err := s.openPast(ctx, q.Filter, &notes)
	if err == nil {
		a, err = p.availability(ctx, q, need{sums: true}, &notes)
	}
	return a, notes, err
}

// shootMonth is one shoot's share of an Availability.
type shootMonth struct {
	ShootAvailability
	items []AvailabilityItem
}

func (p past) availability(ctx context.Context, q AvailabilityQuestion, n need, notes *Notes) (a Availability, err error) {
	a = Availability{MeasuredFrom: "inside the seed", Items: []AvailabilityItem{}, Scope: p.scope}
	if a.Span, err = p.month(q.Month, notes); err != nil {
		return a, err
	}
	all, err := askPast(ctx, p, n, notes, func(stored *shootPast, seed *seedReading) *shootMonth {
		if created := lo.FromPtr(stored.Status.Shoot).Created; created != nil && created.After(a.To) && a.Ended() {
			return nil
		}
		return p.monthOf(stored, seed, a.Span, q.Objective, n)
	})
	if a.Gaps = all.Gaps; err != nil {
		return a, err
	}
	months := lo.Compact(lo.Map(all.shoots, func(shoot *shootAnswer[*shootMonth], _ int) *shootMonth { return shoot.answer }))
	if len(months)+len(a.Unreachable) == 0 {
		return a, notFound(fmt.Sprintf("no shoot had been created by the end of %s, out of %d", a.From.Format(MonthLayout), len(all.shoots)))
	}
	worstFirst := worstMonthFirst(months)
	a.Shoots = lo.Map(worstFirst, func(m *shootMonth, _ int) ShootAvailability { return m.ShootAvailability })
	if q.Objective != 0 {
		counts := lo.CountValuesBy(months, func(m *shootMonth) history.Verdict { return m.APIServer.Verdict })
		a.Objective = &ObjectiveCount{q.Objective.Percent(), counts[history.Met], counts[history.Missed], counts[history.Undecided]}
		months = worstFirst
	}
	a.Items = slices.Grow(a.Items, lo.SumBy(months, func(m *shootMonth) int { return len(m.items) }))
	for _, m := range months {
		if a.Items = append(a.Items, m.items...); p.namesOne() {
			a.Namespace = m.Namespace
		}
	}
	if len(a.Unreachable) == 0 {
		a.sumUp()
	}
	return a, nil
}

// month returns the month in which the time lies, up to now.
func (p past) month(within When, notes *Notes) (history.Span, error) {
	instant := p.now
	if within != nil {
		instant = within(p.now)
	}
	year, month, _ := instant.UTC().Date()
	first, oldest := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC), history.OldestDay(p.now)
	span := history.Span{From: first, To: first.AddDate(0, 1, 0)}
	switch {
	case span.From.After(p.now):
		return span, fmt.Errorf("%s has not begun; it is %s", first.Format(MonthLayout), Timestamp(p.now))
	case !span.To.After(oldest):
		return span, fmt.Errorf("nothing is left of %s: only the last %d days are kept", first.Format(MonthLayout), history.RetentionDays)
	case span.From.Before(oldest):
		notes.Addf("The days before %s are no longer kept, and count as unobserved.", oldest.Format(time.DateOnly))
	case span.To.After(p.now):
		if span.To = p.now; p.savedLater {
			notes.Addf("The objects were saved after --now. Time is stored as sums for each day, so %s may count in full.",
				p.now.Format(time.DateOnly))
		}
	}
	return span, nil
}

func (p past) monthOf(stored *shootPast, seed *seedReading, month history.Span, objective history.Objective, n need) *shootMonth {
	// A history without the API server's condition has not observed it.
	status := stored.Status
	status.Conditions = []v1alpha1.ConditionHistory{{Type: gardencorev1beta1.ShootAPIServerAvailable}}
	for _, c := range stored.Status.Conditions {
		if c.Type == gardencorev1beta1.ShootAPIServerAvailable {
			status.Conditions[0] = c
		} else if !n.brief {
			status.Conditions = append(status.Conditions, c)
		}
	}
	m := &shootMonth{ShootAvailability: ShootAvailability{Namespace: stored.Namespace, Seed: seed.name}}
	m.items = make([]AvailabilityItem, len(status.Conditions))
	for i, a := range history.AvailabilityOf(&status, seed.covered.Of(stored.Namespace), month, p.now) {
		item := &m.items[i]
		*item = AvailabilityItem{Namespace: m.Namespace, Seed: m.Seed, Condition: a.Condition, Figures: FiguresOf(a.Spent)}
		if i == 0 && objective != 0 {
			item.Budget = new(objective.Judge(a.Spent, month.From.AddDate(0, 1, 0).Sub(month.To)))
		}
		if i == 0 || p.namesOne() {
			m.Conditions = append(m.Conditions, ConditionDays{*item, a.Days})
		}
	}
	m.APIServer = m.items[0]
	return m
}

var verdictRanks = map[history.Verdict]float64{history.Missed: 0, history.Undecided: 1, history.Met: 2}

// worstMonthFirst orders by the verdict, the share of the budget that is spent, the availability, and the time that was observed.
// By the seconds that are left, a shoot that was hibernated would seem worse for its small budget.
func worstMonthFirst(months []*shootMonth) []*shootMonth {
	ranks := lo.Map(months, func(m *shootMonth, i int) [5]float64 {
		item := &m.APIServer
		rank := [5]float64{2: lo.FromPtrOr(item.Availability, 1), 3: item.Observed, 4: float64(i)}
		if item.Budget != nil {
			rank[0], rank[1] = verdictRanks[item.Verdict], -float64(item.DownSeconds)/float64(max(item.Seconds, 1))
		}
		return rank
	})
	slices.SortFunc(ranks, func(a, b [5]float64) int { return slices.Compare(a[:], b[:]) })
	return lo.Map(ranks, func(rank [5]float64, _ int) *shootMonth { return months[int(rank[4])] })
}

// sumUp adds up the API servers of all shoots.
func (a *Availability) sumUp() {
	var total history.Spent
	for _, shoot := range a.Shoots {
		days := shoot.Conditions[0].Days
		if a.Days == nil {
			a.Days = make([]history.DayFigures, len(days))
		}
		for i := range days {
			a.Days[i].Date = days[i].Date
			a.Days[i].Add(days[i].Spent)
			total.Add(days[i].Spent)
		}
	}
	a.APIServer = new(FiguresOf(total))
}
