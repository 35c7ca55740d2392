package shootcache

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	requestTimeout = shoot.RequestTimeout
	listTimeout    = shoot.ListTimeout
	// accessGrace is how long new rights, or the first token, may take to arrive before their absence is a finding.
	accessGrace = 30 * time.Second
)

// Shoot is one shoot's inside, as last seen.
type Shoot struct {
	cache     *Cache
	namespace string
	log       logr.Logger
	link      *link
	ctx       context.Context
	cancel    context.CancelFunc
	// polls has an entry for each of shoot.Inputs that has a Poll. The map never changes.
	polls map[*shoot.Input]*poll
	// These triggers make the other polls run early.
	healthzNow, nodesNow, operatorChecksNow, ownerChecksNow *trigger
	hasUnhealthyNodes                                       atomic.Bool

	mutex sync.Mutex
	// asked is the key of the latest Wants, and askedAt when they were first seen. The custom checks of the seed run for these
	// Wants, until stopSeedChecks is called.
	asked          string
	askedAt        time.Time
	stopSeedChecks context.CancelFunc
	// active is the key of the Wants that are being read in the shoot. That began at activeAt, and ends when stopReading is
	// called.
	active      string
	activeAt    time.Time
	stopReading context.CancelFunc

	// answeredAt is when /healthz last succeeded.
	answeredAt time.Time
	healthz    reading[snapshot.Healthz]
	// findings are by the key of their custom check.
	findings map[string]*reading[[]v1alpha1.Finding]
	nodes    nodeStore
}

func newShoot(cache *Cache, namespace string) *Shoot {
	s := &Shoot{
		cache: cache, namespace: namespace, log: cache.Log.WithValues("namespace", namespace),
		link:       &link{clusters: cache.Clusters, seed: cache.Seed, namespace: namespace},
		healthzNow: newTrigger(), nodesNow: newTrigger(), operatorChecksNow: newTrigger(), ownerChecksNow: newTrigger(),
		polls: map[*shoot.Input]*poll{}, stopSeedChecks: func() {}, stopReading: func() {},
	}
	for _, input := range shoot.Inputs {
		if input.Poll != nil {
			s.polls[input] = &poll{now: newTrigger()}
		}
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

func (s *Shoot) stop() {
	s.cancel()
	s.link.close()
}

// Want sets what is to be read. So that we make no forbidden request, new Wants take effect in the shoot only once our rights
// there have been granted, or after accessGrace. Want returns how much of accessGrace is left, or zero if they are in effect.
func (s *Shoot) Want(wants shoot.Wants, granted bool) time.Duration {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key, now := wants.Key(), time.Now()
	if key != s.asked {
		s.asked, s.askedAt = key, now
		s.keepFindingsOf(wants.Checks)
		s.startChecks(s.restart(&s.stopSeedChecks), wants, inSeed, nil)
	}
	if key == s.active {
		return 0
	}
	if left := s.askedAt.Add(accessGrace).Sub(now); !granted && left > 0 {
		s.log.V(1).Info("Waiting for our new rights in the shoot", "atMost", left)
		return left
	}
	var delay time.Duration
	if s.activeAt.IsZero() {
		delay = s.cache.starts.Reserve().Delay()
	}
	s.active, s.activeAt = key, now.Add(delay)
	if !granted {
		s.activeAt = s.askedAt
	}
	// The loops end at once if their context has been cancelled meanwhile.
	ctx := s.restart(&s.stopReading)
	time.AfterFunc(delay, func() { s.startReading(ctx, wants) })
	return 0
}

// restart cancels the goroutines that stop belongs to, and returns the context for the ones that replace them.
func (s *Shoot) restart(stop *context.CancelFunc) (ctx context.Context) {
	(*stop)()
	ctx, *stop = context.WithCancel(s.ctx)
	return ctx
}

// SetUnhealthyNodes says whether any node is unhealthy or under repair. Only then are the medik8s maintenance Leases polled.
func (s *Shoot) SetUnhealthyNodes(some bool) {
	if had := s.hasUnhealthyNodes.Swap(some); some && !had {
		s.healthzNow.pull()
	}
}

// View returns what is known, without waiting. A part that is wanted and has not been tried yet has snapshot.ErrPending.
func (s *Shoot) View(wants shoot.Wants) snapshot.Inside {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	period := s.cache.Period
	in := snapshot.Inside{Healthz: s.healthz.view("", period)}
	for input, poll := range s.polls {
		if !input.Wanted(wants) {
			continue
		}
		switch last := poll.view(input.Poll.Question(wants), time.Duration(input.Poll.Periods)*period); {
		case last.Err == nil:
			input.Copy(&in, last.Value)
		case input.Poll.Rare && snapshot.Pending(last.Err) && NoAccess(in.Healthz.Err):
			// Its first read may be minutes away, and is bound to fail.
			*input.Err(&in) = in.Healthz.Err
		default:
			*input.Err(&in) = last.Err
		}
	}
	if wants.Nodes {
		in.Nodes = s.nodes.view(period)
		in.Leases.Value.Outdated = s.nodes.readySince(in.Leases.Value.ReadAt)
	}
	in.Checks.Value = map[string][]v1alpha1.Finding{}
	for _, check := range wants.Checks {
		if r := s.findings[check.Key()]; r != nil {
			if judged := r.view("", period); judged.Err == nil {
				in.Checks.Value[check.Key()] = judged.Value
			} else if !snapshot.Pending(judged.Err) {
				in.Checks.Value[check.Key()] = check.Unreadable(judged.Err)
			}
		}
	}
	return in
}

// Live reads again whatever a repair depends on, and reports every error at once. It reads the named nodes last of all.
// The other nodes come from the watch, unless allNodes asks for a new list.
func (s *Shoot) Live(ctx context.Context, wants shoot.Wants, named sets.Set[string], allNodes bool) snapshot.Inside {
	connection, err := s.Connection(ctx)
	if err != nil {
		return snapshot.Unread(observe.Explain(err))
	}
	in := snapshot.Unread(snapshot.ErrNotCollected)
	in.Healthz, in.Nodes = s.readHealthz(ctx), s.View(wants).Nodes
	if in.Healthz.Err != nil || in.Healthz.Value.Failure != "" {
		return snapshot.Unread(errors.New("its /healthz does not answer"))
	}
	for _, input := range shoot.Inputs {
		if !input.Wanted(wants) {
			*input.Err(&in) = nil
		} else if input.Poll != nil && input.Poll.BeforeRepair {
			input.Copy(&in, s.readInput(ctx, input, wants, false))
		}
	}

	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	if allNodes {
		in.Nodes.Value, _, in.Nodes.Err = shootclient.ListNodes(ctx, connection)
	}
	if in.Nodes.Err == nil {
		in.Nodes.Value, in.Nodes.Err = reread(ctx, connection, slices.Clone(in.Nodes.Value), named)
	}
	in.Nodes.Err = observe.Explain(in.Nodes.Err)
	return in
}

// Connection returns the client for the shoot. Whoever uses it may have to wait for the shoot.
func (s *Shoot) Connection(ctx context.Context) (*shootclient.Connection, error) {
	return s.link.connect(ctx)
}

// Established returns the client if there is one, without reading credentials. It is nil for a nil Shoot.
func (s *Shoot) Established() *shootclient.Connection {
	if s == nil {
		return nil
	}
	return s.link.current.Load()
}

// NeedsToken reports whether our access Secret is gone, or the shoot rejects the token in it.
func (s *Shoot) NeedsToken() bool {
	return s != nil && s.link.needsToken.Load()
}

// Uses reports whether the token is the one that our requests carry.
func (s *Shoot) Uses(token string) bool {
	if s == nil {
		return false
	}
	current := s.link.token.Load()
	return current != nil && *current == token
}

// Answers reports whether the API server answered the last request for /healthz.
func (s *Shoot) Answers() bool {
	if s == nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.healthz.err == nil && !s.healthz.at.IsZero() && s.healthz.value.Failure == ""
}

// LastRead returns when /healthz, the nodes and their Leases had last all been read, or when the reading began if they never have.
func (s *Shoot) LastRead(wants shoot.Wants) time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	last := s.answeredAt
	if wants.Nodes {
		last = slices.MinFunc([]time.Time{last, s.polls[shoot.LeasesInput].at, s.nodes.at}, time.Time.Compare)
	}
	if last.IsZero() {
		return s.askedAt
	}
	return last
}

// noteOutcome triggers a new read of our credentials, and a check of our rights, if the shoot has refused a request.
func (s *Shoot) noteOutcome(err error) {
	s.link.observe(err)
	if NoAccess(err) {
		s.cache.Refusals.Wake(s.namespace)
	}
}

func (s *Shoot) reader(cluster client.Reader) shoot.Reader {
	return shoot.Reader{Cluster: cluster, Seed: s.cache.Seed, Namespace: s.namespace, Clock: clock.RealClock{}, Polling: true}
}
