// Package settings decodes the operator's and the owner's configuration, and resolves both for one shoot. It does no I/O.
package settings

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/lru"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Settings is everything that is configured for one shoot.
type Settings struct {
	Operator *Operator
	// Invalid says what is wrong with the owner's configuration. It disables remediation and nothing else.
	Invalid error
	// Mode is the most cautious of the shoot-wide modes.
	Mode v1alpha1.Mode
	// Pauses has each pause request, with where it stands.
	Pauses []string
	// Policies are the owner's, then the operator's. Their modes include the shoot-wide one.
	Policies []Policy
	// Checks are the operator's, then the owner's.
	Checks []*customcheck.Check
}

// Policy is a defaulted policy, ready to select nodes.
type Policy struct {
	v1alpha1.Policy
	Origin   v1alpha1.Origin
	selector labels.Selector
	// unless are the selectors of policies that come before this one, but are not in force yet.
	unless []labels.Selector
}

// Selects reports whether the node is the policy's, unless an earlier policy takes it.
func (p *Policy) Selects(node *snapshot.Node) bool {
	return node.Matches(p.selector) && !slices.ContainsFunc(p.unless, node.Matches)
}

// Resolver resolves settings. It remembers the CareConfigs that it has decoded, so that each is compiled once.
type Resolver struct {
	operator *Operator
	owners   *lru.Cache
}

// NewResolver returns a Resolver, which is safe for concurrent use.
func NewResolver(operator *Operator) *Resolver {
	// A full seed has 250 shoots, each with at most two versions of its CareConfig.
	return &Resolver{operator: operator, owners: lru.New(1024)}
}

// Resolve returns the settings for the shoot. It needs only the snapshot's seed and garden parts.
func (r *Resolver) Resolve(s *snapshot.Snapshot) *Settings {
	settings := &Settings{Operator: r.operator, Mode: v1alpha1.ModeEnabled, Checks: r.operator.checks}
	if r.operator.Conditions.Target == v1alpha1.TargetNone {
		settings.Mode = v1alpha1.ModeDryRun
	}
	settings.restrain(r.operator.Remediation, "the operator's configuration")

	var config *runtime.RawExtension
	if s.Extension != nil {
		config = s.Extension.Spec.ProviderConfig
	}
	if owner, err := r.decode(config); err != nil {
		settings.Invalid = err
	} else {
		settings.restrain(owner.Remediation, "the CareConfig")
		settings.Policies = slices.Clone(owner.policies)
		settings.Checks = slices.Concat(settings.Checks, owner.checks)
	}
	r.applyGardenConfig(settings, s)
	for _, policy := range r.operator.policies {
		// Storms and hourly limits are kept by name, and no name in a configuration has a slash.
		if slices.ContainsFunc(settings.Policies, func(owners Policy) bool { return owners.Name == policy.Name }) {
			policy.Name = "operator/" + policy.Name
		}
		settings.Policies = append(settings.Policies, policy)
	}
	for i := range settings.Policies {
		settings.Policies[i].Mode = cautious(settings.Policies[i].Mode, settings.Mode)
	}

	if s.Health != nil {
		settings.pause("ShootHealth", s.Health.Spec.PauseRequests...)
	}
	if reason, paused := s.Shoot.Annotations[v1alpha1.AnnotationPauseRemediation]; paused {
		settings.pause("the Shoot's annotation", reason)
	}
	if reason, paused := s.Seed.Annotations[v1alpha1.AnnotationPauseRemediation]; paused {
		settings.pause("the Seed's annotation", reason)
	}
	return settings
}

// applyGardenConfig lets the owner stop remediation at once, although their CareConfig reaches the Extension only when
// the Shoot reconciles. It can only make things more cautious. One that does not decode may be a mistyped stop.
func (r *Resolver) applyGardenConfig(settings *Settings, s *snapshot.Snapshot) {
	if s.Garden.Shoot == nil {
		return
	}
	for _, extension := range s.Garden.Shoot.Spec.Extensions {
		if extension.Type != v1alpha1.ExtensionType {
			continue
		}
		if extension.Disabled != nil && *extension.Disabled {
			settings.Mode = v1alpha1.ModeDisabled
		}
		owner, err := r.decode(extension.ProviderConfig)
		if err != nil {
			settings.Invalid = cmp.Or(settings.Invalid, err)
			continue
		}
		settings.restrain(owner.Remediation, "the CareConfig")
		settings.anticipate(owner.policies)
	}
}

// anticipate spares at once the nodes that the owner's next policies are going to spare.
func (s *Settings) anticipate(next []Policy) {
	var (
		early  []Policy
		before []labels.Selector
		// unmoved is true as long as the policies select the same nodes, under the same names, as those in force.
		unmoved = true
	)
	for position, policy := range next {
		i := slices.IndexFunc(s.Policies, func(p Policy) bool { return p.Name == policy.Name })
		if i >= 0 {
			s.Policies[i].Mode = cautious(s.Policies[i].Mode, policy.Mode)
		}
		unmoved = unmoved && i == position && s.Policies[i].selector.String() == policy.selector.String()
		if !unmoved && policy.Mode != v1alpha1.ModeEnabled {
			policy.Name, policy.unless = "next/"+policy.Name, slices.Clone(before)
			early = append(early, policy)
		}
		before = append(before, policy.selector)
	}
	s.Policies = append(early, s.Policies...)
}

func (r *Resolver) decode(config *runtime.RawExtension) (*Owner, error) {
	type decoded struct {
		owner *Owner
		err   error
	}
	var raw []byte
	if config != nil {
		raw = config.Raw
	}
	if len(raw) > MaxBytes {
		return DecodeOwner(raw)
	}
	if cached, ok := r.owners.Get(string(raw)); ok {
		return cached.(decoded).owner, cached.(decoded).err
	}
	owner, err := DecodeOwner(raw)
	r.owners.Add(string(raw), decoded{owner, err})
	return owner, err
}

func (s *Settings) restrain(remediation v1alpha1.Remediation, where string) {
	s.Mode = cautious(s.Mode, remediation.Mode)
	s.pause(where, remediation.PauseRequests...)
}

func (s *Settings) pause(where string, reasons ...string) {
	for _, reason := range reasons {
		if pause := fmt.Sprintf("%q in %s", text.Line(reason, 80), where); !slices.Contains(s.Pauses, pause) {
			s.Pauses = append(s.Pauses, pause)
		}
	}
}

func cautious(a, b v1alpha1.Mode) v1alpha1.Mode {
	if a == v1alpha1.ModeDisabled || b == v1alpha1.ModeEnabled {
		return a
	}
	return b
}

func compile(remediation v1alpha1.Remediation, checks []v1alpha1.Check, origin v1alpha1.Origin) ([]Policy, []*customcheck.Check, error) {
	var (
		policies []Policy
		compiled []*customcheck.Check
		errs     field.ErrorList
	)
	for i, policy := range remediation.Policies {
		selector, err := metav1.LabelSelectorAsSelector(&policy.NodeSelector)
		if err != nil {
			errs = append(errs, field.Invalid(field.NewPath("remediation", "policies").Index(i).Child("nodeSelector"), field.OmitValueType{}, err.Error()))
		}
		policies = append(policies, Policy{Policy: policy, Origin: origin, selector: selector})
	}
	for i, spec := range checks {
		check, problems := customcheck.Compile(spec, origin, field.NewPath("checks").Index(i))
		compiled, errs = append(compiled, check), append(errs, problems...)
	}
	return policies, compiled, errs.ToAggregate()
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
