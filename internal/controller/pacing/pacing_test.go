package pacing

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestABudgetAllowsABurstAndThenASteadyRate(t *testing.T) {
	g, budget, now := NewWithT(t), &Budget{}, time.Unix(1000, 0)
	for range 3 {
		g.Expect(budget.Take(now, 3, time.Minute)).To(BeZero())
	}
	g.Expect(budget.Take(now, 3, time.Minute)).To(Equal(time.Minute))
	g.Expect(budget.Take(now.Add(45*time.Second), 3, time.Minute)).To(Equal(15*time.Second), "a refusal costs nothing")
	g.Expect(budget.Take(now.Add(time.Minute), 3, time.Minute)).To(BeZero())
}

func TestZeroStandsForNever(t *testing.T) {
	g, now := NewWithT(t), time.Unix(1000, 0)
	g.Expect(Soonest(0, time.Hour, Until(now.Add(time.Minute), now), Until(time.Time{}, now))).To(Equal(time.Minute))
	g.Expect(Until(now.Add(-time.Hour), now)).To(BeNumerically(">", 0), "a deadline that has passed is not lost")
}
