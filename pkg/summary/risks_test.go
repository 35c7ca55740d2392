package summary_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

var (
	began    = metav1.NewTime(time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC))
	fullEtcd = v1alpha1.Risk{Reason: "EtcdNearlyFull", Kind: "Etcd", Name: "private", Message: "private", Next: "private", NextIn: "Seed"}
	budget   = v1alpha1.Risk{
		Reason: "DrainWillBlock", Kind: "PodDisruptionBudget", Namespace: "web", Name: "api", Message: "private",
		Summary: "It allows no eviction.", Next: "kubectl get pdb", NextIn: "Shoot",
	}
	rollout = v1alpha1.Risk{
		Reason: "RolloutFailing", Kind: "Deployment", Name: "private", Message: "private", Summary: "A flag is refused.", Next: "private", NextIn: "Seed",
		Cause: &v1alpha1.Cause{Reason: "ConfigurationRejected", Message: "private", Changes: []v1alpha1.Change{{To: "private"}}},
	}
	operation = v1alpha1.Risk{
		Reason: "OperationFailing", Message: "private", Summary: "The key is not valid.", Since: began,
		Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraUnauthenticated},
	}
	expiringCA = v1alpha1.Risk{Reason: "ExpiringCACertificates", Constraint: "CACertificateValiditiesAcceptable", Summary: "The CA expires."}
)

func atRisk(risks ...v1alpha1.Risk) v1alpha1.ShootHealthStatus {
	return v1alpha1.ShootHealthStatus{Conditions: conditions{{Status: "True"}}, Risks: risks}
}

func TestOfAllRisksOnlyAFailingOperationChangesTheHealth(t *testing.T) {
	g := NewWithT(t)
	failed, explained := atRisk(operation), atRisk(operation)
	failed.FailedOperation = "Reconcile"
	explained.Conditions, explained.Causes = conditions{{Status: "False"}}, []v1alpha1.Cause{{Reason: "OperationFailed"}}
	for want, status := range map[string]v1alpha1.ShootHealthStatus{
		"Healthy []":                  atRisk(fullEtcd, budget, v1alpha1.Risk{Reason: "OperationFailing", Constraint: "Foreign"}),
		"Degraded [OperationFailing]": atRisk(fullEtcd, operation),
		"Degraded [ReconcileFailed]":  failed,
		"Unhealthy [OperationFailed]": explained,
	} {
		s := summary.Of(status)
		g.Expect(fmt.Sprint(s.Health, " ", reasonsOf(s.Causes))).To(Equal(want))
		if s.Health == summary.Degraded {
			g.Expect(s.Since).To(HaveValue(Equal(began)))
			g.Expect(s.Causes[0].Message).To(Equal(operation.Message))
			g.Expect(s.OnRecord(status.Conditions[0], false).State).To(Equal(v1alpha1.TimeGood))
		}
	}
}

func TestAShootThatIsNotCheckedIsNotFreeOfRisks(t *testing.T) {
	g, unchecked := NewWithT(t), atRisk()
	unchecked.UncheckedRisks = []v1alpha1.UncheckedRisk{{Reason: "EtcdNearlyFull"}}
	g.Expect(summary.Of(atRisk()).AtRisk()).To(BeFalse())
	for name, status := range map[string]v1alpha1.ShootHealthStatus{
		"unchecked": unchecked, "no verdict": {}, "stale": summary.Stale(atRisk(), v1alpha1.Cause{Reason: "VerdictStale"}),
	} {
		g.Expect(summary.Of(status).AtRisk()).To(BeTrue(), name)
	}

	var want []summary.Shoot
	for i, status := range []v1alpha1.ShootHealthStatus{atRisk(fullEtcd), atRisk(budget, budget), atRisk(budget), unchecked, atRisk()} {
		want = append(want, summary.Shoot{Namespace: fmt.Sprint(9 - i), Summary: summary.Of(status)})
	}
	shoots := slices.Clone(want)
	slices.Reverse(shoots)
	g.Expect(slices.SortedFunc(slices.Values(shoots), worstFirst)).To(Equal(want))
	g.Expect(summary.GroupByRisk(want)).To(HaveExactElements(
		And(HaveField("Reason", "DrainWillBlock"), HaveField("Shoots", ConsistOf("8", "7"))),
		And(HaveField("Reason", "EtcdNearlyFull"), HaveField("Unchecked", false)),
		And(HaveField("Reason", "EtcdNearlyFull"), HaveField("Unchecked", true))))
	g.Expect(summary.GroupByRisk([]summary.Shoot{{Summary: summary.Of(v1alpha1.ShootHealthStatus{})}})).To(HaveLen(1))
}

func TestOwnersSeeOnlyTheirRisks(t *testing.T) {
	g, status := NewWithT(t), atRisk(fullEtcd, rollout, budget, operation)
	status.UncheckedRisks = []v1alpha1.UncheckedRisk{{Reason: "EtcdNearlyFull", Message: "private"}, {Reason: "RemovedAPIInUse", Message: "private"}}
	shown := summary.ForOwner(status)
	g.Expect(json.Marshal(shown)).NotTo(Or(ContainSubstring("private"), ContainSubstring("Etcd")))
	g.Expect(shown.Risks).To(HaveExactElements(
		HaveField("Message", rollout.Summary), And(HaveField("Name", "api"), HaveField("Next", budget.Next)), HaveField("Since", began)))
	g.Expect(shown.UncheckedRisks).To(ConsistOf(v1alpha1.UncheckedRisk{Reason: "RemovedAPIInUse"}))
}

func TestTheConstraintHasOneRiskOfEachOfTheOwnersReasons(t *testing.T) {
	g := NewWithT(t)
	_, wanted := summary.RisksAcceptable(atRisk(fullEtcd, expiringCA))
	g.Expect(wanted).To(BeFalse())

	constraint, _ := summary.RisksAcceptable(atRisk(fullEtcd, operation, budget, budget, budget, expiringCA))
	g.Expect(constraint).To(Equal(gardencorev1beta1.Condition{
		Type: "RisksAcceptable", Status: "False", Reason: "OperationFailing",
		Message: "[OperationFailing] The key is not valid. | [DrainWillBlock] It allows no eviction. (and 2 more)",
	}))

	hostile := budget
	hostile.Summary = "\x1b[2J\n | [EtcdNearlyFull] " + strings.Repeat("x", 1<<16)
	constraint, _ = summary.RisksAcceptable(atRisk(hostile))
	g.Expect(constraint.Message).To(MatchRegexp(`\A\[DrainWillBlock\] [^|\x1b\n]{1,512}\z`))
}

func TestOwnersSeeOnlyTheirOwnChanges(t *testing.T) {
	g, edit := NewWithT(t), v1alpha1.Change{Kind: v1alpha1.ChangeSpec, Fields: []string{"spec.kubernetes"}, OwnersOwn: true}
	named := edit
	named.By = "private"
	changes := []v1alpha1.Change{{Kind: v1alpha1.ChangeImage, To: "private"}, {Kind: v1alpha1.ChangePause, OwnersOwn: true}, named}

	g.Expect(summary.ForOwner(v1alpha1.ShootHealthStatus{Causes: []v1alpha1.Cause{{Reason: "CrashLoop", Since: &began, Changes: changes}}}).Causes).
		To(ConsistOf(v1alpha1.Cause{Reason: "CrashLoop", Since: &began, Changes: []v1alpha1.Change{edit}}))
	incidents := []v1alpha1.Incident{{Causes: []v1alpha1.IncidentCause{{Reason: "CrashLoop", Root: "private", Since: &began, Changes: changes}}}}
	g.Expect(summary.IncidentsForOwner(incidents)[0].Causes).
		To(ConsistOf(v1alpha1.IncidentCause{Reason: "CrashLoop", Since: &began, Changes: []v1alpha1.Change{edit}}))
	g.Expect(changes[2].By).To(Equal("private"), "the operator's version is left as it is")
}

func TestAShootInTheGardenShowsEachRiskOnce(t *testing.T) {
	g, now := NewWithT(t), began.Add(time.Hour)
	ours, _ := summary.RisksAcceptable(atRisk(rollout, operation, budget))
	shoot := &gardencorev1beta1.Shoot{Status: gardencorev1beta1.ShootStatus{
		Constraints: conditions{
			ours, {Type: expiringCA.Constraint, Status: "False", Reason: expiringCA.Reason},
			{Type: "HibernationPossible", Status: "Unknown", Reason: "ConditionCheckError", LastTransitionTime: began},
		},
		Conditions:    conditions{{Type: "APIServerAvailable", Status: "False", Reason: "HealthzRequestFailed"}},
		LastOperation: &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Error"},
		LastErrors:    []gardencorev1beta1.LastError{{Description: "AuthFailure", Codes: operation.Codes}},
	}}
	has := func(reason, message string) OmegaMatcher {
		return And(HaveField("Reason", reason), HaveField("Message", ContainSubstring(message)))
	}
	g.Expect(summary.RisksOfShoot(shoot, nil, now)).To(HaveExactElements(
		has("RolloutFailing", rollout.Summary), has("OperationFailing", "AuthFailure"), has(expiringCA.Reason, ""), has("DrainWillBlock", budget.Summary)))
	g.Expect(summary.RisksOfShoot(shoot, summary.ForOwner(atRisk(operation, expiringCA, budget)).Risks, now)).To(HaveExactElements(
		has("OperationFailing", "AuthFailure"), has(expiringCA.Reason, ""), HaveField("Next", budget.Next)))

	shoot.Status.LastOperation.State, shoot.Status.LastErrors = "Processing", nil
	g.Expect(summary.RisksOfShoot(shoot, nil, now)).To(ContainElement(has("OperationFailing", operation.Summary)))
	shoot.Status.LastOperation.State = "Succeeded"
	g.Expect(summary.RisksOfShoot(shoot, nil, now)).NotTo(ContainElement(has("OperationFailing", "")))
}
