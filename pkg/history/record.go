// Package history keeps a shoot's incidents and repairs, and computes its availability. It does no I/O.
//
// Each condition is in one state at a time. When the state changes, the time since the last change is added to the sums
// of the days, so a quiet shoot needs no write, and the sums stay exact when old incidents are dropped. For example:
//
//	12:00:00  a Deployment fails; the condition is Progressing  Undecided
//	12:01:00  the threshold has passed; the condition is False  Down; an incident opens, with the start 12:00:00
//	12:05:00  the condition is True                             Good; the day has 300 seconds down; the incident ends
//	12:09:00  the condition is False again, for the same cause  Down; the same incident is open again, with one relapse
//
// An incident belongs to one condition. An outage is one fault, however many conditions it takes: see outages.go.
package history

import (
	"cmp"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// recorder changes one history at one instant.
type recorder struct {
	*v1alpha1.ShootHistoryStatus
	runs []Span
	now  time.Time
}

func newRecorder(status *v1alpha1.ShootHistoryStatus, coverage Coverage, now time.Time) recorder {
	now = now.Truncate(time.Second)
	return recorder{ShootHistoryStatus: status, runs: coverage.until(now), now: now}
}

// Record brings the history up to date with the observation. It changes nothing if the observation is the last one again.
func Record(status *v1alpha1.ShootHistoryStatus, o Observation, coverage Coverage, now time.Time) {
	r := newRecorder(status, coverage, now)
	r.Shoot = cmp.Or(o.Shoot.DeepCopy(), r.Shoot)
	r.plan(o.PlannedUntil)
	before := r.tally()
	var failed []gardencorev1beta1.ConditionType
	for _, observed := range o.Conditions {
		wasOpen := r.openIncident(observed.Type) != nil
		if r.condition(observed); wasOpen || r.openIncident(observed.Type) != nil {
			failed = append(failed, observed.Type)
		}
	}
	if r.tally() != before {
		r.separateNewFaults(o)
		r.returnAftermaths()
	}
	r.joinRelapses(failed)
	r.forgetFindings(o)
	for i := range r.Conditions {
		c := &r.Conditions[i]
		if !slices.ContainsFunc(o.Conditions, func(observed ObservedCondition) bool { return observed.Type == c.Type }) {
			r.changeState(c, v1alpha1.TimeUnobserved, r.now)
			r.endIncident(c, r.now, false)
		}
	}
	if !o.RepairsUnread {
		r.repairs(o)
	}
	r.sumUpOldRuns()
	r.trim()
}

// Suspend records that the shoot has not been observed from that instant on. Its incidents stay open.
func Suspend(status *v1alpha1.ShootHistoryStatus, since time.Time, coverage Coverage) {
	Lose(status, since, nil, coverage)
}

func (r recorder) condition(o ObservedCondition) {
	i := slices.IndexFunc(r.Conditions, func(c v1alpha1.ConditionHistory) bool { return c.Type == o.Type })
	if i < 0 {
		i = len(r.Conditions)
		r.Conditions = append(r.Conditions, v1alpha1.ConditionHistory{Type: o.Type, State: v1alpha1.TimeUnobserved, Since: metav1.NewTime(r.now)})
	}
	c, state := &r.Conditions[i], o.State
	if o.Progressing && r.openIncident(c.Type) != nil {
		// Only True ends an incident.
		state = v1alpha1.TimeDown
		if o.OwnersOwn || o.State == v1alpha1.TimeGood && c.State == v1alpha1.TimeOwner {
			state = v1alpha1.TimeOwner
		}
	}

	// Date the change by the condition's own times, since it may be recorded late. A failure begins and ends with a change of
	// status. The other states can also change with the reason alone.
	changedAt := lo.Ternary(failing(state) != failing(c.State) && state != v1alpha1.TimeUnobserved, o.TransitionAt, o.UpdatedAt)
	changedAt = lo.Earliest(changedAt, r.now)
	switch {
	case failing(state) && c.State == v1alpha1.TimeUndecided:
		r.addFailure(r.startIncident(c, c.Since.Time), state, o)
	case failing(state):
		r.addFailure(r.startIncident(c, changedAt), state, o)
	case state == v1alpha1.TimeGood, state == v1alpha1.TimeHibernated:
		r.endIncident(c, lo.Latest(changedAt, c.Since.Time), state == v1alpha1.TimeGood)
	}
	if c.State == v1alpha1.TimeUnobserved {
		// Observation resumes now. The condition's own times may be older, and would count unobserved time as observed. Only a
		// failure that began meanwhile counts from its start.
		changedAt = r.now
		if since := o.failingSince(); failing(o.State) && !since.Before(c.Since.Time) {
			changedAt = lo.Earliest(since, r.now)
		}
	}
	r.changeState(c, state, changedAt)
}

func (r recorder) changeState(c *v1alpha1.ConditionHistory, state v1alpha1.TimeState, at time.Time) {
	if state == c.State {
		return
	}
	at = lo.Latest(at.Truncate(time.Second), c.Since.Time)
	// Undecided time counts as what it turns out to be. If the shoot is hibernated first, it stays unobserved.
	counted := lo.Ternary(c.State == v1alpha1.TimeUndecided && state != v1alpha1.TimeHibernated, state, c.State)
	r.addUp(c, counted, at)
	c.State, c.Since = state, metav1.NewTime(at)
}

// sumUpOldRuns adds to the sums the time of a state that has lasted for many runs, before the coverage drops any of them.
func (r recorder) sumUpOldRuns() {
	if len(r.runs) <= 2*runsSummedAtOnce {
		return
	}
	overdue, end := r.runs[len(r.runs)-2*runsSummedAtOnce].From, lo.Earliest(r.runs[len(r.runs)-runsSummedAtOnce].From, r.now)
	for i := range r.Conditions {
		if c := &r.Conditions[i]; c.Since.Time.Before(overdue) {
			r.sumUp(c, end)
		}
	}
}

// sumUp adds the condition's time up to the end to its sums, if it is known how that counts.
func (r recorder) sumUp(c *v1alpha1.ConditionHistory, end time.Time) {
	if c.State != v1alpha1.TimeUndecided && c.State != v1alpha1.TimeUnobserved && c.Since.Time.Before(end) {
		r.addUp(c, c.State, end)
		c.Since = metav1.NewTime(end)
	}
}

func failing(state v1alpha1.TimeState) bool {
	return state == v1alpha1.TimeDown || state == v1alpha1.TimeOwner
}
