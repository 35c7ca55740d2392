// Package health turns a snapshot into a ShootHealth status. The care controller and the command line both call it, so they agree
// on the same input. It is pure: it may not touch a client or the real clock.
package health

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"k8s.io/utils/clock"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/risk"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	maxPauses = 100
	// ReservedFindings is how many findings of each condition are always listed, so that many findings in one condition hide no
	// other's.
	ReservedFindings = 20
)

// Result is the whole status, and the next time at which it could change even if no object does (zero for never).
type Result struct {
	Status v1alpha1.ShootHealthStatus
	Next   time.Time
	// Suspects are the workloads whose evidence would explain the findings. Evaluate again once it is in the snapshot.
	Suspects snapshot.Suspects
	// Explained is true if the evidence has given a cause for every finding that has suspects.
	Explained bool
	// RepairsPending is true if the status of node repair is the previous one, because its inputs are still being read.
	RepairsPending bool
}

// Evaluate judges the snapshot. The previous status is the one in its ShootHealth.
func Evaluate(s *snapshot.Snapshot, settings *config.Settings, clock clock.PassiveClock) Result {
	var (
		tracker  = deadline.New(clock.Now())
		checks   = checker.New(s, settings, tracker)
		plan     = remediation.Decide(s, settings, tracker)
		status   = v1alpha1.ShootHealthStatus{Remediation: plan.Status, FailedOperation: FailedOperation(s.Shoot.Status.LastOperation)}
		findings [][]v1alpha1.Finding
		// unchanged are the conditions that are taken over from the previous status.
		unchanged []gardencorev1beta1.ConditionType
	)
	previous, _ := CutLag(s.Previous())
	verdicts := checks.Check()
	if plan.Verdict != nil {
		verdicts = append(verdicts, *plan.Verdict)
	}
	for _, verdict := range verdicts {
		switch before := v1beta1helper.GetCondition(previous.Conditions, verdict.Type); {
		case awaitsInputs(verdict, before):
			unchanged = append(unchanged, verdict.Type)
			if before != nil {
				findings = append(findings, lo.Filter(previous.Findings, func(f v1alpha1.Finding, _ int) bool { return f.Condition == verdict.Type }))
				status.OmittedFindings = previous.OmittedFindings
			}
		case verdict.Type == v1alpha1.NodeRemediationHealthy:
			// A repair that goes as planned is not a cause of anything. It is listed under remediation.
			findings = append(findings, lo.Filter(verdict.Findings, func(f v1alpha1.Finding, _ int) bool { return isFailure(f) }))
		default:
			findings = append(findings, verdict.Findings)
		}
	}
	listed, omitted := checker.Fit(findings, cause.MaxFindings, ReservedFindings)
	status.Findings, status.OmittedFindings = listed, max(status.OmittedFindings, omitted)
	status.Causes = cause.Explain(s, status.Findings, unchanged, tracker)
	all := slices.Concat(findings...)
	webhooks := behindWebhooks(s, &status, all, tracker)
	status.Findings = webhooks.withCode(status.Findings)
	// The conditions come after the causes, which give them their messages, their codes and whether they have a threshold.
	needsOperator := checks.NeedsOperator(webhooks.withCode(all))
	for _, verdict := range verdicts {
		if !slices.Contains(unchanged, verdict.Type) {
			verdict.NeedsOperator, verdict.Findings = needsOperator, webhooks.withCode(verdict.Findings)
			condition := checks.Condition(verdict, status.Causes...)
			status.Conditions = append(status.Conditions, condition)
			if pardon, pardoned := checks.Pardon(verdict, condition, status.Causes); pardoned {
				status.Pardons = append(status.Pardons, pardon)
			}
		} else if before := v1beta1helper.GetCondition(previous.Conditions, verdict.Type); before != nil {
			kept := *before
			if needsOperator && v1alpha1.IsOwnType(kept.Type) {
				kept.Codes = checker.WithoutBlame(kept.Codes)
			}
			status.Conditions = append(status.Conditions, kept)
			pardons := lo.Filter(previous.Pardons, func(p v1alpha1.Pardon, _ int) bool { return p.Condition == verdict.Type })
			status.Pardons = append(status.Pardons, pardons...)
		}
	}
	status.Pauses, status.ConfigPending = plan.Pauses[:min(len(plan.Pauses), maxPauses)], settings.Next != nil
	status.Shoot, status.IgnoresAlerts = identityOf(s), v1beta1helper.ShootIgnoresAlerts(s.Shoot)
	mutes, ignored := settings.Mutes.At(tracker.Now(), tracker.Reached)
	status.Mutes, status.IgnoredMutes = mutes[:min(len(mutes), maxPauses)], ignored[:min(len(ignored), maxPauses)]
	rollouts := risk.Assess(s, &status, settings.Operator.SyncPeriod.Duration, tracker)
	suspects, explained := cause.Suspects(s, &status, rollouts...)
	return Result{Status: storable(&status), Next: tracker.Next(), Suspects: suspects, Explained: explained, RepairsPending: plan.Verdict != nil && plan.Verdict.Pending}
}

// awaitsInputs reports whether the previous condition stands, because some inputs are still being read. It does not if the
// inputs read so far show a failure and the condition is not yet False.
func awaitsInputs(verdict checker.Verdict, before *gardencorev1beta1.Condition) bool {
	return verdict.Pending && (!slices.ContainsFunc(verdict.Findings, isFailure) || before != nil && before.Status == gardencorev1beta1.ConditionFalse)
}

// FailedOperation returns the operation's type if Gardener has given up on it.
func FailedOperation(operation *gardencorev1beta1.LastOperation) gardencorev1beta1.LastOperationType {
	if operation == nil || operation.State != gardencorev1beta1.LastOperationStateFailed {
		return ""
	}
	return operation.Type
}

func isFailure(finding v1alpha1.Finding) bool {
	return finding.Status == gardencorev1beta1.ConditionFalse
}
