package workloads

import (
	"context"
	"errors"
	"slices"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

func readyNode() []corev1.NodeCondition {
	return []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now()}}
}

func nodeLease(name string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: name}}
}

func (s *Seed) register(ctx context.Context, seed *cluster.Cluster, name string) error {
	room := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(NodeCPU), corev1.ResourceMemory: resource.MustParse("256Gi"), corev1.ResourcePods: resource.MustParse("110")}
	return errors.Join(s.client.Create(ctx, nodeLease(name)), seed.CreateWithStatus(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room, Conditions: readyNode()},
	}))
}

// heartbeats renews each live node's Lease, and corrects a status that says otherwise.
func (s *Seed) heartbeats(ctx context.Context) (err error) {
	for _, name := range slices.DeleteFunc(slices.Clone(Nodes), s.isDead) {
		lease, node := nodeLease(name), &corev1.Node{}
		lease.Spec.RenewTime = new(metav1.NowMicro())
		err = errors.Join(err, s.client.Patch(ctx, lease, client.MergeFrom(nodeLease(name))), s.cache.Get(ctx, client.ObjectKey{Name: name}, node))
		if err == nil && !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}) {
			node.Status.Conditions = readyNode()
			err = s.client.Status().Update(ctx, node)
		}
	}
	return err
}

// componentOf names the Pod's Deployment or StatefulSet. A Deployment's one container has its name.
func componentOf(pod *corev1.Pod) client.ObjectKey {
	if owner := snapshot.ControllerOf(pod); owner.Kind == "StatefulSet" {
		return client.ObjectKey{Namespace: pod.Namespace, Name: owner.Name}
	}
	return client.ObjectKey{Namespace: pod.Namespace, Name: pod.Spec.Containers[0].Name}
}

// needs names the component that another exits without. The API server's clients need it, and it needs etcd.
func needs(component string) string {
	switch component {
	case "etcd-main", "etcd-events", "prometheus-shoot":
		return ""
	case "kube-apiserver":
		return "etcd-main"
	}
	return "kube-apiserver"
}

func (s *Seed) syncPods(ctx context.Context) error {
	pods := &corev1.PodList{}
	if err := s.cache.List(ctx, pods); err != nil {
		return err
	}
	ready := map[client.ObjectKey]bool{}
	for _, pod := range pods.Items {
		if health.IsPodReady(&pod) && !s.isDead(pod.Spec.NodeName) {
			ready[componentOf(&pod)] = true
		}
	}
	var errs []error
	for _, pod := range pods.Items {
		component := componentOf(&pod)
		if component.Name == "kube-apiserver" {
			s.serve(pod.Namespace, ready[component])
		}
		needed := needs(component.Name)
		switch {
		case pod.Spec.NodeName == "" || s.isDead(pod.Spec.NodeName):
		case pod.DeletionTimestamp != nil:
			errs = append(errs, client.IgnoreNotFound(s.client.Delete(ctx, &pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})))
		case s.overLimit(&pod):
			errs = append(errs, s.setStatus(ctx, &pod, &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}))
		case needed != "" && !ready[client.ObjectKey{Namespace: pod.Namespace, Name: needed}]:
			errs = append(errs, s.setStatus(ctx, &pod, &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}))
		default:
			errs = append(errs, s.setStatus(ctx, &pod, nil))
		}
	}
	return errors.Join(errs...)
}

// serve leaves a control plane alone until its API server has been ready once.
func (s *Seed) serve(namespace string, up bool) {
	if was, known := s.served[namespace]; known && was != up {
		s.serving(namespace, up)
	} else if !known && !up {
		return
	}
	s.served[namespace] = up
}

// setStatus reports the container as backing off after that end or, without one, as running and ready.
func (s *Seed) setStatus(ctx context.Context, pod *corev1.Pod, end *corev1.ContainerStateTerminated) error {
	container := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image}
	if len(pod.Status.ContainerStatuses) > 0 {
		container = pod.Status.ContainerStatuses[0]
	}
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	switch {
	case end == nil && health.IsPodReady(pod), end != nil && container.State.Waiting != nil && container.LastTerminationState.Terminated.Reason == end.Reason:
		return nil
	case end == nil:
		container.Ready, container.State = true, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	default:
		end.FinishedAt, condition.Status = metav1.Now(), corev1.ConditionFalse
		container.Ready, container.State = false, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		container.RestartCount, container.LastTerminationState.Terminated = container.RestartCount+1, end
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, []corev1.ContainerStatus{container}
	pod.Status.Conditions = append(slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady }), condition)
	return s.client.Status().Update(ctx, pod)
}
