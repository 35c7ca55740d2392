package landscape

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PlacePod gives a Deployment of the control plane a ReplicaSet, and a Pod on that node of the seed. It is for tests that do not
// call StartWorkloads.
func (s *Shoot) PlacePod(ctx context.Context, name, node string) error {
	deployment := &appsv1.Deployment{}
	if err := s.get(ctx, name, deployment); err != nil {
		return err
	}
	template := deployment.Spec.Template
	set := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: template}}
	pod := &corev1.Pod{Spec: *template.Spec.DeepCopy()}
	pod.Spec.NodeName = node
	ownedBy := func(owner metav1.Object, kind string) metav1.ObjectMeta {
		owned := s.meta(owner.GetName() + "-x")
		owned.Labels, owned.OwnerReferences = template.Labels, []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
		return owned
	}
	set.ObjectMeta = ownedBy(deployment, "Deployment")
	if err := s.landscape.Seed.Client.Create(ctx, set); err != nil {
		return err
	}
	pod.ObjectMeta = ownedBy(set, "ReplicaSet")
	return s.landscape.Seed.Client.Create(ctx, pod)
}
