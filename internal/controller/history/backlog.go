package history

import (
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// maxChanges is how many changes of one shoot wait while its history cannot even be read. The time from the last of them to the
// latest change is unobserved.
const maxChanges = 100

// A backlog is what a shoot's stored history lacks.
type backlog struct {
	// since is the time of the oldest change.
	since time.Time
	// lost is true if the oldest changes were those of an earlier leader.
	lost bool
	// unwritten is the history with the changes up to the last attempt to write it. A write that fails may have succeeded all the
	// same, so the next attempt builds on this, and not on what it reads: no change is applied twice.
	unwritten *v1alpha1.ShootHistoryStatus
	// changes have not been applied yet.
	changes []history.Change
}

// backlogs has a backlog for each shoot whose history is behind. The zero value is ready.
type backlogs struct {
	mutex   sync.Mutex
	byShoot map[string]*backlog
}

// reachingBack returns the shoot's backlog, which starts at that time or earlier. The caller holds the mutex.
func (all *backlogs) reachingBack(namespace string, to time.Time) *backlog {
	if all.byShoot == nil {
		all.byShoot = map[string]*backlog{}
	}
	b := all.byShoot[namespace]
	if b == nil {
		b = &backlog{since: to}
		all.byShoot[namespace] = b
	} else if to.Before(b.since) {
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
	return lo.MapValues(all.byShoot, func(b *backlog, _ string) time.Time { return b.since.UTC().Truncate(time.Second) })
}

// waiting reports whether the shoot has a backlog.
func (all *backlogs) waiting(namespace string) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return all.byShoot[namespace] != nil
}

// applyTo brings a history that has just been read up to date. Call written once the result is stored.
func (all *backlogs) applyTo(namespace string, status *v1alpha1.ShootHistoryStatus, coverage history.Coverage) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	b := all.byShoot[namespace]
	if b == nil {
		return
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
	b.changes, b.lost = nil, false
	b.unwritten.DeepCopyInto(status)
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
}
