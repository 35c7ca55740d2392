package shoot

import (
	"github.com/samber/lo"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ResourceOf returns the plural name by which RBAC knows a kind.
type ResourceOf func(schema.GroupVersionKind) string

// ReadRules returns the rules that the wanted Inputs need in the namespace, or in the whole cluster if that is empty.
func ReadRules(wants Wants, namespace string, resourceOf ResourceOf) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, input := range Inputs {
		if input.Wanted(wants) && input.Namespace == namespace {
			rules = append(rules, input.Rights(wants, resourceOf)...)
		}
	}
	return rules
}

// rights is for an input whose rights do not depend on the configuration.
func rights(fixed ...rbacv1.PolicyRule) func(Wants, ResourceOf) []rbacv1.PolicyRule {
	return func(Wants, ResourceOf) []rbacv1.PolicyRule { return fixed }
}

func otherRemediatorRights(_ Wants, resourceOf ResourceOf) []rbacv1.PolicyRule {
	return lo.Map(OtherRemediatorKinds, func(kind schema.GroupVersionKind, _ int) rbacv1.PolicyRule {
		return observe.Rule(kind.Group, resourceOf(kind), "list")
	})
}

func medik8sRights(wants Wants, resourceOf ResourceOf) (all []rbacv1.PolicyRule) {
	for _, template := range wants.Templates {
		kind, request := TemplateKind(template), RequestKind(template)
		get := observe.Rule(kind.Group, resourceOf(kind), "get")
		get.ResourceNames = []string{template.Name}
		all = append(all, get, observe.Rule(request.Group, resourceOf(request), "list", "watch"))
	}
	return all
}

func checkRights(wants Wants, resourceOf ResourceOf) (all []rbacv1.PolicyRule) {
	for _, check := range wants.Checks {
		if kind := check.Kind(); check.Spec.Cluster == v1alpha1.CheckClusterShoot {
			all = append(all, observe.Rule(kind.Group, resourceOf(kind), "list"))
		}
	}
	return all
}
