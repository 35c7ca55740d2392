package install

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
)

func TestTheChartSetsGosMemoryLimit(t *testing.T) {
	for values, want := range map[string]string{
		"":                                       "310MiB",
		"resources: {requests: {memory: 1Gi}}":   "934MiB",
		"resources: {requests: {memory: 100Mi}}": "310MiB",
		"resources: {limits: {memory: 1000Mi}}":  "900MiB",
		"vpa: {enabled: true}":                   "",
		"{vpa: {enabled: true}, resources: {limits: {memory: 1Gi}}}": "921MiB",
	} {
		var got string
		for _, variable := range render[appsv1.Deployment](t, values, "deployment.yaml", "Deployment").Spec.Template.Spec.Containers[0].Env {
			if variable.Name == "GOMEMLIMIT" {
				got = variable.Value
			}
		}
		NewWithT(t).Expect(got).To(Equal(want), values)
	}
}
