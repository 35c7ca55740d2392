package history

import (
	"cmp"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Earlier releases stored neither a cause's outage nor its end, and an incident may be over before it has a cause. Their outages
// are worked out from names and times.

// outagesIn returns the parts of each outage. An incident without causes has one part, whose reason is empty.
func outagesIn(incidents []v1alpha1.Incident) [][]part {
	parts := causesIn(incidents)
	if slices.ContainsFunc(parts, unnumbered) {
		copies := make([]v1alpha1.IncidentCause, len(parts))
		for i := range parts {
			copies[i] = *parts[i].IncidentCause
			parts[i].IncidentCause = &copies[i]
		}
		number(parts)
	}
	last := lastOutage(parts)
	for i := range incidents {
		if len(incidents[i].Causes) > 0 {
			continue
		}
		p := part{&v1alpha1.IncidentCause{}, &incidents[i]}
		if other, found := lo.Find(parts, p.beganWith); found {
			p.Outage = other.Outage
		} else {
			last++
			p.Outage, p.Relapses = last, p.in.Relapses
		}
		parts = append(parts, p)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return int(a.Outage) - int(b.Outage) })
	var outages [][]part
	for from, to := 0, 1; to <= len(parts); to++ {
		if to == len(parts) || parts[to].Outage != parts[from].Outage {
			outages, from = append(outages, parts[from:to]), to
		}
	}
	return outages
}

func unnumbered(p part) bool { return p.Outage == 0 }

// beganWith reports whether the other part is of another condition that failed at the same time, for the same party.
func (p part) beganWith(other part) bool {
	return p.in.Condition != other.in.Condition && p.in.OwnersOwn == other.in.OwnersOwn &&
		p.in.Start.Sub(other.since().Time).Abs() <= moment && p.overlaps(other)
}

func (p part) overlaps(other part) bool {
	return p.lastsUntil(other.since().Time) && other.lastsUntil(p.since().Time)
}

// numberOldCauses stores the outages that a reader would work out.
func numberOldCauses(incidents []v1alpha1.Incident) {
	if parts := causesIn(incidents); slices.ContainsFunc(parts, unnumbered) {
		number(parts)
	}
}

// number gives an outage to each part that has none.
func number(parts []part) {
	last, old := lastOutage(parts), lo.Filter(parts, func(p part, _ int) bool { return unnumbered(p) })
	slices.SortStableFunc(old, func(a, b part) int { return a.in.Start.Compare(b.in.Start.Time) })
	guessEnds(old)
	// open are the parts before this one whose incidents have not ended before its incident began.
	var open []part
	for i, p := range old {
		last++
		p.Outage, p.Follows = last, onlyHealthz(p.IncidentCause) || p.Reason == reason.BackingOff
		open = slices.DeleteFunc(open, func(o part) bool { return o.in.End != nil && o.in.End.Before(&p.in.Start) })
		for _, earlier := range open {
			// What backs off is the aftermath of one fault, and does not tie all those of its incident.
			if !p.continues(earlier) || p.Reason == reason.BackingOff && earlier.in == p.in && earlier != old[i-1] {
				continue
			}
			if alike(earlier.IncidentCause, p.IncidentCause) {
				p.Follows = earlier.Follows
			} else if earlier.Name != p.Name && !onlyHealthz(earlier.IncidentCause) && reason.Of(p.Reason).MayFollow {
				p.Follows = true
			}
			// Most parts are alone in their outage so far, and spare the loop.
			if from := p.Outage; from == last {
				p.Outage = earlier.Outage
			} else if from != earlier.Outage {
				for _, o := range old[:i+1] {
					o.Outage = lo.Ternary(o.Outage == from, earlier.Outage, o.Outage)
				}
			}
		}
		open = append(open, p)
	}
	shareRelapses(old)
}

// guessEnds ends a cause and its symptoms before their incident does, if another condition has recovered from it and an unrelated
// cause accounts for the rest of the incident. The parts are in the order of their incidents' starts.
func guessEnds(parts []part) {
	for from := 0; from < len(parts); {
		to := from + 1
		for to < len(parts) && parts[to].in == parts[from].in {
			to++
		}
		for i := range to - from {
			guessEnd(parts[from:to], i, parts)
		}
		from = to
	}
}

// guessEnd is for the cause at one place in an incident.
func guessEnd(causes []part, i int, all []part) {
	p := causes[i]
	related := func(j int) bool { return j == i || causes[max(i, j)].continues(causes[min(i, j)]) }
	others := lo.Filter(causes, func(o part, j int) bool { return o.End == nil && !related(j) })
	if p.End != nil || len(others) == 0 {
		return
	}
	end := p.recoveryIn(all)
	if end == nil || !slices.ContainsFunc(others, func(o part) bool {
		// A cause that went at about the same time accounts for nothing.
		gone := o.recoveryIn(all)
		return !end.Before(o.since()) && (gone == nil || gone.Before(p.since()))
	}) {
		return
	}
	p.End = end.DeepCopy()
	for j, o := range causes {
		if o.End == nil && vague(o.IncidentCause) && related(j) {
			o.End = laterEnd(cmp.Or(o.recoveryIn(all), end), o.since()).DeepCopy()
		}
	}
}

// recoveryIn returns when a condition that the cause took from its start recovered from it for good, if that was before the end
// of the cause's own incident.
func (p part) recoveryIn(parts []part) (end *metav1.Time) {
	for _, o := range parts {
		switch {
		case o.in.Condition == p.in.Condition || !alike(o.IncidentCause, p.IncidentCause) || o.Since == nil || p.Since == nil:
		case end != nil && end.Before(&o.in.Start) && o.Since.Before(end):
			// It was still there.
			if end = o.in.End; end == nil {
				return nil
			}
		case o.in.Recovered && o.since().Sub(p.Since.Time).Abs() <= onset && p.overlaps(o) && (end == nil || o.in.End.Before(end)):
			end = o.in.End
		}
	}
	return lo.Ternary(p.in.End == nil || end.Before(p.in.End), end, nil)
}

// continues guesses whether the part belongs to the outage of an earlier one.
func (p part) continues(earlier part) bool {
	a, b := earlier.IncidentCause, p.IncidentCause
	switch {
	case earlier.in != p.in:
		return earlier.in.Condition != p.in.Condition && p.overlaps(earlier) &&
			(recurs(a, b) || (onlyHealthz(a) || onlyHealthz(b)) && p.beganWith(earlier) && p.withControlPlane(earlier))
	case a.End != nil && !earlier.lastsUntil(p.since().Add(-relapseWithin)):
		return false
	case alike(a, b):
		return recurs(a, b)
	case a.Since == nil || b.Since == nil, b.Reason == reason.BackingOff:
		return true
	case !vague(a) && !vague(b):
		return leadsTo(a, b)
	}
	// Without a relapse, the one finding of APIServerAvailable has passed from each cause to the next.
	unbroken := p.in.Relapses == 0
	return a.Name == b.Name ||
		unbroken && (p.in.Condition == gardencorev1beta1.ShootAPIServerAvailable || slices.Contains(tooFewNodes, b.Reason))
}

func (p part) withControlPlane(other part) bool {
	return p.in.Condition == gardencorev1beta1.ShootControlPlaneHealthy || other.in.Condition == gardencorev1beta1.ShootControlPlaneHealthy
}

// shareRelapses gives each outage the relapses of the incident that it began and that had most. Each further outage in an
// incident is taken to have been one of its relapses.
func shareRelapses(parts []part) {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.in.Relapses > 0 }) {
		return
	}
	counted := map[int32]int32{}
	for i, p := range parts {
		if p.in.Relapses == 0 || i > 0 && parts[i-1].in == p.in {
			continue
		}
		outages := lo.UniqBy(parts[i:min(i+len(p.in.Causes), len(parts))], func(o part) int32 { return o.Outage })
		p.Relapses = max(p.in.Relapses-int32(len(outages)-1)-counted[p.Outage], 0) //nolint:gosec // There are few.
		counted[p.Outage] += p.Relapses
	}
}
