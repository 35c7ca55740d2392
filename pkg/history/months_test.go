package history_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestAHistoryByMonthGivesTheSameFigures(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t)
		for range rapid.IntRange(1, 12).Draw(r, "steps") {
			w.Health.Status.Mutes = nil
			if hours := rapid.IntRange(-30, 30).Draw(r, "planned hours"); hours > 0 {
				w.Health.Status.Mutes = []v1alpha1.Pause{{Planned: true, Until: new(metav1.NewTime(w.now.Add(time.Duration(hours) * time.Hour)))}}
			}
			w.spend(look(rapid.IntRange(0, int(off)).Draw(r, "look")), time.Duration(rapid.IntRange(1, 20).Draw(r, "hours"))*time.Hour)
		}
		for _, first := range []time.Time{start.AddDate(0, 0, 1-start.Day()), start.AddDate(0, 1, 1-start.Day())} {
			want := history.AvailabilityOf(&w.status, w.coverage, history.Span{From: first, To: first.AddDate(0, 1, 0)}, w.now)
			for i := range want {
				want[i].Days = nil
			}
			NewWithT(r).Expect(history.MonthOf(new(history.ByMonth(&w.status)), w.coverage, first, w.now)).To(Equal(want))
		}
	})
}
