package cause_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

func TestOurReasonIsReadFromGardenletsWording(t *testing.T) {
	const ours = "Extension extension (shoot--a--b/shoot-care) reports failing health check: "
	for message, want := range map[string]string{
		ours + "EtcdUnhealthy: No backup.":                                "EtcdUnhealthy",
		ours + "DeploymentUnhealthy: [NodeDown] It is down. | More.":      "NodeDown",
		"Extension extension (a/dns) reports failing health check: X: y.": "ExtensionUnhealthyReport",
	} {
		reason, _ := cause.FromCondition(gardencorev1beta1.Condition{Reason: "ExtensionUnhealthyReport", Message: message})
		NewWithT(t).Expect(reason).To(Equal(want))
	}
}
