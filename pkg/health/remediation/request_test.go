package remediation

import (
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func asking(shoot *fixture.Shoot, step string) *fixture.Shoot {
	return shoot.WithNodeAnnotation("a1", v1alpha1.AnnotationRepair, step)
}

// askedFor turns the repair into one that someone asked for on a healthy node.
func askedFor(r *v1alpha1.NodeRemediation) *v1alpha1.NodeRemediation {
	r.Spec.RequestedStep, r.Spec.Trigger = r.Spec.Steps[0].Kind(), v1alpha1.UnhealthyCondition{}
	return r
}

func TestWhichGuardsARequestPasses(t *testing.T) {
	const replaceIt = "replaceMachine"
	decisions{
		"a healthy node":       {asking(healthy(), replaceIt), due},
		"before it is due":     {asking(healthy().WithStuckNode("a1", time.Second), "restartServices"), "a1 Due restartServices"},
		"MinHealthy":           {asking(dead("b1", "gpu1"), replaceIt), due + ", b1 Held MinHealthy, gpu1 Held MinHealthy"},
		"ZoneOutage":           {asking(dead("gpu1"), replaceIt), due + ", gpu1 Held ZoneOutage"},
		"StormCooldown":        {asking(dead(), replaceIt).WithHealth(storms(v1alpha1.Storm{})), due},
		"ahead of other nodes": {asking(healthy().WithDeadNode("b1", overdue), replaceIt), due + ", b1 Held MaxConcurrent"},
		"not a pause":          {asking(healthy(), replaceIt).WithCareConfig("remediation: {pauseRequests: [x]}"), "Paused, a1 Held Paused"},
		"not an exclusion":     {asking(healthy(), replaceIt).WithNodeLabel("a1", labelExcluded, "true"), "a1 Held Excluded"},
		"not a rollout":        {asking(healthy(), replaceIt).WithRollout("general-a"), "a1 Held Upgrade"},
		"not the hourly limit": {asking(healthy(), replaceIt).WithPolicy("maxPerHour: 0"), "a1 Held RateLimited"},
		"not a sibling":        {asking(healthy(), replaceIt).WithMachinePhase("a2", "Pending"), "a1 Held ReplacementInProgress"},
		"no harsher step":      {asking(dead(), "restartServices"), "a1 Held NodeAgentUnavailable"},
		"not a disabled pool":  {asking(healthy(), replaceIt).WithPolicy("mode: Disabled"), ""},
		"nor the garden's no":  {asking(healthy(), replaceIt).WithGardenCareConfig(withPolicies("{steps: [{restartServices: {}}]}")), "a1 Held ConfigurationPending"},
	}.run(t)
}

func TestARequestIsUsedOnce(t *testing.T) {
	const restartIt = "restartServices"
	var (
		marked = func(s *fixture.Shoot) { s.WithNodeAnnotation("a1", v1alpha1.AnnotationRemediation, "r") }
		unread = func(s *fixture.Shoot) {
			s.WithNodeAnnotation("a1", "worker.gardener.cloud/restart-systemd-services", "kubelet")
		}
		pending = func() *v1alpha1.NodeRemediation { return askedFor(repair(usual, 0, "Pending")) }
		running = func(age time.Duration) *v1alpha1.NodeRemediation { return askedFor(repair(usual, age, "Running")) }
	)
	moves{
		"it gets a record":               {asking(healthy(), "replaceMachine"), "open Running Skipped Pending"},
		"but not in a dry run":           {asking(healthy(), "replaceMachine").WithPolicy("mode: DryRun"), ""},
		"then its step starts":           {asking(healthy(), restartIt).InSeed(pending()), "start Running Running"},
		"unless it is withdrawn":         {healthy().InSeed(pending()), "record Aborted Cancelled"},
		"then the annotation goes":       {asking(healthy(), restartIt).InSeed(running(time.Hour)).With(marked, unread), "clearRequest"},
		"being healthy does not end it":  {healthy().InSeed(running(time.Minute)).With(marked, unread), ""},
		"the agent's answer does":        {healthy().InSeed(running(time.Minute)).With(marked), "record Running Succeeded"},
		"a healthy node gets no more":    {healthy().InSeed(running(time.Hour)).With(marked, unread), "record Aborted TimedOut, withdrawRestart"},
		"an unhealthy one goes on":       {stuck().InSeed(running(time.Hour)).With(marked), "record Running TimedOut Pending"},
		"it ends a repair that is open":  {asking(stuck(), "replaceMachine").InSeed(exhausted()), "record Aborted TimedOut"},
		"unless that does the same":      {asking(stuck(), restartIt).InSeed(repair(usual, 0, "Running")).With(marked), "clearRequest"},
		"a typing mistake does nothing":  {asking(healthy(), "replacemachine"), "clearRequest"},
		"nor does a step of no policy's": {asking(healthy(), "template"), "clearRequest"},
		"a dry run removes neither":      {asking(healthy(), "template").WithPolicy("mode: DryRun"), ""},
	}.run(t)

	g, plan := NewWithT(t), planFor(t, asking(healthy(), "reboot\n"))
	const refusal = `The request to repair node "a1" with "reboot" is refused: the steps of policy "default" are restartServices, replaceMachine.`
	g.Expect(plan.Actions).To(ConsistOf(Action{Verb: ClearRequest, Node: "a1", Step: "reboot\n", Reason: ReasonRequestInvalid, Message: refusal}))
	g.Expect(plan.Status.Warnings).To(ConsistOf(refusal))
	g.Expect(plan.Status.Nodes).To(BeEmpty())
}

func TestARequestLapsesAfterAnHour(t *testing.T) {
	const replaceIt = "replaceMachine"
	request := func(age time.Duration) v1alpha1.RepairRequest {
		return v1alpha1.RepairRequest{Node: "a1", UID: "uid-a1", Step: replaceIt, Since: fixture.Ago(age)}
	}
	seen := func(r v1alpha1.RepairRequest) *fixture.Shoot {
		return asking(healthy(), replaceIt).WithHealth(v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Requests: []v1alpha1.RepairRequest{r}}})
	}
	unreachableFor := func(length time.Duration) *fixture.Shoot {
		outage := &v1alpha1.Outage{Reason: v1alpha1.ReasonShootUnreachable, StartedAt: new(fixture.Ago(length))}
		return asking(healthy(), replaceIt).WithHealth(v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Outage: outage}})
	}
	ofNamesake, forRestart := request(time.Hour), request(time.Hour)
	ofNamesake.UID, forRestart.Step = "older", v1alpha1.StepRestartServices
	moves{
		"not before":                   {seen(request(time.Hour - time.Second)), "open Running Skipped Pending"},
		"when its hold has just gone":  {seen(request(time.Hour)), "clearRequest"},
		"in a pause":                   {seen(request(time.Hour)).WithCareConfig("remediation: {pauseRequests: [x]}"), "clearRequest"},
		"under an invalid CareConfig":  {seen(request(time.Hour)).WithPolicy("minHelthy: 1"), "clearRequest"},
		"with its pending step":        {seen(request(time.Hour)).InSeed(askedFor(repair(usual[1:], time.Hour, "Pending"))), "record Aborted Cancelled, clearRequest"},
		"a dry run removes nothing":    {seen(request(time.Hour)).WithPolicy("mode: DryRun"), ""},
		"a namesake's time is not its": {seen(ofNamesake), "open Running Skipped Pending"},
		"nor that of another step":     {seen(forRestart), "open Running Skipped Pending"},
		"one made during an absence":   {asking(healthy(), replaceIt).WithSnapshot(func(s *snapshot.Snapshot) { s.SeenSince = fixture.Now }), "clearRequest"},
		"during an outage of an hour":  {unreachableFor(time.Hour), "clearRequest"},
		"but not during a shorter one": {unreachableFor(10 * time.Minute), "open Running Skipped Pending"},
		"one that only its node's entry dates": {
			asking(healthy(), replaceIt).WithHealth(listed(v1alpha1.NodeStatus{Name: "a1", State: "Held", RequestedStep: replaceIt, Since: fixture.Ago(time.Hour)})), "clearRequest"},
	}.run(t)

	g := NewWithT(t)
	g.Expect(planFor(t, seen(request(time.Hour))).Actions).To(ConsistOf(And(HaveField("Reason", ReasonRequestLapsed), HaveField("Message", ContainSubstring("has lapsed")))))
	g.Expect(planFor(t, seen(request(time.Hour)).InSeed(askedFor(repair(usual[1:], 0, "Running")))).Actions).To(ConsistOf(HaveField("Message", "")), "it was used in time")
	for name, shoot := range map[string]*fixture.Shoot{
		"the mode is Disabled": seen(request(time.Minute)).WithCareConfig("remediation: {mode: Disabled}"),
		"the shoot is unread":  seen(request(time.Minute)).WithSnapshot(func(s *snapshot.Snapshot) { s.Inside = snapshot.Unread(errDown) }),
		"the node is joining":  seen(request(time.Minute)).WithMachinePhase("a1", "Pending"),
	} {
		g.Expect(planFor(t, shoot).Status.Requests).To(ConsistOf(request(time.Minute)), "its time must run on while %s", name)
	}
}

func TestARecordKeepsWhatACloudTicketNeeds(t *testing.T) {
	shoot := asking(healthy(), "replaceMachine").WithPolicy("unhealthyConditions: [{type: GpuFault, status: True}]").
		WithNodeCondition("a1", "GpuFault", corev1.ConditionTrue, "Xid79", time.Second).
		With(fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) { m.Spec.ProviderID = "cloud://i-123" }))
	spec := planFor(t, shoot).Actions[0].Repair.Spec
	NewWithT(t).Expect([]string{spec.ConditionReason, spec.ConditionMessage, spec.ProviderID, spec.Pool, spec.Zone, spec.Why()}).
		To(Equal([]string{"Xid79", "Xid79", "cloud://i-123", "general", "a", "a request for replaceMachine"}))
}
