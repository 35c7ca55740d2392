package remediation

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// An owner's policy that omits a limit does not take its nodes out of that limit. They stay bound by the policy that would
// otherwise have had them, and are counted together with its nodes. Without this, a slower policy for one pool would split the
// count of a zone and add slots.

// limitKind names one of a policy's limits.
type limitKind int

const (
	healthLimit limitKind = iota // minHealthy or maxUnhealthy
	slotLimit                    // maxConcurrent
	hourlyLimit                  // maxPerHour
	limitKinds
)

// inheritedLimits says which limits an owner's policy omits. Repeating the inherited value is the same as omitting it, and so is
// lowering maxPerHour.
func inheritedLimits(p *config.Policy) [limitKinds]bool {
	if p.Origin != v1alpha1.OriginOwner {
		return [limitKinds]bool{}
	}
	var base *v1alpha1.Policy
	if p.Base != nil {
		base = &p.Base.Policy
	} else {
		builtIn := v1alpha1.CareConfig{Remediation: v1alpha1.Remediation{Policies: []v1alpha1.Policy{{}}}}
		builtIn.Default()
		base = &builtIn.Remediation.Policies[0]
	}
	return [limitKinds]bool{
		healthLimit: ptr.Equal(p.MinHealthy, base.MinHealthy) && ptr.Equal(p.MaxUnhealthy, base.MaxUnhealthy),
		slotLimit:   ptr.Equal(p.MaxConcurrent, base.MaxConcurrent),
		hourlyLimit: *p.MaxPerHour <= *base.MaxPerHour,
	}
}

// alsoBinding returns the policy that would have had the node without the given one, if the given one omits that limit. Otherwise
// it returns nil. Policies with a more cautious mode than the shoot's start no step, so they neither bind nor are bound.
func (n *nodesByPolicy) alsoBinding(node *snapshot.Node, own *policy, kind limitKind) *policy {
	if !own.inherits[kind] || own.Mode != n.settings.Mode || own.Mode == v1alpha1.ModeDisabled {
		return nil
	}
	later := n.policies[slices.Index(n.policies, own)+1:]
	return lo.FindOrElse(later, nil, func(p *policy) bool { return p.group != own.group && p.Mode == own.Mode && p.Selects(node) })
}

// binding returns the policies whose limit of that kind binds the target, beginning with its own.
func (n *nodesByPolicy) binding(t *target, kind limitKind) []*policy {
	var policies []*policy
	for p := t.policy; p != nil; p = n.alsoBinding(t.node, p, kind) {
		policies = append(policies, p)
	}
	return policies
}

// binds reports whether that limit of the group binds the target.
func (n *nodesByPolicy) binds(g *policyGroup, t *target, kind limitKind) bool {
	return g == t.group || slices.ContainsFunc(n.binding(t, kind), func(p *policy) bool { return p.group == g })
}

// inheritsFrom reports whether the group takes that limit from the other, which is one of the operator's.
func (g *policyGroup) inheritsFrom(other *policyGroup, kind limitKind) bool {
	return other.policies[0].Origin != v1alpha1.OriginOwner && slices.ContainsFunc(g.policies, func(p *policy) bool {
		return p.inherits[kind] && p.Base != nil && p.Base.Name == strings.TrimPrefix(other.name, "operator/")
	})
}
