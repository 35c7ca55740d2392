package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// slowSeedWait is how long a question waits before it names the seeds that have not answered.
const slowSeedWait = 3 * time.Second

// namedSeed is one of many: a context, or saved objects that are named after their path.
type namedSeed struct {
	name string
	open func() (origin, error)
}

// manySeeds returns the seeds that the filter chooses, or nil if the source is one cluster.
func (s Source) manySeeds(ctx context.Context, filter Filter, notes *Notes) (seeds []namedSeed, err error) {
	switch {
	case s.readsSaved():
		seeds = s.savedSeeds(ctx, notes)
	case s.Main.namesMany():
		var contexts []string
		contexts, err = s.Main.matchingContexts()
		seeds = lo.Map(contexts, func(name string, _ int) namedSeed {
			return namedSeed{name, func() (origin, error) {
				live, err := s.Connect(Kubeconfig{Contexts: []string{name}})
				if err != nil {
					return origin{}, err
				}
				return live.present(), nil
			}}
		})
	}
	if err != nil || seeds == nil {
		return nil, err
	}
	if err := filter.checkSeeds(namesOf(seeds)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(seeds, func(seed namedSeed) bool { return !filter.onSeed(seed.name) }), nil
}

func namesOf(seeds []namedSeed) []string {
	return lo.Map(seeds, func(seed namedSeed, _ int) string { return seed.name })
}

// savedSeeds returns a seed for each path if each has its own history Lease. As one seed, the newest would vouch for them all.
func (s Source) savedSeeds(ctx context.Context, notes *Notes) (seeds []namedSeed) {
	paths, loadNotes, latest := lo.Uniq(s.Saved), Notes{}, time.Time{}
	if len(paths) < 2 || slices.Contains(paths, dump.Stdin) || s.NamesCluster() {
		return nil
	}
	for _, path := range paths {
		// Whoever reads the paths as one seed reports the error.
		store, err := s.Load([]string{path}, &loadNotes)
		if err != nil {
			return nil
		}
		coverage, _ := readCoverage(ctx, store)
		if coverage.LastRenewal().IsZero() {
			return nil
		}
		latest = lo.Latest(latest, coverage.LastRenewal())
		seeds = append(seeds, namedSeed{path, func() (origin, error) {
			return origin{Reader: store, saved: store, contextName: path, now: s.savedAt(latest)}, nil
		}})
	}
	*notes = append(*notes, loadNotes...)
	return seeds
}

// savedAt returns Now, or else the time at which the objects were saved.
func (s Source) savedAt(saved time.Time) time.Time {
	if s.Now != nil {
		return s.Now(saved)
	}
	return saved
}

// askEach asks the seeds at the same time, and sends the answers as they come. It names those that are slow.
func askEach[T any](names []string, slow func(seeds []string), ask func(i int) T) <-chan T {
	answers, answered := make(chan T, len(names)), make(chan string)
	for i, name := range names {
		go func() {
			answers <- ask(i)
			answered <- name
		}()
	}
	go func() {
		defer close(answers)
		for waiting, due := sets.New(names...), time.After(slowSeedWait); waiting.Len() > 0; {
			select {
			case name := <-answered:
				waiting.Delete(name)
			case <-due:
				if slow != nil {
					slow(sets.List(waiting))
				}
			}
		}
	}()
	return answers
}

// checkSeeds returns an error if one of the filter's seeds is none of those. A mistyped name must not look like a quiet seed.
func (f Filter) checkSeeds(all []string) error {
	for _, pattern := range f.Seeds {
		if !slices.ContainsFunc(all, func(name string) bool { return matches(pattern, name) }) {
			all = slices.Compact(slices.Sorted(slices.Values(lo.Compact(all))))
			if len(all) == 0 {
				return fmt.Errorf("no seed matches %q: the seeds' names are not known", pattern)
			}
			return fmt.Errorf("no seed matches %q; there are: %s", pattern, text.Enumerate(all, ", "))
		}
	}
	return nil
}
