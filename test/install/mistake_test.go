package install

import (
	"context"
	"fmt"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	notifier "github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

// rollOut installs the values, and replaces the running operator. Its pod becomes ready, or the test fails: that is what
// ends a rollout, and Gardener operates no Shoot of the seed until then.
func (s *suite) rollOut(t *testing.T, values string) {
	g, ctx := newGomega(t), t.Context()
	s.apply(t, values)
	s.install(ctx, g)
	s.restart(t)
}

func (s *suite) configurationValid(ctx context.Context, g Gomega) float64 {
	metrics := must(s.replicas[1].Metrics(ctx))(g)
	g.Expect(metrics).To(HaveKey("shootcare_configuration_valid"))
	return metrics["shootcare_configuration_valid"].GetMetric()[0].GetGauge().GetValue()
}

func (s *suite) mistakes(t *testing.T) {
	g, ctx, shoot := newGomega(t), t.Context(), s.rotated
	ledger := func(g Gomega) *notify.Ledger {
		configMap := &corev1.ConfigMap{ObjectMeta: named(shoot.Namespace, notifier.ConfigMapName)}
		g.Expect(refresh(ctx, s.Seed, configMap)()).To(Succeed())
		return must(notify.DecodeLedger([]byte(configMap.Data["ledger.json"])))(g)
	}
	shoot.enable(ctx, g)
	g.Expect(shoot.SetBackupHealthy(ctx, false)).To(Succeed())
	g.Eventually(ledger).Should(HaveField("Outages", HaveKeyWithValue("incidents", HaveField("Told", Not(BeNil())))))

	t.Log("A channel and a check are mistyped, and a variable's Secret is missing")
	s.rollOut(t, strings.NewReplacer(
		"type: webhook", "type: webhok",
		"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}", "networkpolicies",
		"notificationSecrets:", "extraEnv: [{name: TZ, valueFrom: {secretKeyRef: {name: absent, key: zone}}}]\n    notificationSecrets:\n      Not_A_Name: {url: a}",
	).Replace(s.values))
	g.Expect(s.configurationValid(ctx, g)).To(BeZero())
	g.Expect(s.replicas[1].Log()).To(And(ContainSubstring("ControllerConfiguration is invalid"), ContainSubstring("checks[0].resources")))
	g.Expect(shoot.RequestOperation(ctx, v1beta1constants.GardenerOperationReconcile)).To(Succeed())
	shoot.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeReconcile)

	g.Expect(shoot.SetBackupHealthy(ctx, true)).To(Succeed())
	g.Eventually(shoot.published(ctx)).Should(haveCondition(gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ConditionTrue))
	g.Eventually(func(g Gomega) []notify.Change { return ledger(g).Pending("incidents") }).
		Should(ContainElement(HaveField("Type", notify.ConditionRecovered)), "it waits for the channel to be corrected")

	g.Expect(shoot.Nodes.SetFault(ctx, "general-2", fleet.Dead)).To(Succeed())
	g.Eventually(shoot.Health).WithContext(ctx).Should(HaveField("Status.Remediation.Nodes",
		ConsistOf(And(HaveField("State", v1alpha1.NodeHeld), HaveField("Reason", v1alpha1.ReasonPaused)))))
	var shown string
	g.Eventually(func(g Gomega) {
		report, conditions := &corev1.ConfigMap{ObjectMeta: named(metav1.NamespaceSystem, v1alpha1.ExtensionType)}, must(shoot.published(ctx)())(g)
		g.Expect(refresh(ctx, shoot.API, report)()).To(Succeed())
		g.Expect(report.Data).To(ContainElement(ContainSubstring("a request of the operator")))
		g.Expect(conditions).To(ContainElement(And(
			HaveField("Type", v1alpha1.NodeRemediationHealthy), HaveField("Status", gardencorev1beta1.ConditionTrue), HaveField("Reason", v1alpha1.ReasonPaused))))
		shown = fmt.Sprint(report.Data, conditions)
	}).Should(Succeed())
	g.Expect(shown).NotTo(MatchRegexp("webhok|networkpolicies|ControllerConfiguration"), "the mistake is not the owner's to read")

	t.Log("The target none is mistyped")
	s.rollOut(t, strings.Replace(s.values, "target: shoot", "target: non", 1))
	g.Expect(s.configurationValid(ctx, g)).To(BeZero())
	g.Expect(s.mayDeleteMachines(t)).To(BeFalse())
	g.Eventually(shoot.published(ctx)).Should(BeEmpty())
	g.Eventually(func(g Gomega) []notify.Change { return ledger(g).Pending("incidents") }).Should(BeEmpty(), "the channel is valid again")
	g.Expect(shoot.repairs(ctx)()).To(BeEmpty())
	g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	shoot.expectGoneFromSeed(ctx, g)
	g.Expect(shoot.DeletedMachines()).To(BeEmpty())
}
