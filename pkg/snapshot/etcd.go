package snapshot

import (
	"cmp"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	"k8s.io/utils/ptr"
)

// HasQuorum reports whether the Etcd serves. Its status.ready asks for more: every member ready, and no rollout.
//
// The condition Ready alone does not tell either. It follows the members' Leases, and stays True for at least a minute after
// they have failed, whereas readyReplicas follows their Pods.
func HasQuorum(etcd *druidcorev1alpha1.Etcd) bool {
	if ptr.Deref(etcd.Status.Ready, false) {
		return true
	}
	// While an Etcd grows from one member to three, only those count that have joined.
	size := cmp.Or(int32(len(etcd.Status.Members)), etcd.Spec.Replicas)
	quorum := druidcorev1alpha1.GetCondition(etcd, druidcorev1alpha1.ConditionTypeReady)
	return (quorum == nil || quorum.Status != druidcorev1alpha1.ConditionFalse) && etcd.Status.ReadyReplicas > size/2
}
