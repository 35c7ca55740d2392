// Package scope is what the controllers share: which shoots they may work on, where they read, and what wakes them.
// It writes nothing.
package scope

import (
	"context"
	"slices"
	"sync"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Finalizer is what Gardener's library puts on our Extensions.
const Finalizer = "extensions.gardener.cloud/" + v1alpha1.ExtensionType

// Scope is one seed.
type Scope struct {
	// Cache reads the seed's projections. Seed reads live, and writes.
	Cache    client.Reader
	Seed     client.Client
	Garden   *garden.Garden
	Shoots   *shootcache.Cache
	Config   *settings.Operator
	Resolver *settings.Resolver
	Clock    clock.PassiveClock

	mutex sync.Mutex
	// busy counts the reconciliations under way in each namespace.
	busy map[string]int
}

// Cached returns the collector that never waits.
func (s *Scope) Cached() source.Collector {
	return source.Collector{Seed: s.Cache, Garden: s.Garden, GardenStale: s.Garden.Stale}
}

// enter admits a reconciliation if the namespace's Extension is active. The caller must call leave in any case.
func (s *Scope) enter(ctx context.Context, namespace string) (bool, error) {
	s.mutex.Lock()
	if s.busy == nil {
		s.busy = map[string]int{}
	}
	s.busy[namespace]++
	s.mutex.Unlock()
	extension, err := source.OwnExtension(ctx, s.Cache, namespace)
	return active(extension), err
}

func (s *Scope) leave(namespace string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.busy[namespace]--; s.busy[namespace] == 0 {
		delete(s.busy, namespace)
	}
}

// Quiet reports whether no controller works in the namespace, nor will again. Only then does what is cleaned up stay so.
func (s *Scope) Quiet(ctx context.Context, namespace string) (bool, error) {
	extension, err := source.OwnExtension(ctx, s.Cache, namespace)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return err == nil && !active(extension) && s.busy[namespace] == 0, err
}

// active reports whether the shoot is in our care: its Extension has been taken on, and is neither leaving nor arriving.
func active(extension *extensionsv1alpha1.Extension) bool {
	if extension == nil || extension.DeletionTimestamp != nil || !slices.Contains(extension.Finalizers, Finalizer) {
		return false
	}
	switch extension.Annotations[v1beta1constants.GardenerOperation] {
	case v1beta1constants.GardenerOperationMigrate, v1beta1constants.GardenerOperationRestore, v1beta1constants.GardenerOperationWaitForState:
		return false
	}
	last := extension.Status.LastOperation
	return last == nil || last.Type != gardencorev1beta1.LastOperationTypeMigrate
}
