package gate

import "math"

// The gate is a sequential likelihood-ratio test. Suppose that a change breaks one shoot in five, and that one in a hundred fails
// anyway. A shoot then fails 20.8 times as often as under a harmless change, and stays well 0.8 times as often. So after 5 failures
// in 30 shoots, the odds of harm are 20.8^5 * 0.8^25, or 14,700.
//
// Under a harmless change the expected odds never grow, so the chance that they ever reach 1/x is at most x, however often they
// are looked at (Ville's inequality). That also holds for their weighted mean over several kinds of harm. The other way round, the
// odds of a change that does break one in five ever fall to x with a chance of at most x.
const (
	// falseAlarms is the chance to stop a harmless rollout. Its changes share it.
	falseAlarms = 0.01
	// minFailures is how many it takes to stop. Fewer are as likely to have a reason that no history shows.
	minFailures = 3
	// suspectOdds keep a change from passing.
	suspectOdds = 10
	// mustCatch is the share of broken shoots that a change has to disprove before it passes.
	mustCatch = 0.2
)

// harms are the shares of shoots that a bad change may break, and their weights, which add up to 1.
var harms = []struct{ share, weight float64 }{{0.05, 0.1}, {mustCatch, 0.55}, {0.5, 0.15}, {0.95, 0.2}}

// logOdds is what one shoot adds to the odds that the change breaks that share of shoots.
func logOdds(share float64, failed bool, anyway float64) float64 {
	if failed {
		return math.Log(1 - share + share/anyway)
	}
	return math.Log1p(-share)
}

// oddsOfHarm is the mean over the harms, and over whether they show soon or at any time. A shoot that may yet fail counts as well.
func (t *trial) oddsOfHarm() (odds float64) {
	for _, harm := range harms {
		var soon, ever float64
		well := logOdds(harm.share, false, 0)
		for i := range t.outcomes {
			switch o := &t.outcomes[i]; {
			case o.failure == nil:
				soon, ever = soon+well, ever+well
			case !o.repeats:
				soon += logOdds(harm.share, o.failedSoon(), o.soon.atMost)
				ever += logOdds(harm.share, true, o.ever.atMost)
			}
		}
		odds += harm.weight * (math.Exp(soon) + math.Exp(ever)) / 2
	}
	return odds
}

// shootsMissing returns how many more soaked shoots would bring the odds down to those of minShoots without any failure. A
// shoot whose state is unclear may have failed, and weighs as much.
func (t *trial) shootsMissing(minShoots int) int {
	weight := func(anyway float64) float64 {
		return -logOdds(mustCatch, true, anyway) / logOdds(mustCatch, false, anyway)
	}
	needed := float64(minShoots) + float64(t.Unclear)*weight(t.unclearAnyway)
	for i := range t.outcomes {
		if o := &t.outcomes[i]; o.failure != nil {
			anyway := o.ever.likely
			if o.failedSoon() {
				anyway = o.soon.likely
			}
			needed += weight(anyway)
		}
	}
	return max(int(math.Ceil(needed))-t.Soaked, 0)
}
