package landscape_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const restartAnnotation = "worker.gardener.cloud/restart-systemd-services"

func node(t *testing.T, shoot *landscape.Shoot, name string) func() (*corev1.Node, error) {
	return func() (*corev1.Node, error) {
		node := &corev1.Node{}
		return node, shoot.API.Client.Get(t.Context(), client.ObjectKey{Name: name}, node)
	}
}

func haveCondition(kind corev1.NodeConditionType, status corev1.ConditionStatus) OmegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", kind), HaveField("Status", status))))
}

func beReady() OmegaMatcher {
	return And(haveCondition(corev1.NodeReady, corev1.ConditionTrue), HaveField("Spec.Taints", BeEmpty()))
}

func beUnreachable() OmegaMatcher {
	return And(haveCondition(corev1.NodeReady, corev1.ConditionUnknown), HaveField("Spec.Taints", ContainElement(HaveField("Key", corev1.TaintNodeUnreachable))))
}

func annotate(t *testing.T, shoot *landscape.Shoot, name, key, value string) error {
	node := &corev1.Node{}
	node.Name = name
	return shoot.API.Client.Patch(t.Context(), node, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"`+key+`":"`+value+`"}}}`)))
}

func TestAFullShootMarksRestartsAndReplacesNodes(t *testing.T) {
	t.Parallel()
	g, ctx := newGomega(t), t.Context()
	shoot := addShoot(t, landscape.ShootOptions{Full: true})
	g.Eventually(verdict(t, shoot)).Should(allTrue(5))

	faults := map[string]fleet.Fault{"general-1": fleet.Dead, "general-3": fleet.Stuck, "gpu-1": fleet.Wedged}
	for name, fault := range faults {
		g.Expect(shoot.Nodes.SetFault(ctx, name, fault)).To(Succeed())
	}
	for name := range faults {
		g.Eventually(node(t, shoot, name)).Should(beUnreachable())
		g.Expect(annotate(t, shoot, name, restartAnnotation, "kubelet,containerd")).To(Succeed())
	}
	g.Eventually(verdict(t, shoot)).Should(ContainElement("EveryNodeReady=False NodeUnhealthy"))

	t.Log("A live agent consumes the restart annotation, and that cures only the stuck kubelet.")
	for _, name := range []string{"general-3", "gpu-1"} {
		g.Eventually(node(t, shoot, name)).ShouldNot(HaveField("Annotations", HaveKey(restartAnnotation)))
		g.Expect(shoot.Nodes.Restarts(name, "kubelet.service")).To(Equal(1))
	}
	g.Eventually(node(t, shoot, "general-3")).Should(beReady())
	g.Expect(node(t, shoot, "gpu-1")()).To(beUnreachable())
	g.Expect(node(t, shoot, "general-1")()).To(HaveField("Annotations", HaveKey(restartAnnotation)))
	g.Expect(shoot.Nodes.Restarts("general-1", "kubelet.service")).To(BeZero())
	g.Expect(shoot.DeletedMachines()).To(BeEmpty())

	t.Log("MCM replaces a deleted Machine in its zone.")
	machine, err := shoot.MachineOf(ctx, "general-1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(land.Seed.Client.Delete(ctx, machine)).To(Succeed())
	g.Expect(shoot.Nodes.SetFault(ctx, "gpu-1", fleet.None)).To(Succeed())
	g.Eventually(node(t, shoot, "general-5")).Should(And(beReady(), HaveField("Labels", HaveKeyWithValue(corev1.LabelTopologyZone, "eu-west-1a"))))
	g.Eventually(func() error { _, err := shoot.MachineOf(ctx, "general-1"); return err }).Should(MatchError(ContainSubstring("0 Machines")))
	g.Expect(shoot.WaitForMachines(ctx)).To(Succeed())
	g.Eventually(verdict(t, shoot)).Should(allTrue(5))
	g.Expect(shoot.DeletedMachines()).To(Equal([]landscape.DeletedMachine{{Name: machine.Name, UID: machine.UID, Node: "general-1"}}))
}

func TestTheNodeAgentRenewsItsLeaseAndRestartsAStuckKubelet(t *testing.T) {
	t.Parallel()
	g, ctx := newGomega(t), t.Context()
	shoot := addShoot(t, landscape.ShootOptions{
		Pools: []landscape.Pool{{Name: "general", Nodes: 3}}, LeaseDuration: 4 * time.Second, AgentRestartsAfter: 2 * time.Second,
	})
	g.Eventually(func() ([]metav1.OwnerReference, error) {
		lease, err := shoot.API.Clientset.CoordinationV1().Leases(metav1.NamespaceSystem).Get(ctx, "gardener-node-agent-general-1", metav1.GetOptions{})
		return lease.OwnerReferences, err
	}).Should(ConsistOf(HaveField("Name", "general-1")), "Gardener's controller makes the Node the owner")

	g.Expect(shoot.Nodes.SetFault(ctx, "general-2", fleet.Dead)).To(Succeed())
	g.Expect(shoot.Nodes.SetFault(ctx, "general-1", fleet.Stuck)).To(Succeed())
	g.Eventually(shoot.Nodes.Restarts).WithArguments("general-1", "kubelet.service").Should(Equal(1))
	g.Eventually(node(t, shoot, "general-1")).Should(beReady())
	for _, name := range []string{"general-2", "general-3"} {
		g.Expect(shoot.Nodes.Restarts(name, "kubelet.service")).To(BeZero(), name)
	}
}

func testLightNodes(t *testing.T, shoot *landscape.Shoot) {
	g, ctx := newGomega(t), t.Context()

	g.Expect(annotate(t, shoot, "general-1", fleet.FaultAnnotation, "dead")).To(Succeed())
	g.Eventually(node(t, shoot, "general-1")).Should(And(beUnreachable(), Not(HaveField("Annotations", HaveKey(fleet.FaultAnnotation)))))
	g.Expect(shoot.Nodes.SetFault(ctx, "general-1", fleet.None)).To(Succeed())
	g.Expect(node(t, shoot, "general-1")()).To(beReady())

	g.Expect(shoot.Nodes.SetCondition(ctx, "gpu-1", corev1.NodeCondition{Type: "GpuFault", Status: corev1.ConditionTrue})).To(Succeed())
	old, err := node(t, shoot, "gpu-1")()
	g.Expect(old, err).To(And(beReady(), haveCondition("GpuFault", corev1.ConditionTrue)))
	g.Expect(shoot.Nodes.Reregister(ctx, "gpu-1")).To(Succeed())
	g.Expect(node(t, shoot, "gpu-1")()).To(And(beReady(), Not(HaveField("UID", old.UID)), Not(haveCondition("GpuFault", corev1.ConditionTrue))))

	g.Expect(shoot.Nodes.SetFault(ctx, "nobody", fleet.Dead)).To(MatchError(ContainSubstring(`"nobody"`)))
	g.Expect(shoot.Nodes.SetFault(ctx, "gpu-1", "sleepy")).To(MatchError(ContainSubstring(`"sleepy"`)))
}
