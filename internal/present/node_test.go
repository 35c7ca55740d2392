package present

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestOnlyAnUnhealthyNodeIsCalledSo(t *testing.T) {
	now := time.Unix(10_000, 0)
	since, recovered := metav1.NewTime(now.Add(-4*time.Minute)), metav1.NewTime(now.Add(-5*time.Second))
	for want, node := range map[string]v1alpha1.NodeStatus{
		"unhealthy for 4m":     {Since: since, Symptom: "Ready=False", RequestedStep: v1alpha1.StepReplaceMachine},
		"healthy again for 5s": {Since: since, Symptom: "Ready=False", HealthySince: &recovered},
		"requested 4m ago":     {Since: since, RequestedStep: v1alpha1.StepReplaceMachine},
	} {
		NewWithT(t).Expect(Shoot{&query.Description{Now: now}}.node(node).Heading[2].Text).To(Equal(want))
	}
}
