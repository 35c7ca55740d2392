package scope

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Failover is the longest interruption of our work that does not count as an absence. A killed leader's Lease lasts 15 s, and its
// last sign of life in the history's Lease may be 10 s older than that.
const Failover = 30 * time.Second

// Presence knows when the care controller last confirmed each shoot's verdict, and so which time we did not see. Without a
// Period, no verdict is ever stale.
type Presence struct {
	// Period is the sync period.
	Period time.Duration
	// RunningSince, if set, returns when the last absence of the extension from the whole seed ended.
	RunningSince func(context.Context) time.Time
	// LeftStale, if set, returns the shoots whose verdicts the previous leader could not keep current.
	LeftStale func() sets.Set[string]

	mutex  sync.Mutex
	shoots map[string]presence
}

type presence struct {
	// confirmed is when the verdict was last stored or found unchanged, or else when work on the shoot began.
	confirmed time.Time
	// refused is when the last run of failed writes began.
	refused time.Time
	// sawNodes is like confirmed, but leaves out the verdicts that still waited for the nodes or the Machines.
	sawNodes time.Time
	// seenSince is when the last absence from this shoot ended.
	seenSince time.Time
	leftStale bool
}

// Began records when work on the shoot first started. If the shoot can never be evaluated, its verdict turns stale from then on.
func (p *Presence) Began(namespace string, now time.Time) {
	leftStale := p.LeftStale != nil && p.LeftStale().Has(namespace)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shoots == nil {
		p.shoots = map[string]presence{}
	}
	if _, known := p.shoots[namespace]; !known {
		p.shoots[namespace] = presence{confirmed: now, sawNodes: now, leftStale: leftStale}
	}
}

// Confirmed notes that the shoot's verdict was stored, or found unchanged.
func (p *Presence) Confirmed(namespace string, now time.Time, sawNodes bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	shoot := p.shoots[namespace]
	if p.absent(shoot, now) {
		shoot.seenSince = now
	}
	if shoot.confirmed, shoot.leftStale = now, false; sawNodes {
		shoot.sawNodes = now
	}
	p.shoots[namespace] = shoot
}

// Refused notes that the shoot's verdict has changed, and could not be stored.
func (p *Presence) Refused(namespace string, now time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if shoot := p.shoots[namespace]; !shoot.refused.After(shoot.confirmed) {
		shoot.refused = now
		p.shoots[namespace] = shoot
	}
}

// LastRefused returns when the last run of failed writes began, or zero. The run goes on until a later LastConfirmed.
func (p *Presence) LastRefused(namespace string) time.Time { return p.of(namespace).refused }

// Forget drops a shoot that is no longer in our care.
func (p *Presence) Forget(namespace string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.shoots, namespace)
}

// LastConfirmed returns when the shoot's verdict was last confirmed, or else when work on it began, or else zero.
func (p *Presence) LastConfirmed(namespace string) time.Time { return p.of(namespace).confirmed }

// Stale reports whether the shoot's stored verdict is out of date although the seed takes our writes. After an outage of the
// seed every verdict is overdue, and gets the usual time to be confirmed.
func (p *Presence) Stale(ctx context.Context, namespace string, now time.Time) bool {
	shoot := p.of(namespace)
	return shoot.leftStale || p.overdue(shoot.confirmed, now) && p.overdue(p.sinceRunning(ctx, shoot.confirmed), now)
}

// StaleShoots returns the namespaces that are Stale, sorted.
func (p *Presence) StaleShoots(ctx context.Context, now time.Time) []string {
	p.mutex.Lock()
	namespaces := slices.Sorted(maps.Keys(p.shoots))
	p.mutex.Unlock()
	return slices.DeleteFunc(namespaces, func(namespace string) bool { return !p.Stale(ctx, namespace, now) })
}

// AnyConfirmedSince reports whether any shoot's verdict has been confirmed since the given time, or there is no shoot.
func (p *Presence) AnyConfirmedSince(instant time.Time) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return len(p.shoots) == 0 || lo.SomeBy(lo.Values(p.shoots), func(shoot presence) bool { return shoot.confirmed.After(instant) })
}

// SeenSince returns the value for snapshot.Snapshot.SeenSince.
func (p *Presence) SeenSince(ctx context.Context, namespace string, now time.Time) time.Time {
	shoot := p.of(namespace)
	if p.absent(shoot, now) {
		return now
	}
	return p.sinceRunning(ctx, shoot.seenSince)
}

// sinceRunning returns the time, or the end of our last absence from the seed if that is later.
func (p *Presence) sinceRunning(ctx context.Context, at time.Time) time.Time {
	if p.RunningSince == nil {
		return at
	}
	return lo.Latest(at, p.RunningSince(ctx))
}

func (p *Presence) of(namespace string) presence {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.shoots[namespace]
}

func (p *Presence) absent(shoot presence, now time.Time) bool {
	return shoot.leftStale || p.overdue(shoot.sawNodes, now) || shoot.refused.After(shoot.confirmed) && now.Sub(shoot.refused) > Failover
}

// overdue allows for one period with its jitter, and a failover's time on top.
func (p *Presence) overdue(last, now time.Time) bool {
	return p.Period > 0 && !last.IsZero() && now.Sub(last) > p.Period+p.Period/10+Failover
}
