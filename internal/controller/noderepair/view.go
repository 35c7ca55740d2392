package noderepair

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var errNotFollowed = errors.New("the shoot is not being read")

// view is how the controller sees a shoot's three clusters.
type view interface {
	// cached returns a snapshot from the caches, without making a request.
	cached(ctx context.Context, namespace string) (*snapshot.Snapshot, error)
	// outside reads the seed live, and the garden too if asked. The snapshot has no Inside.
	outside(ctx context.Context, namespace string, gardenToo bool) (*snapshot.Snapshot, error)
	// inside reads the shoot live. Of its nodes it reads the named ones, and the others too if asked.
	inside(ctx context.Context, s *snapshot.Snapshot, named sets.Set[string], allNodes bool) snapshot.Inside
	// shoot returns the client that writes in the shoot.
	shoot(namespace string) (client.Client, error)
}

// liveView is the operator's caches and connections.
type liveView struct{ *scope.Scope }

func (v liveView) cached(ctx context.Context, namespace string) (*snapshot.Snapshot, error) {
	s, err := v.Cached().Collect(ctx, namespace, seed.ForRepair)
	if err != nil {
		return nil, err
	}
	s.Inside = snapshot.Unread(snapshot.ErrPending)
	if followed := v.Shoots.Get(namespace); followed != nil {
		s.Inside = followed.View(shoot.WantsOf(s, v.Resolver.Resolve(s)))
	} else if s.Hibernated() {
		s.Inside = snapshot.Unread(errNotFollowed)
	}
	return s, nil
}

func (v liveView) outside(ctx context.Context, namespace string, gardenToo bool) (*snapshot.Snapshot, error) {
	collector := v.Cached()
	collector.Seed = v.Seed
	if gardenToo {
		collector.Garden = observe.Bounded(v.Garden.Live, garden.Timeout)
	}
	s, err := collector.Collect(ctx, namespace, seed.ForRepair)
	if err != nil {
		return nil, err
	}
	return s, s.Repairs.Err
}

// inside reads the shoot live, but returns at once if the shoot is known to be down. A guard then holds new steps, while what
// the seed shows is still recorded.
func (v liveView) inside(ctx context.Context, s *snapshot.Snapshot, named sets.Set[string], allNodes bool) snapshot.Inside {
	if followed := v.Shoots.Get(s.Namespace); followed.Answers() {
		return followed.Live(ctx, shoot.WantsOf(s, v.Resolver.Resolve(s)), named, allNodes)
	}
	return snapshot.Unread(errNotFollowed)
}

func (v liveView) shoot(namespace string) (client.Client, error) {
	if connection := v.Shoots.Get(namespace).Established(); connection != nil {
		return connection, nil
	}
	return nil, errNotFollowed
}
