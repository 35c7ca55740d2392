package workloads

import (
	"testing"
	"time"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
)

func TestTheQuorumLagsBehindThePods(t *testing.T) {
	for name, c := range map[string]struct {
		leaseAge       time.Duration
		containerReady bool
		want           []string
	}{
		"two members have just crashed": {time.Second, false, []string{"Quorate", "AllMembersReady"}},
		"their Leases have expired":     {unknownAfter + time.Second, false, []string{"QuorumLost", "NotAllMembersReady"}},
		"their nodes are dead":          {unknownAfter + time.Second, true, []string{"Quorate", "NotAllMembersReady"}},
		"and have been for long":        {unknownAfter + notReadyAfter + time.Second, true, []string{"QuorumLost", "NotAllMembersReady"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, etcd := NewWithT(t), &druidv1alpha1.Etcd{Spec: druidv1alpha1.EtcdSpec{Replicas: 3}}
			setStatus(etcd, &appsv1.StatefulSet{Status: appsv1.StatefulSetStatus{ReadyReplicas: 1, UpdatedReplicas: 3}}, []druidv1alpha1.EtcdMemberStatus{
				member("a", 0, true), member("b", c.leaseAge, c.containerReady), member("c", c.leaseAge, c.containerReady),
			})
			g.Expect(etcd.Status.Ready).To(HaveValue(BeFalse()))
			g.Expect([]string{
				druidv1alpha1.GetCondition(etcd, druidv1alpha1.ConditionTypeReady).Reason, druidv1alpha1.GetCondition(etcd, druidv1alpha1.ConditionTypeAllMembersReady).Reason,
			}).To(Equal(c.want))
		})
	}
}
