package evidence

import (
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Each function here returns a new object with only the fields that explain a fault. Commands, environment variables
// and annotations are left out, so that evidence can be saved in a dump.

// maxMessageBytes is large enough to include a registry's answer, before which the kubelet repeats the image's name three times.
const maxMessageBytes = 1024

func trimMeta(meta *metav1.ObjectMeta, labels ...string) metav1.ObjectMeta {
	trimmed := metav1.ObjectMeta{
		Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, Generation: meta.Generation,
		CreationTimestamp: meta.CreationTimestamp, DeletionTimestamp: meta.DeletionTimestamp, Labels: observe.Only(meta.Labels, labels...),
	}
	if controller := metav1.GetControllerOf(meta); controller != nil {
		trimmed.OwnerReferences = []metav1.OwnerReference{*controller}
	}
	return trimmed
}

func trimReplicaSet(set *appsv1.ReplicaSet) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: trimMeta(&set.ObjectMeta), Spec: appsv1.ReplicaSetSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector}, Status: set.Status}
}

func trimStatefulSet(set *appsv1.StatefulSet) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: trimMeta(&set.ObjectMeta, v1beta1constants.GardenRole, v1beta1constants.LabelRole),
		Spec:       appsv1.StatefulSetSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector}, Status: set.Status,
	}
}

func trimDaemonSet(set *appsv1.DaemonSet) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: trimMeta(&set.ObjectMeta), Spec: appsv1.DaemonSetSpec{Selector: set.Spec.Selector}, Status: set.Status}
}

// trimPod keeps the label by which the Pod was selected, so that it is found again in a dump.
func trimPod(pod *corev1.Pod, label string) *corev1.Pod {
	trimmed := &corev1.Pod{
		ObjectMeta: trimMeta(&pod.ObjectMeta, label),
		Spec:       corev1.PodSpec{NodeName: pod.Spec.NodeName, InitContainers: trimContainers(pod.Spec.InitContainers), Containers: trimContainers(pod.Spec.Containers)},
		Status: corev1.PodStatus{
			Phase: pod.Status.Phase, Conditions: slices.Clone(pod.Status.Conditions),
			InitContainerStatuses: trimStatuses(pod.Status.InitContainerStatuses), ContainerStatuses: trimStatuses(pod.Status.ContainerStatuses),
		},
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
	for _, volume := range pod.Spec.Volumes {
		kept := corev1.Volume{Name: volume.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: volume.PersistentVolumeClaim}}
		if volume.Ephemeral != nil {
			kept.Ephemeral = &corev1.EphemeralVolumeSource{}
		}
		trimmed.Spec.Volumes = append(trimmed.Spec.Volumes, kept)
	}
	return trimmed
}

func trimContainers(containers []corev1.Container) []corev1.Container {
	var trimmed []corev1.Container
	for _, container := range containers {
		trimmed = append(trimmed, corev1.Container{Name: container.Name, Resources: corev1.ResourceRequirements{Limits: container.Resources.Limits}})
	}
	return trimmed
}

func trimStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var trimmed []corev1.ContainerStatus
	for _, status := range statuses {
		trimmed = append(trimmed, corev1.ContainerStatus{
			Name: status.Name, Image: status.Image, Ready: status.Ready, RestartCount: status.RestartCount,
			State: trimState(status.State), LastTerminationState: trimState(status.LastTerminationState),
		})
	}
	return trimmed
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

func trimClaim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: trimMeta(&claim.ObjectMeta),
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: claim.Spec.VolumeName}, Status: corev1.PersistentVolumeClaimStatus{Phase: claim.Status.Phase},
	}
}

func trimEvent(event *corev1.Event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: trimMeta(&event.ObjectMeta), InvolvedObject: event.InvolvedObject, Type: event.Type, Reason: event.Reason, Message: text.Clip(event.Message, maxMessageBytes),
		FirstTimestamp: event.FirstTimestamp, LastTimestamp: event.LastTimestamp, EventTime: event.EventTime, Series: event.Series,
	}
}

// trimNode keeps the condition Ready, and what a Pod's selectors and tolerations are matched against.
func trimNode(node *corev1.Node) *corev1.Node {
	trimmed := &corev1.Node{ObjectMeta: trimMeta(&node.ObjectMeta), Spec: corev1.NodeSpec{Taints: node.Spec.Taints, Unschedulable: node.Spec.Unschedulable}}
	trimmed.Labels = node.Labels
	trimmed.Status.Conditions = slices.DeleteFunc(slices.Clone(node.Status.Conditions), func(c corev1.NodeCondition) bool { return c.Type != corev1.NodeReady })
	return trimmed
}

func clip(message *string) {
	*message = text.Clip(*message, maxMessageBytes)
}
