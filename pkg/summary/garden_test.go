package summary_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// ours is what gardenlet puts before our report.
const ours = "Extension extension (shoot--a--b/shoot-care) reports failing health check: "

type conditions = []gardencorev1beta1.Condition

func reasonsOf(causes []v1alpha1.Cause) (reasons []string) {
	for _, cause := range causes {
		reasons = append(reasons, cause.Reason)
	}
	return reasons
}

func TestOurReasonIsReadFromGardenletsWording(t *testing.T) {
	for message, want := range map[string]string{
		ours + "EtcdUnhealthy: No backup.":                                "EtcdUnhealthy",
		ours + "DeploymentUnhealthy: [NodeDown] It is down. | More.":      "NodeDown",
		"Extension extension (a/dns) reports failing health check: X: y.": "ExtensionUnhealthyReport",
	} {
		status := summary.FromShoot(conditions{{Status: "False", Reason: "ExtensionUnhealthyReport", Message: message}}, nil)
		NewWithT(t).Expect(reasonsOf(status.Causes)).To(Equal([]string{want}))
	}
}

func TestARootCauseTakesThePlaceOfAnAPIServerThatIsDown(t *testing.T) {
	const outOfMemory = `[OutOfMemory] Deployment "kube-apiserver": Container "main" was killed. | Deployment "kube-scheduler" is unhealthy`
	for name, c := range map[string]struct {
		apiServer, controlPlane string
		status                  gardencorev1beta1.ConditionStatus
		want                    []string
	}{
		"out of memory":              {"HealthzRequestFailed", outOfMemory, "False", []string{"OutOfMemory"}},
		"an error from /healthz":     {"HealthzRequestError", outOfMemory, "False", []string{"OutOfMemory"}},
		"gardenlet cannot connect":   {"APIServerDown", outOfMemory, "False", []string{"OutOfMemory"}},
		"within a threshold":         {"HealthzRequestFailed", outOfMemory, "Progressing", []string{"OutOfMemory"}},
		"etcd":                       {"APIServerDown", `[VolumeUnavailable] Etcd "etcd-main": No volume.`, "False", []string{"VolumeUnavailable"}},
		"a seed node":                {"APIServerDown", "[NodeDown] A node of the seed is down.", "False", []string{"NodeDown"}},
		"no deeper evidence":         {"APIServerDown", `DeploymentUnhealthy: Deployment "kube-apiserver" is unhealthy`, "False", []string{"DeploymentUnhealthy"}},
		"only /healthz is known":     {"APIServerDown", "[HealthzRequestFailed] No answer.", "False", []string{"APIServerDown"}},
		"a control plane that works": {"APIServerDown", "", "True", []string{"APIServerDown"}},

		"kube-scheduler explains nothing": {
			"APIServerDown", `[OutOfMemory] Deployment "kube-scheduler": Killed.`, "False", []string{"APIServerDown", "OutOfMemory"},
		},
		"nor does a backup": {
			"APIServerDown", `EtcdUnhealthy: Etcd "etcd-main" has no backup`, "False", []string{"APIServerDown", "EtcdUnhealthy"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, status := NewWithT(t), summary.FromShoot(conditions{
				{Type: "EveryNodeReady", Status: "Unknown", Reason: "ConditionCheckError"},
				{Type: "ControlPlaneHealthy", Status: c.status, Reason: "ExtensionUnhealthyReport", Message: ours + c.controlPlane},
				{Type: "APIServerAvailable", Status: "False", Reason: c.apiServer},
				{Type: "SystemComponentsHealthy", Status: "Unknown", Reason: "ConditionCheckError"},
			}, nil)
			g.Expect(reasonsOf(status.Causes)).To(Equal(c.want))
			g.Expect(summary.GroupByCause([]summary.Shoot{{InGarden: true, Summary: summary.Of(status)}})).To(HaveLen(len(c.want)))
		})
	}
}

func TestACheckThatFailsBesideAWorkingAPIServerIsACause(t *testing.T) {
	status := summary.FromShoot(conditions{
		{Type: "APIServerAvailable", Status: "True"},
		{Type: "ControlPlaneHealthy", Status: "False", Message: `[OutOfMemory] Deployment "kube-apiserver": Killed.`},
		{Type: "EveryNodeReady", Status: "Unknown", Reason: "ConditionCheckError"},
	}, nil)
	NewWithT(t).Expect(reasonsOf(status.Causes)).To(Equal([]string{"OutOfMemory", "ConditionCheckError"}))
}
