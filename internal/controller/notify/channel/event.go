package channel

import (
	"context"
	"fmt"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// eventBytes leaves room for the title in the 1024 bytes that the events API allows.
const eventBytes = 750

// event creates an Event on the Shoot. It does not use an EventRecorder, which would not report a failure.
func (c *Channel) event(ctx context.Context, m notify.Message) error {
	// Leave out what only the operator may see, because the Shoot's owner reads its Events.
	change := m.Changes[0].ForOwner()
	m = notify.Single(change)
	eventType := corev1.EventTypeNormal
	if change.Alarming() {
		eventType = corev1.EventTypeWarning
	}
	err := client.IgnoreAlreadyExists(c.Garden.Create(ctx, &corev1.Event{
		// With the ID in the name, a second attempt makes no second Event.
		ObjectMeta: metav1.ObjectMeta{Namespace: change.Shoot.Namespace, Name: change.Shoot.Name + "." + m.ID},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "Shoot",
			Namespace: change.Shoot.Namespace, Name: change.Shoot.Name, UID: change.Shoot.UID,
		},
		Type:           eventType,
		Reason:         string(change.Type),
		Message:        m.Title() + "; " + strings.ReplaceAll(m.Body(eventBytes), "\n", "; "),
		Source:         corev1.EventSource{Component: v1alpha1.ExtensionType},
		FirstTimestamp: change.Time,
		LastTimestamp:  change.Time,
		Count:          1,
	}))
	if err == nil {
		return nil
	}
	return &Error{
		message:  fmt.Sprintf("creating an Event in the garden: %v", err),
		Rejected: apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause),
	}
}
