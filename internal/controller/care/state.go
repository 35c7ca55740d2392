package care

import (
	"cmp"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
)

const (
	// A shoot's status is written up to writeBurst times in a row, and after that once in writeEvery.
	writeBurst = 20
	writeEvery = 2 * time.Second
	// After an evaluation, a shoot's next one waits restFactor times as long as one takes. One shoot so uses at most about a tenth
	// of a core.
	restFactor = 10
	// coalesceFor is the shortest wait between evaluations. Changes that arrive during the wait are evaluated together.
	coalesceFor = 50 * time.Millisecond
	maxRest     = time.Second
	// lagNotedFor is how long the notice TooManyChanges stays. It equals the time that the write budget takes to refill, so that
	// the notice itself does not flap.
	lagNotedFor = writeBurst * writeEvery
)

// shootState is what is remembered about a shoot between evaluations. Most of it limits how often the shoot is evaluated and
// written, so that one that flaps does not slow the others down.
type shootState struct {
	evaluatedAt, restUntil time.Time
	// took is the duration of the last evaluation.
	took   time.Duration
	writes pacing.Budget
	// laggedAt is when a write last had to wait for the write budget.
	laggedAt time.Time
	// watchesDue is when the seed's stale watches should have resumed. It is zero while none is stale, and until the seed
	// has answered.
	watchesDue time.Time
	// errorsSince is the snapshot's field of that name.
	errorsSince time.Time
	pauses      retain.Copier
	changes     change.Observer
}

// noteErrors returns since when the Shoot has had errors, or zero if it has none.
func (s *shootState) noteErrors(shoot *gardencorev1beta1.Shoot, now time.Time) time.Time {
	s.errorsSince = lo.Ternary(len(shoot.Status.LastErrors) > 0, cmp.Or(s.errorsSince, now), time.Time{})
	return s.errorsSince
}

// evaluated records an evaluation, and delays the next one if this one changed the status or closely followed another. A periodic
// evaluation delays nothing, so the first change after a quiet time is evaluated at once.
func (s *shootState) evaluated(began time.Time, took time.Duration, changed bool) {
	// Of two evaluations, the quicker counts. The other may only have waited for a core.
	rest := min(max(restFactor*min(took, s.took), coalesceFor), maxRest)
	if changed || began.Sub(s.evaluatedAt) < 2*rest {
		s.restUntil = began.Add(rest)
	}
	s.evaluatedAt, s.took = began, took
}
