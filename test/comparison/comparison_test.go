// Package comparison_test gives the same faults to a shoot with the extension and one without, beside Gardener's own
// controllers, and checks that the extension never makes a Shoot worse off.
package comparison_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

var seed = flag.Uint64("seed", 1, "chooses the faults, and which of them come together")

func TestAShootIsNeverWorseOffWithTheExtension(t *testing.T) {
	p, random := newPair(t), rand.New(rand.NewPCG(*seed, 0))
	p.awaitHealthy()
	t.Run("a healthy Shoot stays healthy", func(t *testing.T) {
		p.in(t).keepComparing(nil, threshold)
	})

	byCondition, late := p.faults(random), random.IntN(3)
	for i := range 3 {
		var faults []fault
		for _, choices := range byCondition {
			faults = append(faults, choices[i])
		}
		t.Run(fmt.Sprint("faults ", i+1), func(t *testing.T) { p.in(t).suffer(faults, i == late) })
	}
	t.Run("an outage", func(t *testing.T) { p.in(t).suffer([]fault{p.apiServerUnreachable()}, false) })
	t.Run("a Failed Shoot is retried", func(t *testing.T) { p.in(t).failedShootIsRetried() })
}

// suffer brings the faults on both shoots at once, compares the Shoots after each of gardenlet's syncs, and mends them.
// If the operator is late, it is down until gardenlet has set its conditions to False.
func (p *pair) suffer(faults []fault, operatorIsLate bool) {
	if operatorIsLate {
		p.t.Log("The operator is down")
		p.operator.Kill()
	}
	versions := p.record()
	defer p.mend(faults)
	for _, f := range faults {
		p.t.Log("Fault:", f.name)
		p.Expect(f.set(p.ctx, false)).To(Succeed())
	}
	if slices.ContainsFunc(faults, func(f fault) bool { return f.failsWorker }) {
		p.Eventually(p.workersFail).Should(Succeed())
	}

	p.compare(p, faults)
	// This is gardenlet's period. As by default, the next sync comes when the threshold has passed.
	time.Sleep(threshold + 2*time.Second)
	without := p.compare(p, faults)
	for _, f := range faults {
		c := helper.GetCondition(without.Status.Conditions, f.condition)
		p.Expect(c.Status).To(Equal(gardencorev1beta1.ConditionFalse), "gardenlet alone must find %q, and has %s", f.name, describe(c))
		if f.code != "" {
			p.Expect(c.Codes).To(ContainElement(f.code))
		}
	}

	if operatorIsLate {
		p.Expect(p.operator.Restart(p.ctx)).To(Succeed())
		p.awaitReportsOnShoot(faults)
	}
	// Even a fault that only gardenlet checks becomes a finding of ours.
	p.Eventually(func(g Gomega) {
		p.compare(p, faults)
		for _, f := range faults {
			g.Expect(p.ours(g, f.condition)).To(Equal(gardencorev1beta1.ConditionFalse), "our verdict on %q", f.name)
		}
	}).WithPolling(time.Second).Should(Succeed())
	p.keepComparing(faults, 0)
	p.Eventually(p.with.Get).WithContext(p.ctx).Should(HaveField("Labels", HaveKeyWithValue(v1beta1constants.ShootStatus, "unhealthy")))
	p.expectFalseToStay(versions(), faults)
}

// keepComparing compares the Shoots for at least that long, and until the operator has begun and finished an evaluation after
// gardenlet's first sync.
func (p *pair) keepComparing(faults []fault, atLeast time.Duration) {
	p.compare(p, faults)
	// The first evaluation to be counted may have begun before.
	enough, end := p.evaluations()+2, time.Now().Add(atLeast)
	p.Eventually(func() bool {
		done := p.evaluations() >= enough && time.Now().After(end)
		p.compare(p, faults)
		return done
	}).Should(BeTrue())
}

// awaitReportsOnShoot requires the reports to reach the Shoot without any sync. It also keeps the next sync from reading
// the Shoot before a report and the Extension after it. gardenlet patches without a lock, so no writer could keep such a
// sync from writing Progressing. Package publish tests that the operator then corrects it.
func (p *pair) awaitReportsOnShoot(faults []fault) {
	p.Eventually(func(g Gomega) {
		for _, f := range faults {
			if c := helper.GetCondition(p.get(g, p.with).Status.Conditions, f.condition); !checker.OnlyGardenletChecks(c.Type, c.Reason) {
				g.Expect(c.Reason).To(Equal("ExtensionUnhealthyReport"), f.name)
			}
		}
	}).Should(Succeed())
}

func (p *pair) mend(faults []fault) {
	for _, f := range faults {
		p.Expect(f.set(p.ctx, true)).To(Succeed())
	}
	select {
	case <-p.operator.Exited():
		p.Expect(p.t.Failed()).To(BeTrue(), "the operator has ended:\n%s", p.operator.Tail())
		p.Expect(p.operator.Restart(p.ctx)).To(Succeed())
	default:
	}
	p.awaitHealthy()
}

func (p *pair) workersFail(g Gomega) {
	workers := &extensionsv1alpha1.WorkerList{}
	g.Expect(p.land.Seed.Client.List(p.ctx, workers)).To(Succeed())
	g.Expect(workers.Items).To(HaveEach(HaveField("Status.Conditions", ConsistOf(Not(HaveField("Status", gardencorev1beta1.ConditionTrue))))))
}

// compare has gardenlet sync, and returns the Shoot without the extension. With the extension, no condition may look
// healthier or lack a code, and one that no fault touches must be True.
func (p *pair) compare(g Gomega, faults []fault) *gardencorev1beta1.Shoot {
	with, without := p.sync(g)
	for _, theirs := range without.Status.Conditions {
		ours := helper.GetCondition(with.Status.Conditions, theirs.Type)
		g.Expect(ours).NotTo(BeNil(), "%s is missing", theirs.Type)
		both := fmt.Sprintf("with the extension: %s\nwithout: %s", describe(ours), describe(&theirs))

		status := gardenerutils.ConditionStatusToShootStatus(ours.Status)
		g.Expect(status).To(Equal(status.OrWorse(gardenerutils.ConditionStatusToShootStatus(theirs.Status))), both)
		g.Expect(ours.Codes).To(ContainElements(theirs.Codes), both)
		if !slices.ContainsFunc(faults, func(f fault) bool { return f.condition == theirs.Type || slices.Contains(f.hides, theirs.Type) }) {
			g.Expect(ours.Status).To(Equal(gardencorev1beta1.ConditionTrue), both)
		}
	}
	return without
}

// expectFalseToStay looks at every version of the Shoot, since a step back may last only until the next write.
func (p *pair) expectFalseToStay(versions []*gardencorev1beta1.Shoot, faults []fault) {
	for _, f := range faults {
		var failed *gardencorev1beta1.Condition
		for _, shoot := range versions {
			if c := helper.GetCondition(shoot.Status.Conditions, f.condition); c.Status == gardencorev1beta1.ConditionFalse {
				failed = c
			} else if failed != nil {
				p.t.Errorf("During %q the Shoot went from\n%s\nback to\n%s", f.name, describe(failed), describe(c))
				break
			}
		}
		p.Expect(failed).NotTo(BeNil(), "no version of the Shoot shows %q", f.name)
	}
}

const failingCheck = `
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks: [{name: absent, resources: {apiVersion: apps/v1, kind: Deployment, namespace: absent}}]
`

// failedShootIsRetried needs a condition of our own that is not True, since maintenance wants all conditions to be True.
func (p *pair) failedShootIsRetried() {
	p.Expect(p.with.SetProviderConfig(p.ctx, failingCheck)).To(Succeed())
	p.Eventually(func(g Gomega) {
		g.Expect(p.ours(g, v1alpha1.CustomChecksHealthy)).To(Equal(gardencorev1beta1.ConditionFalse))
	}).Should(Succeed())
	for _, shoot := range []*landscape.Shoot{p.with, p.without} {
		p.Expect(shoot.Update(p.ctx, func(s *gardencorev1beta1.Shoot) {
			s.Status.LastOperation.State = gardencorev1beta1.LastOperationStateFailed
		})).To(Succeed())
	}

	p.t.Log("Gardener does not retry a Shoot that is unhealthy")
	p.Expect(p.without.SetBackupHealthy(p.ctx, false)).To(Succeed())
	p.sync(p)
	p.Expect(p.maintain(p.without)).To(BeFalse())
	p.Expect(p.without.SetBackupHealthy(p.ctx, true)).To(Succeed())

	p.compare(p, nil)
	p.Expect(p.maintain(p.without)).To(BeTrue())
	// The operator needs a moment to learn that the operation has failed. A real maintenance window comes hours later.
	p.Eventually(func() bool { return p.maintain(p.with) }).Should(BeTrue())
}

// maintain runs the Shoot's maintenance, and says whether that retried it. gardener-apiserver turns a retry into a new
// generation.
func (p *pair) maintain(shoot *landscape.Shoot) (retried bool) {
	before := p.get(p, shoot)
	now := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1beta1constants.GardenerOperation, v1beta1constants.ShootOperationMaintain)
	p.Expect(p.land.Garden.Client.Patch(p.ctx, before.DeepCopy(), client.RawPatch(types.MergePatchType, now))).To(Succeed())
	p.Eventually(shoot.Get).WithContext(p.ctx).ShouldNot(HaveField("Annotations", HaveKey(v1beta1constants.GardenerOperation)))
	return p.get(p, shoot).Generation > before.Generation
}
