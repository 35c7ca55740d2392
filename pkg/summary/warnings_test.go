package summary_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestTheOwnersReportHasOnlyWarningsThatAreKnownToBeTheirs(t *testing.T) {
	g := NewWithT(t)
	owners := v1alpha1.Warning{Type: v1alpha1.WarningStepCutShort, Audience: v1alpha1.AudienceOwner, Message: "for the owner"}
	stored := &v1alpha1.RemediationStatus{}
	stored.SetWarnings([]v1alpha1.Warning{
		{Audience: v1alpha1.AudienceOperator, Message: "for the operator"}, owners,
		{Audience: "Auditor", Message: "of a later release"}, {Message: "without an audience"},
	})
	stored.Warnings = append(stored.Warnings, "without details")
	before := stored.DeepCopy()

	shown := report.New(v1alpha1.ShootHealthStatus{Remediation: stored}, nil).Remediation
	g.Expect(shown.Warnings).To(ConsistOf(owners.Message))
	g.Expect(shown.WarningDetails).To(ConsistOf(owners))
	g.Expect(stored).To(Equal(before))
}
