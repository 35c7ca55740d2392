// Package channel delivers one message to one receiver, once. It does not retry, and keeps state only for
// Alertmanager, which must be told again and again. Text from a shoot stays text in each service, and no error that leaves
// this package holds a credential.
//
// The chat services get one HTTP request each, made here: the libraries that cover them all hide Retry-After, and send
// text as markup.
package channel

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxErrorBytes = 400

// Error is a failed delivery. It wraps nothing, because the errors behind it can hold credentials.
type Error struct {
	message string
	// RetryAfter is how long the receiver asked us to wait.
	RetryAfter time.Duration
	// Rejected is true if the receiver objects to the message itself, so that another one may get through.
	Rejected bool
	// Refused counts the recipients that were turned down. If there are any, the others have got the message.
	Refused int
	// OfOneShoot is true if an owner's addresses or text may be at fault, so that other shoots' messages need not wait.
	OfOneShoot bool
}

func (e *Error) Error() string { return e.message }

// Channel is a configured receiver.
type Channel struct {
	Config v1alpha1.Notification
	// Secrets reads the channel's Secret from Namespace. That happens for each message, so that rotation needs no restart.
	Secrets   client.Reader
	Namespace string
	// Garden creates Events.
	Garden client.Writer

	alertmanager alertmanager
}

type deliver func(context.Context, notify.Message) error

// Check reports what is wrong with the channel's Secret. It sends nothing.
func (c *Channel) Check(ctx context.Context) error {
	_, _, err := c.open(ctx)
	return err
}

// Send delivers the message, or gives up when the context ends. Its error is an *Error.
func (c *Channel) Send(ctx context.Context, message notify.Message) error {
	send, secret, err := c.open(ctx)
	if err == nil {
		err = send(ctx, message)
	}
	return redacted(err, secret)
}

// redacted returns nil, or the error as an *Error without credentials.
func redacted(err error, secret credentials) error {
	if err == nil {
		return nil
	}
	failure := &Error{message: text.Line(secret.redact(err.Error()), maxErrorBytes)}
	if cause, ok := errors.AsType[*Error](err); ok {
		failure.RetryAfter, failure.Rejected, failure.Refused = cause.RetryAfter, cause.Rejected, cause.Refused
		failure.OfOneShoot = cause.OfOneShoot
	}
	return failure
}

func (c *Channel) open(ctx context.Context) (deliver, credentials, error) {
	secret := &corev1.Secret{}
	key := client.ObjectKey{Namespace: c.Namespace, Name: c.Config.SecretName}
	if key.Name != "" {
		if err := c.Secrets.Get(ctx, key, secret); err != nil {
			return nil, nil, fmt.Errorf("reading Secret %q: %w", key, err)
		}
	}
	var send deliver
	var err error
	switch c.Config.Type {
	case v1alpha1.ChannelEvent:
		send = c.event
	case v1alpha1.ChannelWebhook:
		send, err = webhook(secret.Data)
	case v1alpha1.ChannelSlack:
		send, err = chat(secret.Data, slack, slackBlamesMessage)
	case v1alpha1.ChannelTeams:
		send, err = chat(secret.Data, teams, nil)
	case v1alpha1.ChannelDiscord:
		send, err = discord(secret.Data)
	case v1alpha1.ChannelTelegram:
		send, err = telegram(secret.Data)
	case v1alpha1.ChannelSMTP:
		send, err = smtp(secret.Data, *c.Config.SMTP)
	case v1alpha1.ChannelAlertmanager:
		send, err = c.alertmanager.open(secret.Data)
	case v1alpha1.ChannelPagerDuty:
		send, err = pagerDuty(secret.Data)
	default:
		return nil, nil, fmt.Errorf("unknown channel type %q", c.Config.Type)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("in Secret %q: %w", key, err)
	}
	return send, secret.Data, nil
}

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
