// Package events builds every Event that we send, each with a constructor of its own. It sends none. A shoot's owner reads them.
// An Event's name must not change later, or an upgrade sends it again.
package events

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// maxMessageBytes is what the events API allows.
const maxMessageBytes = 1024

// News is the content of an Event that can be sent to the shoot, to the garden, or to both.
type News struct {
	// ID stays the same when only the wording changes.
	ID              string
	Node            string
	UID             types.UID
	Warning         bool
	Reason, Message string
	At              time.Time
}

// StepStarted is about a repair's step, which is counted from zero.
func StepStarted(repair *v1alpha1.NodeRemediation, i int) News {
	spec, step := repair.Spec, repair.Status.Steps[i]
	message := fmt.Sprintf("Node %q has %s: policy %q has started %s.", spec.NodeName, spec.Why(), spec.Policy, step.Kind)
	return ofRepair(repair, i, "RepairStepStarted", message, step.StartedAt)
}

// StepDidNotHelp is about a step that has failed or timed out.
func StepDidNotHelp(repair *v1alpha1.NodeRemediation, i int) News {
	step := repair.Status.Steps[i]
	message := fmt.Sprintf("Node %q: %s did not help. %s", repair.Spec.NodeName, step.Kind, step.Message)
	news := ofRepair(repair, i, "RepairStep"+string(step.State), message, step.EndedAt)
	news.Warning = true
	return news
}

// RepairEnded says how a repair has ended.
func RepairEnded(repair *v1alpha1.NodeRemediation) News {
	message := fmt.Sprintf("The repair of node %q has ended. %s", repair.Spec.NodeName, repair.Status.Message)
	return ofRepair(repair, 0, "Repair"+string(repair.Status.Phase), message, repair.Status.CompletedAt)
}

func ofRepair(repair *v1alpha1.NodeRemediation, step int, reason, message string, at *metav1.Time) News {
	return News{
		ID: fmt.Sprint(repair.Name, "/", step, "/", reason), Node: repair.Spec.NodeName, UID: repair.Spec.NodeUID, Reason: reason,
		Message: strings.TrimSpace(strings.TrimSpace(message) + " " + report.Details(repair.Spec)),
		At:      ptr.Deref(at, metav1.Time{}).Time,
	}
}

// NodeStuck says why a node that is summary.Stuck gets no repair. Its reason is RepairHeld, RepairExhausted or RepairDryRun.
func NodeStuck(node v1alpha1.NodeStatus, now time.Time) News {
	reason := "Repair" + lo.Ternary(node.State == v1alpha1.NodeDue, "DryRun", string(node.State))
	return News{
		ID: fmt.Sprint(node.UID, "/", node.Since.Unix(), "/", reason, "/", node.Reason), Node: node.Name, UID: node.UID,
		Warning: !node.DryRun, Reason: reason, Message: node.Message, At: now,
	}
}

// UnusedRequest says why the Node's repair annotation is removed unused. Attempts within the same minute give the same Event.
func UnusedRequest(node *corev1.Node, reason, message string, now time.Time) *corev1.Event {
	id := fmt.Sprint(message, "/", now.Truncate(time.Minute).Unix())
	return News{ID: id, Node: node.Name, UID: node.UID, Warning: true, Reason: reason, Message: message, At: now}.OnNode()
}

// AbandonedRequest is UnusedRequest for a request whose author has stopped waiting.
func AbandonedRequest(node *corev1.Node, step v1alpha1.StepKind, now time.Time) *corev1.Event {
	const message = "The request to repair node %q with %q has lapsed, because whoever asked has stopped waiting for it."
	return UnusedRequest(node, remediation.ReasonRequestLapsed, fmt.Sprintf(message, node.Name, step), now)
}

// Notification is what a channel of the type event puts on the Shoot for a message.
func Notification(m notify.Message) *corev1.Event {
	// With this much for what is wrong, the title and the advice fit too.
	const lineBytes = 400
	change := m.Changes[0]
	notice := change.Notice(lineBytes)
	parts := []string{notice.Title}
	for _, line := range notice.Lines {
		parts = append(parts, strings.TrimSuffix(line, "."))
	}
	event := News{
		Warning: change.Alarming() || change.Type == notify.RiskFound, Reason: string(change.Type), At: change.Time.Time,
		Message: text.Clip(strings.Join(parts, "; "), maxMessageBytes),
	}.OnShoot(&metav1.ObjectMeta{Namespace: change.Shoot.Namespace, Name: change.Shoot.Name, UID: change.Shoot.UID})
	// With the change's ID in the name, a second attempt makes no second Event.
	event.Name = change.Shoot.Name + "." + change.ID
	return event
}

// OnNode returns an Event in kube-system, the only namespace in which we may create one. kubectl finds a Node's Events in
// any namespace. The API server admits one outside of default only if it has the fields of events.k8s.io.
func (n News) OnNode() *corev1.Event {
	event := n.event(metav1.NamespaceSystem, corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: n.Node, UID: n.UID})
	event.EventTime, event.Action, event.Message = metav1.NewMicroTime(n.At), "Repair", text.Clip(n.Message, maxMessageBytes)
	event.ReportingController, event.ReportingInstance = v1alpha1.ExtensionType, v1alpha1.ExtensionType
	return event
}

// OnShoot returns an Event for the garden.
func (n News) OnShoot(shoot *metav1.ObjectMeta) *corev1.Event {
	return n.event(shoot.Namespace, corev1.ObjectReference{
		APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "Shoot",
		Namespace: shoot.Namespace, Name: shoot.Name, UID: shoot.UID,
	})
}

// event derives the Event's name from the ID, so that the API server refuses a duplicate.
func (n News) event(namespace string, about corev1.ObjectReference) *corev1.Event {
	sum, at := sha256.Sum256([]byte(string(about.UID)+n.ID)), metav1.NewTime(n.At)
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s.%x", v1alpha1.ExtensionType, sum[:10])},
		Type:       lo.Ternary(n.Warning, corev1.EventTypeWarning, corev1.EventTypeNormal), Reason: n.Reason, Message: n.Message,
		Source: corev1.EventSource{Component: v1alpha1.ExtensionType}, InvolvedObject: about, FirstTimestamp: at, LastTimestamp: at, Count: 1,
	}
}
