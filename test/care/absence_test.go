package care_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// hasty replaces a silent node after 5 s. A broken one has its services restarted first.
func hasty(cooldown string) string {
	return `remediation: {policies: [{name: hasty, healthyDelay: 1s, stormCooldown: ` + cooldown + `,
	  unhealthyConditions: [{type: Ready, status: Unknown, duration: 5s, startAt: replaceMachine}, {type: Broken, status: "True", duration: 2s}],
	  steps: [{restartServices: {}, timeout: 25s}, {replaceMachine: {}}]}]}`
}

func listed(t *testing.T, shoot *landscape.Shoot) func() ([]v1alpha1.NodeStatus, error) {
	return func() ([]v1alpha1.NodeStatus, error) {
		health, err := shoot.Health(t.Context())
		if health.Status.Remediation == nil {
			return nil, err
		}
		return health.Status.Remediation.Nodes, err
	}
}

// The seed goes down, and the leader with it. Meanwhile all nodes of one shoot are cut off, and five return. In another shoot the
// node of an open repair recovers, and fails anew. A third has its extension switched on with a node that has long been dead.
func TestNoMachineIsDeletedOnTimeThatWasNotSeen(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	add := func(options landscape.ShootOptions) *landscape.Shoot {
		options.ProviderConfig = hasty("1h")
		shoot, err := land.AddShoot(ctx, options)
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(shoot.Stop)
		return shoot
	}
	two := []landscape.Pool{{Name: "general", Nodes: 2}}
	cutOff, repaired := add(landscape.ShootOptions{}), add(landscape.ShootOptions{Pools: two})
	switchedOn := add(landscape.ShootOptions{ShareWith: cutOff, NoExtension: true})
	seed, kubeconfig, err := httpfault.ForCluster(land, land.Seed)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(seed.Close)
	operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Config: "syncPeriod: 2s", SeedKubeconfig: kubeconfig, LeaderElection: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(operator.Tail())
		}
		g.Expect(operator.Stop(context.Background())).To(Succeed())
	})
	setBroken := func(status corev1.ConditionStatus) {
		g.Expect(repaired.Nodes.SetCondition(ctx, "general-1", corev1.NodeCondition{Type: "Broken", Status: status, Reason: "Test"})).To(Succeed())
	}
	setFault := func(fault fleet.Fault, nodes ...string) {
		for _, node := range nodes {
			g.Expect(cutOff.Nodes.SetFault(ctx, node, fault)).To(Succeed())
		}
	}
	g.Eventually(inHealth(t, cutOff)).Should(beHealthy())
	g.Eventually(inHealth(t, repaired)).Should(beHealthy())
	setBroken(corev1.ConditionTrue)
	g.Eventually(repaired.Nodes.Restarts).WithArguments("general-1", "kubelet.service").Should(Equal(1))

	outage := seed.Add(httpfault.Rule{Match: httpfault.Any(""), Drop: true})
	five := []string{"general-2", "general-3", "general-4", "gpu-1", "gpu-2"}
	setFault(fleet.Dead, append(five, "general-1")...)
	setBroken(corev1.ConditionFalse)
	// With the 15 s for which the dead leader's Lease lasts, this is longer than a failover.
	time.Sleep(20 * time.Second)
	g.Eventually(operator.Log).Should(ContainSubstring("leader election lost"))
	setFault(fleet.None, five...)
	setBroken(corev1.ConditionTrue)
	outage.Release()
	back := time.Now()
	g.Expect(operator.Restart(ctx)).To(Succeed())
	g.Expect(switchedOn.CreateExtension(ctx)).To(Succeed())

	for _, shoot := range []*landscape.Shoot{cutOff, repaired, switchedOn} {
		g.Eventually(func(g Gomega) {
			if deleted := shoot.DeletedMachines(); len(deleted) > 0 {
				t.Errorf("in %s, %v was deleted %s after the seed's return", shoot.Name, deleted, time.Since(back))
				return
			}
			g.Expect(listed(t, shoot)()).To(ConsistOf(And(
				HaveField("Name", "general-1"), HaveField("Reason", v1alpha1.ReasonStormCooldown), HaveField("Since.Time", BeTemporally(">", back)))))
		}).Should(Succeed(), shoot.Name)
	}
	for _, shoot := range []*landscape.Shoot{cutOff, repaired} {
		g.Expect(shoot.SetProviderConfig(ctx, hasty("1s"))).To(Succeed())
		g.Eventually(shoot.DeletedMachines).Should(ConsistOf(HaveField("Node", "general-1")), "once the cooldown has passed")
	}

	// The other tests' operators must not find these shoots.
	for _, shoot := range []*landscape.Shoot{switchedOn, cutOff, repaired} {
		g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	}
	for _, shoot := range []*landscape.Shoot{switchedOn, cutOff, repaired} {
		g.Eventually(func() error { _, err := shoot.Extension(ctx); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	}
}
