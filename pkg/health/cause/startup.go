package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func containers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// containerNotCreated finds a container for which the kubelet lacks the image or the configuration.
func containerNotCreated(s *workloadNamespace, pod *corev1.Pod) *fault {
	for _, container := range containers(pod) {
		waiting := container.State.Waiting
		if waiting == nil {
			continue
		}
		failures := s.eventsOf("Pod", pod, "Failed", "InspectFailed").ofContainer(container.Name)
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
			// The kubelet alternates between the error and "backing off". The Event has the error at all times.
			return imagePullFailed(container.Name, container.Image, cmp.Or(failures.saying("Failed to pull", "Failed to apply", "Failed to inspect").message(), waiting.Message))
		case "CreateContainerConfigError":
			message := strings.TrimPrefix(cmp.Or(waiting.Message, failures.message()), "Error: ")
			if message == "" || says(message, "secret", "configmap") {
				return configurationMissing(message)
			}
			return cannotStart(pod, container.Name, message)
		case "CreateContainerError", "RunContainerError", "PreStartHookError", "PostStartHookError":
			return s.startFailed(pod, container, waiting.Message)
		}
	}
	return nil
}

// aroundRegistryAnswer matches what the kubelet and the container runtime put before the registry's answer.
var aroundRegistryAnswer = regexp.MustCompile(`(?i)(back-off pulling image|failed to (pull|pull and unpack) image|failed to resolve (reference|image))( "[^"]*")?(: |$)|ErrImagePull: |rpc error: code = \w+ desc = `)

func imagePullFailed(container, image, message string) *fault {
	f := &fault{reason: reason.ImagePullFailed, problem: fmt.Sprintf("The image of container %q cannot be pulled", container),
		evidence: []string{"Image: " + image}}
	f.detail = cmp.Or(aroundRegistryAnswer.ReplaceAllString(message, ""), image)
	f.root = "docker.io"
	if host, _, hasPath := strings.Cut(image, "/"); hasPath && strings.ContainsAny(host, ".:") {
		f.root = host
	}
	return f
}

// startFailed gives a failed start the same message whether the kubelet has just tried it or is backing off.
func (s *workloadNamespace) startFailed(pod *corev1.Pod, container corev1.ContainerStatus, message string) *fault {
	failures := s.eventsOf("Pod", pod, "Failed").ofContainer(container.Name).since(s.ReadAt.Add(-recent))
	if end := container.LastTerminationState.Terminated; end != nil && end.Reason == "StartError" {
		message = cmp.Or(end.Message, message)
	}
	return cannotStart(pod, container.Name, cmp.Or(failures.saying(tooLittleMemory...).message(), message, failures.message()))
}

func cannotStart(pod *corev1.Pod, container, message string) *fault {
	if says(message, tooLittleMemory...) {
		return outOfMemory(pod, container)
	}
	return &fault{reason: reason.CrashLoop, problem: fmt.Sprintf("Container %q cannot be started", container), detail: message, neverRan: true}
}

// aroundSandboxAnswer matches what the kubelet and the container runtime put before the network plugin's answer.
var aroundSandboxAnswer = regexp.MustCompile(`(?i)\(combined from similar events\): |failed to create pod sandbox: |rpc error: code = \w+ desc = |` +
	`failed to setup network for sandbox "[^"]*": `)

// tooLittleMemory is what a container runtime says of a memory limit that is too low even to set the container up.
var tooLittleMemory = []string{"OOM-killed", "memory limit too low", "Minimum memory limit"}

// stuckCreating explains a Pod of which no container has started. Only Events tell why. The kubelet attaches and
// mounts volumes, creates the sandbox and pulls images in that order, so the newest Event says how far it has come.
func stuckCreating(s *workloadNamespace, pod *corev1.Pod) *fault {
	if slices.ContainsFunc(containers(pod), func(c corev1.ContainerStatus) bool { return c.State.Waiting == nil || c.RestartCount > 0 }) {
		return nil
	}
	progress := s.eventsOf("Pod", pod, "Pulling", "FailedCreatePodSandBox", "NetworkNotReady", "FailedMount", "FailedMapVolume",
		"SuccessfulAttachVolume", "FailedAttachVolume", "FailedCreatePodContainer", "Failed")
	// "Unable to attach or mount volumes" says only that the kubelet still waits. Prefer the other Events, which say for what.
	if telling := progress.where(func(event *corev1.Event) bool { return !says(event.Message, "Unable to attach or mount volumes") }); len(telling) > 0 && telling[0].Reason != "SuccessfulAttachVolume" {
		progress = telling
	}
	if len(progress) == 0 || snapshot.PodCondition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue && progress[0].Reason != "FailedCreatePodSandBox" {
		return nil
	}
	switch message := progress.message(); progress[0].Reason {
	case "FailedAttachVolume":
		return s.volumeFault(pod, "does not attach", message)
	case "FailedMount", "FailedMapVolume":
		return s.mountFailed(pod, message)
	case "FailedCreatePodSandBox", "NetworkNotReady", "FailedCreatePodContainer", "Failed":
		// The Events about an image or a container name it. The kubelet's failure to make the Pod's directories does not.
		if progress[0].Reason == "Failed" && !says(message, "pod data directories") {
			return nil
		}
		// Search all recent Events, because only some of the failed attempts report the lack of memory.
		if len(progress.since(LastSeen(progress[0]).Add(-recent)).saying(tooLittleMemory...)) > 0 && len(pod.Spec.Containers) > 0 {
			return outOfMemory(pod, pod.Spec.Containers[0].Name)
		}
		return &fault{
			reason: reason.SandboxFailed, problem: "The kubelet cannot set up its Pod's sandbox or network",
			detail: aroundSandboxAnswer.ReplaceAllString(message, ""), evidence: []string{"Node: " + pod.Spec.NodeName},
		}
	}
	return nil
}
