package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

const (
	// probePeriod is how often a followed cluster is asked something. Neither a network that drops packets nor an operator that has
	// died causes a change to watch.
	probePeriod = 5 * time.Second
	// The pause before a cluster is read again doubles with each failure in a row, within these limits.
	minRetryPause, maxRetryPause = time.Second, 10 * time.Second
)

// follower keeps one seed of a Mirror current, or its garden.
type follower struct {
	Source
	filter Filter
	mirror *Mirror
	seed   *mirroredSeed
	// open connects anew each time, so that renewed credentials are taken up.
	open func() (origin, error)
}

// follow fills the Mirror, and keeps it current until ctx ends. One cluster has been read when it returns.
func (s Source) follow(ctx context.Context, m *Mirror, filter Filter, notes *Notes) error {
	seeds, err := s.manySeeds(ctx, filter, notes)
	if m.scope = ManySeeds; err != nil {
		return err
	} else if seeds == nil {
		from, err := s.openOne(ctx, notes)
		if err != nil {
			return err
		}
		m.scope, seeds = lo.Ternary(from.isGarden(), Garden, OneSeed), []namedSeed{{from.contextName, func() (origin, error) {
			if from.live == nil {
				return from, nil
			}
			return s.open(HealthKind, &Notes{})
		}}}
	}
	followers := lo.Map(seeds, func(seed namedSeed, _ int) follower {
		mirrored := &mirroredSeed{name: seed.name, unread: errLoading, keptPast: keptPast{historiesUnread: errLoading, repairsUnread: errLoading}}
		m.seeds = append(m.seeds, mirrored)
		return follower{Source: s, filter: filter, mirror: m, seed: mirrored, open: seed.open}
	})
	for _, f := range followers {
		var watch func(context.Context) error
		if m.scope != ManySeeds || s.readsSaved() {
			if watch, err = f.read(ctx); err != nil {
				return err
			}
		}
		if !s.readsSaved() {
			go f.run(ctx, watch)
		}
	}
	return nil
}

// openOne opens a seed, a garden, or saved objects that have verdicts or histories.
func (s Source) openOne(ctx context.Context, notes *Notes) (origin, error) {
	from, err := s.open(HealthKind, notes)
	switch {
	case err != nil || from.saved == nil:
	case from.saved.Has(HealthKind.GroupKind(), ""):
		from.now, _ = s.JudgedAt(ctx, from.saved, nil, notes)
	case from.saved.Has(historyKind.GroupKind(), ""):
		from.now = s.historiesSavedAt(ctx, from, notes)
	default:
		err = fmt.Errorf("%s: there is no ShootHealth and no ShootHistory; shootcare check works a ShootHealth out", dump.Name(s.Saved[0]))
	}
	return from, err
}

// run reads and watches in turn. watch is set if the first reading has been done.
func (f follower) run(ctx context.Context, watch func(context.Context) error) {
	for pause := minRetryPause; ; watch, pause = nil, min(2*pause, maxRetryPause) {
		var err error
		if watch == nil {
			watch, err = f.read(ctx)
		}
		if began := time.Now(); err == nil {
			if err = watch(ctx); time.Since(began) > probePeriod {
				pause = minRetryPause
			}
		}
		if ctx.Err() != nil {
			return
		} else if !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			f.fail(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// read lists the shoots, and returns what watches them from there until something fails.
func (f follower) read(ctx context.Context) (func(context.Context) error, error) {
	var watch func(context.Context) error
	from, err := f.open()
	switch {
	case err != nil:
		return nil, err
	case from.isGarden():
		watch, err = f.readGarden(ctx, from.live)
	default:
		watch, err = f.readSeed(ctx, from)
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return from.live.Advise(watch(ctx)) }, nil
}

// update changes the seed, and tells of the namespaces that change returns.
func (f follower) update(change func(seed *mirroredSeed) (namespaces []string)) {
	f.mirror.mutex.Lock()
	defer f.mirror.mutex.Unlock()
	if namespaces := change(f.seed); f.mirror.changed != nil {
		f.mirror.changed(f.seed, namespaces...)
	}
}

// replace sets all the seed's shoots, and returns the namespaces of those that it had and has.
func (s *mirroredSeed) replace(shoots []*Shoot) []string {
	had := slices.Collect(maps.Keys(s.shoots))
	s.shoots = lo.KeyBy(shoots, func(shoot *Shoot) string { return shoot.Namespace })
	return lo.Union(had, namespacesOf(shoots))
}

// fail marks the seed as unread, and its shoots as out of date.
func (f follower) fail(err error) {
	f.update(func(seed *mirroredSeed) []string {
		if seed.unread == nil {
			what := lo.Ternary(f.mirror.scope == Garden, "The garden", "The seed")
			silence := heartbeat{silent: what + " has not been read since " + Timestamp(seed.readAt), lastRenewal: seed.readAt, root: "unread"}
			for namespace, shoot := range seed.shoots {
				seed.shoots[namespace] = silence.qualify(*cmp.Or(seed.stored[namespace], &shoot.ShootHealth), shoot.Seed)
				seed.shoots[namespace].Summary.InGarden = shoot.Summary.InGarden
			}
		}
		seed.unread = err
		return nil
	})
}

// probe calls ask in each probePeriod, until that fails.
func probe(ctx context.Context, ask func() error) error {
	for ticks := time.Tick(probePeriod); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			if err := ask(); err != nil {
				return err
			}
		}
	}
}
