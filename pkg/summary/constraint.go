package summary

import (
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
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

// risksIn returns one risk for each part of the message of RisksAcceptable.
func risksIn(c gardencorev1beta1.Condition) (risks []v1alpha1.Risk) {
	for part := range strings.SplitSeq(c.Message, riskSeparator) {
		risk := v1alpha1.Risk{Reason: c.Reason, Message: part, Since: c.LastTransitionTime}
		if parts := rootPrefix.FindStringSubmatch(part); parts != nil {
			risk.Reason, risk.Message = parts[1], parts[2]
		}
		risks = append(risks, risk)
	}
	return risks
}
