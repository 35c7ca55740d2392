package care

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// keepPauses saves the pause requests of the ShootHealth, which may be nil, and restores them if it was deleted. It reports
// whether a verdict may be written: a new ShootHealth gets none before its pauses are restored, because a verdict allows repairs
// to start.
func (r *reconciler) keepPauses(ctx context.Context, namespace string, health *v1alpha1.ShootHealth) (bool, error) {
	restored, err := r.memory.Of(namespace).pauses.Sync(ctx, r.Seed, namespace, health)
	switch {
	case err == nil:
		return !restored, nil
	case health == nil || len(health.Status.Conditions) == 0:
		return false, fmt.Errorf("looking for pause requests of an earlier ShootHealth: %w", err)
	}
	logf.FromContext(ctx).Error(err, "Could not save a copy of the pause requests; the next evaluation tries again")
	return true, nil
}

// keepCachedPauses saves a new pause request at once, also while the shoot's evaluation is delayed.
func (r *reconciler) keepCachedPauses(ctx context.Context, namespace string) error {
	health := &v1alpha1.ShootHealth{}
	if err := r.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health, client.UnsafeDisableDeepCopy); err != nil {
		return client.IgnoreNotFound(err)
	}
	_, err := r.keepPauses(ctx, namespace, health)
	return err
}
