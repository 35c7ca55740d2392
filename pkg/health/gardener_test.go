package health_test

import (
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestPrometheusIsFoundByItsOwnLabels(t *testing.T) {
	labelled := func(labels map[string]string) *fixture.Shoot {
		return healthy().With(fixture.Edit("prometheus", func(s *appsv1.StatefulSet) { s.Labels, s.Status.ReadyReplicas = labels, 0 }))
	}
	verdicts{
		"Prometheus":          {labelled(map[string]string{"app": "prometheus", "role": "monitoring", "name": "shoot"}), "Observability False StatefulSetUnhealthy: prometheus"},
		"another StatefulSet": {labelled(map[string]string{"role": "main"}), ""},
	}.run(t)
}

func TestFailuresThatOnlyGardenletChecks(t *testing.T) {
	onShoot := func(of gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus, reason string) *fixture.Shoot {
		return healthy().With(fixture.Edit("web", func(s *gardencorev1beta1.Shoot) {
			s.Status.Conditions = []gardencorev1beta1.Condition{condition(of, status, reason, time.Hour)}
		}))
	}
	const system = "SystemComponentsHealthy"
	verdicts{
		"the tunnel":       {onShoot(system, "False", "TunnelConnectionBroken"), "System False TunnelConnectionBroken"},
		"no tunnel":        {onShoot(system, "Progressing", "NoTunnelDeployed"), "System Progressing NoTunnelDeployed"},
		"Prometheus rules": {onShoot("ObservabilityComponentsHealthy", "False", "PrometheusHealthCheckDown"), "Observability False PrometheusHealthCheckDown"},
		"no second threshold": {
			onShoot(system, "False", "TunnelConnectionBroken").WithPrevious(condition(system, "True", "Fine", time.Hour)), "System False TunnelConnectionBroken"},
		"after our own findings": {
			onShoot(system, "False", "TunnelConnectionBroken").WithResourceCondition("coredns", condition("ResourcesHealthy", "False", "Broken", 0)),
			"System False Broken: coredns, TunnelConnectionBroken"},
		"not what we check too": {onShoot(system, "False", "DeploymentUnhealthy"), ""},
		"not our own report":    {onShoot(system, "False", "ExtensionUnhealthyReport"), ""},
		"not from the Cluster resource": {healthy().With(func(s *fixture.Shoot) {
			s.Garden, s.InCluster.Status.Conditions = nil, []gardencorev1beta1.Condition{condition(system, "False", "TunnelConnectionBroken", time.Hour)}
		}), ""},
	}.run(t)
}

func TestAFailedHibernationOrWakeUpIsNotGreen(t *testing.T) {
	toSleep := func(state gardencorev1beta1.LastOperationState) *fixture.Shoot {
		return healthy().WithHibernation().WithOperation("Reconcile", state, time.Hour).WithScaledToZero("kube-scheduler")
	}
	asleep := func(s *gardencorev1beta1.Shoot) { s.Status.IsHibernated = true }
	failed := func(controlPlane string) string {
		const unknown = " Unknown ConditionNotChecked: web"
		return "API" + unknown + "; ControlPlane False " + controlPlane + "; Observability" + unknown + "; System" + unknown + "; Nodes" + unknown
	}
	verdicts{
		"going to sleep":      {toSleep("Processing").WithUnavailable("kube-apiserver"), ""},
		"with an error":       {toSleep("Error"), "ControlPlane Progressing HibernationFailed: web"},
		"given up":            {toSleep("Failed").WithUnavailable("machine-controller-manager"), failed("HibernationFailed: web, DeploymentUnhealthy machine-controller-manager")},
		"a wake-up":           {healthy().WithShoot(asleep).WithOperation("Reconcile", "Failed", time.Hour).WithFailingBackup(), failed("WakeUpFailed: web, EtcdUnhealthy etcd-main")},
		"asleep all the same": {toSleep("Failed").WithShoot(asleep), ""},
	}.run(t)
}

func TestPreservedMachines(t *testing.T) {
	failing := func(reason, message string) *fixture.Shoot {
		c := condition("ResourcesHealthy", "False", reason, 0)
		c.Message = `DaemonSet "kube-system/kube-proxy" is unhealthy: ` + message
		return preservedWithDaemonSet().WithResourceCondition("kube-proxy", c)
	}
	const notExcused = "System False DaemonSetUnhealthy: kube-proxy"
	verdicts{
		"its own Pod is excused": {failing("DaemonSetUnhealthy", "too many unavailable pods found (1/6)"), ""},
		"a second Pod is not":    {failing("DaemonSetUnhealthy", "too many unavailable pods found (2/6)"), notExcused},
		"unless a rollout allows it": {
			failing("DaemonSetUnhealthy", "too many unavailable pods found (2/6, only max. 1 unavailable pods allowed)"), ""},
		"nor is a Deployment beside the DaemonSet": {failing("DeploymentUnhealthy", ""), "System False DeploymentUnhealthy: kube-proxy"},
		"nor anything without a preserved Machine": {
			healthy().WithResourceCondition("kube-proxy", condition("ResourcesHealthy", "False", "DaemonSetUnhealthy", 0)), notExcused},
		"a real fault gives the reason": {
			healthy().WithDeadNode("a1", time.Hour).WithPreserved("a1").WithLeaseRenewed(fixture.AgentLease("b1"), time.Hour), "Nodes False NodeAgentUnhealthy: b1, NodeUnhealthy a1"},
	}.run(t)
}

func TestNodeConditionsForWhichMCMReplacesAMachine(t *testing.T) {
	inPool := func(s *gardencorev1beta1.Shoot) {
		s.Spec.Provider.Workers[0].MachineControllerManagerSettings = &gardencorev1beta1.MachineControllerManagerSettings{NodeConditions: []string{"GpuFault"}}
	}
	onMachine := fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) {
		m.Spec.MachineConfiguration = &machinev1alpha1.MachineConfiguration{NodeConditions: new("Rust,GpuFault")}
	})
	readOnly := func() *fixture.Shoot {
		return healthy().WithNodeCondition("a1", "ReadonlyFilesystem", "True", "Broken", 0)
	}
	gpuFault := func() *fixture.Shoot { return healthy().WithNodeCondition("a1", "GpuFault", "True", "Xid", 0) }
	const fails = "Nodes False NodeUnhealthy: a1"
	verdicts{
		"one of its defaults":           {readOnly(), fails},
		"Unknown counts too":            {healthy().WithNodeCondition("a1", "KernelDeadlock", "Unknown", "Silent", 0), fails},
		"False does not":                {healthy().WithNodeCondition("a1", "KernelDeadlock", "False", "Fine", 0), ""},
		"one that the pool names":       {gpuFault().WithShoot(inPool), fails},
		"one that the Machine names":    {gpuFault().With(onMachine), fails},
		"the pool's replace the others": {readOnly().WithShoot(inPool), ""},
		"a node that is not MCM's":      {readOnly().WithUnmanaged("a1").WithReplicas("general-a", 1), ""},
	}.run(t)
}

func TestASelfHostedShootFailsNothing(t *testing.T) {
	g := NewWithT(t)
	status := judge(t, healthy().WithScaledToZero("kube-apiserver").WithDeadNode("a1", time.Hour).WithShoot(func(s *gardencorev1beta1.Shoot) {
		s.Spec.Provider.Workers[0].ControlPlane = &gardencorev1beta1.WorkerControlPlane{}
	})).Status
	g.Expect(status.Conditions).To(HaveEach(And(HaveField("Status", BeEquivalentTo("True")), HaveField("Message", ContainSubstring("self-hosted")))))
	g.Expect(status.Findings).To(BeEmpty())
	g.Expect(status.Remediation.Nodes).To(BeEmpty())
}

func TestFindingsAreInPlainText(t *testing.T) {
	deployment := func(status appsv1.DeploymentStatus) *fixture.Shoot {
		return healthy().With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) { d.Spec.Replicas, d.Status = new(int32(3)), status }))
	}
	type conditions = []appsv1.DeploymentCondition
	available, unavailable := appsv1.DeploymentCondition{Type: "Available", Status: "True"}, appsv1.DeploymentCondition{Type: "Available", Status: "False"}
	quoted := condition("ResourcesHealthy", "False", "DeploymentUnhealthy", 0)
	quoted.Message = `Deployment "kube-system/coredns" is unhealthy: condition "Available" has invalid status False (expected True) due to MinimumReplicasUnavailable: Deployment does not have minimum availability.`
	const apiServer, year = `Deployment "kube-apiserver" is unhealthy: `, 365 * 24 * time.Hour

	for want, shoot := range map[string]*fixture.Shoot{
		apiServer + "Available=False: no replica is ready.":      deployment(appsv1.DeploymentStatus{Conditions: conditions{unavailable}}),
		apiServer + "Available=False: 1 of 3 replicas is ready.": deployment(appsv1.DeploymentStatus{ReadyReplicas: 1, Conditions: conditions{unavailable}}),
		apiServer + "Progressing=False: ProgressDeadlineExceeded.": deployment(appsv1.DeploymentStatus{
			Conditions: conditions{available, {Type: "Progressing", Status: "False", Reason: "ProgressDeadlineExceeded"}}}),
		apiServer + "ReplicaFailure=True: its Pods cannot be created or deleted.": deployment(appsv1.DeploymentStatus{
			Conditions: conditions{available, {Type: "ReplicaFailure", Status: "True", Message: `pods "kube-apiserver-x7k2q" is forbidden`}}}),
		apiServer + "it has changed, and its controller has not caught up.": healthy().With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) { d.Generation++ })),

		`StatefulSet "prometheus" is unhealthy: no replica is ready.`: healthy().With(fixture.Edit("prometheus", func(s *appsv1.StatefulSet) { s.Status.ReadyReplicas = 0 })),
		`Etcd "etcd-main" is unhealthy: it is not ready.`:             healthy().With(fixture.Edit("etcd-main", func(e *druidcorev1alpha1.Etcd) { e.Status.Ready = nil })),
		`Etcd "etcd-main" is unhealthy: BackupReady=False: No bucket.`: healthy().With(fixture.Edit("etcd-main", func(e *druidcorev1alpha1.Etcd) {
			e.Status.Conditions = []druidcorev1alpha1.Condition{{Type: "BackupReady", Status: "False", Message: "No bucket."}}
		})),
		`Node "a1" of pool "general" is unhealthy: Ready=False: KubeletNotReady.`: healthy().WithStuckNode("a1", 0),
		`ManagedResource "coredns" is unhealthy: Deployment "kube-system/coredns" is unhealthy: Available=False: Deployment does not have minimum availability.`: healthy().
			WithResourceCondition("coredns", quoted),

		`Node "a1" has a gardener-node-agent whose Lease is dated in the future and was not seen to be renewed. Check the node's clock.`: healthy().
			WithLeaseRenewed(fixture.AgentLease("a1"), -year),
		"2 of 6 kubelet Leases have expired. If more do, dependency-watchdog scales controllers down. " +
			"That includes 1 dated in the future and not seen to be renewed: check the nodes' clocks.": healthy().WithLeaseRenewed("a1", -year).WithLeaseRenewed("a2", time.Hour),
		`Worker "web" has a health report that may be outdated: its extension's heartbeat is dated in the future. Check the clock of the seed's nodes.`: healthy().
			WithLeaseRenewed(seed.HeartbeatLease, -year),
	} {
		NewWithT(t).Expect(judge(t, shoot).Status.Findings).To(ContainElement(HaveField("Message", want)))
	}
}

func TestWhatCouldNotBeReadFromTheShootHasTheKindShoot(t *testing.T) {
	findings := judge(t, seeing(func(s *snapshot.Snapshot) { s.Inside, s.Etcds.Err = snapshot.Unread(errDown), errDown })).Status.Findings
	var got []string
	for _, finding := range findings {
		got = append(got, string(finding.Condition)+" "+finding.Kind)
	}
	NewWithT(t).Expect(got).To(HaveExactElements("APIServerAvailable Shoot", "ControlPlaneHealthy ", "EveryNodeReady Shoot"))
}
