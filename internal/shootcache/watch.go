package shootcache

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

// followNodes watches the nodes for one period, after listing them if need be. A quiet watch cannot be told from a dead
// one, so the server is asked to end it on time: that it does is the proof that nothing was missed.
func (s *Shoot) followNodes(ctx context.Context) error {
	err := s.survive(func() error {
		connection, err := s.Connection(ctx)
		if err != nil {
			return err
		}
		return s.listAndWatch(ctx, connection)
	})
	if err == nil || ctx.Err() != nil {
		return nil
	}
	s.observe(err)
	expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
	s.updateNodes(func(store *nodeStore) bool {
		if expired {
			store.version = ""
		} else if !s.awaitsAccess(store.answered(""), err) {
			store.fail(source.Explain(err))
		}
		return !expired
	})
	if errors.Is(err, source.ErrWatchBroke) {
		// This is the first that we hear of an API server that has gone.
		s.vitals.pull()
	}
	return err
}

func (s *Shoot) listAndWatch(ctx context.Context, connection *source.Connection) error {
	period := s.cache.Period.Round(time.Second)
	s.mutex.Lock()
	version, first := s.nodes.version, s.nodes.tried.IsZero()
	if time.Since(s.nodes.at) > (stalePolls-1)*period {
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
		nodes, listed, err := source.ReadNodes(bounded, connection)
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
	err := connection.WatchNodes(ctx, version, period, func(event source.NodeEvent) (err error) {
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
		return source.ErrWatchBroke
	}
	s.updateNodes(func(store *nodeStore) bool { return store.confirm(time.Now()) })
	return nil
}

// firstLists spaces out the first list of each shoot's nodes. When the operator starts, they would all be in memory at once.
var firstLists = make(chan struct{}, 4)

// awaitTurn returns a function that ends the turn. A turn also ends by itself, and soon if the shoot's /healthz has not
// answered, so that a shoot that hangs costs the others little.
func awaitTurn(ctx context.Context, answers func() bool) (done func()) {
	select {
	case firstLists <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	longestTurn := 100 * time.Millisecond
	if answers() {
		longestTurn = time.Second
	}
	done = sync.OnceFunc(func() { <-firstLists })
	time.AfterFunc(longestTurn, done)
	return done
}

// updateNodes changes the store, and tells whom it concerns.
func (s *Shoot) updateNodes(change func(*nodeStore) bool) {
	changed, stirred := func() (bool, bool) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		before := s.nodes.stirredAt
		return change(&s.nodes), s.nodes.stirredAt.After(before)
	}()
	if stirred {
		s.vitals.pull()
	}
	if changed {
		s.cache.announce(&s.cache.changes, s.namespace)
	}
}

// reread replaces the named nodes in a list by what the API server has now.
func reread(ctx context.Context, shoot client.Reader, nodes []*snapshot.Node, named sets.Set[string]) ([]*snapshot.Node, error) {
	nodes = slices.DeleteFunc(nodes, func(node *snapshot.Node) bool { return named.Has(node.Name) })
	for name := range named {
		node := &corev1.Node{}
		if err := shoot.Get(ctx, client.ObjectKey{Name: name}, node); err == nil {
			nodes = append(nodes, source.ProjectNode(node))
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return snapshot.SortByName(nodes), nil
}
