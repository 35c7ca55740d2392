package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// relapseWithin is how soon after its end a cause must come back, to be the same outage.
const relapseWithin = 10 * time.Minute

// joinRelapses looks at the latest incidents of the conditions. A failure is first recorded as a new outage in a new incident,
// because its cause may be known only later. If that is the cause of the last outage, both are joined with the earlier ones.
func (r recorder) joinRelapses(conditions []gardencorev1beta1.ConditionType) {
	// One join can make another possible.
	for joined := true; joined; {
		joined = false
		for i, c := range r.Conditions {
			if !slices.Contains(conditions, c.Type) {
				continue
			}
			incident := r.lastIncident(c.Type)
			for j := range incident.Causes {
				joined = r.joinOutage(part{&incident.Causes[j], incident}) || joined
			}
			joined = r.joinIncident(&r.Conditions[i]) || joined
		}
	}
	for _, condition := range conditions {
		joinCauses(r.lastIncident(condition))
	}
}

// joinOutage joins the cause's outage with one that has had the same root a short while ago.
func (r recorder) joinOutage(c part) bool {
	// Every outage of the API server may begin with /healthz alone, so that tells nothing until it is over.
	if c.Outage == 0 || c.Follows || onlyHealthz(c.IncidentCause) && c.end() == nil || !alike(r.rootOf(c.Outage), c.IncidentCause) {
		return false
	}
	began := r.startOf(c.Outage)
	for _, earlier := range slices.Backward(causesIn(r.Incidents)) {
		if earlier.Outage != c.Outage && recurs(earlier.IncidentCause, c.IncidentCause) && !earlier.since().After(began) &&
			earlier.end() != nil && began.Sub(earlier.end().Time) < relapseWithin && !earlier.cutShort() &&
			!changedBetween(c.IncidentCause, earlier.IncidentCause) && alike(r.rootOf(earlier.Outage), c.IncidentCause) {
			r.renumber(c.Outage, earlier.Outage)
			c.Relapses++
			return true
		}
	}
	return false
}

// joinIncident makes the condition's latest incident a relapse of the one before, if it has no outage but those of that one.
func (r recorder) joinIncident(c *v1alpha1.ConditionHistory) bool {
	last, i, _ := lo.FindLastIndexOf(r.Incidents, func(incident v1alpha1.Incident) bool { return incident.Condition == c.Type })
	_, j, found := lo.FindLastIndexOf(r.Incidents[:i], func(incident v1alpha1.Incident) bool { return incident.Condition == c.Type })
	if !found || !isRelapse(&last, &r.Incidents[j]) {
		return false
	}
	before := &r.Incidents[j]
	sumsOn(c, last.Start.Time).Incidents--
	countRecovery(c, before, -1)
	for k := range before.Causes {
		before.Causes[k].End = part{&before.Causes[k], before}.end()
	}
	before.End, before.Recovered, before.Relapses = last.End, last.Recovered, before.Relapses+last.Relapses+1
	before.OwnersOwn, before.Causes = before.OwnersOwn && last.OwnersOwn, append(before.Causes, last.Causes...)
	if last.Recovered {
		countRecovery(c, &last, -1)
		countRecovery(c, before, 1)
	}
	r.Incidents = slices.Delete(r.Incidents, i, i+1)
	return true
}

func isRelapse(incident, of *v1alpha1.Incident) bool {
	switch {
	case !of.Recovered || incident.Start.Sub(of.End.Time) >= relapseWithin:
		return false
	case len(incident.Causes) == 0:
		// Both were over before a cause was known.
		return incident.End != nil && len(of.Causes) == 0
	}
	return lo.Every(outagesOf(of), outagesOf(incident))
}

func outagesOf(incident *v1alpha1.Incident) []int32 {
	return lo.Map(incident.Causes, func(c v1alpha1.IncidentCause, _ int) int32 { return c.Outage })
}

// joinCauses lists a cause once however often it comes back in its outage, so that flapping takes no room.
func joinCauses(incident *v1alpha1.Incident) {
	var joined []v1alpha1.IncidentCause
	for _, c := range incident.Causes {
		i := slices.IndexFunc(joined, func(known v1alpha1.IncidentCause) bool {
			return known.Outage == c.Outage && goesOn(&known, &c) && (c.Follows || recurs(&known, &c))
		})
		if i < 0 {
			joined = append(joined, c)
			continue
		}
		known := &joined[i]
		known.End, known.Follows, known.Relapses = laterEnd(known.End, c.End), known.Follows && c.Follows, known.Relapses+c.Relapses
		update(known, c)
	}
	incident.Causes = joined
}
