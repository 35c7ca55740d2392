package shoot

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Right is an RBAC rule in one namespace, or in the whole cluster if Namespace is empty.
type Right struct {
	Namespace string
	Rule      rbacv1.PolicyRule
}

// ResourceOf returns the plural name by which RBAC knows a kind.
type ResourceOf func(schema.GroupVersionKind) string

// ReadRules returns the rules that the wanted Inputs need in the namespace, or in the whole cluster if that is empty.
func ReadRules(wants Wants, namespace string, resourceOf ResourceOf) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, input := range Inputs {
		if !input.Wanted(wants) {
			continue
		}
		for _, right := range input.Rights(wants, resourceOf) {
			if right.Namespace == namespace {
				rules = append(rules, right.Rule)
			}
		}
	}
	return rules
}

func allow(group, resource string, verbs ...string) Right {
	return Right{Rule: observe.Rule(group, resource, verbs...)}
}

// rights is for an input whose rights do not depend on the configuration.
func rights(fixed ...Right) func(Wants, ResourceOf) []Right {
	return func(Wants, ResourceOf) []Right { return fixed }
}

func otherRemediatorRights(_ Wants, resourceOf ResourceOf) (all []Right) {
	for _, kind := range OtherRemediatorKinds {
		all = append(all, allow(kind.Group, resourceOf(kind), "list"))
	}
	return all
}

func medik8sRights(wants Wants, resourceOf ResourceOf) (all []Right) {
	for _, template := range wants.Templates {
		kind, request := TemplateKind(template), RequestKind(template)
		get := allow(kind.Group, resourceOf(kind), "get")
		get.Rule.ResourceNames = []string{template.Name}
		all = append(all, get, allow(request.Group, resourceOf(request), "list", "watch"))
	}
	return all
}

func checkRights(wants Wants, resourceOf ResourceOf) (all []Right) {
	for _, check := range wants.Checks {
		if kind := check.Kind(); check.Spec.Cluster == v1alpha1.CheckClusterShoot {
			all = append(all, allow(kind.Group, resourceOf(kind), "list"))
		}
	}
	return all
}
