package checker

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// extensionReports passes on what other extensions report for the condition. A report counts only while its extension
// renews its heartbeat Lease.
func extensionReports(h *HealthChecker, v *Verdict) {
	// If one kind could not be read, the reports of the other kinds are still judged.
	v.Readable("the extension resources", h.Reports.Err)

	var failing, progressing, outdated []v1alpha1.Finding
	for _, report := range h.Reports.Value {
		condition := v1beta1helper.GetCondition(report.Conditions, v.Type)
		if condition == nil {
			continue
		}
		v.Readable("the extensions' heartbeats", report.Heartbeat.Err)
		beat := report.Heartbeat.Value
		doubt := func(why string) {
			finding := failure(report.Kind+reason.OutdatedHealthCheckReport, report.Kind, report.Name,
				"has a health report that may be outdated: its extension's heartbeat "+why)
			finding.Status = gardencorev1beta1.ConditionUnknown
			outdated = append(outdated, finding)
		}
		if beat != nil && h.time.Passed(beat.Add(h.settings.Operator.StaleExtensionThreshold.Duration)) {
			doubt("is missing or stale.")
			continue
		}
		if beat != nil && !h.time.Reached(beat.Add(-snapshot.MaxClockSkew)) {
			// gardenlet accepts a heartbeat that is dated in the future, so a failure in this report still counts.
			doubt("is dated in the future. Check the clock of the seed's nodes.")
		}
		switch condition.Status {
		case gardencorev1beta1.ConditionTrue:
			continue
		case gardencorev1beta1.ConditionProgressing:
			finding := failure(report.Kind+condition.Reason, report.Kind, report.Name, "is progressing: "+plain(condition.Message), condition.Codes...)
			finding.Status = gardencorev1beta1.ConditionProgressing
			progressing = append(progressing, finding)
		default:
			failing = append(failing, failure(report.Kind+reason.UnhealthyReport, report.Kind, report.Name,
				"reports a failure: "+plain(condition.Message), condition.Codes...))
		}
		v.gardenletsCodes = append(v.gardenletsCodes, condition.Codes...)
	}
	v.addRanked(failing, progressing, outdated)
}
