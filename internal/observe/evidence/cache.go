package evidence

import (
	"context"
	"maps"
	"math"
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
	// logsAnswer is how long after its start a read waits for new logs, so that the cause that they show needs no write of its own.
	logsAnswer = 300 * time.Millisecond
	// whileStarting is the longest pause while a container starts and no log has a clue. Nothing that is watched shows its exit.
	whileStarting = 2 * time.Second
	// nodesEvery is the least time between two lists of the seed's nodes, which all shoots share.
	nodesEvery = 500 * time.Millisecond

	// seedTimeout and shootTimeout are for each kind.
	seedTimeout, shootTimeout = 10 * time.Second, 30 * time.Second
)

// Cache keeps reading the evidence of each shoot that has failing workloads, in goroutines of its own, so that a slow cluster
// delays a verdict by firstAnswer at most. A shoot without failing workloads costs no goroutine and no request.
type Cache struct {
	// seed reads live. cached is the seed's cache.
	seed    Source
	cached  client.Reader
	shoot   func(ctx context.Context, namespace string) (client.Reader, error)
	period  time.Duration
	changed func(namespace string)
	// seedLogs is nil if logs are switched off, which they then are in the shoots too.
	seedLogs observe.LogReader
	// The shoots' logs have a queue of their own, because an owner's kubelets can be as slow as the owner likes.
	seedQueue, shootQueue *logQueue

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
	// endRefreshes is called when the wanted workloads or their readiness change. A read that is under way goes on.
	endRefreshes context.CancelFunc
	// answered is closed after the first read.
	answered chan struct{}
	wanted   []snapshot.Workload
	ready    snapshot.ReadyReplicas
	// explained is true while every failure of the shoot's workloads has a cause.
	explained atomic.Bool
	// latest lacks the logs. The cache has those of the view.
	latest snapshot.Evidence
	view   logView
	logs   *logCache
}

// NewCache returns a Cache that calls changed whenever it has read something for a control-plane namespace.
func NewCache(
	seed Source, seedLogs observe.LogReader, cached client.Reader, shoot func(ctx context.Context, namespace string) (client.Reader, error),
	period time.Duration, changed func(namespace string),
) *Cache {
	return &Cache{
		seed: seed, cached: cached, shoot: shoot, period: period, changed: changed, followers: map[place]*follower{},
		seedLogs: seedLogs, seedQueue: newLogQueue(), shootQueue: newLogQueue(),
		firstReads: rate.NewLimiter(firstReadsPerSecond, firstReadBurst), refreshes: rate.NewLimiter(refreshesPerSecond, refreshesPerSecond),
		slots: semaphore.NewWeighted(readsAtOnce), nodes: sharedNodes{turn: semaphore.NewWeighted(1)},
	}
}

// Fill puts the evidence that has been read so far into the snapshot. It does not wait.
func (c *Cache) Fill(s *snapshot.Snapshot) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if f := c.followers[place{s.Namespace, false}]; f != nil {
		s.SeedEvidence = f.logs.fill(f.latest, f.view)
	}
	if f := c.followers[place{s.Namespace, true}]; f != nil {
		s.ShootEvidence = f.logs.fill(f.latest, f.view)
	}
}

// Follow sets the workloads whose evidence is read from now on. An empty list stops the reading. It reports whether the control
// plane has just begun to fail, and its evidence is being read without a wait for the rate limit.
func (c *Cache) Follow(namespace string, suspects snapshot.Suspects, explained bool) (underWay bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	underWay = len(suspects.Seed) > 0 && c.followers[place{namespace, false}] == nil && c.firstReads.Tokens() >= 1
	c.follow(place{namespace, false}, suspects.Seed, suspects.Ready, explained)
	c.follow(place{namespace, true}, suspects.Shoot, nil, explained)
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

func (c *Cache) follow(at place, wanted []snapshot.Workload, ready snapshot.ReadyReplicas, explained bool) {
	f := c.followers[at]
	switch {
	case f == nil && len(wanted) == 0:
		return
	case len(wanted) == 0:
		f.stop()
		delete(c.followers, at)
	case f == nil:
		ctx, stop := context.WithCancel(context.Background())
		f = &follower{stop: stop, endRefreshes: func() {}, answered: make(chan struct{})}
		if wake := func() { c.changed(at.namespace) }; at.inShoot {
			f.logs = newLogCache(c.shootQueue, at.namespace, wake)
		} else {
			f.logs = newLogCache(c.seedQueue, "", wake)
		}
		c.followers[at] = f
		go c.run(ctx, at, f)
	case !slices.Equal(f.wanted, wanted):
		f.logs.expire()
		f.endRefreshes()
	case !maps.Equal(f.ready, ready):
		f.endRefreshes()
	}
	f.wanted, f.ready = wanted, ready
	f.explained.Store(explained)
}

// run reads once for each new set or state of workloads, and then refreshes that evidence until either changes.
func (c *Cache) run(ctx context.Context, at place, f *follower) {
	own, answer := rate.NewLimiter(rate.Every(ownEvery), ownBurst), sync.OnceFunc(func() { close(f.answered) })
	admit := func(ctx context.Context, inSeed *rate.Limiter) bool {
		return own.Wait(ctx) == nil && (at.inShoot || inSeed.Wait(ctx) == nil)
	}
	for admit(ctx, c.firstReads) {
		c.mutex.Lock()
		refreshing, end := context.WithCancel(ctx)
		wanted, ready := f.wanted, f.ready
		f.endRefreshes = end
		c.mutex.Unlock()

		// The jitter adds up to a tenth, and a pause must not be longer than the period.
		pauses := wait.Backoff{Duration: firstRefresh * 9 / 10, Cap: c.period * 9 / 10, Factor: 2, Jitter: 0.1, Steps: math.MaxInt}
		for due := true; due; due = f.sleep(refreshing, &pauses) && admit(refreshing, c.refreshes) {
			read, view := c.read(ctx, at, wanted, f.logs)
			read.Ready = ready
			view.await(read.ReadAt.Add(logsAnswer))
			c.mutex.Lock()
			f.latest, f.view = read, view
			c.mutex.Unlock()
			answer()
			c.changed(at.namespace)
		}
	}
}

// sleep waits for the next pause, or for the longest if the evidence has explained the failures by then. A container whose
// logs have no clue yet is not explained. It returns false as soon as the context ends.
func (f *follower) sleep(ctx context.Context, pauses *wait.Backoff) bool {
	pause := pauses.Step()
	if _, starting := f.logs.outlook(); starting {
		pause = min(pause, whileStarting)
	}
	short, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	long := time.After(wait.Jitter(pauses.Cap, pauses.Jitter))
	<-short.Done()
	if clueless, _ := f.logs.outlook(); f.explained.Load() && !clueless {
		select {
		case <-long:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// read returns the evidence without its logs, which it only asks for.
func (c *Cache) read(ctx context.Context, at place, wanted []snapshot.Workload, logs *logCache) (e snapshot.Evidence, view logView) {
	askFor := func(reader observe.LogReader) logsFunc {
		if c.seedLogs == nil || reader == nil {
			return nil
		}
		return func(_ context.Context, wanted []wantedLog) ([]snapshot.Log, error) {
			view = logs.want(ctx, reader, wanted)
			return nil, nil
		}
	}
	if !at.inShoot {
		e = c.readSeed(ctx, at, wanted, askFor(c.seedLogs))
		return e, view
	}
	connecting, cancel := context.WithTimeout(ctx, shootTimeout)
	defer cancel()
	shoot, err := c.shoot(connecting, at.namespace)
	if err != nil {
		shoot = observe.Failing(err)
	}
	reader, _ := shoot.(observe.LogReader)
	e = reading{source: shoot, namespace: metav1.NamespaceSystem, logs: askFor(reader)}.run(ctx, wanted, time.Now(), shootTimeout)
	return e, view
}

func (c *Cache) readSeed(ctx context.Context, at place, wanted []snapshot.Workload, logs logsFunc) snapshot.Evidence {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return snapshot.Evidence{}
	}
	began, release := time.Now(), sync.OnceFunc(func() { c.slots.Release(1) })
	defer release()
	nodesDown := func(ctx context.Context, pods []*corev1.Pod) ([]*corev1.Node, error) {
		// If all Pods run on one node, reading that one is quicker than waiting for the shared list.
		node := pods[0].Spec.NodeName
		if node != "" && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node }) {
			return listNodesDown(ctx, c.seed, client.MatchingFields{metav1.ObjectNameField: node})
		}
		// Release the slot first, so that waiting for the list does not keep other shoots from reading Pods.
		release()
		return c.nodes.since(ctx, c.seed, began)
	}
	r := reading{source: c.seed, namespace: at.namespace, deployments: c.cached, nodesDown: nodesDown, logs: logs}
	return r.run(ctx, wanted, began, seedTimeout)
}
