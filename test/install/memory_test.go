package install

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheChartSetsGosMemoryLimit(t *testing.T) {
	for values, want := range map[string]string{
		"":                                                           "310MiB",
		"resources: {requests: {memory: 1Gi}}":                       "934MiB",
		"resources: {requests: {memory: 100Mi}}":                     "310MiB",
		"resources: {limits: {memory: 1000Mi}}":                      "900MiB",
		"resources: {requests: {memory: 1.5Gi}}":                     "1446MiB",
		"resources: {requests: {memory: 2G}}":                        "1817MiB",
		"resources: {requests: {memory: '2e9'}}":                     "1817MiB",
		"resources: {requests: {memory: 2000000000}}":                "1817MiB",
		"resources: {requests: {memory: 2000000000000m}}":            "1817MiB",
		"resources: {requests: {memory: 1048576Ki}}":                 "934MiB",
		"resources: {requests: {memory: +.5Ti}}":                     "524198MiB",
		"resources: {limits: {memory: 1.5Gi}}":                       "1382MiB",
		"resources: {limits: {memory: 1500M}}":                       "1287MiB",
		"resources: null":                                            "",
		"vpa: {enabled: true}":                                       "",
		"{vpa: {enabled: true}, resources: {limits: {memory: 1Gi}}}": "921MiB",
	} {
		var got string
		for _, variable := range environment(t, values) {
			if variable.Name == "GOMEMLIMIT" {
				got = variable.Value
			}
		}
		NewWithT(t).Expect(got).To(Equal(want), values)
	}
}
