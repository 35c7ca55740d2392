package faults_test

import (
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

// nodeClock posts a condition that takes an hour to make the node due, with a time that is that many years off.
func nodeClock(years int) func(*trial) {
	return func(t *trial) {
		degraded := t.victim.condition("Degraded", true)
		degraded.LastTransitionTime = metav1.NewTime(time.Now().AddDate(years, 0, 0))
		t.Expect(t.victim.Nodes.SetCondition(t.ctx, node, degraded)).To(Succeed())
		suspect := HaveField("Nodes", ConsistOf(And(
			HaveField("State", v1alpha1.NodeSuspect), HaveField("Since.Time", BeTemporally("~", time.Now(), patience)))))
		t.Eventually(t.remediation).Should(suspect)
		t.awaitVerdicts(t.victim)
		t.awaitRepairPass()
		t.Expect(t.remediation()).To(suspect)
		t.Expect(t.victim.Nodes.SetCondition(t.ctx, node, t.victim.condition("Degraded", false))).To(Succeed())
		t.recovers(t.victim.matchesTruth)
	}
}

func healthDeleted(t *trial) {
	t.pauseInGarden(true)
	t.setBroken(true)
	t.settle()
	t.Expect(t.land.Seed.Client.DeleteAllOf(t.ctx, &v1alpha1.ShootHealth{}, client.InNamespace(t.victim.Namespace))).To(Succeed())
	t.recovers(t.victim.matchesTruth)
	t.setBroken(false)
	t.pauseInGarden(false)
}

// healthEdited sets a True condition to False, and lists a healthy node as long due.
func healthEdited(t *trial) {
	healthy := &corev1.Node{}
	t.Expect(t.victim.API.Client.Get(t.ctx, client.ObjectKey{Name: node}, healthy)).To(Succeed())
	t.Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		health, err := t.victim.Health(t.ctx)
		if err != nil {
			return err
		}
		for i := range health.Status.Conditions {
			if c := &health.Status.Conditions[i]; c.Type == controlPlane {
				c.Status = gardencorev1beta1.ConditionFalse
			}
		}
		health.Status.Remediation.Nodes = []v1alpha1.NodeStatus{
			{Name: node, UID: healthy.UID, Policy: "faults", State: v1alpha1.NodeDue, Since: metav1.NewTime(time.Now().Add(-time.Hour))},
		}
		return t.land.Seed.Client.Status().Update(t.ctx, health)
	})).To(Succeed())
	t.mayChange = append(t.mayChange, controlPlane)
	t.recovers(t.victim.matchesTruth)
}

func (t *trial) renewLeases(at time.Time) {
	for namespace, name := range map[string]string{corev1.NamespaceNodeLease: node, metav1.NamespaceSystem: gardenerutils.NodeAgentLeaseName(node)} {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		patch := client.MergeFrom(lease.DeepCopy())
		lease.Spec.RenewTime = &metav1.MicroTime{Time: at}
		t.Expect(t.victim.API.Client.Patch(t.ctx, lease, patch)).To(Succeed())
	}
}

func leasesBehind(t *trial) {
	t.renewLeases(time.Now().AddDate(-50, 0, 0))
	t.expectNotHealthy(nodes)
	t.renewLeases(time.Now())
	t.recovers(t.victim.matchesTruth)
}

// leasesAhead kills a node whose Leases will not expire for centuries.
func leasesAhead(t *trial) {
	t.renewLeases(time.Now().AddDate(500, 0, 0))
	t.Expect(t.victim.Nodes.SetFault(t.ctx, node, fleet.Dead)).To(Succeed())
	t.expectNotHealthy(nodes)
	t.renewLeases(time.Now())
	t.Expect(t.victim.Nodes.SetFault(t.ctx, node, fleet.None)).To(Succeed())
	t.recovers(t.victim.matchesTruth)
}

func crdDeleted(t *trial) {
	t.Expect(t.victim.API.Client.Delete(t.ctx, cluster.Definition("Widget", "widgets"))).To(Succeed())
	t.expectNotHealthy(checks)
	t.Eventually(func() error { return t.victim.API.Client.Create(t.ctx, cluster.Definition("Widget", "widgets")) }).Should(Succeed())
	t.Expect(create(t.ctx, t.victim.API, custom("Widget", "one"))).To(Succeed())
	t.recovers(t.victim.matchesTruth)
}
