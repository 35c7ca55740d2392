package shootcache

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
)

const (
	// pausedPolls is how many polls a check sits out after it has passed a limit. Reaching a limit takes the most that any
	// check may cost, and the next poll would only reach it again.
	pausedPolls = 20
	// The checks of one origin may cost checkBurst at once, and then checkPercent of the time.
	checkBurst   = 30 * time.Second
	checkPercent = 25
	// cheapCheck is the cost up to which a check is not stopped for what the others have cost.
	cheapCheck = 100 * time.Millisecond
)

// checkBudget keeps one shoot's checks from taking the cores, and the places for large reads, that all shoots share.
type checkBudget struct {
	// milliseconds can be overdrawn, because a cost is known only afterwards.
	milliseconds *rate.Limiter
	last         map[*customcheck.Check]lastRun
}

type lastRun struct {
	judgement
	cheap, measured bool
	// pause is for how many more polls the judgement is repeated.
	pause int
}

func newCheckBudget() *checkBudget {
	return &checkBudget{milliseconds: rate.NewLimiter(1000*checkPercent/100, int(checkBurst.Milliseconds())), last: map[*customcheck.Check]lastRun{}}
}

// inOrder puts the checks that have never run first, or costly ones could keep them from it for good.
func (b *checkBudget) inOrder(checks []*customcheck.Check) []*customcheck.Check {
	var fresh, measured []*customcheck.Check
	for _, check := range checks {
		if b.last[check].measured {
			measured = append(measured, check)
		} else {
			fresh = append(fresh, check)
		}
	}
	return append(fresh, measured...)
}

// judge runs the check, unless it has passed a limit lately or the budget is overdrawn.
func (b *checkBudget) judge(check *customcheck.Check, now time.Time, run func() (judgement, time.Duration)) judgement {
	last := b.last[check]
	switch {
	case last.pause > 0:
		last.pause--
	case !last.cheap && b.milliseconds.TokensAt(now) < 0:
		last.judgement, last.pause = judgement{Value: check.Unreadable(overdrawn{})}, pausedPolls
	default:
		var cost time.Duration
		last.judgement, cost = run()
		last.cheap, last.measured = cost <= cheapCheck, true
		b.milliseconds.ReserveN(now, int(min(cost, checkBurst).Milliseconds()))
		if customcheck.Stopped(last.Value) {
			last.pause = pausedPolls
		}
	}
	b.last[check] = last
	return last.judgement
}

// overdrawn is a customcheck.Limit.
type overdrawn struct{}

func (overdrawn) Error() string {
	return fmt.Sprintf("together, the checks take more than the limit of %d%% of the time; narrow the large ones with a namespace or a selector", checkPercent)
}

func (overdrawn) PassedLimit() {}
