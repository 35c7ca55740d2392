package remediation

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	overdue  = 6 * time.Minute
	due      = "a1 Due replaceMachine"
	diskRule = "unhealthyConditions: [{type: DiskPressure, status: True, duration: 1h}]"
)

var healthy = fixture.HealthyShoot

// dead returns a shoot in which a1 and the others have been dead for long enough.
func dead(others ...string) *fixture.Shoot {
	shoot := healthy().WithDeadNode("a1", overdue)
	for _, node := range others {
		shoot.WithDeadNode(node, overdue)
	}
	return shoot
}

func stuck() *fixture.Shoot { return healthy().WithStuckNode("a1", overdue) }

func planFor(t *testing.T, shoot *fixture.Shoot) Plan {
	s, settings := shoot.Read(t)
	return Decide(s, settings, deadline.New(fixture.Now))
}

func listed(nodes ...v1alpha1.NodeStatus) v1alpha1.ShootHealthStatus {
	return v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Nodes: nodes}}
}

// was is an earlier status that lists a1.
func was(state v1alpha1.NodeState, reason string, age time.Duration) v1alpha1.ShootHealthStatus {
	return listed(v1alpha1.NodeStatus{Name: "a1", State: state, Reason: reason, Symptom: "Ready=False", Since: fixture.Ago(age)})
}

// decisions maps a behaviour to its shoot, and to the phase unless that is Enabled, followed by the listed nodes.
type decisions map[string]struct {
	shoot *fixture.Shoot
	want  string
}

func (cases decisions) run(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(summary(planFor(t, tc.shoot).Status)).To(Equal(tc.want))
		})
	}
}

func summary(status *v1alpha1.RemediationStatus) string {
	var got []string
	if status.Phase != v1alpha1.PhaseEnabled {
		got = append(got, string(status.Phase))
	}
	for _, node := range status.Nodes {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", node.Name, node.State, cmp.Or(node.Reason, string(node.Step)))))
	}
	return strings.Join(got, ", ")
}

func inPool(name string) string {
	return "nodeSelector: {matchLabels: {worker.gardener.cloud/pool: " + name + "}}"
}

func window(begin, end string) func(*gardencorev1beta1.Shoot) {
	return func(s *gardencorev1beta1.Shoot) {
		s.Spec.Maintenance = &gardencorev1beta1.Maintenance{TimeWindow: &gardencorev1beta1.MaintenanceTimeWindow{Begin: begin, End: end}}
	}
}

func TestWhenANodeIsDue(t *testing.T) {
	const gpuRule = "unhealthyConditions: [{type: GpuFault, status: True, reasons: [Xid79], duration: 1m, startAt: replaceMachine}], nodeSelector: {matchLabels: {worker.gardener.cloud/pool: gpu}}"
	tainted := func() *fixture.Shoot {
		return healthy().WithTaint("a1", "node.kubernetes.io/unreachable", "NoExecute", overdue)
	}
	moved := func(age time.Duration) *fixture.Shoot { return healthy().WithDeadNode("a1", age) }
	had := func(symptom string, age time.Duration) v1alpha1.ShootHealthStatus {
		return listed(v1alpha1.NodeStatus{Name: "a1", State: "Suspect", Symptom: symptom, Since: fixture.Ago(age)})
	}
	next := func(policies string) *fixture.Shoot {
		return dead().WithCareConfig("remediation: {policies: [{name: keep, mode: Disabled, " + inPool("gpu") + "}, {name: all}]}").
			WithGardenCareConfig("remediation: {policies: [" + policies + "]}")
	}
	decisions{
		"a new stop in the garden":    {next("{name: stop, mode: Disabled, " + inPool("general") + "}, {name: all}"), ""},
		"a wider one":                 {next("{name: keep, mode: Disabled}"), ""},
		"one that is not this node's": {next("{name: go, " + inPool("general") + "}, {name: stop, mode: Disabled}"), due},
		"not before its duration":     {moved(299 * time.Second), "a1 Suspect"},
		"at its duration":             {moved(5 * time.Minute), due},
		"with a live agent":           {stuck(), "a1 Due restartServices"},
		"not for pressure":            {healthy().WithNodeCondition("a1", "DiskPressure", "True", "Full", time.Hour), ""},
		"a taint and a silent Lease":  {tainted().WithLeaseRenewed("a1", overdue), "a1 Due restartServices"},
		"a taint on a live node":      {tainted(), ""},
		"a move keeps the clock":      {moved(2 * time.Minute).WithHealth(was("Suspect", "", overdue)), due},
		"a late move does not":        {moved(time.Minute).WithHealth(was("Suspect", "", time.Hour)), "a1 Suspect"},
		"nor one after the old rule was due": {
			healthy().WithPolicy(diskRule).WithNodeCondition("a1", "DiskPressure", "True", "Full", 30*time.Minute).WithHealth(had("Ready=False", 70*time.Minute)), "a1 Suspect"},
		"a blip does not set back another condition's clock": {
			healthy().WithPolicy(diskRule).WithNodeCondition("a1", "DiskPressure", "True", "Full", time.Hour).WithHealth(had("Ready=False", 10*time.Minute)), "a1 Due restartServices"},
		"nor does a date in the future": {healthy().WithPolicy(diskRule).WithStuckNode("a1", -2*time.Second).WithHealth(had("DiskPressure=True", 50*time.Minute)), "a1 Suspect"},
		"a second condition gets no inherited clock": {
			moved(2*time.Minute).WithNodeCondition("a1", "Deadlock", "True", "", time.Second).WithHealth(had("Ready=Unknown", overdue)).
				WithPolicy("unhealthyConditions: [{type: Ready, status: Unknown, duration: 30m}, {type: Deadlock, status: True, duration: 6m}]"), "a1 Suspect"},
		"nor does a namesake's":        {moved(2 * time.Minute).WithHealth(listed(v1alpha1.NodeStatus{Name: "a1", UID: "older", Since: fixture.Ago(overdue)})), "a1 Suspect"},
		"a time in the future":         {dead().WithStuckNode("a1", -time.Hour).WithHealth(was("Suspect", "", overdue)), due},
		"an outage restarts it":        {dead().WithHealth(v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Outage: &v1alpha1.Outage{Reason: "ShootUnreachable"}}}), "a1 Suspect"},
		"a pause does not":             {dead().WithHealth(was("Held", "Paused", overdue)), due},
		"a joining node is MCM's":      {dead().WithMachinePhase("a1", "Pending"), ""},
		"so is a leaving one":          {dead().WithMachinePhase("a1", "Terminating"), ""},
		"and one being scaled down":    {dead().WithTaint("a1", taintScaleDown, "NoSchedule", 0), ""},
		"any condition, by reason":     {healthy().WithPolicy(gpuRule).WithNodeCondition("gpu1", "GpuFault", "True", "Xid79", time.Minute).WithNodeCondition("gpu2", "GpuFault", "True", "Xid13", time.Hour), "gpu1 Due replaceMachine"},
		"Ready rules and fall-through": {dead("gpu1").WithPolicy(gpuRule + ", minHealthy: 1, maxConcurrent: 1").WithOperatorConfig("remediation: {policies: [{minHealthy: 1}]}"), due + ", gpu1 Due replaceMachine"},
		"a disabled policy":            {dead().WithPolicy("mode: Disabled"), ""},
		"the operator's Disabled":      {dead().WithPolicy("mode: Enabled").WithOperatorConfig("remediation: {mode: Disabled}"), "Disabled"},
		"Disabled in the garden":       {dead().WithGardenCareConfig("remediation: {mode: Disabled}"), "Disabled"},
	}.run(t)
}

func TestStepsThatCannotApply(t *testing.T) {
	decisions{
		"no agent":     {dead().WithPolicy("steps: [{restartServices: {}}]"), "a1 Held NodeAgentUnavailable"},
		"not MCM's":    {dead().WithUnmanaged("a1"), "a1 Held NotManagedByMCM"},
		"no Machine":   {dead().With(fixture.Delete[*machinev1alpha1.Machine]("machine-a1")), "a1 Held MachineNotFound"},
		"two Machines": {dead().With(fixture.Edit("machine-b1", func(m *machinev1alpha1.Machine) { m.Labels["node"] = "a1" })), "a1 Held MachineNotFound"},
		"in place": {dead().WithShoot(func(s *gardencorev1beta1.Shoot) {
			s.Spec.Provider.Workers[0].UpdateStrategy = new(gardencorev1beta1.AutoInPlaceUpdate)
		}), "a1 Held InPlacePool"},
	}.run(t)
}

// replicas has the Deployment say that it is not Available, with so many of the replicas that it wants.
func replicas(name string, available, wanted int32) fixture.Change {
	return func(s *fixture.Shoot) {
		s.WithUnavailable(name).With(fixture.Edit(name, func(d *appsv1.Deployment) { d.Spec.Replicas, d.Status.AvailableReplicas = &wanted, available }))
	}
}

func TestShootGuards(t *testing.T) {
	const isPaused, lifecycle, down = "Paused, a1 Held Paused", "a1 Held ShootLifecycle", "a1 Held ControlPlaneUnhealthy"
	pause := map[string]string{v1alpha1.AnnotationPauseRemediation: "incident"}
	decisions{
		"a bad policy":          {dead().WithPolicy("minHealthy: 1, maxUnhealthy: 1"), "Disabled, a1 Held InvalidConfiguration"},
		"a bad one in garden":   {dead().WithGardenCareConfig("remediation: {mode: disabled}"), "Disabled, a1 Held InvalidConfiguration"},
		"no template":           {dead().WithPolicy("steps: [" + rebootStep + "]"), "Disabled, a1 Held TemplateNotFound"},
		"a rival":               {dead().InShoot(foreign("NodeHealthCheck", "", "workers")), "Disabled, a1 Held ConflictingRemediator"},
		"paused by the owner":   {dead().WithCareConfig("remediation: {pauseRequests: [x]}").WithMeltdown("cluster-autoscaler"), isPaused},
		"paused in the garden":  {dead().WithGardenCareConfig("remediation: {pauseRequests: [x]}"), isPaused},
		"paused in ShootHealth": {dead().WithPrevious().With(fixture.Edit("shoot", func(h *v1alpha1.ShootHealth) { h.Spec.PauseRequests = []string{"x"} })), isPaused},
		"paused on the Shoot":   {dead().WithShoot(func(s *gardencorev1beta1.Shoot) { s.Annotations = pause }), isPaused},
		"paused on the Seed":    {dead().With(fixture.Edit("seed", func(s *gardencorev1beta1.Seed) { s.Annotations = pause })), isPaused},
		"being created":         {dead().WithOperation("Create", "Error", 0), lifecycle},
		"being restored":        {dead().WithOperation("Restore", "Processing", 0), lifecycle},
		"being deleted":         {dead().WithOperation("Delete", "Pending", 0), lifecycle},
		"falling asleep":        {dead().WithHibernation(), lifecycle},
		"waking":                {dead().WithShoot(func(s *gardencorev1beta1.Shoot) { s.Status.IsHibernated = true }), lifecycle},
		"ignored": {dead().WithShoot(func(s *gardencorev1beta1.Shoot) {
			s.Annotations = map[string]string{"shoot.gardener.cloud/ignore": "true"}
		}), lifecycle},
		"being reconciled":                  {dead().WithOperation("Reconcile", "Processing", 0), due},
		"the shoot is silent":               {dead().WithHealth(was("Due", "", overdue)).WithSnapshot(func(s *snapshot.Snapshot) { s.Inside = snapshot.Unread(errDown) }), "a1 Held ShootUnreachable"},
		"the garden is":                     {dead().WithSnapshot(func(s *snapshot.Snapshot) { s.Garden.Err = errDown }), "a1 Held GardenUnreachable"},
		"meltdown":                          {dead().WithMeltdown("machine-controller-manager"), "a1 Held MeltdownProtection"},
		"MCM is down":                       {dead().WithUnavailable("machine-controller-manager"), down},
		"a controller at zero":              {dead().WithScaledToZero("kube-controller-manager"), down},
		"one that only rolls":               {dead().With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) { d.Generation++ })), due},
		"an API server of three is missing": {dead().With(replicas("kube-apiserver", 2, 3)), due},
		"a controller manager of two":       {dead().With(replicas("kube-controller-manager", 1, 2), replicas("machine-controller-manager", 1, 2)), due},
		"all API servers are":               {dead().With(replicas("kube-apiserver", 0, 3)), down},
		"numbers that lag behind Available": {dead().With(replicas("machine-controller-manager", 1, 1)), down},
		"a failing backup":                  {dead().WithFailingBackup(), due},
	}.run(t)
}

func TestNodeGuards(t *testing.T) {
	const eager, preserve = "minHealthy: 1, maxConcurrent: 3", "node.machine.sapcloud.io/preserve"
	controlPlane := func(s *fixture.Shoot) {
		for _, node := range []string{"a1", "b1", "gpu1"} {
			s.WithNodeLabel(node, labelControlPlane, "")
		}
	}
	keeping := func(kept int32) fixture.Change {
		return fixture.Edit("general-a", func(s *machinev1alpha1.MachineSet) {
			s.Spec.AutoPreserveFailedMachineMax, s.Status.AutoPreserveFailedMachineCount = 1, kept
		})
	}
	leased := func(age time.Duration) *fixture.Shoot {
		lease := fixture.Lease(snapshot.MaintenanceNamespace, "node-a1")
		lease.Spec.HolderIdentity = new("maintenance")
		return dead().InShoot(lease).WithLeaseRenewed("node-a1", age)
	}
	decisions{
		"excluded":                    {dead().WithNodeLabel("a1", labelExcluded, "true"), "a1 Held Excluded"},
		"preserved":                   {dead().WithPreserved("a1").WithMachinePhase("a1", "Failed"), "a1 Held Preserved"},
		"about to be":                 {dead().WithMachinePhase("a1", "Failed").With(fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) { m.Annotations[preserve] = "when-failed" })), "a1 Held Preserved"},
		"asked not to be":             {dead().WithNodeAnnotation("a1", preserve, "false"), due},
		"a rollout":                   {dead().WithRollout("general-a"), "a1 Held Upgrade"},
		"another's rollout":           {dead().WithRollout("general-b"), due},
		"an update in place":          {stuck().WithNodeLabel("a1", machinev1alpha1.LabelKeyNodeSelectedForUpdate, "true"), "a1 Held Upgrade"},
		"suspects are not healthy":    {dead().WithDeadNode("b1", 0).WithDeadNode("gpu1", 0), "a1 Held MinHealthy, b1 Suspect, gpu1 Suspect"},
		"100% tolerates one":          {dead().WithPolicy("minHealthy: 100%"), due},
		"a number does not":           {dead().WithPolicy("maxUnhealthy: 0"), "a1 Held MinHealthy"},
		"percentages round up":        {dead("b1").WithPolicy("maxUnhealthy: 17%"), due + ", b1 Held MaxConcurrent"},
		"a storm has just ended":      {dead().WithHealth(v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Storms: []v1alpha1.Storm{{Policy: "default"}}}}), "a1 Held StormCooldown"},
		"a zone is out":               {dead("a2"), "a1 Held ZoneOutage, a2 Held ZoneOutage"},
		"one control-plane node":      {dead().With(controlPlane), due},
		"most of them":                {dead("b1").With(controlPlane), "a1 Held ControlPlaneQuorum, b1 Held ControlPlaneQuorum"},
		"MCM would keep it":           {dead().With(keeping(0)), "a1 Held Preserved"},
		"but has no room left":        {dead().With(keeping(1)), due},
		"under an owner's policy too": {dead().With(keeping(0)).WithPolicy("maxPerHour: 1"), "a1 Held Preserved"},
		"unless the node opts out":    {dead().With(keeping(0)).WithNodeAnnotation("a1", preserve, "false"), due},
		"dead nodes that no rule names": {
			stuck().WithDeadNode("b1", overdue).WithDeadNode("gpu1", overdue).WithPolicy("unhealthyConditions: [{type: Ready, status: False, duration: 5m}]"), "a1 Held MinHealthy, b1 Held NoRuleMatches, gpu1 Held NoRuleMatches"},
		"a sibling is created":       {dead().WithMachinePhase("a2", "Pending"), "a1 Held ReplacementInProgress"},
		"a sibling is preserved":     {dead().WithPreserved("a2").WithMachinePhase("a2", "Failed"), due},
		"a sibling is due":           {dead("a2").WithPolicy(eager), due + ", a2 Held ReplacementInProgress"},
		"frozen":                     {dead().With(fixture.Edit("general-a", func(s *machinev1alpha1.MachineSet) { s.Labels["freeze"] = "True" })), "a1 Held ReplacementInProgress"},
		"the longest goes first":     {dead().WithDeadNode("b1", 2*overdue), "a1 Held MaxConcurrent, b1 Due replaceMachine"},
		"a held node takes no slot":  {dead().WithDeadNode("b1", 2*overdue).WithRollout("general-b"), due + ", b1 Held Upgrade"},
		"a due node counts per hour": {dead("b1").WithPolicy(eager + ", maxPerHour: 1"), due + ", b1 Held RateLimited"},
		"an earlier request":         {dead().WithPolicy("steps: [" + rebootStep + "]").With(requested("earlier")), "a1 Held ConflictingRemediator"},
		"someone's Lease":            {leased(0), "a1 Held LeaseHeld"},
		"that has expired":           {leased(time.Minute), due},
	}.run(t)
}

func TestOnlyATimeThatTheOwnerWroteComesBeforeThePoolsTimeout(t *testing.T) {
	const held, gpuRule = "a1 Held HealthTimeout", "{type: GpuFault, status: True, duration: 10m"
	patient := func(shoot *fixture.Shoot, rules string) *fixture.Shoot {
		if rules != "" {
			shoot.WithPolicy("unhealthyConditions: [" + rules + "]")
		}
		return shoot.WithShoot(func(s *gardencorev1beta1.Shoot) {
			s.Spec.Provider.Workers[0].MachineControllerManagerSettings = &gardencorev1beta1.MachineControllerManagerSettings{MachineHealthTimeout: &metav1.Duration{Duration: time.Hour}}
		})
	}
	faulty := func(age time.Duration) *fixture.Shoot {
		return healthy().WithDeadNode("a1", 30*time.Minute).WithNodeCondition("a1", "GpuFault", "True", "Xid79", age)
	}
	decisions{
		"the operator's policy waits":           {patient(dead(), ""), held},
		"until the timeout":                     {patient(healthy().WithDeadNode("a1", time.Hour), ""), due},
		"a restart does not":                    {patient(stuck(), ""), "a1 Due restartServices"},
		"a policy with only a limit":            {patient(dead(), "").WithPolicy("maxConcurrent: 1"), held},
		"also if the machine is off":            {patient(off(time.Minute), "").WithPolicy("maxConcurrent: 1"), held},
		"a rule without a duration":             {patient(dead(), "{type: Ready, status: Unknown, restartAfter: 1m}"), held},
		"one with the operator's":               {patient(dead(), "{type: Ready, status: Unknown}").WithOperatorConfig(withPolicies("{unhealthyConditions: [{type: Ready, status: Unknown, duration: 1m}]}")), held},
		"the owner's duration":                  {patient(dead(), "{type: Ready, status: Unknown, duration: 5m}"), due},
		"without an operator's policy":          {patient(dead(), "{type: Ready, status: Unknown, duration: 5m}").WithOperatorConfig(withPolicies("{" + inPool("gpu") + "}")), due},
		"but not that of another rule":          {patient(dead(), "{type: Ready, status: False, duration: 1m}, {type: Ready, status: Unknown}"), held},
		"the owner's poweredOffAfter":           {patient(off(time.Minute), "{type: Ready, status: Unknown, poweredOffAfter: 1m}"), due},
		"is only for a machine that is":         {patient(dead(), "{type: Ready, status: Unknown, poweredOffAfter: 1m}"), held},
		"and only once it has passed":           {patient(off(overdue), "{type: Ready, status: Unknown, poweredOffAfter: 5m}").WithHealth(outage(v1alpha1.Outage{EndedAt: ago(time.Minute)})), "a1 Suspect"},
		"a second symptom that is due":          {patient(faulty(10*time.Minute), gpuRule+"}"), due},
		"one that is not":                       {patient(faulty(9*time.Minute), gpuRule+"}"), held},
		"one that waits for the window":         {patient(faulty(time.Hour), gpuRule+", onlyInMaintenanceWindow: true}").WithShoot(window("220000+0000", "230000+0000")), held},
		"a repair that the operator began":      {patient(stuck(), "{type: Ready, status: False, duration: 5m}").InSeed(repair(usual, 0, "TimedOut", "Pending")), held},
		"a request under the operator's policy": {patient(asking(healthy(), "replaceMachine"), ""), held},
		"one under an owner's limit":            {patient(asking(healthy(), "replaceMachine"), "").WithPolicy("maxConcurrent: 1"), held},
		"one under an owner's duration":         {patient(asking(healthy(), "replaceMachine"), "").WithPolicy("unhealthyConditions: [" + gpuRule + "}]"), due},
	}.run(t)
}

func TestAMisspeltSelectorKeyDeletesNothing(t *testing.T) {
	const spare = "{name: keep, mode: Disabled, nodeSelector: {matchLabels: {worker.gardner.cloud/pool: general}}}"
	const refused = "Disabled, a1 Held InvalidConfiguration"
	decisions{
		"in force":      {dead().WithCareConfig(withPolicies(spare)), refused},
		"in the garden": {dead().WithGardenCareConfig(withPolicies(spare)), refused},
	}.run(t)
}

func TestAHeldNodeShowsWhatLiftsItAndWhenMCMActs(t *testing.T) {
	NewWithT(t).Expect(planFor(t, dead("b1", "gpu1")).Status.Nodes[0].Message).To(Equal(
		`Node "a1" is held: 3 of 6 nodes are healthy and policy "default" needs 4. MCM replaces it at Mar 2 12:04:00 UTC regardless.`))
}

func TestStepsThatOutlastMCMAreWarnedOf(t *testing.T) {
	g := NewWithT(t)
	g.Expect(planFor(t, healthy()).Status.Warnings).To(BeEmpty())
	g.Expect(planFor(t, healthy().WithPolicy("steps: [{restartServices: {}, timeout: 9m}]")).Status.Warnings).To(ContainElement(ContainSubstring("needs 11m0s for restartServices")))
}

func TestADryRunChangesNothing(t *testing.T) {
	for _, shoot := range []*fixture.Shoot{dead().WithPolicy("mode: DryRun"), dead().WithOperatorConfig("conditions: {target: none}")} {
		g, plan := NewWithT(t), planFor(t, shoot)
		g.Expect(plan.Actions).To(BeEmpty())
		g.Expect(plan.Status.Nodes).To(ConsistOf(And(HaveField("State", v1alpha1.NodeDue), HaveField("DryRun", true))))
		g.Expect(plan.Verdict.Message).To(ContainSubstring("would get replaceMachine"))
	}
}
