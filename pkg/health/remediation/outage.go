package remediation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// An outage is a time that counts for nothing: a hold that is marked Outage applied, or the extension was absent. Every clock
// of a repair starts anew at its end. A long one may also have hidden a mass failure, so stormCooldown follows it.
//
//	time   what happens                                  endedAt   cooldownSince
//	0:00   the seed goes down, and nothing is stored
//	5:00   the extension is back                         5:00      5:00
//	6:00   the shoot cannot be read                                5:00
//	6:10   it can again, after a short outage            6:10      5:00

// longOutage is about how long nodes must be cut off before Kubernetes marks them.
const longOutage = time.Minute

// trackOutage returns the current outage, or else the last one with its end.
func trackOutage(holds []*hold, in *inputs) *v1alpha1.Outage {
	i, last := slices.IndexFunc(holds, func(h *hold) bool { return reason.Of(h.reason).Outage }), in.previous.Outage
	held := i >= 0
	if !held && last == nil && in.SeenSince.IsZero() {
		return nil
	}
	outage := ptr.Deref(last, v1alpha1.Outage{})
	wasGoingOn := last != nil && last.EndedAt == nil
	outage.EndedAt, outage.CooldownSince = in.notAhead(outage.EndedAt), in.notAhead(outage.CooldownSince)
	switch {
	case held && wasGoingOn:
		outage.Reason, outage.StartedAt = holds[i].reason, cmp.Or(outage.StartedAt, &in.now)
	case held:
		outage.Reason, outage.StartedAt, outage.EndedAt = holds[i].reason, &in.now, nil
	case wasGoingOn:
		outage.EndedAt = &in.now
		if outage.StartedAt != nil && in.now.Sub(outage.StartedAt.Time) >= longOutage {
			outage.CooldownSince = &in.now
		}
	}
	// An absence ends when we first judge the shoot again, since reading it takes a while.
	if back := in.SeenSince.Truncate(time.Second); back.After(ptr.Deref(outage.CooldownSince, metav1.Time{}).Time) {
		outage.CooldownSince = &in.now
		if !held {
			outage.Reason, outage.StartedAt, outage.EndedAt = v1alpha1.OutageExtensionAbsent, nil, &in.now
		}
	}
	return &outage
}

// notAhead returns the present in the place of a time that lies ahead, as one does that another replica's clock has stamped.
func (in *inputs) notAhead(at *metav1.Time) *metav1.Time {
	return lo.Ternary(in.now.Before(at), &in.now, at)
}

func (in *inputs) inOutage() bool {
	return in.outage != nil && in.outage.EndedAt == nil
}

// afterOutage returns the time, or the end of the last outage if that is later.
func (in *inputs) afterOutage(at metav1.Time) metav1.Time {
	if in.outage != nil && at.Before(in.outage.EndedAt) {
		return *in.outage.EndedAt
	}
	return at
}

// timer is a time that must pass without an outage.
type timer struct {
	from   metav1.Time
	length time.Duration
}

func (in *inputs) endOf(t timer) time.Time {
	return in.afterOutage(t.from).Add(t.length)
}

func (in *inputs) hasRunOut(t timer) bool {
	return !in.inOutage() && in.time.Reached(in.endOf(t))
}

// until says for a message how long the timer runs.
func (in *inputs) until(t timer) string {
	if in.inOutage() {
		return fmt.Sprintf("until %s after the hold %s has ended", t.length, in.outage.Reason)
	}
	return "until " + clockTime(in.endOf(t))
}
