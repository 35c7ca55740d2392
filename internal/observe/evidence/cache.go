package evidence

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// These limit the reads per second in the seed, of about five requests each. Reads for a new failure have their own limit, so
	// that they never wait for the refreshes of old ones.
	firstReadsPerSecond, firstReadBurst = 20, 40
	refreshesPerSecond                  = 10
	readsAtOnce                         = 32
	// Each shoot also has its own rate limit, so that one whose failures keep changing cannot use up the shared limits above.
	ownBurst, ownEvery = 8, 2 * time.Second

	// firstRefresh is the wait before evidence that explains nothing is read again. It is short, because Kubernetes often reports
	// why a Pod fails a moment after it fails. The wait then doubles, up to the period.
	firstRefresh = 500 * time.Millisecond
	// firstAnswer is the longest that a verdict waits for a new failure's evidence. After that the failure is published first,
	// and its cause in a second write. A shorter wait would double the writes just when the seed is slow.
	firstAnswer = 500 * time.Millisecond
	// nodesEvery is the least time between two lists of the seed's nodes, which all shoots share.
	nodesEvery = 500 * time.Millisecond

	requestTimeout, shootTimeout = 10 * time.Second, 30 * time.Second
)

// Cache keeps reading the evidence of each shoot that has failing workloads, in goroutines of its own, so that a slow cluster
// delays a verdict by firstAnswer at most. A shoot without failing workloads costs no goroutine and no request.
type Cache struct {
	// seed reads live. cached is the seed's cache.
	seed, cached client.Reader
	shoot        func(ctx context.Context, namespace string) (client.Reader, error)
	period       time.Duration
	changed      func(namespace string)

	firstReads, refreshes *rate.Limiter
	slots                 *semaphore.Weighted
	nodes                 sharedNodes

	mutex     sync.Mutex
	followers map[place]*follower
}

// place is a namespace in which evidence is read: a shoot's control plane, or its kube-system.
type place struct {
	namespace string
	inShoot   bool
}

type follower struct {
	stop context.CancelFunc
	// news tells the goroutine that the wanted workloads have changed.
	news chan struct{}
	// answered is closed after the first read.
	answered chan struct{}
	wanted   []snapshot.Workload
	// explained is true while every failure of the shoot's workloads has a cause.
	explained atomic.Bool
	latest    snapshot.Evidence
}

// NewCache returns a Cache that calls changed whenever it has read something for a control-plane namespace.
func NewCache(seed, cached client.Reader, shoot func(ctx context.Context, namespace string) (client.Reader, error), period time.Duration, changed func(namespace string)) *Cache {
	seed = observe.Bounded(seed, requestTimeout)
	return &Cache{
		seed: seed, cached: cached, shoot: shoot, period: period, changed: changed, followers: map[place]*follower{},
		firstReads: rate.NewLimiter(firstReadsPerSecond, firstReadBurst), refreshes: rate.NewLimiter(refreshesPerSecond, refreshesPerSecond),
		slots: semaphore.NewWeighted(readsAtOnce), nodes: sharedNodes{seed: seed, turn: semaphore.NewWeighted(1)},
	}
}

// Fill puts the evidence that has been read so far into the snapshot. It does not wait.
func (c *Cache) Fill(s *snapshot.Snapshot) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if f := c.followers[place{s.Namespace, false}]; f != nil {
		s.SeedEvidence = f.latest
	}
	if f := c.followers[place{s.Namespace, true}]; f != nil {
		s.ShootEvidence = f.latest
	}
}

// Follow sets the workloads whose evidence is read from now on. An empty list stops the reading. It reports whether the control
// plane has just begun to fail, and its evidence is being read without a wait for the rate limit.
func (c *Cache) Follow(namespace string, suspects snapshot.Suspects, explained bool) (underWay bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	underWay = len(suspects.Seed) > 0 && c.followers[place{namespace, false}] == nil && c.firstReads.Tokens() >= 1
	c.follow(place{namespace, false}, suspects.Seed, explained)
	c.follow(place{namespace, true}, suspects.Shoot, explained)
	return underWay
}

// Await waits briefly for the read that Follow has reported, and returns false if that takes longer.
func (c *Cache) Await(namespace string) bool {
	c.mutex.Lock()
	answered := c.followers[place{namespace, false}].answered
	c.mutex.Unlock()
	select {
	case <-answered:
		return true
	case <-time.After(firstAnswer):
		return false
	}
}

func (c *Cache) follow(at place, wanted []snapshot.Workload, explained bool) {
	f := c.followers[at]
	switch {
	case f == nil && len(wanted) == 0:
		return
	case len(wanted) == 0:
		f.stop()
		delete(c.followers, at)
	case f == nil:
		ctx, stop := context.WithCancel(context.Background())
		f = &follower{stop: stop, news: make(chan struct{}, 1), answered: make(chan struct{}), wanted: wanted}
		c.followers[at] = f
		go c.run(ctx, at, f)
	case !slices.Equal(f.wanted, wanted):
		f.wanted = wanted
		select {
		case f.news <- struct{}{}:
		default:
		}
	}
	f.explained.Store(explained)
}

func (c *Cache) run(ctx context.Context, at place, f *follower) {
	own, answer := rate.NewLimiter(rate.Every(ownEvery), ownBurst), sync.OnceFunc(func() { close(f.answered) })
	for pause, budget := firstRefresh, c.firstReads; own.Wait(ctx) == nil; {
		if !at.inShoot && !c.admit(ctx, budget, f) {
			return
		}
		c.mutex.Lock()
		wanted := f.wanted
		select {
		case <-f.news:
			pause = firstRefresh
		default:
		}
		c.mutex.Unlock()

		read := c.read(ctx, at, wanted)
		c.mutex.Lock()
		f.latest = read
		c.mutex.Unlock()
		answer()
		c.changed(at.namespace)

		if f.awaitNews(ctx, pause) || f.explained.Load() && f.awaitNews(ctx, c.period-pause) {
			pause, budget = firstRefresh, c.firstReads
		} else {
			pause, budget = min(2*pause, c.period), c.refreshes
		}
	}
}

// awaitNews waits for about the pause, and returns true early if the wanted workloads change.
func (f *follower) awaitNews(ctx context.Context, pause time.Duration) bool {
	select {
	case <-f.news:
		return true
	case <-ctx.Done():
	case <-time.After(wait.Jitter(pause*9/10, 0.1)):
	}
	return false
}

// admit waits until the seed's rate limit allows a read. If another workload fails while a refresh waits, the refresh counts as a
// first read.
func (c *Cache) admit(ctx context.Context, budget *rate.Limiter, f *follower) bool {
	reservation := budget.Reserve()
	news := f.news
	if budget == c.firstReads {
		news = nil
	}
	select {
	case <-time.After(reservation.Delay()):
		return true
	case <-news:
		reservation.Cancel()
		return c.admit(ctx, c.firstReads, f)
	case <-ctx.Done():
		reservation.Cancel()
		return false
	}
}

func (c *Cache) read(ctx context.Context, at place, wanted []snapshot.Workload) snapshot.Evidence {
	if at.inShoot {
		ctx, cancel := context.WithTimeout(ctx, shootTimeout)
		defer cancel()
		shoot, err := c.shoot(ctx, at.namespace)
		if err != nil {
			return snapshot.Evidence{Of: wanted, Err: observe.Explain(err)}
		}
		return Namespace{Cluster: shoot, Name: metav1.NamespaceSystem}.Read(ctx, wanted, time.Now())
	}
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return snapshot.Evidence{}
	}
	began, release := time.Now(), sync.OnceFunc(func() { c.slots.Release(1) })
	defer release()
	return Namespace{Cluster: c.seed, Name: at.namespace, Deployments: c.cached, NodesDown: func(ctx context.Context, pods []*corev1.Pod) ([]*corev1.Node, error) {
		if node := onlyNodeOf(pods); node != "" {
			return listNodesDown(ctx, c.seed, client.MatchingFields{metav1.ObjectNameField: node})
		}
		// The nodes are read last. Release the slot first, so that waiting for their list does not keep other shoots from reading
		// Pods.
		release()
		return c.nodes.since(ctx, began)
	}}.Read(ctx, wanted, began)
}
