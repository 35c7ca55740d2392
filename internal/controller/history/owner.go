package history

import (
	"context"
	"hash/crc32"
	"time"

	"github.com/samber/lo"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

const (
	ownersIncidents = 20
	// newDayWithin is the time after midnight over which the shoots' reports are brought up to date.
	newDayWithin = 10 * time.Minute
)

// OwnersPart is what a shoot's owner is shown of its history. It must not be changed.
type OwnersPart struct {
	// Incidents are the latest, the newest first, in the words meant for the owner.
	Incidents    []v1alpha1.Incident
	Availability *report.Availability
	// Next is when the figures take in another day.
	Next time.Time
}

// ForOwner returns nil until the recorder has read or created the shoot's history. It reads no history, and the Lease only before
// the first renewal.
func (r *Recorder) ForOwner(ctx context.Context, namespace string) (*OwnersPart, error) {
	kept := r.forOwner.Of(namespace).Load()
	if kept == nil {
		return nil, nil
	}
	coverage, err := r.lease.coverage(ctx)
	if err != nil {
		return nil, err
	}
	// Each shoot has its own delay, which is the same after a restart.
	delay := time.Duration(crc32.ChecksumIEEE([]byte(namespace))) * time.Second % newDayWithin
	today := r.clock.Now().Add(-delay).Truncate(history.Day)
	midnight := today
	if since := r.lease.backlogs.start(namespace); !since.IsZero() {
		// The stored history holds only up to the first change that it lacks.
		midnight = lo.Earliest(today, since.Truncate(history.Day))
	}
	return &OwnersPart{
		Incidents: kept.Incidents, Availability: report.AvailabilityOf(kept, coverage, midnight), Next: today.Add(history.Day + delay),
	}, nil
}

// keepForOwner keeps what ForOwner needs of a history as the seed has stored it.
func (r *Recorder) keepForOwner(stored *v1alpha1.ShootHistory) {
	kept := history.ByMonth(&stored.Status)
	kept.Incidents = history.IncidentsForOwner(history.Latest(stored.Status.Incidents, ownersIncidents))
	if before := r.forOwner.Of(stored.Namespace).Swap(kept.DeepCopy()); before == nil || !apiequality.Semantic.DeepEqual(*before, kept) {
		r.Changes.Wake(stored.Namespace)
	}
}
