package care_test

import (
	"context"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestAKindThatIsNotConfirmedCurrentIsUnread(t *testing.T) {
	g, options := newGomega(t), landscape.OperatorOptions{Config: "{syncPeriod: 2s, conditions: {target: shoot, thresholds: {ControlPlaneHealthy: 0s, EveryNodeReady: 0s}}}"}
	through := func(c *cluster.Cluster, kubeconfig *string) (proxy *httpfault.Proxy) {
		var err error
		proxy, *kubeconfig, err = httpfault.ForCluster(land, c)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(proxy.Close)
		return proxy
	}
	seed, garden := through(land.Seed, &options.SeedKubeconfig), through(land.Garden, &options.GardenKubeconfig)
	operator, err := land.StartOperator(t.Context(), options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(operator.Tail())
		}
		g.Expect(operator.Stop(context.Background())).To(Succeed())
	})
	remediation := func() (*v1alpha1.RemediationStatus, error) {
		health, err := web.Health(t.Context())
		return health.Status.Remediation, err
	}
	g.Eventually(evaluations(t, operator)).Should(BeNumerically(">=", 2))
	g.Eventually(onShoot(t, web)).Should(beHealthy())

	// Even the watch of the ShootHealths is silent, so the verdict must be stored and published without it.
	silence := seed.Silence(httpfault.Watches(""))
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", false)).To(Succeed())
	g.Eventually(onShoot(t, web)).Should(And(say(controlPlane, "Unknown ConditionCheckError"), mention(controlPlane, "watch is silent")))
	silence.Release()
	g.Eventually(onShoot(t, web)).Should(say(controlPlane, "False DeploymentUnhealthy"))
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", true)).To(Succeed())
	g.Eventually(onShoot(t, web)).Should(beHealthy())

	faults := []*httpfault.Fault{
		seed.Add(httpfault.Rule{Match: httpfault.Any("/etcds$"), Status: http.StatusTooManyRequests}),
		seed.Add(httpfault.Rule{Match: httpfault.Any("/machinedeployments$"), Status: http.StatusServiceUnavailable}),
		garden.Silence(httpfault.Watches("/shoots$")),
	}
	g.Eventually(inHealth(t, web)).Should(And(
		say(controlPlane, "Unknown ConditionCheckError"), mention(controlPlane, "429"),
		say(everyNode, "Unknown ConditionCheckError"), mention(everyNode, "503"),
		say(apiServer, "True HealthzRequestSucceeded")))
	faults[0].Release()
	faults[1].Release()
	g.Eventually(remediation).Should(HaveField("Reason", v1alpha1.ReasonGardenUnreachable))
	faults[2].Release()
	g.Eventually(remediation).Should(HaveField("Reason", BeEmpty()))
	g.Eventually(onShoot(t, web)).Should(beHealthy())
	g.Eventually(onShoot(t, db)).Should(beHealthy())
}
