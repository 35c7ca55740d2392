// Package shootcache keeps what we know of each shoot's inside: one client, one watch of its nodes, and polls for
// the rest. All of it runs in the shoot's own goroutines, so that no reader waits for a shoot and no shoot for another.
// It never writes to a cluster.
package shootcache

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// startsPerSecond is how many shoots begin to be read in a second. A new leader that connected to all at once would be too
// busy to publish a failure meanwhile.
const startsPerSecond = 20

// Cache holds the shoots of one seed, by control-plane namespace.
type Cache struct {
	// Clusters reads Cluster resources, and may be a cache. Seed reads live.
	Clusters, Seed client.Reader
	Period         time.Duration
	Log            logr.Logger
	// Changes is for the shoots in which something relevant has changed, and Refusals for those that have refused our token
	// or one of our requests.
	Changes, Refusals Wakeups

	mutex  sync.RWMutex
	shoots map[string]*Shoot
	starts *rate.Limiter
	closed bool
}

// Ensure returns the shoot, and starts watching and polling it if it is new. After Start has returned, a new shoot is never read.
func (c *Cache) Ensure(namespace string) *Shoot {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.shoots == nil {
		c.shoots, c.starts = map[string]*Shoot{}, rate.NewLimiter(startsPerSecond, startsPerSecond)
	}
	if c.shoots[namespace] == nil {
		c.shoots[namespace] = newShoot(c, namespace)
		if c.closed {
			c.shoots[namespace].cancel()
		}
	}
	return c.shoots[namespace]
}

// Get returns the shoot, or nil if it is not followed.
func (c *Cache) Get(namespace string) *Shoot {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.shoots[namespace]
}

// Reader returns the client of a shoot that is followed, for reads that are not polled.
func (c *Cache) Reader(ctx context.Context, namespace string) (client.Reader, error) {
	followed := c.Get(namespace)
	if followed == nil {
		return nil, errors.New("there is no connection to the shoot")
	}
	return followed.Connection(ctx)
}

// Drop stops following the shoot, and closes its connection.
func (c *Cache) Drop(namespace string) {
	c.mutex.Lock()
	shoot := c.shoots[namespace]
	delete(c.shoots, namespace)
	c.mutex.Unlock()
	if shoot != nil {
		shoot.stop()
	}
}

// Start lets a manager end every shoot's goroutines when it shuts down.
func (c *Cache) Start(ctx context.Context) error {
	<-ctx.Done()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, shoot := range c.shoots {
		shoot.stop()
	}
	clear(c.shoots)
	c.closed = true
	return nil
}
