package evidence

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// podsPerOwner is how many Pods are kept of a ReplicaSet, StatefulSet or DaemonSet, the most troubled first. As many
// evicted ones are kept besides, the latest first.
const podsPerOwner = 5

func selectPods(_ context.Context, r *reading) *selection[*corev1.Pod] {
	owners, selectors := map[snapshot.Workload]bool{}, []*metav1.LabelSelector{}
	for _, owner := range r.PodOwners(r.Of...) {
		owners[owner.Workload()], selectors = true, append(selectors, owner.Selector)
	}
	ownersUnread := cmp.Or(r.ReplicaSets.Err, r.StatefulSets.Err, r.DaemonSets.Err) != nil
	s := &selection[*corev1.Pod]{
		wanted: func(pod *corev1.Pod) bool {
			// Skip a Pod that has ended, unless it was evicted. Its owner has replaced it.
			owner, ended := snapshot.ControllerOf(pod), pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
			return (!ended || pod.Status.Reason == cause.Evicted) && (owners[owner] || ownersUnread && slices.ContainsFunc(r.Of, owner.NamedAfter))
		},
		group: func(pod *corev1.Pod) string {
			return fmt.Sprint(snapshot.ControllerOf(pod), pod.Status.Reason == cause.Evicted)
		},
		most: podsPerOwner,
		order: func(a, b *corev1.Pod) int {
			if a.Status.Reason == cause.Evicted {
				return cmp.Or(cause.EndOf(b).Compare(cause.EndOf(a)), strings.Compare(a.Name, b.Name))
			}
			return cmp.Or(trouble(b)-trouble(a), strings.Compare(a.Name, b.Name))
		},
	}
	switch common := commonRequirements(selectors); {
	case ownersUnread:
	case len(owners) == 0:
		return nil
	case len(common) > 0:
		// One label only: the Pods in a dump have no other.
		s.labels = common[:1]
	}
	return s
}

// trouble ranks a Pod that is not ready above one that is, and then by whether a container waits or has restarted.
func trouble(pod *corev1.Pod) (rank int) {
	if !health.IsPodReady(pod) {
		rank += 2
	}
	containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	if slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return c.State.Waiting != nil || c.RestartCount > 0 }) {
		rank++
	}
	return rank
}

func trimPod(pod *corev1.Pod) *corev1.Pod {
	trimmed := &corev1.Pod{
		ObjectMeta: trimMeta(&pod.ObjectMeta, appsv1.ControllerRevisionHashLabelKey), Spec: trimPodSpec(pod),
		Status: corev1.PodStatus{
			Phase: pod.Status.Phase, Conditions: slices.Clone(pod.Status.Conditions),
			InitContainerStatuses: trimStatuses(pod.Status.InitContainerStatuses), ContainerStatuses: trimStatuses(pod.Status.ContainerStatuses),
		},
	}
	if pod.DeletionTimestamp != nil {
		trimmed.Finalizers = pod.Finalizers
	}
	if pod.Status.Reason == cause.Evicted {
		trimmed.Status.Reason, trimmed.Status.Message = pod.Status.Reason, text.Clip(pod.Status.Message, maxMessageBytes)
	}
	for i := range trimmed.Status.Conditions {
		clip(&trimmed.Status.Conditions[i].Message)
	}
	if pod.Spec.NodeName == "" {
		trimmed.Spec.NodeSelector, trimmed.Spec.Tolerations = pod.Spec.NodeSelector, pod.Spec.Tolerations
		if pod.Spec.Affinity != nil {
			trimmed.Spec.Affinity = &corev1.Affinity{NodeAffinity: pod.Spec.Affinity.NodeAffinity}
		}
	}
	return trimmed
}

func trimPodSpec(pod *corev1.Pod) corev1.PodSpec {
	spec := outline(&pod.Spec)
	spec.NodeName = pod.Spec.NodeName
	addLimits := func(kept, whole []corev1.Container) {
		for i := range kept {
			kept[i].Resources.Limits = whole[i].Resources.Limits
		}
	}
	addLimits(spec.InitContainers, pod.Spec.InitContainers)
	addLimits(spec.Containers, pod.Spec.Containers)
	for i, volume := range pod.Spec.Volumes {
		spec.Volumes[i].PersistentVolumeClaim = volume.PersistentVolumeClaim
		if volume.Ephemeral != nil {
			spec.Volumes[i].Ephemeral = &corev1.EphemeralVolumeSource{}
		}
	}
	return spec
}

func trimStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	return lo.Map(statuses, func(status corev1.ContainerStatus, _ int) corev1.ContainerStatus {
		return corev1.ContainerStatus{
			Name: status.Name, Image: status.Image, Ready: status.Ready, RestartCount: status.RestartCount,
			State: trimState(status.State), LastTerminationState: trimState(status.LastTerminationState),
		}
	})
}

func trimState(state corev1.ContainerState) corev1.ContainerState {
	trimmed := *state.DeepCopy()
	if trimmed.Waiting != nil {
		clip(&trimmed.Waiting.Message)
	}
	if trimmed.Terminated != nil {
		trimmed.Terminated.ContainerID = ""
		clip(&trimmed.Terminated.Message)
	}
	return trimmed
}

func clip(message *string) {
	*message = text.Clip(*message, maxMessageBytes)
}
