package recorder

import (
	"context"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// RunningSince returns the end of the last gap in the history's Lease that was longer than a failover, or zero if there is none.
// It is the present while the Lease is overdue or cannot be read.
func (r *Recorder) RunningSince(ctx context.Context) time.Time {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	coverage, err := r.lease.coverage(ctx)
	now := r.clock.Now()
	if err != nil {
		return now
	}
	for _, gap := range slices.Backward(coverage.Gaps(history.Span{To: now})) {
		if gap.To.Sub(gap.From) > scope.Failover {
			return gap.To
		}
	}
	return time.Time{}
}
