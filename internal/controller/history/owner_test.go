package history

import (
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

const periodsPerHour = int(time.Hour / period)

func (r *rig) ownersPart() *OwnersPart {
	part, err := r.recorder.ForOwner(r.ctx, fixture.Namespace)
	r.Expect(err).NotTo(HaveOccurred())
	return part
}

// turn gives APIServerAvailable that status from now on.
func (r *rig) turn(status gardencorev1beta1.ConditionStatus) {
	r.health.Status.Conditions[0] = fixture.Condition(api, status, "Any", fixture.Now.Sub(r.clock.Now()))
}

func TestTheOwnerGetsTheIncidentsThatAreStored(t *testing.T) {
	r := newRig(t)
	r.turn("False")
	r.writeErr = errUnavailable
	r.run(1, true)
	r.Expect(r.ownersPart().Incidents).To(BeEmpty(), "a seed that refuses writes does not hold the report")
	r.writeErr = nil
	r.run(1, true)
	r.Expect(r.ownersPart().Incidents).To(HaveLen(1))

	r.restart()
	r.Expect(r.ownersPart()).To(BeNil(), "a report written now would lose its incident")
	r.run(1, true)
	r.Expect(r.ownersPart().Incidents).To(HaveLen(1))
}

func TestTheOwnersFiguresChangeWithTheHistoryAndOnceADay(t *testing.T) {
	r, midnight := newRig(t), fixture.Now.Truncate(history.Day).Add(history.Day)
	r.run(periodsPerHour, true)
	r.turn("False")
	r.run(periodsPerHour, true)
	r.turn("True")
	r.run(1, true)
	recovered := r.ownersPart()
	r.Expect(recovered.Availability.Until.Time).To(BeTemporally("==", fixture.Now.Add(2*time.Hour)))
	r.Expect(recovered.Availability.Months).To(HaveExactElements(
		And(HaveField("Month", "2026-03"), HaveField("APIServer", report.Figures{
			Condition: api, Availability: new(0.5), Observed: 2.0 / 38, Incidents: 1,
			GoodSeconds: 3600, DownSeconds: 3600, UnobservedSeconds: 36 * 3600,
		})),
		And(HaveField("Month", "2026-02"), HaveField("APIServer", report.Figures{Condition: api, UnobservedSeconds: 28 * 86400}))))

	r.restart()
	r.run(1, true)
	requests := r.requests
	for r.clock.Now().Before(recovered.Next) {
		r.Expect(r.ownersPart()).To(Equal(recovered))
		r.run(1, true)
	}
	r.Expect(r.ownersPart().Availability).To(And(HaveField("Until.Time", BeTemporally("==", midnight)),
		HaveField("Months", ContainElement(HaveField("APIServer.GoodSeconds", int64(11*3600))))))
	r.Expect(r.requests).To(Equal(requests), "a new day reads no history")
}

func TestTheOwnersFiguresStopWhereTheHistoryIsBehind(t *testing.T) {
	r := newRig(t)
	r.run(periodsPerHour, true)
	before := r.ownersPart().Availability
	r.turn("False")
	r.writeErr = errUnavailable
	r.run(12*periodsPerHour, true)
	r.Expect(r.ownersPart().Availability).To(Equal(before))
	r.writeErr = nil
	r.run(1, true)
	r.Expect(r.ownersPart().Availability.Months[0].APIServer).To(And(
		HaveField("GoodSeconds", int64(3600)), HaveField("DownSeconds", int64(11*3600))))
}

func TestPlannedTimeIsNotCountedAndNotNamedForTheOwner(t *testing.T) {
	r := newRig(t)
	r.run(periodsPerHour, true)
	before := r.ownersPart()
	r.health.Status.Mutes = []v1alpha1.Pause{{Planned: true, Until: new(metav1.NewTime(r.clock.Now().Add(time.Hour)))}}
	r.run(1, true)
	r.Expect(r.ownersPart()).To(Equal(before), "the start of a mute does not show")
	r.turn("False")
	r.run(periodsPerHour, true)
	r.turn("True")
	r.run(1, true)
	a := r.ownersPart().Availability
	r.Expect(a.Months[0].APIServer).To(And(HaveField("NotCountedSeconds", int64(3600)), HaveField("DownSeconds", int64(period.Seconds()))))
	r.Expect(report.Report{Availability: a}.Encode()).NotTo(MatchRegexp("(?i)planned|mute"))
}

func TestTheShootsOfASeedTakeInANewDayAtDifferentTimes(t *testing.T) {
	r, midnight := newRig(t), fixture.Now.Truncate(history.Day).Add(history.Day)
	perMinute := map[time.Duration]int{}
	for i := range 250 {
		namespace := fmt.Sprint("shoot--demo--s", i)
		r.recorder.keepForOwner(&v1alpha1.ShootHistory{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}})
		perMinute[lo.Must(r.recorder.ForOwner(r.ctx, namespace)).Next.Sub(midnight)/time.Minute]++
	}
	r.Expect(perMinute).To(And(HaveLen(10), HaveKey(time.Duration(0)), HaveKey(time.Duration(9)), HaveEach(BeNumerically("<", 50))))
}
