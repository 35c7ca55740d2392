package cause

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// What a program prints may hold anything, so a dump does without it. These functions remove it, and leave what Explain needs to
// find the same cause. They work in place.

// NotSaved stands for a text that has been removed.
const NotSaved = "(not saved)"

var (
	// harmlessOutput matches the usual failures of a probe, as the kubelet words them and as withoutIdentifiers leaves them.
	harmlessOutput = regexp.MustCompile(`^(HTTP probe failed with statuscode: \d{3}|` +
		`(Get "https?://[\d.:…]+/(health|healthz|livez|ready|readyz)?": )?(dial tcp [\d.:…]+: )?` +
		`(connect: connection refused|i/o timeout|EOF|context deadline exceeded( \(Client\.Timeout exceeded while awaiting headers\))?))?\.?\s*$`)
	// kubeletsFailure matches the Failed Events that are about an image or a configuration. The others quote the container runtime,
	// which may repeat a command, a variable or a hook's output.
	kubeletsFailure = regexp.MustCompile(`^(Failed to (pull|apply|inspect) |Error: (\w+$|(secret|configmap) "|couldn't find key ))`)
	// beforeOutput matches the words after which a message of ours, of the kubelet or of gardenlet quotes a program.
	beforeOutput = regexp.MustCompile(`(fails its (\w+ )?probe|cannot be started|Termination message|` +
		`(Liveness|Readiness|Startup) probe (failed|errored)[^:]*|logs of newest pod):\s`)
)

// failedStarts are the reasons of a waiting container whose message is the runtime's or a hook's.
var failedStarts = []string{"CreateContainerError", "RunContainerError", "PreStartHookError", "PostStartHookError"}

// RedactPod removes the termination messages, and the runtime's and the hooks' errors.
func RedactPod(pod *corev1.Pod) {
	for _, container := range containers(pod) {
		for _, state := range []corev1.ContainerState{container.State, container.LastTerminationState} {
			if state.Terminated != nil {
				state.Terminated.Message = redactOutput(state.Terminated.Message)
			}
			if state.Waiting != nil && slices.Contains(failedStarts, state.Waiting.Reason) {
				state.Waiting.Message = redactOutput(state.Waiting.Message)
			}
		}
	}
}

// RedactEvent removes a probe's output, and the runtime's errors.
func RedactEvent(event *corev1.Event) {
	if event.Reason == "Failed" && !kubeletsFailure.MatchString(event.Message) {
		event.Message = redactOutput(event.Message)
	}
	if probe, output, found := strings.Cut(event.Message, ": "); found && event.Reason == "Unhealthy" {
		event.Message = probe + ": " + redactOutput(output)
	}
}

// RedactMessage cuts a message where it begins to quote a program. Nothing marks the end of such a quote.
func RedactMessage(message *string) {
	if at := beforeOutput.FindStringIndex(*message); at != nil && !harmlessOutput.MatchString((*message)[at[1]:]) {
		*message = (*message)[:at[1]] + NotSaved + "."
	}
}

func redactOutput(output string) string {
	if harmlessOutput.MatchString(output) {
		return output
	}
	if i := slices.IndexFunc(tooLittleMemory, func(phrase string) bool { return says(output, phrase) }); i >= 0 {
		return tooLittleMemory[i] + " " + NotSaved
	}
	return NotSaved
}
