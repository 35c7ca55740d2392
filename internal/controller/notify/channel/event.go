package channel

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// event creates an Event on the Shoot. It does not use an EventRecorder, which would not report a failure.
func (c *Channel) event(ctx context.Context, m notify.Message) error {
	err := client.IgnoreAlreadyExists(c.Garden.Create(ctx, events.Notification(m)))
	if err == nil {
		return nil
	}
	return &Error{
		message:  fmt.Sprintf("creating an Event in the garden: %v", err),
		Rejected: apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause),
	}
}
