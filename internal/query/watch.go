package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	wants  func(*Shoot) bool
	report func(Change)
	// wanted are the shoots that pass the filter, by namespace, as they were last reported.
	wanted map[string]*Shoot
}

// Watch reports a live seed's changes until ctx ends. It retries during an outage, but fails if its credentials are refused.
func (s Source) Watch(ctx context.Context, filter Filter, report func(Change)) error {
	if len(s.Saved) > 0 {
		return errors.New("--watch needs a live seed, not --seed")
	} else if s.Main.namesMany() {
		return ErrWatchNeedsOneSeed
	}
	from, err := s.open(HealthKind, &Notes{})
	if err != nil {
		return err
	} else if from.isGarden() {
		return ErrWatchNeedsOneSeed
	}
	first, err := s.findSeedStatus(ctx, from, filter)
	if err := cmp.Or(err, first.named.unmatched(len(first.shoots))); err != nil {
		return err
	}
	s.Timeout = 0
	noTimeout, err := s.Connect(s.Main)
	if err != nil {
		return err
	}
	wants := func(shoot *Shoot) bool { return filter.wants(shoot, first.named) }
	return watcher{seed: from.live, wants: wants, report: report, wanted: map[string]*Shoot{}}.run(ctx, noTimeout, first)
}

// run alternates between watching and listing again.
func (w watcher) run(ctx context.Context, noTimeout client.WithWatch, listed seedStatus) (err error) {
	for lost, warned := false, ""; ; listed, err = readSeedStatus(ctx, w.afresh(), listed.namespace) {
		if err == nil && ctx.Err() == nil {
			change := w.catchUp(listed.shoots)
			if lost {
				change.Notes.Addf("The seed answers again.")
			}
			if listed.beat.warning() != warned {
				change.Notes.Addf("%s", cmp.Or(listed.beat.warning(), "The operator's heartbeat is current again."))
			}
			w.report(change)
			lost, warned, err = false, listed.beat.warning(), w.watch(ctx, noTimeout, listed)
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
	}
}

// afresh returns the seed without its memory of a timeout, since a seed that hung may answer again.
func (w watcher) afresh() origin {
	w.seed.Retry()
	return w.seed.present()
}

// catchUp returns how a new list differs from what was last reported.
func (w watcher) catchUp(all []*Shoot) Change {
	removed := sets.List(sets.KeySet(w.wanted).Delete(namespacesOf(all)...))
	for _, namespace := range removed {
		delete(w.wanted, namespace)
	}
	slices.SortFunc(all, worstFirst)
	return Change{Removed: removed, Shoots: w.changed(all...)}
}

// watch reports the changes for one watchPeriod. It returns nil if the watch has simply ended or the heartbeat says something
// new, and the caller should list again.
func (w watcher) watch(ctx context.Context, seed client.WithWatch, listed seedStatus) error {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod)
	defer cancel()
	since := &client.ListOptions{Namespace: listed.namespace, Raw: &metav1.ListOptions{ResourceVersion: listed.version}}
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
			if readHeartbeat(ctx, w.afresh()) == listed.beat {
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
			w.report(Change{Shoots: w.changed(listed.beat.qualify(*health, w.seed.Context))})
		case w.wanted[health.Namespace] != nil:
			delete(w.wanted, health.Namespace)
			w.report(Change{Removed: []string{health.Namespace}})
		}
	}
}

// changed returns those of the shoots that have to be reported, and remembers them.
func (w watcher) changed(shoots ...*Shoot) (changed []*Shoot) {
	for _, shoot := range shoots {
		last, wanted := w.wanted[shoot.Namespace], w.wants(shoot)
		if last == nil && wanted || last != nil && !apiequality.Semantic.DeepEqual(last.ShootHealth, shoot.ShootHealth) {
			changed = append(changed, shoot)
		}
		if delete(w.wanted, shoot.Namespace); wanted {
			w.wanted[shoot.Namespace] = shoot
		}
	}
	return changed
}
