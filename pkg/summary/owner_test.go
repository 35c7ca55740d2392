package summary

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

func TestAnOwnerFindsTheirShootNoHealthierThanItIs(t *testing.T) {
	well := []gardencorev1beta1.Condition{{Type: gardencorev1beta1.ShootAPIServerAvailable, Status: "True"}}
	for name, c := range map[string]struct {
		status v1alpha1.ShootHealthStatus
		health Health
		cause  string
	}{
		"an operation fails for the operator's fault": {
			v1alpha1.ShootHealthStatus{Conditions: well, Risks: []v1alpha1.Risk{{Reason: reason.OperationFailing, Message: "In the seed."}}},
			Degraded, "The Shoot's last errors say why.",
		},
		"the verdict is stale": {
			Stale(v1alpha1.ShootHealthStatus{Conditions: well}, v1alpha1.Cause{Reason: reason.VerdictStale, Message: "In the seed."}),
			Unknown, "The verdict is out of date.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, found := NewWithT(t), Of(AsOwnerFindsIt(c.status))
			g.Expect(found.Health).To(Equal(c.health))
			g.Expect(found.Causes).To(HaveExactElements(Or(HaveField("Message", c.cause), HaveField("Summary", c.cause))))
		})
	}
}
