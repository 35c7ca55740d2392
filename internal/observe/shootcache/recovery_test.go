package shootcache

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

// follow starts reading a shoot whose API server is the given one.
func follow(t *testing.T, server http.RoundTripper, period time.Duration, wants shoot.Wants) *Shoot {
	cache := &Cache{Clusters: fixture.Cluster{}, Seed: fixture.Cluster{}, Period: period}
	t.Cleanup(func() { cache.Drop(fixture.Namespace) })
	s := cache.Ensure(fixture.Namespace)
	connection, err := shootclient.Connect(&rest.Config{Host: "http://shoot.invalid", Transport: server})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	s.link.current.Store(connection)
	s.Want(wants, true)
	return s
}

// The clock is the test's own, so the guarantee gets no allowance: two periods, which is 4 s for the shortest.
func TestAShootIsReadAgainWithinTwoPeriodsOfAFaultsEnd(t *testing.T) {
	wants := shoot.Wants{Nodes: true}
	for _, period := range []time.Duration{2 * time.Second, 10 * time.Second, 30 * time.Second} {
		for _, fault := range []fixture.Fault{fixture.Down, fixture.Hanging, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusInternalServerError} {
			if fault == fixture.Hanging && period < listTimeout {
				// A request that hangs is given up only after its timeout.
				continue
			}
			for shift := range 8 {
				t.Run(fmt.Sprint("fault ", fault, " at ", period, ", shift ", shift), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						g, server := NewWithT(t), &fixture.APIServer{}
						s := follow(t, server, period, wants)
						well := And(HaveField("Healthz.Value.StatusCode", http.StatusOK), HaveField("Nodes.Err", Succeed()), HaveField("Leases.Err", Succeed()))
						time.Sleep(5 * period)
						g.Expect(s.View(wants)).To(well)

						server.Set(fault, "")
						time.Sleep(10*period + time.Duration(shift)*period/3)
						g.Expect(s.View(wants)).To(And(HaveField("Nodes.Err", HaveOccurred()), HaveField("Leases.Err", HaveOccurred())))
						server.Set(fixture.Well, "")
						time.Sleep(2 * period)
						g.Expect(s.View(wants)).To(well)
					})
				})
			}
		}
	}
}

// Otherwise the old copy would show the nodes as healthy once /healthz answers, and then turn stale before the next attempt.
func TestNodesAreWatchedAgainAsSoonAsTheAPIServerIsBack(t *testing.T) {
	const period = 30 * time.Second
	wants := shoot.Wants{Nodes: true}
	for _, fault := range []fixture.Fault{fixture.Down, http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusInternalServerError} {
		for lasts := period / 2; lasts < 5*period; lasts += period / 7 {
			t.Run(fmt.Sprint("fault ", fault, " for ", lasts), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					g, server := NewWithT(t), &fixture.APIServer{}
					s := follow(t, server, period, wants)
					time.Sleep(5*period + period/2)
					server.Set(fault, "")
					time.Sleep(lasts)
					server.Set(fixture.Well, "")
					g.Eventually(s.Answers, 2*period, time.Second).Should(BeTrue())
					synctest.Wait()
					g.Consistently(s.View, 2*period, time.Second).WithArguments(wants).Should(HaveField("Nodes.Err", Succeed()))
				})
			})
		}
	}
}

func TestChecksOfTheSeedNeedNeitherTokenNorRightsInTheShoot(t *testing.T) {
	healthy := fixture.HealthyShoot().WithOperatorConfig(`checks:
- {name: seed, cluster: seed, resources: {apiVersion: apps/v1, kind: Deployment}, failed: "self.metadata.name == 'kube-apiserver'"}
- {name: shoot, resources: {apiVersion: v1, kind: Namespace}, failed: "false"}`)
	wants := shoot.WantsOf(healthy.Read(t))
	synctest.Test(t, func(t *testing.T) {
		g, cache := NewWithT(t), &Cache{Clusters: healthy.Seed, Seed: healthy.Seed, Period: 30 * time.Second}
		defer cache.Drop(fixture.Namespace)
		s, judged := cache.Ensure(fixture.Namespace), HaveKeyWithValue(wants.Checks[0].Key(), ConsistOf(HaveField("Name", "kube-apiserver")))
		g.Expect(s.Want(wants, false)).To(Equal(accessGrace))
		synctest.Wait()
		g.Expect(s.View(wants).Checks.Value).To(And(judged, HaveLen(1)))

		time.Sleep(accessGrace)
		g.Expect(s.Want(wants, false)).To(BeZero())
		time.Sleep(10 * time.Minute)
		g.Expect(s.View(wants).Checks.Value).To(And(judged, HaveKeyWithValue(wants.Checks[1].Key(), ConsistOf(HaveField("Message", ContainSubstring("token"))))))
	})
}
