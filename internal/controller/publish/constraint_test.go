package publish

import (
	"slices"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var (
	ownersRisk    = v1alpha1.Risk{Reason: "DrainWillBlock", Message: "For the operator.", Summary: "It allows no eviction."}
	operatorsRisk = v1alpha1.Risk{Reason: "EtcdNearlyFull", Message: "For the operator."}
	gardenersOwn  = fixture.Condition(gardencorev1beta1.ShootHibernationPossible, "True", "NoProblematicWebhooks", time.Hour)
)

func (r *rig) publishRisks(risks ...v1alpha1.Risk) *gardencorev1beta1.Condition {
	r.health.Status.Risks = risks
	r.publish()
	return v1beta1helper.GetCondition(r.shoot.Status.Constraints, v1alpha1.RisksAcceptable)
}

func TestTheConstraintIsWrittenOnlyWhenTheOwnersRisksChange(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.shoot.Status.Constraints = conditions{gardenersOwn}
	r.Expect(r.publishRisks()).To(BeNil())
	r.Expect(r.publishRisks(operatorsRisk)).To(BeNil())
	r.Expect(r.shootWrites).To(BeZero())

	first := *r.publishRisks(ownersRisk)
	r.Expect(first).To(And(HaveField("Status", BeEquivalentTo("False")), HaveField("Message", "[DrainWillBlock] It allows no eviction.")))
	r.clock.Step(time.Hour)
	slices.Reverse(r.shoot.Status.Constraints)
	r.Expect(r.publishRisks(operatorsRisk, ownersRisk)).To(HaveValue(Equal(first)))
	r.Expect(r.shootWrites).To(Equal(1))

	r.Expect(r.publishRisks(ownersRisk, ownersRisk)).To(And(
		HaveField("LastTransitionTime", first.LastTransitionTime), HaveField("LastUpdateTime.Time", r.clock.Now())))
	r.publishRisks()
	r.Expect(r.shoot.Status.Constraints).To(ConsistOf(gardenersOwn))
	r.Expect(r.shootWrites).To(Equal(3))
}

func TestTheConstraintIsTakenBack(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"the target none": func(r *rig) { r.configure("conditions: {target: none}"); r.publish() },
		"no own types":    func(r *rig) { r.configure("conditions: {ownTypes: false}"); r.publish() },
		"the extension goes": func(r *rig) {
			s, err := r.toShoot.cached.Collect(r.ctx, fixture.Namespace, seed.ForIdentity)
			r.Expect(err).NotTo(HaveOccurred())
			r.Expect(Withdraw(r.ctx, r.client, s)).To(Succeed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, healthy(), "")
			r.shoot.Status.Constraints = conditions{gardenersOwn}
			r.Expect(r.publishRisks(ownersRisk)).NotTo(BeNil())
			leave(r)
			r.Expect(r.shoot.Status.Constraints).To(ConsistOf(gardenersOwn))
		})
	}
}

func TestAMigrationLeavesTheConstraintToTheNewSeed(t *testing.T) {
	r := newRig(t, healthy(), "")
	r.publishRisks(ownersRisk)
	r.shoot.Status.SeedName, r.shoot.Spec.SeedName = new("old"), new("new")
	r.Expect(r.publishRisks()).NotTo(BeNil())
	r.Expect(r.shootWrites).To(Equal(1))
}
