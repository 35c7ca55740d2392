package summary

import (
	"fmt"
	"slices"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/risk"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxRiskBytes  = 512
	riskSeparator = " | "
)

// RisksAcceptable returns the constraint that tells the owner of their risks, without its times, or false if they have none. It
// leaves out Gardener's own constraints. It has no error code, because Gardener's dashboard hides a Shoot from the operators if a
// constraint has a user's code. The message has one part for each reason:
//
//	[WebhookUnavailable] Webhook "policy" … | [DrainWillBlock] PodDisruptionBudget "web/api" … (and 2 more)
func RisksAcceptable(status v1alpha1.ShootHealthStatus) (gardencorev1beta1.Condition, bool) {
	risks := slices.DeleteFunc(ForOwner(status).Risks, func(r v1alpha1.Risk) bool { return r.Constraint != "" })
	if len(risks) == 0 {
		return gardencorev1beta1.Condition{}, false
	}
	var parts []string
	for _, alike := range lo.PartitionBy(risks, func(r v1alpha1.Risk) string { return r.Reason }) {
		message := strings.ReplaceAll(text.Line(alike[0].Message, maxRiskBytes), "|", "/")
		if more := len(alike) - 1; more > 0 {
			message += fmt.Sprintf(" (and %d more)", more)
		}
		parts = append(parts, fmt.Sprintf("[%s] %s", alike[0].Reason, message))
	}
	return gardencorev1beta1.Condition{
		Type: v1alpha1.RisksAcceptable, Status: gardencorev1beta1.ConditionFalse,
		Reason: risks[0].Reason, Message: strings.Join(parts, riskSeparator),
	}, true
}

// RisksOfShoot returns the risks that a Shoot in the garden shows: its failing operation, Gardener's constraints, and the owner's.
// Those come from the owner's report, or without one from RisksAcceptable.
func RisksOfShoot(shoot *gardencorev1beta1.Shoot, reported []v1alpha1.Risk, now time.Time) []v1alpha1.Risk {
	if c := v1beta1helper.GetCondition(shoot.Status.Constraints, v1alpha1.RisksAcceptable); c != nil && reported == nil {
		reported = risksIn(*c)
	}
	risks := risk.OnShoot(shoot, now)
	// Between two attempts a Shoot may list no error. Only the extension then knows that the operation still fails.
	last := shoot.Status.LastOperation
	settled := last == nil || last.State == gardencorev1beta1.LastOperationStateSucceeded || slices.ContainsFunc(risks, IsFailingOperation)
	risks = append(risks, lo.Reject(reported, func(r v1alpha1.Risk, _ int) bool {
		return r.Constraint != "" || settled && IsFailingOperation(r)
	})...)
	slices.SortStableFunc(risks, risk.Compare)
	return risks
}

// risksIn returns one risk for each part of the message of RisksAcceptable.
func risksIn(c gardencorev1beta1.Condition) (risks []v1alpha1.Risk) {
	for part := range strings.SplitSeq(c.Message, riskSeparator) {
		r := v1alpha1.Risk{Reason: c.Reason, Message: part, Since: c.LastTransitionTime}
		if parts := rootPrefix.FindStringSubmatch(part); parts != nil {
			r.Reason, r.Message = parts[1], parts[2]
		}
		risks = append(risks, r)
	}
	return risks
}
