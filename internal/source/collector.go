// Package source reads snapshots. It works on any client.Reader, so caches, live clusters and files give the same
// answer. It never writes, and it never judges: what it cannot read, it says so.
package source

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Collector reads the seed's and the garden's part of a snapshot.
type Collector struct {
	Seed client.Reader
	// Garden is nil if the user leaves the garden out.
	Garden client.Reader
	// GardenStale, if set, returns why what Garden answers may be out of date.
	GardenStale func() error
}

// Identify reads only what says which shoot this is and how it is configured: the Shoot, the Seed, our Extension and the
// ShootHealth. That is enough to resolve its settings. It fails if the namespace has no Cluster.
func (c Collector) Identify(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	cluster := &extensionsv1alpha1.Cluster{}
	if err := c.Seed.Get(ctx, client.ObjectKey{Name: namespace}, cluster, shared); err != nil {
		return nil, fmt.Errorf("reading Cluster %q: %w", namespace, err)
	}
	s := &snapshot.Snapshot{Namespace: namespace}
	var err error
	if s.Shoot, err = embedded[gardencorev1beta1.Shoot](&cluster.Spec.Shoot); err != nil || s.Shoot.Name == "" {
		return nil, fmt.Errorf("spec.shoot of Cluster %q is not a Shoot: %w", namespace, cmp.Or(err, errNoName))
	}
	if s.Seed, err = embedded[gardencorev1beta1.Seed](cluster.Spec.Seed); err != nil {
		return nil, fmt.Errorf("spec.seed of Cluster %q is not a Seed: %w", namespace, err)
	}
	c.readGarden(ctx, s)

	if s.Extension, err = OwnExtension(ctx, c.Seed, namespace); err != nil {
		return nil, fmt.Errorf("reading the Extensions in %q: %w", namespace, err)
	}
	health := &v1alpha1.ShootHealth{}
	if err := c.Seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health, shared); err == nil {
		s.Health = health
	} else if !Absent(err) {
		return nil, fmt.Errorf("reading the ShootHealth in %q: %w", namespace, err)
	}
	return s, nil
}

// Collect reads everything but the inside of the shoot.
func (c Collector) Collect(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	s, err := c.CollectForRepair(ctx, namespace)
	if err != nil {
		return nil, err
	}
	in := client.InNamespace(namespace)
	s.StatefulSets = part(list[*appsv1.StatefulSet](ctx, c.Seed, &appsv1.StatefulSetList{}, in))
	s.Etcds = part(list[*druidcorev1alpha1.Etcd](ctx, c.Seed, &druidcorev1alpha1.EtcdList{}, in))
	s.ManagedResources = part(list[*resourcesv1alpha1.ManagedResource](ctx, c.Seed, &resourcesv1alpha1.ManagedResourceList{}, in))
	s.Reports = part(c.reports(ctx, s))
	return s, nil
}

// CollectForRepair reads what remediation needs, and leaves out what only the conditions do.
func (c Collector) CollectForRepair(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	s, err := c.CollectForAccess(ctx, namespace)
	if err != nil {
		return nil, err
	}
	in := client.InNamespace(namespace)
	s.Deployments = part(list[*appsv1.Deployment](ctx, c.Seed, &appsv1.DeploymentList{}, in))
	s.MachineDeployments = part(list[*machinev1alpha1.MachineDeployment](ctx, c.Seed, &machinev1alpha1.MachineDeploymentList{}, in))
	s.MachineSets = part(list[*machinev1alpha1.MachineSet](ctx, c.Seed, &machinev1alpha1.MachineSetList{}, in))
	s.Machines = part(list[*machinev1alpha1.Machine](ctx, c.Seed, &machinev1alpha1.MachineList{}, in))
	return s, nil
}

// CollectForAccess reads what WantsOf needs.
func (c Collector) CollectForAccess(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	s, err := c.Identify(ctx, namespace)
	if err != nil {
		return nil, err
	}
	in := client.InNamespace(namespace)
	s.Repairs = part(list[*v1alpha1.NodeRemediation](ctx, c.Seed, &v1alpha1.NodeRemediationList{}, in))

	workers, err := list[*extensionsv1alpha1.Worker](ctx, c.Seed, &extensionsv1alpha1.WorkerList{}, in)
	s.OSConfigSecrets = part(map[string]string{}, err)
	for _, worker := range workers {
		for _, pool := range worker.Spec.Pools {
			if name := ptr.Deref(pool.NodeAgentSecretName, ""); name != "" {
				s.OSConfigSecrets.Value[pool.Name] = name
			}
		}
	}
	return s, nil
}

// OwnExtension returns our Extension in the namespace, or nil. It must not be changed.
func OwnExtension(ctx context.Context, seed client.Reader, namespace string) (*extensionsv1alpha1.Extension, error) {
	extensions, err := list[*extensionsv1alpha1.Extension](ctx, seed, &extensionsv1alpha1.ExtensionList{}, client.InNamespace(namespace))
	for _, extension := range extensions {
		if extension.Spec.Type == v1alpha1.ExtensionType {
			return extension, nil
		}
	}
	return nil, err
}

func (c Collector) readGarden(ctx context.Context, s *snapshot.Snapshot) {
	if c.Garden == nil {
		return
	}
	if c.GardenStale != nil {
		s.Garden.Err = Explain(c.GardenStale())
	}
	shoot := &gardencorev1beta1.Shoot{}
	if err := c.Garden.Get(ctx, client.ObjectKeyFromObject(s.Shoot), shoot, shared); err != nil {
		s.Garden.Err = cmp.Or(s.Garden.Err, Explain(err))
		return
	}
	s.Garden.Shoot = shoot
	s.Shoot = &gardencorev1beta1.Shoot{ObjectMeta: shoot.ObjectMeta, Spec: s.Shoot.Spec, Status: shoot.Status}

	seed := &gardencorev1beta1.Seed{}
	if err := c.Garden.Get(ctx, client.ObjectKey{Name: seedName(s)}, seed, shared); err == nil {
		s.Seed = seed
	} else if !apierrors.IsNotFound(err) {
		s.Garden.Err = cmp.Or(s.Garden.Err, Explain(err))
	}
}

func seedName(s *snapshot.Snapshot) string {
	return cmp.Or(s.Seed.Name, ptr.Deref(s.Shoot.Status.SeedName, ""), ptr.Deref(s.Shoot.Spec.SeedName, ""))
}

// shared lets a cache hand out its own objects, which is why nobody may change a snapshot.
var shared = client.UnsafeDisableDeepCopy

// embedded returns an object that a Cluster carries. A cache has decoded it already.
func embedded[T any, P interface {
	*T
	runtime.Object
}](raw *runtime.RawExtension) (P, error) {
	object := P(new(T))
	if raw == nil {
		return object, nil
	}
	if decoded, ok := raw.Object.(P); ok {
		return decoded, nil
	}
	if len(raw.Raw) == 0 {
		return object, nil
	}
	return object, json.Unmarshal(raw.Raw, object)
}

// list returns the objects sorted by name. A kind that the cluster does not have has no objects.
func list[T client.Object](ctx context.Context, reader client.Reader, into client.ObjectList, options ...client.ListOption) ([]T, error) {
	cached := &held{}
	if err := reader.List(ctx, into, append(options, shared, cached)...); Absent(err) {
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

func part[T any](value T, err error) snapshot.Part[T] {
	return snapshot.Part[T]{Value: value, Err: Explain(err)}
}
