package history

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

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
	// open are the parts before this one whose incidents have not ended before its incident began.
	var open []part
	for i, p := range old {
		last++
		p.Outage, p.Follows = last, onlyHealthz(p.IncidentCause) || p.Reason == reason.BackingOff
		open = slices.DeleteFunc(open, func(o part) bool { return o.in.End != nil && o.in.End.Before(&p.in.Start) })
		for _, earlier := range open {
			if !p.continues(earlier) {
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

// continues guesses whether the part belongs to the outage of an earlier one.
func (p part) continues(earlier part) bool {
	a, b := earlier.IncidentCause, p.IncidentCause
	switch {
	case earlier.in != p.in:
		return earlier.in.Condition != p.in.Condition && p.overlaps(earlier) &&
			(recurs(a, b) || (onlyHealthz(a) || onlyHealthz(b)) && p.beganWith(earlier) && p.withControlPlane(earlier))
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
