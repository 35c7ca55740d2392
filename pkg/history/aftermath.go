package history

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// A vague cause that takes over from an outage, and names a newer change, is either a new fault or the aftermath of the change
// that has mended the outage. Only its length tells, and time alone causes no write. So it is an outage of its own while it goes
// on, and returns to the earlier one if it is over within the onset.

// mayBeNewFault reports whether the cause is such a one, seen from the earlier outage's root.
func mayBeNewFault(root, c part) bool {
	return suspect(c) && !alike(root.IncidentCause, c.IncidentCause) && changedBetween(root.IncidentCause, c.IncidentCause)
}

func suspect(c part) bool {
	return len(c.Changes) > 0 && vague(c.IncidentCause) && c.Reason != reason.BackingOff
}

// MayBeAftermath reports whether the outage is such a one, and could still return to one of the shoot's other outages.
func (e Entry) MayBeAftermath(outages []Entry, now time.Time) bool {
	i := e.Incident
	if i.End != nil || now.Sub(i.Start.Time) > onset || len(i.Causes) == 0 || !suspect(part{&i.Causes[0], i}) {
		return false
	}
	return slices.ContainsFunc(outages, func(earlier Entry) bool {
		return slices.ContainsFunc(earlier.Incident.Causes, func(root v1alpha1.IncidentCause) bool {
			return root.End != nil && root.End.Sub(i.Start.Time).Abs() <= moment && mayBeNewFault(part{&root, earlier.Incident}, part{&i.Causes[0], i})
		})
	})
}

// A tally changes when a cause comes, goes or names another change. Only then are outages told apart anew.
type tally struct{ causes, ended, changeTimes int64 }

func (r recorder) tally() (t tally) {
	for _, c := range causesIn(r.Incidents) {
		t.causes++
		if c.end() != nil {
			t.ended++
		}
		t.changeTimes += lo.SumBy(c.Changes, func(change v1alpha1.Change) int64 { return change.At.Unix() })
	}
	return t
}

// separateNewFaults gives each such cause that goes on a new outage, with all that has come since.
func (r recorder) separateNewFaults(o Observation) {
	for _, c := range causesIn(r.Incidents) {
		if c.Outage == 0 || c.end() != nil || !suspect(c) {
			continue
		}
		earlier, later := lo.FilterReject(r.partsOf(c.Outage), func(p part, _ int) bool { return p.Since.Before(c.Since) })
		if len(earlier) == 0 || slices.ContainsFunc(later, definite) || slices.ContainsFunc(later, o.renews) ||
			slices.ContainsFunc(earlier, func(p part) bool { return definite(p) && p.end() == nil }) {
			continue
		}
		// If the outage had only findings so far, the cause that leads it now is their explanation.
		if root := deepest(earlier); !mayBeNewFault(root, c) || !c.Follows && !reason.Of(root.Reason).FromEvidence() {
			continue
		}
		outage := lastOutage(causesIn(r.Incidents)) + 1
		for _, p := range later {
			p.Outage, p.Follows = outage, p.Follows && !alike(p.IncidentCause, c.IncidentCause)
		}
	}
}

// renews reports whether an aftermath has come back after yet another change. It goes on in its old place only while it follows.
func (o Observation) renews(p part) bool {
	return p.end() == nil && slices.ContainsFunc(o.Conditions, func(c ObservedCondition) bool {
		return slices.ContainsFunc(c.Causes, func(seen ObservedCause) bool {
			return alike(p.IncidentCause, &seen.IncidentCause) && changedBetween(p.IncidentCause, &seen.IncidentCause)
		})
	})
}

func definite(p part) bool { return !vague(p.IncidentCause) }

// returnAftermaths joins each such outage that has ended soon with the one that it was left by.
func (r recorder) returnAftermaths() {
	known := causesIn(r.Incidents)
	for _, c := range known {
		if c.end() == nil || len(c.Findings) == 0 || !suspect(c) {
			continue
		}
		parts, limit := r.partsOf(c.Outage), r.startOf(c.Outage).Add(onset)
		if slices.ContainsFunc(parts, func(p part) bool {
			return definite(p) || p.end() == nil || p.end().After(limit) && p.Reason != reason.BackingOff
		}) {
			continue
		}
		for _, k := range slices.Backward(known) {
			if k.Outage != c.Outage && isLeftBy(c, k) && mayBeNewFault(deepest(r.partsOf(k.Outage)), c) {
				for _, p := range parts {
					p.Outage, p.Follows = k.Outage, true
				}
				break
			}
		}
	}
}

// mayReturnTo returns a test for the causes whose findings returnAftermaths may yet need.
func (r recorder) mayReturnTo() func(part) bool {
	known := causesIn(r.Incidents)
	undecided := lo.Filter(known, func(c part, _ int) bool {
		return suspect(c) && slices.ContainsFunc(known, func(p part) bool { return p.Outage == c.Outage && p.end() == nil })
	})
	return func(k part) bool {
		return slices.ContainsFunc(undecided, func(c part) bool { return k.IncidentCause == c.IncidentCause || isLeftBy(c, k) })
	}
}
