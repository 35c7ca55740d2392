package components

import (
	"context"
	"net"

	"github.com/Masterminds/semver/v3"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	fakekubernetes "github.com/gardener/gardener/pkg/client/kubernetes/fake"
	"github.com/gardener/gardener/pkg/component"
	"github.com/gardener/gardener/pkg/component/autoscaling/clusterautoscaler"
	"github.com/gardener/gardener/pkg/component/autoscaling/vpa"
	"github.com/gardener/gardener/pkg/component/gardener/resourcemanager"
	"github.com/gardener/gardener/pkg/component/kubernetes/controllermanager"
	"github.com/gardener/gardener/pkg/component/kubernetes/scheduler"
	"github.com/gardener/gardener/pkg/component/nodemanagement/machinecontrollermanager"
	"github.com/gardener/gardener/pkg/component/observability/logging/eventlogger"
	"github.com/gardener/gardener/pkg/component/observability/monitoring/prometheus"
	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	namespace = "shoot--any--shoot"
	image     = "registry.example/image:v1"
)

func newDeployers(seed client.Client) ([]component.Deployer, error) {
	var (
		secrets emptySecrets
		version = semver.MustParse("1.33.4")
		network = []net.IPNet{{IP: net.IPv4(100, 64, 0, 0), Mask: net.CIDRMask(13, 32)}}
	)
	eventLogger, err := eventlogger.New(seed, namespace, secrets, eventlogger.Values{Image: image})
	return []component.Deployer{
		eventLogger,
		resourcemanager.New(seed, namespace, secrets, resourceManagerValues(version)),
		controllermanager.New(logr.Discard(), fakekubernetes.NewClientSetBuilder().WithClient(seed).Build(), namespace, secrets, controllermanager.Values{
			RuntimeVersion: version, TargetVersion: version, Config: &gardencorev1beta1.KubeControllerManagerConfig{}, PodNetworks: network, ServiceNetworks: network,
		}),
		scheduler.New(seed, namespace, secrets, image, 1, nil),
		machinecontrollermanager.New(seed, namespace, secrets, machinecontrollermanager.Values{}),
		clusterautoscaler.New(seed, namespace, secrets, image, 1, nil, nil, version, version),
		vpa.New(seed, namespace, secrets, vpa.Values{
			ClusterType: component.ClusterTypeShoot, SecretNameServerCA: v1beta1constants.SecretNameCACluster, RuntimeKubernetesVersion: version,
		}),
		prometheus.New(logr.Discard(), seed, namespace, prometheus.Values{Name: "shoot", ClusterType: component.ClusterTypeShoot}),
	}, err
}

// emptySecrets spares the components seconds of generating keys that nobody would use.
type emptySecrets struct{ secretsmanager.Interface }

func (emptySecrets) Get(name string, _ ...secretsmanager.GetOption) (*corev1.Secret, bool) {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, true
}

func (s emptySecrets) Generate(_ context.Context, config secretsutils.ConfigInterface, _ ...secretsmanager.GenerateOption) (*corev1.Secret, error) {
	secret, _ := s.Get(config.GetName())
	return secret, nil
}
