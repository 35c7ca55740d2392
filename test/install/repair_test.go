package install

import (
	"slices"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// careAndRepair kills the leader between the deletion of a Machine and the end of its repair. The other tests of the
// life cycle are under way by then, and must get over that too.
func (s *suite) careAndRepair(t *testing.T) {
	const deadNode = "general-2"
	g, ctx, shoot := newGomega(t), t.Context(), s.repaired
	shoot.enable(ctx, g)

	g.Expect(shoot.SetBackupHealthy(ctx, false)).To(Succeed())
	g.Eventually(shoot.published(ctx)).Should(ContainElement(And(
		HaveField("Status", gardencorev1beta1.ConditionFalse), HaveField("Reason", "EtcdUnhealthy"))))
	g.Eventually(s.notified.Load).Should(BeNumerically(">", 0), "the webhook, whose Secret the chart brought")
	g.Expect(shoot.SetBackupHealthy(ctx, true)).To(Succeed())
	shoot.awaitHealth(ctx, g)

	g.Expect(shoot.Nodes.SetFault(ctx, deadNode, fleet.Dead)).To(Succeed())
	g.Eventually(shoot.repairs(ctx)).Should(ConsistOf(HaveField("Status.Steps", ConsistOf(HaveField("State", v1alpha1.StepRunning)))))
	s.replicas[0].Kill()
	work := func(r request) bool { return r.writes() && r.Name != leaderLease }
	before := s.seedAudit.requests(g, work)
	leader := before[0].Token
	g.Expect(leader).NotTo(BeEmpty())
	g.Expect(before).To(HaveEach(HaveField("Token", leader)), "only the leader writes")
	g.Expect(shoot.repairs(ctx)()).To(ConsistOf(HaveField("Status.Phase", v1alpha1.RepairRunning)))

	g.Eventually(shoot.repairs(ctx)).Should(ConsistOf(HaveField("Status.Phase", v1alpha1.RepairSucceeded)))
	shoot.awaitHealth(ctx, g)
	g.Expect(s.seedAudit.done(g, "patch", "noderemediations", shoot.Namespace)).To(ContainElement(HaveField("Token", Not(Equal(leader)))))

	g.Expect(shoot.DeletedMachines()).To(ConsistOf(HaveField("Node", deadNode)))
	g.Expect(s.seedAudit.done(g, "delete", "machines", shoot.Namespace)).To(HaveLen(1))
	g.Expect(s.seedAudit.done(g, "create", "noderemediations", shoot.Namespace)).To(HaveLen(1))
	g.Eventually(func(g Gomega) []string {
		events := &corev1.EventList{}
		g.Expect(s.Garden.Client.List(ctx, events, client.InNamespace(landscape.ProjectNamespace), client.MatchingFields{"involvedObject.name": shoot.Name})).To(Succeed())
		var reasons []string
		for _, event := range events.Items {
			reasons = append(reasons, event.Reason)
		}
		return slices.DeleteFunc(reasons, func(reason string) bool { return reason != "RepairStepStarted" && reason != "RepairSucceeded" })
	}).Should(ConsistOf("RepairStepStarted", "RepairSucceeded"))
}
