package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// exitsOnRequest are the exit codes of a program that the kubelet stops: a clean exit, Go's runtime exiting on a signal, SIGKILL
// and SIGTERM.
var exitsOnRequest = []int32{0, 2, 137, 143}

// restarting finds a container that keeps ending, even if it is ready at this moment.
func restarting(s *workloadNamespace, pod *corev1.Pod) *fault {
	var faults []*fault
	for i, container := range containers(pod) {
		end := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		backingOff := container.State.Waiting != nil && container.State.Waiting.Reason == "CrashLoopBackOff"
		initDone := i < len(pod.Status.InitContainerStatuses) && container.State.Terminated != nil && end.ExitCode == 0
		switch {
		case end == nil && backingOff:
			faults = append(faults, &fault{reason: reason.CrashLoop, problem: fmt.Sprintf("Container %q keeps exiting", container.Name),
				next: lookAt{logsOf: container.Name, logsFlag: "--previous"}})
		case end == nil, initDone, container.State.Running != nil && s.ReadAt.Sub(end.FinishedAt.Time) > recent:
		default:
			if f := s.whyEnded(pod, container, end); f != nil {
				if !f.neverRan {
					f.next = lookAt{logsOf: container.Name, logsFlag: "--previous"}
				}
				faults = append(faults, f)
			}
		}
	}
	return lo.MinBy(faults, func(a, b *fault) bool { return reason.Depth(a.reason) < reason.Depth(b.reason) })
}

func (s *workloadNamespace) whyEnded(pod *corev1.Pod, container corev1.ContainerStatus, end *corev1.ContainerStateTerminated) *fault {
	switch end.Reason {
	case "OOMKilled":
		return outOfMemory(pod, container.Name)
	case "StartError":
		return s.startFailed(pod, container, end.Message)
	}
	probes := s.probeEvents(pod, container.Name).since(end.FinishedAt.Add(-recent))
	killed, failed := probes.saying("probe, will be restarted"), probes.saying("Liveness probe", "Startup probe")
	if len(killed) > 0 || len(failed.since(end.FinishedAt.Add(-recent/2))) > 0 && slices.Contains(exitsOnRequest, end.ExitCode) {
		return probeFailed(container.Name, failed)
	}
	if container.State.Running != nil && container.RestartCount < 2 {
		// One restart is not yet a loop.
		return nil
	}
	f := &fault{reason: reason.CrashLoop, problem: fmt.Sprintf("Container %q keeps exiting with code %d", container.Name, end.ExitCode)}
	if end.Message != "" {
		f.evidence = []string{"Termination message: " + end.Message}
	}
	return f
}

func outOfMemory(pod *corev1.Pod, name string) *fault {
	f := &fault{reason: reason.OutOfMemory, problem: fmt.Sprintf("Container %q was killed because its node ran out of memory", name)}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if limit := container.Resources.Limits.Memory(); container.Name == name && !limit.IsZero() {
			f.problem = fmt.Sprintf("Container %q was killed for passing its memory limit of %s", name, limit)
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
		probes := s.probeEvents(pod, container.Name).since(s.ReadAt.Add(-recent))
		if len(probes.saying("probe, will be restarted")) > 0 {
			return probeFailed(container.Name, probes.saying("Liveness probe", "Startup probe"))
		}
		if container.Ready {
			continue
		}
		// The kubelet rate-limits a Pod's Events, so the latest probe failure may have none. While the container is not ready, an
		// older Event still counts.
		probes = s.probeEvents(pod, container.Name).since(podCondition(pod, corev1.PodReady).LastTransitionTime.Add(-recent))
		if failed := append(probes.saying("Readiness probe", "Startup probe"), probes...); len(failed) > 0 {
			return probeFailed(container.Name, failed)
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
