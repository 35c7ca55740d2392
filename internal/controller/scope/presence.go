package scope

import (
	"context"
	"slices"
	"sync"
	"time"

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
	// seenSince is when the verdict was confirmed again after it had been stale.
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
		p.shoots[namespace] = presence{confirmed: now, leftStale: leftStale}
	}
}

// Confirmed notes that the shoot's verdict was stored, or found unchanged.
func (p *Presence) Confirmed(namespace string, now time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	shoot := p.shoots[namespace]
	if p.stale(shoot, now) {
		shoot.seenSince = now
	}
	p.shoots[namespace] = presence{confirmed: now, seenSince: shoot.seenSince}
}

// Forget drops a shoot that is no longer in our care.
func (p *Presence) Forget(namespace string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.shoots, namespace)
}

// LastConfirmed returns when the shoot's verdict was last confirmed, or else when work on it began, or else zero.
func (p *Presence) LastConfirmed(namespace string) time.Time { return p.of(namespace).confirmed }

// Stale reports whether the shoot's stored verdict is out of date.
func (p *Presence) Stale(namespace string, now time.Time) bool { return p.stale(p.of(namespace), now) }

// StaleShoots returns the namespaces whose stored verdicts are out of date, sorted.
func (p *Presence) StaleShoots(now time.Time) (namespaces []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for namespace, shoot := range p.shoots {
		if p.stale(shoot, now) {
			namespaces = append(namespaces, namespace)
		}
	}
	slices.Sort(namespaces)
	return namespaces
}

// AnyConfirmedSince reports whether any shoot's verdict has been confirmed since the given time, or there is no shoot.
func (p *Presence) AnyConfirmedSince(instant time.Time) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, shoot := range p.shoots {
		if shoot.confirmed.After(instant) {
			return true
		}
	}
	return len(p.shoots) == 0
}

// SeenSince returns the value for snapshot.Snapshot.SeenSince.
func (p *Presence) SeenSince(ctx context.Context, namespace string, now time.Time) time.Time {
	shoot := p.of(namespace)
	if p.stale(shoot, now) {
		return now
	}
	if p.RunningSince != nil {
		if running := p.RunningSince(ctx); running.After(shoot.seenSince) {
			return running
		}
	}
	return shoot.seenSince
}

func (p *Presence) of(namespace string) presence {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.shoots[namespace]
}

// stale allows for one period with its jitter, and a failover's time on top.
func (p *Presence) stale(shoot presence, now time.Time) bool {
	return shoot.leftStale || p.Period > 0 && !shoot.confirmed.IsZero() && now.Sub(shoot.confirmed) > p.Period+p.Period/10+Failover
}
