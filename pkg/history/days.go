package history

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// RetentionDays is how many whole days are kept, besides today.
	RetentionDays = 90
	// Day is the length of a day in UTC.
	Day = 24 * time.Hour
)

// OldestDay returns the start of the first day that is still kept.
func OldestDay(now time.Time) time.Time {
	return now.UTC().Truncate(Day).Add(-RetentionDays * Day)
}

// sumsOn returns the sums of the instant's day, and adds that day if it is missing. The result is valid until the next call.
func sumsOn(c *v1alpha1.ConditionHistory, instant time.Time) *v1alpha1.Sums {
	date := instant.UTC().Format(time.DateOnly)
	i, found := slices.BinarySearchFunc(c.Days, date, byDate)
	if !found {
		c.Days = slices.Insert(c.Days, i, v1alpha1.DaySums{Date: date})
	}
	return &c.Days[i].Sums
}

func byDate(day v1alpha1.DaySums, date string) int { return strings.Compare(day.Date, date) }

// addUp adds the time from c.Since to the end to the days' sums for the state.
func (r recorder) addUp(c *v1alpha1.ConditionHistory, state v1alpha1.TimeState, end time.Time) {
	r.byDay(Span{From: lo.Latest(c.Since.Time, OldestDay(end)), To: end}, state, func(day time.Time, sums v1alpha1.Sums) {
		add(sumsOn(c, day), sums)
	})
}

// byDay counts the span's time in the state, as far as the runs cover it. Undecided and unobserved time has no sum. Good, down
// and the owner's time that is planned counts as planned instead.
func (r recorder) byDay(span Span, state v1alpha1.TimeState, count func(day time.Time, sums v1alpha1.Sums)) {
	for _, run := range r.runs {
		if !run.To.After(span.From) {
			continue
		}
		observed := run.within(span)
		for day := observed.From.Truncate(Day); day.Before(observed.To); day = day.Add(Day) {
			part := observed.within(Span{From: day, To: day.Add(Day)})
			switch seconds, planned := part.seconds(), plannedSeconds(r.Planned, part); {
			case seconds == 0:
			case state == v1alpha1.TimeGood:
				count(day, v1alpha1.Sums{GoodSeconds: seconds - planned, PlannedSeconds: planned})
			case state == v1alpha1.TimeDown:
				count(day, v1alpha1.Sums{DownSeconds: seconds - planned, PlannedSeconds: planned})
			case state == v1alpha1.TimeOwner:
				count(day, v1alpha1.Sums{OwnerSeconds: seconds - planned, PlannedSeconds: planned})
			case state == v1alpha1.TimeHibernated:
				count(day, v1alpha1.Sums{HibernatedSeconds: seconds})
			}
		}
	}
}

func add(to *v1alpha1.Sums, more v1alpha1.Sums) {
	to.GoodSeconds += more.GoodSeconds
	to.DownSeconds += more.DownSeconds
	to.OwnerSeconds += more.OwnerSeconds
	to.HibernatedSeconds += more.HibernatedSeconds
	to.PlannedSeconds += more.PlannedSeconds
	to.Incidents += more.Incidents
	to.Recoveries += more.Recoveries
	to.RecoverySeconds += more.RecoverySeconds
}
