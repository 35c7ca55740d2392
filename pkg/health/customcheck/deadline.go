package customcheck

import (
	"fmt"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// ApplyProgressDeadline returns Judge's findings with a failure for each object that has been in progress for too long. The time
// counts from what the object's conditions say, or else from when we first saw it in progress. The start is stored in the
// finding, so the next evaluation reads it from the previous status.
func (c *Check) ApplyProgressDeadline(findings []v1alpha1.Finding, previous *v1alpha1.ShootHealthStatus, tracker *deadline.Tracker) []v1alpha1.Finding {
	limit := v1alpha1.DefaultProgressDeadline
	if c.Spec.ProgressDeadline != nil {
		limit = c.Spec.ProgressDeadline.Duration
	}
	findings = slices.Clone(findings)
	for i, finding := range findings {
		// The finding without a name only counts those that are not listed.
		if finding.Reason != reason.CheckInProgress || finding.Name == "" {
			continue
		}
		// Stored times have no fractions of a second.
		start := progressStart(finding, previous, tracker.Now()).Truncate(time.Second)
		if tracker.Passed(start.Add(limit)) {
			findings[i] = c.finding(reason.CheckFailed, "")
			findings[i].Namespace, findings[i].Name = finding.Namespace, finding.Name
			findings[i].Message = text.Line(fmt.Sprintf("Past its deadline of %s: %s", duration.HumanDuration(limit), finding.Message), maxMessageBytes)
		}
		findings[i].Since = new(metav1.NewTime(start))
	}
	slices.SortStableFunc(findings, func(a, b v1alpha1.Finding) int { return reason.Compare(a.Reason, b.Reason) })
	return findings
}

// progressStart returns the earliest time since which the finding's object is known to be in progress.
func progressStart(finding v1alpha1.Finding, previous *v1alpha1.ShootHealthStatus, now time.Time) time.Time {
	starts, anyStored := []time.Time{now}, false
	if finding.Since != nil {
		starts = append(starts, finding.Since.Time)
	}
	for _, old := range previous.Findings {
		if old.Check == "" || old.Since == nil {
			continue
		}
		anyStored = true
		if old.Check == finding.Check && old.Origin == finding.Origin && old.Kind == finding.Kind && old.Namespace == finding.Namespace && old.Name == finding.Name {
			starts = append(starts, old.Since.Time)
		}
	}
	// In a status of v0.1.0, findings have no start, and only the condition says how long checks have been in progress.
	if condition := v1beta1helper.GetCondition(previous.Conditions, v1alpha1.CustomChecksHealthy); condition != nil &&
		condition.Reason == reason.CheckInProgress && !anyStored && finding.Since == nil {
		starts = append(starts, condition.LastTransitionTime.Time)
	}
	return slices.MinFunc(starts, time.Time.Compare)
}
