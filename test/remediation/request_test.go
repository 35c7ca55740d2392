package remediation_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestAPersonAsksForARepair(t *testing.T) {
	t.Parallel()
	s := newStage(t, landscape.ShootOptions{
		Pools: singles("restarted", "replaced", "typo", "excluded", "forgotten", "gpu"),
		ProviderConfig: careConfig(
			policy("restarted", restart, replace), policy("replaced", restart, replace), policy("typo", restart, replace),
			policy("excluded", restart, replace), policy("forgotten", replace), policy("gpu", replace),
		),
	})
	used := func(s *stage, node string) {
		s.THelper()
		s.Eventually(s.annotations).WithArguments(node).ShouldNot(HaveKey(v1alpha1.AnnotationRepair))
	}

	s.together(t, "a healthy node is restarted once, and not replaced", func(s *stage) {
		const node = "restarted-1"
		s.askFor(node, "restartServices")
		s.awaitCourse(node, "Succeeded: restartServices=Succeeded")
		used(s, node)
		s.Eventually(s.listed(node)).Should(BeZero())
		s.Expect(s.restarts(node)).To(Equal(1))
		s.Expect(s.repairsOf(node)).To(ConsistOf(HaveField("Spec.RequestedStep", v1alpha1.StepRestartServices)))
		s.Eventually(s.events).WithArguments(node).Should(ContainElement(says("a request for restartServices")))
	})

	s.together(t, "a healthy node is replaced, with an ordinary drain", func(s *stage) {
		const node = "replaced-1"
		s.askFor(node, "replaceMachine")
		s.awaitCourse(node, "Running: restartServices=Skipped replaceMachine=Running")
		used(s, node)
		s.Expect(s.MachineOf(s.ctx, node)).To(And(HaveField("DeletionTimestamp", Not(BeNil())), HaveField("Labels", Not(HaveKey("force-deletion")))))
	})

	s.together(t, "a value that is no step gets an Event", func(s *stage) {
		const node = "typo-1"
		s.askFor(node, "replace")
		used(s, node)
		s.Expect(s.events(node)).To(ConsistOf(And(
			HaveField("Type", corev1.EventTypeWarning), HaveField("Reason", "RepairRequestInvalid"), says(`"replace"`), says("replaceMachine"),
		)))
		s.Expect(s.course(node)).To(BeEmpty())
	})

	s.together(t, "a request that is held can be withdrawn", func(s *stage) {
		const node = "excluded-1"
		s.exclude(node, `"true"`)
		s.askFor(node, "replaceMachine")
		s.Eventually(s.listed(node)).Should(held("Excluded"))
		s.awaitRepairPass()
		s.editNode(node, func(node *corev1.Node) { delete(node.Annotations, v1alpha1.AnnotationRepair) })
		s.exclude(node, "null")
		s.Eventually(s.listed(node)).Should(BeZero())
		s.Expect(s.course(node)).To(BeEmpty())
	})

	s.together(t, "a request that has been held for an hour lapses", func(s *stage) {
		const node = "forgotten-1"
		s.exclude(node, `"true"`)
		s.askFor(node, "replaceMachine")
		s.Eventually(s.listed(node)).Should(held("Excluded"))
		// The operator writes the status too, so do this until it has taken effect.
		s.Eventually(func() (map[string]string, error) {
			if err := s.dateRequest(node, time.Now().Add(-time.Hour)); err != nil {
				return nil, err
			}
			return s.annotations(node)
		}).WithPolling(time.Second).ShouldNot(HaveKey(v1alpha1.AnnotationRepair))
		s.exclude(node, "null")
		s.Eventually(s.listed(node)).Should(BeZero())
		s.Expect(s.events(node)).To(ContainElement(And(HaveField("Reason", "RepairRequestLapsed"), says("may be an hour old"))))
		s.Expect(s.course(node)).To(BeEmpty())
	})

	s.together(t, "the record, the report and the Events have what a cloud ticket needs", func(s *stage) {
		const node = "gpu-1"
		s.Expect(s.Nodes.SetCondition(s.ctx, node, corev1.NodeCondition{Type: "Broken", Status: "True", Reason: "Xid79", Message: "GPU has fallen off the bus"})).To(Succeed())
		s.awaitCourse(node, "Running: replaceMachine=Running")
		object, err := s.node(node)
		s.Expect(err).NotTo(HaveOccurred())
		id, zone := object.Spec.ProviderID, object.Labels[corev1.LabelTopologyZone]
		s.Expect([]string{id, zone}).NotTo(ContainElement(""))

		ticket := HaveField("Spec", And(
			HaveField("ConditionReason", "Xid79"), HaveField("ConditionMessage", "GPU has fallen off the bus"),
			HaveField("ProviderID", id), HaveField("Pool", "gpu"), HaveField("Zone", zone),
		))
		s.Expect(s.repairsOf(node)).To(ConsistOf(ticket))
		s.Eventually(s.report).Should(HaveField("Repairs", ContainElement(ticket)))
		s.Eventually(s.events).WithArguments(node).Should(ContainElement(And(says("Xid79"), says("fallen off the bus"), says(id), says("pool gpu"), says("zone "+zone))))
	})
}

// dateRequest has the ShootHealth say when the node's request was first seen.
func (s *stage) dateRequest(node string, at time.Time) error {
	health, err := s.Health(s.ctx)
	if err != nil {
		return err
	}
	requests := health.Status.Remediation.Requests
	for i := range requests {
		if requests[i].Node == node {
			requests[i].Since.Time = at
		}
	}
	return land.Seed.Client.Status().Update(s.ctx, health)
}

// events returns ours on the Node.
func (s *stage) events(node string) ([]corev1.Event, error) {
	var events corev1.EventList
	err := s.API.Client.List(s.ctx, &events, client.MatchingFields{"involvedObject.kind": "Node", "involvedObject.name": node, "source": "shoot-care"})
	return events.Items, err
}

func (s *stage) askFor(node, step string) {
	s.THelper()
	s.editNode(node, func(node *corev1.Node) {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationRepair, step)
	})
}
