package cause

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The evidence has gaps while a fault goes on: Pods are replaced, and logs are read late. The previous status bridges them.

// previousCause returns the cause that explained the finding in the previous status.
func (e *explainer) previousCause(finding v1alpha1.Finding) (v1alpha1.Cause, bool) {
	before, found := lo.Find(e.Previous().Causes, func(c v1alpha1.Cause) bool { return slices.Contains(c.Explains, finding.Reference()) })
	before.Explains = nil
	return before, found
}

// whileUnread keeps the finding's previous cause until its evidence is read, so that a restart of the operator changes no
// message.
func (e *explainer) whileUnread(finding v1alpha1.Finding, own v1alpha1.Cause) v1alpha1.Cause {
	before, found := e.previousCause(finding)
	if found && (reason.Of(before.Reason).FromEvidence() || before.Kind == kindNode || IsOwn(before, finding.Reference()) && before.Summary == own.Summary) {
		return before
	}
	own.Pending = true
	return own
}

// stillStands returns the finding's previous cause, if what the workloads show now is too little to say that their fault has changed.
func (e *explainer) stillStands(finding v1alpha1.Finding, at *workloadNamespace, workloads []snapshot.Workload, now *fault) (v1alpha1.Cause, bool) {
	before, _ := e.previousCause(finding)
	switch {
	case before.Reason == reason.NodePressure:
		// The pressure has just passed, and the Pods that it kept away are starting.
		return before, now.evicted && at.undecided(workloads)
	case endsTheLeader(before) && slices.Contains(workloads, controllerManager):
		// It has been started again, and has yet to try a write.
		return before, now.reason == "" && at.undecided(workloads)
	case !startsAndFails(before), !slices.Contains(workloads, snapshot.Workload{Kind: before.Kind, Name: before.Name}):
		return before, false
	case now.wantsLog() && reason.Of(before.Reason).Group != reason.PodFault && at.lacksLog(now):
		return before, true
	}
	// A new container shows nothing, or fails its probe, whatever is wrong with it.
	starting := now.reason == "" || now.wantsLog() && now.reason == reason.ProbeFailed
	return before, starting && before.Reason != now.reason && at.undecided(workloads)
}

// An exit or a line in a log is fresh for about as long as it can take until it is read. An eviction takes longer to show.
const freshTrouble, freshEviction = 15 * time.Second, time.Minute

// isHistory reports whether something is from before the present failure: it is no longer fresh, and our previous verdict had no
// cause with one of those reasons. Without a previous verdict, nothing shows that the workload has worked since.
func (s *workloadNamespace) isHistory(happened time.Time, freshFor time.Duration, reasons ...string) bool {
	return len(s.previous.Conditions) > 0 && s.ReadAt.Sub(happened) > freshFor &&
		!slices.ContainsFunc(s.previous.Causes, func(c v1alpha1.Cause) bool { return slices.Contains(reasons, c.Reason) })
}

// mayBeEvictedToo reports whether a node of the seed is known to evict Pods, and the workload's own are gone or too new to tell
// if they were among them. A StatefulSet deletes an evicted Pod at once.
func (e *explainer) mayBeEvictedToo(at *workloadNamespace, workloads []snapshot.Workload) bool {
	return !at.inShoot && at.Err == nil && (len(at.PodsOf(at.PodOwners(workloads...)...)) == 0 || at.undecided(workloads)) &&
		slices.ContainsFunc(e.Previous().Causes, func(c v1alpha1.Cause) bool { return c.Reason == reason.NodePressure && c.Root != "" })
}

// undecided reports whether the workload's Pods are too new to show if an earlier fault is still there.
func (s *workloadNamespace) undecided(workloads []snapshot.Workload) bool {
	return slices.ContainsFunc(s.PodsOf(s.PodOwners(workloads...)...), func(pod *corev1.Pod) bool {
		started := pod.CreationTimestamp.Time
		for _, container := range containers(pod) {
			started = lo.Latest(started, lo.FromPtr(container.State.Running).StartedAt.Time)
		}
		return s.ReadAt.Sub(started) < startTime
	})
}

// lastLines is how long after a run's end its log may still be known only as it was read while it ran.
const lastLines = 3 * time.Second

// lacksLog reports whether a log could not be read, or is missing or unfinished for a run that ended a moment ago.
func (s *workloadNamespace) lacksLog(f *fault) bool {
	ended := s.ReadAt.Sub(f.lastRun.FinishedAt.Time)
	return s.Logs.Err != nil || ended < lastLines || ended < startTime && !slices.ContainsFunc(s.Logs.Value, func(log snapshot.Log) bool {
		return log.Pod == f.pod.Name && log.Container == f.next.logsOf && !empty(log)
	})
}

// carryOver keeps the time at which the cause was first seen, and the changes before that. It also keeps evidence that says
// nothing new, such as a termination message with another time, so that a container's restart causes no write.
func (e *explainer) carryOver(c *v1alpha1.Cause) {
	c.Since, c.Changes = new(metav1.NewTime(e.time.Now().Truncate(time.Second))), nil
	for _, before := range e.Previous().Causes {
		if identityOf(before) != identityOf(*c) || before.Since == nil {
			continue
		}
		c.Since, c.Changes = before.Since, before.Changes
		if before.Summary == c.Summary && (reason.Of(c.Reason).Group == reason.WriteFault || strings.HasPrefix(c.Message, badCertificate)) {
			// Each client words its peer's fault differently.
			c.Message = before.Message
		}
		if strings.HasPrefix(before.Message, c.Message+" "+differenceFollows) {
			// The old Pods have gone, or could not be read.
			c.Message = before.Message
		}
		if before.Message == c.Message && nothingNew(before, *c) {
			c.Evidence, c.Next = before.Evidence, before.Next
		}
	}
	if len(e.Changes) > 0 {
		c.Changes = e.changesBefore(*c)
	}
}

// nothingNew compares the evidence of two causes with the same message. A program's last errors take turns, so they are news only
// where they are all that is known, and the latest has not been seen.
func nothingNew(before, c v1alpha1.Cause) bool {
	same := func(a, b string) bool { return numbers.ReplaceAllString(a, "") == numbers.ReplaceAllString(b, "") }
	switch row := reason.Of(c.Reason); {
	case row.Group == reason.LogFault, row.Group == reason.WriteFault:
		return len(before.Evidence) > 0
	case len(c.Evidence) == 0:
		return len(before.Evidence) > 0 && row.MayFollow
	case strings.HasPrefix(c.Evidence[len(c.Evidence)-1], logPrefix):
		return slices.ContainsFunc(before.Evidence, func(line string) bool { return same(line, c.Evidence[len(c.Evidence)-1]) })
	}
	return slices.EqualFunc(before.Evidence, c.Evidence, same) && before.Next == c.Next
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)
