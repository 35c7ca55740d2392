package watchguard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

// The pause after a failure doubles from firstPause to the guard's longestPause. Jitter adds up to as much again.
const firstPause = 100 * time.Millisecond

var (
	errSilent = errors.New("their watch is silent")
	errBroke  = errors.New("the connection was lost")
)

// watcher lists and watches one kind for one informer. It repeats failed requests itself, so the informer sees one watch
// that never ends and has no reason to back off.
type watcher struct {
	guard    *Guard
	kind     schema.GroupKind
	upstream toolscache.ListerWatcherWithContext
	log      logr.Logger

	mutex sync.Mutex
	// expiry is the timer that marks the kind as stale. It starts with the first confirmation, because nothing is read from the
	// store before.
	expiry      *time.Timer
	confirmedAt time.Time
	stale       bool
	// failure is the error of the last request, and nil after a success. The back-off starts anew with the first failure.
	failure error
	backoff wait.Backoff
}

// list gets one page.
func (w *watcher) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	for {
		page, err := w.upstream.ListWithContext(ctx, options)
		if list, ok := page.(metav1.ListInterface); err == nil && ok && list.GetContinue() == "" {
			w.confirm()
		}
		if err == nil || outdated(err) || !w.backOff(ctx, err) {
			return page, err
		}
	}
}

func (w *watcher) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	events := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(events)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		select {
		case <-proxy.StopChan():
		case <-ctx.Done():
		}
	}()
	go func() {
		defer close(events)
		if err := w.follow(ctx, options, events); ctx.Err() == nil {
			w.log.V(1).Info("Having the informer list again", "error", err.Error())
			status := apierrors.NewInternalError(err).ErrStatus
			if outdated(err) {
				status = apierrors.NewResourceExpired(err.Error()).ErrStatus
			}
			send(ctx, events, watch.Event{Type: watch.Error, Object: &status})
		}
	}()
	return proxy, nil
}

// follow passes on the events of one watch after another, until an error that needs a new list.
func (w *watcher) follow(ctx context.Context, options metav1.ListOptions, events chan<- watch.Event) error {
	lifetime := max(w.guard.Period, minLifetime)
	if ptr.Deref(options.SendInitialEvents, false) {
		// This watch first sends every existing object, instead of a list. It cannot be resumed before it has sent them all.
		if _, err := w.watchOnce(ctx, &options, lifetime, events); err != nil {
			return err
		}
		options.SendInitialEvents, options.ResourceVersionMatch = nil, ""
	}
	for next := lifetime; ; {
		options.TimeoutSeconds = new(int64(next.Seconds()))
		resumable, err := w.watchOnce(ctx, &options, next.Truncate(time.Second), events)
		switch {
		case err == nil:
			next = lifetime
		case resumable && w.backOff(ctx, err):
			// After a failure, keep the next watch short. Its end confirms the kind as current even if there are no events.
			next = minLifetime
		default:
			return err
		}
	}
}

// watchOnce makes one request, and moves options.ResourceVersion past each event that it passes on. It succeeds when the
// server ends the watch on time, or has sent all initial events.
func (w *watcher) watchOnce(ctx context.Context, options *metav1.ListOptions, lifetime time.Duration, events chan<- watch.Event) (resumable bool, _ error) {
	began, initial := time.Now(), ptr.Deref(options.SendInitialEvents, false)
	request, cancel := context.WithCancel(ctx)
	defer cancel()
	alarm := time.AfterFunc(lifetime+slack, cancel)
	defer alarm.Stop()
	upstream, err := w.upstream.WatchWithContext(request, *options)
	if request.Err() != nil && err != nil {
		return true, errSilent
	} else if err != nil {
		return !outdated(err), err
	}
	defer upstream.Stop()
	for event := range upstream.ResultChan() {
		object, isObject := event.Object.(metav1.Object)
		if request.Err() != nil {
			break
		} else if event.Type == watch.Error || !isObject {
			err := apierrors.FromObject(event.Object)
			return apierrors.IsTooManyRequests(err), err
		}
		// Read the object's fields before passing it on, because the informer then changes it.
		options.ResourceVersion = object.GetResourceVersion()
		complete := initial && event.Type == watch.Bookmark && object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true"
		send(ctx, events, event)
		if initial && !complete {
			alarm.Reset(lifetime + slack)
			continue
		}
		if w.confirm(); complete {
			return true, nil
		}
	}
	switch {
	case request.Err() != nil:
		return true, errSilent
	case initial || time.Since(began) < lifetime:
		return true, errBroke
	}
	w.confirm()
	return true, nil
}

func send(ctx context.Context, events chan<- watch.Event, event watch.Event) {
	select {
	case events <- event:
	case <-ctx.Done():
	}
}

// outdated reports whether the server no longer has, or does not have yet, the resource version that we asked for.
func outdated(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
}

// backOff notes a failure, and waits before the next attempt. It returns false if the informer has stopped.
func (w *watcher) backOff(ctx context.Context, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	w.mutex.Lock()
	if w.failure == nil || observe.Explain(w.failure).Error() != observe.Explain(err).Error() {
		w.log.Info("Could not watch, will keep trying", "error", err.Error())
	}
	if w.failure == nil {
		w.backoff = wait.Backoff{Duration: firstPause, Factor: 2, Cap: w.guard.longestPause(), Jitter: 1, Steps: math.MaxInt}
	}
	w.failure = err
	pause := w.backoff.Step()
	w.mutex.Unlock()
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// confirm notes that the informer has been given every change up to now.
func (w *watcher) confirm() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = nil
	if w.expiry == nil {
		w.expiry = time.AfterFunc(w.guard.staleAfter(), w.expire)
	}
	w.confirmedAt = time.Now()
	w.expiry.Reset(w.guard.staleAfter())
	if w.stale {
		w.stale = false
		w.log.Info("The kind is current again")
		w.guard.setStale(w.kind, nil)
	}
}

func (w *watcher) expire() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if time.Since(w.confirmedAt) < w.guard.staleAfter() {
		// The kind was confirmed just as the timer fired, so it is not stale.
		return
	}
	// Owners see this text. The API server's own words would name our ServiceAccount, so they go only to the log.
	reason := observe.Explain(cmp.Or(w.failure, errSilent)).Error()
	if status := (&apierrors.StatusError{}); errors.As(w.failure, &status) {
		reason = fmt.Sprintf("the API server answers %d %s", status.ErrStatus.Code, http.StatusText(int(status.ErrStatus.Code)))
	}
	w.stale = true
	w.log.Info("The kind is stale, and counts as unread", "reason", reason)
	w.guard.setStale(w.kind, fmt.Errorf("our copies of the %s objects are over %s old: %s", w.kind.Kind, w.guard.staleAfter(), reason))
}
