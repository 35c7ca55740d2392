package landscape

import (
	"context"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const (
	machineType  = "m5.large"
	imageName    = "gardenlinux"
	imageVersion = "1877.4.0"
)

// conflictRetry outlasts an operator that is busy writing the same object.
var conflictRetry = wait.Backoff{Steps: 50, Duration: 20 * time.Millisecond, Jitter: 2}

// Get reads the Shoot from the garden.
func (s *Shoot) Get(ctx context.Context) (*gardencorev1beta1.Shoot, error) {
	shoot := &gardencorev1beta1.Shoot{}
	return shoot, s.landscape.Garden.Client.Get(ctx, client.ObjectKey{Namespace: ProjectNamespace, Name: s.Name}, shoot)
}

// Update changes the Shoot's metadata, spec and status in the garden and then in the Cluster, as a reconciliation by
// gardenlet would. mutate may be called more than once.
func (s *Shoot) Update(ctx context.Context, mutate func(*gardencorev1beta1.Shoot)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	garden := s.landscape.Garden.Client
	var shoot *gardencorev1beta1.Shoot
	for _, write := range []func() error{
		func() error { return garden.Update(ctx, shoot) },
		func() error {
			shoot.Status.ObservedGeneration = shoot.Generation
			return garden.Status().Update(ctx, shoot)
		},
	} {
		if err := retry.RetryOnConflict(conflictRetry, func() (err error) {
			if shoot, err = s.Get(ctx); err != nil {
				return err
			}
			mutate(shoot)
			return write()
		}); err != nil {
			return fmt.Errorf("updating Shoot %q: %w", s.Name, err)
		}
	}
	return s.syncCluster(ctx, shoot)
}

func (s *Shoot) createShoot(ctx context.Context) error {
	shoot, err := s.newShoot()
	if err != nil {
		return err
	}
	s.options.Customize(shoot)
	if err := s.landscape.Garden.CreateWithStatus(ctx, shoot); err != nil {
		return fmt.Errorf("creating the Shoot: %w", err)
	}
	return s.syncCluster(ctx, shoot)
}

func (s *Shoot) syncCluster(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	embed := func(kind string, obj client.Object) runtime.RawExtension {
		obj.GetObjectKind().SetGroupVersionKind(gardencorev1beta1.SchemeGroupVersion.WithKind(kind))
		obj.SetManagedFields(nil)
		return runtime.RawExtension{Object: obj}
	}
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	_, err := controllerutil.CreateOrUpdate(ctx, s.landscape.Seed.Client, cluster, func() error {
		if cluster.ResourceVersion == "" {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1beta1constants.AnnotationKeyGenericTokenKubeconfigSecretName, GenericKubeconfigSecret)
		}
		cluster.Spec = extensionsv1alpha1.ClusterSpec{
			CloudProfile: embed("CloudProfile", &gardencorev1beta1.CloudProfile{ObjectMeta: metav1.ObjectMeta{Name: provider}}),
			Seed:         new(embed("Seed", s.landscape.seed.DeepCopy())),
			Shoot:        embed("Shoot", shoot),
		}
		return nil
	})
	return err
}

func (s *Shoot) newShoot() (*gardencorev1beta1.Shoot, error) {
	config, err := rawConfig(s.options.ProviderConfig)
	if err != nil {
		return nil, err
	}
	shoot := &gardencorev1beta1.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: ProjectNamespace, Name: s.Name, Labels: onSeed()},
		Spec: gardencorev1beta1.ShootSpec{
			CloudProfile: &gardencorev1beta1.CloudProfileReference{Kind: "CloudProfile", Name: provider},
			Extensions:   []gardencorev1beta1.Extension{{Type: ExtensionType, ProviderConfig: config}},
			Kubernetes:   gardencorev1beta1.Kubernetes{Version: s.options.KubernetesVersion},
			Maintenance:  laterMaintenance(),
			Networking:   &gardencorev1beta1.Networking{Services: new("100.64.0.0/13")},
			Provider:     gardencorev1beta1.Provider{Type: provider},
			Purpose:      new(gardencorev1beta1.ShootPurposeProduction),
			Region:       region,
			SeedName:     new(SeedName),
		},
		Status: gardencorev1beta1.ShootStatus{
			Gardener:           gardencorev1beta1.Gardener{ID: "landscape", Name: "gardenlet", Version: "v1.155.2"},
			LastOperation:      reconciled(),
			ObservedGeneration: 1,
			SeedName:           new(SeedName),
			TechnicalID:        s.Namespace,
			UID:                uuid.NewUUID(),
		},
	}
	if s.options.HighlyAvailable {
		tolerance := gardencorev1beta1.FailureTolerance{Type: gardencorev1beta1.FailureToleranceTypeNode}
		shoot.Spec.ControlPlane = &gardencorev1beta1.ControlPlane{HighAvailability: &gardencorev1beta1.HighAvailability{FailureTolerance: tolerance}}
	}
	if s.options.Workerless {
		return shoot, nil
	}
	shoot.Spec.CredentialsBindingName = new(provider)
	shoot.Spec.Kubernetes.VerticalPodAutoscaler = &gardencorev1beta1.VerticalPodAutoscaler{Enabled: true}
	networking := shoot.Spec.Networking
	networking.Type, networking.Nodes, networking.Pods = new("calico"), new("10.250.0.0/16"), new("100.96.0.0/11")
	for _, pool := range s.options.Pools {
		shoot.Spec.Provider.Workers = append(shoot.Spec.Provider.Workers, pool.inShoot(s.options.KubernetesVersion))
	}
	return shoot, nil
}

// reconciled lies far enough back that no failure is pardoned for following it.
func reconciled() *gardencorev1beta1.LastOperation {
	return &gardencorev1beta1.LastOperation{
		Type: gardencorev1beta1.LastOperationTypeReconcile, State: gardencorev1beta1.LastOperationStateSucceeded,
		Progress: 100, Description: "Reconciled.", LastUpdateTime: metav1.NewTime(time.Now().Add(-9 * time.Hour)),
	}
}

func (p Pool) inShoot(controlPlaneVersion string) gardencorev1beta1.Worker {
	worker := gardencorev1beta1.Worker{
		Name: p.Name, Minimum: int32(p.Nodes), Maximum: int32(2 * p.Nodes), Zones: p.Zones, Labels: p.Labels,
		CRI:     &gardencorev1beta1.CRI{Name: gardencorev1beta1.CRINameContainerD},
		Machine: gardencorev1beta1.Machine{Type: machineType, Architecture: new(v1beta1constants.ArchitectureAMD64), Image: &gardencorev1beta1.ShootMachineImage{Name: imageName, Version: new(imageVersion)}},
	}
	if p.KubernetesVersion != controlPlaneVersion {
		worker.Kubernetes = &gardencorev1beta1.WorkerKubernetes{Version: &p.KubernetesVersion}
	}
	return worker
}
