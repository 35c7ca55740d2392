package history_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	tolerance    = 90 * time.Second
)

var start = time.Date(2026, 2, 26, 0, 0, 0, 0, time.UTC)

// A look is what the shoot's one condition looks like.
type look byte

const (
	healthy look = iota
	rollingOut
	withinThreshold
	failed
	failedByOwner
	unknown
	hibernated
	// off is a time in which the extension does not run.
	off
)

// A world is a shoot, its history and the seed's coverage.
type world struct {
	*WithT
	snapshot.Snapshot
	now      time.Time
	coverage history.Coverage
	status   v1alpha1.ShootHistoryStatus
	causes   []v1alpha1.Cause
}

func newWorld(t *testing.T) *world {
	w := &world{WithT: NewWithT(t), now: start, coverage: history.Coverage{}.Renewed(start, tolerance)}
	w.Shoot, w.Health = &gardencorev1beta1.Shoot{}, &v1alpha1.ShootHealth{}
	w.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Succeeded"}
	w.Health.Status.Conditions = []gardencorev1beta1.Condition{{Type: controlPlane}}
	return w
}

// spend lets the shoot look like that for a while.
func (w *world) spend(l look, duration time.Duration) *world {
	if l == off {
		w.now = w.now.Add(duration)
		return w
	}
	w.coverage = w.coverage.Renewed(w.now, tolerance)
	w.show(l)
	w.record()
	for end := w.now.Add(duration); w.now.Before(end); w.coverage = w.coverage.Renewed(w.now, tolerance) {
		w.now = w.now.Add(min(tolerance, end.Sub(w.now)))
	}
	return w
}

func (w *world) show(l look) {
	status, c := &w.Health.Status, &w.Health.Status.Conditions[0]
	is := []gardencorev1beta1.ConditionStatus{"True", "Progressing", "Progressing", "False", "False", "Unknown", "True"}[l]
	reason := []string{"Fine", "Rollout", "Broken", "Broken", "Misconfigured", "Unread", "ConditionNotChecked"}[l]
	if c.Status != is {
		c.Status, c.LastTransitionTime = is, metav1.NewTime(w.now)
	}
	if c.Reason != reason {
		c.Reason, c.LastUpdateTime = reason, metav1.NewTime(w.now)
	}
	c.Codes, status.Findings, status.Causes = nil, nil, w.causes
	if l == failedByOwner {
		c.Codes = []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}
	}
	if l == withinThreshold || l == failed || l == failedByOwner {
		status.Findings = []v1alpha1.Finding{{Condition: c.Type, Status: "False", Reason: reason, Codes: c.Codes}}
	}
}

func (w *world) record() {
	history.Record(&w.status, history.Observe(&w.Snapshot), w.coverage, w.now)
}

func (w *world) because(reason, name string) *world {
	w.causes = []v1alpha1.Cause{{
		Reason: reason, Name: name, Message: "operator's " + name, Summary: "for the owner", Explains: []v1alpha1.FindingReference{{Condition: controlPlane}},
	}}
	return w
}

// incidents describes each as "start-end", in minutes.
func (w *world) incidents() (described []string) {
	for _, incident := range w.status.Incidents {
		line := fmt.Sprint(incident.Start.Sub(start).Minutes(), "-")
		if incident.End != nil {
			line += fmt.Sprint(incident.End.Sub(start).Minutes())
		}
		if incident.End != nil && !incident.Recovered {
			line += " unchecked"
		}
		described = append(described, line+strings.Repeat(" relapse", int(incident.Relapses)))
	}
	return described
}

func (w *world) availability(days history.Span) history.Availability {
	all := history.AvailabilityOf(&w.status, w.coverage, days, w.now)
	w.Expect(all).To(HaveLen(1))
	return all[0]
}

func TestIncidents(t *testing.T) {
	for name, c := range map[string]struct {
		// Each look lasts five minutes.
		looks []look
		want  []string
	}{
		"starts with the first failure, before the threshold": {[]look{healthy, withinThreshold, failed, healthy}, []string{"5-15"}},
		"a rollout before it is no part of it":                {[]look{rollingOut, withinThreshold, failed}, []string{"5-"}},
		"a failure within the threshold is none":              {[]look{healthy, withinThreshold, healthy}, nil},
		"Unknown alone is none":                               {[]look{healthy, unknown, healthy}, nil},
		"only True ends it":                                   {[]look{failed, rollingOut, unknown, withinThreshold, healthy}, []string{"0-20"}},
		"flapping is one":                                     {[]look{failed, healthy, failed, healthy, failed, healthy}, []string{"0-25 relapse relapse"}},
		"ten good minutes make two":                           {[]look{failed, healthy, healthy, failed}, []string{"0-5", "15-"}},
		"a restart does not split it":                         {[]look{healthy, failed, off, off, off, failed, healthy}, []string{"5-30"}},
		"hibernation ends it without a recovery":              {[]look{failed, hibernated, failed}, []string{"0-5 unchecked", "10-"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, l := range c.looks {
				w.spend(l, 5*time.Minute)
			}
			w.Expect(w.incidents()).To(Equal(c.want))
		})
	}
}

func TestALateRecordHasTheConditionsOwnTimes(t *testing.T) {
	w := newWorld(t).spend(healthy, time.Minute)
	for _, l := range []look{failed, healthy} {
		w.show(l)
		w.now = w.now.Add(time.Minute)
		w.spend(l, 0)
	}
	w.Expect(w.incidents()).To(Equal([]string{"1-2"}))
}

func TestAQuietShootChangesNothing(t *testing.T) {
	for _, l := range []look{healthy, withinThreshold, failed, hibernated} {
		w := newWorld(t).spend(l, time.Minute)
		before := w.status.DeepCopy()
		w.spend(l, 48*time.Hour).spend(off, time.Hour).spend(l, time.Minute)
		w.Expect(&w.status).To(Equal(before))
	}
}

func TestASuspendedShootIsUnobservedAndItsIncidentGoesOn(t *testing.T) {
	w := newWorld(t).spend(failed, 20*time.Minute)
	history.Suspend(&w.status, start.Add(5*time.Minute), w.coverage)
	w.spend(failed, 10*time.Minute).spend(healthy, 0)
	w.Expect(w.incidents()).To(Equal([]string{"0-30"}))
	w.Expect(w.availability(history.Span{From: start, To: start.Add(history.Day)})).To(And(
		HaveField("DownSeconds", int64(15*60)), HaveField("UnobservedSeconds", int64(15*60))))
}

func TestAShootThatIsBeingCreatedIsNotGood(t *testing.T) {
	w := newWorld(t)
	w.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Create", State: "Processing"}
	w.spend(withinThreshold, 10*time.Minute).spend(healthy, time.Minute)
	w.Expect(w.availability(history.Span{From: start, To: start.Add(history.Day)}).Sums).To(Equal(v1alpha1.Sums{GoodSeconds: 60}))
}

func TestAFailureThatOutlastsTheCreationCountsFromItsEnd(t *testing.T) {
	w := newWorld(t)
	w.Health.Status.Conditions[0].Type = gardencorev1beta1.ShootAPIServerAvailable
	w.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Create", State: "Processing"}
	w.spend(withinThreshold, 10*time.Minute)
	w.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Create", State: "Succeeded", LastUpdateTime: metav1.NewTime(w.now)}
	w.spend(withinThreshold, time.Minute).spend(healthy, 0)
	w.Expect(w.incidents()).To(Equal([]string{"10-11"}))
	w.Expect(w.availability(history.Span{From: start, To: start.Add(history.Day)}).DownSeconds).To(BeEquivalentTo(60))
}

func TestAChangeThatLeavesTheConditionAsItIsCountsFromWhenItIsSeen(t *testing.T) {
	w := newWorld(t).spend(failedByOwner, time.Hour)
	last := history.Observe(&w.Snapshot).Conditions
	w.Health.Status.Findings[0].Codes = nil
	history.Observe(&w.Snapshot).After(last, w.now).Apply(&w.status, w.coverage)
	w.Expect(w.status.Conditions[0]).To(And(HaveField("State", v1alpha1.TimeDown), HaveField("Days", ConsistOf(HaveField("OwnerSeconds", int64(3600))))))
}

func TestAFailureInTheSecondOfARecoveryKeepsItsStart(t *testing.T) {
	w := newWorld(t).spend(healthy, 0)
	last := history.Observe(&w.Snapshot).Conditions
	w.show(failed)
	history.Observe(&w.Snapshot).After(last, w.now.Add(time.Minute)).Apply(&w.status, w.coverage)
	w.Expect(w.incidents()).To(Equal([]string{"0-"}))
}

func TestTimeIsTheOwnersOnlyIfEveryFailureIs(t *testing.T) {
	var (
		quota      = v1alpha1.Finding{Condition: controlPlane, Status: "False", Reason: "Quota", Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraQuotaExceeded}}
		uncoded    = v1alpha1.Finding{Condition: controlPlane, Status: "False", Reason: "Missing"}
		rollout    = v1alpha1.Finding{Condition: controlPlane, Status: "Progressing", Reason: "Rollout"}
		elsewhere  = v1alpha1.Finding{Condition: "Other", Status: "False", Reason: "Missing"}
		explaining = func(reason string) []v1alpha1.Cause {
			return []v1alpha1.Cause{{Reason: reason, Explains: []v1alpha1.FindingReference{quota.Reference(), uncoded.Reference()}}}
		}
	)
	for name, c := range map[string]struct {
		beside v1alpha1.Finding
		causes []v1alpha1.Cause
		want   v1alpha1.TimeState
	}{
		"beside a failure of the operator's":     {uncoded, nil, v1alpha1.TimeDown},
		"beside a failure with the same cause":   {uncoded, explaining(v1alpha1.CauseMachineCreationFailed), v1alpha1.TimeOwner},
		"both among the causes that did not fit": {uncoded, explaining(v1alpha1.CauseOthers), v1alpha1.TimeDown},
		"beside a rollout":                       {rollout, nil, v1alpha1.TimeOwner},
		"beside another condition's failure":     {elsewhere, nil, v1alpha1.TimeOwner},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).spend(failedByOwner, time.Minute)
			status := &w.Health.Status
			status.Findings, status.Causes = []v1alpha1.Finding{quota, c.beside}, c.causes
			for _, status.Conditions[0].Status = range []gardencorev1beta1.ConditionStatus{"False", "Progressing"} {
				w.record()
				w.Expect(w.status.Conditions[0].State).To(Equal(c.want), "while %s", status.Conditions[0].Status)
			}
		})
	}
}

func TestCausesAreKeptInOrderAndOwnersGetTheirWords(t *testing.T) {
	w := newWorld(t).because("DeploymentUnhealthy", "api")
	w.causes[0].Pending = true
	w.spend(failed, time.Second).because("NodeDown", "seed-node-7").spend(failed, time.Minute)
	w.because("CrashLoop", "api").spend(failed, time.Minute).because("NodeDown", "seed-node-7").spend(failed, time.Minute)
	w.Expect(summary.IncidentsForOwner(w.status.Incidents)[0].Causes).To(Equal([]v1alpha1.IncidentCause{
		{Reason: "NodeDown", Message: "for the owner"}, {Reason: "CrashLoop", Message: "for the owner"},
	}))
	w.Expect(w.status.Incidents[0].Causes).To(HaveExactElements(HaveField("Name", "seed-node-7"), HaveField("Message", "operator's api")))
}

func TestAHistoryStaysUnderItsCapsAndKeepsNinetyDays(t *testing.T) {
	w := newWorld(t)
	for range 100 {
		for i := range 6 {
			w.because("CrashLoop", fmt.Sprint(i, strings.Repeat("x", 1000))).spend(failed, time.Second)
		}
		w.spend(healthy, 11*time.Minute)
	}
	stored, err := json.Marshal(w.status)
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(len(stored)).To(BeNumerically("<", 128<<10))
	w.Expect(w.status.DroppedBefore.Time).To(BeTemporally("<=", w.status.Incidents[0].Start.Time))
	w.Expect(w.availability(history.Span{From: start, To: start.Add(history.Day)}).Incidents).To(BeEquivalentTo(100))

	w.spend(healthy, 90*history.Day).spend(failed, 0)
	w.Expect(len(w.status.Incidents)).To(BeNumerically(">", 1))
	w.spend(failed, history.Day).spend(healthy, 0)
	w.Expect(w.status.Incidents).To(HaveLen(1))
	w.Expect(w.status.DroppedBefore).To(BeNil())
	w.Expect(w.status.Conditions[0].Days).To(HaveLen(91))
}

func TestMachinesThatOthersReplace(t *testing.T) {
	deleted := func(annotation string) func(*world) {
		return func(w *world) {
			machine := w.Machines.Value[0]
			machine.DeletionTimestamp, machine.Annotations = new(metav1.NewTime(w.now)), map[string]string{annotation: "x"}
		}
	}
	for name, c := range map[string]struct {
		phase machinev1alpha1.MachinePhase
		then  func(*world)
		want  []v1alpha1.Repairer
	}{
		"by MCM":                   {"Unknown", deleted("other"), []v1alpha1.Repairer{v1alpha1.RepairerMCM}},
		"by the autoscaler":        {"Unknown", deleted(machineutils.MarkedForDeletionTime), []v1alpha1.Repairer{v1alpha1.RepairerAutoscaler}},
		"gone before we looked":    {"Failed", func(w *world) { w.Machines.Value = nil }, []v1alpha1.Repairer{v1alpha1.RepairerMCM}},
		"our own deletion":         {"Unknown", deleted(v1alpha1.AnnotationRemediation), nil},
		"a healthy one scaled in":  {"Running", deleted(machineutils.MarkedForDeletionTime), nil},
		"recovered":                {"Unknown", func(w *world) { w.Machines.Value[0].Status.CurrentStatus.Phase = "Running" }, nil},
		"deleted in a hibernation": {"Unknown", func(w *world) { w.Machines.Value, w.Shoot.Status.IsHibernated = nil, true }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			machine := &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Name: "m", Labels: map[string]string{machinev1alpha1.NodeLabelKey: "a"}}}
			machine.Status.CurrentStatus.Phase, w.Machines.Value = c.phase, []*machinev1alpha1.Machine{machine}
			w.spend(failed, 10*time.Minute)
			c.then(w)
			w.spend(failed, time.Minute).spend(healthy, time.Minute)
			var want []v1alpha1.RepairRecord
			for _, by := range c.want {
				want = append(want, v1alpha1.RepairRecord{Name: "m", Node: "a", By: by, Start: metav1.NewTime(start), End: new(metav1.NewTime(start.Add(10 * time.Minute)))})
			}
			w.Expect(w.status.Repairs).To(Equal(want))
			w.Expect(w.status.UnhealthyMachines).To(BeEmpty())
		})
	}
}

func TestMachinesThatAreUnreadAreNotGoneAndHoldUpNoIncident(t *testing.T) {
	w := newWorld(t)
	w.Machines.Value = []*machinev1alpha1.Machine{{Status: machinev1alpha1.MachineStatus{CurrentStatus: machinev1alpha1.CurrentStatus{Phase: "Unknown"}}}}
	w.spend(healthy, time.Minute)
	w.Machines.Value, w.Machines.Err = nil, snapshot.ErrPending
	w.Expect(w.spend(failed, time.Minute).incidents()).To(Equal([]string{"1-"}))
	w.Expect(w.status).To(And(HaveField("Repairs", BeEmpty()), HaveField("UnhealthyMachines", HaveLen(1))))
}

func TestARepairOutlivesItsNodeRemediation(t *testing.T) {
	w := newWorld(t)
	repair := &v1alpha1.NodeRemediation{ObjectMeta: metav1.ObjectMeta{Name: "a-1"}, Spec: v1alpha1.NodeRemediationSpec{NodeName: "a", StartedAt: metav1.NewTime(start)}}
	w.Repairs.Value = []*v1alpha1.NodeRemediation{repair}
	w.spend(failed, time.Minute)
	repair.Status = v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairSucceeded, CompletedAt: new(metav1.NewTime(w.now)), Steps: []v1alpha1.StepStatus{
		{Kind: v1alpha1.StepRestartServices, State: v1alpha1.StepSkipped}, {Kind: v1alpha1.StepReplaceMachine, StartedAt: &repair.Spec.StartedAt},
	}}
	w.spend(healthy, time.Minute).Repairs.Value = nil
	w.spend(healthy, time.Minute)
	w.Expect(w.status.Repairs).To(ConsistOf(And(HaveField("Phase", v1alpha1.RepairSucceeded), HaveField("Steps", ConsistOf(v1alpha1.StepReplaceMachine)))))
}

func TestManyRestartsEraseNoGoodTime(t *testing.T) {
	const restarts = 1200
	good := func(w *world) time.Duration {
		return time.Duration(w.availability(history.Span{From: start, To: start.Add(90 * history.Day)}).GoodSeconds) * time.Second
	}
	w := newWorld(t).spend(healthy, 240*time.Hour)
	for range restarts {
		w.spend(off, 5*time.Minute).spend(healthy, time.Hour)
	}
	w.Expect(good(w)).To(Equal((240 + restarts) * time.Hour))

	w = newWorld(t).spend(healthy, 240*time.Hour)
	for range restarts {
		w.spend(off, 5*time.Minute)
		w.coverage = w.coverage.Renewed(w.now, tolerance)
	}
	w.Expect(good(w)).To(Equal(240*time.Hour), "of an extension that crashes before it reads any history")
	lease := &coordinationv1.Lease{}
	w.Expect(w.coverage.StoreIn(lease)).To(Succeed())
	w.Expect(len(lease.Annotations[history.AnnotationRuns])).To(BeNumerically("<", 32<<10))
}

func TestAHistoryIsNotBehindForAWriteThatWasUnderWayAtTheRenewal(t *testing.T) {
	for waited, want := range map[time.Duration]bool{0: false, time.Second: false, 5 * time.Second: false, 6 * time.Second: true} {
		coverage := history.Coverage{Unrecorded: map[string]time.Time{"busy": start}}.Renewed(start.Add(waited), tolerance)
		_, behind := coverage.Behind("busy")
		NewWithT(t).Expect(behind).To(Equal(want), "after %s", waited)
		_, behind = coverage.Behind("quiet")
		NewWithT(t).Expect(behind).To(BeFalse())
	}
}

func TestCoverageSurvivesItsLeaseAndADamagedOneClaimsLess(t *testing.T) {
	w, lease := newWorld(t).spend(healthy, time.Hour).spend(off, time.Hour).spend(healthy, 2*time.Hour), &coordinationv1.Lease{}
	good := func() (int64, error) {
		var err error
		w.coverage, err = history.CoverageOf(lease)
		return w.availability(history.Span{From: start, To: start.Add(history.Day)}).GoodSeconds, err
	}
	w.Expect(w.coverage.StoreIn(lease)).To(Succeed())
	w.Expect(good()).To(BeEquivalentTo(3 * 3600))
	for _, damage := range []string{"{", `[{"from":"2026-02-26T00:00:00Z","to":"2026-02-27T00:00:00Z"}]`} {
		lease.Annotations[history.AnnotationRuns] = damage
		seconds, err := good()
		w.Expect(err).To(HaveOccurred())
		w.Expect(seconds).To(BeEquivalentTo(2 * 3600))
	}
	lease = &coordinationv1.Lease{}
	w.Expect(good()).To(BeZero())
}
