package notify

import (
	"maps"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// FailedCondition is an announced condition in a ledger that was stored without Outages.
type FailedCondition struct {
	Status            gardencorev1beta1.ConditionStatus `json:"status"`
	Reason            string                            `json:"reason"`
	Objects           string                            `json:"objects,omitempty"`
	Told              []string                          `json:"told,omitempty"`
	Causes            []string                          `json:"causes,omitempty"`
	SharedCause       summary.SharedCause               `json:"sharedCause,omitzero"`
	SharedCauseGoneAt *metav1.Time                      `json:"sharedCauseGoneAt,omitempty"`
}

// upgrade makes one outage of the failures that a channel was told of. Its present causes count as announced, and each condition
// still gets its end.
func (s *observer) upgrade() {
	for _, condition := range slices.Sorted(maps.Keys(s.Failing)) {
		failure := s.Failing[condition]
		for _, channel := range failure.Told {
			outage := s.Outages[channel]
			if outage.Told == nil {
				outage = s.upgraded(condition, failure)
			}
			outage.Opened, outage.Down = append(outage.Opened, condition), append(outage.Down, condition)
			set(&s.Outages, channel, outage)
		}
	}
	s.Failing = nil
}

func (s *observer) upgraded(condition gardencorev1beta1.ConditionType, failure FailedCondition) Outage {
	outage := Outage{SharedCause: failure.SharedCause, SharedCauseGoneAt: failure.SharedCauseGoneAt, Told: &Change{
		Type: ConditionFailed, Time: s.stamp(), Key: s.keyOf("outage"), Severity: v1alpha1.SeverityWarning,
		Condition: &Condition{Type: condition, Status: failure.Status, Reason: failure.Reason},
	}}
	for _, f := range slices.Backward(s.meaning.Failures()) {
		if slices.ContainsFunc(f.Conditions, func(c gardencorev1beta1.Condition) bool { return len(s.Failing[c.Type].Told) > 0 }) {
			outage.Causes = append(outage.Causes, idOf(f.Cause))
			outage.Told.Cause, outage.Told.Severity = describeCause(f.Cause), f.Severity()
		}
	}
	return outage
}
