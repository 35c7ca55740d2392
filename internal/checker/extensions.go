package checker

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// extensionReports passes on what other extensions say about the condition, as long as their heartbeat vouches for it.
func extensionReports(h *HealthChecker, v *Verdict) {
	// What could be read is still judged.
	v.Readable("the extension resources", h.Reports.Err)

	var unhealthy, progressing, outdated []v1alpha1.Finding
	for _, report := range h.Reports.Value {
		condition := v1beta1helper.GetCondition(report.Conditions, v.Type)
		if condition == nil {
			continue
		}
		v.Readable("the extensions' heartbeats", report.Heartbeat.Err)
		beat := report.Heartbeat.Value
		switch {
		case beat != nil && h.time.Passed(beat.Add(h.settings.Operator.StaleExtensionThreshold.Duration)):
			finding := failure(report.Kind+"OutdatedHealthCheckReport", report.Kind, report.Name, "has a health report that may be outdated: its extension's heartbeat is missing or stale.")
			finding.Status = gardencorev1beta1.ConditionUnknown
			outdated = append(outdated, finding)
		case condition.Status == gardencorev1beta1.ConditionProgressing:
			finding := failure(report.Kind+condition.Reason, report.Kind, report.Name, "is progressing: "+condition.Message, condition.Codes...)
			finding.Status = gardencorev1beta1.ConditionProgressing
			progressing = append(progressing, finding)
		case condition.Status != gardencorev1beta1.ConditionTrue:
			unhealthy = append(unhealthy, failure(report.Kind+"UnhealthyReport", report.Kind, report.Name, "reports a failure: "+condition.Message, condition.Codes...))
		}
	}
	v.addRanked(unhealthy, progressing, outdated)
}
