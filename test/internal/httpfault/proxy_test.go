package httpfault_test

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
)

// stage is a proxy in front of a server that counts writes, echoes the token and streams events to a watch.
type stage struct {
	*WithT
	proxy  *httpfault.Proxy
	client *http.Client
	writes atomic.Int32
	events chan string
}

func start(t *testing.T) *stage {
	t.Parallel()
	s := &stage{WithT: NewWithT(t), events: make(chan string)}
	s.SetDefaultEventuallyTimeout(time.Minute)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			s.writes.Add(1)
		}
		_, _ = fmt.Fprintln(w, r.Header.Get("Authorization"))
		for r.URL.Query().Has("watch") {
			w.(http.Flusher).Flush()
			select {
			case event := <-s.events:
				_, _ = fmt.Fprintln(w, event)
			case <-r.Context().Done():
				return
			}
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(func() { _ = server.Config.Close() })
	var err error
	s.proxy, err = httpfault.Start(server.Listener.Addr().String(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.proxy.Close)
	s.client, err = rest.HTTPClientFor(&rest.Config{BearerToken: "token", TLSClientConfig: rest.TLSClientConfig{CAData: s.proxy.CA}})
	s.Expect(err).NotTo(HaveOccurred())
	return s
}

func (s *stage) post() (int, error) {
	response, err := s.client.Post("https://"+s.proxy.Address+"/things", "", nil)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// overtake sends a request there and back on the connection that all requests share.
func (s *stage) overtake() {
	response, err := s.client.Get("https://" + s.proxy.Address + "/others")
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(response.Body.Close()).To(Succeed())
}

// watch returns the answer's status, and its lines until it ends.
func (s *stage) watch() (int, chan string) {
	response, err := s.client.Get("https://" + s.proxy.Address + "/things?watch=true") //nolint:bodyclose // The goroutine closes it.
	s.Expect(err).NotTo(HaveOccurred())
	lines := make(chan string, 10)
	go func(body io.ReadCloser) {
		for scanner := bufio.NewScanner(body); scanner.Scan(); {
			lines <- scanner.Text()
		}
		_ = body.Close()
		close(lines)
	}(response.Body)
	return response.StatusCode, lines
}

func TestARuleTakesOnlySoManyMatchingRequests(t *testing.T) {
	s := start(t)
	s.proxy.Add(httpfault.Rule{Match: httpfault.Writes("/others"), Drop: true})
	s.proxy.Add(httpfault.Rule{Match: httpfault.Writes("/things"), Times: 1, Status: http.StatusTooManyRequests, RetryAfter: 1})
	for _, status := range []int{http.StatusTooManyRequests, http.StatusOK, http.StatusOK} {
		s.Expect(s.post()).To(Equal(status))
	}
	s.Expect(s.writes.Load()).To(BeEquivalentTo(2))
	s.Expect(fmt.Sprint(s.proxy.Requests(httpfault.Any("")))).To(Equal("[POST /things 429 POST /things 200 POST /things 200]"))
}

func TestHoldKeepsARequestFromTheServerUntilRelease(t *testing.T) {
	s := start(t)
	hold := s.proxy.Add(httpfault.Rule{Match: httpfault.Writes(""), Hold: true})
	done := make(chan error, 1)
	go func() { _, err := s.post(); done <- err }()
	s.Eventually(hold.Hits).Should(Equal(1))
	s.overtake()
	s.Expect(s.writes.Load()).To(BeZero())
	hold.Release()
	s.Eventually(done).Should(Receive(Succeed()))
	s.Expect(s.writes.Load()).To(BeEquivalentTo(1))
}

func TestHooksSurroundAWriteWhoseAnswerIsLost(t *testing.T) {
	s := start(t)
	seen := make(chan int32, 2)
	note := func(httpfault.Request) { seen <- s.writes.Load() }
	s.proxy.Add(httpfault.Rule{Match: httpfault.Writes(""), Times: 1, Drop: true})
	s.proxy.Add(httpfault.Rule{Match: httpfault.Writes(""), Before: note, After: note, DropAnswer: true})
	s.Expect(s.post()).Error().To(HaveOccurred())
	s.Expect(s.writes.Load()).To(BeZero())
	s.Expect(s.post()).Error().To(HaveOccurred())
	s.Expect([]int32{<-seen, <-seen}).To(Equal([]int32{0, 1}))
}

func TestSilenceDelaysEventsAndExpireLosesThem(t *testing.T) {
	s := start(t)
	_, lines := s.watch()
	s.Eventually(lines).Should(Receive(Equal("Bearer token")))

	// The proxy asks whether a watch is silenced when it has read an event.
	var asked atomic.Bool
	silence := s.proxy.Silence(httpfault.Watches("/things").And(func(httpfault.Request) bool { asked.Store(true); return true }))
	s.events <- "late"
	s.Eventually(asked.Load).Should(BeTrue())
	s.overtake()
	s.Expect(lines).NotTo(Receive())
	silence.Release()
	s.Eventually(lines).Should(Receive(Equal("late")))

	s.proxy.Silence(httpfault.Watches("/things"))
	s.events <- "lost"
	s.Expect(s.proxy.Expire(httpfault.Watches("/things"))).To(Equal(1))
	s.Expect(<-lines).To(BeEmpty())
	for _, want := range []int{http.StatusGone, http.StatusOK} {
		status, _ := s.watch()
		s.Expect(status).To(Equal(want))
	}
}
