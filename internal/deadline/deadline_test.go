package deadline

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheEarliestInstantAheadIsRemembered(t *testing.T) {
	g, now := NewWithT(t), time.Unix(1000, 0)
	tracker := New(now)
	g.Expect(tracker.Reached(now)).To(BeTrue())
	g.Expect(tracker.Next()).To(BeZero())
	for _, ahead := range []time.Duration{time.Hour, time.Second, time.Minute} {
		g.Expect(tracker.Reached(now.Add(ahead))).To(BeFalse())
	}
	g.Expect(tracker.Next()).To(Equal(now.Add(time.Second)))
	g.Expect(tracker.Passed(now)).To(BeFalse())
	g.Expect(tracker.Next()).To(Equal(now.Add(time.Nanosecond)))
}

func TestLongWaitsEndTogether(t *testing.T) {
	now := time.Unix(1_000_000_000, 0)
	for wait, want := range map[time.Duration]time.Duration{
		29100 * time.Millisecond: 30 * time.Second, 30900 * time.Millisecond: 30 * time.Second, 31100 * time.Millisecond: 32 * time.Second,
		500 * time.Millisecond: 500 * time.Millisecond,
	} {
		NewWithT(t).Expect(Together(now, wait, 30*time.Second)).To(Equal(want))
	}
}
