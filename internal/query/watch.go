package query

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/samber/lo"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// regroupPeriod is how often the causes are counted again, if anything has changed.
const regroupPeriod = time.Second

// Change is what is new since the last Change. The first has every shoot that passes the filter, and may be empty.
type Change struct {
	Scope Scope
	// Shoots are worst first. They include one that has just stopped passing the filter, since users wait for recoveries.
	Shoots []*Shoot
	// Removed are no longer looked after in their seed.
	Removed []*Shoot
	// Unreachable are those of many seeds that have just become unread.
	Unreachable []SeedProblem
	// Reachable are those that answer again.
	Reachable []string
	// Causes take the place of all those in a watch by cause, and are all that there are now. They are nil if none has changed.
	Causes *Causes
	Notes  Notes
}

// watcher works out the changes of a Mirror. Its methods need the Mirror's mutex.
type watcher struct {
	mirror *Mirror
	filter Filter
	// namespace is the value of -n.
	namespace string
	byCause   bool
	report    func(Change)
	fail      context.CancelCauseFunc
	// begun is true after the first Change. named is what the filter's texts name.
	begun bool
	named patterns
	// wanted are the shoots that pass the filter, by namespace, as they were last reported.
	wanted map[string][]*Shoot
	told   map[*mirroredSeed]toldOfSeed
	causes *Causes
	// stirred is true if a shoot or a seed has changed since the causes were counted.
	stirred bool
}

// toldOfSeed is what the user last heard of a seed.
type toldOfSeed struct {
	read, unread bool
	warning      string
}

// Watch reports the changes of live seeds or a garden until ctx ends. It outlasts an outage. Unless it follows many seeds, it fails
// if its credentials are refused.
func (s Source) Watch(ctx context.Context, filter Filter, byCause bool, report func(Change)) error {
	if len(s.Saved) > 0 {
		return errors.New("--watch needs a live seed, not --seed")
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &watcher{
		filter: filter, namespace: s.Namespace, byCause: byCause, report: report, fail: stop,
		wanted: map[string][]*Shoot{}, told: map[*mirroredSeed]toldOfSeed{},
	}
	w.mirror = &Mirror{changed: w.changed}
	locked := func(do func()) {
		w.mirror.mutex.Lock()
		defer w.mirror.mutex.Unlock()
		do()
	}
	// Nothing is reported once Watch has returned.
	defer locked(func() { w.report = func(Change) {} })
	if err := s.follow(running, w.mirror, filter, &Notes{}); err != nil {
		return err
	}
	for begin, regroup := time.After(sortingWait), time.Tick(regroupPeriod); ; {
		select {
		case <-begin:
			locked(w.begin)
		case <-regroup:
			locked(func() { w.regroup(nil) })
		case <-running.Done():
			return lo.Ternary(ctx.Err() == nil, context.Cause(running), nil)
		}
	}
}

// begin reports all that has been read, and names the seeds that are slow.
func (w *watcher) begin() {
	if w.begun {
		return
	}
	l, notes := w.mirror.listing(w.filter)
	// A shoot that was not found may be in a seed that is unread.
	if err := cmp.Or(l.finish(&notes), l.checkNamespace(w.namespace)); err != nil && len(l.Unreachable) == 0 {
		w.fail(err)
		return
	}
	w.begun, w.named, w.stirred = true, l.named, true
	change := Change{Scope: w.mirror.scope, Notes: notes}
	for _, seed := range w.mirror.seeds {
		w.tellOf(seed, &change)
		if seed.unread == nil {
			w.compare(&change, lo.Keys(seed.shoots))
		}
	}
	w.send(change, true)
}

// changed is the Mirror's callback.
func (w *watcher) changed(seed *mirroredSeed, namespaces ...string) {
	if !w.begun {
		if !slices.ContainsFunc(w.mirror.seeds, func(seed *mirroredSeed) bool { return errors.Is(seed.unread, errLoading) }) {
			w.begin()
		}
		return
	} else if observe.Denied(seed.unread) && w.mirror.scope != ManySeeds {
		w.fail(seed.unread)
		return
	}
	change := Change{Scope: w.mirror.scope}
	w.tellOf(seed, &change)
	w.compare(&change, namespaces)
	w.stirred = w.stirred || len(namespaces)+len(change.Notes) > 0
	w.send(change, false)
}

func (w *watcher) send(change Change, first bool) {
	sortWorstFirst(change.Shoots)
	switch {
	case w.byCause && (first || len(change.Notes) > 0):
		w.regroup(change.Notes)
	case !w.byCause && (first || len(change.Shoots)+len(change.Removed)+len(change.Notes) > 0):
		w.report(change)
	}
}

// tellOf adds what is new about the seed itself.
func (w *watcher) tellOf(seed *mirroredSeed, change *Change) {
	last, known := w.told[seed]
	now, many := toldOfSeed{read: seed.unread == nil, warning: last.warning}, w.mirror.scope == ManySeeds
	say := func(sentence string) { change.Notes.Addf("%s%s", aboutSeed(w.mirror.scope, seed.name), sentence) }
	switch now.unread = !now.read && !errors.Is(seed.unread, errLoading); {
	case now.unread && !last.unread:
		if say("What is shown may be out of date; trying again: " + seed.unread.Error()); many {
			change.Unreachable = append(change.Unreachable, SeedProblem{Seed: seed.name, Error: seed.unread.Error()})
		}
	case now.read && last.unread:
		if say(lo.Ternary(w.mirror.scope == Garden, "The garden", "The seed") + " answers again."); many {
			change.Reachable = append(change.Reachable, seed.name)
		}
	case !now.read && !known:
		say("It has not answered yet.")
	}
	if now.read && !last.read {
		w.named.merge(seed.named)
	}
	if now.read && seed.warning() != last.warning {
		now.warning = seed.warning()
		say(cmp.Or(now.warning, "The operator's heartbeat is current again."))
	}
	w.told[seed] = now
}

// compare adds how the shoots in the namespaces differ from what was last reported, and remembers them.
func (w *watcher) compare(change *Change, namespaces []string) {
	slices.Sort(namespaces)
	for _, namespace := range namespaces {
		last, now := w.wanted[namespace], w.mirror.shootsIn(namespace)
		delete(w.wanted, namespace)
		for _, shoot := range now {
			before, _ := lo.Find(last, func(s *Shoot) bool { return s.Seed == shoot.Seed || w.mirror.scope == Garden })
			wanted := w.filter.wants(shoot, w.named)
			if before == nil && wanted || before != nil && !apiequality.Semantic.DeepEqual(before.ShootHealth, shoot.ShootHealth) {
				change.Shoots = append(change.Shoots, shoot)
			}
			if last = lo.Without(last, before); wanted {
				w.wanted[namespace] = append(w.wanted[namespace], shoot)
			}
		}
		change.Removed = append(change.Removed, last...)
	}
}

// regroup reports the causes if they have changed, and the notes in any case.
func (w *watcher) regroup(notes Notes) {
	if !w.byCause || !w.begun || !w.stirred && len(notes) == 0 {
		return
	}
	l, _ := w.mirror.listing(w.filter)
	// By name, so that the order of equal groups does not change with their shoots' health.
	slices.SortFunc(l.Shoots, func(a, b *Shoot) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Seed, b.Seed))
	})
	change, causes := Change{Scope: w.mirror.scope, Notes: notes}, l.ByCause()
	if w.stirred = false; w.causes == nil || !sameCauses(*w.causes, causes) {
		w.causes, change.Causes = &causes, &causes
	}
	if change.Causes != nil || len(notes) > 0 {
		w.report(change)
	}
}

// sameCauses ignores how the error of an unread seed is worded.
func sameCauses(a, b Causes) bool {
	sameSeed := func(a, b SeedProblem) bool { return a.Seed == b.Seed }
	return slices.EqualFunc(a.Unreachable, b.Unreachable, sameSeed) &&
		slices.EqualFunc(a.Groups, b.Groups, func(a, b summary.CauseGroup) bool { return reflect.DeepEqual(a, b) })
}
