package faults_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const pollEvery = 200 * time.Millisecond

// trial is one fault at one victim.
type trial struct {
	*WithT
	*rig
	t      *testing.T
	ctx    context.Context
	name   string
	victim *trackedShoot
	random *rand.Rand
	// mayChange are the victim's conditions that the fault has a right to move.
	mayChange []gardencorev1beta1.ConditionType
}

func (r *rig) trial(t *testing.T, victim *trackedShoot, seed uint64) *trial {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(patience)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(pollEvery)
	return &trial{WithT: g, rig: r, t: t, ctx: t.Context(), victim: victim, random: rand.New(rand.NewPCG(seed, 0))}
}

// run runs the fault, and checks the invariants that are not the fault's own to check.
func (t *trial) run(f fault) {
	t.name, t.mayChange = f.name, []gardencorev1beta1.ConditionType{observability, repairs}
	t.t.Cleanup(func() {
		if t.t.Failed() {
			t.t.Log(t.operator.Tail())
		}
	})
	f.run(t)
	t.settle()
	t.expectSteady(t.victim, t.mayChange...)
	t.probeBystander()
	for _, s := range t.shoots() {
		t.Expect(s.DeletedMachines()).To(BeEmpty(), "Machines of %s", s.Name)
	}
	t.Expect(t.operator.Exited()).NotTo(BeClosed())
}

// expectSteady allows no change but to these conditions, and none of them to enter a status twice.
func (t *trial) expectSteady(s *trackedShoot, mayChange ...gardencorev1beta1.ConditionType) {
	t.t.Helper()
	for conditionType, entered := range s.changes() {
		t.Expect(mayChange).To(ContainElement(conditionType), "%s of %s became %v", conditionType, s.Name, entered)
		t.Expect(sets.New(entered...)).To(HaveLen(len(entered)), "%s of %s flapped: %v", conditionType, s.Name, entered)
	}
}

// probeBystander changes another shoot, which must show that in time and nothing else.
func (t *trial) probeBystander() {
	t.t.Helper()
	t.bystander.turn.Lock()
	defer t.bystander.turn.Unlock()
	t.expectSteady(t.bystander)
	t.Expect(t.bystander.toggleEventLogger(t.ctx)).To(Succeed())
	t.Eventually(t.bystander.matchesTruth, 2**period+*allowance).WithContext(t.ctx).Should(Succeed(), "the bystander")
	t.expectSteady(t.bystander, observability)
}

// recovers is called at the fault's end.
func (t *trial) recovers(right func(context.Context) error) {
	t.t.Helper()
	ended := time.Now()
	t.Eventually(right, 2**period+*allowance).WithContext(t.ctx).Should(Succeed(), "the right state after the fault")
	t.recoveries.add(t.name, time.Since(ended))
}

func (t *trial) settle() {
	t.t.Helper()
	t.Eventually(t.victim.matchesTruth).WithContext(t.ctx).Should(Succeed())
}

// awaitVerdicts has the operator judge each shoot anew, by a change that must show in its verdict. Every earlier verdict has then
// been recorded too. The change itself is left out of the record.
func (t *trial) awaitVerdicts(shoots ...*trackedShoot) {
	t.t.Helper()
	for _, s := range shoots {
		t.Eventually(s.lastRecorded).WithArguments(observability).Should(Equal(s.truth.observability()))
		t.Expect(s.toggleEventLogger(t.ctx)).To(Succeed())
	}
	for _, s := range shoots {
		t.Eventually(s.lastRecorded).WithArguments(observability).Should(Equal(s.truth.observability()))
		s.overlookLastChange(observability)
	}
}

func (t *trial) awaitRepairPass() {
	t.t.Helper()
	t.Expect(t.victim.AwaitRepairPass(t.ctx)).To(Succeed())
}

// letFaultLast sleeps for up to a period in the short run, and up to three in a soak. It varies the instant at which a fault ends,
// and proves nothing.
func (t *trial) letFaultLast() {
	periods := 0.5 + t.random.Float64()/2
	if *soak > 0 {
		periods = 3 * t.random.Float64()
	}
	time.Sleep(time.Duration(periods * float64(*period)))
}

// expectNotHealthy waits until none of the conditions is True.
func (t *trial) expectNotHealthy(conditions ...gardencorev1beta1.ConditionType) {
	t.t.Helper()
	t.mayChange = slices.Concat(t.mayChange, conditions)
	for _, conditionType := range conditions {
		t.Eventually(t.victim.lastRecorded).WithArguments(conditionType).ShouldNot(Equal(gardencorev1beta1.ConditionTrue), string(conditionType))
	}
}

func (t *trial) remediation() (*v1alpha1.RemediationStatus, error) {
	health, err := t.victim.Health(t.ctx)
	return health.Status.Remediation, err
}

func (t *trial) toggleEventLogger() {
	t.Expect(t.victim.toggleEventLogger(t.ctx)).To(Succeed())
}

func (t *trial) setBroken(broken bool) {
	t.victim.truth.broken = broken
	t.Expect(t.victim.Nodes.SetCondition(t.ctx, node, t.victim.condition("Broken", broken))).To(Succeed())
}

func (t *trial) pauseInSeed(paused bool) {
	health, err := t.victim.Health(t.ctx)
	t.Expect(err).NotTo(HaveOccurred())
	t.pause(t.land.Seed.Client, health, paused, `{"spec":{"pauseRequests":`, `["faults"]`, `}}`)
}

// pauseInGarden leaves the Cluster as it is, so that only the garden knows.
func (t *trial) pauseInGarden(paused bool) {
	shoot, err := t.victim.Get(t.ctx)
	t.Expect(err).NotTo(HaveOccurred())
	t.pause(t.land.Garden.Client, shoot, paused, `{"metadata":{"annotations":{"`+v1alpha1.AnnotationPauseRemediation+`":`, `"true"`, `}}}`)
}

func (t *trial) pause(c client.Client, object client.Object, paused bool, before, value, after string) {
	if t.victim.truth.paused = paused; !paused {
		value = "null"
	}
	t.Expect(c.Patch(t.ctx, object, client.RawPatch(types.MergePatchType, []byte(before+value+after)))).To(Succeed())
}
