package publish

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	reported    = "False ExtensionUnhealthyReport"
	targetShoot = "conditions: {target: shoot}"
)

var healthy = fixture.HealthyShoot

func TestAReportIsOnTheShootAtOnceAndGardenletKeepsIt(t *testing.T) {
	for _, before := range []gardencorev1beta1.ConditionStatus{"True", "Progressing", "False", "Unknown"} {
		t.Run("after "+string(before), func(t *testing.T) {
			r := newRig(t, healthy(), "")
			r.show(everyNode, before, "Gardenlets")
			r.judge(everyNode, "False", "MissingNodes", gardencorev1beta1.ErrorInfraQuotaExceeded)
			r.publish()
			r.Expect(r.shoot.Status.Conditions).To(ContainElement(And(
				HaveField("Message", HaveSuffix("reports failing health check: MissingNodes: MissingNodes")),
				HaveField("Codes", ConsistOf(gardencorev1beta1.ErrorInfraQuotaExceeded)))))
			for range 20 {
				r.Expect(r.says(everyNode)).To(Equal(reported))
				r.clock.Step(30 * time.Second)
				r.Expect(r.sync(everyNode)).To(BeFalse(), "gardenlet has nothing to write")
				r.publish()
			}
			r.Expect(r.shootWrites).To(Equal(1))
		})
	}
}

func TestAReportAloneWouldTurnFalseIntoProgressing(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.show(controlPlane, "False", "DeploymentUnhealthy")
	r.judge(controlPlane, "False", "DeploymentUnhealthy")
	r.Expect(r.toExtension.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.sync(controlPlane)
	r.Expect(r.says(controlPlane)).To(Equal("Progressing ExtensionUnhealthyReport"))
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal(reported))
}

func TestARootCauseStaysInFrontOfTheReport(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.judge(controlPlane, "False", "EtcdUnhealthy")
	r.health.Status.Conditions[1].Message = "[OutOfMemory] Etcd was killed."
	r.publish()
	r.Expect(r.extension.Status.Conditions).To(ConsistOf(HaveField("Message", "[OutOfMemory] Etcd was killed.")))
}

func TestRecoveryAndTheAPIServerStayWithGardenlet(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.judge(apiServer, "False", "HealthzRequestFailed")
	r.judge(system, "Progressing", "Broken")
	r.judge(controlPlane, "False", "EtcdUnhealthy")
	r.publish()
	r.Expect([]string{r.says(apiServer), r.says(system), r.says(controlPlane)}).To(HaveExactElements("True Fine", "True Fine", reported))

	r.judge(controlPlane, "True", "Fine")
	r.publish()
	r.Expect(r.extension.Status.Conditions).To(BeEmpty())
	r.Expect(r.says(controlPlane)).To(Equal(reported))
	r.sync(controlPlane)
	r.Expect(r.says(controlPlane)).To(Equal("True Fine"))
}

func TestWhatAReportMakesOfTheShoot(t *testing.T) {
	other := &extensionsv1alpha1.Extension{ObjectMeta: fixture.InNamespace("other")}
	other.Status.Conditions = conditions{fixture.Condition(everyNode, "Progressing", "Busy", 0)}
	for name, tc := range map[string]struct {
		shoot        *fixture.Shoot
		status       gardencorev1beta1.ConditionStatus
		reason, want string
	}{
		"a Worker's report comes after ours":    {healthy().WithWorkerReport(everyNode, "False"), "False", "WorkerUnhealthyReport", reported},
		"another Extension's may come before":   {healthy().InSeed(other), "Progressing", "ExtensionBusy", "Progressing ExtensionBusy"},
		"gardenlet cannot check":                {healthy(), "Unknown", "ConditionCheckError", "Unknown ConditionCheckError"},
		"it does not believe us":                {healthy(), "Unknown", reasonOutdatedReport, "Unknown " + reasonOutdatedReport},
		"it has no API server to connect to":    {healthy().WithScaledToZero("kube-apiserver"), "True", "Fine", "True Fine"},
		"it does not check a hibernated shoot":  {healthy().WithHibernation(), "True", "ConditionNotChecked", "True ConditionNotChecked"},
		"it pardons a creation that has failed": {healthy().WithOperation("Create", "Failed", time.Hour), "True", "Fine", "Progressing ExtensionUnhealthyReport"},
		"only it softens a failure":             {healthy().WithOperation("Reconcile", "Processing", 0), "False", "NodeUnhealthy", "False NodeUnhealthy"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tc.shoot, "")
			r.show(everyNode, tc.status, tc.reason)
			r.judge(everyNode, "False", "NodeUnhealthy")
			r.publish()
			r.Expect(r.says(everyNode)).To(Equal(tc.want))
		})
	}
}

func TestASyncThatMissedTheReportIsCorrectedOnce(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.itsFailures[controlPlane] = "DeploymentUnhealthy"
	finish := r.beginSync(controlPlane)
	r.judge(controlPlane, "False", "DeploymentUnhealthy")
	r.publish()
	finish()
	r.Expect(r.says(controlPlane)).To(Equal("Progressing DeploymentUnhealthy"))
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal(reported))

	r.show(controlPlane, "True", "Insists")
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal("True Insists"))
}

func TestAWriteThatFailsDoesNotCount(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.judge(controlPlane, "False", "EtcdUnhealthy")
	r.Expect(r.toExtension.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.gardenErr = errors.New("no answer")
	for range 2 * writesPerReport {
		r.Expect(r.toShoot.Reconcile(r.ctx, fixture.Namespace)).Error().To(MatchError(r.gardenErr))
	}
	r.gardenErr = nil
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal(reported))
}

// Verdicts, gardenlet's own findings and the Shoot's operations change at random, and a sync may overlap any of that.
func TestWeAndGardenletNeverFight(t *testing.T) {
	var reportsSeen int
	for seed := range uint64(200) {
		random, r := rand.New(rand.NewPCG(seed, 0)), newRig(t, healthy(), "")
		sameThreshold := seed%4 != 0
		if !sameThreshold {
			r.thresholds[controlPlane] = fixture.Pick(random, time.Second, 10*time.Minute)
		}
		for step := range 10 {
			where, finish := fmt.Sprintf("seed %d, step %d", seed, step), r.beginSync(controlPlane)
			fixture.Pick(random,
				func() { r.judge(controlPlane, "False", fixture.Pick(random, "EtcdUnhealthy", "DeploymentUnhealthy")) },
				func() {
					r.judge(controlPlane, "False", "WorkerUnhealthyReport", gardencorev1beta1.ErrorInfraQuotaExceeded)
				},
				func() {
					r.judge(controlPlane, fixture.Pick[gardencorev1beta1.ConditionStatus](random, "True", "Progressing", "Unknown"), "Other")
				},
				func() { r.itsFailures[controlPlane] = fixture.Pick(random, "", "DeploymentUnhealthy") },
				func() {
					r.shoot.Status.LastOperation.Type = fixture.Pick[gardencorev1beta1.LastOperationType](random, "Create", "Reconcile")
					r.shoot.Status.LastOperation.State = fixture.Pick[gardencorev1beta1.LastOperationState](random, "Processing", "Succeeded", "Error", "Failed")
					r.shoot.Status.LastOperation.LastUpdateTime.Time = r.clock.Now()
				},
			)()
			writesBefore := r.shootWrites
			r.publish()
			if random.IntN(2) == 0 {
				finish()
				r.publish()
			}
			if r.shootWrites > writesBefore && sameThreshold && r.says(controlPlane) == reported {
				reportsSeen++
				r.Expect(r.sync(controlPlane)).To(BeFalse(), "%s: gardenlet computes what we wrote", where)
			}
			for range 6 {
				r.clock.Step(30 * time.Second)
				r.sync(controlPlane)
				r.publish()
			}
			r.Expect(r.shootWrites-writesBefore).To(BeNumerically("<=", 2), where)
		}
	}
	NewWithT(t).Expect(reportsSeen).To(BeNumerically(">", 200))
}

func TestAFailureThatOnlyGardenletChecksIsLeftToIt(t *testing.T) {
	const broken = "TunnelConnectionBroken"
	for _, operatorConfig := range []string{"", targetShoot} {
		t.Run(operatorConfig, func(t *testing.T) {
			r := newRig(t, healthy(), operatorConfig)
			r.publish()
			r.show(system, "False", broken)
			// ShootHealth has not seen it yet, then has, and then has a failure of our own in front of it.
			for _, verdict := range [][2]string{{"True", "Fine"}, {"False", broken}, {"False", "DeploymentUnhealthy"}} {
				r.judge(system, gardencorev1beta1.ConditionStatus(verdict[0]), verdict[1])
				r.clock.Step(time.Hour)
				r.publish()
				r.Expect(r.says(system)).To(Equal("False " + broken))
				r.Expect(r.extension.Status.Conditions).To(BeEmpty())
			}

			r.judge(system, "False", broken)
			r.sync(system)
			r.publish()
			r.Expect(r.says(system)).To(Equal("True Fine"), "an outdated ShootHealth does not bring it back")
			r.Expect(r.extension.Status.Conditions).To(BeEmpty())
		})
	}
}

func TestOurConditionsNeverCancelTheRetryOfAFailedShoot(t *testing.T) {
	allTrue := HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))
	for _, operatorConfig := range []string{"", targetShoot} {
		t.Run(operatorConfig, func(t *testing.T) {
			r := newRig(t, healthy(), operatorConfig)
			r.judge(v1alpha1.CustomChecksHealthy, "False", "CheckFailed")
			r.judge(v1alpha1.NodeRemediationHealthy, "Progressing", "RepairInProgress")
			r.publish()
			r.Expect(r.says(v1alpha1.CustomChecksHealthy)).To(Equal("False CheckFailed"))

			r.shoot.Status.LastOperation.State = "Failed"
			r.publish()
			r.Expect(r.shoot.Status.Conditions).To(And(HaveLen(5), allTrue))

			r.shoot.Status.LastOperation.State = "Processing"
			r.publish()
			r.Expect(r.says(v1alpha1.CustomChecksHealthy)).To(Equal("False CheckFailed"))
		})
		t.Run("a failed hibernation "+operatorConfig, func(t *testing.T) {
			r := newRig(t, healthy().WithHibernation().WithOperation("Reconcile", "Failed", time.Hour), operatorConfig)
			r.judge(controlPlane, "False", "HibernationFailed")
			r.judge(everyNode, "Unknown", "ConditionNotChecked")
			r.publish()
			r.Expect(r.shoot.Status.Conditions).To(And(HaveLen(5), allTrue))
			r.Expect(r.extension.Status.Conditions).To(BeEmpty())
		})
	}
}

func TestTheTargetShootCorrectsAnotherWriterOnceInAPeriod(t *testing.T) {
	r := newRig(t, healthy(), targetShoot)
	r.publish()
	r.show(controlPlane, "False", "Theirs")
	r.Expect(r.publish()).To(BeZero())
	r.Expect(r.says(controlPlane)).To(Equal("True Fine"))

	r.clock.Step(10 * time.Second)
	r.show(controlPlane, "False", "Theirs")
	r.Expect(r.publish()).To(Equal(20 * time.Second))
	r.Expect(r.says(controlPlane)).To(Equal("False Theirs"))
	r.clock.Step(20 * time.Second)
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal("True Fine"))

	r.judge(controlPlane, "False", "EtcdUnhealthy")
	r.publish()
	r.Expect(r.says(controlPlane)).To(Equal("False EtcdUnhealthy"), "a new verdict does not wait")
}

func TestWeTakeBackOnlyWhatIsOurs(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"another target": func(r *rig) { r.configure("conditions: {target: none}"); r.publish() },
		"the extension goes": func(r *rig) {
			s, err := r.toShoot.cached.Collect(r.ctx, fixture.Namespace, seed.ForIdentity)
			r.Expect(err).NotTo(HaveOccurred())
			r.Expect(Withdraw(r.ctx, r.client, s)).To(Succeed())
		},
	} {
		for operatorConfig, remaining := range map[string]int{"": 6, targetShoot: 2} {
			t.Run(name+" "+operatorConfig, func(t *testing.T) {
				r := newRig(t, healthy(), operatorConfig)
				r.judge(v1alpha1.NodeRemediationHealthy, "True", "NoRepairNeeded")
				r.show("Foreign", "True", "Theirs")
				r.show(system, "False", "NoTunnelDeployed")
				r.publish()
				r.Expect(r.shoot.Status.Conditions).To(HaveLen(7))
				leave(r)
				r.Expect(r.shoot.Status.Conditions).To(HaveLen(remaining))
				r.Expect([]string{r.says("Foreign"), r.says(system)}).To(HaveExactElements("True Theirs", "False NoTunnelDeployed"))
			})
		}
	}
}

func TestAFailureThatOnlyWeCheckIsNeverTrueDuringAReconciliation(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.judge(everyNode, "False", "NodeUnhealthy")
	r.publish()

	r.shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Processing"}
	r.judge(everyNode, "Progressing", "NodeUnhealthy")
	r.health.Status.Pardons = []v1alpha1.Pardon{{Condition: everyNode, Since: fixture.Ago(0)}}
	for range 3 {
		r.publish()
		r.sync(everyNode)
		r.Expect(r.says(everyNode)).To(Equal("Progressing ExtensionUnhealthyReport"))
	}

	r.shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Succeeded", LastUpdateTime: fixture.Ago(0)}
	r.clock.Step(5*time.Minute + time.Second)
	r.judge(everyNode, "False", "NodeUnhealthy")
	r.health.Status.Pardons = nil
	r.publish()
	r.Expect(r.says(everyNode)).To(Equal(reported), "without waiting for gardenlet")
}

func TestAStaleVerdictIsNotPublished(t *testing.T) {
	for config, want := range map[string]string{"": "True Fine", targetShoot: "Unknown VerdictStale"} {
		r := newRig(t, healthy(), config)
		r.toShoot.presence.Began(fixture.Namespace, r.clock.Now())
		r.judge(controlPlane, "False", "EtcdUnhealthy")
		r.judge(v1alpha1.NodeRemediationHealthy, "True", "Fine")
		r.publish()

		r.clock.Step(2 * time.Minute)
		r.Expect(r.publish()).To(BeNumerically(">", 0))
		r.Expect(r.extension.Status.Conditions).To(BeEmpty(), "gardenlet checks by itself")
		r.Expect([]string{r.says(v1alpha1.NodeRemediationHealthy), r.says(system)}).To(HaveExactElements("Unknown VerdictStale", want))

		r.toShoot.presence.Confirmed(fixture.Namespace, r.clock.Now(), true)
		r.publish()
		r.Expect([]string{r.says(v1alpha1.NodeRemediationHealthy), r.says(system)}).To(HaveEach("True Fine"))
	}
}
