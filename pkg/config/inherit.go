package config

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// inheritFrom returns the owner's policies, with the fields that they omit taken from the operator's policy for each node.
//
// The nodes of one owner's policy may belong to different policies of the operator, so it is listed once for each of those that
// it overlaps. If the operator has "gpu" for one pool and "rest" for all others, the owner's "mine" for all nodes becomes "mine"
// on top of "gpu" for that pool, and then "mine" on top of "rest".
func (o *Owner) inheritFrom(operator *Operator) []Policy {
	var policies []Policy
	for i, own := range o.policies {
		own.ownersRules = o.written[i].UnhealthyConditions
		var overlapping []labels.Selector
		for j := range operator.policies {
			base := &operator.policies[j]
			if selector := both(own.selector, base.selector); canSelect(selector, overlapping...) {
				onBase := own
				onBase.Policy, onBase.Base, onBase.selector = inherit(o.written[i], base.Policy), base, selector
				policies = append(policies, onBase)
				overlapping = append(overlapping, base.selector)
			}
		}
		if len(overlapping) == 0 || canSelect(own.selector, overlapping...) {
			policies = append(policies, own)
		}
	}
	return policies
}

// inherit fills in the fields that an owner's policy omits: from the operator's base policy, or else from the built-in defaults.
func inherit(written, base v1alpha1.Policy) v1alpha1.Policy {
	p := *written.DeepCopy()
	base = *base.DeepCopy()
	p.Mode = Cautious(cmp.Or(p.Mode, base.Mode), base.Mode)
	if p.MinHealthy == nil && p.MaxUnhealthy == nil {
		p.MinHealthy, p.MaxUnhealthy = base.MinHealthy, base.MaxUnhealthy
	}
	p.MaxConcurrent = cmp.Or(p.MaxConcurrent, base.MaxConcurrent)
	p.MaxPerHour = cmp.Or(p.MaxPerHour, base.MaxPerHour)
	p.HealthyDelay = cmp.Or(p.HealthyDelay, base.HealthyDelay)
	p.StormCooldown = cmp.Or(p.StormCooldown, base.StormCooldown)
	p.Steps = inheritSteps(p.Steps, base.Steps)
	p.UnhealthyConditions = inheritRules(p.UnhealthyConditions, base.UnhealthyConditions)
	for i, rule := range p.UnhealthyConditions {
		// The rule and the steps may come from different policies. Drop a startAt that names a step which the result does not
		// have.
		if stepOfKind(p.Steps, rule.StartAt) == nil {
			p.UnhealthyConditions[i].StartAt = ""
		}
	}
	return withDefaults(p)
}

func inheritSteps(steps, base []v1alpha1.Step) []v1alpha1.Step {
	if steps == nil {
		return base
	}
	for i := range steps {
		step := &steps[i]
		if same := stepOfKind(base, step.Kind()); same != nil {
			step.Timeout = cmp.Or(step.Timeout, same.Timeout)
			if step.RestartServices != nil && len(step.RestartServices.Services) == 0 {
				step.RestartServices = same.RestartServices
			}
		}
	}
	return steps
}

func stepOfKind(steps []v1alpha1.Step, kind v1alpha1.StepKind) *v1alpha1.Step {
	if i := slices.IndexFunc(steps, func(step v1alpha1.Step) bool { return step.Kind() == kind }); i >= 0 {
		return &steps[i]
	}
	return nil
}

// inheritRules gives a policy without rules all the rules of the base. A policy without a rule for Ready gets the base's rules
// for Ready.
func inheritRules(rules, base []v1alpha1.UnhealthyCondition) []v1alpha1.UnhealthyCondition {
	if rules == nil {
		return base
	}
	for i := range rules {
		inheritRule(&rules[i], base)
	}
	if slices.ContainsFunc(rules, namesReady) {
		return rules
	}
	return append(rules, slices.DeleteFunc(base, func(rule v1alpha1.UnhealthyCondition) bool { return !namesReady(rule) })...)
}

// inheritRule fills in what the rule omits from the base's rules for the same condition, so that an owner who only lengthens
// a duration keeps the operator's reasons and maintenance window.
func inheritRule(rule *v1alpha1.UnhealthyCondition, base []v1alpha1.UnhealthyCondition) {
	same := slices.DeleteFunc(slices.Clone(base), func(other v1alpha1.UnhealthyCondition) bool {
		return other.Type != rule.Type || other.Status != rule.Status
	})
	if len(same) == 0 {
		return
	}
	longest := slices.MaxFunc(same, func(a, b v1alpha1.UnhealthyCondition) int {
		return cmp.Compare(a.Duration.Duration, b.Duration.Duration)
	})
	rule.Duration = cmp.Or(rule.Duration, longest.Duration)
	rule.OnlyInMaintenanceWindow = rule.OnlyInMaintenanceWindow || slices.ContainsFunc(same, func(other v1alpha1.UnhealthyCondition) bool {
		return other.OnlyInMaintenanceWindow && (rule.Reasons == nil || other.Reasons == nil || sets.New(other.Reasons...).HasAny(rule.Reasons...))
	})
	if rule.Reasons == nil && !slices.ContainsFunc(same, func(other v1alpha1.UnhealthyCondition) bool { return other.Reasons == nil }) {
		rule.Reasons = lo.FlatMap(same, func(other v1alpha1.UnhealthyCondition, _ int) []string { return other.Reasons })
	}
}

func namesReady(rule v1alpha1.UnhealthyCondition) bool { return rule.Type == corev1.NodeReady }

func withDefaults(policy v1alpha1.Policy) v1alpha1.Policy {
	holder := v1alpha1.CareConfig{Remediation: v1alpha1.Remediation{Policies: []v1alpha1.Policy{policy}}}
	holder.Default()
	return holder.Remediation.Policies[0]
}

// Cautious returns the more cautious of two modes.
func Cautious(a, b v1alpha1.Mode) v1alpha1.Mode {
	return lo.Ternary(a == v1alpha1.ModeDisabled || b == v1alpha1.ModeEnabled, a, b)
}
