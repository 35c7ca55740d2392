package health_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// verdicts maps a behaviour to its shoot, and to each condition that is not True as "Type Status Reason: finding, ...".
type verdicts map[string]struct {
	shoot *fixture.Shoot
	want  string
}

var shortNames = strings.NewReplacer("ComponentsHealthy", "", "ControlPlaneHealthy", "ControlPlane", "EveryNodeReady", "Nodes", "APIServerAvailable", "API")

func (cases verdicts) run(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			status := judge(t, tc.shoot).Status
			var got []string
			for _, c := range status.Conditions {
				var findings []string
				for _, f := range status.Findings {
					if f.Condition == c.Type {
						findings = append(findings, strings.TrimSpace(strings.TrimPrefix(f.Reason+" ", c.Reason+" ")+f.Name))
					}
				}
				if c.Status != "True" || len(findings) > 0 {
					got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", shortNames.Replace(string(c.Type)), c.Status, c.Reason, strings.Join(findings, ", ")), ": "))
				}
			}
			NewWithT(t).Expect(strings.Join(got, "; ")).To(Equal(tc.want))
		})
	}
}

var (
	noDeployment = fixture.Delete[*appsv1.Deployment]
	noNode       = fixture.Delete[*corev1.Node]
	condition    = fixture.Condition
)

func seeing(edit func(*snapshot.Snapshot)) *fixture.Shoot { return healthy().WithSnapshot(edit) }

func TestAHealthyShoot(t *testing.T) {
	var got []string
	for _, c := range judge(t, healthy()).Status.Conditions {
		got = append(got, fmt.Sprintf("%s %s %s", c.Type, c.Status, c.Reason))
	}
	g := NewWithT(t)
	g.Expect(got).To(HaveExactElements("APIServerAvailable True HealthzRequestSucceeded", "ControlPlaneHealthy True ControlPlaneRunning",
		"ObservabilityComponentsHealthy True ObservabilityComponentsRunning", "SystemComponentsHealthy True SystemComponentsRunning",
		"EveryNodeReady True EveryNodeReady", "NodeRemediationHealthy True NoRepairNeeded"))
	g.Expect(judge(t, healthy().WithoutWorkers()).Status.Conditions).To(HaveLen(4))
}

func TestControlPlane(t *testing.T) {
	noWatchdog := fixture.Edit("seed", func(s *gardencorev1beta1.Seed) {
		s.Spec.Settings = &gardencorev1beta1.SeedSettings{DependencyWatchdog: &gardencorev1beta1.SeedSettingDependencyWatchdog{Prober: &gardencorev1beta1.SeedSettingDependencyWatchdogProber{}}}
	})
	verdicts{
		"healthz fails":         {seeing(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.Failure = "refused" }), "API False HealthzRequestFailed"},
		"healthz is not 200":    {seeing(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.StatusCode = 204 }), "API False HealthzRequestError"},
		"an Etcd is missing":    {healthy().With(fixture.Delete[*druidcorev1alpha1.Etcd]("etcd-events")), "ControlPlane False EtcdMissing: etcd-events"},
		"an Etcd is not ready":  {healthy().With(fixture.Edit("etcd-main", func(e *druidcorev1alpha1.Etcd) { e.Status.Ready = nil })), "ControlPlane False EtcdUnhealthy: etcd-main"},
		"Deployments are gone":  {healthy().With(noDeployment("vpa-updater", "cluster-autoscaler")), "ControlPlane False DeploymentMissing: cluster-autoscaler, vpa-updater"},
		"an optional one fails": {healthy().InSeed(fixture.Deployment("csi", "controlplane")).WithUnavailable("csi"), "ControlPlane False DeploymentUnhealthy: csi"},
		"one without the role":  {healthy().InSeed(fixture.Deployment("debug", "")).WithUnavailable("debug"), ""},
		"required and at zero":  {healthy().WithScaledToZero("kube-scheduler"), "ControlPlane False DeploymentUnhealthy: kube-scheduler"},
		"optional and at zero":  {healthy().InSeed(fixture.Deployment("csi", "controlplane")).WithScaledToZero("csi"), ""},
		"meltdown protection":   {healthy().WithMeltdown("kube-controller-manager"), "ControlPlane False ControllersScaledDown: kube-controller-manager"},
		"but no watchdog":       {healthy().WithMeltdown("cluster-autoscaler").With(noWatchdog), "ControlPlane False DeploymentUnhealthy: cluster-autoscaler"},
		"no autoscalers wanted": {healthy().With(noDeployment("vpa-updater", "cluster-autoscaler")).WithShoot(func(s *gardencorev1beta1.Shoot) {
			s.Spec.Kubernetes.VerticalPodAutoscaler, s.Spec.Provider.Workers[0].Maximum = nil, 2
		}), ""},
		"no workers": {healthy().WithoutWorkers().With(noDeployment("kube-scheduler", "machine-controller-manager", "kube-state-metrics")), ""},
		"every cause, by row, reason and name": {
			healthy().WithResourceCondition("scheduler", condition("ResourcesHealthy", "False", "Broken", 0)).WithUnavailable("vpa-updater").
				WithUnavailable("kube-apiserver").With(noDeployment("vpa-recommender")).WithFailingBackup(),
			"ControlPlane False EtcdUnhealthy: etcd-main, DeploymentMissing vpa-recommender, DeploymentUnhealthy kube-apiserver, DeploymentUnhealthy vpa-updater, Broken scheduler"},
	}.run(t)
}

func TestObservability(t *testing.T) {
	verdicts{
		"kube-state-metrics":     {healthy().With(noDeployment("kube-state-metrics")), "Observability False DeploymentMissing: kube-state-metrics"},
		"monitoring is off":      {healthy().With(noDeployment("kube-state-metrics")).WithOperatorConfig("monitoring: {enabled: false}"), ""},
		"a StatefulSet fails":    {healthy().With(fixture.Edit("prometheus", func(s *appsv1.StatefulSet) { s.Status.ReadyReplicas = 0 })), "Observability False StatefulSetUnhealthy: prometheus"},
		"a required StatefulSet": {healthy().WithOperatorConfig("monitoring: {requiredStatefulSets: [alerts]}"), "Observability False StatefulSetMissing: alerts"},
		"no event-logger":        {healthy().With(noDeployment("event-logger")), ""},
		"though it is required":  {healthy().With(noDeployment("event-logger")).WithOperatorConfig("logging: {requireEventLogger: true}"), "Observability False DeploymentMissing: event-logger"},
		"event-logger fails":     {healthy().WithUnavailable("event-logger"), "Observability False DeploymentUnhealthy: event-logger"},
		"purpose testing": {healthy().WithUnavailable("event-logger").WithUnavailable("kube-state-metrics").
			WithShoot(func(s *gardencorev1beta1.Shoot) { s.Spec.Purpose = new(gardencorev1beta1.ShootPurposeTesting) }), ""},
	}.run(t)
}

func TestManagedResources(t *testing.T) {
	broken := condition("ResourcesHealthy", "False", "Broken", 0)
	outdated := fixture.Edit("kube-proxy", func(r *resourcesv1alpha1.ManagedResource) { r.Generation++ })
	verdicts{
		"outdated comes first":   {healthy().With(outdated).WithResourceCondition("coredns", broken), "System False OutdatedStatus: kube-proxy, Broken coredns"},
		"applied before healthy": {healthy().WithResourceCondition("coredns", broken).WithResourceCondition("coredns", condition("ResourcesApplied", "False", "ApplyFailed", 0)), "System False ApplyFailed: coredns"},
		"rolling out":            {healthy().WithResourceCondition("coredns", condition("ResourcesProgressing", "True", "Rolling", 59*time.Minute)), ""},
		"stuck":                  {healthy().WithResourceCondition("coredns", condition("ResourcesProgressing", "True", "Rolling", time.Hour)), "System False ProgressingRolloutStuck: coredns"},
		"without conditions":     {healthy().With(fixture.Edit("scheduler", func(r *resourcesv1alpha1.ManagedResource) { r.Status.Conditions = nil })), "ControlPlane False MissingManagedResourceCondition: scheduler"},
		"routed by the label":    {healthy().WithResourceCondition("plutono", broken), "Observability False Broken: plutono"},
		"with a class, too":      {healthy().InSeed(fixture.ManagedResource("vpn", new("seed"), "SystemComponentsHealthy")).WithResourceCondition("vpn", broken), "System False Broken: vpn"},
		"our own":                {healthy().InSeed(fixture.ManagedResource(snapshot.AccessResourceName, nil, "")).WithResourceCondition(snapshot.AccessResourceName, broken), "System False Broken: extension-shoot-care"},
		"our own, just created":  {healthy().InSeed(&resourcesv1alpha1.ManagedResource{ObjectMeta: fixture.InNamespace(snapshot.AccessResourceName)}), ""},
		"a preserved machine excuses only DaemonSets": {preservedWithDaemonSet().WithResourceCondition("coredns", broken), "System False Broken: coredns"},
	}.run(t)
}

func TestExtensionReports(t *testing.T) {
	stale := func() *fixture.Shoot { return healthy().WithLeaseRenewed(seed.HeartbeatLease, 301*time.Second) }
	const outdated = "Nodes Unknown WorkerOutdatedHealthCheckReport: web"
	verdicts{
		"False":                     {healthy().WithWorkerReport("EveryNodeReady", "False"), "Nodes False WorkerUnhealthyReport: web"},
		"Unknown is a failure":      {healthy().WithWorkerReport("SystemComponentsHealthy", "Unknown"), "System False WorkerUnhealthyReport: web"},
		"Progressing":               {healthy().WithWorkerReport("EveryNodeReady", "Progressing"), "Nodes Progressing WorkerChecked: web"},
		"a stale heartbeat":         {stale(), "ControlPlane Unknown ControlPlaneOutdatedHealthCheckReport: web; " + outdated},
		"no heartbeat":              {healthy().With(fixture.Delete[*coordinationv1.Lease](seed.HeartbeatLease), fixture.Delete[*extensionsv1alpha1.ControlPlane]("web")), outdated},
		"failure outranks Unknown":  {stale().WithFailingBackup(), "ControlPlane False EtcdUnhealthy: ControlPlaneOutdatedHealthCheckReport web, etcd-main; " + outdated},
		"Unknown outranks progress": {seeing(func(s *snapshot.Snapshot) { s.Etcds.Err = errDown }).WithWorkerReport("ControlPlaneHealthy", "Progressing"), "ControlPlane Unknown ConditionCheckError: WorkerChecked web, "},
		"our own is not read back": {healthy().With(fixture.Edit("shoot-care", func(e *extensionsv1alpha1.Extension) {
			e.Status.Conditions = []gardencorev1beta1.Condition{condition("ControlPlaneHealthy", "False", "EtcdUnhealthy", 0)}
		})), ""},
	}.run(t)
}

func TestNodes(t *testing.T) {
	const checksum = "checksum/cloud-config-data"
	silent := func(nodes ...string) *fixture.Shoot {
		shoot := healthy()
		for _, node := range nodes {
			shoot.WithLeaseRenewed(node, time.Minute)
		}
		return shoot
	}
	foreign := func() *fixture.Shoot { return healthy().InShoot(fixture.Node("x", "general", "a", "v1.33.4")) }
	verdicts{
		"a dead node is one finding": {healthy().WithDeadNode("a1", time.Minute).WithKubelet("a1", "v1.33.0").WithNodeAnnotation("a1", checksum, "old"), "Nodes False NodeUnhealthy: a1"},
		"so is a preserved one":      {healthy().WithDeadNode("a1", time.Minute).WithPreserved("a1").WithCordon("a1"), "Nodes False NodeUnhealthy: a1"},
		"pressure":                   {healthy().WithNodeCondition("a1", "PIDPressure", "True", "Full", 0), "Nodes False NodeUnhealthy: a1"},
		"a foreign condition":        {healthy().WithNodeCondition("a1", "GpuFault", "True", "Xid", 0), ""},
		"an older patch":             {healthy().WithKubelet("a1", "v1.33.3-gke.1").WithKubelet("gpu1", "v1.32.8"), "Nodes False KubeletVersionMismatch: a1, gpu1"},
		"other versions":             {healthy().WithKubelet("a1", "v1.33.4-gke.100").WithKubelet("a2", "v1.32.0").WithKubelet("b1", "v1.33.5"), ""},
		"no version":                 {healthy().WithKubelet("a1", "v1.33.3").WithKubelet("b1", "banana"), "Nodes False VersionParseError: b1, KubeletVersionMismatch a1"},
		"below the minimum":          {healthy().With(noNode("gpu2")), "Nodes False MissingNodes: gpu"},
		"an old configuration":       {healthy().WithNodeAnnotation("a1", checksum, "old"), "Nodes False OperatingSystemConfigOutdated: a1"},
		"on a node that rolls away":  {healthy().WithNodeAnnotation("a1", checksum, "old").WithTaint("a1", "deployment.machine.sapcloud.io/prefer-no-schedule", "PreferNoSchedule", 0), ""},
		"no configuration":           {healthy().With(fixture.Delete[*corev1.Secret]("osc-gpu")), "Nodes False OperatingSystemConfigOutdated: osc-gpu"},
		"an agent's last second":     {healthy().WithLeaseRenewed(fixture.AgentLease("a1"), 40*time.Second), ""},
		"an expired agent":           {healthy().WithLeaseRenewed(fixture.AgentLease("a1"), 41*time.Second), "Nodes False NodeAgentUnhealthy: a1"},
		"a Lease with empty fields":  {healthy().With(fixture.Edit(fixture.AgentLease("a1"), func(l *coordinationv1.Lease) { l.Spec = coordinationv1.LeaseSpec{} })), "Nodes False NodeAgentUnhealthy: a1"},
		"a node newer than the poll": {seeing(func(s *snapshot.Snapshot) { s.Inside.Leases.Value.Outdated = sets.New("a1") }).WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour), ""},
		"a node too many":            {foreign(), "Nodes False NodeAgentUnhealthy: x, NodesScalingDown"},
		"unless it is not MCM's":     {foreign().WithUnmanaged("x"), ""},
		"systemd units":              {healthy().WithNodeCondition("a1", "SystemdUnitsReady", "False", "Failed", 0), "Nodes False SystemdUnitsNotReady: a1"},
		"scaling up":                 {healthy().WithReplicas("general-a", 3), "Nodes False NodesScalingUp"},
		"beside a dead node":         {healthy().WithReplicas("general-a", 3).WithDeadNode("b1", 0), "Nodes False NodeUnhealthy: b1, NodesScalingUp"},
		"in a rollout":               {healthy().WithReplicas("general-a", 3).WithRollout("general-a"), "Nodes False NodesRollOutScalingUp"},
		"a cordoned node":            {healthy().WithCordon("a1"), "Nodes False NodesRollOutScalingUp"},
		"scaling down":               {healthy().WithReplicas("general-a", 1).WithCordon("a1").WithMachinePhase("a1", "Terminating"), "Nodes False NodesScalingDown"},
		"a dead node that leaves":    {healthy().WithReplicas("general-a", 1).WithDeadNode("a1", 0).WithMachinePhase("a1", "Terminating"), "Nodes False NodeUnhealthy: a1"},
		"one of six Leases":          {silent("a1"), ""},
		"one of five Leases":         {silent("a1").With(noNode("a2")).WithReplicas("general-a", 1), "Nodes False TooManyExpiredNodeLeases"},
		"Leases of gone nodes":       {silent("a1", "a2").With(noNode("a1", "a2")).WithReplicas("general-a", 0), ""},
	}.run(t)
}

func TestWhatWasNotReadIsUnknown(t *testing.T) {
	const unknown = " Unknown ConditionCheckError"
	verdicts{
		"the shoot":        {seeing(func(s *snapshot.Snapshot) { s.Inside = snapshot.Unread(errDown) }), "API" + unknown + "; Nodes" + unknown + "; NodeRemediationHealthy" + unknown},
		"Leases":           {seeing(func(s *snapshot.Snapshot) { s.Inside.Leases.Err = errDown }), "Nodes" + unknown},
		"configurations":   {seeing(func(s *snapshot.Snapshot) { s.Inside.OSConfigs.Err = errDown }), "Nodes" + unknown},
		"Deployments":      {seeing(func(s *snapshot.Snapshot) { s.Deployments.Err = errDown }), "ControlPlane" + unknown + "; Observability" + unknown},
		"StatefulSets":     {seeing(func(s *snapshot.Snapshot) { s.StatefulSets.Err = errDown }), "Observability" + unknown},
		"ManagedResources": {seeing(func(s *snapshot.Snapshot) { s.ManagedResources.Err = errDown }), "ControlPlane" + unknown + "; Observability" + unknown + "; System" + unknown},
		"machines":         {seeing(func(s *snapshot.Snapshot) { s.MachineDeployments.Err = errDown }), "Nodes" + unknown},
	}.run(t)
}

func TestThresholdsAndPardons(t *testing.T) {
	const soft, hard = "ControlPlane Progressing EtcdUnhealthy: etcd-main", "ControlPlane False EtcdUnhealthy: etcd-main"
	was := func(status gardencorev1beta1.ConditionStatus, age time.Duration) *fixture.Shoot {
		return healthy().WithFailingBackup().WithPrevious(condition("ControlPlaneHealthy", status, "Other", age))
	}
	lastErrors := func(s *gardencorev1beta1.Shoot) { s.Status.LastErrors = make([]gardencorev1beta1.LastError, 1) }
	verdicts{
		"no previous state":          {healthy().WithFailingBackup(), hard},
		"after Unknown":              {was("Unknown", 0), hard},
		"after True":                 {was("True", time.Hour), soft},
		"at the threshold":           {was("Progressing", time.Minute), soft},
		"past it":                    {was("Progressing", 61*time.Second), hard},
		"a longer one":               {was("Progressing", 9*time.Minute).WithOperatorConfig("conditions: {thresholds: {ControlPlaneHealthy: 10m}}"), soft},
		"none":                       {was("True", 0).WithOperatorConfig("conditions: {thresholds: {ControlPlaneHealthy: 0s}}"), hard},
		"False with a new reason":    {was("False", 0), hard},
		"recovery is immediate":      {healthy().WithPrevious(condition("ControlPlaneHealthy", "False", "Other", 0)), ""},
		"a creation with an error":   {was("False", 0).WithOperation("Create", "Error", time.Hour), soft},
		"a creation that has failed": {was("False", 0).WithOperation("Create", "Failed", time.Hour), hard},
		"a deletion that has failed": {was("False", 0).WithOperation("Delete", "Failed", time.Hour), hard},
		"a finished creation":        {was("False", 0).WithOperation("Create", "Succeeded", 61*time.Second), hard},
		"a deletion":                 {was("False", 0).WithOperation("Delete", "Error", time.Hour), soft},
		"a reconciliation":           {was("False", 0).WithOperation("Reconcile", "Processing", time.Hour), soft},
		"one with errors":            {was("False", 0).WithOperation("Reconcile", "Processing", time.Hour).WithShoot(lastErrors), hard},
		"just after one":             {was("False", time.Hour).WithOperation("Reconcile", "Succeeded", 59*time.Second), soft},
		"before the first operation": {was("False", 0).WithShoot(func(s *gardencorev1beta1.Shoot) { s.Status.LastOperation = nil }), soft},
		"the garden has the status":  {was("False", 0).With(func(s *fixture.Shoot) { s.InCluster.Status.LastOperation.State = "Processing" }), hard},
	}.run(t)
}

func TestCodesBlameTheOwnerOnlyIfGardenletWouldOrEveryFindingDoes(t *testing.T) {
	type codes = []gardencorev1beta1.ErrorCode
	const problem, quota, limits = gardencorev1beta1.ErrorConfigurationProblem, gardencorev1beta1.ErrorInfraQuotaExceeded, gardencorev1beta1.ErrorInfraRateLimitsExceeded
	pressure := func() *fixture.Shoot {
		return healthy().WithNodeCondition("a1", "DiskPressure", "True", "KubeletHasDiskPressure", 0)
	}
	for name, tc := range map[string]struct {
		shoot *fixture.Shoot
		want  codes
	}{
		"pressure":               {pressure(), codes{problem}},
		"the union":              {pressure().WithWorkerReport("EveryNodeReady", "False", quota), codes{problem, quota}},
		"gardenlet's first node": {pressure().WithDeadNode("b1", 0), codes{problem}},
		"a later node":           {healthy().WithDeadNode("a1", 0).WithNodeCondition("b1", "DiskPressure", "True", "KubeletHasDiskPressure", 0), nil},
		"pools count in the order of the spec": {
			healthy().WithDeadNode("a1", 0).WithNodeCondition("gpu1", "DiskPressure", "True", "KubeletHasDiskPressure", 0).
				WithShoot(func(s *gardencorev1beta1.Shoot) { slices.Reverse(s.Spec.Provider.Workers) }), codes{problem}},
		"a report and what follows from it": {healthy().WithWorkerReport("EveryNodeReady", "False", quota).With(noNode("gpu2")), codes{quota}},
		"other codes stay":                  {pressure().WithWorkerReport("EveryNodeReady", "False", limits), codes{limits}},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(conditionOf(judge(t, tc.shoot), "EveryNodeReady").Codes).To(Equal(tc.want))
		})
	}
}

func TestAFailingNodeThatTurnsReadyHasNotRecoveredBeforeItsLeaseIsRead(t *testing.T) {
	g, dead := NewWithT(t), judge(t, fixture.HealthyShoot().WithDeadNode("a1", time.Hour)).Status
	nodes := func(shoot *fixture.Shoot) gardencorev1beta1.ConditionStatus {
		return v1beta1helper.GetCondition(later(t, shoot, dead, fixture.Now).Status.Conditions, gardencorev1beta1.ShootEveryNodeReady).Status
	}
	unread := fixture.HealthyShoot().WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour).
		WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Leases.Value.Outdated = sets.New("a1") })
	g.Expect(nodes(unread)).To(Equal(gardencorev1beta1.ConditionFalse))
	g.Expect(nodes(fixture.HealthyShoot())).To(Equal(gardencorev1beta1.ConditionTrue))
}
