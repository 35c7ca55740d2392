// Package garden is our view of the garden cluster. Nothing waits for the garden: while it is down the controllers go on, and are
// told that the view is stale. The package reads only what Gardener's seed authorizer grants an extension.
package garden

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
)

const (
	// Timeout bounds one request.
	Timeout = 10 * time.Second
	// startGrace is how long verdicts wait for the first view, before they are made without one.
	startGrace = 20 * time.Second
)

// Garden is a client.Reader that answers from a cache, and never blocks. Once filled it goes on answering while it is
// stale, because an old Shoot is better than none: callers ask Stale whether they may act on it.
type Garden struct {
	client.Reader
	watchguard.Background
	// Live is a client without a cache.
	Live client.Client
	// Shoots, Seeds and Installations are the cache's informers, for controllers that watch these kinds.
	Shoots, Seeds, Installations cache.Informer
	// Mutes is started by itself.
	Mutes Mutes
}

// New returns a Garden that is empty until it is started. It makes no request.
func New(ctx context.Context, config *rest.Config, seedName string, period time.Duration) (*Garden, error) {
	// The mapper is filled by hand, because discovery would need the garden to be up.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Event"), meta.RESTScopeNamespace)
	mapper.Add(secretKind, meta.RESTScopeNamespace)
	for _, kind := range seed.GardenKinds {
		mapper.Add(kind.GVK, lo.Ternary(kind.ClusterWide, meta.RESTScopeRoot, meta.RESTScopeNamespace))
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("setting up the transport: %w", err)
	}
	g := &Garden{Background: watchguard.Background{Guard: &watchguard.Guard{Period: period, Log: logf.Log.WithName("garden")}, Grace: startGrace}}
	g.Reader = observe.Router(func(runtime.Object) (client.Reader, error) { return g.Cache, g.Unfilled() })
	if g.Live, err = client.New(config, client.Options{HTTPClient: httpClient, Scheme: observe.Scheme, Mapper: mapper}); err != nil {
		return nil, fmt.Errorf("setting up the client: %w", err)
	}
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{v1beta1constants.LabelPrefixSeedName + seedName: "true"})}
	options := cache.Options{
		HTTPClient: httpClient, Scheme: observe.Scheme, Mapper: mapper, ReaderFailOnMissingInformer: true, DefaultTransform: seed.Transform,
	}
	if err := g.Mutes.setUp(ctx, config, options, seedName, period); err != nil {
		return nil, fmt.Errorf("setting up the cache of mutes: %w", err)
	}
	options.NewInformer = g.Guard.Informers(toolscache.NewSharedIndexInformer)
	options.ByObject = map[client.Object]cache.ByObject{
		&gardencorev1beta1.Shoot{}:                  ours,
		&gardencorev1beta1.Seed{}:                   ours,
		&gardencorev1beta1.ControllerInstallation{}: {Field: fields.OneTermEqualSelector(core.SeedRefName, seedName)},
	}
	if g.Cache, err = cache.New(config, options); err != nil {
		return nil, fmt.Errorf("setting up the cache: %w", err)
	}
	informers := map[string]cache.Informer{}
	for _, kind := range seed.GardenKinds {
		if informers[kind.GVK.Kind], err = g.Cache.GetInformerForKind(ctx, kind.GVK); err != nil {
			return nil, fmt.Errorf("setting up the informer for %s: %w", kind.GVK.Kind, err)
		}
	}
	g.Shoots, g.Seeds, g.Installations = informers["Shoot"], informers["Seed"], informers["ControllerInstallation"]
	return g, g.Cache.IndexField(ctx, &gardencorev1beta1.ControllerInstallation{}, core.SeedRefName, func(client.Object) []string { return []string{seedName} })
}

// Stale returns why the view may be out of date, or nil. During the first 20 seconds that can be snapshot.ErrPending.
func (g *Garden) Stale() error {
	return cmp.Or(g.Unfilled(), g.Guard.Stale())
}
