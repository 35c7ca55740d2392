// Package shootcache keeps what we know of each shoot's inside: one connection, one watch of its nodes, and polls for
// the rest. All of it runs in the shoot's own goroutines, so that no reader waits for a shoot and no shoot for another.
// It never writes to a cluster.
package shootcache

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Cache holds the shoots of one seed, by control-plane namespace.
type Cache struct {
	// Clusters reads Cluster resources, and may be a cache. Seed reads live.
	Clusters, Seed client.Reader
	Period         time.Duration
	Log            logr.Logger

	mutex  sync.RWMutex
	shoots map[string]*Shoot
	closed bool
	// changes and refusals are the controllers that have subscribed to them.
	changes, refusals []queue
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Ensure returns the shoot, and starts following it if need be. After Start has ended, it is never read.
func (c *Cache) Ensure(namespace string) *Shoot {
	if shoot := c.Get(namespace); shoot != nil {
		return shoot
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.shoots == nil {
		c.shoots = map[string]*Shoot{}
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
	shoots := c.shoots
	c.shoots, c.closed = nil, true
	c.mutex.Unlock()
	for _, shoot := range shoots {
		shoot.stop()
	}
	return nil
}

// Changes is a source of requests for the shoots in which something relevant has changed.
func (c *Cache) Changes() crsource.Source {
	return c.subscribe(&c.changes)
}

// Refusals is a source of requests for the shoots that have refused our token or one of our requests.
func (c *Cache) Refusals() crsource.Source {
	return c.subscribe(&c.refusals)
}

func (c *Cache) subscribe(subscribers *[]queue) crsource.Source {
	return crsource.Func(func(_ context.Context, q queue) error {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		*subscribers = append(*subscribers, q)
		return nil
	})
}

func (c *Cache) announce(subscribers *[]queue, namespace string) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, q := range *subscribers {
		q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}})
	}
}
