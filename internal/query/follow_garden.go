package query

import (
	"cmp"
	"context"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// requestsPeriod is how often a garden's pauses and mutes are read again.
const requestsPeriod = 30 * time.Second

func (f follower) readGarden(ctx context.Context, garden *Cluster) (func(context.Context) error, error) {
	var notes Notes
	status, err := f.Source.readGarden(ctx, garden, f.filter, &notes)
	if err != nil {
		return nil, err
	}
	f.update(func(seed *mirroredSeed) []string {
		seed.unread, seed.readAt, seed.named, seed.notes = nil, time.Now(), status.named, notes
		return seed.replace(status.shoots)
	})
	type event struct {
		*listedShoot
		deleted bool
	}
	return func(ctx context.Context) error {
		all, ctx := errgroup.WithContext(ctx)
		events := make(chan event)
		for namespace, version := range status.versions {
			all.Go(func() error {
				return watchRaw(ctx, status.kind, namespace, version, func(shoot *listedShoot, deleted bool) {
					select {
					case events <- event{shoot, deleted}:
					case <-ctx.Done():
					}
				})
			})
		}
		all.Go(func() error {
			return probe(ctx, func() error {
				err := status.kind.ping(ctx, lo.Keys(status.versions)[0])
				f.update(func(seed *mirroredSeed) []string {
					seed.readAt = lo.Ternary(err == nil, time.Now(), seed.readAt)
					return nil
				})
				return err
			})
		})
		listed := lo.KeyBy(status.listed, (*listedShoot).key)
		for requests, again := status.gardenRequests, time.Tick(requestsPeriod); ; {
			select {
			case <-ctx.Done():
				return all.Wait()
			case <-again:
				garden.Retry()
				requests = readGardenRequests(ctx, garden, &Notes{})
				shoots := lo.MapToSlice(listed, func(_ client.ObjectKey, shoot *listedShoot) *Shoot { return requests.shootOf(ctx, shoot, time.Now()) })
				f.update(func(seed *mirroredSeed) []string { return seed.replace(shoots) })
			case e := <-events:
				// A new Shoot's technical ID is a guess until it has one.
				was, shoot := cmp.Or(listed[e.key()], e.listedShoot).technicalID(), requests.shootOf(ctx, e.listedShoot, time.Now())
				f.update(func(seed *mirroredSeed) []string {
					delete(seed.shoots, was)
					if delete(listed, e.key()); !e.deleted {
						listed[e.key()], seed.shoots[shoot.Namespace] = e.listedShoot, shoot
					}
					return lo.Uniq([]string{was, shoot.Namespace})
				})
			}
		}
	}, nil
}
