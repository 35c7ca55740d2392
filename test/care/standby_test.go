package care_test

import (
	"context"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

func TestAStandbyIsReadyOnlyOnceWarmAndTakesOverWithoutListing(t *testing.T) {
	g := newGomega(t)
	start := func(options landscape.OperatorOptions) *landscape.Operator {
		options.Config, options.LeaderElection = "conditions: {thresholds: {ControlPlaneHealthy: 0s}}", true
		operator, err := land.StartOperator(t.Context(), options)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(operator.Tail())
			}
			g.Expect(operator.Stop(context.Background())).To(Succeed())
		})
		return operator
	}
	leader := start(landscape.OperatorOptions{})
	g.Eventually(evaluations(t, leader)).Should(BeNumerically(">=", 2))

	seed, kubeconfig, err := httpfault.ForCluster(land, land.Seed)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(seed.Close)
	slowList := seed.Add(httpfault.Rule{Match: httpfault.Any("/machines$"), Hold: true})
	standby := start(landscape.OperatorOptions{SeedKubeconfig: kubeconfig, NoWait: true})
	probe := func(path string) error {
		return process.HTTPProbe(http.DefaultClient, "http://"+standby.HealthAddress+path)(t.Context())
	}
	g.Eventually(slowList.Hits).Should(BeNumerically(">", 0))
	// The check names the Machines only when every other kind has been listed.
	g.Eventually(probe).WithArguments("/readyz/seed").Should(MatchError(ContainSubstring("the Machine objects")))
	g.Expect(probe("/readyz")).NotTo(Succeed())
	slowList.Release()
	g.Eventually(probe).WithArguments("/readyz").Should(Succeed())
	g.Expect(evaluations(t, standby)()).To(BeZero())
	g.Expect(seed.Requests(httpfault.Writes(""))).To(BeEmpty())

	lists := httpfault.Reads("/v1(alpha1)?/(machines|deployments|managedresources)$")
	before := len(seed.Requests(lists))
	g.Expect(leader.Stop(t.Context())).To(Succeed())
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", false)).To(Succeed())
	g.Eventually(inHealth(t, web)).Should(say(controlPlane, "False DeploymentUnhealthy"))
	g.Expect(seed.Requests(lists)).To(HaveLen(before))
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", true)).To(Succeed())
	g.Eventually(inHealth(t, web)).Should(beHealthy())
}
