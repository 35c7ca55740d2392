package cli_test

import (
	"maps"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// No MCM runs here, so a replacement never ends, and times out.
const repairConfig = `
remediation:
  policies:
  - {name: watched, mode: DryRun, nodeSelector: {matchLabels: {worker.gardener.cloud/pool: gpu}}}
  - name: asked
    healthyDelay: 1s
    maxConcurrent: 9
    steps: [{restartServices: {}}, {replaceMachine: {}, timeout: 3s}]
`

// runRepairScripts mends the shoot web first, and changes it for good.
func runRepairScripts(t *testing.T, web, other *landscape.Shoot, env map[string]string) {
	g, ctx := NewWithT(t), t.Context()
	g.Expect(web.Nodes.SetFault(ctx, "general-1", fleet.None)).To(Succeed())
	g.Expect(web.Nodes.SetFault(ctx, "gpu-1", fleet.None)).To(Succeed())
	g.Expect(web.SetProviderConfig(ctx, repairConfig)).To(Succeed())
	for _, shoot := range []*landscape.Shoot{web, other} {
		identity := "identity-of-" + shoot.Name
		g.Expect(shoot.Update(ctx, func(s *gardencorev1beta1.Shoot) { s.Status.ClusterIdentity = &identity })).To(Succeed())
		g.Expect(shoot.API.Client.Create(ctx, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "cluster-identity"}, Data: map[string]string{"cluster-identity": identity},
		})).To(Succeed())
	}

	g.Expect(web.API.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "app", Name: "on-call"}})).To(Succeed())
	token, err := web.API.ServiceAccountToken(ctx, "app", "on-call")
	g.Expect(err).NotTo(HaveOccurred())
	env = maps.Clone(env)
	env["ON_CALL"], err = web.API.WriteKubeconfig(web.API.Address, token)
	g.Expect(err).NotTo(HaveOccurred())
	runScripts(t, "repairs", env, nil)
}
