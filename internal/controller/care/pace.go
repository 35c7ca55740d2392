package care

import (
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
)

const (
	// A shoot that changes without end gets so many writes, and so much of one core.
	writeBurst = 20
	writeEvery = 2 * time.Second
	restFactor = 10
	// coalesceFor is the least rest, in which a burst of changes gathers.
	coalesceFor = 50 * time.Millisecond
	maxRest     = time.Second
	// lagNotedFor outlasts the refilling of the budget, so that the finding does not flap itself.
	lagNotedFor = writeBurst * writeEvery
)

// pace is how fast one shoot is judged and written.
type pace struct {
	evaluatedAt, restUntil time.Time
	writes                 scope.Budget
	// laggedAt is when a write last had to wait for that budget.
	laggedAt time.Time
}

// evaluated sets the rest. There is none after a lone evaluation without news, such as a periodic one, so that the first
// change never waits.
func (p *pace) evaluated(began time.Time, took time.Duration, news bool) {
	rest := min(max(restFactor*took, coalesceFor), maxRest)
	if news || began.Sub(p.evaluatedAt) < 2*rest {
		p.restUntil = began.Add(rest)
	}
	p.evaluatedAt = began
}
