package query

import (
	"cmp"
	"context"
	"maps"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func (f follower) readSeed(ctx context.Context, from origin) (func(context.Context) error, error) {
	listed, err := lo.Ternary(f.mirror.scope == ManySeeds, f.oneOfManySeeds, f.onlySeed)(ctx, from, f.filter)
	if err = cmp.Or(err, from.live.Advise(listed.beat.unanswered)); err != nil {
		return nil, err
	}
	covered, uncovered := f.readCoverage(ctx, from)
	f.update(func(seed *mirroredSeed) []string {
		seed.unread, seed.readAt, seed.beat, seed.named, seed.covered, seed.uncovered = nil, from.now, listed.beat, listed.named, covered, uncovered
		seed.stored = lo.KeyBy(listed.stored, func(health *v1alpha1.ShootHealth) string { return health.Namespace })
		maps.DeleteFunc(seed.stored, func(namespace string, _ *v1alpha1.ShootHealth) bool { return !listed.chosen(namespace) })
		if seed.historiesUnread == nil {
			// What happened while the seed was unread is not known until they have been listed again.
			seed.historiesUnread = errLoading
		}
		return seed.replace(listed.shoots)
	})
	if from.saved != nil {
		return nil, f.keepSaved(ctx, from, listed.namespace, listed.chosen)
	}
	healths, err := from.live.raw(HealthKind)
	return func(ctx context.Context) error {
		all, ctx := errgroup.WithContext(ctx)
		all.Go(func() error { return probe(ctx, func() error { return f.probeSeed(ctx, from.live) }) })
		all.Go(func() error {
			return watchRaw(ctx, healths, listed.namespace, listed.version, func(health *v1alpha1.ShootHealth, deleted bool) {
				if listed.chosen(health.Namespace) {
					f.update(func(seed *mirroredSeed) []string { return seed.apply(health, deleted) })
				}
			})
		})
		if f.mirror.withPast {
			all.Go(func() error { return f.followHistories(ctx, from.live, listed.namespace, listed.chosen) })
			all.Go(func() error { return f.followRepairs(ctx, from.live, listed.namespace) })
		}
		return all.Wait()
	}, err
}

func (s *mirroredSeed) apply(health *v1alpha1.ShootHealth, deleted bool) []string {
	if health.ManagedFields = nil; deleted {
		delete(s.stored, health.Namespace)
		delete(s.shoots, health.Namespace)
	} else {
		s.stored[health.Namespace], s.shoots[health.Namespace] = health, s.beat.qualify(*health, s.name)
	}
	return []string{health.Namespace}
}

// probeSeed reads the Leases again.
func (f follower) probeSeed(ctx context.Context, live *Cluster) error {
	from := live.present()
	beat := readHeartbeat(ctx, from)
	covered, uncovered := f.readCoverage(ctx, from)
	if err := cmp.Or(beat.unanswered, live.hung); err != nil {
		return err
	}
	f.update(func(seed *mirroredSeed) []string {
		if seed.readAt, seed.covered, seed.uncovered = from.now, covered, uncovered; beat == seed.beat {
			return nil
		}
		seed.beat = beat
		return seed.replace(lo.MapToSlice(seed.stored, func(_ string, health *v1alpha1.ShootHealth) *Shoot { return beat.qualify(*health, seed.name) }))
	})
	return nil
}
