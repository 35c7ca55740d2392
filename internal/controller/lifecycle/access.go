package lifecycle

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/access"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// granter keeps our token's Secret, and the ManagedResource with its rights.
type granter struct {
	*scope.Scope
	memory scope.Memory[grant]
	// compressing is held while manifests are compressed, which takes 10 MiB however small they are.
	compressing sync.Mutex
}

type grant struct {
	// Mutex is there because both the actuator and the controller grant.
	sync.Mutex
	// rejectedAt is since when the shoot has had no use for our token.
	rejectedAt time.Time
}

func (g *granter) Forget(namespace string) { g.memory.Forget(namespace) }

func (g *granter) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	if err := g.grant(ctx, namespace, false); err != nil {
		return 0, err
	}
	return g.renewToken(ctx, namespace)
}

// grant writes only if the rights have changed, unless it is to repair whatever may have been tampered with.
func (g *granter) grant(ctx context.Context, namespace string, always bool) error {
	lock := g.memory.Of(namespace)
	lock.Lock()
	defer lock.Unlock()
	s, err := g.Cached().CollectForAccess(ctx, namespace)
	if err != nil {
		return err
	}
	if snapshot.Pending(s.Garden.Err) && !always {
		// The garden's Shoot can narrow the rights, so they would change twice.
		return nil
	}
	wants := source.WantsOf(s, g.Resolver.Resolve(s))
	objects := access.Objects(wants, g.Shoots.Get(namespace).Established().Resource)
	encoded, err := json.Marshal(objects)
	if err != nil {
		return err
	}
	stamp := access.Stamp(wants, encoded)

	existing := &resourcesv1alpha1.ManagedResource{}
	if err := g.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: snapshot.AccessResourceName}, existing); client.IgnoreNotFound(err) != nil {
		return err
	}
	if existing.Annotations[source.AnnotationAccess] == stamp && !always {
		return nil
	}
	if always || existing.Name == "" {
		if err := accessSecret(namespace).Reconcile(ctx, g.Seed); err != nil {
			return err
		}
	}
	manifests, err := g.compress(objects)
	if err != nil {
		return err
	}
	secretName, secret := managedresources.NewSecret(g.Seed, namespace, snapshot.AccessResourceName, manifests, true)
	if err := secret.Reconcile(ctx); err != nil {
		return err
	}
	return managedresources.NewForShoot(g.Seed, namespace, snapshot.AccessResourceName, v1alpha1.ExtensionType, false).
		WithSecretRef(secretName).WithAnnotations(map[string]string{source.AnnotationAccess: stamp}).Reconcile(ctx)
}

func (g *granter) compress(objects []client.Object) (map[string][]byte, error) {
	g.compressing.Lock()
	defer g.compressing.Unlock()
	return managedresources.NewRegistry(kubernetes.ShootScheme, kubernetes.ShootCodec, kubernetes.ShootSerializer).AddAllAndSerialize(objects...)
}

// renewToken asks for a new token if ours has been useless for a while, as after its ServiceAccount was deleted.
// gardener-resource-manager would not look at it again for hours.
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
		return 0, err
	} else if err == nil && !g.Shoots.Get(namespace).Uses(string(secret.Secret.Data[resourcesv1alpha1.DataKeyToken])) {
		// Another token is on its way, or has not been tried yet.
		return g.Config.SyncPeriod.Duration, nil
	}
	logf.FromContext(ctx).Info("Asking for a new token, because the shoot rejects ours or its Secret is gone")
	if err := g.Seed.Delete(ctx, secret.Secret); client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	return g.Config.SyncPeriod.Duration, accessSecret(namespace).Reconcile(ctx, g.Seed)
}

// revoke deletes the token first, or gardener-resource-manager would bring its ServiceAccount back.
func (g *granter) revoke(ctx context.Context, namespace string) error {
	g.Forget(namespace)
	if err := g.Seed.Delete(ctx, accessSecret(namespace).Secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	return managedresources.DeleteForShoot(ctx, g.Seed, namespace, snapshot.AccessResourceName)
}

func accessSecret(namespace string) *gardenerutils.AccessSecret {
	return gardenerutils.NewShootAccessSecret(v1alpha1.ExtensionType, namespace)
}
