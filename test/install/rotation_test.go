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

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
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
	// ca is that of the certificate.
	ca        []byte
	rotations int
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
	chain, key := f.publishNewCA(ctx, g)
	f.ca = chain
	f.certificate.Store(new(must(tls.X509KeyPair(chain, key))(g)))
	f.CloseClientConnections()
}

// beginCompletion is the start of a rotation's last phase: the kubeconfig has only the new CA, while kube-apiserver still
// runs with the old bundle and certificate.
func (f *front) beginCompletion(ctx context.Context, g Gomega) {
	bundle := &corev1.Secret{ObjectMeta: named(f.shoot.Namespace, "ca-bundle-4f9a"), Data: map[string][]byte{secretsutils.DataKeyCertificateBundle: f.ca}}
	g.Expect(f.shoot.seed.Client.Create(ctx, bundle)).To(Succeed())
	deployment := &appsv1.Deployment{ObjectMeta: named(f.shoot.Namespace, v1beta1constants.DeploymentNameKubeAPIServer)}
	g.Expect(refresh(ctx, f.shoot.seed, deployment)()).To(Succeed())
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.GenerateName = deployment.Namespace, deployment.Name+"-"
	pod.Spec.Volumes = []corev1.Volume{{Name: "ca", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: bundle.Name}}}}
	g.Expect(f.shoot.seed.Client.Create(ctx, pod)).To(Succeed())

	g.Expect(f.shoot.Update(ctx, func(shoot *gardencorev1beta1.Shoot) {
		v1beta1helper.MutateShootCARotation(shoot, func(rotation *gardencorev1beta1.CARotation) { rotation.Phase = gardencorev1beta1.RotationCompleting })
	})).To(Succeed())
	f.publishNewCA(ctx, g)
	f.CloseClientConnections()
}

func (f *front) publishNewCA(ctx context.Context, g Gomega) (chain, key []byte) {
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
	return chain, key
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

	t.Log("The next rotation begins to complete, and stays there")
	front.beginCompletion(ctx, g)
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

// restartInRotation starts an operator that has never seen a kubeconfig with the CA of the API server's certificate.
func (s *suite) restartInRotation(t *testing.T) {
	s.restart(t)
	s.rotated.expectInSight(t.Context(), newGomega(t))
}
