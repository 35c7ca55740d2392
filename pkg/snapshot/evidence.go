package snapshot

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Workload names something that has Pods: a Deployment, StatefulSet or DaemonSet, or the owner of a StatefulSet, such
// as an Etcd.
type Workload struct {
	Kind, Name string
}

// Suspects are the workloads behind a shoot's findings, in the control-plane namespace and in the shoot's kube-system.
type Suspects struct {
	Seed, Shoot []Workload
}

// Evidence is what explains why the workloads of one namespace fail. It is read only while they do.
type Evidence struct {
	// Of are the workloads that were asked about. The evidence says nothing of any other.
	Of     []Workload
	ReadAt time.Time
	// Err says why the evidence could not be read.
	Err error

	ReplicaSets  []*appsv1.ReplicaSet
	StatefulSets []*appsv1.StatefulSet
	DaemonSets   []*appsv1.DaemonSet
	Pods         []*corev1.Pod
	Claims       []*corev1.PersistentVolumeClaim
	Events       []*corev1.Event
	// Nodes are the seed's nodes that are not ready and have, or could take, one of the Pods.
	Nodes []*corev1.Node
}

// PodOwner is a ReplicaSet, StatefulSet or DaemonSet.
type PodOwner struct {
	metav1.Object
	Kind     string
	Selector *metav1.LabelSelector
	// LacksPods is true if it has created fewer Pods than it wants.
	LacksPods bool
}

// PodOwners returns what creates the workload's Pods.
func (e *Evidence) PodOwners(workload Workload) []PodOwner {
	var owners []PodOwner
	for _, set := range e.ReplicaSets {
		owners = append(owners, PodOwner{set, "ReplicaSet", set.Spec.Selector, set.Status.Replicas < ptr.Deref(set.Spec.Replicas, 1)})
	}
	for _, set := range e.StatefulSets {
		owners = append(owners, PodOwner{set, "StatefulSet", set.Spec.Selector, set.Status.Replicas < ptr.Deref(set.Spec.Replicas, 1)})
	}
	for _, set := range e.DaemonSets {
		owners = append(owners, PodOwner{set, "DaemonSet", set.Spec.Selector, set.Status.CurrentNumberScheduled < set.Status.DesiredNumberScheduled})
	}
	return slices.DeleteFunc(owners, func(owner PodOwner) bool { return !workload.Includes(owner.Kind, owner) })
}

// Includes reports whether the object, which is of that kind, is the workload or is controlled by it.
func (w Workload) Includes(kind string, object metav1.Object) bool {
	return w == Workload{kind, object.GetName()} || w == ControllerOf(object)
}

// ControllerOf names the object's controller. It returns the zero value if there is none.
func ControllerOf(object metav1.Object) Workload {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return Workload{owner.Kind, owner.Name}
	}
	return Workload{}
}

// ClaimsOf returns the names of the PersistentVolumeClaims that the Pod mounts.
func ClaimsOf(pod *corev1.Pod) []string {
	var names []string
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}
