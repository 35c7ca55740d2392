package notify

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const (
	// An attempt can hold the channel for sendTimeout, so a shoot's attempts are rare.
	firstDeferral = time.Minute
	maxDeferral   = 15 * time.Minute
	// maxDeferredAge is when a mail is given up. A relay may answer "try again later" to a mistyped domain for ever.
	maxDeferredAge = time.Hour
)

// deferrals are the shoots whose owners' mail has failed, by control-plane namespace. Each has a back-off of its own, so that
// one owner's addresses keep no other owner waiting.
type deferrals map[string]deferral

type deferral struct {
	until time.Time
	wait  time.Duration
}

// without returns the changes of the shoots that may be tried now, and when the next of the others may be, or zero.
func (d deferrals) without(changes []notify.Change, now time.Time) (_ []notify.Change, next time.Time) {
	maps.DeleteFunc(d, func(_ string, last deferral) bool { return now.Sub(last.until) > maxDeferral })
	changes = slices.DeleteFunc(changes, func(c notify.Change) bool {
		until := d[c.Shoot.ControlPlaneNamespace].until
		if until.After(now) {
			next = sooner(next, until)
		}
		return until.After(now)
	})
	return changes, next
}

// sooner takes zero for never.
func sooner(a, b time.Time) time.Time { return lo.Earliest(lo.Compact([]time.Time{a, b})...) }

// setAside records a failure that is one shoot's alone. The channel's own back-off is left as it is.
func (s *sender) setAside(ctx context.Context, d notify.Delivery, failure *channel.Error) {
	change := d.Changes[0]
	namespace := change.Shoot.ControlPlaneNamespace
	if !failure.Rejected {
		wait := min(max(2*s.deferred[namespace].wait, firstDeferral), maxDeferral)
		s.deferred[namespace] = deferral{until: time.Now().Add(wait), wait: wait}
	}
	givenUp := failure.Rejected || time.Since(change.Time.Time) >= maxDeferredAge
	outcome := lo.Ternary(givenUp, outcomeDropped, outcomeRefused)
	s.unsent = nil
	s.count(outcome, 1)
	s.log.Error(failure, "Could not deliver a mail to a shoot's owner", "id", d.Message.ID, "namespace", namespace, "outcome", outcome)
	s.record(ctx, d.Changes, givenUp, failure)
}
