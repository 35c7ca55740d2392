package config

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const maxSelectorWarnings = 10

var policiesPath = field.NewPath("remediation", "policies")

// Policy is a policy with every field filled in, ready to select nodes.
type Policy struct {
	v1alpha1.Policy
	Origin v1alpha1.Origin
	// Base is the operator's policy from which an owner's has taken what it omits. It is nil for the operator's own, and
	// for nodes that none of the operator's selects.
	Base     *Policy
	selector labels.Selector
	// ownersRules are the first of the UnhealthyConditions, as the owner wrote them.
	ownersRules []v1alpha1.UnhealthyCondition
}

// OwnersRule returns the rule with that index as the owner wrote it, without defaults and without what it inherits. It is empty if
// the owner did not write the rule.
func (p *Policy) OwnersRule(i int) v1alpha1.UnhealthyCondition {
	if i < len(p.ownersRules) {
		return p.ownersRules[i]
	}
	return v1alpha1.UnhealthyCondition{}
}

// HasOwnersTime reports whether the owner has written into any rule how soon a node may be replaced.
func (p *Policy) HasOwnersTime() bool {
	return slices.ContainsFunc(p.ownersRules, func(rule v1alpha1.UnhealthyCondition) bool {
		return rule.Duration != nil || rule.PoweredOffAfter != nil
	})
}

// Selects reports whether the policy selects the node. An earlier policy that also selects the node takes precedence.
func (p *Policy) Selects(node *snapshot.Node) bool {
	return node.Matches(p.selector)
}

// compilePolicies compiles the selectors. It refuses a policy whose nodes are all taken by earlier policies, since it would
// silently have no effect.
func compilePolicies(specs []v1alpha1.Policy, origin v1alpha1.Origin) ([]Policy, field.ErrorList) {
	var (
		policies []Policy
		earlier  []labels.Selector
		errs     field.ErrorList
	)
	for i, spec := range specs {
		path := policiesPath.Index(i).Child("nodeSelector")
		selector, err := metav1.LabelSelectorAsSelector(&spec.NodeSelector)
		if err != nil {
			return nil, field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
		}
		if canSelect(selector) && !canSelect(selector, earlier...) {
			first := slices.IndexFunc(policies, func(p Policy) bool { return canSelect(both(selector, p.selector)) })
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(
				"policy %q can never apply, because a node belongs to the first policy that selects it; did you mean to put it before %q?",
				spec.Name, policies[max(first, 0)].Name)))
		}
		policies, earlier = append(policies, Policy{Policy: spec, Origin: origin, selector: selector}), append(earlier, selector)
	}
	if origin == v1alpha1.OriginOperator {
		// An owner's keys are checked later, when the Shoot's pools are known.
		errs = append(errs, misspeltKeys(policies, nil, nil)...)
	}
	return policies, errs
}

func both(a, b labels.Selector) labels.Selector {
	return a.Add(requirementsOf(b)...)
}

// SelectorWarnings names the policies that get none of the nodes, the owner's first, and the owner's rules whose type differs
// only in letter case from a condition that a node has.
func (s *Settings) SelectorWarnings(nodes []*snapshot.Node) []v1alpha1.Warning {
	if len(nodes) == 0 {
		return nil
	}
	var warnings []v1alpha1.Warning
	for _, policies := range [][]Policy{s.asWritten, s.Operator.policies} {
		for i, policy := range policies {
			gets := func(node *snapshot.Node) bool {
				return policy.Selects(node) && !slices.ContainsFunc(policies[:i], func(earlier Policy) bool { return earlier.Selects(node) })
			}
			// A policy without a selector is a fallback, which may well get no node.
			if !policy.selector.Empty() && !slices.ContainsFunc(nodes, gets) {
				warnings = append(warnings, policy.selectsNoNode())
			}
		}
	}
	for _, policy := range s.asWritten {
		for _, rule := range policy.UnhealthyConditions {
			if meant := spelledOtherwise(rule.Type, nodes); meant != "" {
				warnings = append(warnings, v1alpha1.Warning{Type: v1alpha1.WarningConditionMisspelt, Audience: v1alpha1.AudienceOwner,
					Message: fmt.Sprintf("Policy %q has a rule for %q, which no node has; did you mean %q?", policy.Name, rule.Type, meant)})
			}
		}
	}
	return warnings[:min(len(warnings), maxSelectorWarnings)]
}

// spelledOtherwise returns the type as nodes have it in another letter case, unless some node has it as it is written.
func spelledOtherwise(written corev1.NodeConditionType, nodes []*snapshot.Node) (meant corev1.NodeConditionType) {
	for _, node := range nodes {
		if node.Status(written) != "" {
			return ""
		}
		for _, condition := range node.Conditions {
			if strings.EqualFold(string(condition.Type), string(written)) {
				meant = condition.Type
			}
		}
	}
	return meant
}

func (p *Policy) selectsNoNode() v1alpha1.Warning {
	audience, format := v1alpha1.AudienceOwner, "Policy %q selects no node; check its nodeSelector, and the policies before it."
	if p.Origin == v1alpha1.OriginOperator {
		// Such a policy has nothing to do with the shoot, so its name is not for the owner to read.
		audience, format = v1alpha1.AudienceOperator, "The operator's policy %q selects no node of this shoot."
	}
	return v1alpha1.Warning{Type: v1alpha1.WarningPolicySelectsNoNode, Audience: audience, Message: fmt.Sprintf(format, p.Name)}
}
