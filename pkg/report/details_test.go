package report_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestDetailsNameWhatTheRecordHas(t *testing.T) {
	for want, spec := range map[string]v1alpha1.NodeRemediationSpec{
		"": {},
		`Its condition says "Xid79". Its machine: pool gpu.`: {ConditionReason: "Xid79", Pool: "gpu"},
		`Its condition says Xid79: "off\nthe bus". Its machine: provider ID aws:///i-1, pool gpu, zone a.`: {
			ConditionReason: "Xid79", ConditionMessage: "off\nthe bus", ProviderID: "aws:///i-1", Pool: "gpu", Zone: "a",
		},
	} {
		NewWithT(t).Expect(report.Details(spec)).To(Equal(want))
	}
}
