package care_test

import (
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// noThresholds puts a failure on the Shoot as False at once.
const noThresholds = `
syncPeriod: 1s
conditions:
  target: shoot
  thresholds: {APIServerAvailable: 0s, ControlPlaneHealthy: 0s, EveryNodeReady: 0s}
`

func TestNothingIsWrittenWhileNothingChanges(t *testing.T) {
	g, operator := newGomega(t), operate(t, noThresholds)
	g.Expect(db.SetBackupHealthy(t.Context(), false)).To(Succeed())
	g.Eventually(onShoot(t, db)).Should(say(controlPlane, "False EtcdUnhealthy"))
	g.Eventually(onShoot(t, web)).Should(beHealthy())
	for _, shoot := range []*landscape.Shoot{web, db} {
		g.Eventually(func() (map[string]string, error) {
			report := &corev1.ConfigMap{}
			err := shoot.API.Client.Get(t.Context(), client.ObjectKey{Namespace: "kube-system", Name: "shoot-care"}, report)
			return report.Data, err
		}).ShouldNot(BeEmpty())
	}
	awaitRounds := func(rounds uint64) {
		g.Eventually(evaluations(t, operator)).Should(BeNumerically(">=", evaluations(t, operator)()+2*rounds))
	}
	awaitRounds(2)

	heartbeat := func() time.Time {
		lease := &coordinationv1.Lease{}
		g.Expect(land.Seed.Client.Get(t.Context(), client.ObjectKey{Namespace: landscape.OperatorNamespace, Name: "gardener-extension-heartbeat"}, lease)).To(Succeed())
		return lease.Spec.RenewTime.Time
	}
	writes, beat := counter(t, operator, "shootcare_writes_total"), heartbeat()
	g.Expect(writes).To(BeNumerically(">", 0), "the counter counts")
	awaitRounds(5)
	g.Expect(counter(t, operator, "shootcare_writes_total")).To(Equal(writes))
	g.Eventually(heartbeat).Should(BeTemporally(">", beat))

	g.Expect(operator.Restart(t.Context())).To(Succeed())
	awaitRounds(5)
	g.Expect(counter(t, operator, "shootcare_writes_total")).To(BeZero(), "a restart is no change either")
	g.Expect(db.SetBackupHealthy(t.Context(), true)).To(Succeed())
}

func TestAThresholdFiresAtItsDeadlineWithNoEvent(t *testing.T) {
	const threshold = 4 * time.Second
	g := newGomega(t)
	operate(t, "{syncPeriod: 1h, conditions: {thresholds: {ControlPlaneHealthy: 4s}}}")
	// Stored times have no fractions.
	broken := time.Now().Truncate(time.Second)
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", false)).To(Succeed())

	g.Eventually(inHealth(t, web)).Should(say(controlPlane, "False DeploymentUnhealthy"))
	g.Expect(must(t, inHealth(t, web)).of(controlPlane).LastTransitionTime.Time).To(BeTemporally(">=", broken.Add(threshold)))
	g.Expect(web.SetDeploymentHealthy(t.Context(), "kube-scheduler", true)).To(Succeed())
}

func TestAThresholdSurvivesARestart(t *testing.T) {
	g, operator := newGomega(t), operate(t, "{syncPeriod: 1s, conditions: {thresholds: {ControlPlaneHealthy: 10m}}}")
	g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
	g.Eventually(inHealth(t, web)).Should(say(controlPlane, "Progressing EtcdUnhealthy"))
	before := must(t, inHealth(t, web))

	g.Expect(operator.Restart(t.Context())).To(Succeed())
	g.Eventually(evaluations(t, operator)).Should(BeNumerically(">=", 8))
	g.Expect(must(t, inHealth(t, web))).To(Equal(before), "neither False at once, nor started anew")

	// The operator is down for nearly all of the threshold. One that started it anew would take ten more minutes.
	operator.Kill()
	health := must(t, func() (*v1alpha1.ShootHealth, error) { return web.Health(t.Context()) })
	for i := range health.Status.Conditions {
		health.Status.Conditions[i].LastTransitionTime.Time = time.Now().Add(3*time.Second - 10*time.Minute)
	}
	g.Expect(land.Seed.Client.Status().Update(t.Context(), health)).To(Succeed())
	g.Expect(operator.Restart(t.Context())).To(Succeed())
	g.Eventually(inHealth(t, web)).Should(say(controlPlane, "False EtcdUnhealthy"))
	g.Expect(web.SetBackupHealthy(t.Context(), true)).To(Succeed())
}

func TestAShootThatCannotBeReached(t *testing.T) {
	operator := operate(t, noThresholds)
	pressure := func(shoot *landscape.Shoot, status corev1.ConditionStatus) error {
		return shoot.Nodes.SetCondition(t.Context(), "gpu-1", corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: status, Reason: "KubeletHasDiskPressure"})
	}

	t.Run("is not healthy, and what its broken watch missed is caught", func(t *testing.T) {
		g := newGomega(t)
		web.Proxy.Refuse()
		g.Eventually(onShoot(t, web)).Should(And(
			say(apiServer, "False HealthzRequestFailed"), mention(apiServer, "connection refused"),
			say(everyNode, "Unknown ConditionCheckError"), say(v1alpha1.NodeRemediationHealthy, "Unknown ConditionCheckError"),
			say(controlPlane, "True ControlPlaneRunning"),
		))
		g.Expect(pressure(web, corev1.ConditionTrue)).To(Succeed())
		g.Expect(web.Proxy.Pass()).To(Succeed())
		g.Eventually(onShoot(t, web)).Should(And(say(everyNode, "False NodeUnhealthy"), mention(everyNode, `"gpu-1"`)))

		// This outage is too short to cause a new list, so the resumed watch must deliver the change.
		web.Proxy.Refuse()
		g.Expect(pressure(web, corev1.ConditionFalse)).To(Succeed())
		g.Expect(web.Proxy.Pass()).To(Succeed())
		g.Eventually(onShoot(t, web)).Should(beHealthy())
	})

	t.Run("delays no other while it hangs", func(t *testing.T) {
		g := newGomega(t)
		g.Expect(web.Proxy.Hang()).To(Succeed())
		g.Expect(pressure(db, corev1.ConditionTrue)).To(Succeed())
		g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
		g.Eventually(onShoot(t, db)).Should(say(everyNode, "False NodeUnhealthy"))
		g.Eventually(onShoot(t, web)).Should(And(say(controlPlane, "False EtcdUnhealthy"), mention(apiServer, "no answer in time")))

		// A request has just waited out its ten seconds. Had a worker of these controllers made it, that would show here.
		looked := 0
		for _, metric := range scrape(t, operator, "controller_runtime_reconcile_time_seconds") {
			if slices.Contains([]string{"care", "publish-shoot", "publish-extension", "access"}, metric.GetLabel()[0].GetValue()) {
				buckets := metric.GetHistogram().GetBucket()
				under := buckets[slices.IndexFunc(buckets, func(b *dto.Bucket) bool { return b.GetUpperBound() >= 9 })]
				g.Expect(under.GetCumulativeCount()).To(Equal(metric.GetHistogram().GetSampleCount()))
				looked++
			}
		}
		g.Expect(looked).To(Equal(4))

		g.Expect(web.Proxy.Pass()).To(Succeed())
		g.Expect(web.SetBackupHealthy(t.Context(), true)).To(Succeed())
		g.Expect(pressure(db, corev1.ConditionFalse)).To(Succeed())
		g.Eventually(onShoot(t, web)).Should(beHealthy())
	})
}

func TestBadConfiguration(t *testing.T) {
	t.Run("of the operator stops only repairs, and is logged with the field's name", func(t *testing.T) {
		g, operator := newGomega(t), operate(t, noThresholds+"remediation: {policies: [{name: a, healthyDelay: 5}]}")
		g.Expect(operator.Log()).To(ContainSubstring("remediation.policies[0].healthyDelay"))
		g.Eventually(web.Health).WithContext(t.Context()).Should(HaveField("Status.Remediation.Phase", v1alpha1.PhaseDisabled))
	})

	t.Run("of an owner stops neither the reconciliation nor the checks", func(t *testing.T) {
		g := newGomega(t)
		operate(t, noThresholds)
		g.Expect(web.SetProviderConfig(t.Context(), "remediation: {policies: [{name: a, minHealty: 2}]}")).To(Succeed())
		g.Eventually(func(g Gomega) {
			extension, err := web.Extension(t.Context())
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(extension.Status.ObservedGeneration).To(Equal(extension.Generation))
			g.Expect(extension.Status.LastOperation.State).To(Equal(gardencorev1beta1.LastOperationStateSucceeded))
		}).Should(Succeed())
		g.Eventually(onShoot(t, web)).Should(And(
			say(v1alpha1.NodeRemediationHealthy, "False InvalidConfiguration"), mention(v1alpha1.NodeRemediationHealthy, "remediation.policies[0].minHealty"),
		))
		g.Expect(must(t, onShoot(t, web)).of(v1alpha1.NodeRemediationHealthy).Codes).To(ConsistOf(gardencorev1beta1.ErrorConfigurationProblem))
		g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
		g.Eventually(onShoot(t, web)).Should(say(controlPlane, "False EtcdUnhealthy"))

		g.Expect(web.SetBackupHealthy(t.Context(), true)).To(Succeed())
		g.Expect(web.SetProviderConfig(t.Context(), "")).To(Succeed())
		g.Eventually(onShoot(t, web)).Should(beHealthy())
	})
}
