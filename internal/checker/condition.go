package checker

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// With the count of the rest, and behind a reason as on the Extension, a message stays under 1 KiB.
const maxMessageBytes = 840

// The first finding of the first status here gives a condition its reason.
var ranks = []gardencorev1beta1.ConditionStatus{gardencorev1beta1.ConditionFalse, gardencorev1beta1.ConditionUnknown, gardencorev1beta1.ConditionProgressing}

// ownerCodes are the codes that Gardener's documentation marks as user errors. Operators filter their alerts on them.
var ownerCodes = sets.New(
	gardencorev1beta1.ErrorInfraUnauthenticated, gardencorev1beta1.ErrorInfraUnauthorized, gardencorev1beta1.ErrorInfraQuotaExceeded,
	gardencorev1beta1.ErrorInfraDependencies, gardencorev1beta1.ErrorInfraResourcesDepleted, gardencorev1beta1.ErrorCleanupClusterResources,
	gardencorev1beta1.ErrorConfigurationProblem, gardencorev1beta1.ErrorRetryableConfigurationProblem, gardencorev1beta1.ErrorProblematicWebhook,
)

// Condition turns a verdict into a condition, with Gardener's thresholds and pardons.
func (h *HealthChecker) Condition(v Verdict) gardencorev1beta1.Condition {
	// Stored times have no fractions, and a threshold must not depend on whether its start was stored in between.
	stamp := testingclock.NewFakeClock(h.time.Now().Truncate(time.Second))
	previous := v1beta1helper.GetOrInitConditionWithClock(stamp, h.Previous().Conditions, v.Type)
	if len(v.Findings) == 0 {
		return v1beta1helper.UpdatedConditionWithClock(stamp, previous, gardencorev1beta1.ConditionTrue, v.Reason, v.Message)
	}

	ranked := slices.Clone(v.Findings)
	slices.SortStableFunc(ranked, func(a, b v1alpha1.Finding) int { return slices.Index(ranks, a.Status) - slices.Index(ranks, b.Status) })
	status := ranked[0].Status
	if status == gardencorev1beta1.ConditionFalse && (h.pardoned(previous) || h.withinThreshold(previous)) {
		status = gardencorev1beta1.ConditionProgressing
	}
	return v1beta1helper.UpdatedConditionWithClock(stamp, previous, status, ranked[0].Reason, Summarize(ranked), codes(ranked)...)
}

// Summarize names three findings and counts the rest.
func Summarize(findings []v1alpha1.Finding) string {
	limit := maxMessageBytes / min(len(findings), 3)
	messages := make([]string, len(findings))
	for i, finding := range findings {
		messages[i] = text.Clip(finding.Message, limit)
	}
	return text.Enumerate(messages, " | ")
}

// withinThreshold asks Gardener whether a failure is still Progressing.
func (h *HealthChecker) withinThreshold(previous gardencorev1beta1.Condition) bool {
	threshold := h.settings.Operator.Conditions.Thresholds[previous.Type].Duration
	if threshold == 0 {
		return false
	}
	operation := h.Shoot.Status.LastOperation
	// Gardener starts the threshold anew when the reason changes, so that alternating causes flap. It never sees one here.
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

// pardoned reports whether the Shoot is being created, deleted, or reconciled without errors.
func (h *HealthChecker) pardoned(previous gardencorev1beta1.Condition) bool {
	if h.Garden.Shoot == nil && h.Garden.Err != nil && previous.Status == gardencorev1beta1.ConditionFalse {
		// The Cluster resource was written during an operation and still says so. That must not soften a known failure.
		return false
	}
	operation := h.Shoot.Status.LastOperation
	if operation == nil {
		return true
	}
	if operation.Type == gardencorev1beta1.LastOperationTypeCreate || operation.Type == gardencorev1beta1.LastOperationTypeDelete {
		return operation.State != gardencorev1beta1.LastOperationStateSucceeded
	}
	return operation.State == gardencorev1beta1.LastOperationStateProcessing && len(h.Shoot.Status.LastErrors) == 0
}

// codes is the union of the findings' codes. It blames the owner only if every cause does, since operators would
// otherwise filter out a condition that is also theirs.
func codes(findings []v1alpha1.Finding) []gardencorev1beta1.ErrorCode {
	union, allBlameOwner := sets.New[gardencorev1beta1.ErrorCode](), true
	for _, finding := range findings {
		union.Insert(finding.Codes...)
		allBlameOwner = allBlameOwner && ownerCodes.HasAny(finding.Codes...)
	}
	if !allBlameOwner {
		union = union.Difference(ownerCodes)
	}
	if union.Len() == 0 {
		return nil
	}
	return sets.List(union)
}
