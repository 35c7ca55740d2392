package summary

import (
	"slices"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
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

// AsOwnerFindsIt returns the status that an owner puts together from their Shoot and their report. Its causes are those that the
// conditions begin with, and its findings those of the owner's checks.
func AsOwnerFindsIt(status v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
	shown := ForOwner(status)
	shown.Findings = lo.Filter(shown.Findings, func(f v1alpha1.Finding, _ int) bool { return f.Check != "" })
	shown.Causes = FromShoot(shown.Conditions, nil).Causes
	if len(shown.Causes) > 0 && shown.Causes[0].Reason == reason.VerdictStale {
		// Each condition says only what it last was.
		shown.Causes[0].Summary = "The verdict is out of date."
	}
	// The Shoot shows an operation that fails, whoever has to mend it. Without it, the shoot would look healthier than it is.
	if r, failing := lo.Find(status.Risks, IsFailingOperation); failing && !IsOwners(r) {
		r.Summary = "The Shoot's last errors say why."
		shown.Risks = append(shown.Risks, RiskForOwner(r))
	}
	return shown
}

// CauseForOwner returns the cause's reason, with its summary as the message, and the owner's own changes. The rest may name
// things in the seed.
func CauseForOwner(c v1alpha1.Cause) v1alpha1.Cause {
	shown := v1alpha1.Cause{Reason: c.Reason, Message: c.Summary}
	for _, before := range c.Changes {
		if own, theirs := ChangeForOwner(before); theirs {
			shown.Changes, shown.Since = append(shown.Changes, own), c.Since
		}
	}
	return shown
}

// ChangeForOwner returns the change without a name, and whether it is the owner's own. An operator can annotate a Shoot or a Node
// too, so a name, a pause or a mute may be an operator's.
func ChangeForOwner(c v1alpha1.Change) (v1alpha1.Change, bool) {
	if !c.OwnersOwn || c.Kind == v1alpha1.ChangePause || c.Kind == v1alpha1.ChangeMute {
		return v1alpha1.Change{}, false
	}
	return v1alpha1.Change{
		At: c.At, FoundLate: c.FoundLate, Kind: c.Kind, Name: c.Name, From: c.From, To: c.To, Fields: c.Fields, OwnersOwn: true,
	}, true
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
		incidents[i] = v1alpha1.Incident{
			Condition: incident.Condition, Start: incident.Start, End: incident.End,
			Recovered: incident.Recovered, Relapses: incident.Relapses, OwnersOwn: incident.OwnersOwn,
		}
		for _, cause := range incident.Causes {
			shown := CauseForOwner(v1alpha1.Cause{Reason: cause.Reason, Summary: cause.Summary, Since: cause.Since, Changes: cause.Changes})
			incidents[i].Causes = append(incidents[i].Causes,
				v1alpha1.IncidentCause{Reason: shown.Reason, Message: shown.Message, Since: shown.Since, Changes: shown.Changes})
		}
	}
	return incidents
}
