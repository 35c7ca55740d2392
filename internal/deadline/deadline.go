// Package deadline collects the instants at which a verdict could change, so that no wake-up is lost.
package deadline

import "time"

// Tracker answers questions about time, and remembers the earliest instant at which an answer would change.
type Tracker struct {
	now, next time.Time
}

// New returns a Tracker for one evaluation.
func New(now time.Time) *Tracker {
	return &Tracker{now: now}
}

// Now is the instant of the evaluation.
func (t *Tracker) Now() time.Time {
	return t.now
}

// Reached reports whether it is at or after the instant.
func (t *Tracker) Reached(at time.Time) bool {
	if !at.After(t.now) {
		return true
	}
	if t.next.IsZero() || at.Before(t.next) {
		t.next = at
	}
	return false
}

// Passed reports whether it is after the instant.
func (t *Tracker) Passed(at time.Time) bool {
	return t.Reached(at.Add(time.Nanosecond))
}

// Next is the earliest instant that was asked about and lies ahead. It is zero if there is none.
func (t *Tracker) Next() time.Time {
	return t.next
}

// Together moves the end of a wait to the nearest of 15 instants in a period, unless it is short and so in a hurry.
// Work for a dozen shoots in a row costs far less than apart, when each finds the processor's caches cold.
func Together(now time.Time, wait, period time.Duration) time.Duration {
	const instants = 15
	if wait < period/2 {
		return wait
	}
	return now.Add(wait).Round(period / instants).Sub(now)
}
