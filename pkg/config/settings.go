// Package config decodes the operator's and the owner's configuration, and resolves both for one shoot. It does no I/O.
package config

import (
	"cmp"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
)

// Settings is everything that is configured for one shoot.
type Settings struct {
	Operator *Operator
	// Invalid says what is wrong with the owner's configuration. It disables remediation and nothing else.
	Invalid error
	// Mode is the most cautious of the shoot-wide modes.
	Mode v1alpha1.Mode
	// Policies are the owner's, then the operator's. A node belongs to the first that selects it. Their modes include the
	// shoot-wide one. An owner's policy is listed once for each Base that it has, always under the same name.
	Policies []Policy
	// Floor is how many of the whole shoot's nodes must be healthy for any to be repaired.
	Floor Floor
	// Checks are the operator's, then the owner's.
	Checks []*expression.Check
	// Next is what the settings are going to be when the Shoot next reconciles. It is nil unless the CareConfig in the
	// garden differs from the one on the Extension.
	Next *Settings
	// Mutes change no verdict. They are only listed in it.
	Mutes Mutes

	pauses []v1alpha1.Pause
	// asWritten has each of the owner's policies once, with its own selector.
	asWritten []Policy
}

// Floor is a limit on unhealthy nodes. Exactly one of its fields is set.
type Floor struct {
	MinHealthy, MaxUnhealthy *intstr.IntOrString
}

// settingsOf combines the two configurations, without the pauses that are written elsewhere.
func settingsOf(operator *Operator, owner *decodedOwner) *Settings {
	s := &Settings{Operator: operator, Invalid: owner.err, Mode: operator.Remediation.Mode, Floor: operator.floor, Checks: operator.checks}
	if operator.Conditions.Target == v1alpha1.TargetNone {
		s.Mode = Cautious(s.Mode, v1alpha1.ModeDryRun)
	}
	if owner.err == nil {
		s.Mode = Cautious(s.Mode, owner.Remediation.Mode)
		s.Policies, s.asWritten = slices.Clone(owner.inherited), owner.policies
		s.Floor = cmp.Or(floorOf(owner.written), s.Floor)
		s.Checks = slices.Concat(s.Checks, owner.checks)
	}
	for _, policy := range operator.policies {
		// No name in a configuration has a slash, so this one is unique.
		if slices.ContainsFunc(s.asWritten, func(owners Policy) bool { return owners.Name == policy.Name }) {
			policy.Name = "operator/" + policy.Name
		}
		s.Policies = append(s.Policies, policy)
	}
	s.limitMode(s.Mode)
	return s
}

// floorOf returns the limit of the policy that selects every node. It is zero if there is none, or if that sets none.
func floorOf(policies []v1alpha1.Policy) Floor {
	policy, _ := lo.Find(policies, func(p v1alpha1.Policy) bool {
		return len(p.NodeSelector.MatchLabels)+len(p.NodeSelector.MatchExpressions) == 0
	})
	return Floor{policy.MinHealthy, policy.MaxUnhealthy}
}

// limitMode makes the shoot and each of its policies at least as cautious as the mode.
func (s *Settings) limitMode(mode v1alpha1.Mode) {
	s.Mode = Cautious(s.Mode, mode)
	for i := range s.Policies {
		s.Policies[i].Mode = Cautious(s.Policies[i].Mode, s.Mode)
	}
}

// Templates returns the remediation templates of the policies that are not disabled.
func (s *Settings) Templates() []v1alpha1.TemplateReference {
	var templates []v1alpha1.TemplateReference
	for _, policy := range s.Policies {
		for _, step := range policy.Steps {
			if policy.Mode != v1alpha1.ModeDisabled && step.Template != nil && !slices.Contains(templates, *step.Template) {
				templates = append(templates, *step.Template)
			}
		}
	}
	return templates
}
