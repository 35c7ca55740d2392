package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// aboutShoot returns a risk whose details are in the Shoot's status.
func (a *assessment) aboutShoot(why, field string) v1alpha1.Risk {
	return v1alpha1.Risk{
		Reason: why, Kind: "Shoot", Name: a.Shoot.Name, NextIn: v1alpha1.InGarden,
		Next: text.Command("kubectl", "-n", a.Shoot.Namespace, "get", "shoot", a.Shoot.Name, "-o", "jsonpath={.status."+field+"}"),
	}
}

// operationFailing opens at an error, and stays through the retries until an operation succeeds.
func operationFailing(a *assessment) ([]v1alpha1.Risk, error) {
	status, errors := a.Shoot.Status, cause.ShootErrors(a.Shoot)
	operation := status.LastOperation
	if err := unread("the Shoot", a.Garden.Err); err != nil || operation == nil || operation.State == gardencorev1beta1.LastOperationStateSucceeded {
		return nil, err
	}
	failed := operation.State == gardencorev1beta1.LastOperationStateFailed
	stopped := failed || operation.State == gardencorev1beta1.LastOperationStateError
	// A retry takes back the errors one by one, which changes no message. Only the retry of an operation that had Failed does.
	if !stopped && lo.Ternary(len(a.previous) > 0, a.Previous().FailedOperation == "", len(errors) == 0) {
		return a.previous, nil
	}

	risk := a.aboutShoot(reason.OperationFailing, lo.Ternary(len(status.LastErrors) > 0, "lastErrors", "lastOperation"))
	risk.Codes = slices.Compact(slices.Sorted(slices.Values(
		lo.FlatMap(status.LastErrors, func(e gardencorev1beta1.LastError, _ int) []gardencorev1beta1.ErrorCode { return e.Codes }))))
	// An error that names no lasting fault is often gone at the next attempt. It counts once errors have gone on for a while.
	if began := status.RetryCycleStartTime; began != nil && !failed && !v1beta1helper.HasNonRetryableErrorCode(status.LastErrors...) &&
		len(a.previous) == 0 && !a.time.Reached(lo.Latest(began.Time, a.ErrorsSince).Add(2*a.settle)) {
		return nil, nil
	}
	risk.Since = operation.LastUpdateTime
	failure := fmt.Sprintf("The operation %s %s", operation.Type, lo.Ternary(failed, "has failed, and is not retried", "fails, and is retried"))
	described := slices.Compact(slices.Sorted(slices.Values(lo.Map(errors, func(e string, _ int) string { return cause.DescribeShootError(e) }))))
	risk.Message = strings.TrimSuffix(failure+": "+text.Enumerate(described, "; "), ": ") + "."
	if checker.BlamesOwner(risk.Codes) {
		risk.Summary = failure + ". The Shoot's last errors say what its owner has to mend."
	}
	return []v1alpha1.Risk{risk}, nil
}

// ownersConstraints are those that a shoot's owner can mend.
var ownersConstraints = []gardencorev1beta1.ConditionType{
	gardencorev1beta1.ShootHibernationPossible, gardencorev1beta1.ShootMaintenancePreconditionsSatisfied,
	gardencorev1beta1.ShootCACertificateValiditiesAcceptable, gardencorev1beta1.ShootCRDsWithProblematicConversionWebhooks,
	gardencorev1beta1.ShootManualInPlaceWorkersUpdated, gardencorev1beta1.ShootAutomaticCredentialsRotationPossible,
}

// noRisk are the reasons of a constraint that is not True although nothing speaks against it: the shoot has no running API server,
// or gardenlet has just ended a reconciliation and has yet to check again.
var noRisk = []string{"ConstraintNotChecked", "NoProblematicWebhooks"}

// gardenletSilent is the reason that the garden gives to all constraints in a seed whose gardenlet has stopped.
const gardenletSilent = "StatusUnknown"

// constraints repeats those of the Shoot that are not True. gardenlet gives the same reason and message to two of them for a
// webhook, which is one risk.
func constraints(a *assessment) (risks []v1alpha1.Risk, _ error) {
	all := slices.SortedFunc(slices.Values(a.Shoot.Status.Constraints), func(a, b gardencorev1beta1.Condition) int { return cmp.Compare(a.Type, b.Type) })
	for _, c := range all {
		if c.Type == v1alpha1.RisksAcceptable || c.Status == gardencorev1beta1.ConditionTrue || slices.Contains(noRisk, c.Reason) {
			continue
		}
		if risk, found := a.ofConstraint(c); found && !slices.ContainsFunc(risks, func(r v1alpha1.Risk) bool { return same(r, risk) }) {
			risks = append(risks, risk)
		}
	}
	return risks, unread("the Shoot", a.Garden.Err)
}

func (a *assessment) ofConstraint(c gardencorev1beta1.Condition) (v1alpha1.Risk, bool) {
	before, open := lo.Find(a.previous, func(r v1alpha1.Risk) bool { return r.Constraint == c.Type })
	unknown := c.Status == gardencorev1beta1.ConditionUnknown
	risk := a.aboutShoot(text.Line(cmp.Or(c.Reason, string(c.Type)), maxReasonBytes), "constraints")
	risk.Constraint, risk.Since, risk.Message = c.Type, c.LastTransitionTime, text.Line(c.Message, maxMessageBytes)
	if unknown {
		risk.Message = fmt.Sprintf("Gardener cannot check the constraint %s. %s", c.Type, cause.Innermost(c.Message))
	} else if slices.Contains(ownersConstraints, c.Type) {
		risk.Summary = risk.Message
	}
	switch {
	case open && (unknown || before.Reason == risk.Reason && sameWords(before.Message, risk.Message)):
		return before, true
	case unknown && (a.Inside.Healthz.Value.Failure != "" || c.Reason == gardenletSilent):
		// It only follows from an outage.
		return risk, false
	case c.Status == gardencorev1beta1.ConditionProgressing:
		// gardenlet may set this status without a new time of transition.
		risk.Since.Time = lo.Latest(risk.Since.Time, c.LastUpdateTime.Time)
	}
	// During an operation, gardenlet shows a constraint that is False as Progressing.
	return risk, open || c.Status == gardencorev1beta1.ConditionFalse || a.hasLasted(risk, a.settle)
}

const maxReasonBytes = 128

// sameWords is true for two messages that differ only in the order of a list. gardenlet names expiring CAs in random order.
func sameWords(a, b string) bool {
	words := func(message string) []string {
		return slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(message, ",", " ")))
	}
	return slices.Equal(words(a), words(b))
}
