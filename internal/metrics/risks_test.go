package metrics

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestRisksAreCountedWithoutNamesOrForeignReasons(t *testing.T) {
	series := func(status v1alpha1.ShootHealthStatus) (all []string) {
		Verdict{Status: status}.collect(func(desc *prometheus.Desc, value float64, labels ...string) {
			if desc == risksDesc || desc == uncheckedDesc {
				all = append(all, fmt.Sprint(labels, value))
			}
		})
		return all
	}
	g := NewWithT(t)
	g.Expect(series(v1alpha1.ShootHealthStatus{})).To(BeEmpty())
	g.Expect(series(v1alpha1.ShootHealthStatus{
		Risks: []v1alpha1.Risk{
			{Reason: "DrainWillBlock", Name: "a", Summary: "Yours."}, {Reason: "DrainWillBlock", Name: "b", Summary: "Yours."},
			{Reason: "DrainWillBlock", Name: "coredns"}, {Reason: "Any text", Constraint: "HibernationPossible"},
		},
		UncheckedRisks: []v1alpha1.UncheckedRisk{{Reason: "EtcdNearlyFull", Message: "One."}, {Reason: "EtcdNearlyFull", Message: "Two."}},
	})).To(ConsistOf("[DrainWillBlock owner] 2", "[DrainWillBlock operator] 1", "[HibernationPossible operator] 1", "[EtcdNearlyFull] 1"))
}
