package history

import (
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
)

const (
	maxChanges     = 300
	maxChangeBytes = 64 << 10
)

// A Sighting is the state of a shoot at one time. It has the same effect however late it is applied, and none the second time.
type Sighting struct {
	change.State
	At time.Time
	// AfterGap is true if nobody was looking just before.
	AfterGap bool
}

// Apply records what differs from the history's baseline, and reports whether anything did. It changes no list in place.
func (s Sighting) Apply(status *v1alpha1.ShootHistoryStatus) bool {
	changes, baseline := s.Compare(status.Baseline, s.At)
	if baseline == status.Baseline {
		return false
	}
	for i := range changes {
		// A maintenance has a time of its own.
		changes[i].FoundLate = s.AfterGap && changes[i].Kind != v1alpha1.ChangeMaintenance
	}
	status.Baseline, status.Changes = baseline, slices.Concat(status.Changes, changes)
	slices.SortStableFunc(status.Changes, func(a, b v1alpha1.Change) int { return a.At.Compare(b.At.Time) })
	trimChanges(status, s.At)
	return true
}

// trimChanges drops what is older than the retention. Over a cap, the oldest of the kind that takes most room go first, so that
// a flood of edits or requests pushes out no version.
func trimChanges(status *v1alpha1.ShootHistoryStatus, now time.Time) {
	oldest := OldestDay(now)
	status.Changes = slices.DeleteFunc(status.Changes, func(c v1alpha1.Change) bool { return c.At.Time.Before(oldest) })
	if dropped := status.ChangesDroppedBefore; dropped != nil && dropped.Time.Before(oldest) {
		status.ChangesDroppedBefore = nil
	}
	for len(status.Changes) > maxChanges || changeBytes(status.Changes...) > maxChangeBytes {
		bytes := map[v1alpha1.ChangeKind]int{}
		for _, c := range status.Changes {
			bytes[c.Kind] += changeBytes(c)
		}
		first, i := lo.MaxIndexBy(status.Changes, func(a, b v1alpha1.Change) bool { return bytes[a.Kind] > bytes[b.Kind] })
		status.Changes = slices.Delete(status.Changes, i, i+1)
		status.ChangesDroppedBefore = new(metav1.NewTime(lo.Latest(first.At.Add(time.Second), lo.FromPtr(status.ChangesDroppedBefore).Time)))
	}
}

// changeBytes is at least the size in JSON, unless texts need escaping.
func changeBytes(changes ...v1alpha1.Change) (size int) {
	const keysAndTime = 128
	for _, c := range changes {
		size += keysAndTime + len(c.Name) + len(c.Container) + len(c.From) + len(c.To) + len(c.By)
		size += lo.SumBy(c.Fields, func(field string) int { return len(field) + len(`"",`) })
	}
	return size
}
