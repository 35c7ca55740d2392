// Package events builds the Events that tell a shoot's owner about repairs. It sends none.
package events

import (
	"crypto/sha256"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// News is the content of one Event about a node.
type News struct {
	// ID stays the same when only the wording changes.
	ID              string
	Node            string
	UID             types.UID
	Warning         bool
	Reason, Message string
	At              time.Time
}

// UnusedRequest returns the Event that says why the Node's repair annotation is removed unused. Attempts within the same minute
// give the same Event.
func UnusedRequest(node *corev1.Node, reason, message string, now time.Time) *corev1.Event {
	id := fmt.Sprint(message, "/", now.Truncate(time.Minute).Unix())
	return News{ID: id, Node: node.Name, UID: node.UID, Warning: true, Reason: reason, Message: message, At: now}.OnNode()
}

// OnNode returns an Event in kube-system, the only namespace in which we may create one. kubectl finds a Node's Events in
// any namespace. The API server admits one outside of default only if it has the fields of events.k8s.io.
func (n News) OnNode() *corev1.Event {
	const maxMessageBytes = 1024
	event := n.event(metav1.NamespaceSystem, corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: n.Node, UID: n.UID})
	event.EventTime, event.Action, event.Message = metav1.NewMicroTime(n.At), "Repair", text.Clip(n.Message, maxMessageBytes)
	event.ReportingController, event.ReportingInstance = v1alpha1.ExtensionType, v1alpha1.ExtensionType
	return event
}

// OnShoot returns an Event for the garden.
func (n News) OnShoot(shoot *gardencorev1beta1.Shoot) *corev1.Event {
	return n.event(shoot.Namespace, corev1.ObjectReference{
		APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "Shoot", Namespace: shoot.Namespace, Name: shoot.Name, UID: shoot.UID,
	})
}

// event derives the Event's name from the ID, so that the API server refuses a duplicate.
func (n News) event(namespace string, about corev1.ObjectReference) *corev1.Event {
	sum, at := sha256.Sum256([]byte(string(about.UID)+n.ID)), metav1.NewTime(n.At)
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s.%x", v1alpha1.ExtensionType, sum[:10])},
		InvolvedObject: about, Type: corev1.EventTypeNormal, Reason: n.Reason, Message: n.Message,
		Source: corev1.EventSource{Component: v1alpha1.ExtensionType}, FirstTimestamp: at, LastTimestamp: at, Count: 1,
	}
	if n.Warning {
		event.Type = corev1.EventTypeWarning
	}
	return event
}
