package history_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// mute claims to have begun long ago.
func (w *world) mute(length time.Duration, planned bool) *world {
	w.Health.Status.Mutes = []v1alpha1.Pause{{
		Since: new(metav1.NewTime(start.Add(-time.Hour))), Until: new(metav1.NewTime(w.now.Add(length))), Planned: planned,
	}}
	return w
}

func (w *world) unmute() *world {
	w.Health.Status.Mutes = nil
	return w
}

func TestPlannedTime(t *testing.T) {
	const m = time.Minute
	type minutes struct{ good, down, hibernated, planned, unobserved int64 }
	for name, c := range map[string]struct {
		story     func(*world)
		want      minutes
		incidents []string
	}{
		"a mute that is not planned excuses nothing": {
			story: func(w *world) { w.mute(10*m, false).spend(failed, 5*m).spend(healthy, 5*m) },
			want:  minutes{good: 5, down: 5}, incidents: []string{"0-5"},
		},
		"good and down time are apart, and the outage is an incident": {
			story: func(w *world) { w.mute(10*m, true).spend(healthy, 2*m).spend(failed, 5*m).spend(healthy, 13*m) },
			want:  minutes{good: 10, planned: 10}, incidents: []string{"2-7"},
		},
		"the past stays down, and so does what outlasts the mute": {
			story: func(w *world) { w.spend(failed, 5*m).mute(10*m, true).spend(failed, 13*m) },
			want:  minutes{down: 8, planned: 10}, incidents: []string{"0-"},
		},
		"a failure within its threshold is not excused afterwards": {
			story: func(w *world) {
				w.spend(withinThreshold, 2*m).mute(10*m, true).spend(withinThreshold, m).spend(failed, 3*m)
			},
			want: minutes{down: 2, planned: 4}, incidents: []string{"0-"},
		},
		"taken back early": {
			story: func(w *world) { w.mute(60*m, true).spend(failed, 5*m).unmute().spend(failed, 3*m) },
			want:  minutes{down: 3, planned: 5}, incidents: []string{"0-"},
		},
		"made longer, and made again": {
			story: func(w *world) {
				w.mute(5*m, true).spend(healthy, 4*m).mute(5*m, true).spend(healthy, 7*m).mute(m, true).spend(healthy, 2*m)
			},
			want: minutes{good: 3, planned: 10},
		},
		"what is not seen, or hibernated, stays so": {
			story: func(w *world) {
				w.mute(60*m, true).spend(healthy, m).spend(unknown, 2*m).spend(hibernated, 3*m).spend(healthy, m).spend(off, 9*m).spend(healthy, m)
			},
			want: minutes{planned: 3, hibernated: 3, unobserved: 11},
		},
		"more periods than are kept": {
			story: func(w *world) {
				for range 150 {
					w.mute(m, true).spend(healthy, 3*m)
				}
				w.Expect(w.status.Planned).To(HaveLen(100))
			},
			want: minutes{good: 300, planned: 150},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.story(w)
			a := w.availability(history.Span{From: start, To: start.Add(history.Day)})
			w.Expect(minutes{a.GoodSeconds / 60, a.DownSeconds / 60, a.HibernatedSeconds / 60, a.PlannedSeconds / 60, a.UnobservedSeconds / 60}).
				To(Equal(c.want))
			w.Expect(w.incidents()).To(Equal(c.incidents))

			before := *w.status.DeepCopy()
			w.record()
			w.Expect(w.status).To(Equal(before), "the same observation again changes nothing")
		})
	}
}
