package history

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The size limits of one history. They are small because a migration stores the history in the garden's ShootState, with the
// state of all extensions.
const (
	maxIncidents = 200
	maxRepairs   = 200
	// maxCauses is for one incident. It is above the number of causes in a verdict.
	maxCauses = 50
	// maxCauseBytes is for all incidents' causes together.
	maxCauseBytes = 96 << 10
)

// trim drops what is older than the retention, and then the oldest of what is over a cap.
func (r recorder) trim() {
	oldest := OldestDay(r.now)
	expired := func(end *metav1.Time) bool { return end != nil && end.Time.Before(oldest) }
	r.Incidents = slices.DeleteFunc(r.Incidents, func(incident v1alpha1.Incident) bool { return expired(incident.End) })
	r.Repairs = slices.DeleteFunc(r.Repairs, func(repair v1alpha1.RepairRecord) bool { return expired(repair.End) })
	trimChanges(r.ShootHistoryStatus, r.now)
	if expired(r.DroppedBefore) {
		r.DroppedBefore = nil
	}
	for i := range r.Conditions {
		c := &r.Conditions[i]
		c.Days = slices.DeleteFunc(c.Days, func(day v1alpha1.DaySums) bool { return day.Date < oldest.Format(time.DateOnly) })
	}
	r.Conditions = slices.DeleteFunc(r.Conditions, func(c v1alpha1.ConditionHistory) bool {
		return c.State == v1alpha1.TimeUnobserved && expired(&c.Since) && r.lastIncident(c.Type) == nil
	})

	for i := range r.Incidents {
		r.dropCauses(&r.Incidents[i], func() bool { return len(r.Incidents[i].Causes) > maxCauses })
	}
	for i := 0; i < len(r.Incidents) && (len(r.Incidents) > maxIncidents || r.causeBytes() > maxCauseBytes); {
		// A condition's latest incident stays: it is open, or a relapse may open it again.
		if r.lastIncident(r.Incidents[i].Condition) == &r.Incidents[i] {
			i++
			continue
		}
		r.noteDropped(r.Incidents[i].Start)
		r.Incidents = slices.Delete(r.Incidents, i, i+1)
	}
	r.trimLatestIncidents()
	if over := len(r.Repairs) - maxRepairs; over > 0 {
		r.noteDropped(r.Repairs[over-1].Start)
		r.Repairs = r.Repairs[over:]
	}
}

// trimLatestIncidents makes room if the incidents that must stay are too large by themselves. The causes that have ended go first,
// and then the details of the others.
func (r recorder) trimLatestIncidents() {
	tooLarge := func() bool { return r.causeBytes() > maxCauseBytes }
	if !tooLarge() {
		return
	}
	for i := range r.Incidents {
		r.dropCauses(&r.Incidents[i], tooLarge)
	}
	for _, c := range slices.Backward(causesIn(r.Incidents)) {
		if tooLarge() {
			c.Message, c.Summary, c.Root = "", "", ""
		}
	}
}

// dropCauses drops the oldest causes that have ended, while there are too many. The first stays, because its outage has the
// incident's start.
func (r recorder) dropCauses(incident *v1alpha1.Incident, tooMany func() bool) {
	for i := 1; i < len(incident.Causes) && tooMany(); {
		if incident.Causes[i].End == nil {
			i++
			continue
		}
		r.noteDropped(*cmp.Or(incident.Causes[i].Since, &incident.Start))
		incident.Causes = slices.Delete(incident.Causes, i, i+1)
	}
}

func (r recorder) causeBytes() (size int) {
	const keysAndTimes = 160
	for _, incident := range r.Incidents {
		for _, cause := range incident.Causes {
			size += len(cause.Reason) + len(cause.Name) + len(cause.Message) + len(cause.Summary) + len(cause.Root)
			size += keysAndTimes + changeBytes(cause.Changes...) + len(cause.Findings)*len(`"12345678",`)
		}
	}
	return size
}

func (r recorder) noteDropped(start metav1.Time) {
	if r.DroppedBefore == nil || !start.Before(r.DroppedBefore) {
		r.DroppedBefore = new(metav1.NewTime(start.Add(time.Second)))
	}
}
