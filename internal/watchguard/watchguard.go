// Package watchguard keeps a cache from serving the past. An informer waits on a silent watch for as long as that stays
// open, and goes on answering for a kind that it may no longer read. The package makes no request of its own.
package watchguard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// minLifetime leaves room for the bookmark that a server sends two seconds before it ends a watch.
	minLifetime = 4 * time.Second
	// slack is how late that end may come.
	slack = 4 * time.Second
	// stalePeriods is how long a refusal may last before it changes a verdict.
	stalePeriods = 3
	// firstPause is short, because a server answers the first watch of a custom resource with 429 while it fills its cache.
	firstPause = 100 * time.Millisecond
)

// Guard looks after the watches of one cluster.
type Guard struct {
	// Period is the sync period.
	Period time.Duration

	mutex sync.RWMutex
	// refused has since when the watch of a resource has been forbidden.
	refused map[string]time.Time
	// pauses has the last pause of each resource whose watch is failing.
	pauses map[string]time.Duration
}

// Wrap has the server end each watch after a period, and ends one that stays silent for longer. The informer then resumes
// where it was, which costs one request and no list.
func (g *Guard) Wrap(next http.RoundTripper) http.RoundTripper {
	return &transport{g, next}
}

type transport struct {
	guard *Guard
	next  http.RoundTripper
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	query := request.URL.Query()
	if query.Get("watch") != "true" {
		return t.next.RoundTrip(request)
	}
	lifetime := max(t.guard.Period, minLifetime)
	ctx, cancel := context.WithCancel(request.Context())
	request = request.Clone(ctx)
	// A watch that starts with every object may need longer for those.
	resumes := query.Get("sendInitialEvents") != "true"
	if resumes {
		query.Set("timeoutSeconds", strconv.Itoa(int(lifetime.Seconds())))
		request.URL.RawQuery = query.Encode()
	}
	stream := &stream{ctx: ctx, cancel: cancel, patience: lifetime + slack, alarm: time.AfterFunc(lifetime+slack, cancel)}
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.guard.note(path.Base(request.URL.Path), response.StatusCode)
	}
	if err != nil || resumes && slices.Contains(outages, response.StatusCode) {
		defer stream.stop()
		return nil, t.sitOut(request, response, err)
	}
	stream.body, response.Body = response.Body, stream
	return response, nil
}

// outages are the answers after which a watch can resume where it was.
var outages = []int{http.StatusForbidden, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}

// sitOut waits, and has the informer try again as after a watch that has ended. Left to itself it would back off for up
// to a minute, and serve the past for that long after the server is back.
func (t *transport) sitOut(request *http.Request, response *http.Response, err error) error {
	if err == nil {
		err = errors.Join(errors.New(response.Status), response.Body.Close())
	}
	if request.Context().Err() == nil {
		logf.Log.WithName("watch").Info("Could not watch, will keep trying", "host", request.URL.Host, "path", request.URL.Path, "error", err.Error())
	}
	select {
	case <-time.After(wait.Jitter(t.guard.nextPause(path.Base(request.URL.Path)), 1)):
	case <-request.Context().Done():
	}
	return io.EOF
}

// WrappedRoundTripper lets client-go reach the transport underneath.
func (t *transport) WrappedRoundTripper() http.RoundTripper {
	return t.next
}

type stream struct {
	body     io.ReadCloser
	ctx      context.Context
	cancel   context.CancelFunc
	patience time.Duration
	alarm    *time.Timer
}

func (s *stream) Read(buffer []byte) (int, error) {
	n, err := s.body.Read(buffer)
	if err != nil && s.ctx.Err() != nil {
		// Told of our interruption as anything but the stream's end, the informer would list again.
		return n, io.EOF
	}
	s.alarm.Reset(s.patience)
	return n, err
}

func (s *stream) Close() error {
	s.stop()
	return s.body.Close()
}

func (s *stream) stop() {
	s.alarm.Stop()
	s.cancel()
}

func (g *Guard) note(resource string, status int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.refused == nil {
		g.refused = map[string]time.Time{}
	}
	if status == http.StatusOK {
		delete(g.refused, resource)
		delete(g.pauses, resource)
	} else if _, known := g.refused[resource]; status == http.StatusForbidden && !known {
		g.refused[resource] = time.Now()
	}
}

func (g *Guard) nextPause(resource string) time.Duration {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.pauses == nil {
		g.pauses = map[string]time.Duration{}
	}
	g.pauses[resource] = min(max(2*g.pauses[resource], firstPause), g.Period/4)
	return g.pauses[resource]
}

// Reader returns the cache as a reader that fails for a kind whose watch has been forbidden for three periods.
func (g *Guard) Reader(cache client.Reader, scheme *runtime.Scheme) client.Reader {
	return &reader{g, cache, scheme}
}

type reader struct {
	guard  *Guard
	cache  client.Reader
	scheme *runtime.Scheme
}

func (r *reader) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := r.stale(object); err != nil {
		return err
	}
	return r.cache.Get(ctx, key, object, options...)
}

func (r *reader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if err := r.stale(list); err != nil {
		return err
	}
	return r.cache.List(ctx, list, options...)
}

func (r *reader) stale(object runtime.Object) error {
	r.guard.mutex.RLock()
	defer r.guard.mutex.RUnlock()
	if len(r.guard.refused) == 0 {
		return nil
	}
	kind, err := apiutil.GVKForObject(object, r.scheme)
	if err != nil {
		return err
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	if since, refused := r.guard.refused[resource.Resource]; refused && time.Since(since) > stalePeriods*r.guard.Period {
		return fmt.Errorf("the extension is forbidden to watch %s", resource.GroupResource())
	}
	return nil
}
