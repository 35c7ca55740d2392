package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Entry is an incident with the repairs in it, or one repair that belongs to no incident.
type Entry struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string                  `json:"namespace"`
	Incident  *v1alpha1.Incident      `json:"incident,omitempty"`
	Repairs   []v1alpha1.RepairRecord `json:"repairs,omitempty"`
}

// Start returns when the incident or the repair started.
func (e Entry) Start() time.Time {
	if e.Incident != nil {
		return e.Incident.Start.Time
	}
	return e.Repairs[0].Start.Time
}

// Timeline returns the incidents and repairs that overlap the span. A repair is listed under the EveryNodeReady incident that it
// overlaps.
func Timeline(stored *v1alpha1.ShootHistory, span Span) (entries []Entry) {
	for _, incident := range stored.Status.Incidents {
		if overlaps(incident.Start, incident.End, span) {
			entries = append(entries, Entry{Namespace: stored.Namespace, Incident: &incident})
		}
	}
	for _, repair := range stored.Status.Repairs {
		during := Span{From: repair.Start.Time, To: span.To}
		if repair.End != nil {
			during.To = repair.End.Time
		}
		if i := slices.IndexFunc(entries, func(e Entry) bool {
			return e.Incident != nil && e.Incident.Condition == gardencorev1beta1.ShootEveryNodeReady && overlaps(e.Incident.Start, e.Incident.End, during)
		}); i >= 0 {
			entries[i].Repairs = append(entries[i].Repairs, repair)
		} else if overlaps(repair.Start, repair.End, span) {
			entries = append(entries, Entry{Namespace: stored.Namespace, Repairs: []v1alpha1.RepairRecord{repair}})
		}
	}
	return entries
}

func overlaps(start metav1.Time, end *metav1.Time, span Span) bool {
	return !start.After(span.To) && (end == nil || !end.Time.Before(span.From))
}
