package seed_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
)

func TestAnExtensionsNamespaceHasGardenersName(t *testing.T) {
	for _, selfHosted := range []*corev1.ObjectReference{nil, {Namespace: "garden", Name: "root"}} {
		installation := &gardencorev1beta1.ControllerInstallation{Spec: gardencorev1beta1.ControllerInstallationSpec{
			RegistrationRef: corev1.ObjectReference{Name: "provider"}, SeedRef: &corev1.ObjectReference{Name: "root"}, ShootRef: selfHosted,
		}}
		installation.Name = "provider-x7k2p"
		NewWithT(t).Expect(seed.ExtensionNamespace(installation)).To(Equal(gardenerutils.NamespaceNameForControllerInstallation(installation)))
	}
}
