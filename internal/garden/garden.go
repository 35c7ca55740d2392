// Package garden is our view of the garden cluster. Nothing waits for it: the care of a seed goes on while the garden is
// down, and is told that its view is stale. It reads only what Gardener's seed authorizer grants an extension.
package garden

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

const (
	// Timeout bounds one request.
	Timeout = 10 * time.Second
	// startGrace is how long verdicts wait for the first view, before they are made without one.
	startGrace = 20 * time.Second
	stalePolls = 3
)

var errNotSynced = errors.New("the garden has not answered since the operator started")

// Garden reads from a cache, as a client.Reader that never blocks.
type Garden struct {
	// Live makes requests.
	Live client.Client
	// Shoots, Seeds and Installations tell of changes.
	Shoots, Seeds, Installations cache.Informer

	cache    cache.Cache
	seedName string
	period   time.Duration

	mutex     sync.RWMutex
	synced    bool
	stale     error
	listeners []func()
}

// New makes no request.
func New(ctx context.Context, config *rest.Config, seedName string, period time.Duration) (*Garden, error) {
	// Discovery would need the garden to be up.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(gardencorev1beta1.SchemeGroupVersion.WithKind("Shoot"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Event"), meta.RESTScopeNamespace)
	for _, kind := range []string{"Seed", "ControllerInstallation", "ControllerRegistration"} {
		mapper.Add(gardencorev1beta1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	g := &Garden{seedName: seedName, period: period, stale: snapshot.ErrPending}
	if g.Live, err = client.New(config, client.Options{HTTPClient: httpClient, Scheme: source.Scheme, Mapper: mapper}); err != nil {
		return nil, err
	}
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{v1beta1constants.LabelPrefixSeedName + seedName: "true"})}
	if g.cache, err = cache.New(config, cache.Options{
		HTTPClient: httpClient, Scheme: source.Scheme, Mapper: mapper, DefaultTransform: source.Transform, ReaderFailOnMissingInformer: true,
		ByObject: map[client.Object]cache.ByObject{
			&gardencorev1beta1.Shoot{}:                  ours,
			&gardencorev1beta1.Seed{}:                   ours,
			&gardencorev1beta1.ControllerInstallation{}: {Field: fields.OneTermEqualSelector(core.SeedRefName, seedName)},
		},
	}); err != nil {
		return nil, err
	}
	for informer, object := range map[*cache.Informer]client.Object{
		&g.Shoots: &gardencorev1beta1.Shoot{}, &g.Seeds: &gardencorev1beta1.Seed{},
		&g.Installations: &gardencorev1beta1.ControllerInstallation{}, new(cache.Informer): &gardencorev1beta1.ControllerRegistration{},
	} {
		if *informer, err = g.cache.GetInformer(ctx, object); err != nil {
			return nil, err
		}
	}
	return g, g.cache.IndexField(ctx, &gardencorev1beta1.ControllerInstallation{}, core.SeedRefName, func(client.Object) []string { return []string{seedName} })
}

// Start fills the cache, and keeps asking whether the garden is there: a cache does not say when it has lost touch.
func (g *Garden) Start(ctx context.Context) error {
	go g.probe(ctx)
	return g.cache.Start(ctx)
}

func (g *Garden) probe(ctx context.Context) {
	late := time.AfterFunc(startGrace, func() { g.report(errNotSynced) })
	synced := g.cache.WaitForCacheSync(ctx)
	late.Stop()
	if !synced {
		return
	}
	g.mutex.Lock()
	g.synced = true
	g.mutex.Unlock()
	g.report(nil)

	answered := time.Now()
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, Timeout)
		defer cancel()
		if err := g.Live.Get(ctx, client.ObjectKey{Name: g.seedName}, &gardencorev1beta1.Seed{}); err == nil {
			answered = time.Now()
			g.report(nil)
		} else if time.Since(answered) > stalePolls*g.period {
			g.report(source.Explain(err))
		}
	}, g.period, 0.1, true)
}

func (g *Garden) report(stale error) {
	g.mutex.Lock()
	news := (stale == nil) != (g.stale == nil) || snapshot.Pending(g.stale)
	if news {
		g.stale = stale
	}
	listeners := g.listeners
	g.mutex.Unlock()
	if !news {
		return
	}
	logf.Log.WithName("garden").Info("The view of the garden has changed", "stale", stale)
	for _, listener := range listeners {
		listener()
	}
}

// OnChange has the function called whenever the view becomes stale or fresh.
func (g *Garden) OnChange(listener func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.listeners = append(g.listeners, listener)
}

// Stale returns why the view may be out of date, or nil.
func (g *Garden) Stale() error {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return g.stale
}

func (g *Garden) unfilled() error {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	if g.synced {
		return nil
	}
	return g.stale
}

// Get implements client.Reader.
func (g *Garden) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := g.unfilled(); err != nil {
		return err
	}
	return g.cache.Get(ctx, key, object, options...)
}

// List implements client.Reader.
func (g *Garden) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if err := g.unfilled(); err != nil {
		return err
	}
	return g.cache.List(ctx, list, options...)
}
