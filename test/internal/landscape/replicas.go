package landscape

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	etcdconstants "github.com/gardener/gardener/pkg/component/etcd/etcd/constants"
	kubernetesutils "github.com/gardener/gardener/pkg/utils/kubernetes"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

func (s *Shoot) etcdReplicas() int32 {
	if s.options.HighlyAvailable {
		return etcdconstants.HAReplicaCount
	}
	return 1
}

// replicasOf returns how many replicas the Deployment has while the shoot is awake.
func (s *Shoot) replicasOf(deployment *appsv1.Deployment) int32 {
	switch {
	case !s.options.HighlyAvailable:
		return 1
	case deployment.Name == v1beta1constants.DeploymentNameKubeAPIServer:
		return components.HAAPIServerReplicas
	}
	kind := deployment.Labels[resourcesv1alpha1.HighAvailabilityConfigType]
	return ptr.Deref(kubernetesutils.GetReplicaCount(new(gardencorev1beta1.FailureToleranceTypeNode), kind), 1)
}

// setReplicas gives the Deployment its replicas and, in a highly available control plane, Gardener's rules for them.
func (s *Shoot) setReplicas(deployment *appsv1.Deployment) {
	spec, replicas := &deployment.Spec, s.replicasOf(deployment)
	spec.Replicas, spec.Template.Spec.TopologySpreadConstraints = &replicas, workloads.OnePerNode(replicas, spec.Selector)
	if s.options.HighlyAvailable && deployment.Name == v1beta1constants.DeploymentNameKubeAPIServer {
		spec.MinReadySeconds, spec.Strategy = components.APIServerMinReadySeconds, components.APIServerStrategy()
	}
}
