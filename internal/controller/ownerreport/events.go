package ownerreport

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// newsFor is how long after something happened in a repair an Event is still created for it. That is shorter than an Event's
// lifetime, so an expired Event is not created again.
const newsFor = 30 * time.Minute

// item is the content of one Event. Its id stays the same when only its wording changes.
type item struct {
	id              string
	node            string
	uid             types.UID
	warning         bool
	reason, message string
	at              time.Time
}

// newsOf returns the Events that should exist now. Those about repairs come first, in case the rate limit delays the rest.
func newsOf(s *snapshot.Snapshot, now time.Time) []item {
	var news []item
	for _, repair := range s.Repairs.Value {
		node := repair.Spec.NodeName
		add := func(at *metav1.Time, step int, warning bool, reason, message string) {
			if at != nil && now.Sub(at.Time) < newsFor {
				news = append(news, item{fmt.Sprint(repair.Name, "/", step, "/", reason), node, repair.Spec.NodeUID, warning, reason,
					strings.TrimSpace(strings.TrimSpace(message) + " " + report.Details(repair.Spec)), at.Time})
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
				news = append(news, item{fmt.Sprint(node.UID, "/", node.Since.Unix(), "/", reason, "/", node.Reason), node.Name, node.UID, !node.DryRun, reason, node.Message, now})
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

// InvalidRequest returns the Event that says why the Node's repair annotation is removed unused. Attempts within the same
// minute give the same Event.
func InvalidRequest(node *corev1.Node, message string, now time.Time) *corev1.Event {
	id := fmt.Sprint(message, "/", now.Truncate(time.Minute).Unix())
	return item{id: id, node: node.Name, uid: node.UID, warning: true, reason: "RepairRequestInvalid", message: message, at: now}.onNode()
}

// onNode returns an Event in kube-system, the only namespace in which we may create one. kubectl finds a Node's Events in
// any namespace. The API server admits one outside of default only if it has the fields of events.k8s.io.
func (i item) onNode() *corev1.Event {
	const maxMessageBytes = 1024
	event := i.event(metav1.NamespaceSystem, corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: i.node, UID: i.uid})
	event.EventTime, event.Action, event.Message = metav1.NewMicroTime(i.at), "Repair", text.Clip(i.message, maxMessageBytes)
	event.ReportingController, event.ReportingInstance = v1alpha1.ExtensionType, v1alpha1.ExtensionType
	return event
}

func (i item) onShoot(shoot *gardencorev1beta1.Shoot) *corev1.Event {
	return i.event(shoot.Namespace, corev1.ObjectReference{
		APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "Shoot", Namespace: shoot.Namespace, Name: shoot.Name, UID: shoot.UID,
	})
}

// event returns the item's Event. Its name is derived from the item, so that the API server refuses a duplicate.
func (i item) event(namespace string, about corev1.ObjectReference) *corev1.Event {
	sum, at := sha256.Sum256([]byte(string(about.UID)+i.id)), metav1.NewTime(i.at)
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s.%x", v1alpha1.ExtensionType, sum[:10])},
		InvolvedObject: about, Type: corev1.EventTypeNormal, Reason: i.reason, Message: i.message,
		Source: corev1.EventSource{Component: v1alpha1.ExtensionType}, FirstTimestamp: at, LastTimestamp: at, Count: 1,
	}
	if i.warning {
		event.Type = corev1.EventTypeWarning
	}
	return event
}
