package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Spent is how some time was spent.
type Spent struct {
	v1alpha1.Sums
	// UnobservedSeconds is the rest of that time.
	UnobservedSeconds int64
}

// Add adds more time, such as another day's or another shoot's.
func (s *Spent) Add(more Spent) {
	add(&s.Sums, more.Sums)
	s.UnobservedSeconds += more.UnobservedSeconds
}

func (s Spent) observedSeconds() int64 {
	return s.GoodSeconds + s.DownSeconds + s.OwnerSeconds + s.HibernatedSeconds + s.PlannedSeconds
}

// Observed returns the share of the time that was observed.
func (s Spent) Observed() float64 {
	return float64(s.observedSeconds()) / float64(max(s.observedSeconds()+s.UnobservedSeconds, 1))
}

// MeanTimeToRecovery returns the mean length of the incidents that ended in a recovery, or false if none did.
func (s Spent) MeanTimeToRecovery() (time.Duration, bool) {
	return time.Duration(s.RecoverySeconds/max(s.Recoveries, 1)) * time.Second, s.Recoveries > 0
}

// Share returns the good time's share of the good and the down time, or false if there was neither.
func Share(sums v1alpha1.Sums) (float64, bool) {
	counted := sums.GoodSeconds + sums.DownSeconds
	return float64(sums.GoodSeconds) / float64(max(counted, 1)), counted > 0
}

// DayFigures is how one day was spent, up to now.
type DayFigures struct {
	Date time.Time
	Spent
}

// Availability is how one condition spent a range of days, up to now.
type Availability struct {
	Condition gardencorev1beta1.ConditionType
	Spent
	Days []DayFigures
}

// AvailabilityOf sums up each condition over the days, which begin and end at midnight in UTC.
func AvailabilityOf(status *v1alpha1.ShootHistoryStatus, coverage Coverage, days Span, now time.Time) []Availability {
	days.To = lo.Earliest(days.To, now)
	r := newRecorder(status, coverage, now)
	return lo.Map(status.Conditions, func(c v1alpha1.ConditionHistory, _ int) Availability { return r.availability(&c, days) })
}

func (r recorder) availability(c *v1alpha1.ConditionHistory, days Span) Availability {
	a := Availability{Condition: c.Type, Days: make([]DayFigures, max((days.To.Sub(days.From)+Day-1)/Day, 0))}
	kept := Span{From: lo.Latest(days.From, OldestDay(r.now)), To: days.To}
	// Whole seconds are several times as fast as times, and this runs for each day of each shoot.
	const secondsPerDay = int64(Day / time.Second)
	from, keptFrom, to := days.From.Unix(), kept.From.Unix(), days.To.Unix()
	count := func(day time.Time, sums v1alpha1.Sums) {
		if at := day.Unix(); at >= keptFrom && at < to {
			add(&a.Days[(at-from)/secondsPerDay].Sums, sums)
		}
	}
	first, _ := slices.BinarySearchFunc(c.Days, kept.From.UTC().Format(time.DateOnly), byDate)
	for _, stored := range c.Days[first:min(first+len(a.Days), len(c.Days))] {
		if day, err := time.Parse(time.DateOnly, stored.Date); err == nil {
			count(day, stored.Sums)
		}
	}
	r.byDay(kept.within(Span{From: c.Since.Time, To: r.now}), c.State, count)

	for i := range a.Days {
		day, start := &a.Days[i], from+int64(i)*secondsPerDay
		day.Date, day.UnobservedSeconds = time.Unix(start, 0).UTC(), max(min(to-start, secondsPerDay)-day.observedSeconds(), 0)
		a.Add(day.Spent)
	}
	return a
}
