package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

// StartCluster starts a kube-apiserver under a name that is new to this etcd. A flag, given as --name=value, replaces
// the default of that name, but feature gates add up.
func (e *Etcd) StartCluster(ctx context.Context, name string, flags ...string) (*Cluster, error) {
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	c := &Cluster{Address: process.Loopback(port), name: name, dir: filepath.Join(e.group.Dir, name), etcd: e}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return nil, fmt.Errorf("starting cluster %q: %w", name, err)
	}
	if err := c.writeCertificates(); err != nil {
		return nil, err
	}
	token := rand.Text()
	if err := os.WriteFile(c.tokenFile(), []byte(token+",admin,admin,system:masters\n"), 0o600); err != nil {
		return nil, err
	}
	c.Config = &rest.Config{
		Host: "https://" + c.Address, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: c.authority.CertPEM},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	if err := c.connect(); err != nil {
		return nil, err
	}

	p, err := e.startTool(name+"-kube-apiserver", "kube-apiserver", override(c.apiServerFlags(port), flags)...)
	if err != nil {
		return nil, err
	}
	c.processes = append(c.processes, p)
	if err := p.WaitUntil(ctx, c.ready); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) tokenFile() string { return filepath.Join(c.dir, "tokens.csv") }

// servingFlags are common to kube-apiserver and gardener-apiserver.
func (c *Cluster) servingFlags(port int) []string {
	return []string{
		"--bind-address=127.0.0.1",
		fmt.Sprint("--secure-port=", port),
		"--tls-cert-file=" + c.certFile(),
		"--tls-private-key-file=" + c.keyFile(),
		"--etcd-servers=" + c.etcd.url,
		"--enable-priority-and-fairness=false",
		// With the gate on and an etcd that cannot, plain watches fail too.
		fmt.Sprint("--feature-gates=WatchList=", c.etcd.streams),
	}
}

func (c *Cluster) apiServerFlags(port int) []string {
	return append(c.servingFlags(port),
		"--etcd-prefix=/"+c.name+"/registry",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file="+c.tokenFile(),
		"--authorization-mode=RBAC",
		// Both rely on controllers that do not run in every cluster here.
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		"--api-audiences=kubernetes,"+v1beta1constants.GardenerAudience,
		"--service-account-issuer=https://"+c.Address,
		"--service-account-key-file="+c.keyFile(),
		"--service-account-signing-key-file="+c.keyFile(),
		"--requestheader-client-ca-file="+c.caFile(),
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file="+c.caFile(),
		"--proxy-client-key-file="+c.keyFile(),
	)
}

func override(defaults, flags []string) []string {
	return append(slices.DeleteFunc(defaults, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name != "--feature-gates" && slices.ContainsFunc(flags, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	}), flags...)
}

func (c *Cluster) ready(ctx context.Context) error {
	if err := c.Clientset.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	// The server makes its own namespaces in the background, and may say that it is ready first.
	return errors.Join(
		c.EnsureNamespace(ctx, metav1.NamespaceSystem),
		c.EnsureNamespace(ctx, metav1.NamespaceDefault),
		c.EnsureNamespace(ctx, corev1.NamespaceNodeLease),
	)
}

// StartNodeLifecycleController starts kube-controller-manager with only the controller that marks and taints a node
// once it has been silent for the grace period.
func (c *Cluster) StartNodeLifecycleController(ctx context.Context, grace time.Duration) error {
	p, err := c.etcd.startTool(c.name+"-kube-controller-manager", "kube-controller-manager",
		"--kubeconfig="+c.Kubeconfig,
		"--controllers=node-lifecycle-controller",
		"--leader-elect=false",
		"--secure-port=0",
		"--node-monitor-period=1s",
		"--node-monitor-grace-period="+grace.String(),
		"--node-startup-grace-period="+grace.String(),
		"--feature-gates=WatchListClient=false",
	)
	if err != nil {
		return err
	}
	c.processes = append(c.processes, p)
	// Without a port, its log is the only sign of life.
	return p.WaitUntil(ctx, func(context.Context) error {
		if !strings.Contains(p.Log(), "Starting node controller") {
			return errors.New("the node controller has not started")
		}
		return nil
	})
}
