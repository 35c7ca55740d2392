package shootcache

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/extensions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/connrotation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// credentialsAge is how often the token and the CA are read again. A token is renewed hours before it stops working.
const credentialsAge = 10 * time.Minute

var errNoToken = errors.New("gardener-resource-manager has not issued our token")

// Open returns a connection of its own to a shoot, for clean-up after the shoot has been dropped.
func (c *Cache) Open(ctx context.Context, namespace string) (connection *shootclient.Connection, closeIt func(), err error) {
	l := &link{clusters: c.Clusters, seed: c.Seed, namespace: namespace}
	connection, err = l.connect(ctx)
	return connection, l.close, err
}

// NoAccess reports whether the error says that we cannot access the shoot, and that waiting will not help.
func NoAccess(err error) bool {
	return errors.Is(err, errNoToken) || observe.Denied(err)
}

// link is the connection to one shoot, with our own token. It follows the token and the CA as they rotate.
type link struct {
	clusters, seed client.Reader
	namespace      string

	current    atomic.Pointer[shootclient.Connection]
	dialer     atomic.Pointer[connrotation.Dialer]
	token      atomic.Pointer[string]
	doubted    atomic.Bool
	needsToken atomic.Bool
	closed     atomic.Bool

	// mutex is held while credentials are read.
	mutex    sync.Mutex
	endpoint endpoint
	readAt   time.Time
	trust    trust
	// kubeconfig is the name of the Secret that the CA was last taken from.
	kubeconfig string
}

type endpoint struct{ server, ca string }

func (l *link) connect(ctx context.Context) (*shootclient.Connection, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if age := time.Since(l.readAt); l.current.Load() != nil && age < credentialsAge && (age < time.Second || !l.doubted.Load() && !l.hasNewKubeconfig(ctx)) {
		return l.current.Load(), nil
	}
	l.readAt = time.Now()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, at, err := l.credentials(ctx)
	if err != nil {
		if connection := l.current.Load(); connection != nil {
			// The credentials could not be read again. Keep the current connection, whose token is probably still valid.
			return connection, nil
		}
		return nil, err
	}
	l.doubted.Store(false)
	if old := l.token.Swap(&token); old == nil || *old != token {
		l.needsToken.Store(false)
	}
	if l.current.Load() == nil || at != l.endpoint {
		if err := l.dial(at); err != nil {
			return nil, err
		}
	}
	return l.current.Load(), nil
}

func (l *link) credentials(ctx context.Context) (token string, at endpoint, err error) {
	access := gardenerutils.NewShootAccessSecret(v1alpha1.ExtensionType, l.namespace).Secret
	if err := l.seed.Get(ctx, client.ObjectKeyFromObject(access), access); apierrors.IsNotFound(err) {
		l.needsToken.Store(true)
	} else if err != nil {
		return "", at, err
	}
	if token = string(access.Data[resourcesv1alpha1.DataKeyToken]); token == "" {
		return "", at, errNoToken
	}

	cluster := &extensionsv1alpha1.Cluster{}
	if err := l.clusters.Get(ctx, client.ObjectKey{Name: l.namespace}, cluster); err != nil {
		return "", at, err
	}
	generic := &corev1.Secret{}
	name := kubeconfigName(cluster)
	if err := l.seed.Get(ctx, client.ObjectKey{Namespace: l.namespace, Name: name}, generic); err != nil {
		return "", at, err
	}
	at, err = endpointIn(generic.Data[resourcesv1alpha1.DataKeyKubeconfig], l.namespace)
	if err != nil {
		return "", at, fmt.Errorf("the kubeconfig in Secret %q: %w", name, err)
	}
	inPods, err := bundlesInPods(ctx, l.seed, cluster)
	if err != nil {
		return "", at, err
	}
	l.kubeconfig, at.ca = name, l.trust.authorities(at.ca, inPods, time.Now())
	return token, at, nil
}

// hasNewKubeconfig reports whether the Cluster names another kubeconfig by now, as it does in each phase of a CA rotation.
func (l *link) hasNewKubeconfig(ctx context.Context) bool {
	cluster := &extensionsv1alpha1.Cluster{}
	return l.clusters.Get(ctx, client.ObjectKey{Name: l.namespace}, cluster, client.UnsafeDisableDeepCopy) == nil && kubeconfigName(cluster) != l.kubeconfig
}

func kubeconfigName(cluster *extensionsv1alpha1.Cluster) string {
	return extensions.GenericTokenKubeconfigSecretNameFromCluster(&extensions.Cluster{ObjectMeta: cluster.ObjectMeta})
}

// endpointIn takes only the CA from the kubeconfig that Gardener keeps for the pods of a control plane. The server is
// always the shoot's Service in the seed, which gardenlet uses too. The kubeconfig usually names the public address,
// and with that an outage of DNS or Istio would make every shoot look down.
func endpointIn(kubeconfig []byte, namespace string) (endpoint, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return endpoint{}, err
	}
	current := config.Contexts[config.CurrentContext]
	if current == nil || config.Clusters[current.Cluster] == nil {
		return endpoint{}, errors.New("it names no cluster")
	}
	return endpoint{
		server: "https://" + v1beta1constants.DeploymentNameKubeAPIServer + "." + namespace + ".svc",
		ca:     string(config.Clusters[current.Cluster].CertificateAuthorityData),
	}, nil
}

// dial builds a transport that is this shoot's alone, so that its connections can be closed.
func (l *link) dial(at endpoint) error {
	// With HTTP/2 we would have to acknowledge each event of the node watch, which doubles the CPU that it costs to receive.
	tlsConfig, err := rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: []byte(at.ca), NextProtos: []string{"http/1.1"}}})
	if err != nil {
		return err
	}
	dialer := connrotation.NewDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if l.closed.Load() {
			return nil, net.ErrClosed
		}
		return (&net.Dialer{Timeout: requestTimeout}).DialContext(ctx, network, address)
	})
	transport := utilnet.SetTransportDefaults(&http.Transport{TLSClientConfig: tlsConfig, DialContext: dialer.DialContext, TLSHandshakeTimeout: requestTimeout})
	// We close the connections ourselves. An idle timer would keep them in memory long after.
	transport.IdleConnTimeout, transport.MaxIdleConnsPerHost = 0, 4
	connection, err := shootclient.Connect(&rest.Config{Host: at.server, Transport: metrics.CountWrites(metrics.Shoot)(&bearer{transport, &l.token})})
	if err != nil {
		return err
	}
	l.redial()
	l.endpoint = at
	l.dialer.Store(dialer)
	l.current.Store(connection)
	return nil
}

// observe decides from a request's outcome whether the credentials must be read again, or a new token requested.
func (l *link) observe(err error) {
	if observe.Denied(err) {
		l.doubted.Store(true)
	}
	if apierrors.IsUnauthorized(err) {
		l.needsToken.Store(true)
	}
}

// redial closes the connections. Otherwise every further request could be sent over a dead one and time out.
func (l *link) redial() {
	if dialer := l.dialer.Load(); dialer != nil {
		dialer.CloseAll()
	}
}

func (l *link) close() {
	l.closed.Store(true)
	l.redial()
}

type bearer struct {
	next  http.RoundTripper
	token *atomic.Pointer[string]
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = utilnet.CloneRequest(request)
	request.Header.Set("Authorization", "Bearer "+*b.token.Load())
	return b.next.RoundTrip(request)
}
