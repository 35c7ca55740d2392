package cause_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

const (
	noPlugin      = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:cni plugin not initialized"
	taintCritical = "node.gardener.cloud/critical-components-not-ready"
)

var everyNode = []string{"a1", "a2", "b1", "b2", "gpu1", "gpu2"}

func onEach(change func(*fixture.Shoot, string), nodes ...string) fixture.Change {
	return func(s *fixture.Shoot) {
		for _, node := range nodes {
			change(s, node)
		}
	}
}

func dead(nodes ...string) fixture.Change {
	return onEach(func(s *fixture.Shoot, node string) { s.WithDeadNode(node, 3*time.Minute) }, nodes...)
}

func agentGone(nodes ...string) fixture.Change {
	return onEach(func(s *fixture.Shoot, node string) { s.WithLeaseRenewed(fixture.AgentLease(node), time.Hour) }, nodes...)
}

func kubeletGone(nodes ...string) fixture.Change {
	return onEach(func(s *fixture.Shoot, node string) { s.WithLeaseRenewed(node, time.Hour) }, nodes...)
}

func outdated(nodes ...string) fixture.Change {
	return onEach(func(s *fixture.Shoot, node string) { s.WithNodeAnnotation(node, "checksum/cloud-config-data", "old") }, nodes...)
}

func nodeSays(of corev1.NodeConditionType, status corev1.ConditionStatus, message string, nodes ...string) fixture.Change {
	return onEach(func(s *fixture.Shoot, node string) {
		s.WithNodeCondition(node, of, status, lo.Ternary(strings.Contains(message, " "), "Failing", message), 12*time.Minute)
		conditions := fixture.Find[*corev1.Node](s, node).Status.Conditions
		conditions[len(conditions)-1].Message = message
	}, nodes...)
}

func kubeletSays(message string, nodes ...string) fixture.Change {
	return nodeSays(corev1.NodeReady, corev1.ConditionFalse, message, nodes...)
}

func noRoute(nodes ...string) fixture.Change {
	return nodeSays(corev1.NodeNetworkUnavailable, corev1.ConditionTrue, "NoRouteCreated", nodes...)
}

// nodeEvent records a Warning as a kubelet does, with the node's name as its UID.
func nodeEvent(node, reason string, age time.Duration, message string) fixture.Change {
	return func(s *fixture.Shoot) {
		s.InShoot(&corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprint(node, ".", len(s.Inside))},
			InvolvedObject: corev1.ObjectReference{Kind: "Node", Name: node, UID: types.UID(node)},
			Type:           corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: fixture.Ago(age),
		})
	}
}

// joined makes the node a new one that keeps the taint, so that its Machine stays Pending and the Worker fails.
func joined(node, taint string) fixture.Change {
	return func(s *fixture.Shoot) {
		s.WithTaint(node, taint, corev1.TaintEffectNoSchedule, 0).WithMachinePhase(node, machinev1alpha1.MachinePending).
			WithWorkerReport(gardencorev1beta1.ShootEveryNodeReady, "False")
		fixture.Find[*machinev1alpha1.Machine](s, "machine-"+node).CreationTimestamp = fixture.Ago(15 * time.Minute)
	}
}

// failingDaemonSet adds a DaemonSet with one Pod on the node, and its unhealthy ManagedResource.
func failingDaemonSet(name, node string, faults ...fixture.PodFault) fixture.Change {
	return func(s *fixture.Shoot) {
		s.InSeed(fixture.ManagedResource(name, nil, ""))
		s.WithFailingSystemComponent(name, append([]fixture.PodFault{fixture.OnNode(node), func(w *fixture.Workload) {
			set := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}}
			set.Spec.Selector, set.Status.DesiredNumberScheduled = &metav1.LabelSelector{MatchLabels: w.Pod.Labels}, 1
			w.Pod.OwnerReferences[0].Kind, w.Pod.OwnerReferences[0].Name, w.Owner = "DaemonSet", name, set
			w.Others = append(w.Others, set)
		}}, faults...)...)
		// The last object is the ReplicaSet, whose place the DaemonSet has taken.
		s.Inside = s.Inside[:len(s.Inside)-1]
		fixture.Find[*resourcesv1alpha1.ManagedResource](s, name).Status.Resources[0].Kind = "DaemonSet"
	}
}

func podRefused(w *fixture.Workload) {
	w.Record("DaemonSet", w.Owner, "FailedCreate", time.Minute, "Error creating: no PriorityClass with that name was found")
	w.Pod = nil
}

type causeCase struct {
	shoot *fixture.Shoot
	want  []string
	// says is a pattern in the first cause's message.
	says string
}

// runCauseCases also checks that each verdict stays as it is, and that a restart of the operator keeps its causes.
func runCauseCases(t *testing.T, cases map[string]causeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, status := NewWithT(t), judge(t, c.shoot)
			g.Expect(causesOf(status)).To(Equal(c.want))
			g.Expect(status.Causes[0].Message).To(MatchRegexp(c.says))
			expectExplainedOnce(g, status)
			g.Expect(judge(t, c.shoot.WithHealth(status)).Causes).To(Equal(status.Causes))

			unread, settings := c.shoot.Read(t)
			g.Expect(health.Evaluate(unread, settings, testingclock.NewFakeClock(fixture.Now)).Status.Causes).To(Equal(status.Causes), "after a restart")
		})
	}
}

func TestNodesThatFailAlikeAreOneCause(t *testing.T) {
	const pleg = "PLEG is not healthy: pleg was last seen active %s ago; threshold is 3m0s"
	runCauseCases(t, map[string]causeCase{
		"one node":  {healthy().With(dead("a1")), []string{"NodeUnhealthy a1"}, `^Node "a1" of pool "general" is unhealthy: [^.]*\.$`},
		"a pool":    {healthy().With(dead("gpu1", "gpu2")), []string{"NodeUnhealthy gpu1"}, `^2 nodes fail alike, all with zone "a" and pool "gpu": "gpu1", "gpu2"\.`},
		"a zone":    {healthy().With(dead("a1", "a2", "gpu1", "gpu2")), []string{"NodeUnhealthy a1"}, `^4 nodes fail alike, all with zone "a": .*and 1 more`},
		"the first": {healthy().With(dead("a1")).WithDeadNode("b2", time.Hour), []string{"NodeUnhealthy b2"}, `^2 nodes`},
		"an image": {
			healthy().With(dead("a1", "gpu1"), onEach(func(s *fixture.Shoot, node string) {
				fixture.Find[*corev1.Node](s, node).Status.NodeInfo.OSImage = "Garden Linux 2"
			}, "a1", "gpu1")), []string{"NodeUnhealthy a1"}, `image "Garden Linux 2"`,
		},
		"messages that differ in a duration": {
			healthy().With(kubeletSays(fmt.Sprintf(pleg, "3m5.2s"), "a1"), kubeletSays(fmt.Sprintf(pleg, "1h2m0s"), "b1")),
			[]string{"NodeUnhealthy a1"}, `^2 nodes.*PLEG is not healthy: pleg was last seen active … ago`,
		},
		"different faults": {
			healthy().With(dead("a1"), kubeletSays("container runtime is down", "b1"), nodeSays("KernelDeadlock", "True", "hung", "a2", "gpu1")),
			[]string{"NodeUnhealthy a2", "NodeUnhealthy a1", "NodeUnhealthy b1"}, `^2 nodes.*KernelDeadlock`,
		},
		"agents, and what they have not applied": {
			healthy().With(agentGone("gpu1", "gpu2"), outdated("gpu1", "gpu2")), []string{"NodeAgentUnhealthy gpu1"}, `^2 nodes.*has not applied`,
		},
		"configurations": {
			healthy().With(outdated("a1", "b1", "b2", "gpu1"), agentGone("a1")),
			[]string{"OperatingSystemConfigOutdated b1", "NodeAgentUnhealthy a1"}, `^3 nodes.*"b1", "b2", "gpu1"`,
		},
		"kubelets": {healthy().WithKubelet("a1", "v1.33.1").WithKubelet("b1", "v1.33.1"), []string{"KubeletVersionMismatch a1"}, `kubelet "v1.33.1"`},
		"units": {
			healthy().With(nodeSays("SystemdUnitsReady", "False", "x.service: stuck in activating for 6m1s", "a1"),
				nodeSays("SystemdUnitsReady", "False", "x.service: stuck in activating for 9m0s", "b1")),
			[]string{"SystemdUnitsNotReady a1"}, `^2 nodes.*x.service`,
		},
		"agents without an API server": {
			healthy().With(agentGone("a1", "a2")).WithFailingDeployment("kube-apiserver", outOfMemory), []string{"OutOfMemory kube-apiserver"}, ``,
		},
	})
}

func TestAGroupKeepsItsNameAndItsAgeWhileItGrows(t *testing.T) {
	g, before := NewWithT(t), judge(t, healthy().With(agentGone("b2")))
	before.Causes[0].Since = new(fixture.Ago(time.Hour))
	after := judge(t, healthy().With(agentGone("a1", "b2")).WithHealth(before))
	g.Expect(causesOf(after)).To(Equal([]string{"NodeAgentUnhealthy b2"}))
	g.Expect(after.Causes[0].Since).To(Equal(before.Causes[0].Since))
}

func TestAGroupCountsNodesWhoseFindingsAreOmitted(t *testing.T) {
	shoot, agents := fixture.HealthyShootOf(250), fixture.HealthyShootOf(250)
	for i := range 250 {
		shoot.With(dead(fmt.Sprint("b", i+1)))
		agents.With(agentGone(fmt.Sprint("b", i+1)))
	}
	g := NewWithT(t)
	g.Expect(judge(t, shoot).Causes).To(ConsistOf(HaveField("Message", HavePrefix(`250 nodes fail alike, all with zone "b":`))))
	g.Expect(judge(t, agents).Causes).To(ConsistOf(HaveField("Message", HavePrefix(`At least 200 nodes fail alike: `))))
}

func TestNodesAreCutOffOnlyIfMostWentSilentTogether(t *testing.T) {
	meltdown := func(s *fixture.Shoot) {
		s.WithMeltdown("kube-controller-manager").WithMeltdown("machine-controller-manager")
	}
	runCauseCases(t, map[string]causeCase{
		"all": {
			healthy().With(dead(everyNode...), meltdown).WithWorkerReport(gardencorev1beta1.ShootEveryNodeReady, "False").WithFailingSystemComponent("coredns"),
			[]string{"NodesCutOff"}, `^All 6 nodes went silent together.*load balancer`,
		},
		"most":                 {healthy().With(dead("a1", "a2", "b1", "gpu1")), []string{"NodesCutOff"}, `^4 of 6`},
		"before they are seen": {healthy().With(kubeletGone(everyNode...), agentGone(everyNode...), meltdown), []string{"NodesCutOff"}, `^All 6`},
		"and their successors": {
			healthy().With(dead(everyNode[:5]...), withoutNode("gpu2", machinev1alpha1.MachinePending, time.Hour, machinev1alpha1.LastOperation{})),
			[]string{"NodesCutOff"}, `^All 5`,
		},
		"with Events": {
			healthy().With(dead(everyNode...), nodeEvent("b1", "ConntrackFull", 4*time.Minute, "")), []string{"NodesCutOff"}, `"b1", its conntrack table is full`,
		},
		"half": {healthy().With(dead("a1", "b1", "gpu1")), []string{"NodeUnhealthy a1"}, `^3 nodes`},
		"one by one": {
			healthy().With(dead("a1", "b1")).WithDeadNode("a2", time.Hour).WithDeadNode("gpu1", 2*time.Hour), []string{"NodeUnhealthy gpu1"}, `^4 nodes`,
		},
		"only the kubelets": {
			healthy().With(nodeSays(corev1.NodeReady, corev1.ConditionUnknown, "NodeStatusUnknown", everyNode...), kubeletGone(everyNode...)),
			[]string{"NodeUnhealthy a1"}, `gardener-node-agent still reaches the API server`,
		},
		"an agent's Lease that has yet to expire": {
			healthy().WithNodeCondition("a1", corev1.NodeReady, corev1.ConditionUnknown, "NodeStatusUnknown", 10*time.Second),
			[]string{"NodeUnhealthy a1"}, `NodeStatusUnknown\.$`,
		},
		"shut down": {
			healthy().With(dead(everyNode...), onEach(func(s *fixture.Shoot, node string) {
				s.WithTaint(node, "node.cloudprovider.kubernetes.io/shutdown", corev1.TaintEffectNoSchedule, 0)
			}, everyNode...)), []string{"NodeUnhealthy a1"}, `machine is shut down`,
		},
		"fresh Leases": {
			healthy().With(meltdown), []string{"ControllersScaledDown kube-controller-manager"},
			`scaled kube-controller-manager, machine-controller-manager down.*dependency-watchdog's own`,
		},
	})
}

func TestANodesEventsSayWhyItFails(t *testing.T) {
	const route = "Could not create route 0cab855c-addb-4b92-9e6f-9e10e8430c6f 10.1.2.0/24 for node a1 after 212.5ms: the table has 50 of 50 routes"
	pressure := nodeSays(corev1.NodeDiskPressure, corev1.ConditionTrue, "KubeletHasDiskPressure", "a1")
	runCauseCases(t, map[string]causeCase{
		"a route": {
			healthy().With(joined("a1", taintCritical), noRoute("a1"), nodeEvent("a1", "FailedToCreateRoute", 0, route),
				failingDaemonSet("calico-node", "a1", crashing)),
			[]string{"NodeNetworkFailed a1"}, `no route, because the cloud does not create it: the table has 50 of 50 routes\.$`,
		},
		"a Pod on a node without a route": {
			healthy().With(noRoute("a1")).WithFailingSystemComponent("coredns", fixture.OnNode("a1"), fixture.Waiting("ContainerCreating", ""),
				fixture.PodEvent("FailedCreatePodSandBox", 0, "timeout")), []string{"NodeNetworkFailed a1"}, ``,
		},
		"a Pod on a read-only disk": {
			healthy().With(nodeSays("ReadonlyFilesystem", "True", "remounted", "a1"), failingDaemonSet("proxy", "a1", crashing)),
			[]string{"NodeUnhealthy a1"}, `ReadonlyFilesystem`,
		},
		"a crash under pressure": {
			healthy().With(pressure, failingDaemonSet("proxy", "a1", crashing)), []string{"NodePressure a1", "CrashLoop proxy"}, ``,
		},
		"a route, without Events": {healthy().With(noRoute("a1", "b1")), []string{"NodeNetworkFailed a1"}, `^2 nodes.*NoRouteCreated`},
		"a route, without its controller": {
			healthy().With(noRoute("a1")).InSeed(fixture.Deployment("cloud-controller-manager", "controlplane")).
				WithFailingDeployment("cloud-controller-manager", outOfMemory), []string{"OutOfMemory cloud-controller-manager"}, ``,
		},
		"a Pod range": {
			healthy().With(joined("a1", taintCritical), kubeletSays(noPlugin, "a1"), nodeEvent("a1", "CIDRNotAvailable", 0, ""),
				failingDaemonSet("calico-node", "a1", crashing)),
			[]string{"NodeNetworkFailed a1"}, `no free CIDR`,
		},
		"pressure": {
			healthy().With(pressure, nodeEvent("a1", "FreeDiskSpaceFailed", 0, "Attempted to free 812 bytes"),
				nodeEvent("a1", "EvictionThresholdMet", 0, "Attempting to reclaim ephemeral-storage")),
			[]string{"NodePressure a1"}, `DiskPressure.*image garbage collection .*; the kubelet evicts Pods: reclaim ephemeral-storage\.$`,
		},
		"memory, on another node of the group": {
			healthy().With(dead("a1", "a2"), nodeEvent("a2", "SystemOOM", 5*time.Minute, "victim process: java, pid: 7")),
			[]string{"NodeUnhealthy a1"}, `By the Events of "a2", the system ran out of memory \(OOM\)\.$`,
		},
		"old and routine Events": {
			healthy().With(dead("a1"), nodeEvent("a1", "SystemOOM", 30*time.Minute, ""), nodeEvent("a1", "InvalidDiskCapacity", 0, "")),
			[]string{"NodeUnhealthy a1"}, `NodeStatusUnknown\.$`,
		},
		"a file system that has shut down, and a routine start": {
			healthy().With(dead("a1"), nodeEvent("a1", "XfsHasShutdown", 0, "Node condition XfsShutdown is now: True"),
				nodeEvent("a1", "DockerStart", 0, "Starting docker.service...")),
			[]string{"NodeUnhealthy a1"}, `By its Events, the kernel reports errors of its disk or file system\.$`,
		},
		"the runtime": {
			healthy().With(kubeletSays("container runtime is down", "a1"), nodeEvent("a1", "containerd", 0, "Containerd is unhealthy for more than 1m0s, restarting it: no socket")),
			[]string{"NodeUnhealthy a1"}, `finds containerd unhealthy.*: no socket\.$`,
		},
		"a unit": {
			healthy().With(outdated("a1"), nodeEvent("a1", "SystemDUnitRestart", 0, "processed restart of unit x.service failed with error job failed")),
			[]string{"OperatingSystemConfigOutdated a1"}, `restart of unit x.service failed`,
		},
		"any other warning": {healthy().With(dead("a1"), nodeEvent("a1", "GPULost", 0, "Xid 79")), []string{"NodeUnhealthy a1"}, `warning GPULost: Xid 79`},
	})
	status := judge(t, healthy().With(dead("a1"), nodeEvent("a1", "GPULost", 0, "Xid 79")))
	NewWithT(t).Expect(status.Causes[0].Summary).To(HaveSuffix("warning GPULost."), "a warning may quote a log")
}

func TestANewNodeFollowsFromWhatItWaitsFor(t *testing.T) {
	waiting := func(changes ...fixture.Change) *fixture.Shoot {
		return healthy().With(joined("a1", taintCritical), kubeletSays(noPlugin, "a1"), failingDaemonSet("node-exporter", "a1")).With(changes...)
	}
	noImage := fixture.Waiting("ImagePullBackOff", "not found")
	runCauseCases(t, map[string]causeCase{
		"a refused plugin":  {waiting(failingDaemonSet("calico-node", "a1", podRefused)), []string{"PodsRejected calico-node"}, `PriorityClass`},
		"a crashing plugin": {waiting(failingDaemonSet("cilium", "a1", crashing)), []string{"CrashLoop cilium"}, ``},
		"the plugin's proxy": {
			waiting(failingDaemonSet("calico-node", "a1", crashing), failingDaemonSet("kube-proxy-general", "a1", noImage)),
			[]string{"ImagePullFailed kube-proxy-general"}, ``,
		},
		"no plugin fails":  {waiting(failingDaemonSet("csi-driver-node", "a1", noImage)), []string{"NodeUnhealthy a1"}, `cni plugin not initialized`},
		"on another node":  {waiting(failingDaemonSet("cilium", "b1", crashing)), []string{"NodeUnhealthy a1", "CrashLoop cilium"}, ``},
		"a node that died": {healthy().With(dead("a1"), failingDaemonSet("cilium", "a1", crashing)), []string{"NodeUnhealthy a1"}, ``},
		"a CSI driver's Pod": {
			healthy().With(joined("a1", taintCritical), failingDaemonSet("csi-driver-node", "a1", noImage)), []string{"ImagePullFailed csi-driver-node"}, ``,
		},
		"an owner's Pod": {
			healthy().With(joined("a1", taintCritical),
				nodeEvent("a1", "UnreadyNodeCriticalPods", 0, "Unready node-critical Pods found on Node: shop/z-agent-x2k9q, shop/agent-b7f4c")),
			[]string{"NodeUnhealthy a1"}, `has joined, but .*Pods are not ready: shop/agent, shop/z-agent\.$`,
		},
		"the controller that lifts the taint": {
			healthy().With(joined("a1", taintCritical)).WithFailingDeployment("gardener-resource-manager", outOfMemory),
			[]string{"OutOfMemory gardener-resource-manager"}, ``,
		},
		"the cloud's controller": {
			healthy().With(joined("a1", "node.cloudprovider.kubernetes.io/uninitialized")), []string{"NodeUnhealthy a1"}, `cloud-controller-manager has not initialized`,
		},
	})
}

func TestAnyMixOfFaultsOfNodesHasSteadyCauses(t *testing.T) {
	for seed := range uint64(300) {
		r, shoot := rand.New(rand.NewPCG(seed, 3)), healthy()
		for range 1 + r.IntN(6) {
			some, node := everyNode[r.IntN(len(everyNode)):], fixture.Pick(r, everyNode...)
			controller := fixture.Pick(r, "kube-controller-manager", "machine-controller-manager", "gardener-resource-manager", "kube-apiserver")
			shoot.With(fixture.Pick(r, dead(some...), agentGone(some...), kubeletGone(some...), outdated(some...), noRoute(node),
				kubeletSays(noPlugin, some...), joined(node, taintCritical), nodeEvent(node, "CIDRNotAvailable", 0, ""),
				nodeSays(corev1.NodeMemoryPressure, corev1.ConditionTrue, "KubeletHasInsufficientMemory", node),
				failingDaemonSet(fmt.Sprint("cilium-", r.Int()), node, fixture.Pick(r, crashing, podRefused)),
				func(s *fixture.Shoot) { s.WithMeltdown(controller) }, func(s *fixture.Shoot) { s.WithUnavailable(controller) }))
		}
		g, status := NewWithT(t), judge(t, shoot)
		expectExplainedOnce(g, status)
		g.Expect(judge(t, shoot.WithHealth(v1alpha1.ShootHealthStatus{Causes: status.Causes})).Causes).To(Equal(status.Causes), "seed %d", seed)
	}
}
