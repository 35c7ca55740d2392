package landscape_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/extensions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestLightShootsOnOneAPIServer(t *testing.T) {
	t.Parallel()
	host := addShoot(t, landscape.ShootOptions{})
	newGomega(t).Eventually(verdict(t, host)).Should(allTrue(5))

	t.Run("gardenlet finds a broken tunnel", func(t *testing.T) {
		g := newGomega(t)
		g.Expect(host.SetTunnelHealthy(t.Context(), false)).To(Succeed())
		g.Eventually(verdict(t, host)).Should(ContainElement("SystemComponentsHealthy=False TunnelConnectionBroken"))
		g.Expect(host.SetTunnelHealthy(t.Context(), true)).To(Succeed())
		g.Eventually(verdict(t, host)).Should(allTrue(5))
	})
	t.Run("nodes obey their levers", func(t *testing.T) { testLightNodes(t, host) })
	for name, test := range map[string]func(*testing.T, *landscape.Shoot){
		"an extension gets a token and just the permissions it asks for": func(t *testing.T, s *landscape.Shoot) { testAccess(t, s, host) },
		"gardenlet sees the control plane break and heal":                testControlPlane,
		"changes reach the Shoot, the Cluster and the Extension":         testChanges,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, addShoot(t, landscape.ShootOptions{ShareWith: host}))
		})
	}
	t.Run("a workerless shoot has no node condition", func(t *testing.T) {
		t.Parallel()
		newGomega(t).Eventually(verdict(t, addShoot(t, landscape.ShootOptions{ShareWith: host, Workerless: true}))).Should(allTrue(4))
	})
}

const nodeReader = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: node-reader}
rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: node-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-reader}
subjects: [{kind: ServiceAccount, namespace: kube-system, name: reader}]
`

func testAccess(t *testing.T, shoot, awake *landscape.Shoot) {
	g, ctx, seed := newGomega(t), t.Context(), land.Seed.Client
	secret := func(name string) (map[string][]byte, error) {
		secret := &corev1.Secret{}
		err := seed.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: name}, secret)
		return secret.Data, err
	}
	g.Expect(shoot.Hibernate(ctx)).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(And(HaveLen(5), HaveEach(HaveSuffix("=True ConditionNotChecked"))))
	g.Expect(gardenerutils.NewShootAccessSecret("reader", shoot.Namespace).Reconcile(ctx, seed)).To(Succeed())
	// A resource manager that runs answers a later request meanwhile.
	later := gardenerutils.NewShootAccessSecret("later", awake.Namespace)
	g.Expect(later.Reconcile(ctx, seed)).To(Succeed())
	g.Eventually(func() (map[string][]byte, error) {
		err := seed.Get(ctx, client.ObjectKeyFromObject(later.Secret), later.Secret)
		return later.Secret.Data, err
	}).Should(HaveKey("token"))
	g.Expect(secret("shoot-access-reader")).To(BeEmpty(), "no resource manager runs during hibernation")
	g.Expect(shoot.Wake(ctx)).To(Succeed())
	g.Eventually(secret).WithArguments("shoot-access-reader").Should(HaveKey("token"))

	cluster, err := extensions.GetCluster(ctx, seed, shoot.Namespace)
	g.Expect(err).NotTo(HaveOccurred())
	generic, err := secret(extensions.GenericTokenKubeconfigSecretNameFromCluster(cluster))
	g.Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := clientcmd.Load(generic["kubeconfig"])
	g.Expect(err).NotTo(HaveOccurred())
	access, err := secret("shoot-access-reader")
	g.Expect(err).NotTo(HaveOccurred())
	server := kubeconfig.Clusters[kubeconfig.Contexts[kubeconfig.CurrentContext].Cluster]
	g.Expect(server.Server).To(HaveSuffix(".invalid"))
	reader := kubernetes.NewForConfigOrDie(&rest.Config{
		Host: "https://" + shoot.Proxy.Address, BearerToken: string(access["token"]),
		TLSClientConfig: rest.TLSClientConfig{ServerName: landscape.ServiceHost(shoot.Namespace), CAData: server.CertificateAuthorityData},
	}).CoreV1()
	listNodes := func() error {
		_, err := reader.Nodes().List(ctx, metav1.ListOptions{})
		return err
	}
	g.Eventually(listNodes).Should(Satisfy(apierrors.IsForbidden))

	g.Expect(managedresources.CreateForShoot(ctx, seed, shoot.Namespace, "reader", "test", false, map[string][]byte{"rbac.yaml": []byte(nodeReader)})).To(Succeed())
	g.Eventually(listNodes).Should(Succeed())
	g.Eventually(func(g Gomega) {
		resource := &resourcesv1alpha1.ManagedResource{}
		g.Expect(seed.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: "reader"}, resource)).To(Succeed())
		g.Expect(health.CheckManagedResource(resource)).To(Succeed())
	}).Should(Succeed())
	g.Eventually(verdict(t, shoot)).Should(And(allTrue(5), ContainElement(HaveSuffix("SystemComponentsRunning"))))

	t.Log("An object outside the resource manager's three namespaces fails the ManagedResource, and so the Shoot.")
	const elsewhere = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: elsewhere}}"
	g.Expect(managedresources.CreateForShoot(ctx, seed, shoot.Namespace, "elsewhere", "test", false, map[string][]byte{"a.yaml": []byte(elsewhere)})).To(Succeed())
	g.Eventually(shoot.Get).WithContext(ctx).Should(HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", gardencorev1beta1.ShootSystemComponentsHealthy), HaveField("Status", gardencorev1beta1.ConditionFalse),
		HaveField("Message", ContainSubstring("unknown namespace for the cache")),
	))))

	g.Expect(managedresources.DeleteForShoot(ctx, seed, shoot.Namespace, "reader")).To(Succeed())
	g.Eventually(listNodes).Should(Satisfy(apierrors.IsForbidden))
}

func testControlPlane(t *testing.T, shoot *landscape.Shoot) {
	g, ctx := newGomega(t), t.Context()
	g.Expect(shoot.SetDeploymentHealthy(ctx, "kube-scheduler", false)).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(ContainElement("ControlPlaneHealthy=False DeploymentUnhealthy"))
	g.Expect(shoot.SetBackupHealthy(ctx, false)).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(ContainElement("ControlPlaneHealthy=False EtcdUnhealthy"))
	shoot.Proxy.Refuse()
	g.Eventually(verdict(t, shoot)).Should(ContainElement("APIServerAvailable=False HealthzRequestFailed"))

	g.Expect(shoot.SetDeploymentHealthy(ctx, "kube-scheduler", true)).To(Succeed())
	g.Expect(shoot.SetBackupHealthy(ctx, true)).To(Succeed())
	g.Expect(shoot.Proxy.Pass()).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(allTrue(5))

	t.Log("A report on our Extension comes first, and without a heartbeat it is outdated.")
	extension, err := shoot.Extension(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	patch := client.MergeFrom(extension.DeepCopy())
	extension.Status.Conditions = []gardencorev1beta1.Condition{{
		Type: gardencorev1beta1.ShootControlPlaneHealthy, Status: gardencorev1beta1.ConditionFalse, LastUpdateTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}}
	g.Expect(land.Seed.Client.Status().Patch(ctx, extension, patch)).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(ContainElement("ControlPlaneHealthy=Unknown ExtensionOutdatedHealthCheckReport"))
}

func testChanges(t *testing.T, shoot *landscape.Shoot) {
	g, ctx := newGomega(t), t.Context()
	g.Expect(shoot.SetProviderConfig(ctx, "{apiVersion: care.extensions.gardener.cloud/v1alpha1, kind: CareConfig, remediation: {mode: DryRun}}")).To(Succeed())
	g.Expect(shoot.Update(ctx, func(s *gardencorev1beta1.Shoot) {
		s.Annotations = map[string]string{"note": "kept"}
		s.Status.LastOperation.State = gardencorev1beta1.LastOperationStateProcessing
	})).To(Succeed())

	dryRun := HaveField("ProviderConfig.Raw", ContainSubstring("DryRun"))
	changed := And(
		HaveField("Annotations", HaveKey("note")),
		HaveField("Spec.Extensions", ConsistOf(dryRun)),
		HaveField("Status.LastOperation.State", gardencorev1beta1.LastOperationStateProcessing),
	)
	g.Expect(shoot.Get(ctx)).To(And(changed, HaveField("Labels", HaveKeyWithValue("extensions.extensions.gardener.cloud/shoot-care", "true"))))
	g.Expect(extensions.GetCluster(ctx, land.Seed.Client, shoot.Namespace)).To(HaveField("Shoot", changed))
	g.Expect(shoot.Extension(ctx)).To(HaveField("Spec", dryRun))

	g.Expect(shoot.SetProviderConfig(ctx, "")).To(Succeed())
	g.Expect(shoot.Extension(ctx)).To(HaveField("Spec.ProviderConfig", BeNil()))

	machine, err := shoot.MachineOf(ctx, "gpu-2")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(land.Seed.Client.Delete(ctx, machine)).To(Succeed())
	g.Eventually(shoot.DeletedMachines).Should(ConsistOf(HaveField("Node", "gpu-2")))
}

func TestBadOptionsAreRefused(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]landscape.ShootOptions{
		"workerless":  {Workerless: true, Pools: landscape.DefaultPools()},
		"each of its": {Pools: []landscape.Pool{{Name: "a", Nodes: 1, Zones: []string{"x", "y"}}}},
		"only light":  {Full: true, ShareWith: &landscape.Shoot{}},
	} {
		NewWithT(t).Expect(land.AddShoot(t.Context(), options)).Error().To(MatchError(ContainSubstring(want)))
	}
}
