package ownerreport

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func ago(d time.Duration) *metav1.Time { return new(metav1.NewTime(fixture.Now.Add(-d))) }

// shootWith returns a snapshot with one repair, and the given unhealthy nodes.
func shootWith(repair v1alpha1.NodeRemediationStatus, nodes ...v1alpha1.NodeStatus) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Namespace: fixture.Namespace, Health: &v1alpha1.ShootHealth{}}
	s.Health.Status.Remediation = &v1alpha1.RemediationStatus{Nodes: nodes}
	s.Repairs.Value = []*v1alpha1.NodeRemediation{{ObjectMeta: metav1.ObjectMeta{Name: "a-1"}, Status: repair}}
	return s
}

func TestWhichEventsAnOwnerGets(t *testing.T) {
	type (
		repair = v1alpha1.NodeRemediationStatus
		steps  = []v1alpha1.StepStatus
		node   = v1alpha1.NodeStatus
	)
	running := steps{{State: v1alpha1.StepRunning, StartedAt: ago(time.Minute)}}
	for name, tc := range map[string]struct {
		shoot *snapshot.Snapshot
		want  []string
	}{
		"a step that has not started": {shootWith(repair{Steps: steps{{State: v1alpha1.StepPending}}}), nil},
		"a step that times out, and the next": {
			shootWith(repair{Steps: steps{{State: v1alpha1.StepTimedOut, StartedAt: ago(5 * time.Minute), EndedAt: ago(time.Minute)}, running[0]}}),
			[]string{"Normal RepairStepStarted", "Warning RepairStepTimedOut", "Normal RepairStepStarted"},
		},
		"the end of a repair, but not its start long ago": {
			shootWith(repair{Phase: v1alpha1.RepairSucceeded, CompletedAt: ago(0), Steps: steps{{State: v1alpha1.StepSucceeded, StartedAt: ago(newsFor), EndedAt: ago(0)}}}),
			[]string{"Normal RepairSucceeded"},
		},
		"a held node, after the repairs": {
			shootWith(repair{Steps: running}, node{State: v1alpha1.NodeHeld}), []string{"Normal RepairStepStarted", "Warning RepairHeld"},
		},
		"an exhausted node":               {shootWith(repair{}, node{State: v1alpha1.NodeExhausted}), []string{"Warning RepairExhausted"}},
		"a node that is due":              {shootWith(repair{}, node{State: v1alpha1.NodeDue}), nil},
		"a node that is due in a dry run": {shootWith(repair{}, node{State: v1alpha1.NodeDue, DryRun: true}), []string{"Normal RepairDryRun"}},
	} {
		var got []string
		names := sets.New[string]()
		for _, item := range newsOf(tc.shoot, fixture.Now) {
			event := item.OnNode()
			got = append(got, event.Type+" "+event.Reason)
			names.Insert(event.Name)
		}
		NewWithT(t).Expect(got).To(Equal(tc.want), name)
		NewWithT(t).Expect(names).To(HaveLen(len(got)), name)
	}
}

func TestAHoldGivesAnotherEventOnlyForAnotherReason(t *testing.T) {
	eventName := func(reason, message string, now time.Time) string {
		held := v1alpha1.NodeStatus{State: v1alpha1.NodeHeld, Since: *ago(time.Hour), Reason: reason, Message: message}
		return newsOf(shootWith(v1alpha1.NodeRemediationStatus{}, held), now)[0].OnNode().Name
	}
	g, first := NewWithT(t), eventName("Paused", "one wording", fixture.Now)
	g.Expect(eventName("Paused", "another wording", fixture.Now.Add(time.Minute))).To(Equal(first))
	g.Expect(eventName("ShootUnreachable", "one wording", fixture.Now)).NotTo(Equal(first))
}

// An Event with another name would be sent again after an upgrade.
func TestEventsKeepTheirNamesAndWords(t *testing.T) {
	s := shootWith(
		v1alpha1.NodeRemediationStatus{
			Phase: v1alpha1.RepairAborted, Message: "It was paused.", CompletedAt: ago(0),
			Steps: []v1alpha1.StepStatus{{Kind: "template", State: v1alpha1.StepFailed, StartedAt: ago(time.Minute), EndedAt: ago(0)}},
		},
		v1alpha1.NodeStatus{UID: "b", State: v1alpha1.NodeHeld, Since: *ago(time.Hour), Reason: "Paused", Message: "b is held."},
		v1alpha1.NodeStatus{UID: "c", State: v1alpha1.NodeExhausted, Since: *ago(time.Hour), Message: "c has had every step."},
		v1alpha1.NodeStatus{UID: "d", State: v1alpha1.NodeDue, DryRun: true, Since: *ago(time.Hour), Message: "d would be repaired."},
	)
	s.Repairs.Value[0].Spec = v1alpha1.NodeRemediationSpec{NodeName: "a", NodeUID: "a", Policy: "default", Pool: "gpu"}
	s.Repairs.Value[0].Spec.Trigger = v1alpha1.UnhealthyCondition{Type: "Ready", Status: "False"}
	var got []string
	for _, item := range newsOf(s, fixture.Now) {
		event := item.OnNode()
		got = append(got, event.Name+" "+event.Reason+": "+event.Message)
	}
	NewWithT(t).Expect(got).To(Equal([]string{
		`shoot-care.3b53429920b19582a72f RepairStepStarted: Node "a" has Ready=False: policy "default" has started template. Its machine: pool gpu.`,
		`shoot-care.1e383ced4f971dd67188 RepairStepFailed: Node "a": template did not help. Its machine: pool gpu.`,
		`shoot-care.b7aada8b3bb352b679fd RepairAborted: The repair of node "a" has ended. It was paused. Its machine: pool gpu.`,
		`shoot-care.deba7028b6b8d9f59897 RepairHeld: b is held.`,
		`shoot-care.e5de7b53165be11a5032 RepairExhausted: c has had every step.`,
		`shoot-care.8438332c3ac30788fb72 RepairDryRun: d would be repaired.`,
	}))
}
