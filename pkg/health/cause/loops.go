package cause

import (
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A container that keeps failing runs, and may be ready, between two failures. It has left its loop once it has run for half as long
// again as the last time, and a little more. A run of 60 s ended at 12:00:00, and the next began at 12:00:20: the loop is over at
// 12:00:20 + 90 s + 10 s.
const loopSlack = 10 * time.Second

func endOfLoop(started time.Time, lastRun time.Duration) time.Time {
	return started.Add(min(lastRun*3/2+loopSlack, recent))
}

// outlived reports whether the container runs, and has got past the point at which it failed the last time.
func (s *workloadNamespace) outlived(container corev1.ContainerStatus) bool {
	end, running := lastEnd(container), container.State.Running
	return end != nil && running != nil &&
		s.ReadAt.After(endOfLoop(lo.Latest(running.StartedAt.Time, end.FinishedAt.Time), end.FinishedAt.Sub(end.StartedAt.Time)))
}

// BetweenFailures returns a finding for each workload of the control plane that looks healthy only because its Pods are between two
// crashes or evictions. That takes a previous status in which its own Pods explained its finding, which is not among the given
// ones. New Pods, as after a rollout, end a loop at once.
func BetweenFailures(
	s *snapshot.Snapshot, of gardencorev1beta1.ConditionType, found []v1alpha1.Finding, time *deadline.Tracker,
) (more []v1alpha1.Finding) {
	for _, f := range s.Previous().Findings {
		workload := snapshot.Workload{Kind: f.Kind, Name: f.Name}
		if !hasPods(s, workload) || f.Condition != of || f.Check != "" ||
			slices.ContainsFunc(found, func(now v1alpha1.Finding) bool { return now.Kind == f.Kind && now.Name == f.Name }) {
			continue
		}
		c, looped := lo.Find(s.Previous().Causes, func(c v1alpha1.Cause) bool { return loops(c, f) })
		message := readyForTheMoment(f)
		// After a restart of the operator, a finding that was being kept stands until the evidence has been read again.
		unread := !slices.Contains(s.SeedEvidence.Of, workload)
		if looped && (unread && f.Message == message || s.EvidenceOutdated(workload) || !unread && stillLoops(s, workload, reason.Of(c.Reason), time)) {
			f.Message = message
			more = append(more, f)
		}
	}
	return more
}

func readyForTheMoment(f v1alpha1.Finding) string {
	return fmt.Sprintf("%s %q is ready for the moment, but its Pods keep failing.", f.Kind, f.Name)
}

// followedAPIServersLoop matches a finding that has followed from the API server's fault, while the API server is between two
// failures. The outage is not over then.
func followedAPIServersLoop(e *explainer, f v1alpha1.Finding) bool {
	before, _ := e.previousCause(f)
	server, found := e.first(apiServer)
	return found && server.Message == readyForTheMoment(server) && slices.ContainsFunc(e.Previous().Causes, func(c v1alpha1.Cause) bool {
		return identityOf(c) == identityOf(before) && loops(c, server)
	})
}

// loops reports whether the cause explains the finding by a fault of Pods that start, and then fail.
func loops(c v1alpha1.Cause, f v1alpha1.Finding) bool {
	own := startsAndFails(c) && c.Kind == f.Kind && c.Name == f.Name
	return (own || endsTheLeader(c) && f.Name == controllerManager.Name) && slices.Contains(c.Explains, f.Reference())
}

// endsTheLeader reports whether the cause is a peer's fault of which kube-controller-manager's exit may be the only sign: a refused
// write ends it some seconds before the Leases or /healthz show that.
func endsTheLeader(c v1alpha1.Cause) bool {
	return reason.Of(c.Reason).Group == reason.WriteFault ||
		c.Reason == reason.CertificateInvalid && (c.Name == kubeAPIServer.Name || c.Kind == kindEtcd)
}

func startsAndFails(c v1alpha1.Cause) bool { return reason.Of(c.Reason).StartsAndFails() }

// stillLoops is false if a replica is steady while another is down: the workload is then healthy whatever that one does.
func stillLoops(s *snapshot.Snapshot, workload snapshot.Workload, fault reason.Row, time *deadline.Tracker) bool {
	var looping, steady bool
	for _, owner := range s.SeedEvidence.PodOwners(workload) {
		for _, pod := range lo.Ternary(owner.Retired, nil, s.SeedEvidence.PodsOf(owner)) {
			end := endOfEvictions(pod)
			if pod.Status.Reason != Evicted && pod.DeletionTimestamp == nil {
				end = endOfCrashes(pod, fault, time.Now())
			}
			loops := !end.IsZero() && !time.Reached(end)
			looping, steady = looping || loops, steady || !loops && health.IsPodReady(pod)
		}
	}
	wanted, ready := s.Replicas(workload)
	return looping && (ready >= wanted || !steady)
}

// endOfCrashes returns when the Pod will have left its loop of crashes, or zero if it is in none.
func endOfCrashes(pod *corev1.Pod, fault reason.Row, now time.Time) (end time.Time) {
	// One exit is no loop, unless it came at once, or the log names a fault that a restart does not mend.
	named := fault.Group != reason.PodFault && fault.Name != reason.DependencyUnreachable
	for _, container := range containers(pod) {
		last := lastEnd(container)
		if last == nil || finished(pod, container) {
			continue
		}
		lastRun := last.FinishedAt.Sub(last.StartedAt.Time)
		switch repeats := exits(container) >= 2 && lastRun <= longestLoop || lastRun < leaseWait; {
		case !repeats && !named:
			continue
		case !repeats:
			lastRun = leaseWait
		case named:
			lastRun = max(lastRun, leaseWait)
		}
		// If the Pod is not ready, the evidence is older than the workload's status, and is about to be read again.
		started := now
		if running := container.State.Running; running != nil && health.IsPodReady(pod) {
			started = running.StartedAt.Time
		}
		end = lo.Latest(end, endOfLoop(started, lastRun))
	}
	return end
}

// longestLoop is the longest run that counts as part of a loop. A container that got further than that had recovered.
const longestLoop = time.Minute

// leaseWait is how long a controller waits for its predecessor's Lease, before it gets to what ended that one.
const leaseWait = 15 * time.Second

// endOfEvictions returns when the successor of a Pod that was evicted for its own limit will have outlived it, or else zero.
func endOfEvictions(pod *corev1.Pod) time.Time {
	life := EndOf(pod).Sub(pod.CreationTimestamp.Time)
	if pod.Status.Reason != Evicted || forItsNode(pod.Status.Message) || life >= recent {
		return time.Time{}
	}
	// The kubelet looks at a Pod's use of disk only once a minute, so an eviction can come that much later than the last.
	return endOfLoop(EndOf(pod), life+time.Minute)
}
