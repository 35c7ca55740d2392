package history

import (
	"context"
	"sync"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// maxChanges is how many changes of one shoot wait while its history cannot even be read. The time from the last of them to the
// latest change is unobserved.
const maxChanges = 100

// A backlog is what a shoot's stored history lacks.
type backlog struct {
	// since is the time of the oldest change, or zero if there are only sightings. A crash loses none of those for good.
	since time.Time
	// lost is true if the oldest changes were those of an earlier leader.
	lost bool
	// unwritten is the history with the changes up to the last attempt to write it. A write that fails may have succeeded all the
	// same, so the next attempt builds on this, and not on what it reads: no change is applied twice.
	unwritten *v1alpha1.ShootHistoryStatus
	// changes and sightings have not been applied yet.
	changes   []history.Change
	sightings []history.Sighting
}

// backlogs has a backlog for each shoot whose history is behind. The zero value is ready.
type backlogs struct {
	mutex   sync.Mutex
	byShoot map[string]*backlog
	// recent is under the same mutex, because it has to agree with the backlog.
	recent map[string]*recentChanges
}

// of returns the shoot's backlog, which is new if it had none. The caller holds the mutex.
func (all *backlogs) of(namespace string) *backlog {
	if all.byShoot == nil {
		all.byShoot = map[string]*backlog{}
	}
	if all.byShoot[namespace] == nil {
		all.byShoot[namespace] = &backlog{}
	}
	return all.byShoot[namespace]
}

// reachingBack returns the shoot's backlog, which starts at that time or earlier. The caller holds the mutex.
func (all *backlogs) reachingBack(namespace string, to time.Time) *backlog {
	b := all.of(namespace)
	if b.since.IsZero() || to.Before(b.since) {
		b.since = to
	}
	return b
}

func (all *backlogs) add(namespace string, change history.Change) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	b := all.reachingBack(namespace, change.At)
	if len(b.changes) > maxChanges {
		b.changes = append(b.changes[:maxChanges], history.Change{At: b.changes[maxChanges].At})
	}
	b.changes = append(b.changes, change)
}

// inherit notes the backlogs that an earlier leader has left, of which only the starts are known.
func (all *backlogs) inherit(starts map[string]time.Time) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for namespace, since := range starts {
		all.reachingBack(namespace, since).lost = true
	}
}

// starts returns the time of each backlog's oldest change.
func (all *backlogs) starts() map[string]time.Time {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	behind := lo.OmitBy(all.byShoot, func(_ string, b *backlog) bool { return b.since.IsZero() })
	return lo.MapValues(behind, func(b *backlog, _ string) time.Time { return b.since.UTC().Truncate(time.Second) })
}

// start returns the time of the oldest change that the shoot's history lacks, or zero.
func (all *backlogs) start(namespace string) time.Time {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return lo.FromPtr(all.byShoot[namespace]).since
}

func (all *backlogs) namespaces() []string {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return lo.Keys(all.byShoot)
}

// waiting reports whether the shoot has a backlog.
func (all *backlogs) waiting(namespace string) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return all.byShoot[namespace] != nil
}

// applyTo brings a history that has just been read up to date. Call written once the result is stored. It returns
// what remember does.
func (all *backlogs) applyTo(namespace string, status *v1alpha1.ShootHistoryStatus, coverage history.Coverage) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	b := all.byShoot[namespace]
	if b == nil {
		return false
	}
	if b.unwritten == nil {
		b.unwritten = status.DeepCopy()
	}
	if b.lost {
		history.Lose(b.unwritten, b.since, b.changes, coverage)
	}
	for _, change := range b.changes {
		change.Apply(b.unwritten, coverage)
	}
	for _, seen := range b.sightings {
		seen.Apply(b.unwritten)
	}
	b.changes, b.sightings, b.lost = nil, nil, false
	b.unwritten.DeepCopyInto(status)
	return all.remember(namespace, status)
}

// written drops what applyTo has applied. Later changes stay.
func (all *backlogs) written(namespace string) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	b := all.byShoot[namespace]
	if b == nil {
		return
	}
	delete(all.byShoot, namespace)
	for _, change := range b.changes {
		all.reachingBack(namespace, change.At).changes = b.changes
	}
	if len(b.sightings) > 0 {
		all.of(namespace).sightings = b.sightings
	}
}

// A shoot's history is written up to writeBurst times in a row, and after that once in writeEvery, like its ShootHealth.
const (
	writeBurst = 20
	writeEvery = 2 * time.Second
)

// enqueue has the change written, as soon as the seed takes it.
func (r *Recorder) enqueue(namespace string, change history.Change) {
	r.lease.backlogs.add(namespace, change)
	r.due.Add(scope.Request(namespace))
}

// writeBacklog writes what a shoot's history lacks, whether or not the shoot is still in our care.
func (r *Recorder) writeBacklog(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	namespace := request.Namespace
	if !r.lease.backlogs.waiting(namespace) {
		return reconcile.Result{}, nil
	}
	if wait := r.writes.Of(namespace).Take(r.clock.Now(), writeBurst, writeEvery); wait > 0 {
		logf.FromContext(ctx).V(1).Info("Delaying the history's write, because the shoot changes too often", "wait", wait)
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	_, err := r.change(ctx, namespace, nil)
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		// The shoot has gone, and its history with it.
		r.lease.backlogs.written(namespace)
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

// writeInherited has the backlogs of an earlier leader written for the shoots that are no longer in our care. For the others, the
// first observation has done that within one period. It also writes a first sighting that no observation has followed.
func (r *Recorder) writeInherited(ctx context.Context) error {
	// The only error is that the context has ended.
	_ = wait.PollUntilContextCancel(ctx, r.period, false, func(context.Context) (bool, error) {
		for _, namespace := range r.lease.backlogs.namespaces() {
			r.due.Add(scope.Request(namespace))
		}
		return false, nil
	})
	return nil
}
