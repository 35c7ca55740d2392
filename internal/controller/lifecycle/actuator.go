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
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/noderepair/step"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/publish"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	shootTimeout   = 20 * time.Second
	removalTimeout = time.Minute
)

type actuator struct {
	*scope.Scope
	granter   *granter
	histories *history.Recorder
}

// Reconcile grants us access to the shoot. The Shoot's reconciliation waits for this call, so it does not wait for the access to
// work, and does not fail for an invalid CareConfig.
func (a *actuator) Reconcile(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	// Retry on conflicts: our access controller and gardener-resource-manager write the same objects.
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return a.granter.grant(ctx, extension.Namespace, true) })
}

// Delete removes everything of ours, except the pauses and recent repairs, which must still apply if the extension is switched on
// again. In a hibernated shoot, gardener-resource-manager removes our objects after the wake-up.
func (a *actuator) Delete(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	// The history is closed first, because the steps below may be stuck for long.
	unclosed := a.histories.Close(ctx, s.Namespace, ptr.Deref(extension.DeletionTimestamp, metav1.NewTime(a.Clock.Now())).Time)
	if err := a.withdraw(ctx, s); err != nil {
		return fmt.Errorf("removing our conditions from the Shoot: %w", err)
	}
	if !s.Hibernated() {
		if err := a.cleanShoot(ctx, log, s); err != nil {
			return fmt.Errorf("taking back open repairs in the shoot: %w", err)
		}
	}
	if s.Shoot.DeletionTimestamp == nil {
		if err := retain.Keep(ctx, a.Seed, s.Namespace, s.Health, s.Repairs.Value, a.Clock.Now()); err != nil {
			return fmt.Errorf("keeping the pause requests and the last hour's repairs: %w", err)
		}
	}
	// A deleted Shoot's history goes with its namespace, and must not hold that up.
	if unclosed != nil && s.Shoot.DeletionTimestamp == nil {
		return fmt.Errorf("ending the open incidents: %w", unclosed)
	}
	if err := a.release(ctx, s.Namespace); err != nil || s.Hibernated() {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, removalTimeout)
	defer cancel()
	return managedresources.WaitUntilDeleted(ctx, a.Seed, s.Namespace, snapshot.AccessResourceName)
}

// ForceDelete removes our objects without contacting the shoot, which may never answer again and whose Shoot is being deleted.
func (a *actuator) ForceDelete(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	if err := a.withdraw(ctx, s); err != nil {
		log.Error(err, "Could not remove our conditions from the Shoot")
	}
	// If the ManagedResource keeps its objects, gardener-resource-manager can delete it without reaching the shoot.
	return a.releaseSeedOnly(ctx, s.Namespace)
}

// stop waits until none of our controllers works on the shoot any more, and then reads its records from the API server.
func (a *actuator) stop(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	if err := wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) { return a.Quiet(ctx, namespace) }); err != nil {
		return nil, fmt.Errorf("waiting for running reconciliations: %w", err)
	}
	a.Shoots.Drop(namespace)
	collector := a.granter.cached
	collector.Seed = a.Seed
	s, err := collector.Collect(ctx, namespace, seed.ForAccess)
	if err != nil {
		return nil, err
	}
	return s, s.Repairs.Err
}

func (a *actuator) withdraw(ctx context.Context, s *snapshot.Snapshot) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error { return publish.Withdraw(ctx, a.Garden.Live, s) })
}

// cleanShoot removes what repairs have left in the shoot. It fails, and so is tried again, only if a repair is open and
// our token still works.
func (a *actuator) cleanShoot(ctx context.Context, log logr.Logger, s *snapshot.Snapshot) error {
	if len(s.Repairs.Value) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, shootTimeout)
	defer cancel()
	connection, closeIt, err := a.Shoots.Open(ctx, s.Namespace)
	defer closeIt()
	if err == nil {
		wants := shoot.WantsOf(s, a.Resolver.Resolve(s))
		wants = shoot.Wants{Nodes: wants.Nodes, Remediators: wants.Remediators, Templates: wants.Templates}
		inside := shoot.Reader{Cluster: connection, Clock: a.Clock}.ReadAll(ctx, wants, snapshot.Part[snapshot.Healthz]{})
		err = step.Clusters{Shoot: connection}.CleanUpAll(ctx, inside)
	}
	if open := slices.ContainsFunc(s.Repairs.Value, func(r *v1alpha1.NodeRemediation) bool { return !r.Finished() }); err != nil && (!open || shootcache.NoAccess(err)) {
		log.Info("Could not look for leftovers of repairs in the shoot", "error", err.Error())
		return nil
	}
	return err
}

// release removes our access and our records. ShootHealth goes first: Migrate takes its absence to mean that the records
// have been saved.
func (a *actuator) release(ctx context.Context, namespace string) error {
	if err := a.granter.revoke(ctx, namespace); err != nil {
		return err
	}
	if err := a.Seed.Delete(ctx, &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the ShootHealth: %w", err)
	}
	err := a.Seed.DeleteAllOf(ctx, &v1alpha1.NodeRemediation{}, client.InNamespace(namespace))
	return observe.Wrap(err, "deleting the NodeRemediations")
}

// releaseSeedOnly does what release does, but leaves our ServiceAccount and roles in the shoot.
func (a *actuator) releaseSeedOnly(ctx context.Context, namespace string) error {
	if err := managedresources.SetKeepObjects(ctx, a.Seed, namespace, snapshot.AccessResourceName, true); err != nil {
		return fmt.Errorf("telling our ManagedResource to keep its objects: %w", err)
	}
	return a.release(ctx, namespace)
}
