package metrics

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestEveryNodeIsCounted(t *testing.T) {
	remediation := &v1alpha1.RemediationStatus{HealthyNodes: 5, Nodes: []v1alpha1.NodeStatus{{State: v1alpha1.NodeHeld}}, OmittedNodes: 30}
	byState := map[string]float64{}
	Verdict{Status: v1alpha1.ShootHealthStatus{Remediation: remediation}}.collect(func(desc *prometheus.Desc, value float64, labels ...string) {
		if desc == nodesDesc {
			byState[labels[0]] = value
		}
	})
	NewWithT(t).Expect(byState).To(Equal(map[string]float64{"Healthy": 5, "Held": 1, "Omitted": 30}))
}
