package query

import (
	"context"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// MonthLayout formats a month, as in 2026-02.
const MonthLayout = "2006-01"

// Availability is how shoots have spent a month, up to now.
type Availability struct {
	history.Span
	Items []AvailabilityItem `json:"items"`
	// Shoots are what the items were made from, with the sums of each day.
	Shoots []ShootAvailability `json:"-"`
}

// ShootAvailability is one shoot's month.
type ShootAvailability struct {
	Namespace  string
	Conditions []history.Availability
}

// AvailabilityItem is the figures of one condition of one shoot.
type AvailabilityItem struct {
	Namespace string                          `json:"namespace"`
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Availability is null without any good or down time, and MeanSecondsToRecovery without any recovery.
	Availability          *float64 `json:"availability"`
	Incidents             int64    `json:"incidents"`
	MeanSecondsToRecovery *float64 `json:"meanSecondsToRecovery"`
	GoodSeconds           int64    `json:"goodSeconds"`
	DownSeconds           int64    `json:"downSeconds"`
	OwnerSeconds          int64    `json:"ownerSeconds"`
	HibernatedSeconds     int64    `json:"hibernatedSeconds"`
	PlannedSeconds        int64    `json:"plannedSeconds"`
	UnobservedSeconds     int64    `json:"unobservedSeconds"`
}

// Availability sums up one shoot or, without a name, each of a seed, over the month in which within lies. That counts from now.
func (s Source) Availability(ctx context.Context, name string, within When) (a Availability, notes Notes, err error) {
	seed, err := s.openHistories(ctx, "availability", name, &notes)
	if err != nil {
		return a, notes, err
	}
	now := seed.now
	year, month, _ := within(now).UTC().Date()
	first, oldest := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC), history.OldestDay(now)
	a = Availability{Span: history.Span{From: first, To: first.AddDate(0, 1, 0)}, Items: []AvailabilityItem{}}
	switch {
	case a.From.After(now):
		return a, notes, fmt.Errorf("%s has not begun; it is %s", first.Format(MonthLayout), Timestamp(now))
	case !a.To.After(oldest):
		return a, notes, fmt.Errorf("nothing is left of %s: only the last %d days are kept",
			first.Format(MonthLayout), history.RetentionDays)
	case a.From.Before(oldest):
		notes.Addf("The days before %s are no longer kept, and count as unobserved.", oldest.Format(time.DateOnly))
	case a.To.After(now):
		a.To = now
		if s.Now != nil && now.Before(seed.coverage.LastRenewal()) {
			notes.Addf("The objects were saved after --now. Time is stored as sums for each day, so %s may count in full.",
				now.Format(time.DateOnly))
		}
	}
	err = seed.each(ctx, func(stored *v1alpha1.ShootHistory) {
		conditions := history.AvailabilityOf(&stored.Status, seed.coverage.Of(stored.Namespace), a.Span, now)
		a.Shoots = append(a.Shoots, ShootAvailability{Namespace: stored.Namespace, Conditions: conditions})
		for _, condition := range conditions {
			a.Items = append(a.Items, itemOf(stored.Namespace, condition))
		}
	})
	return a, notes, err
}

func itemOf(namespace string, a history.Availability) AvailabilityItem {
	item := AvailabilityItem{
		Namespace: namespace, Condition: a.Condition, Incidents: a.Incidents, GoodSeconds: a.GoodSeconds, DownSeconds: a.DownSeconds,
		OwnerSeconds: a.OwnerSeconds, HibernatedSeconds: a.HibernatedSeconds, PlannedSeconds: a.PlannedSeconds,
		UnobservedSeconds: a.UnobservedSeconds,
	}
	if share, known := history.Share(a.Sums); known {
		item.Availability = &share
	}
	if mean, known := a.MeanTimeToRecovery(); known {
		item.MeanSecondsToRecovery = new(mean.Seconds())
	}
	return item
}
