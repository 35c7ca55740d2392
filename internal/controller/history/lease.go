package history

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

const (
	maxRenewInterval = 10 * time.Second
	// missedRenewals is how many renewal intervals may pass between two renewals before that time counts as unobserved.
	missedRenewals = 3
	requestTimeout = 10 * time.Second
)

// A lease records in a Lease when the extension runs as the leader, and which histories are behind. One write serves all shoots
// of the seed.
type lease struct {
	seed      client.Client
	namespace string
	clock     clock.PassiveClock
	interval  time.Duration
	// stored is nil until the first renewal.
	stored atomic.Pointer[history.Coverage]
	// Each renewal stores since when the backlogs wait, so that no time is covered whose changes a crash would lose. The first
	// read inherits those of the last leader.
	backlogs  backlogs
	inherited sync.Once
}

// Start renews the Lease until the context ends.
func (l *lease) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := l.renew(ctx); err != nil && ctx.Err() == nil {
			logf.FromContext(ctx).Error(err, "Could not renew the history's Lease; until that works, time counts as unobserved")
		}
	}, l.interval)
	return nil
}

func (l *lease) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var coverage history.Coverage
	object := l.object()
	_, err := controllerutil.CreateOrUpdate(ctx, l.seed, object, func() error {
		coverage = l.read(ctx, object).Renewed(l.clock.Now(), missedRenewals*l.interval)
		coverage.Unrecorded = l.backlogs.starts()
		return coverage.StoreIn(object)
	})
	if err != nil {
		return fmt.Errorf("renewing Lease %s: %w", history.LeaseName, err)
	}
	l.stored.Store(&coverage)
	return nil
}

// coverage returns the times in which the extension ran, as the Lease records them. It makes a request only before the first
// renewal.
func (l *lease) coverage(ctx context.Context) (history.Coverage, error) {
	if stored := l.stored.Load(); stored != nil {
		return *stored, nil
	}
	object := l.object()
	if err := l.seed.Get(ctx, client.ObjectKeyFromObject(object), object); client.IgnoreNotFound(err) != nil {
		return history.Coverage{}, fmt.Errorf("reading Lease %s: %w", history.LeaseName, err)
	}
	return l.read(ctx, object), nil
}

func (l *lease) object() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.namespace, Name: history.LeaseName}}
}

func (l *lease) read(ctx context.Context, object *coordinationv1.Lease) history.Coverage {
	coverage, err := history.CoverageOf(object)
	if err != nil {
		logf.FromContext(ctx).Error(err, "The earlier runs are lost, and count as unobserved")
	}
	l.inherited.Do(func() { l.backlogs.inherit(coverage.Unrecorded) })
	return coverage
}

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
