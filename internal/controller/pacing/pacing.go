// Package pacing helps a controller decide how often it works on a shoot: what it remembers between two reconciliations,
// how much it may do, and when it comes back. It does no I/O.
package pacing

import (
	"sync"
	"time"

	"github.com/samber/lo"
	"golang.org/x/time/rate"
)

// Memory is what a controller remembers about each shoot. It is lost at a restart, so correctness must not depend on
// it. An entry needs no lock, because a controller works on a shoot in one goroutine at a time.
// The zero value is ready.
type Memory[T any] struct {
	entries sync.Map
}

// Of returns the shoot's entry, which starts as the zero value.
func (m *Memory[T]) Of(namespace string) *T {
	entry, known := m.entries.Load(namespace)
	if !known {
		entry, _ = m.entries.LoadOrStore(namespace, new(T))
	}
	return entry.(*T)
}

// Forget drops the shoot's entry.
func (m *Memory[T]) Forget(namespace string) {
	m.entries.Delete(namespace)
}

// Budget is a token bucket: it allows a burst at once, and then a steady rate. The zero value is full.
type Budget struct {
	limiter *rate.Limiter
}

// Take uses one token and returns zero. If there is none, it returns how long to wait for one.
func (b *Budget) Take(now time.Time, burst int, every time.Duration) time.Duration {
	if b.limiter == nil {
		b.limiter = rate.NewLimiter(rate.Every(every), burst)
	}
	reservation := b.limiter.ReserveN(now, 1)
	delay := reservation.DelayFrom(now)
	if delay > 0 {
		reservation.CancelAt(now)
	}
	return delay
}

// Soonest returns the shortest of the waits, where zero stands for never.
func Soonest(waits ...time.Duration) time.Duration {
	return lo.Min(lo.Compact(waits))
}

// Until returns the wait for a deadline. That is zero (never) for a zero deadline, and very short for one that has passed.
func Until(deadline, now time.Time) time.Duration {
	return lo.Ternary(deadline.IsZero(), 0, max(deadline.Sub(now), time.Millisecond))
}
