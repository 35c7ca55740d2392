package history

import (
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// A Change is what is to go into a history. It has the same effect however late it is applied.
type Change struct {
	At time.Time
	// Observation is nil if the shoot is not observed from At on.
	Observation *Observation
}

// After returns the change from the conditions that were observed last, if any. A condition's time can count differently while
// its own times stay the same, as when a finding becomes the owner's. Such a change is dated now.
func (o Observation) After(last []ObservedCondition, now time.Time) Change {
	o.Conditions = slices.Clone(o.Conditions)
	for i := range o.Conditions {
		c := &o.Conditions[i]
		for _, before := range last {
			// Times are whole seconds, so two changes of status can have the same.
			if before.Type != c.Type || before.shown != c.shown {
				continue
			}
			if before.UpdatedAt.Equal(c.UpdatedAt) {
				c.UpdatedAt = now.Truncate(time.Second)
			}
			if before.TransitionAt.Equal(c.TransitionAt) {
				c.TransitionAt = c.UpdatedAt
			}
		}
	}
	return Change{At: now, Observation: &o}
}

// Apply makes the change in the history.
func (c Change) Apply(status *v1alpha1.ShootHistoryStatus, coverage Coverage) {
	if c.Observation == nil {
		Suspend(status, c.At, coverage)
	} else {
		Record(status, *c.Observation, coverage, c.At)
	}
}

// Lose records that the changes from that instant on were never written, and are lost. The time is unobserved, except for a
// failure that had begun by then, and that the next change, if there is one yet, shows to have gone on ever since.
func Lose(status *v1alpha1.ShootHistoryStatus, since time.Time, next []Change, coverage Coverage) {
	r := newRecorder(status, coverage, since)
	// A planned mute may be taken back unseen. If it is not, the next observation plans the rest.
	r.plan(since)
	for i, c := range r.Conditions {
		wentOn := func(o ObservedCondition) bool {
			return o.Type == c.Type && failing(c.State) && o.State == c.State && !o.failingSince().After(since)
		}
		if len(next) == 0 || next[0].Observation == nil || !slices.ContainsFunc(next[0].Observation.Conditions, wentOn) {
			r.changeState(&r.Conditions[i], v1alpha1.TimeUnobserved, since)
		}
	}
	// Forget the unhealthy Machines: one may recover and be deleted while we do not observe, and would be recorded as replaced.
	r.UnhealthyMachines = nil
}
