package remediation

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
)

func off(age time.Duration) *fixture.Shoot {
	return healthy().WithDeadNode("a1", age).WithTaint("a1", taintShutdown, "NoSchedule", 0)
}

func TestSoonerOnProof(t *testing.T) {
	const suspect, restarts = "a1 Suspect", "a1 Due restartServices"
	wedged := func(age time.Duration) *fixture.Shoot { return healthy().WithStuckNode("a1", age) }
	decisions{
		"the agent has its minute":        {wedged(119 * time.Second), suspect},
		"a restart at two":                {wedged(2 * time.Minute), restarts},
		"no other step before five":       {wedged(4 * time.Minute).WithPolicy("steps: [{replaceMachine: {}}]"), suspect},
		"nor after a relapse":             {wedged(4 * time.Minute).InSeed(succeeded(time.Hour)), suspect},
		"a policy can say the same":       {wedged(time.Minute).WithPolicy("unhealthyConditions: [{type: Ready, status: False, restartAfter: 1m}]"), restarts},
		"or keep one duration for all":    {wedged(4 * time.Minute).WithPolicy("unhealthyConditions: [{type: Ready, status: False, duration: 5m}]"), suspect},
		"a machine that is off":           {off(30 * time.Second), due},
		"not before 30 s":                 {off(29 * time.Second), suspect},
		"not while its agent lives":       {off(time.Minute).WithLeaseRenewed(fixture.AgentLease("a1"), 0), suspect},
		"nor its kubelet":                 {off(time.Minute).WithLeaseRenewed("a1", 0), suspect},
		"not under a duration of its own": {off(time.Minute).WithPolicy("unhealthyConditions: [{type: Ready, status: Unknown, duration: 30m}]"), suspect},
		"not if the policy only restarts": {off(time.Minute).WithPolicy("steps: [{restartServices: {}}]"), suspect},
		"past a remediator":               {off(time.Minute).WithPolicy("steps: [" + rebootStep + ", {replaceMachine: {}}]").InShoot(foreign("RebootTemplate", "x", "x")), due},
		"every guard applies":             {off(time.Minute).WithDeadNode("b1", 0).WithDeadNode("gpu1", 0), "a1 Held MinHealthy, b1 Suspect, gpu1 Suspect"},
		"an outage starts the 30 s anew":  {off(time.Minute).WithHealth(v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Outage: &v1alpha1.Outage{}}}), suspect},
	}.run(t)

	justBegun := repair(usual, 0, "TimedOut", "Pending")
	justBegun.Spec.UnhealthySince = fixture.Ago(4 * time.Minute)
	moves{
		"a short restart brings no early replacement": {wedged(4 * time.Minute).InSeed(justBegun), ""},
		"a restart ends when the machine goes off":    {off(time.Minute).InSeed(repair(usual, 0, "Running")), "record Running Failed Pending"},
		"a remediator may have switched it off":       {off(time.Minute).InSeed(repair(remediated, 0, "Running")).With(requested("r")), ""},
	}.run(t)
}

func TestWhenADrainIsForced(t *testing.T) {
	wasFalse := func(notReadyFor time.Duration) v1alpha1.ShootHealthStatus {
		return listed(v1alpha1.NodeStatus{Name: "a1", Symptom: "Ready=False", Since: fixture.Ago(overdue), NotReadySince: new(fixture.Ago(notReadyFor))})
	}
	silent := func() *fixture.Shoot { return healthy().WithDeadNode("a1", time.Minute) }
	for name, tc := range map[string]struct {
		shoot *fixture.Shoot
		want  bool
	}{
		"the machine is off":         {off(30 * time.Second), true},
		"not ready for five minutes": {healthy().WithDeadNode("a1", 5*time.Minute), true},
		"first False, then Unknown":  {silent().WithHealth(wasFalse(5 * time.Minute)), true},
		"not if there was a break":   {silent().WithHealth(wasFalse(4 * time.Minute)), false},
		"not on silence alone":       {silent(), false},
	} {
		t.Run(name, func(t *testing.T) {
			actions := planFor(t, tc.shoot.InSeed(repair(usual, 0, "TimedOut", "Pending"))).Actions
			NewWithT(t).Expect(actions).To(ConsistOf(And(HaveField("Verb", Start), HaveField("Repair.Status.Steps", HaveExactElements(Not(BeZero()), HaveField("ForcedDrain", tc.want))))))
		})
	}
}

func TestFlapping(t *testing.T) {
	recovered := func(age time.Duration) *fixture.Shoot {
		return healthy().WithNodeCondition("a1", "Ready", "True", "KubeletReady", age).WithHealth(was("Suspect", "", overdue))
	}
	// The node was unhealthy for so long, then healthy for so long, and has been dead again for ten seconds.
	relapsed := func(symptom string, sick, well time.Duration) *fixture.Shoot {
		healthyAge := well + 10*time.Second
		return healthy().WithDeadNode("a1", 10*time.Second).WithPolicy(diskRule).
			WithHealth(listed(v1alpha1.NodeStatus{Name: "a1", Symptom: symptom, Since: fixture.Ago(healthyAge + sick), HealthySince: new(fixture.Ago(healthyAge))}))
	}
	unseen := listed(v1alpha1.NodeStatus{Name: "a1", Symptom: "Ready=Unknown", Since: fixture.Ago(5 * time.Minute), LastTransitionTime: new(fixture.Ago(5 * time.Minute))})
	decisions{
		"it stays listed, and gets no step": {recovered(59 * time.Second), "a1 Suspect"},
		"for healthyDelay":                  {recovered(time.Minute), ""},
		"unhealthy time adds up":            {relapsed("Ready=Unknown", 290*time.Second, 59*time.Second), due},
		"healthy time does not":             {relapsed("Ready=Unknown", 289*time.Second, 59*time.Second), "a1 Suspect"},
		"a whole healthyDelay forgets it":   {relapsed("Ready=Unknown", time.Hour, time.Minute), "a1 Suspect"},
		"False adds to Unknown":             {relapsed("Ready=False", 290*time.Second, time.Second), due},
		"a slower rule's time does not":     {relapsed("DiskPressure=True", 50*time.Minute, time.Second), "a1 Suspect"},
		"a namesake that is gone hides nothing": {healthy().WithNodeCondition("a1", "Ready", "True", "", time.Second).WithHealth(listed(
			v1alpha1.NodeStatus{Name: "a1", UID: "uid-a1", Symptom: "Ready=False", Since: fixture.Ago(time.Minute)}, v1alpha1.NodeStatus{Name: "a1", UID: "older"})), "a1 Suspect"},
		"a break that nobody saw is no unhealthy time": {healthy().WithDeadNode("a1", 10*time.Second).WithHealth(unseen), "a1 Suspect"},
	}.run(t)
}

func TestOnlyInTheMaintenanceWindow(t *testing.T) {
	const held = "a1 Held MaintenanceWindow"
	degraded := func(begin, end string) *fixture.Shoot {
		return healthy().WithShoot(window(begin, end)).WithNodeCondition("a1", "GpuDegraded", "True", "RowRemap", time.Hour).
			WithPolicy("unhealthyConditions: [{type: GpuDegraded, status: True, startAt: replaceMachine, onlyInMaintenanceWindow: true}]")
	}
	tonight := func() *fixture.Shoot { return degraded("220000+0100", "230000+0100") }
	decisions{
		"outside":                    {tonight(), held},
		"moved away in the garden":   {degraded("113000+0000", "133000+0000").With(fixture.Edit("web", window("220000+0000", "230000+0000"))), held},
		"moved to now in the garden": {tonight().With(fixture.Edit("web", window("113000+0000", "133000+0000"))), due},
		"as it opens":                {degraded("120000+0000", "130000+0000"), due},
		"as it closes":               {degraded("110000+0000", "120000+0000"), held},
		"one that began yesterday":   {degraded("230000+0000", "123000+0000"), due},
		"another rule does not wait": {tonight().WithDeadNode("a1", overdue), due},
		"nor does a request":         {asking(tonight(), "replaceMachine"), due},
	}.run(t)
	NewWithT(t).Expect(planFor(t, tonight()).Status.Nodes).To(ConsistOf(And(
		HaveField("Message", ContainSubstring("opens at Mar 2 21:00:00 UTC")), HaveField("HeldSince", BeNil()))))
}

// TestTimeToReplacement produces our column of the table in docs/remediation.md. It runs the plan second by second with
// the default configuration, from the moment at which the node stops being ready. No restart helps.
func TestTimeToReplacement(t *testing.T) {
	g := NewWithT(t)
	manual, err := os.ReadFile("../../../docs/remediation.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, settings := healthy().Read(t)
	for name, fault := range map[string]func(h *host, second int) corev1.ConditionStatus{
		"Off":    func(h *host, _ int) corev1.ConditionStatus { h.off, h.agentDead = true, true; return "Unknown" },
		"Silent": func(h *host, _ int) corev1.ConditionStatus { h.agentDead = true; return "Unknown" },
		"Wedged": func(*host, int) corev1.ConditionStatus { return "False" },
		"Flapping": func(_ *host, second int) corev1.ConditionStatus {
			if second%58 < 50 {
				return "False"
			}
			return "True"
		},
	} {
		w := newWorld(0)
		h, drain := w.hosts[0], ""
		for second := 0; drain == "" && second < 3600; second++ {
			w.now = fixture.Now.Add(time.Duration(second) * time.Second)
			if status := fault(h, second); status != h.ready().Status {
				h.ready().Status, h.ready().LastTransitionTime = status, fixture.Ago(fixture.Now.Sub(w.now))
			}
			for acted := true; acted && drain == ""; {
				plan := Decide(w.read(), settings, deadline.New(w.now))
				w.health.Status.Remediation, acted = plan.Status, len(plan.Actions) > 0
				for _, action := range plan.Actions {
					w.repairs = []*v1alpha1.NodeRemediation{action.Repair}
					if step := lastStep(action.Repair); action.Verb == Start && step.Kind == v1alpha1.StepReplaceMachine {
						drain = map[bool]string{true: "forced", false: "by eviction"}[step.ForcedDrain]
					}
				}
			}
		}
		row := fmt.Sprintf(`(?m)^\| %s \|[^|]*\| %s \| %s \|`, name, w.now.Sub(fixture.Now), drain)
		g.Expect(regexp.MustCompile(row).Match(manual)).To(BeTrue(), "no row matches %s", row)
	}
}
