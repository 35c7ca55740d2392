package shootcache

import (
	"time"

	"github.com/samber/lo"
	"golang.org/x/time/rate"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// pausedPolls is for how many polls a check is skipped after it has exceeded a limit. Such a run is the most expensive
	// possible, and the next one would only exceed the limit again.
	pausedPolls = 20
	// The checks of one origin (owner or operator) may run for checkBurst at once, and after that for checkPercent of the time.
	checkBurst   = 30 * time.Second
	checkPercent = 25
	// cheapCheck is the cost up to which a check still runs when other checks have used up the budget.
	cheapCheck = 100 * time.Millisecond
)

var errOverdrawn = snapshot.Limitf("together, the checks take more than the limit of %d%% of the time; narrow the large ones with a namespace or a selector", checkPercent)

// checkBudget keeps one shoot's checks from taking the cores, and the slots for large reads, that all shoots share.
type checkBudget struct {
	// milliseconds is the budget that is left. It can become negative, because a check's cost is known only after it has run.
	milliseconds *rate.Limiter
	last         map[*customcheck.Check]lastRun
}

type lastRun struct {
	judgement
	cheap, measured bool
	// pause is the number of polls for which the last result is still reused.
	pause int
}

func newCheckBudget() *checkBudget {
	return &checkBudget{milliseconds: rate.NewLimiter(1000*checkPercent/100, int(checkBurst.Milliseconds())), last: map[*customcheck.Check]lastRun{}}
}

// inOrder puts the checks that have never run first. Otherwise costly checks could use up the budget before them forever.
func (b *checkBudget) inOrder(checks []*customcheck.Check) []*customcheck.Check {
	measured, fresh := lo.FilterReject(checks, func(check *customcheck.Check, _ int) bool { return b.last[check].measured })
	return append(fresh, measured...)
}

// judge runs the check, unless it has recently exceeded a limit or the budget is used up.
func (b *checkBudget) judge(check *customcheck.Check, now time.Time, run func() (judgement, time.Duration)) judgement {
	last := b.last[check]
	switch {
	case last.pause > 0:
		last.pause--
	case !last.cheap && b.milliseconds.TokensAt(now) < 0:
		last.judgement, last.pause = judgement{Value: check.Unreadable(errOverdrawn)}, pausedPolls
	default:
		var cost time.Duration
		last.judgement, cost = run()
		last.cheap, last.measured = cost <= cheapCheck, true
		b.milliseconds.ReserveN(now, int(min(cost, checkBurst).Milliseconds()))
		if snapshot.IsLimit(last.Err) {
			last.pause = pausedPolls
		}
	}
	b.last[check] = last
	return last.judgement
}
