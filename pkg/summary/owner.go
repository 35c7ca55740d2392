package summary

import (
	"slices"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ForOwner returns a copy of the status with only what the shoot's owner may read. A field that is added to the status stays
// the operator's until it is named here.
func ForOwner(status v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
	shown := v1alpha1.ShootHealthStatus{
		Conditions: status.Conditions, Findings: FindingsForOwner(status.Findings), Remediation: status.Remediation.DeepCopy(),
		FailedOperation: status.FailedOperation, ConfigPending: status.ConfigPending,
	}
	shown.Causes = lo.Map(status.Causes, func(c v1alpha1.Cause, _ int) v1alpha1.Cause { return CauseForOwner(c) })
	if r := shown.Remediation; r != nil {
		// A warning without details, as an earlier release stored it, has no known audience.
		r.SetWarnings(slices.DeleteFunc(r.WarningDetails, func(w v1alpha1.Warning) bool { return w.Audience != v1alpha1.AudienceOwner }))
	}
	return shown
}

// CauseForOwner returns the cause's reason, with its summary as the message. The rest may name things in the seed.
func CauseForOwner(c v1alpha1.Cause) v1alpha1.Cause {
	return v1alpha1.Cause{Reason: c.Reason, Message: c.Summary}
}

// FindingsForOwner leaves out the findings of the operator's checks.
func FindingsForOwner(findings []v1alpha1.Finding) []v1alpha1.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f v1alpha1.Finding) bool { return f.Origin == v1alpha1.OriginOperator })
}

// IncidentsForOwner returns a copy of the incidents whose causes are as CauseForOwner gives them.
func IncidentsForOwner(incidents []v1alpha1.Incident) []v1alpha1.Incident {
	incidents = slices.Clone(incidents)
	for i, incident := range incidents {
		incidents[i].Causes = nil
		for _, cause := range incident.Causes {
			incidents[i].Causes = append(incidents[i].Causes, v1alpha1.IncidentCause{Reason: cause.Reason, Message: cause.Summary})
		}
	}
	return incidents
}
