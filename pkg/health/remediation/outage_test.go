package remediation

import (
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func ago(age time.Duration) *metav1.Time { return new(fixture.Ago(age)) }

func outage(o v1alpha1.Outage) v1alpha1.ShootHealthStatus {
	return v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Outage: &o}}
}

func absence(endedAgo time.Duration) v1alpha1.Outage {
	return v1alpha1.Outage{Reason: v1alpha1.OutageExtensionAbsent, EndedAt: ago(endedAgo), CooldownSince: ago(endedAgo)}
}

// backFor has the status say that an absence ended so long ago.
func backFor(age time.Duration) fixture.Change {
	return func(s *fixture.Shoot) { s.WithHealth(outage(absence(age))) }
}

// seenFor has the snapshot say so.
func seenFor(age time.Duration) fixture.Change {
	return func(s *fixture.Shoot) {
		s.WithSnapshot(func(s *snapshot.Snapshot) { s.SeenSince = fixture.Now.Add(-age) })
	}
}

func TestWhichOutageIsStored(t *testing.T) {
	type stored = v1alpha1.Outage
	const reason = v1alpha1.ReasonMeltdownProtection
	after := func(o stored) *fixture.Shoot { return healthy().WithHealth(outage(o)) }
	melting := func(s *fixture.Shoot) { s.WithMeltdown("cluster-autoscaler") }
	for name, tc := range map[string]struct {
		shoot *fixture.Shoot
		want  stored
	}{
		"an absence ends when the shoot is judged": {healthy().With(seenFor(10 * time.Second)), absence(0)},
		"and is recorded once":                     {after(absence(time.Minute)).With(seenFor(time.Minute - time.Millisecond)), absence(time.Minute)},
		"it outlives the snapshot":                 {after(absence(time.Minute)), absence(time.Minute)},
		"a later one replaces it":                  {after(absence(time.Hour)).With(seenFor(time.Second)), absence(0)},
		"an end that lies ahead is now":            {after(absence(-time.Hour)), absence(0)},
		"a hold keeps its cooldown":                {after(absence(time.Minute)).With(melting), stored{Reason: reason, StartedAt: ago(0), CooldownSince: ago(time.Minute)}},
		"a hold does not hide it":                  {healthy().With(seenFor(0), melting), stored{Reason: reason, StartedAt: ago(0), CooldownSince: ago(0)}},
		"a hold goes on":                           {after(stored{Reason: reason, StartedAt: ago(time.Hour)}).With(melting), stored{Reason: reason, StartedAt: ago(time.Hour)}},
		"a short one has no cooldown":              {after(stored{Reason: reason, StartedAt: ago(59 * time.Second)}), stored{Reason: reason, StartedAt: ago(59 * time.Second), EndedAt: ago(0)}},
		"a long one has": {
			after(stored{Reason: reason, StartedAt: ago(time.Minute)}), stored{Reason: reason, StartedAt: ago(time.Minute), EndedAt: ago(0), CooldownSince: ago(0)}},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(planFor(t, tc.shoot).Status.Outage).To(BeComparableTo(&tc.want))
		})
	}
	NewWithT(t).Expect(planFor(t, healthy()).Status.Outage).To(BeNil())
}

func TestUnseenTimeCountsForNothing(t *testing.T) {
	const (
		cooling    = "a1 Held StormCooldown"
		noCooldown = "stormCooldown: 0s"
		long       = 3 * time.Hour
	)
	var (
		faulty = func() *fixture.Shoot {
			return healthy().WithNodeCondition("a1", "GpuFault", "True", "Xid79", long).WithPolicy("unhealthyConditions: [{type: GpuFault, status: True, duration: 1m}]")
		}
		wedged    = func() *fixture.Shoot { return healthy().WithStuckNode("a1", long) }
		toReplace = func() *v1alpha1.NodeRemediation { return repair(usual, long, "TimedOut", "Pending") }
	)
	decisions{
		"a silent node":                    {dead().With(seenFor(0)), "a1 Suspect"},
		"waits for its whole duration":     {dead().With(backFor(299 * time.Second)).WithPolicy(noCooldown), "a1 Suspect"},
		"and no longer":                    {dead().With(backFor(5 * time.Minute)), due},
		"a machine that is off":            {off(long).With(backFor(29 * time.Second)), "a1 Suspect"},
		"then waits for the cooldown":      {off(long).With(backFor(299 * time.Second)), cooling},
		"as an early restart does":         {wedged().With(backFor(2 * time.Minute)), cooling},
		"any other symptom":                {faulty().With(backFor(59 * time.Second)), "a1 Suspect"},
		"has the cooldown too":             {faulty().With(backFor(time.Minute)), cooling},
		"so has a node that fails in it":   {off(30 * time.Second).With(backFor(time.Minute)), cooling},
		"and a step that was pending":      {wedged().InSeed(toReplace()).With(seenFor(0)), cooling},
		"a request made since has neither": {asking(healthy(), "replaceMachine").With(backFor(time.Second)), due},
		"a short outage has only the time": {off(long).WithHealth(outage(v1alpha1.Outage{EndedAt: ago(30 * time.Second)})), due},
	}.run(t)

	var (
		removed = []fixture.Change{fixture.Delete[*corev1.Node]("a1"), fixture.Delete[*machinev1alpha1.Machine]("machine-a1")}
		well    = fixture.Edit("r", func(r *v1alpha1.NodeRemediation) { r.Status.HealthySince = ago(time.Hour) })
		leased  = func(renewed time.Duration) fixture.Change {
			lease := fixture.Lease(snapshot.MaintenanceNamespace, "node-a1")
			lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds = new(snapshot.LeaseHolder), new(int32(780))
			return func(s *fixture.Shoot) { s.InShoot(lease).WithLeaseRenewed("node-a1", renewed).With(requested("r")) }
		}
		restarting = func() *fixture.Shoot { return wedged().InSeed(repair(usual, long, "Running")) }
	)
	moves{
		"a pending step waits for its time":  {wedged().InSeed(toReplace()).WithPolicy(noCooldown).With(backFor(299 * time.Second)), ""},
		"and then starts":                    {wedged().InSeed(toReplace()).With(backFor(5 * time.Minute)), "start Running TimedOut Running"},
		"a running step gets its time again": {restarting().With(backFor(179 * time.Second)), ""},
		"and then times out":                 {restarting().With(backFor(3 * time.Minute)), "record Running TimedOut Pending"},
		"but never during an outage":         {restarting().WithMeltdown("cluster-autoscaler"), ""},
		"nor does a replacement":             {healthy().InSeed(repair(usual, long, "TimedOut", "Running")).With(removed...).With(seenFor(0)), ""},
		"a remediator's Lease is renewed":    {wedged().InSeed(repair(remediated, long, "Running")).With(leased(long), seenFor(0)), "renewLease Running Running"},
		"once":                               {wedged().InSeed(repair(remediated, long, "Running")).With(leased(0), backFor(0)), ""},
		"health must be seen to last":        {healthy().InSeed(repair(usual, long, "Running")).With(well, backFor(59*time.Second)), ""},
		"for healthyDelay":                   {healthy().InSeed(repair(usual, long, "Running")).With(well, backFor(time.Minute)), "record Succeeded Succeeded"},
	}.run(t)

	eager := healthy().WithDeadNode("a1", long).InSeed(toReplace()).With(backFor(time.Minute)).
		WithPolicy(noCooldown + ", unhealthyConditions: [{type: Ready, status: Unknown, duration: 1m}]")
	NewWithT(t).Expect(planFor(t, eager).Actions).To(ConsistOf(And(HaveField("Verb", Start), HaveField("Repair.Status.Steps", HaveEach(HaveField("ForcedDrain", false))))))
}

// No outage is known here. Only the condition's time shows that something was missed.
func TestARepairLendsNoTimeToANewFailure(t *testing.T) {
	const long = 3 * time.Hour
	underRepair := func(shoot *fixture.Shoot) *fixture.Shoot {
		return shoot.InSeed(repair(usual, long, "TimedOut", "Pending"))
	}
	lastSeen := listed(v1alpha1.NodeStatus{Name: "a1", Symptom: "Ready=False", Since: *ago(long + overdue), LastTransitionTime: ago(long + overdue)})
	recovered := listed(v1alpha1.NodeStatus{Name: "a1", Symptom: "Ready=False", Since: *ago(long + overdue), HealthySince: ago(long)})
	decisions{
		"with the same symptom":   {underRepair(healthy().WithStuckNode("a1", 5*time.Second)).WithHealth(lastSeen), "a1 Suspect replaceMachine"},
		"with another":            {underRepair(healthy().WithDeadNode("a1", 5*time.Second)).WithHealth(lastSeen), "a1 Suspect replaceMachine"},
		"after a long recovery":   {underRepair(healthy().WithStuckNode("a1", 5*time.Second)).WithHealth(recovered), "a1 Suspect replaceMachine"},
		"without a status":        {underRepair(healthy().WithStuckNode("a1", 5*time.Second)), "a1 Suspect replaceMachine"},
		"the old failure goes on": {underRepair(healthy().WithStuckNode("a1", long+time.Minute)), "Remediating, a1 Remediating replaceMachine"},
	}.run(t)
}
