package watchguard

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// ErrNeverListed says that a Background's grace has passed, and its cache is still not filled.
var ErrNeverListed = errors.New("the API server has not answered since the operator started")

// Background runs a cache that no controller waits for. Readers ask Unfilled first, and the guard's listeners are called
// when its answer changes.
type Background struct {
	Cache cache.Cache
	Guard *Guard
	// Grace is for how long the first lists count as under way, and not as failed.
	Grace time.Duration

	filled, overdue atomic.Bool
}

// NeedLeaderElection returns false, so that a standby fills the cache too.
func (*Background) NeedLeaderElection() bool { return false }

// Start fills the cache, and keeps it current until the context ends.
func (b *Background) Start(ctx context.Context) error {
	overdue := time.AfterFunc(b.Grace, func() {
		b.Guard.Log.Info("The first list is overdue, so what depends on it counts as unread")
		b.overdue.Store(true)
		b.Guard.notify()
	})
	go func() {
		b.filled.Store(b.Cache.WaitForCacheSync(ctx))
		overdue.Stop()
		b.Guard.notify()
	}()
	return b.Cache.Start(ctx)
}

// Unfilled returns why the cache cannot answer yet, or nil. Within the grace that is snapshot.ErrPending.
func (b *Background) Unfilled() error {
	switch {
	case b.filled.Load():
		return nil
	case b.overdue.Load():
		return ErrNeverListed
	}
	return snapshot.ErrPending
}
