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
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Extension reads our Extension from the seed.
func (s *Shoot) Extension(ctx context.Context) (*extensionsv1alpha1.Extension, error) {
	extension := &extensionsv1alpha1.Extension{}
	return extension, s.get(ctx, ExtensionType, extension)
}

// Health reads the ShootHealth from the seed.
func (s *Shoot) Health(ctx context.Context) (*carev1alpha1.ShootHealth, error) {
	health := &carev1alpha1.ShootHealth{}
	return health, s.get(ctx, carev1alpha1.ShootHealthName, health)
}

// CreateExtension creates our Extension as gardenlet does, with the Shoot's providerConfig.
func (s *Shoot) CreateExtension(ctx context.Context) error {
	shoot, err := s.Get(ctx)
	if err != nil {
		return err
	}
	extension := &extensionsv1alpha1.Extension{ObjectMeta: s.meta(ExtensionType)}
	extension.Spec.Type = ExtensionType
	for _, entry := range shoot.Spec.Extensions {
		if entry.Type == ExtensionType {
			extension.Spec.ProviderConfig = entry.ProviderConfig
		}
	}
	requestOperation(extension, v1beta1constants.GardenerOperationReconcile)
	return s.create(ctx, extension)
}

// DeleteExtension asks for the Extension's deletion, and does not wait for it.
func (s *Shoot) DeleteExtension(ctx context.Context) error {
	return s.landscape.Seed.Client.Delete(ctx, &extensionsv1alpha1.Extension{ObjectMeta: s.meta(ExtensionType)})
}

// RequestOperation annotates the Extension as gardenlet does: reconcile, migrate or restore.
func (s *Shoot) RequestOperation(ctx context.Context, operation string) error {
	return s.patchExtension(ctx, func(extension *extensionsv1alpha1.Extension) { requestOperation(extension, operation) })
}

// SetProviderConfig sets the CareConfig on the Shoot and on the Extension, and has that reconciled. An empty one removes it.
func (s *Shoot) SetProviderConfig(ctx context.Context, config string) error {
	raw, err := rawConfig(config)
	if err != nil {
		return err
	}
	if err := s.Update(ctx, func(shoot *gardencorev1beta1.Shoot) {
		for i := range shoot.Spec.Extensions {
			if shoot.Spec.Extensions[i].Type == ExtensionType {
				shoot.Spec.Extensions[i].ProviderConfig = raw.DeepCopy()
			}
		}
	}); err != nil {
		return err
	}
	return s.patchExtension(ctx, func(extension *extensionsv1alpha1.Extension) {
		extension.Spec.ProviderConfig = raw
		requestOperation(extension, v1beta1constants.GardenerOperationReconcile)
	})
}

func (s *Shoot) patchExtension(ctx context.Context, mutate func(*extensionsv1alpha1.Extension)) error {
	extension, err := s.Extension(ctx)
	if err != nil {
		return err
	}
	patch := client.MergeFrom(extension.DeepCopy())
	mutate(extension)
	return s.landscape.Seed.Client.Patch(ctx, extension, patch)
}

func requestOperation(extension *extensionsv1alpha1.Extension, operation string) {
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, v1beta1constants.GardenerOperation, operation)
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, v1beta1constants.GardenerTimestamp, time.Now().UTC().Format(time.RFC3339Nano))
}

func rawConfig(config string) (raw *runtime.RawExtension, err error) {
	if err := yaml.Unmarshal([]byte(config), &raw); err != nil {
		return nil, fmt.Errorf("reading the providerConfig: %w", err)
	}
	return raw, nil
}
