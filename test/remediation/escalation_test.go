package remediation_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// Here kube-controller-manager marks the nodes, the node agent restarts the kubelet and MCM replaces the Machine.
func TestSilentNodes(t *testing.T) {
	t.Parallel()
	const (
		silent = "{type: Ready, status: Unknown, duration: 2s}"
		// Nodes that fall silent together are marked some seconds apart.
		silentForAWhile = "{type: Ready, status: Unknown, duration: 12s}"
	)
	s := newStage(t, landscape.ShootOptions{
		Full: true, GracePeriod: 20 * time.Second, LeaseDuration: 5 * time.Minute,
		// The spare nodes keep the shoot as a whole above its floor.
		Pools: append(singles("stuck", "wedged"), landscape.Pool{Name: "storm", Nodes: 4}, landscape.Pool{Name: "spare", Nodes: 4}),
		ProviderConfig: careConfig(
			policyFor("stuck", silent, restart, replace),
			policyFor("wedged", silent, timeout(restart, 5*time.Second), replace),
			strings.Replace(policyFor("storm", silentForAWhile, replace), "stormCooldown: 0s", "stormCooldown: 1h", 1),
		),
	})

	s.together(t, "a restart cures a stuck kubelet", func(s *stage) {
		machine := s.machinePath("stuck-1")
		s.Expect(s.Nodes.SetFault(s.ctx, "stuck-1", fleet.Stuck)).To(Succeed())
		s.awaitCourse("stuck-1", "Succeeded: restartServices=Succeeded")

		s.Expect(s.restarts("stuck-1")).To(BeNumerically(">=", 1))
		s.Expect(s.Nodes.Restarts("stuck-1", "containerd.service")).To(BeNumerically(">=", 1))
		s.Expect(s.annotations("stuck-1")).NotTo(Or(HaveKey(restartAnnotation), HaveKey(v1alpha1.AnnotationRemediation)))
		s.Expect(seed.Requests(httpfault.Writes(machine))).To(BeEmpty())
		s.Eventually(s.listed("stuck-1")).Should(BeZero())
		s.awaitEvents("stuck-1", "RepairStepStarted", "RepairSucceeded")
	})

	s.together(t, "the Machine is replaced when the restart does not help", func(s *stage) {
		machine := s.machinePath("wedged-1")
		s.Expect(s.Nodes.SetFault(s.ctx, "wedged-1", fleet.Wedged)).To(Succeed())
		s.awaitCourse("wedged-1", "Succeeded: restartServices=TimedOut replaceMachine=Succeeded")

		s.Expect(s.restarts("wedged-1")).To(BeNumerically(">=", 1))
		s.Expect(deletions(machine)).To(HaveLen(1))
		s.Expect(s.MachineOf(s.ctx, "wedged-2")).To(HaveField("Status.CurrentStatus.Phase", BeEquivalentTo("Running")))
		s.awaitEvents("wedged-1", "RepairStepStarted", "RepairStepTimedOut", "RepairStepStarted", "RepairSucceeded")
	})

	s.together(t, "nothing is deleted when half the nodes go silent, nor when they return", func(s *stage) {
		half := []string{"storm-1", "storm-2"}
		for _, node := range half {
			s.Expect(s.Nodes.SetFault(s.ctx, node, fleet.Dead)).To(Succeed())
		}
		for _, node := range half {
			s.Eventually(s.listed(node)).Should(And(held("MinHealthy"), says("2 of 4 nodes are healthy"), says("MCM may replace it from")))
		}
		s.awaitRepairPass()

		s.Expect(s.Nodes.SetFault(s.ctx, "storm-1", fleet.None)).To(Succeed())
		s.Eventually(s.listed("storm-2")).Should(held("StormCooldown"))
		s.awaitRepairPass()
		s.Expect(s.Nodes.SetFault(s.ctx, "storm-2", fleet.None)).To(Succeed())
		for _, node := range half {
			s.Eventually(s.listed(node)).Should(BeZero())
			s.Expect(s.course(node)).To(BeEmpty())
		}
		s.Expect(seed.Requests(httpfault.Writes(s.path("machines/.*-storm-")))).To(BeEmpty())
		s.Expect(s.DeletedMachines()).NotTo(ContainElement(HaveField("Node", HavePrefix("storm-"))))
	})
}
