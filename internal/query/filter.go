package query

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Filter chooses among shoots. Its zero value lets all pass. A question about the past uses only Texts, Labels and Seeds.
type Filter struct {
	// Texts choose the shoots of which one is a spelling, or the project, as in demo/. For the present, a part of the PROJECT/NAME
	// or of the namespace will do.
	Texts []string
	// Labels select by the Shoot's labels.
	Labels labels.Selector
	// Seeds are names or patterns of Seeds in a garden, and otherwise of contexts.
	Seeds     []string
	Unhealthy bool
	// AtRisk chooses the shoots that have a risk, or whose risks are not checked.
	AtRisk bool
	// Reason is that of a cause, a finding, a condition, a risk or a hold.
	Reason string
}

// ErrNotFound is in the error for a shoot that is not there.
var ErrNotFound = errors.New("no shoot matches")

// notFound is ErrNotFound in other words.
type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return ErrNotFound }

func (f Filter) wants(shoot *Shoot, named patterns) bool {
	return named.admit(shoot.Namespace) && f.onSeed(shoot.Seed) && f.hasLabels(shoot.Status.Shoot) &&
		(!f.Unhealthy || !shoot.Health.Well()) && (!f.AtRisk || shoot.Summary.AtRisk()) && (f.Reason == "" || shoot.Summary.Has(f.Reason))
}

func (f Filter) onSeed(seed string) bool {
	return len(f.Seeds) == 0 || slices.ContainsFunc(f.Seeds, func(pattern string) bool { return matches(pattern, seed) })
}

// narrows reports whether the filter can hide a shoot that is not well.
func (f Filter) narrows() bool {
	return len(f.Texts)+len(f.Seeds) > 0 || f.selects() || f.AtRisk || f.Reason != ""
}

func (f Filter) selects() bool { return f.Labels != nil && !f.Labels.Empty() }

// hasLabels is false for a record that an earlier release wrote, since its labels are not known.
func (f Filter) hasLabels(shoot *v1alpha1.ShootIdentity) bool {
	return !f.selects() || shoot != nil && f.Labels.Matches(labels.Set(shoot.Labels))
}

// checkLabelsInSeeds refuses the one label that the operator does not record. A selector with it would hide every outage.
func (f Filter) checkLabelsInSeeds() error {
	if !f.selects() {
		return nil
	}
	if all, _ := f.Labels.Requirements(); slices.ContainsFunc(all, func(r labels.Requirement) bool { return r.Key() == v1beta1constants.ShootStatus }) {
		return fmt.Errorf("only a garden has the label %s; in seeds, use status --unhealthy", v1beta1constants.ShootStatus)
	}
	return nil
}

func noteUnlabelled(namespaces []string, notes *Notes) {
	if slices.Sort(namespaces); len(namespaces) > 0 {
		names := lo.Map(namespaces, func(namespace string, _ int) string { return summary.ShortName(namespace) })
		notes.Addf("Left out, since their labels are not on record: %s. Upgrade the operator.", text.Enumerate(names, ", "))
	}
}

func (f Filter) namesOne() bool { return len(f.Texts) == 1 && !isProject(f.Texts[0]) }

// within returns the filter with -n among its texts. That is a project's namespace, or a spelling of a shoot.
func (f Filter) within(namespace string) Filter {
	switch {
	case namespace == "":
	case namesShoot(namespace):
		f.Texts = lo.Ternary(len(f.Texts) == 0, []string{namespace}, f.Texts)
	case len(f.Texts) == 0:
		f.Texts = []string{namespace + "/"}
	default:
		f.Texts = lo.Map(f.Texts, func(name string, _ int) string { return namespace + "/" + path.Base(summary.ShortName(name)) })
	}
	return f
}

func namesShoot(namespace string) bool {
	return namespace != "" && (!isProjectNamespace(namespace) || strings.Contains(namespace, "/"))
}

// patterns maps each of a filter's texts to the control-plane namespaces that it has been found to name.
type patterns map[string]sets.Set[string]

// spelled finds the namespaces of which each text is a spelling, or the project.
func (f Filter) spelled(all []string, lookup shootLookup) patterns {
	return lo.SliceToMap(f.Texts, func(text string) (string, sets.Set[string]) {
		if isProject(text) {
			return text, sets.New(lo.Filter(all, func(id string, _ int) bool { return inProject(text, id, lookup) })...)
		}
		return text, sets.New(spelledAs(text, all, lookup)...)
	})
}

// search is spelled, with the namespaces of which a text is a part.
func (f Filter) search(shoots []*Shoot, lookup shootLookup) patterns {
	if len(f.Texts) == 0 {
		return patterns{}
	}
	all := namespacesOf(shoots)
	found := f.spelled(all, lookup)
	for text, named := range found {
		named.Insert(lo.Filter(all, func(namespace string, _ int) bool { return isPartOf(text, namespace) })...)
	}
	return found
}

func isPartOf(text, namespace string) bool {
	if isProject(text) {
		return inProject(text, namespace, noLookup)
	}
	return strings.Contains(namespace, text) || strings.Contains(summary.ShortName(namespace), text)
}

func (p patterns) merge(more patterns) {
	for text, namespaces := range more {
		p[text] = namespaces.Union(p[text])
	}
}

func (p patterns) all() sets.Set[string] {
	all := sets.New[string]()
	for _, namespaces := range p {
		maps.Copy(all, namespaces)
	}
	return all
}

// admit reports whether the shoot is wanted, also one that has appeared since the search.
func (p patterns) admit(namespace string) bool {
	for text, namespaces := range p {
		if namespaces.Has(namespace) || isPartOf(text, namespace) {
			return true
		}
	}
	return len(p) == 0
}

// unmatched returns an error if a text names no shoot. A mistyped name must not look like a shoot without problems.
func (p patterns) unmatched(outOf int) error {
	texts := lo.FilterMapToSlice(p, func(text string, named sets.Set[string]) (string, bool) { return strconv.Quote(text), len(named) == 0 })
	if slices.Sort(texts); len(texts) == 0 {
		return nil
	}
	return fmt.Errorf("%w %s, out of %d; check the name, and the cluster", ErrNotFound, strings.Join(texts, " or "), outOf)
}

// ambiguous returns an error if a text that is no project names several shoots.
func (p patterns) ambiguous() error {
	for _, typed := range slices.Sorted(maps.Keys(p)) {
		if named := p[typed]; !isProject(typed) && named.Len() > 1 {
			return fmt.Errorf("%q names %d shoots; choose one: %s", typed, named.Len(), text.Enumerate(sets.List(named), ", "))
		}
	}
	return nil
}
