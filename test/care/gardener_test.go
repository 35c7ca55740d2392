package care_test

import (
	"context"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// gardenlet does not look at KernelDeadlock, so only our report keeps the Shoot from being True.
func TestAReconciliationDoesNotTurnAFailingShootTrue(t *testing.T) {
	g, _ := newGomega(t), operate(t, "{syncPeriod: 1s, conditions: {thresholds: {EveryNodeReady: 0s}}}")
	setDeadlock := func(status corev1.ConditionStatus) {
		g.Expect(web.Nodes.SetCondition(context.Background(), "general-1", corev1.NodeCondition{Type: "KernelDeadlock", Status: status, Reason: "Test"})).To(Succeed())
	}
	setOperation := func(state gardencorev1beta1.LastOperationState) {
		g.Expect(web.Update(context.Background(), func(s *gardencorev1beta1.Shoot) { s.Status.LastOperation.State = state })).To(Succeed())
	}
	setDeadlock(corev1.ConditionTrue)
	defer rewrite(t, web, func(verdict) verdict { return nil })
	defer setDeadlock(corev1.ConditionFalse)
	g.Eventually(onShoot(t, web)).Should(say(everyNode, "False ExtensionUnhealthyReport"))

	setOperation(gardencorev1beta1.LastOperationStateProcessing)
	defer setOperation(gardencorev1beta1.LastOperationStateSucceeded)
	g.Eventually(inHealth(t, web)).Should(say(everyNode, "Progressing NodeUnhealthy"))
	// A later change of the report shows that the pardon has been published.
	g.Expect(web.Nodes.SetCondition(t.Context(), "general-1", corev1.NodeCondition{Type: "KernelDeadlock", Status: corev1.ConditionTrue, Reason: "Test", Message: "Again"})).To(Succeed())
	g.Eventually(onExtension(t, web)).Should(mention(everyNode, "Again"))
	g.Expect(web.SyncGardenlet(t.Context(), nil)).To(Succeed())
	g.Expect(must(t, onShoot(t, web))).To(say(everyNode, "Progressing ExtensionUnhealthyReport"))
}

// Gardener's dashboard drops a Shoot from the operators' list if any condition has a user's error code.
func TestAnOwnersMistakeDoesNotHideAFailingEtcd(t *testing.T) {
	g, _ := newGomega(t), operate(t, "{syncPeriod: 1s, conditions: {thresholds: {ControlPlaneHealthy: 0s}}}")
	codes := func() ([]gardencorev1beta1.ErrorCode, error) {
		conditions, err := onShoot(t, db)()
		return conditions.of(v1alpha1.NodeRemediationHealthy).Codes, err
	}
	rewrite(t, db, func(verdict) verdict { return nil })
	g.Expect(db.SetProviderConfig(t.Context(), "remediation: {mode: Enabeld}")).To(Succeed())
	defer func() { g.Expect(db.SetProviderConfig(t.Context(), "remediation: {}")).To(Succeed()) }()
	g.Eventually(codes).Should(ConsistOf(gardencorev1beta1.ErrorConfigurationProblem))

	g.Expect(db.SetBackupHealthy(t.Context(), false)).To(Succeed())
	defer func() { g.Expect(db.SetBackupHealthy(t.Context(), true)).To(Succeed()) }()
	g.Eventually(onShoot(t, db)).Should(And(say(controlPlane, "False ExtensionUnhealthyReport"), say(v1alpha1.NodeRemediationHealthy, "False InvalidConfiguration")))
	g.Eventually(codes).Should(BeEmpty())

	g.Expect(db.SetBackupHealthy(t.Context(), true)).To(Succeed())
	g.Eventually(onExtension(t, db)).Should(BeEmpty())
	rewrite(t, db, removing(controlPlane))
	g.Eventually(codes).Should(ConsistOf(gardencorev1beta1.ErrorConfigurationProblem))
}
