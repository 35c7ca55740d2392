package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// patterns maps each argument of status to the control-plane namespaces that it has been found to name. An argument names a
// shoot if it is a spelling of it, or a part of its PROJECT/NAME or its namespace.
type patterns map[string]sets.Set[string]

// findPatterns looks for each of the texts among the shoots.
func findPatterns(texts []string, shoots []v1alpha1.ShootHealth, lookup shootLookup) patterns {
	found, all := patterns{}, namespacesOf(shoots)
	for _, text := range texts {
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
	return strings.Contains(namespace, text) || strings.Contains(view.ShortName(namespace), text)
}

func namespacesOf(shoots []v1alpha1.ShootHealth) []string {
	namespaces := make([]string, len(shoots))
	for i := range shoots {
		namespaces[i] = shoots[i].Namespace
	}
	return namespaces
}

// add takes in what was found in another seed.
func (p patterns) add(other patterns) {
	for text, namespaces := range other {
		p[text] = namespaces.Union(p[text])
	}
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

// unmatched returns an error if an argument names no shoot. A mistyped name must not look like a shoot without problems.
func (p patterns) unmatched(outOf int) error {
	var texts []string
	for text, namespaces := range p {
		if namespaces.Len() == 0 {
			texts = append(texts, strconv.Quote(text))
		}
	}
	if len(texts) == 0 {
		return nil
	}
	slices.Sort(texts)
	return fmt.Errorf("no shoot matches %s, out of %d; check the name, and the cluster", strings.Join(texts, " or "), outOf)
}
