package causes_test

import (
	"testing"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The parts do not wait for a healthy shoot between them, because kube-apiserver takes 30 s to become available again.
func TestAHighlyAvailableControlPlane(t *testing.T) {
	newScene(t, ha).expectHealthy()
	t.Run("one member and one replica are lost beside another fault", testLostRedundancy)
	t.Run("etcd-main loses its quorum", testLostQuorum)
	t.Run("etcd-events loses its quorum", testLostEvents)
}

func testLostRedundancy(t *testing.T) {
	s, servers := serving(t), &corev1.PodList{}
	s.Expect(seed.List(s.ctx, servers, client.InNamespace(ha.Namespace), client.MatchingLabels{"role": "apiserver"})).To(Succeed())
	s.Expect(servers.Items).To(HaveLen(3))
	outOfMemory(t, "etcd-main-1", servers.Items[0].Name)
	crashing(t, "kube-controller-manager")

	s.Eventually(s.etcd("etcd-main")).Should(And(
		HaveField("Ready", HaveValue(BeFalse())), HaveField("ReadyReplicas", BeEquivalentTo(2)), hasReason("Quorate"), hasReason("NotAllMembersReady"),
		HaveField("Members", ContainElement(And(HaveField("Name", "etcd-main-1"), HaveField("Status", druidv1alpha1.EtcdMemberStatusNotReady))))))
	s.Eventually(s.causes).Should(Equal([]string{"CrashLoop kube-controller-manager", "OutOfMemory etcd-main", "OutOfMemory kube-apiserver"}))
	s.Eventually(s.onShoot).Should(ContainElements(apiServerIsAvailable, HaveField("Message", And(
		ContainSubstring(`[CrashLoop] Deployment "kube-controller-manager"`), ContainSubstring("it has its quorum, but only 2 of 3 replicas are ready")))))
}

// The member that is left fails its probe, which is not the cause.
func testLostQuorum(t *testing.T) {
	s := serving(t)
	crashing(t, "etcd-main-0", "etcd-main-2")
	s.Eventually(s.etcd("etcd-main")).Should(And(HaveField("ReadyReplicas", BeZero()), hasReason("QuorumLost")))
	s.expectOnly("CrashLoop etcd-main", `Etcd "etcd-main"`, controlPlane, observability)
	s.expectHealthzExplained()
}

func testLostEvents(t *testing.T) {
	s := serving(t)
	outOfMemory(t, "etcd-events-0", "etcd-events-1")
	s.expectHealthzExplained()
	s.expectOnly("OutOfMemory etcd-events", `Etcd "etcd-events"`, controlPlane, observability)
}

var apiServerIsAvailable = And(HaveField("Type", gardencorev1beta1.ShootAPIServerAvailable), HaveField("Status", gardencorev1beta1.ConditionTrue))

// serving waits until ha's etcds are whole and its API server answers, before the test and after it.
func serving(t *testing.T) scene {
	s := newScene(t, ha)
	wait := func() {
		for _, name := range []string{"etcd-main", "etcd-events"} {
			s.Eventually(s.etcd(name)).Should(And(HaveField("Ready", HaveValue(BeTrue())), hasReason("AllMembersReady")))
		}
		s.Eventually(s.onShoot).Should(ContainElement(apiServerIsAvailable))
	}
	wait()
	t.Cleanup(wait)
	return s
}

func outOfMemory(t *testing.T, names ...string) {
	for _, name := range names {
		pods.SetMemoryNeed(ha.Namespace, name, "3Gi")
		t.Cleanup(func() { pods.SetMemoryNeed(ha.Namespace, name, "1Gi") })
	}
}

func crashing(t *testing.T, names ...string) {
	for _, name := range names {
		pods.SetCrashing(ha.Namespace, name, true)
		t.Cleanup(func() { pods.SetCrashing(ha.Namespace, name, false) })
	}
}

func (s scene) etcd(name string) func() (druidv1alpha1.EtcdStatus, error) {
	return func() (druidv1alpha1.EtcdStatus, error) {
		etcd := &druidv1alpha1.Etcd{}
		err := seed.Get(s.ctx, client.ObjectKey{Namespace: s.shoot.Namespace, Name: name}, etcd)
		return etcd.Status, err
	}
}

func hasReason(reason string) OmegaMatcher {
	return HaveField("Conditions", ContainElement(HaveField("Reason", reason)))
}
