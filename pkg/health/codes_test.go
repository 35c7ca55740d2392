package health_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Gardener's dashboard hides a Shoot from operators if any of its conditions has a code that blames the owner.
func TestOurConditionsBlameTheOwnerOnlyWhileNothingElseFails(t *testing.T) {
	const blame = gardencorev1beta1.ErrorConfigurationProblem
	lastError := func(codes ...gardencorev1beta1.ErrorCode) fixture.Change {
		return fixture.Edit("web", func(s *gardencorev1beta1.Shoot) { s.Status.LastErrors = []gardencorev1beta1.LastError{{Codes: codes}} })
	}
	onShoot := func(of gardencorev1beta1.ConditionType) fixture.Change {
		return fixture.Edit("web", func(s *gardencorev1beta1.Shoot) {
			s.Status.Conditions = []gardencorev1beta1.Condition{fixture.Condition(of, "False", "Broken", 0)}
		})
	}
	for own, config := range map[gardencorev1beta1.ConditionType]string{
		v1alpha1.NodeRemediationHealthy: "remediation: {mode: Enabeld}",
		v1alpha1.CustomChecksHealthy:    "checks: [{name: gone, resources: {apiVersion: apps/v1, kind: Deployment, namespace: shop}}]",
	} {
		for name, tc := range map[string]struct {
			shoot  *fixture.Shoot
			blames bool
		}{
			"nothing else":                          {healthy(), true},
			"a node under the owner's load":         {healthy().WithNodeCondition("a1", "DiskPressure", "True", "KubeletHasDiskPressure", 0), true},
			"an operation that is the owner's":      {healthy().With(lastError(gardencorev1beta1.ErrorInfraQuotaExceeded)), true},
			"itself on the Shoot, without its code": {healthy().With(onShoot(own)), true},
			"etcd":                                  {healthy().WithFailingEtcd("etcd-main"), false},
			"a dead node":                           {healthy().WithDeadNode("a1", time.Minute), false},
			"what cannot be read":                   {healthy().WithSnapshot(func(s *snapshot.Snapshot) { s.Etcds.Err = errDown }), false},
			"an operation":                          {healthy().With(lastError()), false},
			"one that names no error":               {healthy().WithOperation("Reconcile", "Failed", time.Hour), false},
			"another writer's condition":            {healthy().With(onShoot("BackupsVerified")), false},
		} {
			t.Run(string(own)+" beside "+name, func(t *testing.T) {
				g, result := NewWithT(t), judge(t, tc.shoot.WithCareConfig(config))
				g.Expect(conditionOf(result, own).Status).To(Equal(gardencorev1beta1.ConditionFalse))
				if tc.blames {
					g.Expect(conditionOf(result, own).Codes).To(ConsistOf(blame))
				} else {
					g.Expect(conditionOf(result, own).Codes).To(BeEmpty())
				}
				g.Expect(result.Status.Findings).To(ContainElement(And(HaveField("Condition", own), HaveField("Codes", ConsistOf(blame)))))
			})
		}
	}
}

func TestAConditionThatAwaitsItsInputsStopsBlamingTheOwnerToo(t *testing.T) {
	before := judge(t, healthy().WithCareConfig("remediation: {mode: Enabeld}")).Status
	shoot := healthy().WithFailingEtcd("etcd-main").WithSnapshot(func(s *snapshot.Snapshot) { s.Machines.Err = snapshot.ErrPending })
	NewWithT(t).Expect(conditionOf(later(t, shoot, before, fixture.Now), v1alpha1.NodeRemediationHealthy)).To(And(
		HaveField("Reason", v1alpha1.ReasonInvalidConfiguration), HaveField("Codes", BeEmpty())))
}
