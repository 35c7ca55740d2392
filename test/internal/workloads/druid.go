package workloads

import (
	"context"
	"errors"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Resources are those of every container in a control plane.
func Resources() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")},
	}
}

// syncEtcds does what etcd-druid does for readiness: it keeps a StatefulSet for each Etcd, and reports on it.
func (s *Seed) syncEtcds(ctx context.Context) error {
	etcds := &druidv1alpha1.EtcdList{}
	errs := []error{s.cache.List(ctx, etcds)}
	for _, etcd := range etcds.Items {
		set := &appsv1.StatefulSet{}
		if err := s.cache.Get(ctx, client.ObjectKeyFromObject(&etcd), set); apierrors.IsNotFound(err) {
			errs = append(errs, client.IgnoreAlreadyExists(s.client.Create(ctx, statefulSet(&etcd))))
		} else if ready := set.Status.ReadyReplicas > 0; err == nil && ready != *etcd.Status.Ready {
			etcd.Status.Ready = &ready
			errs = append(errs, s.client.Status().Update(ctx, &etcd))
		}
	}
	return errors.Join(errs...)
}

func statefulSet(etcd *druidv1alpha1.Etcd) *appsv1.StatefulSet {
	labels := druidv1alpha1.GetDefaultLabels(etcd.ObjectMeta)
	return &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: etcd.Namespace, Name: etcd.Name, Labels: labels, OwnerReferences: []metav1.OwnerReference{druidv1alpha1.GetAsOwnerReference(etcd.ObjectMeta)}},
		Spec: appsv1.StatefulSetSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "etcd", Image: "registry.example/etcd:v1", Resources: Resources()}}},
		}},
	}
}
