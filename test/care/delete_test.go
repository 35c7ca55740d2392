package care_test

import (
	"fmt"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// traces lists everything of ours in the three clusters.
func traces(t *testing.T, shoot *landscape.Shoot) func() []string {
	return func() (found []string) {
		look := func(c client.Client, namespace string, lists ...client.ObjectList) {
			for _, list := range lists {
				NewWithT(t).Expect(c.List(t.Context(), list, client.InNamespace(namespace))).To(Succeed())
				_ = meta.EachListItem(list, func(item runtime.Object) error {
					object, kind := item.(client.Object), fmt.Sprintf("%T", item)
					_, health := item.(*v1alpha1.ShootHealth)
					_, repair := item.(*v1alpha1.NodeRemediation)
					annotations := object.GetAnnotations()
					if health || repair || strings.Contains(object.GetName(), "shoot-care") ||
						annotations[v1alpha1.AnnotationRemediation]+annotations["worker.gardener.cloud/restart-systemd-services"] != "" {
						found = append(found, kind+" "+object.GetName())
					}
					return nil
				})
			}
		}
		look(land.Seed.Client, shoot.Namespace, &v1alpha1.ShootHealthList{}, &v1alpha1.NodeRemediationList{}, &corev1.SecretList{},
			&corev1.ConfigMapList{}, &resourcesv1alpha1.ManagedResourceList{})
		look(shoot.API.Client, "", &corev1.NodeList{}, &corev1.ServiceAccountList{}, &corev1.ConfigMapList{},
			&rbacv1.ClusterRoleList{}, &rbacv1.ClusterRoleBindingList{}, &rbacv1.RoleList{}, &rbacv1.RoleBindingList{})
		for _, condition := range must(t, onShoot(t, shoot)) {
			if condition.Type != foreignType {
				found = append(found, "condition "+string(condition.Type))
			}
		}
		return found
	}
}

func TestDeletingTheExtensionLeavesNothingBehind(t *testing.T) {
	const restartOnly = `
remediation:
  policies:
  - name: gentle
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 0s}]
    stormCooldown: 0s
    steps: [{restartServices: {}, timeout: 1h}]`
	operator := operate(t, noThresholds)

	prepare := func(t *testing.T, name string) (*WithT, *landscape.Shoot) {
		g := newGomega(t)
		shoot, err := land.AddShoot(t.Context(), landscape.ShootOptions{Name: name, ProviderConfig: restartOnly})
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(shoot.Stop)
		g.Eventually(onShoot(t, shoot)).Should(beHealthy())
		rewrite(t, shoot, adding(theirs(foreignType, gardencorev1beta1.ConditionTrue)))
		g.Expect(traces(t, shoot)()).To(ContainElements("*v1.ServiceAccount shoot-care", "*v1.ConfigMap shoot-care", "*v1alpha1.ShootHealth shoot"))
		return g, shoot
	}
	repairing := func(t *testing.T, shoot *landscape.Shoot) {
		g := newGomega(t)
		g.Expect(shoot.Nodes.SetFault(t.Context(), "gpu-1", fleet.Wedged)).To(Succeed())
		g.Eventually(traces(t, shoot)).Should(ContainElements("*v1.Node gpu-1", HavePrefix("*v1alpha1.NodeRemediation")))
	}
	extensionIsGone := func(t *testing.T, shoot *landscape.Shoot) {
		newGomega(t).Eventually(func() error { _, err := shoot.Extension(t.Context()); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	}
	// A repair still counts against the hourly limit if the extension comes back.
	const recentRepairs = "*v1.Secret " + retain.SecretName
	nothingIsLeft := func(t *testing.T, shoot *landscape.Shoot, except ...string) {
		g := newGomega(t)
		g.Eventually(traces(t, shoot)).Should(ConsistOf(except))
		g.Expect(must(t, onShoot(t, shoot))).To(say(foreignType, "True Theirs"))
		g.Eventually(shoot.Proxy.Connections).Should(BeZero())
		series := func() string { return fmt.Sprint(scrape(t, operator, "shootcare_condition_status")) }
		g.Eventually(series).Should(And(ContainSubstring(web.Namespace), Not(ContainSubstring(shoot.Namespace))))
	}

	t.Run("in mid-repair", func(t *testing.T) {
		t.Parallel()
		g, shoot := prepare(t, "awake")
		repairing(t, shoot)
		g.Expect(shoot.DeleteExtension(t.Context())).To(Succeed())
		extensionIsGone(t, shoot)
		nothingIsLeft(t, shoot, recentRepairs)
	})

	t.Run("of a hibernated shoot, without waiting for it to wake", func(t *testing.T) {
		t.Parallel()
		g, shoot := prepare(t, "asleep")
		g.Expect(shoot.Hibernate(t.Context())).To(Succeed())
		g.Eventually(onShoot(t, shoot)).Should(And(say(apiServer, "True ConditionNotChecked"), say(v1alpha1.NodeRemediationHealthy, "True ConditionNotChecked")))
		g.Expect(shoot.DeleteExtension(t.Context())).To(Succeed())
		extensionIsGone(t, shoot)
		g.Expect(shoot.Wake(t.Context())).To(Succeed())
		nothingIsLeft(t, shoot)
	})

	t.Run("of an unreachable shoot", func(t *testing.T) {
		t.Parallel()
		g, shoot := prepare(t, "away")
		shoot.Proxy.Refuse()
		g.Eventually(onShoot(t, shoot)).Should(say(apiServer, "False HealthzRequestFailed"))
		g.Expect(shoot.DeleteExtension(t.Context())).To(Succeed())
		extensionIsGone(t, shoot)
		nothingIsLeft(t, shoot)
	})

	t.Run("of an unreachable shoot in mid-repair, once it is back", func(t *testing.T) {
		t.Parallel()
		g, shoot := prepare(t, "torn")
		repairing(t, shoot)
		shoot.Proxy.Refuse()
		g.Expect(shoot.DeleteExtension(t.Context())).To(Succeed())
		g.Eventually(func() (string, error) {
			extension, err := shoot.Extension(t.Context())
			return fmt.Sprint(extension.Status.LastError), err
		}).Should(ContainSubstring("taking back open repairs"))
		g.Expect(shoot.Proxy.Pass()).To(Succeed())
		extensionIsGone(t, shoot)
		nothingIsLeft(t, shoot, recentRepairs)
	})
}
