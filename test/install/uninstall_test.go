package install

import (
	"context"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// ours polls what has our name in its own, among these kinds and those that give access.
func ours(ctx context.Context, c *cluster.Cluster, namespace string, lists ...client.ObjectList) func(Gomega) []string {
	lists = append(lists, &corev1.ServiceAccountList{}, &corev1.ConfigMapList{}, &rbacv1.RoleList{}, &rbacv1.RoleBindingList{})
	if namespace == "" {
		lists = append(lists, &rbacv1.ClusterRoleList{}, &rbacv1.ClusterRoleBindingList{})
	}
	return func(g Gomega) (found []string) {
		for _, list := range lists {
			g.Expect(c.Client.List(ctx, list, client.InNamespace(namespace))).To(Succeed())
			g.Expect(meta.EachListItem(list, func(item runtime.Object) error {
				if object := item.(client.Object); strings.Contains(object.GetName(), "shoot-care") {
					found = append(found, must(c.Client.GroupVersionKindFor(object))(g).Kind+" "+client.ObjectKeyFromObject(object).String())
				}
				return nil
			})).To(Succeed())
		}
		return found
	}
}

func (s *shoot) expectGoneFromSeed(ctx context.Context, g Gomega) {
	g.Eventually(ours(ctx, s.seed, s.Namespace, &extensionsv1alpha1.ExtensionList{}, &resourcesv1alpha1.ManagedResourceList{})).WithOffset(1).Should(BeEmpty())
	g.Expect(refresh(ctx, s.seed, s.accessSecret())()).To(beNotFound())
	g.Expect(refresh(ctx, s.seed, &v1alpha1.ShootHealth{ObjectMeta: named(s.Namespace, v1alpha1.ShootHealthName)})()).To(beNotFound())
	g.Expect(s.repairs(ctx)()).To(BeEmpty())

	// Earlier versions of the ManagedResource's Secret are left to gardener-resource-manager's garbage collector. Pauses
	// and the last hour's repairs stay until the namespace goes.
	secrets := &corev1.SecretList{}
	g.Expect(s.seed.Client.List(ctx, secrets, client.InNamespace(s.Namespace))).To(Succeed())
	for _, secret := range secrets.Items {
		if strings.Contains(secret.Name, "shoot-care") {
			if secret.Name != retain.SecretName {
				g.Expect(secret.Labels).To(HaveKey("resources.gardener.cloud/garbage-collectable-reference"))
			}
			g.Expect(secret.Finalizers).To(BeEmpty())
		}
	}
}

func (s *suite) leaveShoots(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	shoots := []*shoot{s.repaired, s.rotated, s.arrived}
	for _, shoot := range shoots {
		g.Expect(ours(ctx, shoot.API, "")(g)).To(ContainElement("ClusterRoleBinding /" + shootRole))
		g.Expect(shoot.published(ctx)()).NotTo(BeEmpty())
		g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	}
	for _, shoot := range shoots {
		shoot.expectGoneFromSeed(ctx, g)
		g.Expect(ours(ctx, shoot.API, "")(g)).To(BeEmpty(), shoot.Name)
		g.Expect(shoot.published(ctx)()).To(BeEmpty(), shoot.Name)
	}
	s.startDeleting(g)
}

func (s *suite) leaveSeed(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	g.Expect(s.replicas[1].Stop(ctx)).To(Succeed())
	installed := &gardencorev1beta1.ControllerInstallation{ObjectMeta: named("", installation)}
	g.Expect(s.Garden.Client.Delete(ctx, installed)).To(Succeed())
	g.Eventually(func(g Gomega) {
		g.Expect(s.reconcileInstallation(ctx)).To(Succeed())
		g.Expect(refresh(ctx, s.Garden, installed)()).To(beNotFound())
	}).Should(Succeed())
	must(run(t, "kubectl", "--kubeconfig", s.Garden.Kubeconfig, "delete", "-f", root+"example/controller-registration.yaml"))(g)

	// They are kept until someone deletes them.
	crds := []string{"shoothealths.care.extensions.gardener.cloud", "noderemediations.care.extensions.gardener.cloud", "shoothistories.care.extensions.gardener.cloud"}
	for _, crd := range crds {
		definition := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: named("", crd)}
		g.Expect(s.Seed.Client.Delete(ctx, definition)).To(Succeed())
		g.Eventually(refresh(ctx, s.Seed, definition)).Should(beNotFound())
	}
	g.Expect(ours(ctx, s.Seed, "", &corev1.NamespaceList{}, &resourcesv1alpha1.ManagedResourceList{}, &extensionsv1alpha1.ExtensionList{})(g)).To(BeEmpty())
	g.Expect(ours(ctx, s.Garden, "", &gardencorev1beta1.ControllerRegistrationList{}, &gardencorev1beta1.ControllerInstallationList{})(g)).To(BeEmpty())
}
