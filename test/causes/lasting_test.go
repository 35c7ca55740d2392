package causes_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
)

func TestOnlyWhatCannotMendByItselfSkipsTheThreshold(t *testing.T) {
	s := begin(t)
	setGardenletsThreshold := func(threshold time.Duration) {
		s.Expect(stopGardenlet()).To(Succeed())
		startGardenlet(threshold)
	}
	setGardenletsThreshold(time.Hour)
	t.Cleanup(func() { setGardenletsThreshold(0) })
	received := s.receive(t)
	s.reconfigure(t, `
syncPeriod: 3s
conditions: {thresholds: {ControlPlaneHealthy: 1h}}
notifications: [{name: pager, type: webhook, secretName: receiver, groupWait: 0s}]`)

	crash(t, "Error: this may pass\n")
	s.expectCause("CrashLoop", ContainSubstring("code 1"))
	waits := ContainElement(And(HaveField("Type", controlPlane), HaveField("Status", gardencorev1beta1.ConditionProgressing)))
	s.Eventually(s.onShoot).Should(waits)
	s.Consistently(s.onShoot).Within(2 * time.Second).Should(waits)

	pods.SetLog(web.Namespace, scheduler, rejectedFlag)
	s.expectOnly("ConfigurationRejected "+scheduler, "flag", controlPlane)
	// The channel also hears of the other shoot, which may still be recovering.
	schedulerHas := func(reason string) OmegaMatcher {
		return ContainSubstring(`"cause":{"reason":%q,"kind":"Deployment","name":%q`, reason, scheduler)
	}
	s.Eventually(received).Should(And(schedulerHas("ConfigurationRejected"), ContainSubstring("unknown flag: --colour")))
	// Messages arrive in order.
	s.Expect(received()).NotTo(schedulerHas("CrashLoop"))
}
