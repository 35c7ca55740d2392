package history

import (
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// IncidentsForOwner returns the incidents in the words meant for the owner. Their causes keep their times and outages, so that
// Entries finds the same outages as for an operator.
func IncidentsForOwner(incidents []v1alpha1.Incident) []v1alpha1.Incident {
	shown := summary.IncidentsForOwner(incidents)
	for i, incident := range incidents {
		for j, c := range incident.Causes {
			theirs := &shown[i].Causes[j]
			theirs.Since, theirs.End, theirs.Outage, theirs.Follows, theirs.Relapses = c.Since, c.End, c.Outage, c.Follows, c.Relapses
		}
	}
	return shown
}
