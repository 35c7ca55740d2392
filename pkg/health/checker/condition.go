package checker

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"k8s.io/utils/clock"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// maxMessageBytes keeps a condition's message under 1 KiB, even with the count of further findings and a reason in front.
const maxMessageBytes = 840

// StandardTypes are Gardener's five conditions, in the order in which a status lists them.
var StandardTypes = []gardencorev1beta1.ConditionType{
	gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy,
	gardencorev1beta1.ShootObservabilityComponentsHealthy, gardencorev1beta1.ShootSystemComponentsHealthy,
	gardencorev1beta1.ShootEveryNodeReady,
}

// ranks orders the statuses from worst to best. A condition takes its reason from the first of its worst findings.
var ranks = []gardencorev1beta1.ConditionStatus{gardencorev1beta1.ConditionFalse, gardencorev1beta1.ConditionUnknown, gardencorev1beta1.ConditionProgressing}

// Condition turns a verdict into a condition. As in Gardener, a failure is only Progressing until its threshold has
// passed, and while an operation on the Shoot explains it. One whose cause cannot mend by itself has no threshold.
// The message begins with the root cause, if that is given.
func (h *HealthChecker) Condition(v Verdict, causes ...v1alpha1.Cause) gardencorev1beta1.Condition {
	stamp := h.stamp()
	previous := v1beta1helper.GetOrInitConditionWithClock(stamp, h.Previous().Conditions, v.Type)
	if len(v.Findings) == 0 {
		return v1beta1helper.UpdatedConditionWithClock(stamp, previous, gardencorev1beta1.ConditionTrue, v.Reason, v.Message)
	}

	ranked := slices.Clone(v.Findings)
	slices.SortStableFunc(ranked, func(a, b v1alpha1.Finding) int { return slices.Index(ranks, a.Status) - slices.Index(ranks, b.Status) })
	status := ranked[0].Status
	// A failure that we copied from the Shoot has already passed gardenlet's threshold, so ours is not applied again.
	confirmed := slices.ContainsFunc(ranked, func(f v1alpha1.Finding) bool {
		return f.Status == gardencorev1beta1.ConditionFalse && OnlyGardenletChecks(v.Type, f.Reason)
	})
	if status == gardencorev1beta1.ConditionFalse && !confirmed &&
		(h.pardoned(previous) || !h.cannotMend(v, causes) && h.withinThreshold(asAfterOutage(previous, v, causes), h.Shoot.Status.LastOperation)) {
		status = gardencorev1beta1.ConditionProgressing
	}
	return v1beta1helper.UpdatedConditionWithClock(stamp, previous, status, ranked[0].Reason, Summarize(ranked, causes...), codes(v)...)
}

// asAfterOutage returns the previous condition as True, if an outage had made it Unknown and all that fails is on its way back.
// Gardener gives no threshold after Unknown, so each recovery of the API server would be a new failure of the nodes.
func asAfterOutage(previous gardencorev1beta1.Condition, v Verdict, causes []v1alpha1.Cause) gardencorev1beta1.Condition {
	returning, _ := lo.Find(causes, func(c v1alpha1.Cause) bool { return c.Reason == reason.BackingOff })
	if previous.Status == gardencorev1beta1.ConditionUnknown && lo.EveryBy(v.Findings, func(f v1alpha1.Finding) bool {
		return f.Status != gardencorev1beta1.ConditionFalse || slices.Contains(returning.Explains, f.Reference())
	}) {
		previous.Status = gardencorev1beta1.ConditionTrue
	}
	return previous
}

// stamp is the clock for a condition's times. The API server stores whole seconds, and rounding here makes a threshold end at the
// same time before and after a write.
func (h *HealthChecker) stamp() clock.Clock {
	return testingclock.NewFakeClock(h.time.Now().Truncate(time.Second))
}

// Summarize names three findings and counts the rest. The first message gets up to half of the length, since it names the cause.
func Summarize(findings []v1alpha1.Finding, causes ...v1alpha1.Cause) string {
	messages := cause.Lead(causes, findings)
	others := min(len(messages)-1, 2)
	messages[0] = text.Clip(messages[0], maxMessageBytes/min(others+1, 2))
	for i := 1; i <= others; i++ {
		messages[i] = text.Clip(messages[i], (maxMessageBytes-len(messages[0]))/others)
	}
	return text.Enumerate(messages, " | ")
}

// withinThreshold asks Gardener whether a failure is still Progressing. The success of the operation, which may be nil, starts the
// threshold anew.
func (h *HealthChecker) withinThreshold(previous gardencorev1beta1.Condition, operation *gardencorev1beta1.LastOperation) bool {
	threshold := h.settings.Operator.Conditions.Thresholds[previous.Type].Duration
	if threshold == 0 {
		return false
	}
	// Gardener turns False back into Progressing when the reason changes, so a condition flaps when two causes alternate.
	// Passing it the previous reason avoids that.
	failed := v1beta1helper.FailedCondition(testingclock.NewFakeClock(h.time.Now()), operation,
		map[gardencorev1beta1.ConditionType]time.Duration{previous.Type: threshold}, previous, previous.Reason, "")
	if failed.Status != gardencorev1beta1.ConditionProgressing {
		return false
	}
	start := failed.LastTransitionTime.Truncate(time.Second)
	if operation != nil && operation.State == gardencorev1beta1.LastOperationStateSucceeded && operation.LastUpdateTime.After(start) {
		start = operation.LastUpdateTime.Time
	}
	return !h.time.Passed(start.Add(threshold))
}
