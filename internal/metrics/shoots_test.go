package metrics

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

func TestAMuteShowsUntilItsEndAndOnlyAPlannedOneHidesAvailability(t *testing.T) {
	soon, past := new(metav1.NewTime(time.Now().Add(time.Hour))), new(metav1.NewTime(time.Now().Add(-time.Second)))
	for name, c := range map[string]struct {
		mutes            []v1alpha1.Pause
		muted, available bool
	}{
		"none":              {available: true},
		"muted":             {mutes: []v1alpha1.Pause{{Until: soon}}, muted: true, available: true},
		"planned":           {mutes: []v1alpha1.Pause{{Until: soon, Planned: true}}, muted: true},
		"no longer planned": {mutes: []v1alpha1.Pause{{Until: soon}, {Until: past, Planned: true}}, muted: true, available: true},
		"listed, but over":  {mutes: []v1alpha1.Pause{{Until: past}}, available: true},
	} {
		down := []gardencorev1beta1.Condition{{Type: gardencorev1beta1.ShootAPIServerAvailable, Status: gardencorev1beta1.ConditionFalse}}
		has := map[*prometheus.Desc]bool{}
		Verdict{Status: v1alpha1.ShootHealthStatus{Conditions: down, Mutes: c.mutes}}.collect(func(desc *prometheus.Desc, value float64, _ ...string) {
			has[desc] = desc != mutedDesc || value == 1
		})
		NewWithT(t).Expect([]bool{has[mutedDesc], has[availableDesc], has[conditionDesc]}).To(Equal([]bool{c.muted, c.available, true}), name)
	}
}
