package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// fault is what the evidence shows about one Pod, or about a Pod that could not be created.
type fault struct {
	// reason is empty for a fault that fits none of our reasons. Its problem and its evidence are then added to the finding's.
	reason string
	// problem is our own description, which an owner may read. detail is Kubernetes' message, and may name anything in the Pod's
	// cluster.
	problem, detail string
	// root names what other shoots with this fault have in common, such as a registry or a seed node. It may be empty.
	root     string
	evidence []string
	next     lookAt
	// neverRan marks a container that could not be started, where the reason alone does not say so.
	neverRan bool
	// evicted marks what an eviction shows, and lastRun is that of a container that keeps exiting.
	evicted bool
	lastRun corev1.ContainerStateTerminated
	// single marks an exit that is no loop so far, and that no log explains.
	single bool
	// clue and errors are from a log, and are never shown to an owner.
	clue   snapshot.Clue
	errors []string

	owner snapshot.PodOwner
	pod   *corev1.Pod
}

// recovered is true if the fault's Pod is ready again.
func (f *fault) recovered() bool {
	return f.pod != nil && health.IsPodReady(f.pod)
}

// wantsLog is true if only Kubernetes has spoken of a container that runs and fails.
func (f *fault) wantsLog() bool {
	return f.clue.Reason == "" && !f.neverRan && (f.reason == reason.ProbeFailed || f.reason == reason.CrashLoop)
}

// podRules are in the order of a Pod's life. The first that finds a fault names it. Between Pods, the higher row of the
// catalogue wins. A rule sees only what was kept: in internal/observe/evidence, selectPods chooses the Pods and trimPod their
// fields. EventReasons names the Events that are read, and RedactPod what a dump must not hold.
var podRules = []func(*workloadNamespace, *corev1.Pod) *fault{onNodeThatIsDown, unscheduled, containerNotCreated, stuckCreating, restarting, failingProbe}

func (s *workloadNamespace) faultsOf(workload snapshot.Workload) []*fault {
	var faults []*fault
	if f := s.deploymentRejected(workload); f != nil {
		faults = append(faults, f)
	}
	for _, owner := range s.PodOwners(workload) {
		if f := s.podsRejected(owner); f != nil {
			f.owner, faults = owner, append(faults, f)
		}
		for _, pod := range s.PodsOf(owner) {
			for _, f := range lo.Compact([]*fault{evicted(s, pod), s.faultOf(pod)}) {
				f.owner, f.pod, faults = owner, pod, append(faults, f)
			}
		}
	}
	return afterEvictions(faults)
}

func (s *workloadNamespace) faultOf(pod *corev1.Pod) *fault {
	// The containers of a Pod that is being evicted end because they are told to.
	if pod.Status.Reason == Evicted || len(s.eventsOf("Pod", pod, Evicted)) > 0 {
		return nil
	}
	if pod.DeletionTimestamp != nil {
		return cmp.Or(onNodeThatIsDown(s, pod), s.stuckDeleting(pod))
	}
	for _, rule := range podRules {
		if f := rule(s, pod); f != nil {
			return f
		}
	}
	return nil
}

// stuckDeleting finds a Pod that is still there well after its grace period. A StatefulSet makes no new one until it has gone.
func (s *workloadNamespace) stuckDeleting(pod *corev1.Pod) *fault {
	if snapshot.ControllerOf(pod).Kind == "ReplicaSet" || s.ReadAt.Sub(pod.DeletionTimestamp.Time) < startTime {
		return nil
	}
	f := &fault{problem: "Its Pod is stuck terminating", detail: s.eventsOf("Pod", pod, "FailedKillPod").message(), neverRan: true}
	if len(pod.Finalizers) > 0 {
		f.detail = "it has the finalizer " + strings.Join(pod.Finalizers, ", ")
	}
	return f
}

// depth ranks the faults of one workload's Pods; the lowest is reported. The catalogue's depths are doubled to
// leave room between them.
func (s *workloadNamespace) depth(f *fault) int {
	rank, afterAll := 2*reason.Depth(f.reason), 2*reason.Depth(reason.OtherCauses)+1
	switch {
	case f.reason == reason.NodeDown && s.inShoot:
		// The node has a finding of its own, so this ranks after a container's fault on another node.
		return 2*reason.Depth(reason.CrashLoop) + 1
	case f.reason == reason.NodeDown, f.pod == nil, f.evicted:
		return rank
	case f.recovered():
		return 2*afterAll + rank
	case snapshot.ControllerOf(f.owner).Kind == kindEtcd && allRun(f.pod) && !lasting(f.clue):
		// A member is not ready whenever the others have left it without a quorum.
		return afterAll + rank
	case f.single:
		return rank + 1
	}
	return rank
}

func allRun(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 0 && !slices.ContainsFunc(statuses, func(c corev1.ContainerStatus) bool { return c.State.Running == nil })
}
