package cli

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// contexts is every value given for a --context flag. status reads them all. A command that reads one cluster takes the last, as
// kubectl does.
type contexts []string

func (c *contexts) Set(value string) error {
	*c = append(*c, value)
	return nil
}

func (*contexts) Type() string   { return "string" }
func (*contexts) String() string { return "" }

func (c contexts) last() string {
	if len(c) == 0 {
		return ""
	}
	return c[len(c)-1]
}

// many reports whether the flag was repeated, or is a pattern.
func (c contexts) many() bool {
	return len(c) > 1 || strings.ContainsAny(c.last(), "*?[")
}

// matchingContexts returns the kubeconfig's contexts that were named or match a pattern, sorted.
func (k *kubeconfig) matchingContexts() ([]string, error) {
	raw, err := k.loader().RawConfig()
	if err != nil {
		return nil, fmt.Errorf("%w; check --kubeconfig", err)
	}
	// A context's name is no path, so * matches a slash too.
	flat := strings.NewReplacer("/", "\x00").Replace
	all, chosen := slices.Sorted(maps.Keys(raw.Contexts)), sets.New[string]()
	for _, pattern := range k.contexts {
		if _, err := path.Match(flat(pattern), ""); err != nil && raw.Contexts[pattern] == nil {
			return nil, fmt.Errorf("--context %q: %w", pattern, err)
		}
		matches := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			matched, _ := path.Match(flat(pattern), flat(name))
			return !matched && name != pattern
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("the kubeconfig has no context that matches %q; it has: %s", pattern, text.Enumerate(all, ", "))
		}
		chosen.Insert(matches...)
	}
	return sets.List(chosen), nil
}
