package gate

import (
	"math"
	"slices"
	"time"

	"github.com/samber/lo"
)

const (
	// firstWhile is the time after a change in which most of its harm shows. Rates are failures for each shoot in such a time.
	firstWhile = 30 * time.Minute
	// lookBack is the time before a rollout that shows how often shoots usually fail.
	lookBack = 24 * time.Hour
	// maxUsualFailures keeps one flapping shoot from setting the usual rate of all.
	maxUsualFailures = 5
	// With nothing to go by, the usual rate is priorFailures in priorShoots.
	priorFailures, priorShoots = 0.5, 10
	// deviations is how many standard errors are added to a rate that few shoots have shown, before it is held against many.
	deviations = 3
	// manyWavering is more than the share of shoots that pass through a threshold at any time.
	manyWavering = 0.1
)

// chance is how likely a shoot was to fail without the change: at best guess, and at most.
type chance struct{ likely, atMost float64 }

func (c chance) or(other chance) chance {
	return chance{max(c.likely, other.likely), max(c.atMost, other.atMost)}
}

// control is the time, its ends included, for which a shoot was watched without the change.
type control struct {
	*Shoot
	from, to time.Time
	failures []failure
}

// background is how shoots fail without a change. A shoot's chance is the highest of the tolerance, the rates of the day before
// in all shoots and in itself, and what the shoots without the change did in the very same minutes, in all seeds and in its own.
type background struct {
	*landscape
	tolerance, usual float64
	before           Tally
	controls         []control
	everywhere       hazard
	bySeed           map[string]hazard
	// wavering counts, in each seed, the shoots that are without the change now, and those whose failure is not on record yet.
	wavering           map[string]Tally
	waveringEverywhere Tally
}

func newBackground(l *landscape, controls []control, ro *rollout, tolerance float64) *background {
	b := &background{landscape: l, tolerance: tolerance, controls: controls, bySeed: map[string]hazard{}}
	b.countWavering()
	failures, whiles, from := priorFailures, priorShoots+float64(len(controls)), ro.first.Add(-lookBack)
	for _, s := range l.shoots {
		if observed := s.observed(from, ro.first); observed > 0 {
			all := l.failuresIn(s, lo.Latest(from, s.from), ro.first.Add(-time.Nanosecond))
			// What the last rollout broke must not excuse the next.
			usual := lo.CountBy(all, func(f failure) bool { return f.update.IsZero() })
			failures, whiles = failures+float64(min(usual, maxUsualFailures)), whiles+observed.Seconds()/firstWhile.Seconds()
			b.before = b.before.plus(len(all) > 0)
		}
	}
	b.usual = failures / whiles

	// A seed without a failure needs no hazard.
	for _, c := range controls {
		if len(c.failures) > 0 {
			b.bySeed[c.seed] = b.bySeed[c.seed].with(c.failures)
			b.everywhere = b.everywhere.with(c.failures)
		}
	}
	b.everywhere.sort()
	for _, h := range b.bySeed {
		h.sort()
	}
	for _, c := range controls {
		b.everywhere.watch(c.from, c.to, 1, 0)
		b.bySeed[c.seed].watch(c.from, c.to, 1, 0)
	}
	for _, e := range ro.exposures {
		b.everywhere.watch(e.at, e.watchedUntil(e.end(l.now)), 0, 1)
		b.bySeed[e.seed].watch(e.at, e.watchedUntil(e.end(l.now)), 0, 1)
	}
	b.everywhere.sum()
	for _, h := range b.bySeed {
		h.sum()
	}
	return b
}

// chances returns the shoot's chance to fail anyway in the first while after the change, and up to the end.
func (b *background) chances(e exposure, end time.Time) (soon, ever chance) {
	own := float64(len(b.failuresIn(e.Shoot, e.at.Add(-lookBack), e.at.Add(-time.Nanosecond)))) * firstWhile.Seconds() / lookBack.Seconds()
	within := func(length time.Duration) chance {
		usual, to := max(b.tolerance, atLeastOnce(max(b.usual, own)*length.Seconds()/firstWhile.Seconds())), e.at.Add(length)
		return chance{usual, usual}.or(b.everywhere.between(e.at, to)).or(b.bySeed[e.seed].between(e.at, to))
	}
	return within(firstWhile), within(max(end.Sub(e.at), firstWhile))
}

func (b *background) countWavering() {
	if !slices.ContainsFunc(b.controls, func(c control) bool { return c.wavering }) {
		return
	}
	b.wavering = map[string]Tally{}
	for _, c := range b.controls {
		if c.to.Equal(b.now) {
			b.wavering[c.seed], b.waveringEverywhere = b.wavering[c.seed].plus(c.wavering), b.waveringEverywhere.plus(c.wavering)
		}
	}
}

// mayYetExplain reports whether the failure is new, and many shoots without the change are about to fail too. An outage goes on
// record shoot by shoot, and the first may all have the change.
func (b *background) mayYetExplain(seed string, f failure) bool {
	many := func(t Tally) bool { return t.Failed > 1 && t.share() >= manyWavering }
	return b.now.Sub(f.start) <= 2*onset && (many(b.wavering[seed]) || many(b.waveringEverywhere))
}

func (b *background) othersIn(seed string, at time.Time) int {
	return lo.CountBy(b.controls, func(c control) bool { return c.seed == seed && !at.Before(c.from) && !at.After(c.to) })
}

func atLeastOnce(expected float64) float64 { return -math.Expm1(-expected) }

// hazard is the failures of shoots without the change, each weighed by how many such shoots there were at the time: the
// Nelson-Aalen estimate. Call with, sort, watch and sum in that order.
type hazard []step

type step struct {
	at time.Time
	// without and with count the shoots that were watched then. Until sum, they are the difference from the step before.
	without, with int
	// total and variance include the earlier steps.
	total, variance float64
}

// with adds one shoot's failures, but no more than one in each while.
func (h hazard) with(failures []failure) hazard {
	var last time.Time
	for _, f := range failures {
		if f.start.Sub(last) > firstWhile {
			h, last = append(h, step{at: f.start}), f.start
		}
	}
	return h
}

func (h hazard) sort() { slices.SortFunc(h, func(a, b step) int { return a.at.Compare(b.at) }) }

// span returns the indexes of the steps in that time, its ends included.
func (h hazard) span(from, to time.Time) (first, end int) {
	byTime := func(s step, t time.Time) int { return s.at.Compare(t) }
	first, _ = slices.BinarySearchFunc(h, from, byTime)
	end, _ = slices.BinarySearchFunc(h, to.Add(time.Nanosecond), byTime)
	return first, max(first, end)
}

func (h hazard) watch(from, to time.Time, without, with int) {
	first, end := h.span(from, to)
	if first < len(h) {
		h[first].without, h[first].with = h[first].without+without, h[first].with+with
	}
	if end < len(h) {
		h[end].without, h[end].with = h[end].without-without, h[end].with-with
	}
}

func (h hazard) sum() {
	var last step
	for i := range h {
		s := &h[i]
		s.without, s.with = s.without+last.without, s.with+last.with
		without, with := float64(s.without), float64(s.with)
		// The estimate's error matters as far as the shoots that it is held against outnumber those that it comes from.
		s.total, s.variance = last.total+1/without, last.variance+with/(with+4*without)/(without*without)
		last = *s
	}
}

// between returns the chance that the hazard gives for that time. One failure alone is no sign of a fault that shoots share.
func (h hazard) between(from, to time.Time) chance {
	first, end := h.span(from, to)
	if end-first < 2 {
		return chance{}
	}
	total, variance := h[end-1].total, h[end-1].variance
	if first > 0 {
		total, variance = total-h[first-1].total, variance-h[first-1].variance
	}
	return chance{atLeastOnce(total), min(total+deviations*math.Sqrt(variance), 1)}
}
