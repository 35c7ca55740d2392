package lifecycle

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// handoverPeriod is how often the history of a migrating shoot is read. ShootHistories are not watched.
const handoverPeriod = 5 * time.Second

// handover keeps the Extension's status.state current from the moment at which a migration begins. gardenlet saves the ShootState
// without waiting for Extensions, whatever lifecycle their registration names, so what Migrate writes can come too late.
// At other times there is no state, because it is large and every extension of the seed caches our Extension.
type handover struct {
	*scope.Scope
	cached    seed.Collector
	histories *history.Recorder
	// saved is a digest of what the state was last made from.
	saved pacing.Memory[[sha256.Size]byte]
}

func addHandover(mgr manager.Manager, s *scope.Scope, histories *history.Recorder) error {
	return s.Add(mgr, scope.Controller{
		Name: "handover", Workers: 4,
		Watches: []client.Object{&extensionsv1alpha1.Cluster{}, &v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}},
	}, &handover{Scope: s, cached: s.Cached(), histories: histories})
}

// Reconcile implements scope.Reconciler.
func (h *handover) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, err := h.cached.Collect(ctx, namespace, seed.ForIdentity)
	if err != nil || s.Extension == nil {
		return 0, err
	}
	switch operation := s.Extension.Status.LastOperation; {
	case operation != nil && operation.Type == gardencorev1beta1.LastOperationTypeRestore && operation.State != gardencorev1beta1.LastOperationStateSucceeded:
		// The state is the previous seed's, and has yet to be restored.
		return 0, nil
	case s.Migrating():
		return handoverPeriod, h.save(ctx, namespace)
	case s.Extension.Status.State != nil && s.Garden.Err == nil:
		// The migration was called off. The state would grow old, and a later one could take it along.
		return 0, setState(ctx, h.Seed, s.Extension.DeepCopy(), nil, client.MergeFromWithOptimisticLock{})
	}
	return 0, nil
}

// save writes the state if a record has changed.
func (h *handover) save(ctx context.Context, namespace string) error {
	s, err := h.cached.Collect(ctx, namespace, seed.ForAccess)
	if err != nil || s.Extension == nil {
		return err
	}
	stored := &v1alpha1.ShootHistory{}
	err = h.Seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, stored)
	if err := errors.Join(client.IgnoreNotFound(err), s.Repairs.Err); err != nil {
		return fmt.Errorf("reading the records: %w", err)
	}
	// The digest takes the history as it is stored. Summed up to the present, it would differ every second.
	current := stateOf(s)
	current.History = stored.Status
	encoded, err := json.Marshal(current)
	if err != nil {
		return fmt.Errorf("encoding status.state: %w", err)
	}
	digest, saved := sha256.Sum256(encoded), h.saved.Of(namespace)
	if digest == *saved && s.Extension.Status.State != nil {
		return nil
	}
	if current.History, err = h.histories.Preview(ctx, namespace); err != nil {
		return fmt.Errorf("saving the history: %w", err)
	}
	// The patch names only what differs from the cached state, so that must be current.
	if err := setState(ctx, h.Seed, s.Extension.DeepCopy(), &current, client.MergeFromWithOptimisticLock{}); err != nil {
		return err
	}
	*saved = digest
	return nil
}

// Forget implements scope.Reconciler.
func (h *handover) Forget(namespace string) { h.saved.Forget(namespace) }
