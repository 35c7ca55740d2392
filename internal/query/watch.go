package query

import (
	"cmp"
	"context"
	"errors"
	"time"

	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	retryPause = 2 * time.Second
	// watchPeriod is how long one watch runs. It limits how long a dead connection can be mistaken for a seed without changes.
	watchPeriod = time.Minute
	// heartbeatPeriod is how often the heartbeat is read meanwhile. An operator that has died causes no change to watch.
	heartbeatPeriod = 10 * time.Second
)

// ErrWatchNeedsOneSeed is the error for what Watch cannot follow.
var ErrWatchNeedsOneSeed = errors.New("--watch follows the shoots of one seed: not a garden, many contexts or --by-cause")

// Change is what is new since the last Change. The first has every shoot that passes the filter. Any may be empty.
type Change struct {
	// Shoots are worst first. They include one that has just stopped passing the filter, since users wait for recoveries.
	Shoots []*Shoot
	// Removed are the namespaces of shoots that are no longer looked after.
	Removed []string
	Notes   Notes
}

// watcher works out the changes of one seed.
type watcher struct {
	seed   *Cluster
	stored healths
	beat   heartbeat
	filter Filter
	named  patterns
	// wanted are the shoots that pass the filter, by namespace, as they were last reported.
	wanted map[string]*Shoot
	report func(Change)
}

// Watch reports a live seed's changes until ctx ends. It retries during an outage, but fails if its credentials are refused.
func (s Source) Watch(ctx context.Context, filter Filter, report func(Change)) error {
	if len(s.Saved) > 0 {
		return errors.New("--watch needs a live seed, not --seed")
	} else if s.Main.namesMany() {
		return ErrWatchNeedsOneSeed
	}
	from, err := s.open(ctx, HealthKind, &Notes{})
	if err != nil {
		return err
	} else if from.isGarden() {
		return ErrWatchNeedsOneSeed
	}
	w := &watcher{seed: from.live, filter: filter, wanted: map[string]*Shoot{}, report: report}
	if w.stored, err = s.findHealths(ctx, from, filter); err != nil {
		return err
	}
	w.named = filter.search(w.stored.namespaces(), shootsIn(ctx, from))
	s.Timeout = 0
	noTimeout, err := s.Connect(s.GardenOrMain())
	if err := cmp.Or(err, w.named.unmatched(len(w.stored.items))); err != nil {
		return err
	}
	return w.run(ctx, noTimeout)
}

// run alternates between watching and listing again.
func (w *watcher) run(ctx context.Context, noTimeout client.WithWatch) (err error) {
	for lost := false; ; {
		if err == nil {
			w.catchUp(ctx, lost)
			lost, err = false, w.watch(ctx, noTimeout)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case observe.Denied(err):
			return w.seed.Advise(err)
		case err != nil && !lost:
			lost = true
			w.report(Change{Notes: Notes{"What is shown may be out of date; trying again: " + w.seed.Advise(err).Error()}})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryPause):
		}
		w.stored, err = listHealths(ctx, w.afresh(), w.stored.namespace)
	}
}

// afresh returns the seed without its memory of a timeout, since a seed that hung may answer again.
func (w *watcher) afresh() origin {
	w.seed.Retry()
	return w.seed.present()
}

// catchUp reports how a new list, and the heartbeat, differ from what was last reported.
func (w *watcher) catchUp(ctx context.Context, wasLost bool) {
	var change Change
	if wasLost {
		change.Notes.Addf("The seed answers again.")
	}
	if beat := readHeartbeat(ctx, w.afresh()); ctx.Err() == nil {
		if beat.warning() != w.beat.warning() {
			change.Notes.Addf("%s", cmp.Or(beat.warning(), "The operator's heartbeat is current again."))
		}
		w.beat = beat
	}
	change.Removed = sets.List(sets.KeySet(w.wanted).Delete(w.stored.namespaces()...))
	for _, namespace := range change.Removed {
		delete(w.wanted, namespace)
	}
	change.Shoots = w.changed(w.stored.shoots(w.beat)...)
	sortWorstFirst(change.Shoots, OneSeed)
	w.report(change)
}

// watch reports the changes for one watchPeriod. It returns nil if the watch has simply ended or the heartbeat says something
// new, and the caller should list again.
func (w *watcher) watch(ctx context.Context, seed client.WithWatch) error {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod)
	defer cancel()
	since := &client.ListOptions{Namespace: w.stored.namespace, Raw: &metav1.ListOptions{ResourceVersion: w.stored.version}}
	changes, err := seed.Watch(ctx, &v1alpha1.ShootHealthList{}, since)
	if err != nil {
		return err
	}
	defer changes.Stop()
	for beats := time.Tick(heartbeatPeriod); ; {
		var event watch.Event
		select {
		case event = <-changes.ResultChan():
		case <-beats:
			if readHeartbeat(ctx, w.afresh()) == w.beat {
				continue
			}
		}
		health, ok := event.Object.(*v1alpha1.ShootHealth)
		switch {
		case event.Object == nil:
			return nil
		case !ok:
			if err := apierrors.FromObject(event.Object); ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
				return err
			}
			return nil
		case event.Type != watch.Deleted:
			w.report(Change{Shoots: w.changed(w.beat.qualify(*health, w.seed.Context))})
		case w.wanted[health.Namespace] != nil:
			delete(w.wanted, health.Namespace)
			w.report(Change{Removed: []string{health.Namespace}})
		}
	}
}

// changed returns those of the shoots that have to be reported, and remembers them.
func (w *watcher) changed(shoots ...*Shoot) (changed []*Shoot) {
	for _, shoot := range shoots {
		last, wanted := w.wanted[shoot.Namespace], w.filter.wants(shoot, w.named)
		if last == nil && wanted || last != nil && !apiequality.Semantic.DeepEqual(last.ShootHealth, shoot.ShootHealth) {
			changed = append(changed, shoot)
		}
		if delete(w.wanted, shoot.Namespace); wanted {
			w.wanted[shoot.Namespace] = shoot
		}
	}
	return changed
}
