package ownerreport

import (
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// newsFor is how long after something happened in a repair an Event is still created for it. That is shorter than an Event's
// lifetime, so an expired Event is not created again.
const newsFor = 30 * time.Minute

// newsOf returns the Events that should exist now. Those about repairs come first, in case the rate limit delays the rest.
func newsOf(s *snapshot.Snapshot, now time.Time) []events.News {
	var news []events.News
	for _, repair := range s.Repairs.Value {
		for i, step := range repair.Status.Steps {
			news = append(news, events.StepStarted(repair, i))
			if step.State == v1alpha1.StepFailed || step.State == v1alpha1.StepTimedOut {
				news = append(news, events.StepDidNotHelp(repair, i))
			}
		}
		if repair.Finished() {
			news = append(news, events.RepairEnded(repair))
		}
	}
	if status := s.Health.Status.Remediation; status != nil {
		for _, node := range status.Nodes {
			if summary.Stuck(node) {
				news = append(news, events.NodeStuck(node, now))
			}
		}
	}
	// A step that has not started has no time, and goes with the old ones.
	return slices.DeleteFunc(news, func(n events.News) bool { return now.Sub(n.At) >= newsFor })
}
