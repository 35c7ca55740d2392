package ownerreport

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// newsFor is how long after something happened in a repair an Event is still created for it. That is shorter than an Event's
// lifetime, so an expired Event is not created again.
const newsFor = 30 * time.Minute

// newsOf returns the Events that should exist now. Those about repairs come first, in case the rate limit delays the rest.
func newsOf(s *snapshot.Snapshot, now time.Time) []events.News {
	var news []events.News
	for _, repair := range s.Repairs.Value {
		node := repair.Spec.NodeName
		add := func(at *metav1.Time, step int, warning bool, reason, message string) {
			if at != nil && now.Sub(at.Time) < newsFor {
				news = append(news, events.News{
					ID: fmt.Sprint(repair.Name, "/", step, "/", reason), Node: node, UID: repair.Spec.NodeUID, Warning: warning, Reason: reason,
					Message: strings.TrimSpace(strings.TrimSpace(message) + " " + report.Details(repair.Spec)), At: at.Time,
				})
			}
		}
		for i, step := range repair.Status.Steps {
			add(step.StartedAt, i, false, "RepairStepStarted", fmt.Sprintf("Node %q has %s: policy %q has started %s.",
				node, repair.Spec.Why(), repair.Spec.Policy, step.Kind))
			if step.State == v1alpha1.StepFailed || step.State == v1alpha1.StepTimedOut {
				add(step.EndedAt, i, true, "RepairStep"+string(step.State), fmt.Sprintf("Node %q: %s did not help. %s", node, step.Kind, step.Message))
			}
		}
		if repair.Finished() {
			add(repair.Status.CompletedAt, 0, false, "Repair"+string(repair.Status.Phase), fmt.Sprintf("The repair of node %q has ended. %s", node, repair.Status.Message))
		}
	}
	if status := s.Health.Status.Remediation; status != nil {
		for _, node := range status.Nodes {
			if reason := stateReason(node); reason != "" {
				news = append(news, events.News{
					ID: fmt.Sprint(node.UID, "/", node.Since.Unix(), "/", reason, "/", node.Reason), Node: node.Name, UID: node.UID,
					Warning: !node.DryRun, Reason: reason, Message: node.Message, At: now,
				})
			}
		}
	}
	return news
}

func stateReason(node v1alpha1.NodeStatus) string {
	switch {
	case node.State == v1alpha1.NodeHeld:
		return "RepairHeld"
	case node.State == v1alpha1.NodeExhausted:
		return "RepairExhausted"
	case node.State == v1alpha1.NodeDue && node.DryRun:
		return "RepairDryRun"
	}
	return ""
}
