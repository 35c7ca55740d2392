package evidence

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const period = 30 * time.Second

// countingSeed answers for any namespace with the same failing control plane.
type countingSeed struct {
	fixture.Cluster
	mutex                      sync.Mutex
	requests, reads, nodeLists int
}

func (s *countingSeed) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	switch list.(type) {
	case *appsv1.ReplicaSetList:
		s.reads++
	case *corev1.NodeList:
		if (&client.ListOptions{}).ApplyOptions(options).FieldSelector == nil {
			s.nodeLists++
		}
	}
	return s.Cluster.List(ctx, list)
}

// during returns the requests of the time that follows.
func (s *countingSeed) during(d time.Duration) (requests, reads, nodeLists int) {
	time.Sleep(d)
	synctest.Wait()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests, reads, nodeLists, s.requests, s.reads, s.nodeLists = s.requests, s.reads, s.nodeLists, 0, 0, 0
	return requests, reads, nodeLists
}

func inBubble(t *testing.T, test func(*WithT, *Cache, *countingSeed)) {
	synctest.Test(t, func(t *testing.T) {
		seed := &countingSeed{Cluster: fixture.HealthyShoot().WithFailingDeployment("kube-scheduler").Seed}
		hanging := func(ctx context.Context, _ string) (client.Reader, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		c := NewCache(seed, nil, nil, hanging, period, func(string) {})
		test(NewWithT(t), c, seed)
		for i := range 250 {
			c.Follow(fmt.Sprint(i), snapshot.Suspects{}, false)
		}
		time.Sleep(period)
	})
}

func known(c *Cache, namespace string) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Namespace: namespace}
	c.Fill(s)
	return s
}

func TestEvidenceIsReadOnlyWhileAWorkloadFails(t *testing.T) {
	inBubble(t, func(g *WithT, c *Cache, seed *countingSeed) {
		c.Follow("0", snapshot.Suspects{}, false)
		requests, _, _ := seed.during(10 * period)
		g.Expect(requests).To(BeZero())

		c.Follow("0", snapshot.Suspects{Seed: scheduler}, false)
		seed.during(0)
		g.Expect(known(c, "0").SeedEvidence.Pods.Value).To(HaveLen(1), "at once")

		seed.during(2 * period)
		_, reads, _ := seed.during(10 * period)
		g.Expect(reads).To(BeNumerically("~", 11, 1), "each period")

		c.Follow("0", snapshot.Suspects{}, false)
		requests, _, _ = seed.during(10 * period)
		g.Expect(requests).To(BeZero())
		g.Expect(known(c, "0").SeedEvidence).To(BeZero())
	})
}

func TestEvidenceThatExplainsTheFailureIsReadOnceInAPeriod(t *testing.T) {
	for explained, want := range map[bool]int{false: 6, true: 1} {
		inBubble(t, func(g *WithT, c *Cache, seed *countingSeed) {
			g.Expect(c.Follow("0", snapshot.Suspects{Seed: scheduler}, false)).To(BeTrue())
			g.Expect(c.Await("0")).To(BeTrue())
			g.Expect(c.Follow("0", snapshot.Suspects{Seed: scheduler}, explained)).To(BeFalse())
			_, reads, nodeLists := seed.during(period * 8 / 10)
			g.Expect([]int{reads, nodeLists}).To(Equal([]int{want, 0}))
			_, reads, _ = seed.during(period * 3 / 10)
			g.Expect(reads).To(Equal(1))
		})
	}
}

func TestAVerdictWaitsOnlyBrieflyForASlowSeed(t *testing.T) {
	inBubble(t, func(g *WithT, c *Cache, _ *countingSeed) {
		g.Expect(c.slots.TryAcquire(readsAtOnce)).To(BeTrue())
		began := time.Now()
		g.Expect(c.Follow("0", snapshot.Suspects{Seed: scheduler}, false)).To(BeTrue())
		g.Expect(c.Await("0")).To(BeFalse())
		g.Expect(time.Since(began)).To(Equal(firstAnswer))
	})
}

func TestAFullSeedThatFailsAtOnceSeesABoundedRate(t *testing.T) {
	t.Run("each Pod on a node", func(t *testing.T) { failAtOnce(t) })
	t.Run("Pods that any node could take", func(t *testing.T) { failAtOnce(t, fixture.Unschedulable("0/3 nodes are available")) })
}

func failAtOnce(t *testing.T, faults ...fixture.PodFault) {
	inBubble(t, func(g *WithT, c *Cache, seed *countingSeed) {
		seed.Cluster = fixture.HealthyShoot().WithFailingDeployment("kube-scheduler", faults...).Seed
		for i := range 250 {
			c.Follow(fmt.Sprint(i), snapshot.Suspects{Seed: scheduler}, false)
		}
		for second := range 120 {
			requests, reads, nodeLists := seed.during(time.Second)
			limit := firstReadsPerSecond + refreshesPerSecond + 1
			if second == 0 {
				limit += firstReadBurst + refreshesPerSecond
			}
			g.Expect(reads).To(BeNumerically("<=", limit))
			g.Expect(requests).To(BeNumerically("<=", 5*limit))
			g.Expect(nodeLists).To(BeNumerically("<=", 3))
			if second == 11 {
				for i := range 250 {
					g.Expect(known(c, fmt.Sprint(i)).SeedEvidence.Pods.Value).To(HaveLen(1))
				}
			}
		}

		// The refreshes have used up their budget, and another workload fails.
		more := append([]snapshot.Workload{{Kind: "Deployment", Name: "kube-apiserver"}}, scheduler...)
		c.Follow("7", snapshot.Suspects{Seed: more}, false)
		seed.during(2 * nodesEvery)
		g.Expect(known(c, "7").SeedEvidence.Of).To(Equal(more))
	})
}

func TestAShootThatHangsDelaysNothingElse(t *testing.T) {
	inBubble(t, func(g *WithT, c *Cache, seed *countingSeed) {
		for i := range 20 {
			c.Follow(fmt.Sprint(i), snapshot.Suspects{Shoot: scheduler}, false)
		}
		c.Follow("0", snapshot.Suspects{Seed: scheduler, Shoot: scheduler}, false)
		seed.during(0)
		g.Expect(known(c, "0").SeedEvidence.Pods.Value).To(HaveLen(1))
		seed.during(shootTimeout)
		g.Expect(known(c, "0").ShootEvidence.Err).To(MatchError("no answer in time"))
	})
}

func TestEvidenceIsReadAtOnceWhenItsWorkloadsReadinessChanges(t *testing.T) {
	inBubble(t, func(g *WithT, c *Cache, seed *countingSeed) {
		for i, replicas := range []int32{1, 1, 0} {
			ready := snapshot.ReadyReplicas{scheduler[0]: replicas}
			c.Follow("0", snapshot.Suspects{Seed: scheduler, Ready: ready}, true)
			_, reads, _ := seed.during(time.Second)
			g.Expect(reads).To(Equal([]int{1, 0, 1}[i]))
			g.Expect(known(c, "0").SeedEvidence.Ready).To(Equal(ready))
		}
	})
}
