package garden

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var secretKind = corev1.SchemeGroupVersion.WithKind("Secret")

// Mutes follows the metadata of the one Secret that has the seed's mutes. It has a cache and a guard of its own, so that the rest
// of the garden stays in view if that Secret may not be read.
type Mutes struct {
	watchguard.Background
	// Informer is for the controller that watches the Secret.
	Informer cache.Informer
	key      client.ObjectKey
}

func (m *Mutes) setUp(ctx context.Context, garden *rest.Config, options cache.Options, seed string, period time.Duration) (err error) {
	m.key, m.Grace = config.MutesSecret(seed), startGrace
	m.Guard = &watchguard.Guard{Period: period, Log: logf.Log.WithName("garden").WithName("mutes")}
	options.NewInformer = m.Guard.Informers(toolscache.NewSharedIndexInformer)
	options.DefaultNamespaces = map[string]cache.Config{
		m.key.Namespace: {FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, m.key.Name)},
	}
	if m.Cache, err = cache.New(garden, options); err == nil {
		m.Informer, err = m.Cache.GetInformer(ctx, secretMetadata())
	}
	return err
}

// Read never blocks. A Secret that does not exist has no annotations.
func (m *Mutes) Read(ctx context.Context) snapshot.Part[metav1.ObjectMeta] {
	secret, err := secretMetadata(), m.Unfilled()
	if err == nil {
		err = cmp.Or(client.IgnoreNotFound(m.Cache.Get(ctx, m.key, secret, client.UnsafeDisableDeepCopy)), m.Guard.Stale())
	}
	return snapshot.Part[metav1.ObjectMeta]{Value: secret.ObjectMeta, Err: err}
}

func secretMetadata() *metav1.PartialObjectMetadata {
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(secretKind)
	return secret
}
