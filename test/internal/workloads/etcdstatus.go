package workloads

import (
	"slices"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetHealthyStatus gives the Etcd the status that etcd-druid reports while all its members are well.
func SetHealthyStatus(etcd *druidv1alpha1.Etcd) {
	var members []druidv1alpha1.EtcdMemberStatus
	for _, name := range druidv1alpha1.GetMemberNames(etcd) {
		members = append(members, member(name, 0, true))
	}
	replicas := etcd.Spec.Replicas
	setStatus(etcd, &appsv1.StatefulSet{Status: appsv1.StatefulSetStatus{ReadyReplicas: replicas, CurrentReplicas: replicas, UpdatedReplicas: replicas}}, members)
}

// setStatus follows etcd-druid's rules. The field ready and the counts come from the StatefulSet, so they change at once. The
// conditions about members come from those, which lag. BackupReady is left as it is.
func setStatus(etcd *druidv1alpha1.Etcd, set *appsv1.StatefulSet, members []druidv1alpha1.EtcdMemberStatus) {
	status, wanted := &etcd.Status, etcd.Spec.Replicas
	updated := set.Status.ObservedGeneration == set.Generation && set.Status.CurrentRevision == set.Status.UpdateRevision && set.Status.UpdatedReplicas == wanted
	status.Ready = new(updated && set.Status.ReadyReplicas >= wanted)
	status.Replicas, status.CurrentReplicas, status.ReadyReplicas = set.Status.CurrentReplicas, set.Status.CurrentReplicas, set.Status.ReadyReplicas

	count := map[druidv1alpha1.EtcdMemberConditionStatus]int{}
	for i := range members {
		count[members[i].Status]++
		members[i].LastTransitionTime = metav1.Now().Rfc3339Copy()
		for _, before := range status.Members {
			if before.Name == members[i].Name && before.Status == members[i].Status {
				members[i].LastTransitionTime = before.LastTransitionTime
			}
		}
	}
	status.Members = members
	ready, unknown := count[druidv1alpha1.EtcdMemberStatusReady], count[druidv1alpha1.EtcdMemberStatusUnknown]

	if len(members) == 0 {
		setCondition(etcd, druidv1alpha1.ConditionTypeReady, druidv1alpha1.ConditionUnknown, "NoMembersInStatus")
		setCondition(etcd, druidv1alpha1.ConditionTypeAllMembersReady, druidv1alpha1.ConditionUnknown, "NoMembersInStatus")
	} else {
		// A member that is Unknown counts towards the quorum.
		setEither(etcd, druidv1alpha1.ConditionTypeReady, ready+unknown > len(members)/2, "Quorate", "QuorumLost")
		setEither(etcd, druidv1alpha1.ConditionTypeAllMembersReady, ready == len(members) && ready >= int(wanted), "AllMembersReady", "NotAllMembersReady")
	}
	setEither(etcd, druidv1alpha1.ConditionTypeAllMembersUpdated, updated, "AllMembersUpdated", "NotAllMembersUpdated")
	setCondition(etcd, druidv1alpha1.ConditionTypeDataVolumesReady, druidv1alpha1.ConditionTrue, "NoWarningsFoundForDataVolumes")
	if unknown == len(members) {
		setCondition(etcd, druidv1alpha1.ConditionTypeClusterIDMismatch, druidv1alpha1.ConditionUnknown, "NoClusterIDDetected")
	} else {
		setCondition(etcd, druidv1alpha1.ConditionTypeClusterIDMismatch, druidv1alpha1.ConditionFalse, "NoClusterIDMismatchDetected")
	}
}

func setEither(etcd *druidv1alpha1.Etcd, of druidv1alpha1.ConditionType, holds bool, ifTrue, ifFalse string) {
	if holds {
		setCondition(etcd, of, druidv1alpha1.ConditionTrue, ifTrue)
	} else {
		setCondition(etcd, of, druidv1alpha1.ConditionFalse, ifFalse)
	}
}

func setCondition(etcd *druidv1alpha1.Etcd, of druidv1alpha1.ConditionType, status druidv1alpha1.ConditionStatus, reason string) {
	now := metav1.Now().Rfc3339Copy()
	condition := druidv1alpha1.Condition{Type: of, Status: status, Reason: reason, Message: reason, LastUpdateTime: now, LastTransitionTime: now}
	if i := slices.IndexFunc(etcd.Status.Conditions, func(c druidv1alpha1.Condition) bool { return c.Type == of }); i < 0 {
		etcd.Status.Conditions = append(etcd.Status.Conditions, condition)
	} else if etcd.Status.Conditions[i].Status != status {
		etcd.Status.Conditions[i] = condition
	}
}
