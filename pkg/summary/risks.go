package summary

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// RiskCount counts the risks, also those that are not listed.
func (s Summary) RiskCount() int { return len(s.Status.Risks) + int(s.Status.OmittedRisks) }

// RisksChecked is false if the shoot may have risks that nobody has seen.
func (s Summary) RisksChecked() bool {
	return len(s.Status.Conditions) > 0 && len(s.Status.UncheckedRisks) == 0
}

// AtRisk reports whether the shoot has a risk, or is not known to have none.
func (s Summary) AtRisk() bool { return s.RiskCount() > 0 || !s.RisksChecked() }

// IsFailingOperation reports whether the risk is the one that makes a shoot Degraded.
func IsFailingOperation(r v1alpha1.Risk) bool {
	return r.Reason == reason.OperationFailing && r.Constraint == ""
}

// OperationIsRootCause reports whether one of the status's root causes quotes the last operation's error.
func (s Summary) OperationIsRootCause() bool {
	return slices.ContainsFunc(s.Status.Causes, func(c v1alpha1.Cause) bool { return c.Reason == reason.OperationFailed })
}

// operationCause returns the last operation as one cause, whether Gardener still retries it or has given up.
func (s Summary) operationCause() *v1alpha1.Cause {
	r, failing := lo.Find(s.Status.Risks, IsFailingOperation)
	cause := &v1alpha1.Cause{Reason: r.Reason, Message: r.Message, Summary: r.Summary}
	if failing {
		cause.Since = &r.Since
	}
	if s.Status.FailedOperation != "" {
		cause.Reason = string(s.Status.FailedOperation) + "Failed"
	} else if !failing {
		return nil
	}
	return cause
}

// RiskName is the risk's reason, or the type of the constraint that it repeats. Anyone may choose a constraint's reason.
func RiskName(r v1alpha1.Risk) string { return cmp.Or(string(r.Constraint), r.Reason) }

// GroupByRisk returns the reasons of the shoots' risks, and apart from them those that are not checked, with the most shoots first.
func GroupByRisk(shoots []Shoot) []CauseGroup {
	return group(shoots, func(s Shoot, add func(groupKey, *metav1.Time)) {
		for _, r := range s.Status.Risks {
			add(groupKey{SharedCause: SharedCause{Reason: r.Reason}}, &r.Since)
		}
		for _, u := range s.Status.UncheckedRisks {
			add(groupKey{SharedCause: SharedCause{Reason: u.Reason}, unchecked: true}, nil)
		}
		if len(s.Status.Conditions) == 0 {
			add(groupKey{SharedCause: SharedCauseOf(s.Causes[0])}, nil)
		}
	})
}
