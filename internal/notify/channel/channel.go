// Package channel delivers one message to one receiver, once. It keeps no state and does not retry. Text from a shoot
// stays text in each service, and no error that leaves this package holds a credential.
//
// The chat services get one HTTP request each, made here: the libraries that cover them all hide Retry-After, and send
// text as markup.
package channel

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The keys of a channel's Secret.
const (
	keyURL        = "url"
	keySigningKey = "signingKey"
	keyToken      = "token"
	keyChatID     = "chatID"
	keyUsername   = "username"
	keyPassword   = "password"
	keyCA         = "ca.crt"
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
	if err == nil {
		return nil
	}
	failure := &Error{message: text.Line(secret.redact(err.Error()), maxErrorBytes)}
	if cause, ok := errors.AsType[*Error](err); ok {
		failure.RetryAfter, failure.Rejected, failure.Refused = cause.RetryAfter, cause.Rejected, cause.Refused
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
		send, err = chat(secret.Data, slack)
	case v1alpha1.ChannelTeams:
		send, err = chat(secret.Data, teams)
	case v1alpha1.ChannelDiscord:
		send, err = discord(secret.Data)
	case v1alpha1.ChannelTelegram:
		send, err = telegram(secret.Data)
	case v1alpha1.ChannelSMTP:
		send, err = smtp(secret.Data, *c.Config.SMTP)
	default:
		return nil, nil, fmt.Errorf("unknown channel type %q", c.Config.Type)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("in Secret %q: %w", key, err)
	}
	return send, secret.Data, nil
}

// credentials are a Secret's data. Errors about them name keys, never values.
type credentials map[string][]byte

// get drops the byte-order mark and the white space that editors and shells put around a value.
func (c credentials) get(key string) string {
	return strings.TrimSpace(strings.TrimPrefix(string(c[key]), "\uFEFF"))
}

func (c credentials) need(keys ...string) error {
	for _, key := range keys {
		if c.get(key) == "" {
			return fmt.Errorf("key %q is missing or empty", key)
		}
	}
	return nil
}

func (c credentials) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(c[keyCA]) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.get(keyCA))) {
			return nil, fmt.Errorf("key %q holds no PEM certificate", keyCA)
		}
	}
	return config, nil
}

// redact takes the credentials out of an error, in the forms in which they are sent: receivers quote what they refuse.
func (c credentials) redact(message string) string {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	secrets := []string{c.get(keyURL), c.get(keySigningKey), c.get(keyToken)}
	if password := c.get(keyPassword); password != "" {
		secrets = append(secrets, password, encode(password), encode("\x00"+c.get(keyUsername)+"\x00"+password))
	}
	_, tokenSecret, _ := strings.Cut(c.get(keyToken), ":")
	secrets = append(secrets, tokenSecret)
	if address, err := url.Parse(c.get(keyURL)); err == nil {
		if password, has := address.User.Password(); has {
			secrets = append(secrets, password, encode(address.User.Username()+":"+password))
		}
		parts := strings.FieldsFunc(address.EscapedPath()+"/"+address.Path+"/"+address.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
		parts = append(parts, slices.Concat(slices.Collect(maps.Values(address.Query()))...)...)
		// A shorter part is a word such as "api", whose removal would garble the message.
		secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < 6 })...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}
