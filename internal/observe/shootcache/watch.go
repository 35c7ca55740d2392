package shootcache

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// followNodes watches the nodes for one period, after listing them if need be. An idle watch cannot be told from a dead
// connection, so we ask the server to end it after the period. When it does, we know that no event was missed.
func (s *Shoot) followNodes(ctx context.Context) error {
	err := s.recoverPanic(func() error {
		connection, err := s.Connection(ctx)
		if err != nil {
			return err
		}
		return s.listAndWatch(ctx, connection)
	})
	if err == nil || ctx.Err() != nil {
		return nil
	}
	s.noteOutcome(err)
	expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
	s.updateNodes(func(store *nodeStore) bool {
		if expired {
			store.version = ""
		} else if !s.awaitsAccess(store.answered(""), err) {
			store.fail(observe.Explain(err))
		}
		return !expired
	})
	if errors.Is(err, shootclient.ErrWatchBroke) {
		// A broken watch is the earliest sign that the API server is down.
		s.healthzNow.pull()
	}
	return err
}

func (s *Shoot) listAndWatch(ctx context.Context, connection *shootclient.Connection) error {
	period := s.cache.Period.Round(time.Second)
	s.mutex.Lock()
	version, first := s.nodes.version, s.nodes.tried.IsZero()
	if time.Since(s.nodes.at) > (observe.StalePeriods-1)*period {
		version = ""
	}
	s.mutex.Unlock()

	if version == "" {
		done := func() {}
		if first {
			done = awaitTurn(ctx, s.Answers)
		}
		began := time.Now()
		bounded, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		nodes, listed, err := shootclient.ListNodes(bounded, connection)
		done()
		if err != nil {
			return err
		}
		version = listed
		s.updateNodes(func(store *nodeStore) bool { return store.replace(nodes, version, began) })
	}

	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, period+requestTimeout)
	defer cancel()
	err := connection.WatchNodes(ctx, version, period, func(event shootclient.NodeEvent) (err error) {
		s.updateNodes(func(store *nodeStore) (changed bool) {
			changed, err = store.take(event)
			return changed
		})
		return err
	})
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		s.link.redial()
		return ctx.Err()
	case err != nil:
		return err
	case ctx.Err() != nil, time.Since(began) < period:
		return shootclient.ErrWatchBroke
	}
	s.updateNodes(func(store *nodeStore) bool { return store.confirm(time.Now()) })
	return nil
}

// firstLists limits how many shoots list their nodes for the first time at once. When the operator starts, all lists would
// otherwise be in memory together. startsPerSecond does not bound that, because a large shoot's list takes seconds.
var firstLists = make(chan struct{}, 4)

// awaitTurn waits for a slot in firstLists, and returns a function that gives it back. The slot is also given back after a
// second, or after 100 ms if the shoot's /healthz has not answered, so that a shoot that hangs hardly delays the others.
func awaitTurn(ctx context.Context, answers func() bool) (done func()) {
	select {
	case firstLists <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	longestTurn := lo.Ternary(answers(), time.Second, 100*time.Millisecond)
	done = sync.OnceFunc(func() { <-firstLists })
	time.AfterFunc(longestTurn, done)
	return done
}

// updateNodes changes the store, and triggers the next poll early if the change has made the polled parts out of date.
func (s *Shoot) updateNodes(change func(*nodeStore) bool) {
	s.update(func() bool {
		before := s.nodes.lastNodeChange
		news := change(&s.nodes)
		if s.nodes.lastNodeChange.After(before) {
			s.healthzNow.pull()
		}
		return news
	})
}

// reread replaces the named nodes in a list by what the API server has now.
func reread(ctx context.Context, shoot client.Reader, nodes []*snapshot.Node, named sets.Set[string]) ([]*snapshot.Node, error) {
	nodes = slices.DeleteFunc(nodes, func(node *snapshot.Node) bool { return named.Has(node.Name) })
	for name := range named {
		node := &corev1.Node{}
		if err := shoot.Get(ctx, client.ObjectKey{Name: name}, node); err == nil {
			nodes = append(nodes, shootclient.SnapshotNode(node))
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return snapshot.SortByName(nodes), nil
}
