package snapshot

import (
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Availability returns the Deployment's condition Available, or the zero value if it has none.
func Availability(deployment *appsv1.Deployment) appsv1.DeploymentCondition {
	return DeploymentCondition(deployment, appsv1.DeploymentAvailable)
}

// DeploymentCondition returns the Deployment's condition of that type, or the zero value if it has none.
func DeploymentCondition(deployment *appsv1.Deployment, of appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	condition, _ := lo.Find(deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == of })
	return condition
}

// AvailableSince returns when the Deployment became available, or the zero time if it is not.
func AvailableSince(deployment *appsv1.Deployment) time.Time {
	condition := Availability(deployment)
	return lo.Ternary(condition.Status == corev1.ConditionTrue, condition.LastTransitionTime.Time, time.Time{})
}

// PodCondition returns the Pod's condition of that type, or the zero value if it has none.
func PodCondition(pod *corev1.Pod, of corev1.PodConditionType) corev1.PodCondition {
	condition, _ := lo.Find(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == of })
	return condition
}

// Replicas returns how many Pods a workload of the control plane wants, and how many are ready. One that is missing wants none.
func (s *Snapshot) Replicas(workload Workload) (wanted, ready int32) {
	if d := Named(s.Deployments.Value, workload.Name); d != nil && workload.Kind == "Deployment" {
		return ptr.Deref(d.Spec.Replicas, 1), d.Status.ReadyReplicas
	}
	if set := Named(s.StatefulSets.Value, workload.Name); set != nil && workload.Kind == "StatefulSet" {
		return ptr.Deref(set.Spec.Replicas, 1), set.Status.ReadyReplicas
	}
	if etcd := Named(s.Etcds.Value, workload.Name); etcd != nil && workload.Kind == "Etcd" {
		// Its Pods may still be there, and failing, while it is scaled to zero.
		return max(etcd.Spec.Replicas, 1), etcd.Status.ReadyReplicas
	}
	return 0, 0
}

// EvidenceOutdated reports whether a Pod of a workload of the control plane has become ready, or has stopped being so, since its
// evidence was read. That is then about to be read again.
func (s *Snapshot) EvidenceOutdated(workload Workload) bool {
	then, known := s.SeedEvidence.Ready[workload]
	_, now := s.Replicas(workload)
	return known && then != now
}
