package cause_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

type rootFault struct {
	reason string
	faults []fixture.PodFault
}

var rootFaults = []rootFault{
	{"NodeDown", []fixture.PodFault{fixture.OnNode("seed-2")}},
	{"QuotaExceeded", []fixture.PodFault{fixture.Rejected(quota)}},
	{"PodsRejected", []fixture.PodFault{fixture.Rejected("denied")}},
	{"NotScheduled", []fixture.PodFault{fixture.Unschedulable("")}},
	{"InsufficientResources", []fixture.PodFault{fixture.Unschedulable("0/1 nodes are available: 1 Insufficient cpu.")}},
	{"NoMatchingNode", []fixture.PodFault{fixture.Unschedulable("0/1 nodes are available: 1 node(s) were unschedulable.")}},
	{"VolumeUnavailable", []fixture.PodFault{fixture.Claiming("ProvisioningFailed", "no disks"), fixture.Unschedulable("")}},
	{"ConfigurationMissing", []fixture.PodFault{fixture.Waiting("CreateContainerConfigError", `secret "a" not found`)}},
	{"ImagePullFailed", []fixture.PodFault{fixture.Waiting("ImagePullBackOff", "")}},
	{"OutOfMemory", []fixture.PodFault{outOfMemory}},
	{"ProbeFailed", []fixture.PodFault{fixture.PodEvent("Unhealthy", time.Minute, "Readiness probe failed: 500")}},
	{"CrashLoop", []fixture.PodFault{crashing}},
}

// inject breaks etcd-main or the API server, and lets some of what needs it fail too. It returns the root cause.
func inject(r *rand.Rand, shoot *fixture.Shoot) string {
	root, name := fixture.Pick(r, rootFaults...), fixture.Pick(r, "etcd-main", "kube-apiserver")
	consequence := func() []fixture.PodFault { return fixture.Pick(r, nil, rootFaults[10].faults, rootFaults[11].faults) }
	shoot.WithSeedNodeDown("seed-2")
	if name == "kube-apiserver" {
		shoot.WithFailingDeployment(name, root.faults...)
	} else if shoot.WithFailingEtcd(name, root.faults...); r.IntN(4) > 0 {
		shoot.WithFailingDeployment("kube-apiserver", consequence()...)
	}
	for _, client := range []string{"gardener-resource-manager", "kube-controller-manager", "kube-scheduler", "machine-controller-manager", "kube-state-metrics"} {
		if r.IntN(2) == 0 {
			shoot.WithFailingDeployment(client, consequence()...)
		}
	}
	if r.IntN(2) == 0 {
		shoot.WithSnapshot(unreachable)
	}
	if root.reason == "NodeDown" {
		name = "seed-2"
	}
	return root.reason + " " + name
}

func TestOneFaultWithItsConsequencesIsOneCause(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		shoot := fixture.HealthyShootOf(2 + r.IntN(4))
		want := inject(r, shoot)
		NewWithT(t).Expect(causesOf(judge(t, shoot))).To(Equal([]string{want}), "seed %d", seed)
	}
}

func TestAmongOtherFaultsTheRootComesFirst(t *testing.T) {
	checked := 0
	for seed := range uint64(500) {
		g, r, shoot := NewWithT(t), rand.New(rand.NewPCG(seed, 2)), fixture.RandomShoot(seed)
		before := judge(t, shoot)
		expectExplainedOnce(g, before)
		if shoot.InCluster.Spec.Hibernation != nil || slices.ContainsFunc(before.Findings, func(f v1alpha1.Finding) bool {
			return f.Kind == "Etcd" || f.Kind == "Deployment" || f.Kind == ""
		}) {
			// The shoot has another fault where this one would go.
			continue
		}
		want := inject(r, shoot)
		status := judge(t, shoot)
		g.Expect(causesOf(status)[0]).To(Equal(want), "seed %d", seed)
		expectExplainedOnce(g, status)

		for _, cluster := range []fixture.Cluster{shoot.Garden, shoot.Seed, shoot.Inside} {
			r.Shuffle(len(cluster), func(i, j int) { cluster[i], cluster[j] = cluster[j], cluster[i] })
		}
		g.Expect(judge(t, shoot)).To(Equal(status), "the order of objects, seed %d", seed)
		checked++
	}
	NewWithT(t).Expect(checked).To(BeNumerically(">", 100))
}

func expectExplainedOnce(g Gomega, status v1alpha1.ShootHealthStatus) {
	explained := map[v1alpha1.FindingReference]int{}
	for _, c := range status.Causes {
		g.Expect(c.Explains).NotTo(BeEmpty())
		for _, finding := range c.Explains {
			explained[finding]++
		}
	}
	for _, finding := range status.Findings {
		if finding.Status != gardencorev1beta1.ConditionProgressing {
			g.Expect(explained[finding.Reference()]).To(Equal(1), "%v", finding)
		}
	}
}
