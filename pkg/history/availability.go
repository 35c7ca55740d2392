package history

import (
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Availability is how one condition spent a range of days.
type Availability struct {
	Condition gardencorev1beta1.ConditionType
	v1alpha1.Sums
	// UnobservedSeconds is the rest of the range, up to now.
	UnobservedSeconds int64
	// Days has the sums of each day of the range, up to today.
	Days []v1alpha1.DaySums
}

// Share returns the good time's share of the good and the down time, or false if there was neither.
func Share(sums v1alpha1.Sums) (float64, bool) {
	counted := sums.GoodSeconds + sums.DownSeconds
	return float64(sums.GoodSeconds) / float64(max(counted, 1)), counted > 0
}

// MeanTimeToRecovery returns the mean length of the incidents that ended in a recovery, or false if none did.
func (a Availability) MeanTimeToRecovery() (time.Duration, bool) {
	return time.Duration(a.RecoverySeconds/max(a.Recoveries, 1)) * time.Second, a.Recoveries > 0
}

// AvailabilityOf sums up each condition over the days, which begin and end at midnight in UTC.
func AvailabilityOf(status *v1alpha1.ShootHistoryStatus, coverage Coverage, days Span, now time.Time) []Availability {
	days.To = lo.Earliest(days.To, now)
	var all []Availability
	r := newRecorder(status, coverage, now)
	for _, stored := range status.Conditions {
		c := stored.DeepCopy()
		r.addUp(c, c.State, now)
		a := Availability{Condition: c.Type}
		for day := days.From; day.Before(days.To); day = day.Add(Day) {
			sums := v1alpha1.DaySums{Date: day.UTC().Format(time.DateOnly)}
			if !day.Before(OldestDay(now)) {
				sums.Sums = *sumsOn(c, day)
			}
			a.Days = append(a.Days, sums)
			add(&a.Sums, sums.Sums)
		}
		a.UnobservedSeconds = max(days.seconds()-a.GoodSeconds-a.DownSeconds-a.OwnerSeconds-a.HibernatedSeconds-a.PlannedSeconds, 0)
		all = append(all, a)
	}
	return all
}
