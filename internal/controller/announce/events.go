package announce

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// newsFor is how long something that happened in a repair is worth an Event. It is less than an Event lives, so none
// comes back after it has expired.
const newsFor = 30 * time.Minute

// item is one thing to tell. Its id stays the same when only its wording changes.
type item struct {
	id              string
	node            string
	uid             types.UID
	warning         bool
	reason, message string
	at              time.Time
}

// newsOf returns what is worth an Event now. Repairs come first, in case there is no budget for the rest.
func newsOf(s *snapshot.Snapshot, now time.Time) []item {
	var news []item
	for _, repair := range s.Repairs.Value {
		node := repair.Spec.NodeName
		add := func(at *metav1.Time, step int, warning bool, reason, message string) {
			if at != nil && now.Sub(at.Time) < newsFor {
				news = append(news, item{fmt.Sprint(repair.Name, "/", step, "/", reason), node, repair.Spec.NodeUID, warning, reason, strings.TrimSpace(message), at.Time})
			}
		}
		for i, step := range repair.Status.Steps {
			add(step.StartedAt, i, false, "RepairStepStarted", fmt.Sprintf("Node %q has %s=%s: policy %q has started %s.",
				node, repair.Spec.Trigger.Type, repair.Spec.Trigger.Status, repair.Spec.Policy, step.Kind))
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

func (i item) onNode() *corev1.Event {
	return i.event(metav1.NamespaceDefault, corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: i.node, UID: i.uid})
}

func (i item) onShoot(shoot *gardencorev1beta1.Shoot) *corev1.Event {
	return i.event(shoot.Namespace, corev1.ObjectReference{
		APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "Shoot", Namespace: shoot.Namespace, Name: shoot.Name, UID: shoot.UID,
	})
}

// event has a name that follows from the item, so that the API server admits it only once.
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
