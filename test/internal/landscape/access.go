package landscape

import (
	"context"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

// GenericKubeconfigSecret has the shoot's address and CA. The name is not the default, so a client must take it from the
// Cluster's annotation.
const GenericKubeconfigSecret = v1beta1constants.SecretNameGenericTokenKubeconfig + "-4f1c9a2e"

// startProxy also puts the proxy's address where extensions and gardenlet look for it.
func (s *Shoot) startProxy(ctx context.Context) (err error) {
	if s.Proxy, err = proxy.Start(s.API.Address); err != nil {
		return err
	}
	context.AfterFunc(s.life, s.Proxy.Refuse)

	for name, user := range map[string]clientcmdapi.AuthInfo{
		GenericKubeconfigSecret:                     {TokenFile: gardenerutils.PathShootToken},
		v1beta1constants.SecretNameGardenerInternal: {Token: s.API.Config.BearerToken},
	} {
		kubeconfig, err := clientcmd.Write(s.API.KubeconfigFor(s.Proxy.Address, user))
		if err != nil {
			return err
		}
		if err := s.create(ctx, &corev1.Secret{ObjectMeta: s.meta(name), Data: map[string][]byte{kubernetes.KubeConfig: kubeconfig}}); err != nil {
			return err
		}
	}
	return nil
}
