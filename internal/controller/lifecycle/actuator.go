package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/node/step"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/publish"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	shootTimeout   = 20 * time.Second
	removalTimeout = time.Minute
)

type actuator struct {
	*scope.Scope
	granter *granter
}

// Reconcile waits for nothing and does not look at the CareConfig's validity, because the Shoot's flow waits for it.
func (a *actuator) Reconcile(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	// The access controller may be a moment ahead of us, and gardener-resource-manager writes the same objects.
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return a.granter.grant(ctx, extension.Namespace, true) })
}

// Delete removes everything of ours. In a sleeping shoot, gardener-resource-manager finishes that when it wakes.
func (a *actuator) Delete(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	if err := a.withdraw(ctx, s); err != nil {
		return fmt.Errorf("removing our conditions from the Shoot: %w", err)
	}
	if !s.Hibernated() {
		if err := a.cleanShoot(ctx, log, s); err != nil {
			return fmt.Errorf("taking back open repairs in the shoot: %w", err)
		}
	}
	if err := a.release(ctx, s.Namespace); err != nil || s.Hibernated() {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, removalTimeout)
	defer cancel()
	return managedresources.WaitUntilDeleted(ctx, a.Seed, s.Namespace, snapshot.AccessResourceName)
}

// ForceDelete is for a shoot that may never answer again, and whose Shoot is about to go.
func (a *actuator) ForceDelete(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	if err := a.withdraw(ctx, s); err != nil {
		log.Error(err, "Could not remove our conditions from the Shoot")
	}
	// With nothing to delete in the shoot, gardener-resource-manager lets the ManagedResource go without reaching it.
	if err := managedresources.SetKeepObjects(ctx, a.Seed, s.Namespace, snapshot.AccessResourceName, true); err != nil {
		return err
	}
	return a.release(ctx, s.Namespace)
}

// stop waits until our controllers have left the shoot, and returns what they left.
func (a *actuator) stop(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	if err := wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) { return a.Quiet(ctx, namespace) }); err != nil {
		return nil, fmt.Errorf("waiting for running reconciliations: %w", err)
	}
	a.Shoots.Drop(namespace)
	collector := a.Cached()
	collector.Seed = a.Seed
	s, err := collector.CollectForAccess(ctx, namespace)
	if err != nil {
		return nil, err
	}
	return s, s.Repairs.Err
}

func (a *actuator) withdraw(ctx context.Context, s *snapshot.Snapshot) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return publish.Withdraw(ctx, a.Garden.Live, s) })
}

// cleanShoot keeps trying only while it is worth it: a repair is open, and we still have a way in.
func (a *actuator) cleanShoot(ctx context.Context, log logr.Logger, s *snapshot.Snapshot) error {
	if len(s.Repairs.Value) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, shootTimeout)
	defer cancel()
	connection, closeIt, err := a.Shoots.Open(ctx, s.Namespace)
	defer closeIt()
	if err == nil {
		wants := source.WantsOf(s, a.Resolver.Resolve(s))
		wants = source.Wants{Nodes: wants.Nodes, Remediators: wants.Remediators, Templates: wants.Templates}
		inside := source.Shoot{Reader: connection, Clock: a.Clock}.ReadAll(ctx, wants, snapshot.Part[snapshot.Healthz]{})
		err = step.Clusters{Shoot: connection}.CleanUpAll(ctx, inside)
	}
	if open := slices.ContainsFunc(s.Repairs.Value, func(r *v1alpha1.NodeRemediation) bool { return !r.Finished() }); err != nil && (!open || shootcache.NoAccess(err)) {
		log.Info("Could not look for leftovers of repairs in the shoot", "error", err.Error())
		return nil
	}
	return err
}

// release removes our access and our records. ShootHealth goes before the repairs, which is what Migrate relies on.
func (a *actuator) release(ctx context.Context, namespace string) error {
	if err := a.granter.revoke(ctx, namespace); err != nil {
		return err
	}
	if err := a.Seed.Delete(ctx, &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}); client.IgnoreNotFound(err) != nil {
		return err
	}
	return a.Seed.DeleteAllOf(ctx, &v1alpha1.NodeRemediation{}, client.InNamespace(namespace))
}
