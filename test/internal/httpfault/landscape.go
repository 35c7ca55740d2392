package httpfault

import (
	"context"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// ForCluster starts a proxy in front of the seed or the garden, and returns with it the path of an administrator's
// kubeconfig that leads through it, for the operator's options.
func ForCluster(land *landscape.Landscape, c *cluster.Cluster) (*Proxy, string, error) {
	dir, err := os.MkdirTemp(land.Processes.Dir, "httpfault-")
	if err != nil {
		return nil, "", err
	}
	p, err := Start(c.Address, c.Config.CAData)
	if err != nil {
		return nil, "", err
	}
	path := filepath.Join(dir, "kubeconfig")
	if err := clientcmd.WriteToFile(p.Kubeconfig(c, clientcmdapi.AuthInfo{Token: c.Config.BearerToken}), path); err != nil {
		p.Close()
		return nil, "", err
	}
	return p, path, nil
}

// ForShoot starts a proxy that only the operator's requests to the shoot go through, ahead of shoot.Proxy. An operator
// keeps the connection that it has, so add the shoot with NoExtension and call CreateExtension afterwards.
func ForShoot(ctx context.Context, land *landscape.Landscape, shoot *landscape.Shoot) (*Proxy, error) {
	p, err := Start(shoot.Proxy.Address, shoot.API.Config.CAData)
	if err != nil {
		return nil, err
	}
	if err := land.ServeShootAt(ctx, shoot.Namespace, p.Address, p.CA); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Kubeconfig leads a user of the cluster through the proxy.
func (p *Proxy) Kubeconfig(c *cluster.Cluster, user clientcmdapi.AuthInfo) clientcmdapi.Config {
	config := c.KubeconfigFor(p.Address, user)
	for _, server := range config.Clusters {
		server.CertificateAuthorityData = p.CA
	}
	return config
}
