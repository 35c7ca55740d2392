package summary_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func failing(causes ...v1alpha1.Cause) summary.Summary {
	return summary.Of(v1alpha1.ShootHealthStatus{Conditions: conditions{{Status: "False"}}, Causes: causes})
}

func TestWhatAStatusMeans(t *testing.T) {
	type status = v1alpha1.ShootHealthStatus
	fine, rolling := conditions{{Status: "True"}}, conditions{{Type: "EveryNodeReady", Status: "Progressing", Reason: "Rollout"}}
	with := func(node v1alpha1.NodeStatus) *v1alpha1.RemediationStatus {
		return &v1alpha1.RemediationStatus{Nodes: []v1alpha1.NodeStatus{node}}
	}
	for want, status := range map[string]status{
		"Healthy []":                       {Conditions: fine, Remediation: with(v1alpha1.NodeStatus{State: "Held", HealthySince: &metav1.Time{}})},
		"Hibernated []":                    {Conditions: conditions{{Status: "True", Reason: "ConditionNotChecked"}}},
		"Unknown [no verdict yet]":         {},
		"Unknown [ConditionNotChecked]":    {Conditions: conditions{{Status: "Unknown", Reason: "ConditionNotChecked"}}},
		"Unhealthy [B]":                    {Conditions: conditions{{Status: "Unknown", Reason: "A"}, {Status: "False", Reason: "B"}}},
		"Degraded [NodeHeld]":              {Conditions: rolling, Remediation: with(v1alpha1.NodeStatus{State: "Held"})},
		"Degraded [ReconcileFailed]":       {Conditions: fine, FailedOperation: "Reconcile"},
		"Progressing [NodeSuspect]":        {Conditions: fine, Remediation: with(v1alpha1.NodeStatus{State: "Suspect"})},
		"Progressing [Rollout OtherThing]": {Conditions: rolling, Findings: []v1alpha1.Finding{{Reason: "OtherThing"}, {Condition: "EveryNodeReady", Reason: "Rollout"}}},
	} {
		s := summary.Of(status)
		NewWithT(t).Expect(fmt.Sprint(s.Health, " ", reasonsOf(s.Causes))).To(Equal(want))
	}
	NewWithT(t).Expect(json.Marshal(summary.Degraded)).To(MatchJSON(`"Degraded"`))
}

func TestAShootHasACauseExactlyIfItIsNotWell(t *testing.T) {
	statuses := rapid.SampledFrom([]gardencorev1beta1.ConditionStatus{"True", "True", "True", "False", "Unknown", "Progressing", ""})
	states := rapid.SampledFrom([]v1alpha1.NodeState{"Suspect", "Due", "Held", "Remediating", "Exhausted"})
	rapid.Check(t, func(t *rapid.T) {
		status := v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{}}
		well := true
		for i, is := range rapid.SliceOfN(statuses, 1, 3).Draw(t, "conditions") {
			status.Conditions = append(status.Conditions, gardencorev1beta1.Condition{Type: gardencorev1beta1.ConditionType(fmt.Sprint(i)), Status: is})
			well = well && is == "True"
		}
		for _, state := range rapid.SliceOfN(states, 0, 2).Draw(t, "nodes") {
			status.Remediation.Nodes = append(status.Remediation.Nodes, v1alpha1.NodeStatus{State: state, DryRun: rapid.Bool().Draw(t, "dry run")})
			well = false
		}
		if rapid.Bool().Draw(t, "failed") {
			status.FailedOperation, well = "Reconcile", false
		}
		g, s := NewWithT(t), summary.Of(status)
		g.Expect([]bool{s.Health.Well(), len(s.Causes) == 0}).To(HaveEach(well))

		health.NoteLag(&status, time.Second)
		lagging := summary.Of(status)
		g.Expect(lagging.Has("toomanychanges")).To(BeTrue())
		g.Expect(lagging.Health).To(Equal(s.Health))
		g.Expect(lagging.Causes).To(Equal(s.Causes), "the notice of a lag is no cause")
	})
}

func TestShootsAreGroupedByWhatTheyShare(t *testing.T) {
	for name, c := range map[string]struct {
		cause v1alpha1.Cause
		want  []int
	}{
		"a seed node is one seed's":    {v1alpha1.Cause{Reason: "NodeDown", Root: "n7"}, []int{2, 1}},
		"a registry is every seed's":   {v1alpha1.Cause{Reason: "ImagePullFailed", Root: "registry.example"}, []int{3}},
		"a crash is the shoot's alone": {v1alpha1.Cause{Reason: "CrashLoop", Name: "kube-apiserver"}, []int{1, 1, 1}},
	} {
		var sizes []int
		for _, group := range summary.GroupByCause([]summary.Shoot{
			{Namespace: "shoot--p--a", Seed: "one", Summary: failing(c.cause)},
			{Namespace: "shoot--p--b", Seed: "two", Summary: failing(c.cause, c.cause)},
			{Namespace: "shoot--p--c", Seed: "two", Summary: failing(c.cause)},
		}) {
			sizes = append(sizes, len(group.Shoots))
		}
		NewWithT(t).Expect(sizes).To(Equal(c.want), name)
	}
}

func TestTheWorstShootComesFirst(t *testing.T) {
	shoot := func(name string, statuses ...gardencorev1beta1.ConditionStatus) summary.Shoot {
		var status v1alpha1.ShootHealthStatus
		for _, is := range statuses {
			status.Conditions = append(status.Conditions, gardencorev1beta1.Condition{Status: is})
		}
		return summary.Shoot{Namespace: name, Summary: summary.Of(status)}
	}
	want := []summary.Shoot{shoot("d", "False", "True"), shoot("c", "True", "False"), shoot("e", "Unknown"), shoot("a", "True"), shoot("b", "True")}
	shoots := slices.Clone(want)
	slices.Reverse(shoots)
	NewWithT(t).Expect(slices.SortedFunc(slices.Values(shoots), worstFirst)).To(Equal(want))
}

func worstFirst(a, b summary.Shoot) int { return summary.WorstFirst(new(a.Rank()), new(b.Rank())) }
