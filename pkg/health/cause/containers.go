package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// startTime is how long a new container may take to become ready before its probe's failures count.
const startTime = 45 * time.Second

// exitsOnRequest are the exit codes of a program that the kubelet stops: a clean exit, Go's runtime exiting on a signal, SIGKILL
// and SIGTERM.
var exitsOnRequest = []int32{0, 2, 137, 143}

// lastEnd returns how the container's latest finished run ended, or nil.
func lastEnd(container corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
}

// finished is true for an init container that has done its work.
func finished(pod *corev1.Pod, container corev1.ContainerStatus) bool {
	return container.State.Terminated != nil && container.State.Terminated.ExitCode == 0 &&
		slices.ContainsFunc(pod.Status.InitContainerStatuses, func(init corev1.ContainerStatus) bool { return init.Name == container.Name })
}

// restarting finds a container that keeps ending, even if it is ready at this moment.
func restarting(s *workloadNamespace, pod *corev1.Pod) *fault {
	var faults []*fault
	for _, container := range inSpecOrder(pod) {
		end := lastEnd(container)
		backingOff := container.State.Waiting != nil && container.State.Waiting.Reason == "CrashLoopBackOff"
		var f *fault
		switch {
		case end == nil && backingOff:
			f = &fault{reason: reason.CrashLoop, problem: fmt.Sprintf("Container %q keeps exiting", container.Name)}
		case end == nil, finished(pod, container), container.State.Running != nil && s.ReadAt.Sub(end.FinishedAt.Time) > recent:
		default:
			f = s.whyEnded(pod, container, end)
		}
		if f == nil {
			continue
		}
		if !f.neverRan {
			f.next, f.lastRun = lookAt{logsOf: container.Name, logsFlag: "--previous"}, lo.FromPtr(end)
		}
		mayBeSingle := f.reason == reason.CrashLoop && !f.neverRan && !backingOff && exitedOnce(container)
		if !f.neverRan && f.reason != reason.OutOfMemory {
			f = s.withLogs(f, pod, container)
		}
		if mayBeSingle && !f.logExplainsExit() {
			f.reason, f.single, f.clue = reason.CrashLoop, true, snapshot.Clue{}
			f.problem = fmt.Sprintf("Container %q has exited with code %d", container.Name, end.ExitCode)
		}
		if running := container.State.Running != nil; running && f.single ||
			hasBeenReady(pod, container) && s.isHistory(end.FinishedAt.Time, freshTrouble, f.reason) {
			continue
		}
		faults = append(faults, f)
	}
	return lo.MinBy(faults, func(a, b *fault) bool { return amongContainers(a) < amongContainers(b) })
}

// exitedOnce reports whether the container got past its start, and then ended for the first time that its kubelet remembers.
func exitedOnce(container corev1.ContainerStatus) bool {
	end := lastEnd(container)
	lastRun := end.FinishedAt.Sub(end.StartedAt.Time)
	return !end.StartedAt.IsZero() && (lastRun > recent || lastRun >= leaseWait && exits(container) == 1)
}

// exits counts the container's runs that have ended. One that does not run has ended once more than it was restarted.
func exits(container corev1.ContainerStatus) int32 {
	return container.RestartCount + lo.Ternary[int32](container.State.Running == nil, 1, 0)
}

// logExplainsExit is false of the everyday errors of a program that was killed.
func (f *fault) logExplainsExit() bool {
	return f.clue.Reason != "" && (f.clue.Fatal || lasting(f.clue) || !slices.Contains(exitsOnRequest, f.lastRun.ExitCode))
}

// hasBeenReady reports whether the container runs, and is or was ready in this run. The Pod may be marked as not ready for the
// last run a moment after the next has begun.
func hasBeenReady(pod *corev1.Pod, container corev1.ContainerStatus) bool {
	running := container.State.Running
	return running != nil && (container.Ready || snapshot.PodCondition(pod, corev1.PodReady).LastTransitionTime.After(running.StartedAt.Add(loopSlack)))
}

// inSpecOrder returns the statuses, which the kubelet sorts by name, with the main container before its sidecars.
func inSpecOrder(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.SortedStableFunc(slices.Values(containers(pod)), func(a, b corev1.ContainerStatus) int {
		position := func(name string) int {
			return slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
		}
		return position(a.Name) - position(b.Name)
	})
}

// amongContainers ranks the faults of one Pod's containers; the lowest is reported.
func amongContainers(f *fault) int {
	switch {
	case f.single:
		return 2*reason.Depth(reason.CrashLoop) + 3
	case f.reason == reason.DependencyUnreachable && f.clue.Peer.Kind == "":
		// What it misses may well be the other container.
		return 2*reason.Depth(reason.CrashLoop) + 2
	case f.clue.Reason == "":
		return 2*reason.Depth(f.reason) + 1
	}
	return 2 * reason.Depth(f.reason)
}

func (s *workloadNamespace) whyEnded(pod *corev1.Pod, container corev1.ContainerStatus, end *corev1.ContainerStateTerminated) *fault {
	switch end.Reason {
	case "OOMKilled":
		return outOfMemory(pod, container.Name)
	case "StartError":
		return s.startFailed(pod, container, end.Message)
	}
	// Only the probes of the run that has ended can have ended it.
	probes := s.probeEvents(pod, container.Name).since(lo.Latest(end.StartedAt.Time, end.FinishedAt.Add(-recent)))
	killed, failed := probes.saying("probe, will be restarted"), probes.saying("Liveness probe", "Startup probe")
	// The kubelet rate-limits a Pod's Events, so a later kill in a loop may have none. A run that ends at once was never probed.
	if ran := end.FinishedAt.Sub(end.StartedAt.Time); len(failed) == 0 && ran > shortestProbedRun && ran <= longestLoop {
		failed = s.probeEvents(pod, container.Name).saying("Liveness probe", "Startup probe")
	}
	if slices.Contains(exitsOnRequest, end.ExitCode) &&
		(len(killed) > 0 || slices.ContainsFunc(failed, func(failure *corev1.Event) bool { return mayHaveEnded(failure, end) })) {
		return probeFailed(container.Name, failed)
	}
	if container.State.Running != nil && container.RestartCount < 2 && (container.Ready || s.outlived(container)) {
		// One restart is not yet a loop.
		return nil
	}
	f := &fault{reason: reason.CrashLoop, problem: fmt.Sprintf("Container %q keeps exiting with code %d", container.Name, end.ExitCode)}
	if end.Message != "" {
		f.evidence = []string{"Termination message: " + end.Message}
	}
	return f
}

const shortestProbedRun = 3 * time.Second

// mayHaveEnded reports whether a probe's failure can be why the run ended. Any program fails its probes before it listens, and
// after it has ended.
func mayHaveEnded(failure *corev1.Event, run *corev1.ContainerStateTerminated) bool {
	sinceStart, untilEnd := LastSeen(failure).Sub(run.StartedAt.Time), run.FinishedAt.Sub(LastSeen(failure))
	survivedStart := sinceStart >= 0 && sinceStart < startTime && untilEnd > longestLoop
	foundItGone := !failure.FirstTimestamp.Time.Before(run.FinishedAt.Time) && says(failure.Message, "connection refused")
	return untilEnd <= recent/2 && !survivedStart && !foundItGone
}

// outOfMemory does not say whose memory ran out, because OOMKilled does not tell.
func outOfMemory(pod *corev1.Pod, name string) *fault {
	f := &fault{reason: reason.OutOfMemory, problem: fmt.Sprintf("Container %q was killed for lack of memory, and has no limit of its own", name)}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if limit := container.Resources.Limits.Memory(); container.Name == name && !limit.IsZero() {
			f.problem = fmt.Sprintf("Container %q was killed for lack of memory: it reached its limit of %s, or its node ran out", name, limit)
		}
	}
	return f
}

// failingProbe finds a running container that is not ready, or is about to be restarted, because a probe fails.
func failingProbe(s *workloadNamespace, pod *corev1.Pod) *fault {
	for _, container := range containers(pod) {
		if container.State.Running == nil {
			continue
		}
		started := container.State.Running.StartedAt.Time
		probes := s.probeEvents(pod, container.Name).since(lo.Latest(started, s.ReadAt.Add(-recent)))
		if len(probes.saying("probe, will be restarted")) > 0 {
			return s.withLogs(probeFailed(container.Name, probes.saying("Liveness probe", "Startup probe")), pod, container)
		}
		if container.Ready {
			continue
		}
		// The kubelet rate-limits a Pod's Events, so the latest probe failure may have none. While the container is not ready, an
		// older Event still counts.
		probes = s.probeEvents(pod, container.Name).since(snapshot.PodCondition(pod, corev1.PodReady).LastTransitionTime.Add(-recent))
		failed := append(probes.saying("Readiness probe", "Startup probe"), probes...)
		f := probeFailed(container.Name, failed)
		if len(failed) == 0 {
			f.problem = fmt.Sprintf("Container %q does not become ready", container.Name)
		}
		f = s.withLogs(f, pod, container)
		switch starting := s.ReadAt.Sub(started) < startTime; {
		case lasting(f.clue), !starting && (len(failed) > 0 || f.clue.Reason != ""):
			return f
		case !starting && len(f.errors) > 0:
			return &fault{evidence: f.errors}
		}
	}
	return nil
}

func (s *workloadNamespace) probeEvents(pod *corev1.Pod, container string) events {
	return s.eventsOf("Pod", pod, "Unhealthy", "Killing").ofContainer(container).saying(" probe").where(func(event *corev1.Event) bool {
		return event.Reason != "Killing" || event.InvolvedObject.FieldPath != "" || says(event.Message, "Container "+container+" ")
	})
}

var (
	probeName   = regexp.MustCompile(`(?i)(liveness|readiness|startup) probe`)
	probeAnswer = regexp.MustCompile(`(?s)probe (?:failed|errored)[^:]*: (.*)`)
)

func probeFailed(container string, failures events) *fault {
	probe := strings.ToLower(cmp.Or(probeName.FindString(failures.message()), "probe"))
	f := &fault{reason: reason.ProbeFailed, problem: fmt.Sprintf("Container %q fails its %s", container, probe), next: lookAt{logsOf: container}}
	for _, event := range failures.saying(probe) {
		if answer := probeAnswer.FindStringSubmatch(event.Message); answer != nil {
			f.detail = answer[1]
			break
		}
	}
	return f
}
