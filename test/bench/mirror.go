package main

import (
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// A mirror lets one API server answer for hundreds of shoots. In a real landscape each has its own, on other machines.
// Here, encoding the same list for each shoot would take a core from the loops that are measured. So the mirror asks the
// model's API server once, and gives the same bytes to all who ask the same soon after.
type mirror struct {
	address  string
	upstream http.Handler
	// adminToken may read and write each copy's own report for the owner.
	adminToken string
	nodes      *nodeEvents
	// reuseFor is for how long an answer is given again.
	reuseFor time.Duration
	answers  sync.Map // from a question to its *answer
}

// question is all of a request that its answer depends on.
type question struct{ uri, accept, encoding, authorization string }

type answer struct {
	mu       sync.Mutex
	at       time.Time
	recorded *httptest.ResponseRecorder
}

// startMirror serves the shoots with those control-plane namespaces until ctx ends.
func (b *bench) startMirror(ctx context.Context, namespaces []string) (*mirror, error) {
	api := b.model.API
	for _, namespace := range namespaces {
		if err := api.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: report.Namespace, Name: landscape.ServiceHost(namespace)}}); err != nil {
			return nil, err
		}
	}
	secured, err := api.StandInTLS()
	if err != nil {
		return nil, err
	}
	// Without credentials or compression of its own, the transport passes on each caller's.
	transport, err := rest.TransportFor(&rest.Config{TLSClientConfig: api.Config.TLSClientConfig, DisableCompression: true})
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	upstream := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: api.Address})
	upstream.Transport, upstream.ErrorLog = transport, quiet

	m := &mirror{upstream: upstream, adminToken: api.Config.BearerToken, reuseFor: b.period / 15}
	if m.nodes, err = b.followNodes(ctx); err != nil {
		return nil, err
	}
	server := httptest.NewUnstartedServer(m)
	server.TLS, server.Config.ErrorLog = secured, quiet
	server.StartTLS()
	context.AfterFunc(ctx, func() { _ = server.Config.Close() })
	m.address = server.Listener.Addr().String()
	return m, nil
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch folder, _, isConfigMap := strings.Cut(r.URL.Path, "/configmaps/"); {
	case isConfigMap:
		// Each copy has a ConfigMap of its own for the owner's report, or they would keep overwriting each other's.
		r.URL.Path = folder + "/configmaps/" + r.Host
		r.Header.Set("Authorization", "Bearer "+m.adminToken)
		m.upstream.ServeHTTP(w, r)
	case r.URL.Path == "/api/v1/nodes" && r.URL.Query().Has("watch"):
		m.nodes.serve(w, r)
	case r.Method != http.MethodGet || r.URL.Query().Has("watch"):
		m.upstream.ServeHTTP(w, r)
	default:
		recorded := m.recent(r)
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(recorded.Body.Bytes())
	}
}

// recent returns the API server's answer to this request, or to the same one a moment ago.
func (m *mirror) recent(r *http.Request) *httptest.ResponseRecorder {
	asked := question{r.URL.RequestURI(), r.Header.Get("Accept"), r.Header.Get("Accept-Encoding"), r.Header.Get("Authorization")}
	known, _ := m.answers.LoadOrStore(asked, &answer{})
	a := known.(*answer)
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.at) > m.reuseFor {
		a.recorded = httptest.NewRecorder()
		// Others wait for this answer, even if this caller gives up.
		m.upstream.ServeHTTP(a.recorded, r.WithContext(context.WithoutCancel(r.Context())))
		a.at = time.Now()
	}
	return a.recorded
}
