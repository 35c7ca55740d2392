package history

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// LastChange returns when a condition last changed its state. No sum holds any later time.
func LastChange(status *v1alpha1.ShootHistoryStatus) time.Time {
	return lo.LatestBy(status.Conditions, func(c v1alpha1.ConditionHistory) time.Time { return c.Since.Time }).Since.Time
}

// ByMonth returns as little of a history as MonthOf needs. Each month's sums are on its first day.
func ByMonth(status *v1alpha1.ShootHistoryStatus) v1alpha1.ShootHistoryStatus {
	kept := v1alpha1.ShootHistoryStatus{Conditions: slices.Clone(status.Conditions)}
	if status.Shoot != nil {
		kept.Shoot = &v1alpha1.ShootIdentity{Created: status.Shoot.Created}
	}
	for i, c := range status.Conditions {
		months := &kept.Conditions[i]
		months.Days = nil
		for _, day := range c.Days {
			if date, err := time.Parse(time.DateOnly, day.Date); err == nil {
				add(sumsOn(months, date.AddDate(0, 0, 1-date.Day())), day.Sums)
			}
		}
	}
	kept.Planned = lo.Filter(status.Planned, func(p v1alpha1.PlannedTime, _ int) bool {
		return slices.ContainsFunc(kept.Conditions, func(c v1alpha1.ConditionHistory) bool { return c.Since.Before(&p.Until) })
	})
	return kept
}

// MonthOf is AvailabilityOf for the month that begins then, from what ByMonth has kept. The result has no days.
func MonthOf(byMonth *v1alpha1.ShootHistoryStatus, coverage Coverage, first, now time.Time) []Availability {
	month := Span{From: first, To: lo.Earliest(first.AddDate(0, 1, 0), now)}
	all := AvailabilityOf(byMonth, coverage, month, now)
	for i, a := range all {
		all[i].Days, all[i].UnobservedSeconds = nil, max(month.seconds()-a.observedSeconds(), 0)
	}
	return all
}
