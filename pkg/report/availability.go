package report

import (
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// MonthLayout formats Month.Month.
const MonthLayout = "2006-01"

// Availability is the owner's version of what shootcare availability gives for their shoot.
type Availability struct {
	// MeasuredFrom says where the API server was asked. The way from the owner's network to it is not measured.
	MeasuredFrom string `json:"measuredFrom"`
	// Until is the time up to which the figures hold.
	Until metav1.Time `json:"until"`
	// Months are that of Until, and the one before if the shoot was there.
	Months []Month `json:"months"`
}

// Month has the figures of one month in UTC.
type Month struct {
	Month           string    `json:"month"`
	APIServer       Figures   `json:"apiServer"`
	OtherConditions []Figures `json:"otherConditions,omitempty"`
}

// Figures say how one condition has spent a month.
type Figures struct {
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Availability is the good time's share of the good and the down time, and null if there was neither.
	Availability *float64 `json:"availability"`
	// Observed is the share of the time that was observed.
	Observed    float64 `json:"observed"`
	Incidents   int64   `json:"incidents"`
	GoodSeconds int64   `json:"goodSeconds"`
	DownSeconds int64   `json:"downSeconds"`
	// NotCountedSeconds were observed, and count as neither good nor down: hibernation, the owner's own failures, and planned
	// time. They are one sum, because an owner is not shown the operator's mutes.
	NotCountedSeconds int64 `json:"notCountedSeconds"`
	UnobservedSeconds int64 `json:"unobservedSeconds"`
}

// AvailabilityOf returns the figures up to the history's last change, or up to the midnight if that is later. So a quiet shoot's
// report changes once a day. The status is what history.ByMonth has kept.
func AvailabilityOf(status *v1alpha1.ShootHistoryStatus, coverage history.Coverage, midnight time.Time) *Availability {
	until := midnight.UTC()
	if last := history.LastChange(status); last.After(until) {
		until = last.UTC()
	}
	a := &Availability{MeasuredFrom: "inside the seed", Until: metav1.NewTime(until)}
	first := time.Date(until.Year(), until.Month(), 1, 0, 0, 0, 0, time.UTC)
	months := []time.Time{first}
	if shoot := status.Shoot; shoot == nil || shoot.Created == nil || !shoot.Created.After(first) {
		months = append(months, first.AddDate(0, -1, 0))
	}
	for _, from := range months {
		month := Month{Month: from.Format(MonthLayout), APIServer: Figures{Condition: gardencorev1beta1.ShootAPIServerAvailable}}
		for _, c := range history.MonthOf(status, coverage, from, until) {
			if c.Condition == gardencorev1beta1.ShootAPIServerAvailable {
				month.APIServer = figuresOf(c)
			} else {
				month.OtherConditions = append(month.OtherConditions, figuresOf(c))
			}
		}
		a.Months = append(a.Months, month)
	}
	return a
}

func figuresOf(a history.Availability) Figures {
	f := Figures{
		Condition: a.Condition, Observed: a.Observed(), Incidents: a.Incidents, GoodSeconds: a.GoodSeconds, DownSeconds: a.DownSeconds,
		NotCountedSeconds: a.OwnerSeconds + a.HibernatedSeconds + a.PlannedSeconds, UnobservedSeconds: a.UnobservedSeconds,
	}
	if share, known := history.Share(a.Sums); known {
		f.Availability = &share
	}
	return f
}
