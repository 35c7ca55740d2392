package workloads

import (
	"strings"

	"github.com/Masterminds/semver/v3"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	versionutils "github.com/gardener/gardener/pkg/utils/version"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// This file says how the programs in the containers depend on each other.

// componentOf names the Pod's Deployment or StatefulSet. A Deployment's one container has its name.
func componentOf(pod *corev1.Pod) client.ObjectKey {
	if owner := snapshot.ControllerOf(pod); owner.Kind == "StatefulSet" {
		return client.ObjectKey{Namespace: pod.Namespace, Name: owner.Name}
	}
	return client.ObjectKey{Namespace: pod.Namespace, Name: pod.Spec.Containers[0].Name}
}

// needs names the components that the Pod's program exits without. The API server's clients need it, and it needs etcd-main. It
// needs etcd-events to start and, since Kubernetes 1.34, to pass its probes.
func needs(pod *corev1.Pod) []string {
	switch componentOf(pod).Name {
	case v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents, "prometheus-shoot":
		return nil
	case v1beta1constants.DeploymentNameKubeAPIServer:
		_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
		if health.IsPodReady(pod) && versionutils.ConstraintK8sLess134.Check(semver.MustParse(tag)) {
			return []string{v1beta1constants.ETCDMain}
		}
		return []string{v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents}
	}
	return []string{v1beta1constants.DeploymentNameKubeAPIServer}
}

// replicas counts the Pods of one component.
type replicas struct{ all, running, ready int }

func (s *Seed) countReplicas(pods []corev1.Pod) map[client.ObjectKey]replicas {
	counts := map[client.ObjectKey]replicas{}
	for _, pod := range pods {
		count := counts[componentOf(&pod)]
		count.all++
		if s.runs(&pod) {
			count.running++
			if health.IsPodReady(&pod) {
				count.ready++
			}
		}
		counts[componentOf(&pod)] = count
	}
	return counts
}

// runs reports whether the Pod's program runs now, whatever the Pod's status says.
func (s *Seed) runs(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && !s.isDead(pod.Spec.NodeName) && s.ownEnd(pod) == nil
}

// lacksQuorum reports whether the Pod is a member of an etcd of which no majority runs. Such a member fails its readiness probe.
func lacksQuorum(pod *corev1.Pod, members replicas) bool {
	return pod.Spec.Containers[0].Name == etcdContainer && members.running <= members.all/2
}
