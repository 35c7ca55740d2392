package query

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Kubeconfig says how to reach one cluster. Its zero value means kubectl's defaults.
type Kubeconfig struct {
	Path string
	// Contexts are names or patterns. Most questions read them all. Whatever reads one cluster takes the last, as kubectl does.
	Contexts []string
	// FlagPrefix, such as "shoot-", lets an error name the flag that the user has to correct.
	FlagPrefix string
}

// Given reports whether a file or a context is named.
func (k Kubeconfig) Given() bool { return k.Path != "" || k.lastContext() != "" }

// NamesCluster reports whether any of the three kubeconfigs is given.
func (s Source) NamesCluster() bool { return s.Main.Given() || s.Shoot.Given() || s.Garden.Given() }

// GardenOrMain returns Garden if that is given.
func (s Source) GardenOrMain() Kubeconfig { return lo.Ternary(s.Garden.Given(), s.Garden, s.Main) }

func (k Kubeconfig) lastContext() string { return lo.LastOrEmpty(k.Contexts) }

// namesMany reports whether there are several contexts, or a pattern.
func (k Kubeconfig) namesMany() bool {
	return len(k.Contexts) > 1 || strings.ContainsAny(k.lastContext(), "*?[")
}

func (k Kubeconfig) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = k.Path, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: k.lastContext()})
}

func (k Kubeconfig) blame(err error) error {
	return fmt.Errorf("%w; check --%skubeconfig", err, k.FlagPrefix)
}

// AllContexts returns the names of the file's contexts, sorted.
func (k Kubeconfig) AllContexts() ([]string, error) {
	raw, err := k.loader().RawConfig()
	return slices.Sorted(maps.Keys(raw.Contexts)), err
}

// matchingContexts returns the kubeconfig's contexts that were named or match a pattern, sorted.
func (k Kubeconfig) matchingContexts() ([]string, error) {
	all, err := k.AllContexts()
	if err != nil {
		return nil, k.blame(err)
	}
	chosen := sets.New[string]()
	for _, pattern := range k.Contexts {
		if _, err := path.Match(pattern, ""); err != nil && !slices.Contains(all, pattern) {
			return nil, fmt.Errorf("--context %q: %w", pattern, err)
		}
		named := lo.Filter(all, func(name string, _ int) bool { return matches(pattern, name) })
		if len(named) == 0 {
			return nil, fmt.Errorf("the kubeconfig has no context that matches %q; it has: %s", pattern, text.Enumerate(all, ", "))
		}
		chosen.Insert(named...)
	}
	return sets.List(chosen), nil
}

// matches reports whether the name is the pattern, or matches it. A name is no path, so * matches a slash too.
func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched || name == pattern
}
