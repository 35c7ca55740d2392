package components

import (
	"time"

	"github.com/Masterminds/semver/v3"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/component/gardener/resourcemanager"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// This file restates what comes from Gardener's packages that we cannot import or run. restated_test.go finds each fact
// in their source, so an upgrade of Gardener that changes one fails a test.

// TunnelPodLabels are those by which gardenlet finds the shoot's end of the tunnel.
var TunnelPodLabels = map[string]string{"type": "tunnel", v1beta1constants.LabelApp: v1beta1constants.VPNTunnel}

const (
	// HAAPIServerReplicas is the least number of replicas of a highly available kube-apiserver.
	HAAPIServerReplicas = 3
	// APIServerMinReadySeconds is how long a replica of kube-apiserver serves before it counts as available.
	APIServerMinReadySeconds = 30
)

// APIServerStrategy allows no replica of kube-apiserver to be unavailable, so its Deployment is not Available without one.
func APIServerStrategy() appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromString("100%")), MaxUnavailable: new(intstr.FromInt32(0))},
	}
}

// restatedWorkloads come from components that need modules which this project does not have.
func restatedWorkloads() map[string]Workload {
	labelledAlike := func(labels map[string]string) Workload {
		return Workload{Labels: labels, Selector: labels, PodLabels: labels}
	}
	return map[string]Workload{
		v1beta1constants.DeploymentNameKubeAPIServer: labelledAlike(map[string]string{
			v1beta1constants.GardenRole: v1beta1constants.GardenRoleControlPlane,
			v1beta1constants.LabelApp:   v1beta1constants.LabelKubernetes,
			v1beta1constants.LabelRole:  v1beta1constants.LabelAPIServer,
		}),
		v1beta1constants.DeploymentNameKubeStateMetrics: labelledAlike(map[string]string{
			v1beta1constants.GardenRole: v1beta1constants.LabelMonitoring, "component": "kube-state-metrics", "type": "shoot",
		}),
	}
}

// resourceManagerValues are those of gardenlet's that bear on ManagedResources and tokens.
func resourceManagerValues(version *semver.Version) resourcemanager.Values {
	return resourcemanager.Values{
		AlwaysUpdate:                       new(true),
		ConcurrentSyncs:                    new(int32(20)),
		HealthSyncPeriod:                   &metav1.Duration{Duration: time.Minute},
		MaxConcurrentHealthWorkers:         new(int32(10)),
		MaxConcurrentTokenRequestorWorkers: new(int32(5)),
		ResponsibilityMode:                 resourcemanager.ForShootOrVirtualGarden,
		RuntimeKubernetesVersion:           version,
		SecretNameServerCA:                 v1beta1constants.SecretNameCACluster,
		TargetNamespaces:                   []string{metav1.NamespaceSystem, v1beta1constants.KubernetesDashboardNamespace, corev1.NamespaceNodeLease},
		WatchedNamespace:                   new(namespace),
	}
}
