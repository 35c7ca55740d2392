package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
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
	// Ready is for those in the seed. When it changes, their evidence is out of date.
	Ready ReadyReplicas
}

// ReadyReplicas says how many Pods of each workload are ready, by the workload's status.
type ReadyReplicas map[Workload]int32

// Evidence is what explains why the workloads of one namespace fail. It is read only while they do.
type Evidence struct {
	// Of are the workloads that were asked about. The evidence says nothing of any other.
	Of     []Workload
	ReadAt time.Time
	// Ready is that of the suspects when the read began. It is nil if the evidence is as new as the rest of the snapshot.
	Ready ReadyReplicas `json:"-"`
	// Unread names the kinds whose read failed, for a message. Err is the first one's error.
	Unread []string
	Err    error

	// Each part fails by itself. Before a rule concludes anything from an object's absence, it must look at the part's Err.
	ReplicaSets  Part[[]*appsv1.ReplicaSet]
	StatefulSets Part[[]*appsv1.StatefulSet]
	DaemonSets   Part[[]*appsv1.DaemonSet]
	Pods         Part[[]*corev1.Pod]
	Claims       Part[[]*corev1.PersistentVolumeClaim]
	Events       Part[[]*corev1.Event]
	// Nodes are the seed's nodes that are not ready or are under pressure, and have, or could take, one of the Pods.
	Nodes Part[[]*corev1.Node]
	// Logs has what was kept of the logs that could be read, even if Err says that another could not.
	Logs Part[[]Log]
	// NodeEvents are about the shoot's nodes that are among the workloads, with the kind Node.
	NodeEvents Part[[]*corev1.Event]
	// Budgets are the shoot's PodDisruptionBudgets that allow no eviction. They are read while a drain is blocked.
	Budgets Part[[]*policyv1.PodDisruptionBudget]
	// CertificateRequests are those of the shoot's nodes that have no certificate. They are read while Machines do not join.
	CertificateRequests Part[[]*certificatesv1.CertificateSigningRequest]
}

// PodOwner is a ReplicaSet, StatefulSet or DaemonSet.
type PodOwner struct {
	metav1.Object
	Kind     string
	Selector *metav1.LabelSelector
	// LacksPods is true if it has created fewer Pods than it wants.
	LacksPods bool
	// Retired is true for a ReplicaSet that a rollout has scaled to zero. It keeps the Pods that were evicted.
	Retired bool
}

// Workload returns the owner's kind and name.
func (o PodOwner) Workload() Workload {
	return Workload{o.Kind, o.GetName()}
}

// PodOwners returns what creates the workloads' Pods. Of an owner that could not be read, it has only what a Pod says.
func (e *Evidence) PodOwners(workloads ...Workload) []PodOwner {
	var owners []PodOwner
	for _, set := range e.ReplicaSets.Value {
		wanted := ptr.Deref(set.Spec.Replicas, 1)
		owners = append(owners, PodOwner{set, "ReplicaSet", set.Spec.Selector, set.Status.Replicas < wanted, wanted == 0})
	}
	for _, set := range e.StatefulSets.Value {
		owners = append(owners, PodOwner{set, "StatefulSet", set.Spec.Selector, set.Status.Replicas < ptr.Deref(set.Spec.Replicas, 1), false})
	}
	for _, set := range e.DaemonSets.Value {
		owners = append(owners, PodOwner{set, "DaemonSet", set.Spec.Selector, set.Status.CurrentNumberScheduled < set.Status.DesiredNumberScheduled, false})
	}
	for _, pod := range e.Pods.Value {
		owner := ControllerOf(pod)
		i := slices.IndexFunc(workloads, owner.NamedAfter)
		if i >= 0 && !slices.ContainsFunc(owners, func(known PodOwner) bool { return known.Workload() == owner }) {
			controller := []metav1.OwnerReference{{Kind: workloads[i].Kind, Name: workloads[i].Name, Controller: new(true)}}
			owners = append(owners, PodOwner{Object: &metav1.ObjectMeta{Name: owner.Name, OwnerReferences: controller}, Kind: owner.Kind})
		}
	}
	return slices.DeleteFunc(owners, func(owner PodOwner) bool { return !Includes(workloads, owner.Kind, owner) })
}

// PodsOf returns the Pods that those owners have created.
func (e *Evidence) PodsOf(owners ...PodOwner) []*corev1.Pod {
	return lo.FlatMap(owners, func(owner PodOwner, _ int) []*corev1.Pod {
		return lo.Filter(e.Pods.Value, func(pod *corev1.Pod, _ int) bool { return ControllerOf(pod) == owner.Workload() })
	})
}

// OwnerKind returns the kind of the objects that create the workload's Pods.
func (w Workload) OwnerKind() string {
	if !w.HasPods() {
		return ""
	}
	return cmp.Or(map[string]string{"Deployment": "ReplicaSet", "DaemonSet": "DaemonSet"}[w.Kind], "StatefulSet")
}

// NamedAfter reports whether a Pod's owner has the name that the workload would give it: a Deployment "a" has the ReplicaSet
// "a-HASH", a Prometheus "a" the StatefulSet "prometheus-a", and an Etcd "a" the StatefulSet "a".
func (w Workload) NamedAfter(workload Workload) bool {
	if w.Kind == "ReplicaSet" {
		return workload == Workload{"Deployment", w.Name[:max(0, strings.LastIndex(w.Name, "-"))]}
	}
	return w.Kind == workload.OwnerKind() && (w.Name == workload.Name || w.Name == strings.ToLower(workload.Kind)+"-"+workload.Name)
}

// Includes reports whether the object, which is of that kind, is one of the workloads or is controlled by one.
func Includes(workloads []Workload, kind string, object metav1.Object) bool {
	return slices.Contains(workloads, Workload{kind, object.GetName()}) || slices.Contains(workloads, ControllerOf(object))
}

// ControllerOf names the object's controller. It returns the zero value if there is none.
func ControllerOf(object metav1.Object) Workload {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return Workload{owner.Kind, owner.Name}
	}
	return Workload{}
}

// ClaimsOf returns the names of the PersistentVolumeClaims that the Pods mount.
func ClaimsOf(pods ...*corev1.Pod) (names []string) {
	for _, pod := range pods {
		for _, volume := range pod.Spec.Volumes {
			if volume.PersistentVolumeClaim != nil {
				names = append(names, volume.PersistentVolumeClaim.ClaimName)
			} else if volume.Ephemeral != nil {
				names = append(names, pod.Name+"-"+volume.Name)
			}
		}
	}
	return names
}
