package health_test

import (
	"math/rand/v2"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestTheOrderOfObjectsNeverMatters(t *testing.T) {
	for seed := range uint64(500) {
		shoot, r := fixture.RandomShoot(seed), rand.New(rand.NewPCG(seed, 2))
		want := judge(t, shoot)
		for _, cluster := range []fixture.Cluster{shoot.Garden, shoot.Seed, shoot.Inside} {
			r.Shuffle(len(cluster), func(i, j int) { cluster[i], cluster[j] = cluster[j], cluster[i] })
		}
		NewWithT(t).Expect(judge(t, shoot)).To(Equal(want), "shoot %d", seed)
	}
}

func TestProjectionsNeverChangeAVerdict(t *testing.T) {
	project := func(cluster fixture.Cluster) (projected fixture.Cluster) {
		for _, object := range cluster {
			projected = append(projected, object.DeepCopyObject().(client.Object))
			seed.Trim(projected[len(projected)-1])
		}
		return projected
	}
	dead := func() *fixture.Shoot { return healthy().WithDeadNode("a1", 6*time.Minute) }
	shoots := []*fixture.Shoot{
		dead().WithRollout("general-a"), dead().WithNodeAnnotation("a1", "node.machine.sapcloud.io/preserve", "now"), preservedWithDaemonSet(),
		dead().With(fixture.Edit("web", func(s *gardencorev1beta1.Shoot) { s.Spec.SeedName = new("other") })),
		dead().With(fixture.Edit("general-a", func(s *machinev1alpha1.MachineSet) { s.Spec.AutoPreserveFailedMachineMax = 1 })),
		dead().With(fixture.Edit("general-a", func(s *machinev1alpha1.MachineSet) {
			s.Spec.AutoPreserveFailedMachineMax, s.Status.AutoPreserveFailedMachineCount = 1, 1
		})),
		dead().With(fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) {
			m.Spec.MachineConfiguration = &machinev1alpha1.MachineConfiguration{DisableHealthTimeout: new(true)}
		})),
	}
	for seed := range uint64(1000) {
		shoots = append(shoots, fixture.RandomShoot(seed))
	}
	for i, shoot := range shoots {
		whole, settings := shoot.Read(t)
		whole.Inside.Nodes.Value = nil
		for _, object := range shoot.Inside {
			if node, ok := object.(*corev1.Node); ok {
				whole.Inside.Nodes.Value = append(whole.Inside.Nodes.Value, snapshot.NewNode(node))
			}
		}
		snapshot.SortByName(whole.Inside.Nodes.Value)
		want := health.Evaluate(whole, settings, testingclock.NewFakeClock(fixture.Now))

		projected, settings := shoot.ReadThrough(t, project)
		NewWithT(t).Expect(health.Evaluate(projected, settings, testingclock.NewFakeClock(fixture.Now))).To(Equal(want), "shoot %d", i)
	}
}

// preservedWithDaemonSet has a ManagedResource whose failure may be due to a preserved node.
func preservedWithDaemonSet() *fixture.Shoot {
	return healthy().WithResourceCondition("kube-proxy", fixture.Condition("ResourcesHealthy", "False", "DaemonSetUnhealthy", 0)).With(
		fixture.Edit("gpu-a", func(d *machinev1alpha1.MachineDeployment) { d.Status.PreservedFailedReplicas = 1 }),
		fixture.Edit("kube-proxy", func(r *resourcesv1alpha1.ManagedResource) {
			r.Status.Resources = []resourcesv1alpha1.ObjectReference{{ObjectReference: corev1.ObjectReference{Kind: "DaemonSet"}}}
		}))
}
