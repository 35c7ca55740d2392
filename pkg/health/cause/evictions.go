package cause

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Evicted is the reason that a kubelet gives a Pod that it has evicted or turned away, and the Event about that.
const Evicted = "Evicted"

// evicted finds that the kubelet has evicted the Pod in the last minutes, or its predecessor of the same name in a StatefulSet.
func evicted(s *workloadNamespace, pod *corev1.Pod) *fault {
	at, message := EndOf(pod), pod.Status.Message
	if pod.Status.Reason != Evicted {
		evictions := s.eventsOf("Pod", &metav1.ObjectMeta{Name: pod.Name}, Evicted)
		if len(evictions) == 0 {
			return nil
		}
		at, message = LastSeen(evictions[0]), evictions.message()
	}
	if s.ReadAt.Sub(at) > recent {
		return nil
	}
	// The sentences after the first have the usage at that moment.
	why, _, _ := strings.Cut(strings.TrimPrefix(message, "Pod was rejected: "), ". ")
	f := &fault{reason: reason.Evicted, problem: "The kubelet evicts its Pods", detail: why}
	if node := snapshot.Named(s.Nodes.Value, pod.Spec.NodeName); node != nil && len(pressures(node)) > 0 && forItsNode(why) {
		f = s.nodeUnderPressure(node)
	} else if forItsNode(why) {
		f.problem = "The kubelet has evicted its Pods, for a pressure on their node that has passed"
	}
	if f.reason == reason.Evicted && s.isHistory(at, freshEviction, reason.Evicted, reason.NodePressure) {
		return nil
	}
	f.evicted = true
	return f
}

// forItsNode tells an eviction for the node's pressure from one for the Pod's own limit.
func forItsNode(message string) bool { return says(message, "The node ") }

// EndOf returns when a Pod that has ended did so, as well as its status tells.
func EndOf(pod *corev1.Pod) time.Time {
	changes := lo.Map(pod.Status.Conditions, func(c corev1.PodCondition, _ int) time.Time { return c.LastTransitionTime.Time })
	for _, container := range containers(pod) {
		changes = append(changes, lo.FromPtr(container.State.Terminated).FinishedAt.Time)
	}
	return lo.Latest(append(changes, pod.CreationTimestamp.Time)...)
}

// afterEvictions drops the evictions if a Pod that has come since has a fault of its own. Failing a probe is none, because a
// Pod fails its probes while it starts and while it is evicted.
func afterEvictions(faults []*fault) []*fault {
	if slices.ContainsFunc(faults, func(f *fault) bool {
		return !f.evicted && f.reason != "" && f.reason != reason.ProbeFailed && !f.recovered()
	}) {
		return slices.DeleteFunc(faults, func(f *fault) bool { return f.evicted && f.reason == reason.Evicted })
	}
	return faults
}
