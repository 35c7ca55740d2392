package workloads

import (
	"context"
	"errors"
	"time"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	etcdContainer = "etcd"
	// unknownAfter is how long a member counts as ready after it has last renewed its Lease. notReadyAfter is how much longer it
	// may be Unknown. etcd-druid's defaults are 1 and 5 minutes.
	unknownAfter, notReadyAfter = 3 * time.Second, 15 * time.Second
)

// syncEtcds does what etcd-druid does for readiness: it keeps a StatefulSet for each Etcd, and reports on it and on the members.
func (s *Seed) syncEtcds(ctx context.Context) error {
	etcds := &druidv1alpha1.EtcdList{}
	errs := []error{s.cache.List(ctx, etcds)}
	for _, etcd := range etcds.Items {
		errs = append(errs, s.syncEtcd(ctx, &etcd))
	}
	return errors.Join(errs...)
}

func (s *Seed) syncEtcd(ctx context.Context, etcd *druidv1alpha1.Etcd) error {
	set := &appsv1.StatefulSet{}
	if err := s.cache.Get(ctx, client.ObjectKeyFromObject(etcd), set); apierrors.IsNotFound(err) {
		return client.IgnoreAlreadyExists(s.client.Create(ctx, statefulSet(etcd)))
	} else if err != nil {
		return err
	}
	members, err := s.members(ctx, etcd)
	if err != nil {
		return err
	}
	before := etcd.Status.DeepCopy()
	if setStatus(etcd, set, members); equality.Semantic.DeepEqual(before, &etcd.Status) {
		return nil
	}
	return s.client.Status().Update(ctx, etcd)
}

// members lists those that have joined. A member renews its Lease for as long as it runs.
func (s *Seed) members(ctx context.Context, etcd *druidv1alpha1.Etcd) ([]druidv1alpha1.EtcdMemberStatus, error) {
	var members []druidv1alpha1.EtcdMemberStatus
	for _, name := range druidv1alpha1.GetAllPodNames(etcd.ObjectMeta, etcd.Spec.Replicas) {
		key, pod := client.ObjectKey{Namespace: etcd.Namespace, Name: name}, &corev1.Pod{}
		if err := s.cache.Get(ctx, key, pod); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if s.runs(pod) {
			s.renewed[key] = time.Now()
		}
		if renewed, joined := s.renewed[key]; joined {
			containers := pod.Status.ContainerStatuses
			members = append(members, member(name, time.Since(renewed), len(containers) > 0 && containers[0].Ready))
		}
	}
	return members, nil
}

// member judges a member by its Lease, and only then by its container. On a dead node a container stays ready, because nobody
// is left to say otherwise.
func member(name string, leaseAge time.Duration, containerReady bool) druidv1alpha1.EtcdMemberStatus {
	status, reason := druidv1alpha1.EtcdMemberStatusUnknown, "LeaseExpired"
	switch {
	case leaseAge <= unknownAfter:
		status, reason = druidv1alpha1.EtcdMemberStatusReady, "LeaseSucceeded"
	case leaseAge > unknownAfter+notReadyAfter:
		status, reason = druidv1alpha1.EtcdMemberStatusNotReady, "UnknownGracePeriodExceeded"
	case !containerReady:
		status, reason = druidv1alpha1.EtcdMemberStatusNotReady, "ContainersNotReady"
	}
	return druidv1alpha1.EtcdMemberStatus{Name: name, Status: status, Reason: reason}
}

func statefulSet(etcd *druidv1alpha1.Etcd) *appsv1.StatefulSet {
	labels := druidv1alpha1.GetDefaultLabels(etcd.ObjectMeta)
	selector := &metav1.LabelSelector{MatchLabels: labels}
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: etcd.Namespace, Name: etcd.Name, Labels: labels, OwnerReferences: []metav1.OwnerReference{druidv1alpha1.GetAsOwnerReference(etcd.ObjectMeta)}},
		Spec: appsv1.StatefulSetSpec{Replicas: &etcd.Spec.Replicas, PodManagementPolicy: appsv1.ParallelPodManagement, Selector: selector, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{
				Containers:                []corev1.Container{{Name: etcdContainer, Image: "registry.example/etcd:v1", Resources: Resources()}},
				TopologySpreadConstraints: OnePerNode(etcd.Spec.Replicas, selector),
			},
		}},
	}
}
