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
