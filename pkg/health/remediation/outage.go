package remediation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// An outage is a time that counts for nothing: a hold applied that the catalogue marks as one, or the extension was absent. Every clock of a repair
// starts anew at its end. A long one may also have hidden a mass failure, so stormCooldown follows it.
//
//	time   what happens                                  endedAt   cooldownSince
//	0:00   the seed goes down, and nothing is stored
//	5:00   the extension is back                         5:00      5:00
//	6:00   the shoot cannot be read                                5:00
//	6:10   it can again, after a short outage            6:10      5:00

// longOutage is about how long nodes must be cut off before Kubernetes marks them.
const longOutage = time.Minute

// trackOutage returns the current outage, or else the last one with its end.
func trackOutage(holds []*hold, f *facts) *v1alpha1.Outage {
	i, last := slices.IndexFunc(holds, func(h *hold) bool { return reason.Of(h.reason).Outage }), f.previous.Outage
	held := i >= 0
	if !held && last == nil && f.SeenSince.IsZero() {
		return nil
	}
	outage := ptr.Deref(last, v1alpha1.Outage{})
	wasGoingOn := last != nil && last.EndedAt == nil
	outage.EndedAt, outage.CooldownSince = f.notAhead(outage.EndedAt), f.notAhead(outage.CooldownSince)
	switch {
	case held && wasGoingOn:
		outage.Reason, outage.StartedAt = holds[i].reason, cmp.Or(outage.StartedAt, &f.now)
	case held:
		outage.Reason, outage.StartedAt, outage.EndedAt = holds[i].reason, &f.now, nil
	case wasGoingOn:
		outage.EndedAt = &f.now
		if outage.StartedAt != nil && f.now.Sub(outage.StartedAt.Time) >= longOutage {
			outage.CooldownSince = &f.now
		}
	}
	// An absence ends when we first judge the shoot again, since reading it takes a while.
	if back := f.SeenSince.Truncate(time.Second); back.After(ptr.Deref(outage.CooldownSince, metav1.Time{}).Time) {
		outage.CooldownSince = &f.now
		if !held {
			outage.Reason, outage.StartedAt, outage.EndedAt = v1alpha1.OutageExtensionAbsent, nil, &f.now
		}
	}
	return &outage
}

// notAhead returns the present in the place of a time that lies ahead, as one does that another replica's clock has stamped.
func (f *facts) notAhead(at *metav1.Time) *metav1.Time {
	if f.now.Before(at) {
		return &f.now
	}
	return at
}

func (f *facts) inOutage() bool {
	return f.outage != nil && f.outage.EndedAt == nil
}

// afterOutage returns the time, or the end of the last outage if that is later.
func (f *facts) afterOutage(at metav1.Time) metav1.Time {
	if f.outage == nil || f.outage.EndedAt == nil {
		return at
	}
	return later(at, *f.outage.EndedAt)
}

// timer is a time that must pass without an outage.
type timer struct {
	from   metav1.Time
	length time.Duration
}

func (f *facts) endOf(t timer) time.Time {
	return f.afterOutage(t.from).Add(t.length)
}

func (f *facts) hasRunOut(t timer) bool {
	return !f.inOutage() && f.time.Reached(f.endOf(t))
}

// until says for a message how long the timer runs.
func (f *facts) until(t timer) string {
	if f.inOutage() {
		return fmt.Sprintf("until %s after the hold %s has ended", t.length, f.outage.Reason)
	}
	return "until " + clockTime(f.endOf(t))
}
