package source

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

// Connection is a client for a live shoot.
type Connection struct {
	client.WithWatch
	rest rest.Interface
}

// Connect makes no request. Requests are bounded by their contexts, and their answers in size.
func Connect(config *rest.Config) (*Connection, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return takenItems{boundedAnswers{next}} })
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// A shoot's API server must not be able to send us elsewhere in the seed's network.
	httpClient = &http.Client{Transport: httpClient.Transport, Timeout: httpClient.Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	config.NegotiatedSerializer = serializer.NewCodecFactory(Scheme).WithoutConversion()
	restClient, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	mapper := newMapper(restClient,
		corev1.SchemeGroupVersion.WithKind("Secret"), corev1.SchemeGroupVersion.WithKind("ConfigMap"),
		corev1.SchemeGroupVersion.WithKind("Event"), coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	c, err := client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Scheme: Scheme, Mapper: mapper})
	if err != nil {
		return nil, err
	}
	return &Connection{WithWatch: c, rest: restClient}, nil
}

var failedHealthCheck = regexp.MustCompile(`(?m)^\[-\](\S+)`)

// Healthz asks the API server's /healthz.
func (c *Connection) Healthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	var answer snapshot.Healthz
	body, err := c.rest.Get().AbsPath("/healthz").MaxRetries(0).Do(ctx).StatusCode(&answer.StatusCode).Raw()
	if Denied(err) || apierrors.IsTooManyRequests(err) {
		// The server is there, but does not tell us.
		return part(snapshot.Healthz{}, err)
	}
	if err != nil {
		answer.Failure = Explain(err).Error()
	}
	var failed []string
	for _, match := range failedHealthCheck.FindAllSubmatch(body, 16) {
		failed = append(failed, string(match[1]))
	}
	if err != nil && len(failed) > 0 {
		answer.Failure = text.Line("these checks fail: "+strings.Join(failed, ", "), maxTextBytes)
	}
	return part(answer, nil)
}
