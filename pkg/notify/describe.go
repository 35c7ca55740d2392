package notify

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The limits of what a change copies from a status.
const (
	maxFindings     = 10
	maxNameBytes    = 253
	maxMessageBytes = 1024
	maxFindingBytes = 512
)

func describe(c gardencorev1beta1.Condition, findings []v1alpha1.Finding) *Condition {
	condition := &Condition{
		Type: c.Type, Status: c.Status, Codes: c.Codes,
		Reason: text.Line(c.Reason, maxNameBytes), Message: text.Line(c.Message, maxMessageBytes),
		OmittedFindings: max(len(findings)-maxFindings, 0),
	}
	for _, f := range findings[:min(len(findings), maxFindings)] {
		f.Reason, f.Name, f.Message = text.Line(f.Reason, maxNameBytes), text.Line(f.Name, maxNameBytes), text.Line(f.Message, maxFindingBytes)
		condition.Findings = append(condition.Findings, f)
	}
	return condition
}

func describeCause(c v1alpha1.Cause) *v1alpha1.Cause {
	described := &v1alpha1.Cause{
		Reason: text.Line(c.Reason, maxNameBytes), Kind: text.Line(c.Kind, maxNameBytes), Name: text.Line(c.Name, maxNameBytes), Root: text.Line(c.Root, maxNameBytes),
		Message: text.Line(c.Message, maxFindingBytes), Summary: text.Line(c.Summary, maxFindingBytes), Next: text.Line(c.Next, maxFindingBytes),
		NextInShoot: c.NextInShoot,
	}
	if len(c.Changes) > 0 {
		described.Since, described.Changes = c.Since, c.Changes
	}
	return described
}

func sharedCauseOf(c v1alpha1.Cause) summary.SharedCause {
	return summary.SharedCauseOf(*describeCause(c))
}

// nameOf leaves only what names the cause.
func nameOf(c v1alpha1.Cause) v1alpha1.Cause {
	return v1alpha1.Cause{Reason: c.Reason, Kind: c.Kind, Name: c.Name, Root: c.Root}
}
