package lifecycle

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/access"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// granter maintains the Secret with our token for a shoot, and the ManagedResource with that token's rights.
type granter struct {
	*scope.Scope
	cached seed.Collector
	memory pacing.Memory[grant]
	// compressing lets only one set of manifests be compressed at a time, because each compression takes 10 MiB however small the
	// input is.
	compressing sync.Mutex
}

type grant struct {
	// Mutex keeps the actuator and the access controller from granting at the same time.
	sync.Mutex
	// rejectedAt is when the shoot began to reject our token, or when we last asked for a new one.
	rejectedAt time.Time
}

func (g *granter) Forget(namespace string) { g.memory.Forget(namespace) }

func (g *granter) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	if err := g.grant(ctx, namespace, false); err != nil {
		return 0, err
	}
	return g.renewToken(ctx, namespace)
}

// grant brings the token's Secret and the ManagedResource up to date. It writes only if the rights have changed, unless
// always is set: that also restores what someone has edited by hand.
func (g *granter) grant(ctx context.Context, namespace string, always bool) error {
	lock := g.memory.Of(namespace)
	lock.Lock()
	defer lock.Unlock()
	s, err := g.cached.Collect(ctx, namespace, seed.ForAccess)
	if err != nil {
		return err
	}
	if s.SelfHosted() {
		return g.leaveAlone(ctx, s)
	}
	if snapshot.Pending(s.Garden.Err) && !always {
		// Wait for the garden's Shoot. Its CareConfig can narrow the rights, which would otherwise be changed twice.
		return nil
	}
	if err := cmp.Or(s.Repairs.Err, s.OSConfigSecrets.Err); err != nil {
		// With some inputs unread, we would grant ourselves too few rights.
		return fmt.Errorf("working out our rights in the shoot: %w", err)
	}
	wants := shoot.WantsOf(s, g.Resolver.Resolve(s))
	objects := access.Objects(wants, g.Shoots.Get(namespace).Established().Resource)
	encoded, err := json.Marshal(objects)
	if err != nil {
		return fmt.Errorf("encoding our rights: %w", err)
	}
	stamp := access.Stamp(wants, encoded)

	existing := &resourcesv1alpha1.ManagedResource{}
	if err := g.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: snapshot.AccessResourceName}, existing); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading our ManagedResource: %w", err)
	}
	if existing.Annotations[seed.AnnotationAccess] == stamp && !always {
		return nil
	}
	logf.FromContext(ctx).V(1).Info("Writing our rights in the shoot", "changed", existing.Annotations[seed.AnnotationAccess] != stamp)
	if always || existing.Name == "" {
		if err := g.requestToken(ctx, namespace); err != nil {
			return err
		}
	}
	manifests, err := g.compress(objects)
	if err != nil {
		return fmt.Errorf("serializing our rights: %w", err)
	}
	secretName, secret := managedresources.NewSecret(g.Seed, namespace, snapshot.AccessResourceName, manifests, true)
	if err := secret.Reconcile(ctx); err != nil {
		return fmt.Errorf("writing the Secret of our ManagedResource: %w", err)
	}
	if err := managedresources.NewForShoot(g.Seed, namespace, snapshot.AccessResourceName, v1alpha1.ExtensionType, false).
		WithSecretRef(secretName).WithAnnotations(map[string]string{seed.AnnotationAccess: stamp}).Reconcile(ctx); err != nil {
		return fmt.Errorf("writing our ManagedResource: %w", err)
	}
	return nil
}

func (g *granter) compress(objects []client.Object) (map[string][]byte, error) {
	g.compressing.Lock()
	defer g.compressing.Unlock()
	return managedresources.NewRegistry(kubernetes.ShootScheme, kubernetes.ShootCodec, kubernetes.ShootSerializer).AddAllAndSerialize(objects...)
}

// renewToken asks for a new token once the shoot has rejected ours for a sync period, as after its ServiceAccount was
// deleted. gardener-resource-manager would not renew it by itself for hours.
func (g *granter) renewToken(ctx context.Context, namespace string) (time.Duration, error) {
	state, now := g.memory.Of(namespace), g.Clock.Now()
	if !g.Shoots.Get(namespace).NeedsToken() {
		state.rejectedAt = time.Time{}
		return 0, nil
	}
	if state.rejectedAt.IsZero() {
		state.rejectedAt = now
	}
	if wait := state.rejectedAt.Add(g.Config.SyncPeriod.Duration).Sub(now); wait > 0 {
		return wait, nil
	}
	state.rejectedAt = now
	secret := accessSecret(namespace)
	if err := g.Seed.Get(ctx, client.ObjectKeyFromObject(secret.Secret), secret.Secret); client.IgnoreNotFound(err) != nil {
		return 0, fmt.Errorf("reading the Secret with our token: %w", err)
	} else if err == nil && !g.Shoots.Get(namespace).Uses(string(secret.Secret.Data[resourcesv1alpha1.DataKeyToken])) {
		// The Secret does not hold the rejected token: a new one has been requested, or has not been tried yet.
		return g.Config.SyncPeriod.Duration, nil
	}
	logf.FromContext(ctx).Info("Asking for a new token, because the shoot rejects ours or its Secret is gone")
	if err := g.deleteToken(ctx, namespace); err != nil {
		return 0, err
	}
	return g.Config.SyncPeriod.Duration, g.requestToken(ctx, namespace)
}

// requestToken creates the Secret that gardener-resource-manager fills with a token.
func (g *granter) requestToken(ctx context.Context, namespace string) error {
	return observe.Wrap(accessSecret(namespace).Reconcile(ctx, g.Seed), "writing the Secret for our token")
}

func (g *granter) deleteToken(ctx context.Context, namespace string) error {
	err := g.Seed.Delete(ctx, accessSecret(namespace).Secret)
	return observe.Wrap(client.IgnoreNotFound(err), "deleting the Secret with our token")
}

// revoke removes our access to the shoot. It deletes the token's Secret first, or gardener-resource-manager would create the
// ServiceAccount again.
func (g *granter) revoke(ctx context.Context, namespace string) error {
	g.Forget(namespace)
	if err := g.deleteToken(ctx, namespace); err != nil {
		return err
	}
	err := managedresources.DeleteForShoot(ctx, g.Seed, namespace, snapshot.AccessResourceName)
	return observe.Wrap(err, "deleting our ManagedResource")
}

func accessSecret(namespace string) *gardenerutils.AccessSecret {
	return gardenerutils.NewShootAccessSecret(v1alpha1.ExtensionType, namespace)
}
