// Package seed reads the part of a snapshot that lies outside the shoot: the objects of its control plane in the seed,
// and the garden's Shoot and Seed. It works on any client.Reader, so caches, live clusters and files give the same answer.
package seed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var errNoName = errors.New("it has no name")

// Collector reads the seed's and the garden's part of a snapshot.
type Collector struct {
	Seed client.Reader
	// Garden is nil if the user leaves the garden out.
	Garden client.Reader
	// GardenStale, if set, returns why what Garden answers may be out of date.
	GardenStale func() error
	// GardenMutes, if set, returns the snapshot's Garden.Mutes.
	GardenMutes func(context.Context) snapshot.Part[metav1.ObjectMeta]
	// SeenSince, if set, returns the snapshot's field of that name.
	SeenSince func(context.Context, *snapshot.Snapshot) time.Time
}

// Collect reads what the purpose needs, and nothing inside the shoot. It fails only if the shoot cannot be identified. Any other
// part that cannot be read carries its own error, and one that the purpose does not need carries snapshot.ErrNotCollected.
func (c Collector) Collect(ctx context.Context, namespace string, purpose Purpose) (*snapshot.Snapshot, error) {
	s, err := c.readIdentity(ctx, namespace)
	if err != nil {
		return nil, err
	}
	for i := range Kinds {
		switch kind := &Kinds[i]; {
		case kind.fill == nil:
		case kind.NeededFor <= purpose:
			kind.fill(ctx, c.Seed, s)
		default:
			*kind.err(s) = snapshot.ErrNotCollected
		}
	}
	s.OSConfigSecrets.Err, s.Reports.Err, s.Inside = snapshot.ErrNotCollected, snapshot.ErrNotCollected, snapshot.Unread(snapshot.ErrNotCollected)
	if purpose >= ForAccess {
		s.OSConfigSecrets = observe.Part(c.osConfigSecrets(ctx, namespace))
	}
	if purpose >= ForRepair && c.SeenSince != nil {
		s.SeenSince = c.SeenSince(ctx, s)
	}
	if purpose >= ForConditions {
		s.Reports = observe.Part(c.reports(ctx, s))
	}
	return s, nil
}

func (c Collector) readIdentity(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	cluster := &extensionsv1alpha1.Cluster{}
	if err := c.Seed.Get(ctx, client.ObjectKey{Name: namespace}, cluster, shared); err != nil {
		return nil, fmt.Errorf("reading Cluster %q: %w", namespace, err)
	}
	s := &snapshot.Snapshot{Namespace: namespace}
	var err error
	if s.Shoot, err = embedded[gardencorev1beta1.Shoot](&cluster.Spec.Shoot); err != nil || s.Shoot.Name == "" {
		return nil, fmt.Errorf("spec.shoot of Cluster %q is not a Shoot: %w", namespace, cmp.Or(err, errNoName))
	}
	s.Cluster = snapshot.Cluster{UID: cluster.UID, Shoot: s.Shoot}
	if s.Seed, err = embedded[gardencorev1beta1.Seed](cluster.Spec.Seed); err != nil {
		return nil, fmt.Errorf("spec.seed of Cluster %q is not a Seed: %w", namespace, err)
	}
	c.readGarden(ctx, s)
	if s.Garden.Mutes.Err = snapshot.ErrNotCollected; c.GardenMutes != nil {
		s.Garden.Mutes = c.GardenMutes(ctx)
	}

	if s.Extension, err = OwnExtension(ctx, c.Seed, namespace); err != nil {
		return nil, fmt.Errorf("reading the Extensions in %q: %w", namespace, err)
	}
	health := &v1alpha1.ShootHealth{}
	if err := c.Seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health, shared); err == nil {
		s.Health = health
	} else if !observe.Absent(err) {
		return nil, fmt.Errorf("reading the ShootHealth in %q: %w", namespace, err)
	}
	return s, nil
}

func (c Collector) osConfigSecrets(ctx context.Context, namespace string) (map[string]string, error) {
	workers, err := list[*extensionsv1alpha1.Worker](ctx, c.Seed, &extensionsv1alpha1.WorkerList{}, client.InNamespace(namespace))
	secrets := map[string]string{}
	for _, worker := range workers {
		for _, pool := range worker.Spec.Pools {
			if name := ptr.Deref(pool.NodeAgentSecretName, ""); name != "" {
				secrets[pool.Name] = name
			}
		}
	}
	return secrets, err
}

// OwnExtension returns our Extension in the namespace, or nil. It must not be changed.
func OwnExtension(ctx context.Context, seed client.Reader, namespace string) (*extensionsv1alpha1.Extension, error) {
	extensions, err := list[*extensionsv1alpha1.Extension](ctx, seed, &extensionsv1alpha1.ExtensionList{}, client.InNamespace(namespace))
	ours, _ := lo.Find(extensions, func(e *extensionsv1alpha1.Extension) bool { return e.Spec.Type == v1alpha1.ExtensionType })
	return ours, err
}

// SelfHosted reports whether the namespace's Cluster is that of a self-hosted shoot. It is false if that cannot be read.
func SelfHosted(ctx context.Context, seed client.Reader, namespace string) bool {
	cluster := &extensionsv1alpha1.Cluster{}
	if seed.Get(ctx, client.ObjectKey{Name: namespace}, cluster, shared) != nil {
		return false
	}
	shoot, err := embedded[gardencorev1beta1.Shoot](&cluster.Spec.Shoot)
	return err == nil && (&snapshot.Snapshot{Shoot: shoot}).SelfHosted()
}

// readGarden uses the garden's Shoot and Seed to update the Cluster resource's copies, which gardenlet updates only when it
// reconciles the shoot.
func (c Collector) readGarden(ctx context.Context, s *snapshot.Snapshot) {
	if c.Garden == nil {
		return
	}
	if c.GardenStale != nil {
		s.Garden.Err = observe.Explain(c.GardenStale())
	}
	shoot := &gardencorev1beta1.Shoot{}
	if err := c.Garden.Get(ctx, client.ObjectKeyFromObject(s.Shoot), shoot, shared); err != nil {
		s.Garden.Err = cmp.Or(s.Garden.Err, observe.Explain(err))
		return
	}
	s.Garden.Shoot = shoot
	s.Shoot = &gardencorev1beta1.Shoot{ObjectMeta: shoot.ObjectMeta, Spec: s.Shoot.Spec, Status: shoot.Status}

	seed := &gardencorev1beta1.Seed{}
	if err := c.Garden.Get(ctx, client.ObjectKey{Name: seedName(s)}, seed, shared); err == nil {
		s.Seed = seed
	} else if !apierrors.IsNotFound(err) {
		s.Garden.Err = cmp.Or(s.Garden.Err, observe.Explain(err))
	}
}

func seedName(s *snapshot.Snapshot) string {
	return cmp.Or(s.Seed.Name, ptr.Deref(s.Shoot.Status.SeedName, ""), ptr.Deref(s.Shoot.Spec.SeedName, ""))
}

// shared makes a cache return its own objects instead of copies. That is why nobody may change a snapshot.
var shared = client.UnsafeDisableDeepCopy

// embedded returns an object that a Cluster carries. In a cache, trimCluster has decoded it already.
func embedded[T any, P interface {
	*T
	runtime.Object
}](raw *runtime.RawExtension) (P, error) {
	if raw == nil {
		return new(T), nil
	}
	if decoded, ok := raw.Object.(P); ok {
		return decoded, nil
	}
	object := P(new(T))
	if len(raw.Raw) == 0 {
		return object, nil
	}
	return object, json.Unmarshal(raw.Raw, object)
}

// list returns the objects sorted by name. A kind that the cluster does not have has no objects.
func list[T client.Object](ctx context.Context, reader client.Reader, into client.ObjectList, options ...client.ListOption) ([]T, error) {
	cached := &held{}
	if err := reader.List(ctx, into, append(options, shared, cached)...); observe.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	items := make([]T, 0, len(cached.objects)+meta.LenList(into))
	for _, object := range cached.objects {
		items = append(items, object.(T))
	}
	err := meta.EachListItem(into, func(item runtime.Object) error {
		items = append(items, item.(T))
		return nil
	})
	return snapshot.SortByName(items), err
}
