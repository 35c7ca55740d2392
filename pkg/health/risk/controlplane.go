package risk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// The members of an etcd differ in size, and each read may reach another.
	nearlyFullPercent, roomAgainPercent = 80, 75
	// noticeablePercent is by how much the size must differ from the message's for that to change.
	noticeablePercent = 3
)

// defaultQuota is etcd-druid's.
var defaultQuota = resource.MustParse("8Gi")

func etcdNearlyFull(a *assessment) (risks []v1alpha1.Risk, _ error) {
	databases := a.Inside.Metrics.Value.Databases
	if err := cmp.Or(unread("the Etcds", a.Etcds.Err), unread("the API server's metrics", a.Inside.Metrics.Err)); err != nil {
		return nil, err
	} else if _, known := databases[v1beta1constants.ETCDMain]; !known {
		return nil, unread("the API server's metrics", errors.New("they lack the size of etcd-main"))
	}
	for _, etcd := range a.Etcds.Value {
		quota := lo.Ternary(etcd.Spec.Etcd.Quota != nil && etcd.Spec.Etcd.Quota.Sign() > 0, etcd.Spec.Etcd.Quota, &defaultQuota).DeepCopy()
		message := func(percent int) string {
			return fmt.Sprintf("Its database takes %d%% of its quota of %s. When it is full, the cluster refuses every %s.",
				percent, &quota, lo.Ternary(etcd.Name == v1beta1constants.ETCDEvents, "Event", "write"))
		}
		database, known := databases[etcd.Name]
		percent := int(100 * database.Bytes / quota.AsApproximateFloat64())
		risk := v1alpha1.Risk{
			Reason: reason.EtcdNearlyFull, Kind: "Etcd", Name: etcd.Name, Message: message(percent),
			Next: `kubectl get --raw /metrics | grep -E '^apiserver_(storage|resource)_(objects|size)'`, NextIn: v1alpha1.InShoot,
		}
		before, open := a.open(risk)
		if open && !known {
			risks = append(risks, before)
		}
		full := slices.ContainsFunc(a.causes, func(c v1alpha1.Cause) bool { return c.Reason == reason.EtcdFull && c.Name == etcd.Name })
		if full || percent < lo.Ternary(open, roomAgainPercent, nearlyFullPercent) {
			continue
		}
		for near := percent - noticeablePercent + 1; near < percent+noticeablePercent; near++ {
			risk.Message = lo.Ternary(before.Message == message(near), before.Message, risk.Message)
		}
		risks = append(risks, risk)
	}
	return risks, nil
}

func redundancyLost(a *assessment) ([]v1alpha1.Risk, error) {
	risks := lo.FilterMap(a.Etcds.Value, func(etcd *druidcorev1alpha1.Etcd, _ int) (v1alpha1.Risk, bool) { return a.memberLost(etcd) })
	if risk, lost := a.replicasLost(); lost {
		risks = append(risks, risk)
	}
	return risks, unread("the control plane", a.Etcds.Err, a.Deployments.Err)
}

// memberLost finds an Etcd that serves without all its members.
func (a *assessment) memberLost(etcd *druidcorev1alpha1.Etcd) (v1alpha1.Risk, bool) {
	risk := v1alpha1.Risk{
		Reason: reason.RedundancyLost, Kind: "Etcd", Name: etcd.Name,
		Message: fmt.Sprintf("It has its quorum, but not all of its %d members. If another fails, it stops serving.", etcd.Spec.Replicas),
		Next:    text.Command("kubectl", "-n", a.Namespace, "describe", "etcd", etcd.Name), NextIn: v1alpha1.InSeed,
	}
	lacking := !ptr.Deref(etcd.Status.Ready, false) && etcd.Status.ReadyReplicas < etcd.Spec.Replicas
	if members := druidcorev1alpha1.GetCondition(etcd, druidcorev1alpha1.ConditionTypeAllMembersReady); members != nil {
		// This condition has a time. It follows the members' Leases, so it may lag behind their Pods.
		risk.Since = members.LastTransitionTime
		lacking = members.Status == druidcorev1alpha1.ConditionFalse || lacking && members.Status != druidcorev1alpha1.ConditionTrue
	}
	return risk, etcd.Spec.Replicas > 1 && snapshot.HasQuorum(etcd) && a.isLasting(risk, lacking)
}

// replicasLost finds a highly available API server with one replica left.
func (a *assessment) replicasLost() (v1alpha1.Risk, bool) {
	d := snapshot.Named(a.Deployments.Value, v1beta1constants.DeploymentNameKubeAPIServer)
	if d == nil {
		return v1alpha1.Risk{}, false
	}
	risk := v1alpha1.Risk{
		Reason: reason.RedundancyLost, Kind: "Deployment", Name: d.Name, Since: metav1.NewTime(a.readinessChanged(d)),
		Message: "Only one of its replicas is ready. If that fails too, the API is down.",
		Next:    text.Command("kubectl", "-n", a.Namespace, "get", "pods", "-l", "role=apiserver"), NextIn: v1alpha1.InSeed,
	}
	// Gardener gives every API server two replicas, and a highly available one three.
	wanted := ptr.Deref(d.Spec.Replicas, 1)
	highlyAvailable := wanted > 2 || wanted > 1 && v1beta1helper.IsHAControlPlaneConfigured(a.Shoot)
	return risk, highlyAvailable && d.Status.ReadyReplicas > 0 && a.isLasting(risk, d.Status.ReadyReplicas == 1)
}

// readinessChanged returns when a Pod of the Deployment last became ready, or stopped being so. Its condition Available shows
// only when the first one did, or the last came back. While that is False, the Pods are read for the finding's cause.
func (a *assessment) readinessChanged(d *appsv1.Deployment) time.Time {
	workload, changed := snapshot.Workload{Kind: "Deployment", Name: d.Name}, snapshot.Availability(d).LastTransitionTime.Time
	if a.EvidenceOutdated(workload) {
		return a.time.Now()
	}
	for _, pod := range a.livePods(workload) {
		changed = lo.Latest(changed, snapshot.PodCondition(pod, corev1.PodReady).LastTransitionTime.Time)
	}
	return changed
}

// isLasting is for a state whose last change was at the risk's Since. The risk opens once the state has settled, and stays
// for a moment after it, since a replica that keeps crashing is ready between two crashes.
func (a *assessment) isLasting(risk v1alpha1.Risk, present bool) bool {
	if present {
		return a.hasLasted(risk, a.settle)
	}
	_, open := a.open(risk)
	return open && !a.time.Reached(risk.Since.Add(a.brief))
}
