package install

import (
	"net/http"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/extensions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// selfHostedSeed runs Helm's release with the identity that an extension has in a seed that is a self-hosted shoot.
func (s *suite) selfHostedSeed(t *testing.T) {
	g, ctx, shoot := newGomega(t), t.Context(), s.repaired
	s.moveProviderToSelfHostedShoot(t)
	account := &corev1.ServiceAccount{ObjectMeta: named(v1beta1constants.GardenNamespace, gardenerutils.ExtensionShootServiceAccountName(landscape.SeedName, installation))}
	g.Expect(s.Garden.Client.Create(ctx, account)).To(Succeed())
	kubeconfig := must(s.Garden.WriteKubeconfig(s.Garden.Address, must(s.Garden.ServiceAccountToken(ctx, account.Namespace, account.Name))(g)))(g)
	secret := &corev1.Secret{ObjectMeta: named(helmNamespace, "garden")}
	g.Expect(edit(ctx, s.Seed, secret, func() { secret.Data["kubeconfig"] = []byte(readFile(g, kubeconfig)) })).To(Succeed())
	s.startPod(t, helmNamespace)

	// If this fails after an upgrade of Gardener, the example's role may no longer be needed.
	user := serviceaccount.MakeUsername(account.Namespace, account.Name)
	refused := func(g Gomega) []request {
		return s.gardenAudit.requests(g, func(r request) bool { return r.User == user && r.Code == http.StatusForbidden })
	}
	g.Eventually(refused).Should(ContainElements(HaveField("Resource", "shoots"), HaveField("Resource", "controllerinstallations")))
	g.Expect(shoot.RequestOperation(ctx, v1beta1constants.GardenerOperationReconcile)).To(Succeed())
	shoot.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeReconcile)

	const role = "extensions.gardener.cloud:shoot-care:self-hosted-seed"
	must(run(t, "kubectl", "--kubeconfig", s.Garden.Kubeconfig, "apply", "-f", root+"example/self-hosted-seed-role.yaml"))(g)
	must(run(t, "kubectl", "--kubeconfig", s.Garden.Kubeconfig, "create", "clusterrolebinding", role, "--clusterrole", role,
		"--serviceaccount", account.Namespace+":"+account.Name))(g)
	// Only the garden has this pause, so a status that lists it was made with the garden in view.
	inGarden := must(shoot.Get(ctx))(g)
	g.Expect(edit(ctx, s.Garden, inGarden, func() {
		metav1.SetMetaDataAnnotation(&inGarden.ObjectMeta, v1alpha1.AnnotationPauseRemediation, "in view")
	})).To(Succeed())
	// The mutes need no role.
	mutes := &corev1.Secret{ObjectMeta: named(gardenerutils.ComputeGardenNamespace(landscape.SeedName), v1alpha1.MutesSecretName)}
	mutes.Annotations = map[string]string{v1alpha1.AnnotationMute: "work [until " + time.Now().Add(time.Hour).Format(time.RFC3339) + "]"}
	g.Expect(s.Garden.Client.Create(ctx, mutes)).To(Succeed())
	g.Eventually(shoot.Health).WithContext(ctx).Should(And(
		HaveField("Status.Mutes", ConsistOf(HaveField("Reason", "work"))),
		HaveField("Status.Pauses", ConsistOf(HaveField("Reason", "in view"))),
		HaveField("Status.Conditions", HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue)))))
	g.Expect(refused(g)).To(HaveEach(HaveField("Resource", BeElementOf("shoots", "controllerinstallations"))))

	// This release neither publishes nor repairs, so the garden is asked about the rights for that.
	for _, request := range [][]string{
		{"get", "shoots/" + shoot.Name}, {"patch", "shoots/" + shoot.Name, "--subresource=status"}, {"get", "seeds/" + landscape.SeedName}, {"create", "events"},
	} {
		must(run(t, "kubectl", append([]string{"--kubeconfig", kubeconfig, "-n", landscape.ProjectNamespace, "auth", "can-i"}, request...)...))(g)
	}
}

// moveProviderToSelfHostedShoot gives the provider the ControllerInstallation and the heartbeat that it has in such a seed.
func (s *suite) moveProviderToSelfHostedShoot(t *testing.T) {
	g, ctx, installations := newGomega(t), t.Context(), &gardencorev1beta1.ControllerInstallationList{}
	g.Expect(s.Garden.Client.List(ctx, installations)).To(Succeed())
	g.Expect(installations.Items).To(HaveLen(1))
	before := &installations.Items[0]
	provider := &gardencorev1beta1.ControllerInstallation{ObjectMeta: named("", before.Spec.RegistrationRef.Name+"-b2c3d"), Spec: before.Spec}
	provider.Spec.ShootRef = &corev1.ObjectReference{Namespace: v1beta1constants.GardenNamespace, Name: landscape.SeedName}
	g.Expect(s.Garden.Client.Delete(ctx, before)).To(Succeed())
	g.Expect(s.Garden.Client.Create(ctx, provider)).To(Succeed())

	heartbeat := &coordinationv1.Lease{ObjectMeta: named(gardenerutils.NamespaceNameForControllerInstallation(provider), extensions.HeartBeatResourceName)}
	heartbeat.Spec.RenewTime = new(metav1.NowMicro())
	g.Expect(s.Seed.EnsureNamespace(ctx, heartbeat.Namespace)).To(Succeed())
	g.Expect(s.Seed.Client.Create(ctx, heartbeat)).To(Succeed())
}
