package history

import (
	"cmp"
	"math"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionSpan is a time in which an outage took one condition.
type ConditionSpan struct {
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	Start     metav1.Time                     `json:"start"`
	// End is absent while it goes on.
	End *metav1.Time `json:"end,omitempty"`
	// Relapses are those of the condition's incident. The good minutes before each are not on record, and lie within the span.
	Relapses int32 `json:"relapses,omitempty"`
}

// spansOf joins the parts of a condition that overlap or touch.
func spansOf(parts []part) []ConditionSpan {
	spans := lo.Map(parts, func(p part, _ int) ConditionSpan {
		return ConditionSpan{Condition: p.in.Condition, Start: p.start(), End: p.end(), Relapses: p.in.Relapses}
	})
	slices.SortFunc(spans, func(a, b ConditionSpan) int {
		if a.Condition == b.Condition {
			return a.Start.Compare(b.Start.Time)
		}
		return cmp.Or(importance(b.Condition)-importance(a.Condition), cmp.Compare(a.Condition, b.Condition))
	})
	joined := spans[:1]
	for _, s := range spans[1:] {
		if last := &joined[len(joined)-1]; last.Condition == s.Condition && !last.End.Before(&s.Start) {
			last.End, last.Relapses = laterEnd(last.End, s.End), max(last.Relapses, s.Relapses)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// SpansApart returns the condition's spans if the outage's own times would misstate them, and otherwise none.
func (e Entry) SpansApart(condition gardencorev1beta1.ConditionType) []ConditionSpan {
	if e.tookThroughout(condition) {
		return nil
	}
	return lo.Filter(e.Spans, func(s ConditionSpan, _ int) bool { return s.Condition == condition })
}

// tookThroughout lets a condition miss a tenth of the outage or, while its length is not known, a moment.
func (e Entry) tookThroughout(condition gardencorev1beta1.ConditionType) bool {
	if e.Incident.End == nil {
		return e.spared(condition) <= moment
	}
	return e.spared(condition) <= e.Incident.End.Sub(e.Start())/10
}

// spared returns for how much of the outage the condition did not fail. That has no limit if only the outage goes on.
func (e Entry) spared(condition gardencorev1beta1.ConditionType) time.Duration {
	var failed time.Duration
	for _, s := range e.Spans {
		switch {
		case s.Condition != condition:
		case s.End == nil:
			return s.Start.Sub(e.Start()) - failed
		default:
			failed += s.End.Sub(s.Start.Time)
		}
	}
	if e.Incident.End == nil {
		return math.MaxInt64
	}
	return e.Incident.End.Sub(e.Start()) - failed
}

// mainCondition is the most important one that the outage took throughout, or else the one that it took for longest.
func (e Entry) mainCondition() gardencorev1beta1.ConditionType {
	if condition, found := lo.Find(e.Conditions, e.tookThroughout); found {
		return condition
	}
	return lo.MinBy(e.Conditions, func(a, b gardencorev1beta1.ConditionType) bool { return e.spared(a) < e.spared(b) })
}
