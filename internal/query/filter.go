package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// Filter chooses among shoots. Its zero value lets all pass.
type Filter struct {
	// Texts choose the shoots of which one is a spelling, or a part of the PROJECT/NAME or of the namespace.
	Texts     []string
	Unhealthy bool
	// AtRisk chooses the shoots that have a risk, or whose risks are not checked.
	AtRisk bool
	// Reason is that of a cause, a finding, a condition, a risk or a hold.
	Reason string
}

func (f Filter) wants(shoot *Shoot, named patterns) bool {
	return named.admit(shoot.Namespace) && (!f.Unhealthy || !shoot.Health.Well()) && (!f.AtRisk || shoot.Summary.AtRisk()) &&
		(f.Reason == "" || shoot.Summary.Has(f.Reason))
}

// patterns maps each of a filter's texts to the control-plane namespaces that it has been found to name.
type patterns map[string]sets.Set[string]

// search looks for each of the texts among the shoots.
func (f Filter) search(shoots []*Shoot, lookup shootLookup) patterns {
	found, all := patterns{}, namespacesOf(shoots)
	for _, text := range f.Texts {
		found[text] = sets.New(spelledAs(text, all, lookup)...)
		for _, namespace := range all {
			if isPartOf(text, namespace) {
				found[text].Insert(namespace)
			}
		}
	}
	return found
}

func isPartOf(text, namespace string) bool {
	return strings.Contains(namespace, text) || strings.Contains(summary.ShortName(namespace), text)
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
	return fmt.Errorf("no shoot matches %s, out of %d; check the name, and the cluster", strings.Join(texts, " or "), outOf)
}
