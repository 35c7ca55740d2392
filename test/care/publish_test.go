package care_test

import (
	"testing"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const foreignType gardencorev1beta1.ConditionType = "BackupsVerified"

func theirs(conditionType gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus) gardencorev1beta1.Condition {
	now := metav1.Now()
	return gardencorev1beta1.Condition{Type: conditionType, Status: status, Reason: "Theirs", Message: "Theirs.", LastTransitionTime: now, LastUpdateTime: now}
}

// rewrite changes the Shoot's conditions as another writer.
func rewrite(t *testing.T, shoot *landscape.Shoot, change func(verdict) verdict) {
	newGomega(t).Eventually(func() error {
		current, err := shoot.Get(t.Context())
		if err != nil {
			return err
		}
		current.Status.Conditions = change(current.Status.Conditions)
		return land.Garden.Client.Status().Update(t.Context(), current)
	}).Should(Succeed())
}

func adding(conditions ...gardencorev1beta1.Condition) func(verdict) verdict {
	return func(v verdict) verdict { return v1beta1helper.MergeConditions(v, conditions...) }
}

func removing(types ...gardencorev1beta1.ConditionType) func(verdict) verdict {
	return func(v verdict) verdict { return v1beta1helper.RemoveConditions(v, types...) }
}

func TestAnotherWriterOnTheShoot(t *testing.T) {
	g, operator := newGomega(t), operate(t, "{syncPeriod: 1h, conditions: {target: shoot, thresholds: {ControlPlaneHealthy: 0s}}}")
	g.Eventually(onShoot(t, web)).Should(beHealthy())
	// Our own types coming back shows that the operator has seen what was written with their removal.
	seen := func(change func(verdict) verdict) {
		rewrite(t, web, func(v verdict) verdict { return removing(v1alpha1.NodeRemediationHealthy)(change(v)) })
		g.Eventually(onShoot(t, web)).Should(say(v1alpha1.NodeRemediationHealthy, "True NoRepairNeeded"))
	}
	corrections := func() float64 { return counter(t, operator, "shootcare_foreign_writes_total") }

	seen(adding(theirs(foreignType, gardencorev1beta1.ConditionFalse)))
	seen(adding(theirs(controlPlane, gardencorev1beta1.ConditionFalse)))
	g.Expect(must(t, onShoot(t, web))).To(And(say(controlPlane, "True ControlPlaneRunning"), say(foreignType, "False Theirs")))
	g.Eventually(corrections).Should(BeEquivalentTo(1))

	seen(adding(theirs(controlPlane, gardencorev1beta1.ConditionFalse)))
	g.Expect(must(t, onShoot(t, web))).To(say(controlPlane, "False Theirs"), "one correction in a sync period")

	g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
	g.Eventually(onShoot(t, web)).Should(And(say(controlPlane, "False EtcdUnhealthy"), say(foreignType, "False Theirs")), "a new verdict does not wait")
	g.Expect(corrections()).To(BeEquivalentTo(1))
	g.Expect(web.SetBackupHealthy(t.Context(), true)).To(Succeed())
	rewrite(t, web, removing(foreignType))
}

func TestChangingTheTargetRemovesWhatTheOldOneLeft(t *testing.T) {
	g, operator := newGomega(t), operate(t, noThresholds)
	retarget := func(target v1alpha1.Target) {
		operator.Options.Config = "{syncPeriod: 1s, conditions: {thresholds: {ControlPlaneHealthy: 0s}, target: " + string(target) + "}}"
		g.Expect(operator.Restart(t.Context())).To(Succeed())
	}
	haveTypes := func(types ...gardencorev1beta1.ConditionType) OmegaMatcher {
		return WithTransform(func(v verdict) (all []gardencorev1beta1.ConditionType) {
			for _, condition := range v {
				all = append(all, condition.Type)
			}
			return all
		}, ConsistOf(types))
	}
	g.Eventually(func() error {
		extension, err := web.Extension(t.Context())
		if err != nil {
			return err
		}
		extension.Status.Conditions = adding(theirs(foreignType, gardencorev1beta1.ConditionTrue))(extension.Status.Conditions)
		return land.Seed.Client.Status().Update(t.Context(), extension)
	}).Should(Succeed())
	g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
	g.Eventually(onShoot(t, web)).Should(say(controlPlane, "False EtcdUnhealthy"))
	g.Expect(must(t, onExtension(t, web))).To(haveTypes(foreignType))

	retarget(v1alpha1.TargetExtension)
	g.Eventually(onShoot(t, web)).Should(And(haveTypes(v1alpha1.NodeRemediationHealthy, controlPlane), say(controlPlane, "False ExtensionUnhealthyReport")))
	g.Eventually(onExtension(t, web)).Should(And(haveTypes(foreignType, controlPlane), mention(controlPlane, `EtcdUnhealthy: Etcd "etcd-main"`)))
	g.Eventually(func() (map[string]string, error) {
		extension, err := web.Extension(t.Context())
		return extension.Annotations, err
	}).ShouldNot(HaveKey(ContainSubstring("writes-shoot")))

	retarget(v1alpha1.TargetNone)
	g.Eventually(onExtension(t, web)).Should(haveTypes(foreignType))
	g.Eventually(onShoot(t, web)).Should(And(haveTypes(controlPlane), say(controlPlane, "False ExtensionUnhealthyReport")), "what is gardenlet's to replace stays")
	g.Expect(must(t, inHealth(t, web))).To(say(controlPlane, "False EtcdUnhealthy"))
	g.Expect(web.SetBackupHealthy(t.Context(), true)).To(Succeed())
}
