package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Entry is an outage with the repairs in it, or one repair that belongs to no outage.
type Entry struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string `json:"namespace"`
	// Seed is set by a reader of several seeds.
	Seed string `json:"seed,omitempty"`
	// Incident is the outage. Its condition is the first of Conditions. Its first cause is the deepest, and the others follow in
	// the order in which they began. Each has a Since, and an End unless it goes on.
	Incident *v1alpha1.Incident `json:"incident,omitempty"`
	// Conditions are those that the outage took, the most important first.
	Conditions []gardencorev1beta1.ConditionType `json:"conditions,omitempty"`
	Repairs    []v1alpha1.RepairRecord           `json:"repairs,omitempty"`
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

// Entries returns all of a shoot's outages and repairs. A repair is listed under the outage of EveryNodeReady that it overlaps.
func Entries(namespace string, incidents []v1alpha1.Incident, repairs []v1alpha1.RepairRecord) (entries []Entry) {
	for _, incident := range incidents {
		entries = append(entries, Entry{Namespace: namespace, Incident: &incident, Conditions: []gardencorev1beta1.ConditionType{incident.Condition}})
	}
	for _, repair := range repairs {
		if i := slices.IndexFunc(entries, func(e Entry) bool {
			return slices.Contains(e.Conditions, gardencorev1beta1.ShootEveryNodeReady) &&
				(repair.End == nil || !repair.End.Before(&e.Incident.Start)) && (e.Incident.End == nil || !e.Incident.End.Before(&repair.Start))
		}); i >= 0 {
			entries[i].Repairs = append(entries[i].Repairs, repair)
		} else {
			entries = append(entries, Entry{Namespace: namespace, Repairs: []v1alpha1.RepairRecord{repair}})
		}
	}
	return entries
}

func overlaps(start metav1.Time, end *metav1.Time, span Span) bool {
	return !start.After(span.To) && (end == nil || !end.Time.Before(span.From))
}
