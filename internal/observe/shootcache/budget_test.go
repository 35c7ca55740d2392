package shootcache

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestOnlyACheckThatPassedALimitRests(t *testing.T) {
	for err, want := range map[error]int{fmt.Errorf("too many objects%w", &snapshot.LimitError{}): 2, errors.New("unreachable"): 2 * (pausedPolls + 1)} {
		g, check, budget, runs := NewWithT(t), &customcheck.Check{}, newCheckBudget(), 0
		findings := check.Unreadable(err)
		for range 2 * (pausedPolls + 1) {
			g.Expect(budget.judge(check, time.Time{}, func() (judgement, time.Duration) { runs++; return judgement{Value: findings, Err: err}, 0 }).Value).To(Equal(findings))
		}
		g.Expect(runs).To(Equal(want))
	}
}

func TestCostlyChecksGetTheirShareOfTheTimeAndStopNoCheapOne(t *testing.T) {
	const period, polls = 30 * time.Second, 1000
	for name, c := range map[string]struct {
		costly  int
		cost    time.Duration
		stopped bool
	}{
		"ten large checks": {10, 900 * time.Millisecond, false},
		"fifty runaways":   {50, 9 * time.Second, true},
		"a slow server":    {2, listTimeout, true},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				g, budget = NewWithT(t), newCheckBudget()
				checks    = make([]*customcheck.Check, 1+c.costly)
				began     = time.Unix(1e9, 0)
				now       = began
				spent     time.Duration
				findings  []string
			)
			for i := range checks {
				checks[i] = &customcheck.Check{}
			}
			for poll := range polls {
				for _, check := range budget.inOrder(checks) {
					cost := c.cost
					if check == checks[c.costly] {
						cost = 0
					}
					judged := budget.judge(check, now, func() (judgement, time.Duration) {
						now, spent = now.Add(cost), spent+cost
						return judgement{}, cost
					})
					for _, finding := range judged.Value {
						g.Expect(cost == 0 && poll > polls/2).To(BeFalse(), "the cheap check, which is the last, is still stopped")
						findings = append(findings, finding.Message)
					}
				}
				now = now.Add(period)
			}
			g.Expect(spent).To(BeNumerically("<=", now.Sub(began)*checkPercent/100+2*checkBurst))
			g.Expect(len(findings) > 0).To(Equal(c.stopped))
			if c.stopped {
				g.Expect(findings[0]).To(ContainSubstring("limit of 25% of the time"))
			}
		})
	}
}
