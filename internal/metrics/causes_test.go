package metrics

import (
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestCausesAreCountedAndOnlyGoodAndDownTimeIsReported(t *testing.T) {
	var series []string
	Verdict{Status: v1alpha1.ShootHealthStatus{
		Conditions: []gardencorev1beta1.Condition{
			{Type: "Good", Status: "True"}, {Type: "Down", Status: "False"}, {Type: "Unread", Status: "Unknown"},
			{Type: "Asleep", Status: "True", Reason: "ConditionNotChecked"},
			{Type: "Owners", Status: "False", Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}},
		},
		Causes: []v1alpha1.Cause{{Reason: "NodeDown", Root: "n7"}, {Reason: "CrashLoop", Name: "a"}, {Reason: "CrashLoop", Name: "b"}},
	}}.collect(func(desc *prometheus.Desc, value float64, labels ...string) {
		if desc == causesDesc || desc == availableDesc {
			series = append(series, fmt.Sprint(labels, value))
		}
	})
	NewWithT(t).Expect(series).To(ConsistOf("[Good] 1", "[Down] 0", "[NodeDown n7] 1", "[CrashLoop ] 2"))
}
