package remediation_test

import (
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// eager replaces a silent node at once. It has no cooldown that could hold a node in the place of the guard under test.
const eager = "{name: eager, healthyDelay: 1s, stormCooldown: 0s, unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}], steps: [" + replace + "]}"

var general = []string{"general-1", "general-2", "general-3", "general-4"}

// loseFiveOfSix pauses meanwhile, because the nodes are not marked at the same instant.
func (s *stage) loseFiveOfSix() {
	s.THelper()
	s.pause(`["until all are marked"]`)
	s.Eventually(s.status).Should(HaveField("Phase", v1alpha1.PhasePaused))
	s.setFault(fleet.Dead, general...)
	s.setFault(fleet.Dead, "gpu-1")
	for _, node := range general {
		s.Eventually(s.node).WithArguments(node).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "NodeStatusUnknown"))))
	}
	s.Eventually(s.listed("gpu-1")).Should(held("Paused"))
	s.pause("null")
	s.Eventually(s.listed("gpu-1")).Should(held("MinHealthy"))
}

func TestAMassFailureHoldsWhileTheReplacementsDoNotJoin(t *testing.T) {
	t.Parallel()
	s := newStage(t, landscape.ShootOptions{Full: true, GracePeriod: 15 * time.Second, ProviderConfig: careConfig(eager)})
	s.SetBootDelay(time.Hour)
	s.loseFiveOfSix()

	// MCM does this by itself after its health timeout, one Machine of a MachineDeployment at a time.
	for _, node := range general {
		machine, err := s.MachineOf(s.ctx, node)
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(land.Seed.Client.Delete(s.ctx, machine)).To(Succeed())
	}
	for _, node := range general {
		s.Eventually(func() error { _, err := s.node(node); return err }).Should(gone())
	}
	s.Eventually(s.status).Should(HaveField("Nodes", ConsistOf(And(HaveField("Name", "gpu-1"), held("MinHealthy"), says("1 of the 6 nodes")))))
	s.Expect(s.interventions()).To(BeEmpty())
}

func TestDisablingOnePoolLiftsNoHoldOnAnother(t *testing.T) {
	t.Parallel()
	const spared = "{name: spared, mode: Disabled, nodeSelector: {matchLabels: {worker.gardener.cloud/pool: general}}}"
	s := newStage(t, landscape.ShootOptions{ProviderConfig: careConfig(spared, eager)})
	s.loseFiveOfSix()
	s.Expect(s.listed("gpu-1")()).To(says("1 of 6 nodes are healthy"))
	s.Expect(s.interventions()).To(BeEmpty())
}

// outcome waits until the node is held or has a repair, and returns what the ShootHealth then says of it.
func (s *stage) outcome(node string) (status v1alpha1.NodeStatus) {
	s.THelper()
	s.Eventually(func() (_ v1alpha1.NodeState, err error) {
		status, err = s.listed(node)()
		return status.State, err
	}).Should(BeElementOf(v1alpha1.NodeHeld, v1alpha1.NodeRemediating))
	return status
}

func TestAnOwnersLimitDoesNotLiftTheirPoolsTimeout(t *testing.T) {
	t.Parallel()
	const node = "web-1"
	s := newStage(t, landscape.ShootOptions{
		Pools: singles("web"), ProviderConfig: careConfig("{name: slower, maxConcurrent: 1, steps: [" + replace + "]}"),
		Customize: func(object client.Object) {
			if shoot, is := object.(*gardencorev1beta1.Shoot); is {
				shoot.Spec.Provider.Workers[0].MachineControllerManagerSettings = &gardencorev1beta1.MachineControllerManagerSettings{
					MachineHealthTimeout: &metav1.Duration{Duration: 2 * time.Hour},
				}
			}
		},
	})
	s.breakNode(node)
	s.Expect(s.outcome(node)).To(held("HealthTimeout"))
	s.Expect(deletions(s.path("machines"))).To(BeEmpty())

	s.Expect(s.SetProviderConfig(s.ctx, careConfig(policy("web", replace)))).To(Succeed())
	s.awaitCourse(node, "Running: replaceMachine=Running")
}

// The operator's policy would restart the node at once.
func TestAMisspeltSelectorKeyRepairsNothing(t *testing.T) {
	t.Parallel()
	const node = "db-1"
	s := newStage(t, landscape.ShootOptions{
		Pools: singles("db"), ProviderConfig: careConfig("{name: keep, mode: Disabled, nodeSelector: {matchLabels: {worker.gardner.cloud/pool: db}}}"),
	})
	s.breakNode(node)
	s.Expect(s.outcome(node)).To(And(held("InvalidConfiguration"), says(`did you mean "worker.gardener.cloud/pool"?`)))
	s.Expect(s.interventions()).To(BeEmpty())
}

// gardenlet copies a Shoot's configuration to the seed only when it reconciles, which may be in the next maintenance window.
func TestRestartOnlyInTheGardenBindsAtOnce(t *testing.T) {
	t.Parallel()
	const node = "web-1"
	bold := careConfig(policy("web", timeout(restart, time.Second), replace))
	s := newStage(t, landscape.ShootOptions{Pools: singles("web"), ProviderConfig: bold})
	configureInGarden := func(config string) {
		s.Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			shoot, err := s.Get(s.ctx)
			s.Expect(err).NotTo(HaveOccurred())
			s.Expect(yaml.Unmarshal([]byte(config), shoot.Spec.Extensions[0].ProviderConfig)).To(Succeed())
			return land.Garden.Client.Update(s.ctx, shoot)
		})).To(Succeed())
	}

	configureInGarden(careConfig(policy("web", timeout(restart, time.Second))))
	s.breakNode(node)
	s.awaitCourse(node, "Running: restartServices=TimedOut replaceMachine=Pending")
	s.Eventually(s.listed(node)).Should(held("ConfigurationPending"))
	s.awaitRepairPass()
	s.Expect(seed.Requests(httpfault.Writes(s.path("machines")))).To(BeEmpty())

	configureInGarden(bold)
	s.awaitCourse(node, "Running: restartServices=TimedOut replaceMachine=Running")
}

func TestHourlyCountsSurviveARenamedPolicy(t *testing.T) {
	t.Parallel()
	oncePerHour := func(name string) string {
		return careConfig(strings.NewReplacer("name: web,", "name: "+name+",", ownLimits, "maxPerHour: 1").Replace(policy("web", restart)))
	}
	s := newStage(t, landscape.ShootOptions{Pools: []landscape.Pool{{Name: "web", Nodes: 3}}, ProviderConfig: oncePerHour("before")})
	s.breakNode("web-1")
	s.awaitCourse("web-1", "Running: restartServices=Running")
	s.mendNode("web-1")
	s.awaitCourse("web-1", "Succeeded: restartServices=Succeeded")
	s.breakNode("web-2")
	s.Eventually(s.listed("web-2")).Should(And(held("RateLimited"), HaveField("Policy", "before")))

	s.Expect(s.SetProviderConfig(s.ctx, oncePerHour("after"))).To(Succeed())
	s.Eventually(s.listed("web-2")).Should(And(held("RateLimited"), HaveField("Policy", "after")))
	s.awaitRepairPass()
	s.Expect(s.course("web-2")).To(BeEmpty())
}
