package history

import (
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const maxPlanned = 100

// plan records that the time from now until the end is planned, and no later time. It never changes the past.
//
// Planned time is kept beside the conditions' states, and takes their place only in the sums. So incidents go on as ever, and a
// period ends on time even if nobody is there to record that.
func (r recorder) plan(end time.Time) {
	until := metav1.NewTime(lo.Latest(end, r.now))
	if last := len(r.Planned) - 1; last >= 0 && !r.Planned[last].Until.Time.Before(r.now) {
		r.Planned[last].Until = until
	} else if end.After(r.now) {
		r.Planned = append(r.Planned, v1alpha1.PlannedTime{From: metav1.NewTime(r.now), Until: until})
	}
	r.Planned = slices.DeleteFunc(r.Planned, func(p v1alpha1.PlannedTime) bool {
		return !p.From.Before(&p.Until) || p.Until.Time.Before(OldestDay(r.now))
	})
	for len(r.Planned) > maxPlanned {
		for i := range r.Conditions {
			r.sumUp(&r.Conditions[i], r.Planned[0].Until.Time)
		}
		r.Planned = r.Planned[1:]
	}
}

// plannedSeconds returns how much of the span is planned. The periods do not overlap.
func plannedSeconds(planned []v1alpha1.PlannedTime, span Span) int64 {
	return lo.SumBy(planned, func(p v1alpha1.PlannedTime) int64 {
		return span.within(Span{From: p.From.Time, To: p.Until.Time}).seconds()
	})
}
