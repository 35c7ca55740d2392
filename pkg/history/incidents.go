package history

import (
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// lastIncident returns the condition's latest incident, or nil.
func (r recorder) lastIncident(condition gardencorev1beta1.ConditionType) *v1alpha1.Incident {
	for i := range slices.Backward(r.Incidents) {
		if r.Incidents[i].Condition == condition {
			return &r.Incidents[i]
		}
	}
	return nil
}

func (r recorder) openIncident(condition gardencorev1beta1.ConditionType) *v1alpha1.Incident {
	if last := r.lastIncident(condition); last != nil && last.End == nil {
		return last
	}
	return nil
}

// startIncident returns the condition's open incident. If there is none it opens a new one, which may turn out to be a relapse
// once its cause is known.
func (r recorder) startIncident(c *v1alpha1.ConditionHistory, at time.Time) *v1alpha1.Incident {
	last := r.lastIncident(c.Type)
	switch {
	case last != nil && last.End == nil:
		return last
	case last != nil:
		at = lo.Latest(at, last.End.Time)
	}
	r.Incidents = append(r.Incidents, v1alpha1.Incident{Condition: c.Type, Start: metav1.NewTime(at)})
	sumsOn(c, at).Incidents++
	return r.lastIncident(c.Type)
}

func (r recorder) endIncident(c *v1alpha1.ConditionHistory, at time.Time, recovered bool) {
	incident := r.openIncident(c.Type)
	if incident == nil {
		return
	}
	incident.End, incident.Recovered = new(metav1.NewTime(lo.Latest(at, incident.Start.Time))), recovered
	for i, cause := range incident.Causes {
		if cause.End == nil {
			incident.Causes[i].End = incident.End.DeepCopy()
		}
	}
	if recovered {
		countRecovery(c, incident, 1)
	}
}

// countRecovery adds an incident's recovery to the day on which it started, or with the sign -1 takes it back.
func countRecovery(c *v1alpha1.ConditionHistory, incident *v1alpha1.Incident, sign int64) {
	length := Span{From: incident.Start.Time, To: incident.End.Time}.seconds()
	add(sumsOn(c, incident.Start.Time), v1alpha1.Sums{Recoveries: sign, RecoverySeconds: sign * length})
}

// addFailure notes whose failure it is now, and its causes. Until the first cause is known, whose it is may be mistaken.
func (r recorder) addFailure(incident *v1alpha1.Incident, state v1alpha1.TimeState, o ObservedCondition) {
	incident.OwnersOwn = state == v1alpha1.TimeOwner && (incident.OwnersOwn || len(incident.Causes) == 0)
	// Without any cause, as while the condition is Progressing, it is not known that one has gone.
	if len(o.Causes) > 0 {
		r.recordCauses(incident, o.Causes, lo.Earliest(o.UpdatedAt, r.now))
	}
}

// Latest returns the last few incidents, the newest first.
func Latest(incidents []v1alpha1.Incident, count int) []v1alpha1.Incident {
	latest := slices.SortedStableFunc(slices.Values(incidents), func(a, b v1alpha1.Incident) int { return b.Start.Compare(a.Start.Time) })
	return latest[:min(len(latest), count)]
}
