package notify_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// ofTheSeed returns a change that says "private" wherever the operator's words can be.
func ofTheSeed(how notify.ChangeType) notify.Change {
	at := metav1.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	return notify.Change{
		ID: "c0ffee", Type: how, Time: at, Since: metav1.NewTime(at.Add(-time.Minute)), Severity: v1alpha1.SeverityCritical,
		Key: "private", Runbook: "https://private.example", SharedCause: summary.SharedCause{Reason: "NodeDown", Root: "private"},
		Shoot: notify.Shoot{Namespace: "garden-dev", Name: "web", Seed: "private", ControlPlaneNamespace: "private"},
		Cause: &v1alpha1.Cause{
			Reason: "NodeDown", Kind: "Node", Name: "private", Root: "private", Message: "private", Next: "private", Evidence: []string{"private"},
			Summary: "A node of the seed is down.", Since: &at, Changes: []v1alpha1.Change{{At: at, Kind: v1alpha1.ChangePause, By: "private"}},
		},
		Condition: &notify.Condition{Type: "APIServerAvailable", Status: "False", Reason: "HealthzRequestFailed", Findings: []v1alpha1.Finding{
			{Reason: "HealthzRequestFailed", Message: "No answer."}, {Check: "private", Message: "private", Origin: v1alpha1.OriginOperator},
		}},
	}
}

func TestANoticeSaysWhatIsWrongWhoseItIsAndWhatToDo(t *testing.T) {
	g, notice := NewWithT(t), ofTheSeed(notify.ConditionFailed).Notice(1000)
	g.Expect(notice.Title).To(Equal("[critical] Shoot garden-dev/web: NodeDown (APIServerAvailable is False)"))
	g.Expect(notice.Lines).To(HaveExactElements(
		"What is wrong: A node of the seed is down.",
		"Whose to mend: the Gardener operator.",
		HavePrefix("What to do: Nothing in the cluster"),
		HavePrefix("Effect: The cluster's API does not answer"),
		"Since: 2026-03-02T11:59:00Z", "Time: 2026-03-02T12:00:00Z", "- No answer."))
}

func TestAnOwnerIsToldNothingOfTheSeed(t *testing.T) {
	for _, how := range []notify.ChangeType{
		notify.ConditionFailed, notify.ConditionChanged, notify.ConditionRecovered, notify.ConditionUnchecked,
		notify.RepairStarted, notify.RepairExhausted, notify.RepairEnded, notify.RiskFound, notify.RiskGone, notify.RiskUnchecked,
	} {
		g, change := NewWithT(t), ofTheSeed(how)
		if strings.HasPrefix(string(how), "Repair") {
			change.Condition, change.Cause, change.Repair = nil, nil, &notify.Repair{Node: "a", Message: "It is as it is."}
		} else if strings.HasPrefix(string(how), "Risk") {
			change.Condition, change.Risk = nil, &v1alpha1.Risk{
				Reason: "RolloutFailing", Name: "private", Message: "private", Next: "private", NextIn: v1alpha1.InSeed, Summary: "A flag is refused.",
			}
		}
		notice := change.Notice(1000)
		g.Expect(json.Marshal([]any{change.ForOwner(), notice})).NotTo(ContainSubstring("private"), how)
		needsSomeone := !change.Ends() && how != notify.RepairStarted
		g.Expect(strings.Contains(strings.Join(notice.Lines, "\n"), "What to do: ")).To(Equal(needsSomeone), how)
	}
}

func TestAFindingsCodeDecidesWhoseItIsWhenItsConditionHasLostThat(t *testing.T) {
	change := ofTheSeed(notify.ConditionFailed)
	change.Cause = &v1alpha1.Cause{Reason: "NodeUnhealthy", Name: "b"}
	change.Condition.Findings = []v1alpha1.Finding{
		{Reason: "NodeUnhealthy", Name: "a"},
		{Reason: "NodeUnhealthy", Name: "b", Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}},
	}
	g := NewWithT(t)
	g.Expect(change.Notice(1000).Lines).To(ContainElement("Whose to mend: the shoot's owner."))
	change.Cause.Name = "a"
	g.Expect(change.Notice(1000).Lines).To(ContainElement("Whose to mend: the shoot's owner or the Gardener operator."))
}
