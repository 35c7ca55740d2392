package cli_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const operatorConfig = `
kind: ControllerConfiguration
syncPeriod: 2s
conditions:
  target: shoot
  thresholds: {ControlPlaneHealthy: 0s, EveryNodeReady: 0s, CustomChecksHealthy: 0s}
checks:
- {name: scheduler, cluster: seed, resources: {apiVersion: apps/v1, kind: Deployment}, failed: "false"}
`

// The shoot comes to rest with one node held, one under repair, and three checks that fail in different ways.
const ownerConfig = `
remediation:
  policies:
  - name: held
    nodeSelector: {matchLabels: {worker.gardener.cloud/pool: gpu}}
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    maxPerHour: 0
    stormCooldown: 0s
  - name: repaired
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    steps: [{restartServices: {}, timeout: 1h}]
    stormCooldown: 0s
checks:
- {name: pods, resources: {apiVersion: v1, kind: Pod, namespace: app}, failed: "self.status.phase != 'Running'"}
- {name: settings, resources: {apiVersion: v1, kind: ConfigMap, namespace: app}, failed: "'password' in self.data"}
- {name: certificates, resources: {apiVersion: cert-manager.io/v1, kind: Certificate}}
`

func TestLive(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	must := func(value string, err error) string {
		g.Expect(err).NotTo(HaveOccurred())
		return value
	}
	land, err := landscape.Start(ctx, landscape.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(land.Stop()).To(Succeed()) })
	// With this many nodes, the two Leases that will expire change no condition.
	web, err := land.AddShoot(ctx, landscape.ShootOptions{Name: "web", ProviderConfig: ownerConfig, Pools: []landscape.Pool{{Name: "general", Nodes: 9}, {Name: "gpu", Nodes: 2}}})
	g.Expect(err).NotTo(HaveOccurred())
	db, err := land.AddShoot(ctx, landscape.ShootOptions{Name: "db", Workerless: true})
	g.Expect(err).NotTo(HaveOccurred())
	addSecrets(t, web.API)
	g.Expect(web.SetBackupHealthy(ctx, false)).To(Succeed())
	operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Config: operatorConfig})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(web.Nodes.SetFault(ctx, "general-1", fleet.Wedged)).To(Succeed())
	g.Expect(web.Nodes.SetFault(ctx, "gpu-1", fleet.Wedged)).To(Succeed())
	g.Eventually(func(g Gomega) {
		health, err := web.Health(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(health.Status.Remediation).To(HaveField("Nodes", ConsistOf(HaveField("State", v1alpha1.NodeRemediating), HaveField("State", v1alpha1.NodeHeld))))
		g.Expect(web.Nodes.Restarts("general-1", "kubelet.service")).To(BeNumerically(">", 0))
	}, patience, 300*time.Millisecond).Should(Succeed())

	config := filepath.Join(t.TempDir(), "config.yaml")
	g.Expect(os.WriteFile(config, []byte(operatorConfig), 0o600)).To(Succeed())
	refusing, hanging, flaky := startProxy(t, land.Seed), startProxy(t, land.Seed), startProxy(t, land.Seed)
	refusing.Refuse()
	g.Expect(hanging.Hang()).To(Succeed())
	g.Expect(land.Seed.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: "nobody"}})).To(Succeed())
	token := land.Seed.Config.BearerToken
	env := map[string]string{
		"KUBECONFIG": land.Seed.Kubeconfig, "GARDEN": land.Garden.Kubeconfig, "WEB": web.API.Kubeconfig, "DB": db.API.Kubeconfig, "CONFIG": config,
		"KUBECTL":   must(repo.Tool("kubectl")),
		"REFUSING":  must(land.Seed.WriteKubeconfig(refusing.Address, token)),
		"HANGING":   must(land.Seed.WriteKubeconfig(hanging.Address, token)),
		"FLAKY":     must(land.Seed.WriteKubeconfig(flaky.Address, token)),
		"EXPIRED":   must(land.Seed.WriteKubeconfig(land.Seed.Address, "expired")),
		"POWERLESS": must(land.Seed.WriteKubeconfig(land.Seed.Address, must(land.Seed.ServiceAccountToken(ctx, web.Namespace, "nobody")))),
	}
	levers := map[string]command{
		"backup": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(db.SetBackupHealthy(ctx, args[0] == "works"))
		},
		"flaky": func(ts *testscript.TestScript, _ bool, args []string) {
			if args[0] == "down" {
				flaky.Refuse()
			} else {
				ts.Check(flaky.Pass())
			}
		},
	}
	t.Run("reading", func(t *testing.T) { runScripts(t, "live", env, nil) })
	t.Run("changing", func(t *testing.T) { runScripts(t, "changes", env, levers) })
	t.Run("muting", func(t *testing.T) { runScripts(t, "mutes", env, nil) })
	t.Run("repairing", func(t *testing.T) { runRepairScripts(t, web, db, env) })
	t.Run("without the operator", func(t *testing.T) { runOrphanedScripts(t, land, operator, db, env) })
}

func startProxy(t *testing.T, target *cluster.Cluster) *proxy.Proxy {
	p, err := proxy.Start(target.Address)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(p.Refuse)
	return p
}

// addSecrets puts the word hunter2 where people put credentials.
func addSecrets(t *testing.T, shoot *cluster.Cluster) {
	g, ctx := NewWithT(t), t.Context()
	meta := metav1.ObjectMeta{Namespace: "app", Name: "api", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: `{"a":"hunter2"}`}}
	g.Expect(shoot.EnsureNamespace(ctx, "app")).To(Succeed())
	g.Expect(shoot.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "app", Name: "default"}})).To(Succeed())
	g.Expect(shoot.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"password": "hunter2"}})).To(Succeed())
	g.Expect(shoot.Client.Create(ctx, &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "api", Image: "api", Args: []string{"--login=hunter2"}, Env: []corev1.EnvVar{{Name: "LOGIN", Value: "hunter2"}},
	}}}})).To(Succeed())
}
