package install

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
)

func TestTheChartLetsUsWatchExactlyTheKindsThatWeRead(t *testing.T) {
	var needed, granted []string
	for _, kind := range seed.Kinds {
		resource, _ := meta.UnsafeGuessKindToResource(kind.GVK)
		var names []string
		if kind.Selector.Field != nil {
			name, _ := kind.Selector.Field.RequiresExactMatch(metav1.ObjectNameField)
			names = append(names, name)
		}
		needed = append(needed, fmt.Sprint(resource.GroupResource(), names))
	}
	for _, rule := range render[rbacv1.ClusterRole](t, "", "rbac.yaml", "ClusterRole").Rules {
		if !slices.Contains(rule.Verbs, "list") || !slices.Contains(rule.Verbs, "watch") {
			continue
		}
		for _, resource := range rule.Resources {
			granted = append(granted, fmt.Sprint(schema.GroupResource{Group: rule.APIGroups[0], Resource: resource}, rule.ResourceNames))
		}
	}
	NewWithT(t).Expect(granted).To(ConsistOf(needed))
}
