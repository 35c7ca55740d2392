package landscape

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	provider             = "aws"
	region               = "eu-west-1"
	providerInstallation = "provider-aws-x7k2p"
	ourInstallation      = "shoot-care-q4m9z"
)

func (l *Landscape) startGarden(ctx context.Context, options Options) (err error) {
	if l.Garden, err = l.etcd.StartCluster(ctx, "garden", options.GardenFlags...); err != nil {
		return err
	}
	if err := l.Garden.StartGardenerAPIServer(ctx); err != nil {
		return err
	}

	l.seed = newSeed()
	objects := []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.GardenNamespace}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ProjectNamespace, Labels: map[string]string{v1beta1constants.ProjectName: project}}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: gardenerutils.ComputeGardenNamespace(SeedName)}},
		l.seed,
	}
	objects = append(objects, installed("provider-"+provider, providerInstallation,
		gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.ControlPlaneResource, Type: provider},
		gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.InfrastructureResource, Type: provider},
		gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.WorkerResource, Type: provider},
	)...)
	if !options.NotInstalled {
		objects = append(objects, installed(ExtensionType, ourInstallation,
			gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.ExtensionResource, Type: ExtensionType, WorkerlessSupported: new(true)},
		)...)
	}
	for _, obj := range objects {
		if err := l.Garden.Client.Create(ctx, obj); err != nil {
			return fmt.Errorf("creating %T %q: %w", obj, obj.GetName(), err)
		}
	}
	return nil
}

// onSeed returns the label by which an extension lists what belongs to its seed.
func onSeed() map[string]string {
	return map[string]string{v1beta1constants.LabelPrefixSeedName + SeedName: "true"}
}

func newSeed() *gardencorev1beta1.Seed {
	dns := corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: v1beta1constants.GardenNamespace, Name: "dns"}
	return &gardencorev1beta1.Seed{
		ObjectMeta: metav1.ObjectMeta{Name: SeedName, Labels: onSeed()},
		Spec: gardencorev1beta1.SeedSpec{
			Provider: gardencorev1beta1.SeedProvider{Type: provider, Region: region},
			DNS: gardencorev1beta1.SeedDNS{
				Provider: &gardencorev1beta1.SeedDNSProvider{Type: "aws-route53", CredentialsRef: &dns},
				Internal: &gardencorev1beta1.SeedDNSProviderConfig{Type: "aws-route53", Domain: "internal.example.com", CredentialsRef: dns},
			},
			Ingress:  &gardencorev1beta1.Ingress{Domain: "ingress.eu1.example.com", Controller: gardencorev1beta1.IngressController{Kind: "nginx"}},
			Networks: gardencorev1beta1.SeedNetworks{Pods: "10.1.0.0/16", Services: "10.2.0.0/16"},
		},
	}
}

func installed(registration, installation string, resources ...gardencorev1beta1.ControllerResource) []client.Object {
	return []client.Object{
		&gardencorev1beta1.ControllerRegistration{
			ObjectMeta: metav1.ObjectMeta{Name: registration},
			Spec:       gardencorev1beta1.ControllerRegistrationSpec{Resources: resources},
		},
		&gardencorev1beta1.ControllerInstallation{
			ObjectMeta: metav1.ObjectMeta{Name: installation},
			Spec: gardencorev1beta1.ControllerInstallationSpec{
				RegistrationRef: corev1.ObjectReference{Name: registration},
				SeedRef:         &corev1.ObjectReference{Name: SeedName},
			},
		},
	}
}
