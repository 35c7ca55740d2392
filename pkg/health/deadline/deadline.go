// Package deadline collects the instants at which a verdict could change, so that the controllers come back at the
// earliest of them.
package deadline

import "time"

// Tracker compares times with the present, and remembers the earliest instant at which one of the results would change.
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

// Reached reports whether the present is at or after the instant.
func (t *Tracker) Reached(at time.Time) bool {
	if !at.After(t.now) {
		return true
	}
	if t.next.IsZero() || at.Before(t.next) {
		t.next = at
	}
	return false
}

// Passed reports whether the present is after the instant.
func (t *Tracker) Passed(at time.Time) bool {
	return t.Reached(at.Add(time.Nanosecond))
}

// Next is the earliest instant that was asked about and lies ahead. It is zero if there is none.
func (t *Tracker) Next() time.Time {
	return t.next
}
