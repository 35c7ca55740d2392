package summary

import (
	"slices"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// ForOwner returns a copy of the status with only what the shoot's owner may read. A field that is added to the status stays
// the operator's until it is named here.
func ForOwner(status v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
	shown := v1alpha1.ShootHealthStatus{
		Conditions: status.Conditions, Findings: FindingsForOwner(status.Findings), Remediation: status.Remediation.DeepCopy(),
		FailedOperation: status.FailedOperation, ConfigPending: status.ConfigPending,
	}
	shown.Causes = lo.Map(status.Causes, func(c v1alpha1.Cause, _ int) v1alpha1.Cause { return CauseForOwner(c) })
	for _, r := range status.Risks {
		if IsOwners(r) {
			shown.Risks, shown.OmittedRisks = append(shown.Risks, RiskForOwner(r)), status.OmittedRisks
		}
	}
	for _, unchecked := range status.UncheckedRisks {
		if reason.Of(unchecked.Reason).MendedBy != reason.Operator {
			shown.UncheckedRisks = append(shown.UncheckedRisks, v1alpha1.UncheckedRisk{Reason: unchecked.Reason})
		}
	}
	if r := shown.Remediation; r != nil {
		// A warning without details, as an earlier release stored it, has no known audience.
		r.SetWarnings(slices.DeleteFunc(r.WarningDetails, func(w v1alpha1.Warning) bool { return w.Audience != v1alpha1.AudienceOwner }))
	}
	return shown
}

// CauseForOwner returns the cause's reason, with its summary as the message, and the owner's own changes. The rest may name
// things in the seed.
func CauseForOwner(c v1alpha1.Cause) v1alpha1.Cause {
	shown := v1alpha1.Cause{Reason: c.Reason, Message: c.Summary}
	for _, own := range change.OwnersOwn(c.Changes) {
		// An operator can annotate a Shoot or a Node too, so a pause or a name may be an operator's.
		if own.By = ""; own.Kind != v1alpha1.ChangePause {
			shown.Changes, shown.Since = append(shown.Changes, own), c.Since
		}
	}
	return shown
}

// IsOwners reports whether the risk is the owner's to mend.
func IsOwners(r v1alpha1.Risk) bool { return r.Summary != "" }

// RiskForOwner returns the risk with its summary as the message. It names the object and the next command only if they are in the
// garden or the shoot.
func RiskForOwner(r v1alpha1.Risk) v1alpha1.Risk {
	shown := v1alpha1.Risk{Reason: r.Reason, Constraint: r.Constraint, Message: r.Summary, Codes: r.Codes, Since: r.Since}
	if r.NextIn == v1alpha1.InGarden || r.NextIn == v1alpha1.InShoot {
		shown.Kind, shown.Namespace, shown.Name, shown.Next, shown.NextIn = r.Kind, r.Namespace, r.Name, r.Next, r.NextIn
	}
	if r.Cause != nil {
		shown.Cause = new(CauseForOwner(*r.Cause))
	}
	return shown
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
			shown := CauseForOwner(v1alpha1.Cause{Reason: cause.Reason, Summary: cause.Summary, Since: cause.Since, Changes: cause.Changes})
			incidents[i].Causes = append(incidents[i].Causes,
				v1alpha1.IncidentCause{Reason: shown.Reason, Message: shown.Message, Since: shown.Since, Changes: shown.Changes})
		}
	}
	return incidents
}
