package install

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/services"
)

// front ends TLS before a shoot's API server, so that a test can change the CA and make a token expire early.
type front struct {
	*httptest.Server
	shoot       *shoot
	certificate atomic.Pointer[tls.Certificate]
	expired     sync.Map
	lastToken   atomic.Value
	rotations   int
}

func startFront(t *testing.T, network *services.Network, shoot *shoot) *front {
	g, f := newGomega(t), &front{shoot: shoot}
	quiet := log.New(io.Discard, "", 0)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(shoot.API.Config.Host))(g))
	proxy.Transport, proxy.ErrorLog = must(rest.TransportFor(rest.AnonymousClientConfig(shoot.API.Config)))(g), quiet
	f.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if _, expired := f.expired.Load(token); expired {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		f.lastToken.Store(token)
		proxy.ServeHTTP(w, r)
	}))
	f.Config.ErrorLog = quiet
	f.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{Certificates: []tls.Certificate{*f.certificate.Load()}, NextProtos: []string{"h2"}}, nil
	}}
	f.EnableHTTP2 = true
	f.StartTLS()
	network.Route(landscape.ServiceHost(shoot.Namespace), f.Listener.Addr().String())
	f.rotateCA(t.Context(), g)
	t.Cleanup(func() { g.Expect(f.Config.Close()).To(Succeed()) })
	return f
}

// rotateCA publishes a new CA as gardenlet does, under a new name. There is no time in which both are good, which is
// harder on a client than a real rotation.
func (f *front) rotateCA(ctx context.Context, g Gomega) {
	chain, key, err := certutil.GenerateSelfSignedCertKey(landscape.ServiceHost(f.shoot.Namespace), nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	f.rotations++
	secret := &corev1.Secret{
		ObjectMeta: named(f.shoot.Namespace, fmt.Sprint(v1beta1constants.SecretNameGenericTokenKubeconfig, "-", f.rotations)),
		Data:       map[string][]byte{resourcesv1alpha1.DataKeyKubeconfig: must(landscape.GenericKubeconfig(f.shoot.Namespace, chain))(g)},
	}
	g.Expect(f.shoot.seed.Client.Create(ctx, secret)).To(Succeed())
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: named("", f.shoot.Namespace)}
	g.Expect(edit(ctx, f.shoot.seed, cluster, func() {
		cluster.Annotations[v1beta1constants.AnnotationKeyGenericTokenKubeconfigSecretName] = secret.Name
	})).To(Succeed())
	f.certificate.Store(new(must(tls.X509KeyPair(chain, key))(g)))
	f.CloseClientConnections()
}

func (s *suite) rotation(t *testing.T) {
	g, ctx, shoot, front := newGomega(t), t.Context(), s.rotated, s.front
	shoot.enable(ctx, g)
	awaitNewToken := func(old string) (token string) {
		g.Eventually(func() (_ string, err error) {
			token, err = shoot.token(ctx)
			return token, err
		}).WithOffset(1).ShouldNot(BeElementOf(old, ""))
		return token
	}

	t.Log("The CA changes")
	front.rotateCA(ctx, g)
	shoot.expectInSight(ctx, g)

	t.Log("gardener-resource-manager renews the token, and the old one expires")
	first, secret := must(shoot.token(ctx))(g), shoot.accessSecret()
	g.Expect(edit(ctx, s.Seed, secret, func() { delete(secret.Annotations, resourcesv1alpha1.ServiceAccountTokenRenewTimestamp) })).To(Succeed())
	second := awaitNewToken(first)
	front.expired.Store(first, true)
	front.CloseClientConnections()
	shoot.expectInSight(ctx, g)
	g.Eventually(front.lastToken.Load).Should(Equal(second))

	t.Log("The owner deletes the ServiceAccount, which revokes the token")
	g.Expect(shoot.API.Client.Delete(ctx, &corev1.ServiceAccount{ObjectMeta: named(metav1.NamespaceSystem, v1alpha1.ExtensionType)})).To(Succeed())
	third := awaitNewToken(second)
	g.Eventually(front.lastToken.Load).Should(Equal(third))
	front.CloseClientConnections()
	shoot.expectInSight(ctx, g)
	g.Expect(s.seedAudit.done(g, "delete", "secrets", shoot.Namespace)).To(HaveLen(1), "only the revoked token is thrown away")
}
