// Package watchguard detects a cache that has silently become outdated. Without it, an informer waits on a silent watch for as
// long as that stays open, backs off for up to a minute after an error, and answers from its store all the while.
//
// The guard asks the server to end each watch after one sync period, and then resumes it. A kind is confirmed current by a
// complete list, by any event or bookmark, and by a watch that the server ends on time. After three periods without a
// confirmation the kind is stale, and reading it fails.
package watchguard

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

const (
	// minLifetime leaves room for the bookmark that a server sends two seconds before it ends a watch.
	minLifetime = 4 * time.Second
	// slack is how late the server may end a watch before we treat the watch as dead.
	slack = 4 * time.Second
)

// Guard monitors the informers of one cluster. The zero value has none, so it finds nothing stale.
type Guard struct {
	// Period is the sync period.
	Period time.Duration
	Log    logr.Logger

	mutex     sync.RWMutex
	stale     map[schema.GroupKind]error
	listeners []func()
}

// NewInformer is the function with which a cache makes its informers.
type NewInformer = func(toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers) toolscache.SharedIndexInformer

// Informers returns a function that makes guarded informers with next.
func (g *Guard) Informers(next NewInformer) NewInformer {
	return func(upstream toolscache.ListerWatcher, object runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		kind := kindOf(object)
		w := &watcher{guard: g, kind: kind, upstream: toolscache.ToListerWatcherWithContext(upstream), log: g.Log.WithValues("kind", kind.Kind)}
		return next(&toolscache.ListWatch{ListWithContextFunc: w.list, WatchFuncWithContext: w.watch}, object, resync, indexers)
	}
}

// Reader returns the cache as a reader that fails for a stale kind. The essential kinds are read from live instead: without
// them a controller could not even report that the others are stale.
func (g *Guard) Reader(cache, live client.Reader, essential ...client.Object) client.Reader {
	return observe.Router(func(object runtime.Object) (client.Reader, error) {
		g.mutex.RLock()
		defer g.mutex.RUnlock()
		if len(g.stale) == 0 {
			// Fast path: no kind is stale, so skip looking up the object's kind.
			return cache, nil
		}
		kind := kindOf(object)
		if g.stale[kind] != nil && slices.ContainsFunc(essential, func(o client.Object) bool { return kindOf(o) == kind }) {
			return live, nil
		}
		return cache, g.stale[kind]
	})
}

// staleAfter is three periods. With a very short period it is longer, so that one silent watch can still be replaced in time.
func (g *Guard) staleAfter() time.Duration {
	return max(observe.StalePeriods*g.Period, 2*(max(g.Period, minLifetime)+slack))
}

func (g *Guard) longestPause() time.Duration { return min(g.Period/4, 5*time.Second) }

// ResumesWithin is how soon a stale kind is current again once its server answers. In that time an attempt that hangs is
// given up, the pause after it passes, and the next watch ends on time. It does not cover a kind that must be listed again.
func (g *Guard) ResumesWithin() time.Duration {
	return minLifetime + slack + 2*g.longestPause() + minLifetime
}

// OnChange registers a function that is called whenever a kind becomes stale or current, or a Background is filled.
func (g *Guard) OnChange(listener func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.listeners = append(g.listeners, listener)
}

// Stale returns why some kind is stale, or nil. Of several it takes the first by name, so that the text stays the same.
func (g *Guard) Stale() error {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	if len(g.stale) == 0 {
		return nil
	}
	return g.stale[slices.MinFunc(slices.Collect(maps.Keys(g.stale)), func(a, b schema.GroupKind) int { return strings.Compare(a.Kind, b.Kind) })]
}

// setStale marks the kind as stale for the given reason, or as current if the reason is nil.
func (g *Guard) setStale(kind schema.GroupKind, reason error) {
	g.mutex.Lock()
	if g.stale == nil {
		g.stale = map[schema.GroupKind]error{}
	}
	if g.stale[kind] = reason; reason == nil {
		delete(g.stale, kind)
	}
	g.mutex.Unlock()
	g.notify()
}

func (g *Guard) notify() {
	g.mutex.RLock()
	listeners := g.listeners
	g.mutex.RUnlock()
	for _, listener := range listeners {
		listener()
	}
}

// kindOf returns the kind of an object or a list. It cannot fail, since the cache has already found the type in the scheme.
func kindOf(object runtime.Object) schema.GroupKind {
	kind, _ := observe.ItemKind(object)
	return kind.GroupKind()
}
