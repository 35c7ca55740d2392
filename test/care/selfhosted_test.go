package care_test

import (
	"context"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// gardenlet installs the extension in a self-hosted shoot itself, whose control-plane namespace is kube-system. The
// landscape's seed plays that shoot.
func TestASelfHostedShootIsLeftAlone(t *testing.T) {
	const shoot = `{"apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot", "metadata": {"namespace": "garden", "name": "root"},
		"spec": {"provider": {"workers": [{"name": "control-plane", "controlPlane": {}}]}}}`
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}, Spec: extensionsv1alpha1.ClusterSpec{
		Shoot: runtime.RawExtension{Raw: []byte(shoot)}, CloudProfile: runtime.RawExtension{Raw: []byte("{}")},
	}}
	newGomega(t).Expect(land.Seed.Client.Create(t.Context(), cluster)).To(Succeed())

	for name, env := range map[string][]string{
		"that is not a seed": {"SHOOT_NAME=root", "SEED_NAME=", "GARDEN_KUBECONFIG="},
		"that is a seed too": {"SHOOT_NAME=root"},
	} {
		t.Run(name, func(t *testing.T) {
			g, ctx, seed := newGomega(t), t.Context(), land.Seed.Client
			operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Env: env})
			g.Expect(err).NotTo(HaveOccurred())
			t.Cleanup(func() { g.Expect(operator.Stop(context.Background())).To(Succeed()) })

			extension := &extensionsv1alpha1.Extension{ObjectMeta: metav1.ObjectMeta{
				Namespace: metav1.NamespaceSystem, Name: v1alpha1.ExtensionType, Annotations: map[string]string{"gardener.cloud/operation": "reconcile"},
			}}
			extension.Spec.Type = v1alpha1.ExtensionType
			g.Expect(seed.Create(ctx, extension)).To(Succeed())
			refresh := func() error { return seed.Get(ctx, client.ObjectKeyFromObject(extension), extension) }
			g.Eventually(func() (*gardencorev1beta1.LastOperation, error) {
				err := refresh()
				return extension.Status.LastOperation, err
			}).Should(And(Not(BeNil()), HaveField("State", gardencorev1beta1.LastOperationStateSucceeded)))

			g.Expect(extension.Status.Conditions).To(BeEmpty())
			for _, list := range []client.ObjectList{&resourcesv1alpha1.ManagedResourceList{}, &v1alpha1.ShootHealthList{}} {
				g.Expect(seed.List(ctx, list, client.InNamespace(metav1.NamespaceSystem))).To(Succeed())
				g.Expect(list).To(HaveField("Items", BeEmpty()))
			}
			g.Expect(seed.Delete(ctx, extension)).To(Succeed())
			g.Eventually(refresh).Should(MatchError(ContainSubstring("not found")))
		})
	}
}
