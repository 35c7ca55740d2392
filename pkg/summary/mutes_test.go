package summary_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestAGardenShowsAPauseInTheSeedByOurCondition(t *testing.T) {
	for reason, paused := range map[string]bool{v1alpha1.ReasonPaused: true, "NoRepairNeeded": false} {
		status := summary.FromShoot([]gardencorev1beta1.Condition{{Type: v1alpha1.NodeRemediationHealthy, Status: "True", Reason: reason}}, nil)
		NewWithT(t).Expect(summary.Shoot{InGarden: true, Summary: summary.Of(status)}.PausedInGarden()).To(Equal(paused), reason)
	}
}
