package gate

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// enoughOthers is how many shoots of a seed must be without a change to show whether a fault is the seed's.
const enoughOthers = 5

// trial is a Comparison with what its verdict is drawn from.
type trial struct {
	Comparison
	*rollout
	outcomes []outcome
	// faults counts the failures, taking as one those that may be one fault of a seed.
	faults int
	// soaking counts the shoots that may yet be soaked, and hadBefore those that had it before the rollout.
	soaking, hadBefore int
	// open counts the shoots that still have a failure which counts.
	open int
	// othersUnclear is to the shoots without the change what Unclear is to those with it. unclearAnyway is the chance of that.
	othersUnclear Tally
	unclearAnyway float64
	// toCome is true if a shoot that is watched runs a version which it replaces, or may.
	toCome bool
	// An undecided change that is gone, or straggles, may yield to one that has passed.
	gone, straggles bool
}

// outcome is how one shoot has fared with the change.
type outcome struct {
	exposure
	// failure is its first since, or nil. repeats is true if that may be the same fault as another shoot's.
	failure *failure
	repeats bool
	// soon and ever are its chances to fail anyway: within the first half hour, and up to now.
	soon, ever chance
}

func (r Rules) compare(l *landscape, ro *rollout) *trial {
	t := &trial{rollout: ro, Comparison: Comparison{Name: ro.text, Kind: ro.kind, First: ro.first.UTC()}}
	if ro.earlierWave {
		t.Name += " in earlier waves"
	}
	t.outcomes = make([]outcome, 0, len(ro.exposures))
	anyway := newBackground(l, t.controls(l), ro, r.Tolerance)
	t.Before, t.unclearAnyway = anyway.before, max(r.Tolerance, anyway.usual, t.othersUnclear.share())
	for _, e := range ro.exposures {
		end := e.end(l.now)
		o := outcome{exposure: e}
		// A shoot that would not count if it stayed well must not count if it fails.
		failures := slices.DeleteFunc(l.failuresIn(e.Shoot, e.at, e.watchedUntil(end)), func(f failure) bool { return e.followsOwner(t.version, f) })
		if len(failures) == 0 && e.replacedAt.IsZero() && e.unclearAfter(e.at) {
			t.Unclear++
		}
		switch {
		case len(failures) > 0:
			o.failure = &failures[0]
			t.open += lo.Ternary(slices.ContainsFunc(failures, func(f failure) bool { return f.end.IsZero() }), 1, 0)
		case !e.until.IsZero() && !e.until.After(e.at):
			t.LeftOut.Unwatched++
			t.soaking += lo.Ternary(e.hibernated, 0, 1)
			continue
		default:
			t.countUnharmed(l, e, r.Soak)
		}
		if !e.replacedAt.IsZero() {
			t.Replaced++
		}
		if o.soon, o.ever = anyway.chances(e, end); o.failure != nil && anyway.mayYetExplain(e.seed, *o.failure) {
			o.soon.atMost, o.ever.atMost = 1, 1
		}
		t.outcomes = append(t.outcomes, o)
	}
	t.countFailures(anyway)
	t.With = Tally{Shoots: len(t.outcomes), Failed: len(t.Failures)}
	t.Message = t.sentence()
	return t
}

func (e exposure) end(now time.Time) time.Time {
	return lo.Ternary(e.replacedAt.IsZero(), now, e.replacedAt)
}

// countUnharmed counts a shoot that has no failure which the change could have caused.
func (t *trial) countUnharmed(l *landscape, e exposure, soak time.Duration) {
	failing, counted := false, false
	for _, f := range e.failures {
		if !f.openAt(e.at) || f.start.After(e.watchedUntil(e.end(l.now))) {
			continue
		}
		switch failing = failing || f.end.IsZero(); {
		case counted:
		case f.start.Before(e.at):
			t.LeftOut.BeganBefore++
		case f.blame == theOwner || e.followsOwner(t.version, f):
			t.LeftOut.OwnersOwn++
		default:
			t.LeftOut.SeedFault++
			// A change cannot kill a node, but it can bring Pods that press one or wait at a scheduling gate.
			t.Unclear += lo.Ternary(f.end.IsZero() && f.cause.Reason != reason.NodeDown && f.blame == theSeed, 1, 0)
		}
		counted = true
	}
	switch {
	case failing || !e.replacedAt.IsZero() || e.hibernated:
	case !e.goodSince.IsZero() && e.observed(lo.Latest(e.at, e.goodSince), l.now) >= soak:
		t.Soaked++
	default:
		t.soaking++
	}
}

// controls returns the time for which each shoot was watched without the change, from when the first shoot got it.
func (t *trial) controls(l *landscape) []control {
	controls, exposures := make([]control, 0, len(l.shoots)), t.exposures
	for _, s := range l.shoots {
		c := control{Shoot: s, from: lo.Latest(t.first, s.from, s.changesFrom), to: s.watchedUntil(l.now)}
		// The exposures are in the order of the shoots.
		exposed := len(exposures) > 0 && exposures[0].Shoot == s
		switch {
		case exposed:
			c.to, exposures = lo.Earliest(c.to, exposures[0].at.Add(-time.Nanosecond)), exposures[1:]
		case s.hasHad(t.version):
			t.hadBefore++
			continue
		case !t.toCome && !s.hibernated:
			t.toCome = len(s.runs) == 0 || !c.to.Before(t.first) && slices.ContainsFunc(s.runs, t.replaces.Has)
		}
		if rival, found := lo.Find(s.updates, t.isRival); found {
			// Two bad patch releases must not excuse each other.
			c.to = lo.Earliest(c.to, rival.at.Add(-time.Nanosecond))
		} else if !exposed && !c.to.Before(c.from) {
			t.othersUnclear = t.othersUnclear.plus(s.unclearAfter(t.first))
		}
		if c.to.Before(c.from) {
			continue
		}
		c.failures = l.failuresIn(s, c.from, c.to)
		if controls = append(controls, c); !exposed {
			t.Without = t.Without.plus(len(c.failures) > 0)
		}
	}
	return controls
}

// isRival reports whether the update puts another version in one of the rollout's slots, at the time of the rollout.
func (ro *rollout) isRival(u update) bool {
	return u.to.kind == ro.kind && u.to.version != ro.version && u.at.After(ro.first.Add(-firstWhile)) &&
		(ro.kind == v1alpha1.ChangeMachineImage || ro.slots.Has(u.to.slot))
}

func (s *Shoot) hasHad(v version) bool {
	return slices.Contains(s.runs, v) || slices.ContainsFunc(s.updates, func(u update) bool { return u.from.version == v })
}

// countFailures lists the failures, and marks those that repeat another in a seed where no shoot is left to compare with.
func (t *trial) countFailures(anyway *background) {
	var failed []*outcome
	for i := range t.outcomes {
		if t.outcomes[i].failure != nil {
			failed = append(failed, &t.outcomes[i])
		}
	}
	slices.SortStableFunc(failed, func(a, b *outcome) int { return a.failure.start.Compare(b.failure.start) })
	bySeed := lo.GroupBy(failed, func(o *outcome) string { return o.seed })
	for _, o := range failed {
		t.Failures = append(t.Failures, Failure{o.namespace, o.seed, o.failure.start.UTC(), label(o.failure.cause)})
		o.repeats = o.repeatsOneOf(bySeed[o.seed]) && anyway.othersIn(o.seed, o.failure.start) < enoughOthers
		if !o.repeats {
			t.faults++
		}
	}
}

// repeatsOneOf reports whether an earlier failure of the seed has the same root there, or whether this one is part of a burst that
// took no heed of when each shoot had got the change. neighbours are oldest first, and include o.
func (o *outcome) repeatsOneOf(neighbours []*outcome) bool {
	cause, earlier := o.failure.cause, neighbours[:slices.Index(neighbours, o)]
	if cause.Root != "" && reason.Of(cause.Reason).Shared == reason.WithinSeed {
		return slices.ContainsFunc(earlier, func(e *outcome) bool {
			return e.failure.cause.Reason == cause.Reason && e.failure.cause.Root == cause.Root
		})
	}
	near := func(n *outcome) bool { return n.failure.start.Sub(o.failure.start).Abs() <= together }
	if slices.Contains(neverTheSeeds, cause.Reason) || !slices.ContainsFunc(earlier, near) {
		return false
	}
	lags := lo.FilterMap(neighbours, func(n *outcome, _ int) (time.Duration, bool) { return n.failure.start.Sub(n.got), near(n) })
	return slices.Max(lags) > min(firstWhile, slices.Min(lags)+onset+together)
}

func (o *outcome) failedSoon() bool {
	return o.failure != nil && o.failure.start.Sub(o.at) <= firstWhile
}
