// Package notifytest has receivers for tests: an HTTP server and a mail server, both on loopback.
package notifytest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// Request is a request that a Receiver got.
type Request struct {
	Time   time.Time
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// Receiver is an HTTP server that keeps what it gets.
type Receiver struct {
	URL string

	mutex             sync.Mutex
	fault             http.HandlerFunc
	accepted, refused []Request
}

// NewReceiver starts a Receiver that accepts everything until the test ends.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{}
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.URL = server.URL
	return r
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	got := Request{Time: time.Now(), Method: request.Method, URL: request.URL, Header: request.Header, Body: body}
	r.mutex.Lock()
	fault := r.fault
	if fault == nil {
		r.accepted = append(r.accepted, got)
	} else {
		r.refused = append(r.refused, got)
	}
	r.mutex.Unlock()
	if fault != nil {
		fault(w, request)
	}
}

// Fail makes the handler answer requests instead of the Receiver. With nil, the Receiver accepts requests again.
func (r *Receiver) Fail(fault http.HandlerFunc) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.fault = fault
}

// Accepted returns the requests that were answered with 200.
func (r *Receiver) Accepted() []Request {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.accepted)
}

// Refused returns the requests that met a fault.
func (r *Receiver) Refused() []Request {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.refused)
}

// Hang is a fault: it answers nothing until the client gives up.
func Hang(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

// Drop is a fault: it closes the connection without an answer.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Answer returns a fault that answers with the status, and with a Retry-After header unless that is empty.
func Answer(status int, retryAfter, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		http.Error(w, body, status)
	}
}
