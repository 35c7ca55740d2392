package history

import (
	"context"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// lookBack is how long an absence matters. By then every shoot's status has recorded it, or that shoot is absent by itself.
const lookBack = 24 * time.Hour

// RunningSince returns the end of the last gap in the history's Lease that was longer than a failover, or zero if there has been
// none of late. Nothing is known of the time before the Lease's first run, so that is a gap too. It returns the present while the
// Lease is missing or overdue, or cannot be read.
func (r *Recorder) RunningSince(ctx context.Context) time.Time {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	coverage, err := r.lease.coverage(ctx)
	now := r.clock.Now()
	if err != nil || coverage.Start().IsZero() {
		return now
	}
	for _, gap := range slices.Backward(coverage.Gaps(history.Span{From: now.Add(-lookBack), To: now})) {
		if gap.To.Sub(gap.From) > scope.Failover {
			return gap.To
		}
	}
	if now.Sub(coverage.Start()) < lookBack {
		return coverage.Start()
	}
	return time.Time{}
}
