package remediation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const rebootStep = "{template: {apiVersion: example.com/v1, kind: RebootTemplate, namespace: x, name: x}}"

func foreign(kind, namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
		"spec": map[string]any{"template": map[string]any{"spec": map[string]any{}}},
	}}
}

var (
	restart = v1alpha1.Step{RestartServices: &v1alpha1.RestartServices{}, Timeout: &metav1.Duration{Duration: 3 * time.Minute}}
	replace = v1alpha1.Step{ReplaceMachine: &v1alpha1.ReplaceMachine{}, Timeout: &metav1.Duration{Duration: 20 * time.Minute}}
	reboot  = v1alpha1.Step{Template: &v1alpha1.TemplateReference{APIVersion: "example.com/v1", Kind: "RebootTemplate", Namespace: "x", Name: "x"}, Timeout: restart.Timeout}
)

// repair is the open repair "r" of a1. It has reached as many steps as there are states, and the last began so long ago.
func repair(steps []v1alpha1.Step, age time.Duration, states ...v1alpha1.StepState) *v1alpha1.NodeRemediation {
	r := &v1alpha1.NodeRemediation{ObjectMeta: fixture.InNamespace("r"), Status: v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairRunning}, Spec: v1alpha1.NodeRemediationSpec{
		NodeName: "a1", NodeUID: "uid-a1", Policy: "default", Steps: steps, HealthyDelay: metav1.Duration{Duration: time.Minute},
		Machine:        &v1alpha1.MachineReference{Name: "machine-a1", UID: "uid-machine-a1", MachineDeployment: "general-a"},
		Trigger:        v1alpha1.UnhealthyCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse},
		UnhealthySince: fixture.Ago(age + overdue), StartedAt: fixture.Ago(age),
	}}
	for i, state := range states {
		if r.Status.Steps = append(r.Status.Steps, v1alpha1.StepStatus{Kind: steps[i].Kind(), State: state}); state != v1alpha1.StepPending {
			r.Status.Steps[i].StartedAt = new(fixture.Ago(age))
		}
	}
	return r
}

var usual, remediated = []v1alpha1.Step{restart, replace}, []v1alpha1.Step{reboot, replace}

func succeeded(age time.Duration) *v1alpha1.NodeRemediation {
	r := repair(usual, age, "Succeeded")
	r.Status.Phase, r.Status.CompletedAt = v1alpha1.RepairSucceeded, new(fixture.Ago(age))
	return r
}

func exhausted() *v1alpha1.NodeRemediation {
	r := repair(usual[:1], time.Hour, "TimedOut")
	r.Status.Phase = v1alpha1.RepairExhausted
	return r
}

func failing() *v1alpha1.NodeRemediation {
	r := repair(usual, 2*time.Hour, "Pending")
	r.Status.Steps[0].Message = "The last attempt failed: a webhook denied it."
	return r
}

// requested adds the template, and the request of that repair with its conditions, each written "Type=Status".
func requested(repair string, conditions ...string) fixture.Change {
	request := foreign("Reboot", "x", "a1")
	request.SetAnnotations(map[string]string{v1alpha1.AnnotationRemediation: repair})
	var reported []any
	for _, condition := range conditions {
		of, status, _ := strings.Cut(condition, "=")
		reported = append(reported, map[string]any{"type": of, "status": status})
	}
	request.Object["status"] = map[string]any{"conditions": reported}
	return func(s *fixture.Shoot) { s.InShoot(foreign("RebootTemplate", "x", "x"), request) }
}

func withoutLeaseRole(s *snapshot.Snapshot) { s.Inside.Medik8s.Value.LeaseRoleMissing = true }

func TestMoves(t *testing.T) {
	const expected = "PermanentNodeDeletionExpected=True"
	var (
		marked    = func(s *fixture.Shoot) { s.WithNodeAnnotation("a1", v1alpha1.AnnotationRemediation, "r") }
		pause     = func(s *fixture.Shoot) { s.WithCareConfig("remediation: {pauseRequests: [x]}") }
		noNode    = fixture.Delete[*corev1.Node]("a1")
		noMachine = fixture.Delete[*machinev1alpha1.Machine]("machine-a1")
		signed    = fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) { m.Annotations[v1alpha1.AnnotationRemediation] = "r" })
		wellFor   = func(age time.Duration) fixture.Change {
			return fixture.Edit("r", func(r *v1alpha1.NodeRemediation) { r.Status.HealthySince = new(fixture.Ago(age)) })
		}
		restarting = func(age time.Duration) *v1alpha1.NodeRemediation { return repair(usual, age, "Running") }
		toReplace  = func() *v1alpha1.NodeRemediation { return repair(usual, 0, "TimedOut", "Pending") }
		replacing  = func(age time.Duration) *v1alpha1.NodeRemediation { return repair(usual, age, "TimedOut", "Running") }
		successor  = func(phase machinev1alpha1.MachinePhase) *machinev1alpha1.Machine {
			machine := fixture.Machine("a3", "general-a")
			machine.CreationTimestamp, machine.Status.CurrentStatus.Phase = fixture.Ago(0), phase
			return machine
		}
		rebooting = func(age time.Duration) *v1alpha1.NodeRemediation { return repair(remediated, age, "Running") }
	)
	moves{
		"a due node gets a record first":  {dead(), "open Running Skipped Pending"},
		"then the step starts":            {stuck().InSeed(repair(usual, 0, "Pending")), "start Running Running"},
		"not in a pause":                  {stuck().InSeed(toReplace()).With(pause), ""},
		"not if the agent has died since": {dead().InSeed(repair(usual, 0, "Pending")), "record Running Skipped Pending"},
		"not if the node has recovered":   {healthy().InSeed(repair(usual, 0, "Pending")), "record Aborted Cancelled"},
		"not on a namesake":               {healthy().InSeed(toReplace()).With(fixture.Edit("a1", func(n *corev1.Node) { n.UID = "new" })), "record Superseded TimedOut Cancelled"},
		"not after a switch to a dry run": {stuck().InSeed(toReplace()).WithPolicy("mode: DryRun"), "record Aborted TimedOut Cancelled"},
		"nor if the policy now spares it": {stuck().InSeed(toReplace()).WithPolicy("steps: [{restartServices: {}}]"), "record Aborted TimedOut Cancelled"},
		"a node that is dead instead is not cured": {
			dead().InSeed(restarting(time.Hour)).With(wellFor(time.Hour)).WithPolicy("unhealthyConditions: [{type: Ready, status: False, duration: 5m}]"), "record Aborted Cancelled"},
		"but may only be booting": {
			dead().InSeed(restarting(time.Minute)).With(marked).WithPolicy("unhealthyConditions: [{type: Ready, status: False, duration: 5m}]"), ""},
		"a mere suspect exhausts nothing": {
			healthy().WithPolicy(diskRule).WithNodeCondition("a1", "DiskPressure", "True", "Full", time.Minute).InSeed(repair(usual[:1], time.Hour, "Running")), "record Running TimedOut"},
		"an older sibling does not keep it open": {healthy().InSeed(replacing(time.Minute), successor("Running")).WithMachinePhase("a2", "Unknown").With(noNode, noMachine), "record Succeeded TimedOut Succeeded"},
		"a successor that fails does":            {healthy().InSeed(replacing(time.Minute), successor("Unknown")).With(noNode, noMachine), ""},
		"a step has its time":                    {stuck().InSeed(restarting(179 * time.Second)).With(marked), ""},
		"and times out, even in a pause":         {stuck().InSeed(restarting(3 * time.Minute)).With(pause), "record Running TimedOut Pending"},
		"clean-up comes before the next":         {stuck().InSeed(toReplace()).With(marked), "withdrawRestart"},
		"also before a second restart":           {stuck().InSeed(repair([]v1alpha1.Step{restart, restart}, 0, "TimedOut", "Pending")).With(marked), "withdrawRestart"},
		"the last step does not help":            {stuck().InSeed(repair(usual[:1], time.Hour, "Running")), "record Exhausted TimedOut"},
		"health must last":                       {healthy().InSeed(restarting(time.Hour)).With(wellFor(59 * time.Second)), ""},
		"for healthyDelay":                       {healthy().InSeed(restarting(time.Hour)).With(wellFor(time.Minute)), "record Succeeded Succeeded"},
		"without a break":                        {healthy().WithNodeCondition("a1", "Ready", "True", "", time.Second).InSeed(restarting(time.Hour)).With(wellFor(time.Minute)), "record Running Running"},
		"an exhausted node recovers":             {healthy().InSeed(exhausted()).With(wellFor(time.Minute)), "record Succeeded TimedOut"},
		"an unrecorded restart":                  {stuck().InSeed(repair(usual, 0, "Pending")).With(marked, pause), "record Running Running"},
		"an unrecorded deletion":                 {stuck().InSeed(toReplace()).WithMachinePhase("a1", "Terminating").With(signed), "record Running TimedOut Running"},
		"someone else's deletion":                {stuck().InSeed(toReplace()).WithMachinePhase("a1", "Terminating"), "record Superseded TimedOut Cancelled"},
		"a replacement is awaited":               {healthy().InSeed(replacing(0)).With(noNode, noMachine), ""},
		"until it is there":                      {healthy().InSeed(replacing(0), fixture.Machine("a3", "general-a")).With(noNode, noMachine), "record Succeeded TimedOut Succeeded"},
		"or its time is up":                      {healthy().InSeed(replacing(20*time.Minute)).With(noNode, noMachine), "record Exhausted TimedOut TimedOut"},
		"a relapse starts one step on":           {stuck().InSeed(succeeded(time.Hour)), "open Running Skipped Pending"},
		"but not after an hour":                  {stuck().InSeed(succeeded(time.Hour + overdue + time.Second)), "open Running Pending"},
		"a remediator fails":                     {stuck().InSeed(rebooting(0)).With(requested("r", "Succeeded=False")), "record Running Failed Pending"},
		"and is told to stop":                    {stuck().InSeed(repair(remediated, 0, "Failed", "Pending")).With(requested("r")), "stopRequest"},
		"unless it succeeded":                    {stuck().InSeed(repair(remediated, 0, "TimedOut", "Pending")).With(requested("r", "Succeeded=True")), "start Running TimedOut Running"},
		"its request goes before the end":        {healthy().InSeed(rebooting(0)).With(requested("r"), wellFor(time.Hour)), "deleteRequest"},
		"it may remove the node":                 {healthy().InSeed(rebooting(time.Hour)).With(requested("r", expected), noNode), ""},
		"and then succeeds":                      {healthy().InSeed(rebooting(0)).With(requested("r", expected, "Succeeded=True"), noNode), "record Running Succeeded, deleteRequest"},
		"an orphan is deleted":                   {healthy().WithPolicy("steps: [" + rebootStep + "]").With(requested("gone")), "deleteRequest"},
		"someone else's request is not":          {stuck().WithPolicy("steps: [" + rebootStep + "]").With(requested("")), ""},
		"a record that was tampered with":        {stuck().InSeed(repair(usual, 0, "Running", "Pending")), "record Aborted Running Pending"},
		"history is kept":                        {healthy().InSeed(succeeded(historyAge - time.Second)), ""},
		"for a week":                             {healthy().InSeed(succeeded(historyAge)), "forget Succeeded Succeeded"},
		"nothing is done on a first read":        {stuck().InSeed(toReplace()).WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Leases.Err = snapshot.ErrPending }), ""},
		"nor before the Machines are listed":     {stuck().InSeed(toReplace()).WithSnapshot(func(s *snapshot.Snapshot) { s.Machines.Err = snapshot.ErrPending }), ""},
	}.run(t)
}

// moves maps a behaviour to its shoot, and to the plan's actions: each with its repair's phase and its steps' states.
type moves map[string]struct {
	shoot *fixture.Shoot
	want  string
}

func (cases moves) run(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, action := range planFor(t, tc.shoot).Actions {
				words := []string{string(action.Verb)}
				if action.Repair != nil {
					words = append(words, string(action.Repair.Status.Phase))
					for _, step := range action.Repair.Status.Steps {
						words = append(words, string(step.State))
					}
				}
				got = append(got, strings.Join(words, " "))
			}
			NewWithT(t).Expect(strings.Join(got, ", ")).To(Equal(tc.want))
		})
	}
}

func TestRepairsAndLimits(t *testing.T) {
	other := func() *fixture.Shoot { return healthy().WithDeadNode("b1", overdue) }
	const oneAnHour = "remediation: {policies: [{maxPerHour: 1}]}"
	decisions{
		"a running repair takes a slot":                {other().WithStuckNode("a1", overdue).InSeed(repair(usual, 0, "Running")), "Remediating, a1 Remediating restartServices, b1 Held MaxConcurrent"},
		"an exhausted one does not":                    {other().WithStuckNode("a1", overdue).InSeed(exhausted()), "a1 Exhausted restartServices, b1 Due replaceMachine"},
		"a step that fails to start goes last":         {other().WithStuckNode("a1", overdue).InSeed(failing()), "a1 Held MaxConcurrent, b1 Due replaceMachine"},
		"a finished one counts":                        {other().InSeed(succeeded(59 * time.Minute)).WithOperatorConfig(oneAnHour), "b1 Held RateLimited"},
		"for an hour":                                  {other().InSeed(succeeded(time.Hour)).WithOperatorConfig(oneAnHour), "b1 Due replaceMachine"},
		"none is due before the claims on it are read": {other().WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Leases.Value.MaintenanceSkipped = true }), "b1 Suspect replaceMachine"},
		"a relapse with no step left":                  {stuck().InSeed(succeeded(time.Hour)).WithPolicy("steps: [{restartServices: {}}]"), "a1 Exhausted"},
	}.run(t)
}

func TestADeletionThatMayHaveBeenOursCountsPerHour(t *testing.T) {
	const oneAnHour = "remediation: {policies: [{maxPerHour: 1}]}"
	removed := []fixture.Change{fixture.Delete[*corev1.Node]("a1"), fixture.Delete[*machinev1alpha1.Machine]("machine-a1")}
	limited := func(r *v1alpha1.NodeRemediation) *fixture.Shoot {
		return healthy().WithDeadNode("b1", overdue).InSeed(r).WithOperatorConfig(oneAnHour)
	}
	ended := func(shoot *fixture.Shoot) *v1alpha1.NodeRemediation {
		actions := planFor(t, shoot).Actions
		NewWithT(t).Expect(actions).To(ConsistOf(HaveField("Repair.Status.Phase", v1alpha1.RepairSuperseded)))
		return actions[0].Repair
	}
	pending := func() *fixture.Shoot { return stuck().InSeed(repair(usual[1:], 0, "Pending")) }
	decisions{
		"the Machine is gone":          {limited(ended(pending().With(removed...))), "b1 Held RateLimited"},
		"before that is recorded too":  {limited(repair(usual[1:], 0, "Pending")).With(removed...), "Remediating, a1 Remediating replaceMachine, b1 Held RateLimited"},
		"it is going, and is unsigned": {limited(ended(pending().WithMachinePhase("a1", "Terminating"))), "b1 Due replaceMachine"},
	}.run(t)
}

func TestAHundredFinishedRepairsAreKept(t *testing.T) {
	shoot := healthy()
	for i := range historySize + 1 {
		r := succeeded(time.Duration(i) * time.Hour)
		r.Name = fmt.Sprint("r", i)
		shoot.InSeed(r)
	}
	NewWithT(t).Expect(planFor(t, shoot).Actions).To(ConsistOf(And(HaveField("Verb", Forget), HaveField("Repair.Name", "r100"))))
}

func TestNodeRemediationHealthy(t *testing.T) {
	long := func() *fixture.Shoot { return healthy().WithDeadNode("a1", 65*time.Minute) }
	for name, tc := range map[string]struct {
		shoot *fixture.Shoot
		want  string
	}{
		"due":               {dead(), "True RepairDue"},
		"repairing":         {stuck().InSeed(repair(usual, 0, "Running")), "Progressing RepairInProgress"},
		"exhausted":         {stuck().InSeed(exhausted()), "False RepairExhausted"},
		"held":              {dead().WithRollout("general-a"), "True NodesHeld"},
		"held for an hour":  {long().WithRollout("general-a"), "False NodeHeldTooLong"},
		"failing to start":  {stuck().InSeed(failing()), "Progressing RepairInProgress"},
		"for an hour":       {stuck().InSeed(failing()).WithHealth(listed(v1alpha1.NodeStatus{Name: "a1", HeldSince: new(fixture.Ago(time.Hour))})), "False NodeHeldTooLong"},
		"but on request":    {long().WithPreserved("a1"), "True NodesHeld"},
		"two days old":      {stuck().InSeed(repair(usual, 48*time.Hour, "Pending")).WithPreserved("a1"), "False RepairTooOld"},
		"disabled by fault": {healthy().WithPolicy("steps: [" + rebootStep + "]"), "False TemplateNotFound"},
		"unreadable records": {
			stuck().InSeed(exhausted()).WithSnapshot(func(s *snapshot.Snapshot) { s.Repairs.Value, s.Repairs.Err = nil, errDown }), "Unknown ConditionCheckError"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := planFor(t, tc.shoot).Verdict
			first := slices.Concat(verdict.Findings, []v1alpha1.Finding{{Status: "True", Reason: verdict.Reason}})[0]
			NewWithT(t).Expect(string(first.Status) + " " + first.Reason).To(Equal(tc.want))
		})
	}
	NewWithT(t).Expect(planFor(t, dead().WithCareConfig("remediation: {mode: Disabled}")).Verdict).To(BeNil())
}

func TestAnUnknownKindOfStepStartsNothing(t *testing.T) {
	g, unknown := NewWithT(t), v1alpha1.Step{Timeout: restart.Timeout}
	s, settings := dead().Read(t)
	settings.Policies[0].Steps = []v1alpha1.Step{unknown, replace}
	plan := Decide(s, settings, deadline.New(fixture.Now))
	g.Expect(plan.Actions).To(BeEmpty())
	g.Expect(plan.Status.Nodes).To(ConsistOf(HaveField("Message", ContainSubstring("does not know the kind of step"))))

	stored := planFor(t, dead().InSeed(repair([]v1alpha1.Step{unknown, replace}, 0, "Pending")))
	g.Expect(stored.Actions).To(ConsistOf(HaveField("Repair.Status.Phase", v1alpha1.RepairAborted)))
}

func TestEveryKindOfStepIsDeclared(t *testing.T) {
	NewWithT(t).Expect(slices.Sorted(maps.Keys(stepKinds))).To(Equal(v1alpha1.StepKinds()))
}

func TestAHealthyNodeCostsNoAllocation(t *testing.T) {
	allocations := func(replicas int) float64 {
		s, settings := fixture.HealthyShootOf(replicas).Read(t)
		return testing.AllocsPerRun(5, func() { Decide(s, settings, deadline.New(fixture.Now)) })
	}
	NewWithT(t).Expect(allocations(100)).To(Equal(allocations(2)))
}
