package scope

import (
	"context"
	"fmt"
	"slices"
	"sync"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Finalizer is what Gardener's library puts on our Extensions.
const Finalizer = "extensions.gardener.cloud/" + v1alpha1.ExtensionType

// gate decides which shoots the controllers may work on, and tracks the reconciliations under way. The zero value is ready.
type gate struct {
	mutex sync.Mutex
	// busy counts the reconciliations under way in each namespace.
	busy map[string]int
	// admitted has the namespaces of the shoots in our care.
	admitted sets.Set[string]
}

// enter reports whether a reconciliation may go ahead. The caller must call leave in any case.
func (g *gate) enter(ctx context.Context, cache client.Reader, namespace string) (bool, error) {
	// The count goes up before the Extension is read. Otherwise Quiet could report true in between.
	g.mutex.Lock()
	if g.busy == nil {
		g.busy, g.admitted = map[string]int{}, sets.New[string]()
	}
	g.busy[namespace]++
	g.mutex.Unlock()

	extension, err := seed.OwnExtension(ctx, cache, namespace)
	if err != nil {
		return false, fmt.Errorf("reading our Extension: %w", err)
	}
	admit := active(extension) && !seed.SelfHosted(ctx, cache, namespace)
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if admit {
		g.admitted.Insert(namespace)
	} else {
		g.admitted.Delete(namespace)
	}
	return admit, nil
}

func (g *gate) leave(namespace string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.busy[namespace]--; g.busy[namespace] == 0 {
		delete(g.busy, namespace)
	}
}

func (g *gate) namespaces() []string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.admitted.UnsortedList()
}

// Quiet reports whether no controller works in the namespace, and none will start to. Clean-up waits until Quiet is true, or a
// controller could write again what has just been removed.
func (s *Scope) Quiet(ctx context.Context, namespace string) (bool, error) {
	extension, err := seed.OwnExtension(ctx, s.Cache, namespace)
	s.gate.mutex.Lock()
	defer s.gate.mutex.Unlock()
	return err == nil && !active(extension) && s.gate.busy[namespace] == 0, err
}

// active reports whether the shoot is in our care: its Extension has our finalizer, and is neither being
// deleted nor being moved between seeds.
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
