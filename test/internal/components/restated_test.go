package components_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// When this fails after an upgrade of Gardener, read the file that it names and bring the landscape in line with it.
func TestWhatTheLandscapeRestatesIsStillInGardenersSource(t *testing.T) {
	g := NewWithT(t)
	gardener, err := repo.ModuleDir(t.Context(), "github.com/gardener/gardener")
	g.Expect(err).NotTo(HaveOccurred())
	for file, facts := range map[string][]string{
		"pkg/gardenlet/operation/botanist/resource_manager.go": {
			"TargetNamespaces: []string{metav1.NamespaceSystem, v1beta1constants.KubernetesDashboardNamespace, corev1.NamespaceNodeLease}",
		},
		"pkg/component/shared/resourcemanager.go": {
			"AlwaysUpdate: new(true), ConcurrentSyncs: new(int32(20)), HealthSyncPeriod: &metav1.Duration{Duration: time.Minute}",
			"MaxConcurrentHealthWorkers: new(int32(10)), MaxConcurrentTokenRequestorWorkers: new(int32(5))",
		},
		"cmd/gardener-resource-manager/app/app.go":            {"opts.Cache.DefaultNamespaces = getCacheConfig(cfg.TargetClientConnection.Namespaces)"},
		"pkg/gardenlet/operation/botanist/secrets.go":         {"kubeAPIServerAddress = b.Shoot.ComputeOutOfClusterAPIServerAddress(true)"},
		"pkg/gardenlet/operation/botanist/gardeneraccess.go":  {"ServerInCluster: b.Shoot.ComputeInClusterAPIServerAddress(false)"},
		"pkg/gardenlet/operation/shoot/shoot.go":              {`fmt.Sprintf("%s.%s.svc", url, s.ControlPlaneNamespace)`},
		"pkg/component/kubernetes/apiserver/secrets.go":       {"kubernetesutils.DNSNamesForService(deploymentName, k.namespace)"},
		"pkg/component/etcd/etcd/etcd.go":                     {"v1beta1constants.GardenRole: v1beta1constants.GardenRoleControlPlane"},
		"pkg/component/networking/vpn/shoot/shoot.go":         {`"type": "tunnel"`},
		"pkg/gardenlet/operation/botanist/tunnel.go":          {`client.MatchingLabels{"app": tunnelName}`},
		"pkg/nodeagent/controller/healthcheck/healthcheck.go": {"maxFailureDuration = time.Minute"},
		"pkg/nodeagent/controller/lease/add.go":               {"r.LeaseDurationSeconds = 40"},
		"pkg/gardenlet/operation/botanist/kubeapiserver.go":   {"if v1beta1helper.IsHAControlPlaneConfigured(b.Shoot.GetInfo()) { minReplicas = 3 }"},
		"pkg/component/kubernetes/apiserver/deployment.go": {
			"MinReadySeconds: 30,", `maxSurge = intstr.FromString("100%") maxUnavailable = intstr.FromInt32(0)`, `"--etcd-servers-overrides="`,
		},
		"pkg/component/kubernetes/apiserver/apiserver.go": {
			"v1beta1constants.GardenRole: v1beta1constants.GardenRoleControlPlane",
			"v1beta1constants.LabelApp: v1beta1constants.LabelKubernetes, v1beta1constants.LabelRole: v1beta1constants.LabelAPIServer",
		},
		"pkg/component/observability/monitoring/kubestatemetrics/resources.go": {
			"deploymentLabels[v1beta1constants.GardenRole] = v1beta1constants.LabelMonitoring",
		},
		"pkg/gardenlet/controller/shoot/care/health.go": {
			"return managedResource.Spec.Class == nil ||", `client.MatchingLabels{"type": "tunnel"}`, `"NoTunnelDeployed"`, `"TunnelConnectionBroken"`,
			`"APIServerDown"`, `"ControllersScaledDown"`, `"dependency-watchdog.gardener.cloud/meltdown-protection-active"`,
			"&extensionsv1alpha1.ExtensionList{}, } ) if !h.shoot.IsWorkerless {",
		},
	} {
		source, err := os.ReadFile(filepath.Join(gardener, file))
		g.Expect(err).NotTo(HaveOccurred())
		words := strings.Join(strings.Fields(string(source)), " ")
		for _, fact := range facts {
			if !strings.Contains(words, fact) {
				t.Errorf("%s no longer has: %s", file, fact)
			}
		}
	}
}

func TestTheComponentsGiveTheirLabelsAndConfiguration(t *testing.T) {
	g := NewWithT(t)
	controlPlane, err := components.Load()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(controlPlane.ResourceManager.TargetClientConnection.Namespaces).To(ConsistOf("kube-system", "kubernetes-dashboard", "kube-node-lease"))
	g.Expect(controlPlane.Workloads["prometheus-shoot"].Labels).To(Equal(map[string]string{"app": "prometheus", "role": "monitoring", "name": "shoot"}))
	g.Expect(controlPlane.Workloads["kube-scheduler"].Selector).To(Equal(map[string]string{"app": "kubernetes", "role": "scheduler"}))
}
