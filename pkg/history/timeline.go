package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Entry is an outage with the repairs in it, or one repair that belongs to no outage.
type Entry struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string `json:"namespace"`
	// Seed is set by a reader of several seeds.
	Seed string `json:"seed,omitempty"`
	// Incident is the outage. Its condition is the most important one that failed for about as long, or else the one that failed
	// for longest. Its first cause is the deepest, and the others follow in the order in which they began. Each has a Since, and an
	// End unless it goes on.
	Incident *v1alpha1.Incident `json:"incident,omitempty"`
	// Conditions are those that the outage took, the most important first.
	Conditions []gardencorev1beta1.ConditionType `json:"conditions,omitempty"`
	// Spans are the conditions' own times, in the same order, and for each the oldest first.
	Spans   []ConditionSpan         `json:"spans,omitempty"`
	Repairs []v1alpha1.RepairRecord `json:"repairs,omitempty"`
}

// Start returns when the incident or the repair started.
func (e Entry) Start() time.Time {
	if e.Incident != nil {
		return e.Incident.Start.Time
	}
	return e.Repairs[0].Start.Time
}

// Overlaps reports whether any of the entry lies in the span.
func (e Entry) Overlaps(span Span) bool {
	return e.Incident != nil && overlaps(e.Incident.Start, e.Incident.End, span) ||
		slices.ContainsFunc(e.Repairs, func(r v1alpha1.RepairRecord) bool { return overlaps(r.Start, r.End, span) })
}

// Entries returns all of a shoot's outages, the oldest first, and then its other repairs. A repair is listed under the outage of
// EveryNodeReady that it overlaps.
func Entries(namespace string, incidents []v1alpha1.Incident, repairs []v1alpha1.RepairRecord) (entries []Entry) {
	for _, parts := range outagesIn(incidents) {
		entries = append(entries, entryOf(namespace, parts))
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Start().Compare(b.Start()) })
	outages := len(entries)
	for _, repair := range repairs {
		if i := outageOfRepair(entries[:outages], repair); i >= 0 {
			entries[i].Repairs = append(entries[i].Repairs, repair)
		} else {
			entries = append(entries, Entry{Namespace: namespace, Repairs: []v1alpha1.RepairRecord{repair}})
		}
	}
	return entries
}

// LatestOutages returns the last few outages, the newest first. One that goes on is never left out for one that has ended.
func LatestOutages(namespace string, incidents []v1alpha1.Incident, count int) []Entry {
	outages := Entries(namespace, incidents, nil)
	slices.Reverse(outages)
	for i := len(outages) - 1; i >= 0 && len(outages) > count; i-- {
		if outages[i].Incident.End != nil {
			outages = slices.Delete(outages, i, i+1)
		}
	}
	return outages[:min(len(outages), count)]
}

// outageOfRepair prefers an outage that names the node, and then the latest. It returns -1 if there is none.
func outageOfRepair(outages []Entry, repair v1alpha1.RepairRecord) int {
	found := -1
	for i, e := range outages {
		if !slices.Contains(e.Conditions, gardencorev1beta1.ShootEveryNodeReady) ||
			repair.End != nil && repair.End.Before(&e.Incident.Start) || e.Incident.End != nil && e.Incident.End.Before(&repair.Start) {
			continue
		}
		if slices.ContainsFunc(e.Incident.Causes, func(c v1alpha1.IncidentCause) bool { return c.Name == repair.Node }) {
			return i
		}
		if found < 0 || !e.Incident.Start.After(repair.Start.Time) {
			found = i
		}
	}
	return found
}

// byImportance has Gardener's conditions. Any other comes after them.
var byImportance = []gardencorev1beta1.ConditionType{
	gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootEveryNodeReady,
	gardencorev1beta1.ShootSystemComponentsHealthy, gardencorev1beta1.ShootObservabilityComponentsHealthy,
}

func importance(condition gardencorev1beta1.ConditionType) int {
	if i := slices.Index(byImportance, condition); i >= 0 {
		return len(byImportance) - i
	}
	return 0
}

// entryOf sums up the parts of one outage.
func entryOf(namespace string, parts []part) Entry {
	outage := &v1alpha1.Incident{Start: parts[0].start(), End: parts[0].end(), OwnersOwn: true}
	e := Entry{Namespace: namespace, Incident: outage, Spans: spansOf(parts)}
	for _, s := range e.Spans {
		if !slices.Contains(e.Conditions, s.Condition) {
			e.Conditions = append(e.Conditions, s.Condition)
		}
		if s.Start.Before(&outage.Start) {
			outage.Start = s.Start
		}
	}
	for _, p := range parts {
		outage.End, outage.OwnersOwn = laterEnd(outage.End, p.end()), outage.OwnersOwn && p.in.OwnersOwn
		outage.Relapses += p.Relapses
		if p.Reason != "" {
			outage.Causes = withCause(outage.Causes, p)
		}
	}
	outage.Recovered = outage.End != nil && !slices.ContainsFunc(parts, part.cutShort)
	outage.Condition = e.mainCondition()

	if causes := outage.Causes; len(causes) > 1 {
		slices.SortStableFunc(causes, func(a, b v1alpha1.IncidentCause) int { return a.Since.Compare(b.Since.Time) })
		root, i := lo.MinIndexBy(causes, func(a, b v1alpha1.IncidentCause) bool { return deeper(&a, &b) })
		copy(causes[1:], causes[:i])
		causes[0] = root
	}
	return e
}

// withCause lists each cause once, from when the first condition had it until the last lost it.
func withCause(causes []v1alpha1.IncidentCause, p part) []v1alpha1.IncidentCause {
	c := *p.IncidentCause
	c.Since, c.End = p.since(), p.end()
	// The rest only serves the recording.
	c.Outage, c.Relapses, c.Hidden, c.Findings = 0, 0, false, nil
	for i := range causes {
		if alike(&causes[i], &c) {
			if c.Since.Before(causes[i].Since) {
				c, causes[i] = causes[i], c
			}
			causes[i].End, causes[i].Follows = laterEnd(causes[i].End, c.End), causes[i].Follows && c.Follows
			return causes
		}
	}
	return append(causes, c)
}

func overlaps(start metav1.Time, end *metav1.Time, span Span) bool {
	return !start.After(span.To) && (end == nil || !end.Time.Before(span.From))
}
