// Package evaluate turns a snapshot into a ShootHealth status. The care controller and the command line both call it, so
// they cannot disagree. It is pure: it may not touch a client or the real clock.
package evaluate

import (
	"fmt"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/utils/clock"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	maxFindings = 200
	// ReservedFindings is how many findings of each condition are listed, so that a flood in one hides no other.
	ReservedFindings = 20

	reasonLag = "TooManyChanges"
)

// Result is the whole status, and the next instant at which it could change by itself (zero for never).
type Result struct {
	Status v1alpha1.ShootHealthStatus
	Next   time.Time
}

// Evaluate judges the snapshot. The previous status is the one in its ShootHealth.
func Evaluate(s *snapshot.Snapshot, settings *settings.Settings, clock clock.PassiveClock) Result {
	var (
		tracker  = deadline.New(clock.Now())
		health   = checker.New(s, settings, tracker)
		plan     = remediation.Decide(s, settings, tracker)
		previous = s.Previous()
		status   = v1alpha1.ShootHealthStatus{Remediation: plan.Status}
		findings [][]v1alpha1.Finding
	)
	verdicts := health.Check()
	if plan.Verdict != nil {
		verdicts = append(verdicts, *plan.Verdict)
	}
	for _, verdict := range verdicts {
		// What has been read so far is news only if it has a failure and the last verdict had none.
		condition := v1beta1helper.GetCondition(previous.Conditions, verdict.Type)
		if verdict.Pending && (!slices.ContainsFunc(verdict.Findings, isFailure) || condition != nil && condition.Status == gardencorev1beta1.ConditionFalse) {
			if condition != nil {
				status.Conditions = append(status.Conditions, *condition)
				findings = append(findings, keep(previous.Findings, func(f v1alpha1.Finding) bool { return f.Condition == verdict.Type && f.Reason != reasonLag }))
				status.OmittedFindings = previous.OmittedFindings
			}
			continue
		}
		status.Conditions = append(status.Conditions, health.Condition(verdict))
		if verdict.Type == v1alpha1.NodeRemediationHealthy {
			// A repair that goes as planned is not a cause of anything. It is listed under remediation.
			verdict.Findings = keep(verdict.Findings, isFailure)
		}
		findings = append(findings, verdict.Findings)
	}
	if s.Lag > 0 && len(status.Conditions) > 0 {
		findings = append(findings, []v1alpha1.Finding{lagFinding(status.Conditions, s.Lag)})
	}
	list(&status, findings)
	return Result{Status: status, Next: tracker.Next()}
}

// list puts as many findings in the status as fit, in order, and counts the rest.
func list(status *v1alpha1.ShootHealthStatus, byCondition [][]v1alpha1.Finding) {
	spare, omitted := maxFindings, 0
	for _, findings := range byCondition {
		spare -= min(len(findings), ReservedFindings)
	}
	for _, findings := range byCondition {
		reserved := min(len(findings), ReservedFindings)
		extra := min(len(findings)-reserved, spare)
		spare -= extra
		omitted += len(findings) - reserved - extra
		status.Findings = append(status.Findings, findings[:reserved+extra]...)
	}
	status.OmittedFindings = max(status.OmittedFindings, int32(omitted))
}

// lagFinding says that the status is written less often than it changes. That softens and fails no condition.
func lagFinding(conditions []gardencorev1beta1.Condition, lag time.Duration) v1alpha1.Finding {
	troubled := slices.IndexFunc(conditions, func(c gardencorev1beta1.Condition) bool { return c.Status != gardencorev1beta1.ConditionTrue })
	return v1alpha1.Finding{
		Condition: conditions[max(troubled, 0)].Type, Status: gardencorev1beta1.ConditionProgressing, Reason: reasonLag,
		Message: fmt.Sprintf("The shoot changes faster than the limit of one write in %s, so this status may lag by that much. Look for something that flaps.", lag),
	}
}

func isFailure(finding v1alpha1.Finding) bool {
	return finding.Status == gardencorev1beta1.ConditionFalse
}

func keep(findings []v1alpha1.Finding, wanted func(v1alpha1.Finding) bool) []v1alpha1.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f v1alpha1.Finding) bool { return !wanted(f) })
}
