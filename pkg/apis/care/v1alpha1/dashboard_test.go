package v1alpha1

import (
	"maps"
	"os"
	"slices"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestTheDashboardHasANameForEachOfOurConditions(t *testing.T) {
	g := NewWithT(t)
	data, err := os.ReadFile("../../../../example/dashboard-conditions.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var frontend struct {
		KnownConditions map[gardencorev1beta1.ConditionType]struct{ Name, ShortName, Description, SortOrder string }
	}
	g.Expect(yaml.UnmarshalStrict(data, &frontend)).To(Succeed())

	// An entry for one of Gardener's own would replace the dashboard's.
	ours := slices.DeleteFunc(slices.Collect(maps.Keys(defaultThresholds)), func(c gardencorev1beta1.ConditionType) bool { return !IsOwnType(c) })
	g.Expect(slices.Collect(maps.Keys(frontend.KnownConditions))).To(ConsistOf(append(ours, RisksAcceptable)))
	for _, known := range frontend.KnownConditions {
		g.Expect([]string{known.Name, known.ShortName, known.Description, known.SortOrder}).NotTo(ContainElement(""))
	}
}
