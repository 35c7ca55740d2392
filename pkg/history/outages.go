package history

import (
	"cmp"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Each cause gets the number of its outage when it is recorded. A finding that passes from one cause to another ties the two:
//
//	        cause                      explains                        outage
//	12:00   HealthzRequestFailed       /healthz                        1
//	12:01   DataCorrupt etcd-main      etcd, kube-apiserver, /healthz  1  it takes the symptom's finding
//	12:05   ImagePullFailed plutono    plutono                         2  no other cause had its finding
//	12:20   CrashLoop kube-apiserver   kube-apiserver, /healthz        1  it is vague, and has what DataCorrupt has left

const (
	// onset is how long a fault may take to show its cause. A symptom that is older was a fault of its own.
	onset = 5 * time.Minute
	// moment is how far apart the end of one cause and the start of the next may be seen.
	moment = time.Minute
	// maxFindings is how many of a cause's findings are stored.
	maxFindings = 20
)

// recordCauses brings an open incident's causes up to date with those that are seen from that time on.
func (r recorder) recordCauses(incident *v1alpha1.Incident, seen []ObservedCause, at time.Time) {
	numberOldCauses(r.Incidents)
	// places has the place in the incident of each cause that is seen. It is -1 for one that is pending.
	places := lo.Map(seen, func(c ObservedCause, _ int) int { return placeOf(incident, c) })
	gone := endCauses(incident, seen, places, at)
	for i, c := range seen {
		if places[i] < 0 && !c.Pending {
			added := part{c.DeepCopy(), incident}
			added.Since = cmp.Or(added.Since, new(metav1.NewTime(at)))
			added.Outage, added.Follows = r.outageOf(added)
			places[i], incident.Causes = len(incident.Causes), append(incident.Causes, *added.IncidentCause)
		}
	}
	for _, i := range gone {
		if heir := heirOf(incident.Causes[i], seen); heir >= 0 {
			r.replace(part{&incident.Causes[i], incident}, &incident.Causes[places[heir]])
		}
	}
	for i, c := range seen {
		if !c.Pending {
			update(&incident.Causes[places[i]], c.IncidentCause)
		}
	}
}

// endCauses ends the incident's causes that are no longer seen, and returns their places.
func endCauses(incident *v1alpha1.Incident, seen []ObservedCause, places []int, at time.Time) (gone []int) {
	for i, c := range incident.Causes {
		end := at
		switch heir := heirOf(c, seen); {
		case c.End != nil, slices.Contains(places, i):
			continue
		case heir < 0:
		case seen[heir].Pending, c.Hidden && places[heir] >= 0 && takesOver(&incident.Causes[places[heir]], &c):
			// What has become of it is not known yet, or another cause still hides it.
			continue
		case alike(&c, &seen[heir].IncidentCause) && seen[heir].Since != nil:
			// It has turned out only now that it came back after a change.
			end = seen[heir].Since.Time
		}
		gone, incident.Causes[i].Hidden = append(gone, i), false
		incident.Causes[i].End = new(metav1.NewTime(lo.Latest(end, part{&c, incident}.since().Time)))
	}
	return gone
}

// update takes over what may change while a cause goes on.
func update(stored *v1alpha1.IncidentCause, seen v1alpha1.IncidentCause) {
	stored.Findings, stored.Hidden = slices.Clone(seen.Findings[:min(len(seen.Findings), maxFindings)]), seen.Hidden
	if len(seen.Changes) > 0 && stored.Since.Equal(seen.Since) {
		// After a restart, a verdict can come before the history has been read.
		stored.Changes = seen.Changes
	}
}

// placeOf returns the index of a cause that goes on in the incident, or -1.
func placeOf(incident *v1alpha1.Incident, seen ObservedCause) int {
	for i, c := range slices.Backward(incident.Causes) {
		if c.End == nil && goesOn(&c, &seen.IncidentCause) {
			return i
		}
	}
	return -1
}

// goesOn is like recurs. But an aftermath names the change that has mended its outage, and is no new fault for that.
func goesOn(earlier, later *v1alpha1.IncidentCause) bool {
	return recurs(earlier, later) || earlier.Follows && alike(earlier, later)
}

// heirOf returns the index of the cause that now explains the first finding of c, or -1 if that finding is gone.
func heirOf(c v1alpha1.IncidentCause, seen []ObservedCause) int {
	return slices.IndexFunc(seen, func(heir ObservedCause) bool { return takesOver(&heir.IncidentCause, &c) })
}

// takesOver reports whether a explains the first finding of b.
func takesOver(a, b *v1alpha1.IncidentCause) bool {
	return len(b.Findings) > 0 && slices.Contains(a.Findings, b.Findings[0])
}

// outageOf returns the outage of a cause that is new in its incident, and whether it only follows from that.
func (r recorder) outageOf(c part) (outage int32, follows bool) {
	known := causesIn(r.Incidents)
	for _, k := range slices.Backward(known) {
		if goesOn(k.IncidentCause, c.IncidentCause) && (k.end() == nil || k.end().After(c.Since.Time) && k.in != c.in) {
			// Another condition has it too.
			return k.Outage, k.Follows
		}
	}
	for _, k := range slices.Backward(known) {
		if !isLeftBy(c, k) {
			continue
		}
		root := r.rootOf(k.Outage)
		if vague(c.IncidentCause) && !alike(root, c.IncidentCause) || leadsTo(root, c.IncidentCause) {
			leads := vague(root) && !vague(c.IncidentCause) || !k.Follows && refines(c.IncidentCause, k.IncidentCause)
			return k.Outage, !leads
		}
	}
	return lastOutage(known) + 1, c.Reason == reason.BackingOff
}

// refines reports whether a says more about the same failure than b.
func refines(a, b *v1alpha1.IncidentCause) bool {
	return a.Reason != reason.BackingOff && takesOver(a, b) &&
		(onlyHealthz(b) || a.Name == b.Name && reason.Depth(a.Reason) < reason.Depth(b.Reason))
}

// tooFewNodes are what is left when a bad node has been deleted.
var tooFewNodes = []string{reason.MissingNodes, reason.NodesScalingUp, reason.NodesRollOutScalingUp, reason.NodesScalingDown}

// isLeftBy reports whether what the new cause explains was left behind by the known one.
func isLeftBy(c, known part) bool {
	switch {
	case c.Reason == reason.BackingOff:
		return known.lastsUntil(c.Since.Add(-relapseWithin)) && (known.in.Condition == gardencorev1beta1.ShootAPIServerAvailable ||
			known.end() != nil && takesOver(known.IncidentCause, c.IncidentCause))
	case known.end() == nil || !known.lastsUntil(c.Since.Add(-moment)):
		return false
	case takesOver(known.IncidentCause, c.IncidentCause):
		// A recovery in between shows that the finding is a new one.
		return known.in == c.in || known.end().After(c.in.Start.Time)
	}
	return slices.Contains(tooFewNodes, c.Reason) && known.in == c.in
}

// replace decides what it means that the heir explains the finding of a cause that has gone.
func (r recorder) replace(gone part, heir *v1alpha1.IncidentCause) {
	ours, theirs := r.rootOf(gone.Outage), r.rootOf(heir.Outage)
	// The cause is a symptom if nothing deeper is known of its outage, and it is not merely that outage's aftermath.
	symptom := vague(ours) && (!gone.Follows || ours.Name != "" && ours.Name == theirs.Name)
	switch {
	case gone.Outage == heir.Outage && heir.Follows, alike(ours, theirs) && changedBetween(ours, theirs):
	case gone.Outage == heir.Outage, leadsTo(ours, theirs):
		r.absorb(gone, heir.Outage)
	case symptom && gone.Name != "" && gone.Name != theirs.Name && r.startOf(heir.Outage).Sub(gone.since().Time) > onset:
		// It was there long before the fault that hides it now, so it goes on.
		gone.End, gone.Hidden = nil, true
	case symptom:
		r.absorb(gone, heir.Outage)
	}
}

// absorb makes the cause a symptom, and its outage a part of the other.
func (r recorder) absorb(symptom part, outage int32) {
	r.renumber(symptom.Outage, outage)
	for _, c := range causesIn(r.Incidents) {
		c.Follows = c.Follows || c.Outage == outage && alike(c.IncidentCause, symptom.IncidentCause)
	}
}

func (r recorder) renumber(from, to int32) {
	for _, c := range causesIn(r.Incidents) {
		if c.Outage == from {
			c.Outage = to
		}
	}
}

func (r recorder) partsOf(outage int32) []part {
	return slices.DeleteFunc(causesIn(r.Incidents), func(c part) bool { return c.Outage != outage })
}

func (r recorder) startOf(outage int32) time.Time {
	return lo.Earliest(lo.Map(r.partsOf(outage), func(p part, _ int) time.Time { return p.start().Time })...)
}

// rootOf returns the deepest cause of an outage.
func (r recorder) rootOf(outage int32) *v1alpha1.IncidentCause {
	return deepest(r.partsOf(outage)).IncidentCause
}

func deepest(parts []part) part {
	return lo.MinBy(parts, func(a, b part) bool { return deeper(a.IncidentCause, b.IncidentCause) })
}

func lastOutage(parts []part) (last int32) {
	for _, p := range parts {
		last = max(last, p.Outage)
	}
	return last
}

// forgetFindings drops the findings of the causes that have ended, unless what they have left behind may yet go on record.
func (r recorder) forgetFindings(o Observation) {
	if slices.ContainsFunc(o.Conditions, func(c ObservedCondition) bool {
		return c.State == v1alpha1.TimeUndecided || slices.ContainsFunc(c.Causes, func(seen ObservedCause) bool { return seen.Pending })
	}) {
		return
	}
	needed := r.mayReturnTo()
	for _, c := range causesIn(r.Incidents) {
		if c.end() != nil && !needed(c) {
			c.Findings, c.Hidden = nil, false
		}
	}
}
