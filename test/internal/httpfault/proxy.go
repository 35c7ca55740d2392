// Package httpfault is a loopback proxy in front of an API server that ends TLS, and so can log and disturb single
// requests. It passes the caller's bearer token on, and adds no credentials of its own.
package httpfault

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/pki"
)

// Proxy forwards requests to one API server. Its methods may be called concurrently, and from hooks.
type Proxy struct {
	// Address is the host and port where clients connect, and CA is the certificate that they must trust.
	Address string
	CA      []byte

	target    *url.URL
	transport *http.Transport
	server    *httptest.Server

	mu      sync.Mutex
	faults  []*Fault
	log     []*Request
	watches map[*watchBody]struct{}
	expired map[string]int // how many watches are still to get 410, by Request.subject
}

// Start returns a proxy that passes everything on to the server at that host and port, which has that CA.
func Start(address string, ca []byte) (*Proxy, error) {
	tlsConfig, err := rest.TLSConfigFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: ca}})
	if err != nil {
		return nil, err
	}
	authority, err := pki.New()
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		CA:        authority.CertPEM,
		target:    &url.URL{Scheme: "https", Host: address},
		transport: utilnet.SetTransportDefaults(&http.Transport{TLSClientConfig: tlsConfig, DisableCompression: true}),
		watches:   map[*watchBody]struct{}{},
		expired:   map[string]int{},
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.TLS = true, authority.ServerConfig()
	p.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	p.server.StartTLS()
	p.Address = p.server.Listener.Addr().String()
	return p, nil
}

// Close closes the port and every connection.
func (p *Proxy) Close() {
	_ = p.server.Config.Close()
	p.transport.CloseIdleConnections()
}

// Requests returns the matching requests so far, in order of arrival.
func (p *Proxy) Requests(match Match) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	var matching []Request
	for _, request := range p.log {
		if match(*request) {
			matching = append(matching, *request)
		}
	}
	return matching
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		abort()
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	request := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: body, At: time.Now()}
	logged, faults, expired := p.admit(request)
	answered := func(status int) {
		request.Status = status
		p.mu.Lock()
		defer p.mu.Unlock()
		logged.Status = status
	}
	if expired {
		answered(http.StatusGone)
		refuse(w, apierrors.NewResourceExpired("too old resource version"))
		return
	}

	ctx := r.Context()
	for _, fault := range faults {
		fault.before(ctx, request)
		if rule := fault.rule; rule.Status != 0 {
			answered(rule.Status)
			refuse(w, apierrors.NewGenericServerResponse(rule.Status, r.Method, schema.GroupResource{}, "", "injected fault", rule.RetryAfter, false))
			return
		}
	}
	if request.IsWrite() {
		// A server finishes a write that it has received, even if the caller dies.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
	}
	forwarder := &httputil.ReverseProxy{
		Rewrite:       func(out *httputil.ProxyRequest) { out.SetURL(p.target) },
		Transport:     p.transport,
		FlushInterval: -1,
		ErrorLog:      p.server.Config.ErrorLog,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { abort() },
		ModifyResponse: func(response *http.Response) error {
			answered(response.StatusCode)
			if request.IsWatch() && response.StatusCode == http.StatusOK {
				response.Body = p.follow(ctx, request, response.Body)
			}
			return after(faults, request)
		},
	}
	forwarder.ServeHTTP(w, r.WithContext(ctx))
}

// admit logs the request, and says what is to become of it.
func (p *Proxy) admit(request Request) (logged *Request, faults []*Fault, expired bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = append(p.log, &request)
	if request.IsWatch() && p.expired[request.subject()] > 0 {
		p.expired[request.subject()]--
		return &request, nil, true
	}
	return &request, slices.DeleteFunc(slices.Clone(p.faults), func(f *Fault) bool { return !f.takes(request) }), false
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

// abort resets the caller's stream, which is net/http's way to give no answer.
func abort() { panic(http.ErrAbortHandler) }
