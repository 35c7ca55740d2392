package history

import (
	"reflect"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// recentChanges is what stays in memory of a shoot's changes.
type recentChanges struct {
	// known has only the history's baseline and its latest changes, those of the backlog included. It is nil until the history has
	// been read. Its lists are shared with snapshots, and are never changed in place.
	known *v1alpha1.ShootHistoryStatus
	// last is the latest state in the backlog, while the baseline is not known.
	last *change.State
}

// NoteState has what differs from the shoot's last state recorded, and returns the latest changes, these included. The care
// controller calls it before each verdict, so that a failure is never seen before the change that came with it. It makes no
// request. It returns nothing until the history has been read, and ChangesKnown then wakes the caller if that would differ.
func (r *Recorder) NoteState(namespace string, state change.State, at time.Time) []v1alpha1.Change {
	changes, write := r.lease.backlogs.noteState(namespace, history.Sighting{State: state, At: at})
	if write {
		r.due.Add(scope.Request(namespace))
	}
	return changes
}

func (all *backlogs) noteState(namespace string, seen history.Sighting) (changes []v1alpha1.Change, write bool) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.recent == nil {
		all.recent = map[string]*recentChanges{}
	}
	recent := all.recent[namespace]
	switch {
	case recent == nil:
		// The first state is written with the first verdict, which saves a read and a write.
		all.recent[namespace], seen.AfterGap = &recentChanges{last: &seen.State}, true
		all.addSighting(namespace, seen)
	case recent.known != nil:
		if write = seen.Apply(recent.known); write {
			all.addSighting(namespace, seen)
		}
		changes = recent.known.Changes
	case !reflect.DeepEqual(*recent.last, seen.State):
		recent.last = &seen.State
		all.addSighting(namespace, seen)
	}
	return changes, write
}

// addSighting keeps the latest sighting even if the backlog is full, so that the changes are late and not lost. The caller holds
// the mutex.
func (all *backlogs) addSighting(namespace string, seen history.Sighting) {
	b := all.of(namespace)
	if len(b.sightings) > maxChanges {
		b.sightings, seen.AfterGap = b.sightings[:maxChanges], true
	}
	b.sightings = append(b.sightings, seen)
}

// remember keeps what NoteState needs of a history that has no backlog left. It reports whether a verdict has had to do without
// changes that it could name. The caller holds the mutex.
func (all *backlogs) remember(namespace string, status *v1alpha1.ShootHistoryStatus) (missed bool) {
	recent := all.recent[namespace]
	if recent == nil {
		return false
	}
	// A cause that began earlier has had its chance to name the older ones.
	since := lo.LastOrEmpty(status.Changes).At.Add(-2 * cause.ChangesWithin)
	latest := slices.Clone(lo.DropWhile(status.Changes, func(c v1alpha1.Change) bool { return c.At.Time.Before(since) }))
	missed = recent.known == nil && len(latest) > 0
	*recent = recentChanges{known: &v1alpha1.ShootHistoryStatus{Baseline: status.Baseline.DeepCopy(), Changes: latest}}
	return missed
}

func (all *backlogs) forgetChanges(namespace string) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	delete(all.recent, namespace)
}
