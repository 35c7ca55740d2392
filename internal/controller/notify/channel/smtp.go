package channel

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strings"

	"github.com/samber/lo"
	"github.com/wneessen/go-mail"
	mailsmtp "github.com/wneessen/go-mail/smtp"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const mailBytes = 64 << 10

// letter is one mail.
type letter struct {
	subject, body string
	to            []string
	toOwner       bool
	// malformed says which of an owner's addresses are left out.
	malformed []string
}

func smtp(secret credentials, server v1alpha1.SMTP) (deliver, error) {
	config, err := secret.tls()
	if err != nil {
		return nil, err
	}
	config.ServerName = server.Host
	policy := lo.Ternary(server.Security == v1alpha1.SMTPStartTLS, mail.TLSMandatory, mail.NoTLS)
	options := []mail.Option{mail.WithTLSPolicy(policy), mail.WithTLSConfig(config), mail.WithPort(int(server.Port))}

	// Log in if the Secret has a user name or a password. A Secret without a CA certificate has no other purpose, so it must have
	// both.
	if secret != nil && config.RootCAs == nil || secret.get(keyUsername)+secret.get(keyPassword) != "" {
		if err := secret.need(keyUsername, keyPassword); err != nil {
			return nil, err
		}
		if server.Security == v1alpha1.SMTPPlainText {
			return nil, fmt.Errorf("key %q is not sent with smtp.security none", keyPassword)
		}
		options = append(options,
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthCramMD5),
			mail.WithUsername(secret.get(keyUsername)), mail.WithPassword(secret.get(keyPassword)))
	}

	return func(ctx context.Context, m notify.Message) error {
		l := letter{subject: m.Title(), body: m.Body(mailBytes), to: server.To}
		if server.ToOwner {
			l = ownersLetter(m.Changes[0])
		}
		if len(l.to)+len(l.malformed) == 0 {
			return nil
		} else if len(l.to) == 0 {
			return l.blame(&Error{message: "no recipient is left: " + strings.Join(l.malformed, "; "), Rejected: true})
		}
		message, err := l.compose(m.ID, server.From)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// The library heeds a context only while it dials, and leaves the connection open after a failed handshake.
		dial := mail.WithDialContextFunc(func(_ context.Context, network, address string) (net.Conn, error) {
			connection, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { _ = connection.Close() })
			if server.Security == v1alpha1.SMTPTLS {
				return tls.Client(connection, config), nil
			}
			return connection, nil
		})
		client, err := mail.NewClient(server.Host, append([]mail.Option{dial}, options...)...)
		if err != nil {
			return err
		}
		session, err := client.DialToSMTPClientWithContext(ctx)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		defer func() { _ = session.Quit() }() // An error here must not cause a retry.
		if err := introduce(session, message); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		refusals, err := l.transmit(session, message)
		if err != nil {
			return l.blame(cmp.Or(context.Cause(ctx), err))
		}
		if refusals = append(refusals, l.malformed...); len(refusals) > 0 {
			return &Error{message: "not sent to " + strings.Join(refusals, "; "), Refused: len(refusals)}
		}
		return nil
	}, nil
}

func introduce(session *mailsmtp.Client, message *mail.Msg) error {
	from, err := message.GetSender(false)
	if err != nil {
		return err
	}
	if err := session.Mail(from); err != nil {
		return fmt.Errorf("sender %s: %w", from, err)
	}
	return nil
}

// transmit sends to the recipients that the server accepts, and returns its refusals of the others. The library's own Send gives
// up on all recipients if one is refused.
//
// The operator's mail waits for a recipient that is refused for now. An owner's does only if nobody else would get it, because a
// relay refuses a mistyped domain in that way for ever.
func (l letter) transmit(session *mailsmtp.Client, message *mail.Msg) (refusals []string, err error) {
	recipients, err := message.GetRecipients()
	if err != nil {
		return nil, err
	}
	final := true
	for _, to := range recipients {
		err := session.Rcpt(to)
		if _, answered := errors.AsType[*textproto.Error](err); permanent(err) || answered && l.toOwner {
			refusals, final = append(refusals, fmt.Sprintf("%s: %v", to, err)), final && permanent(err)
		} else if err != nil {
			return nil, fmt.Errorf("recipient %s: %w", to, err)
		}
	}
	if len(refusals) == len(recipients) {
		return nil, &Error{message: "the server refused every recipient: " + strings.Join(refusals, "; "), Rejected: final && l.toOwner}
	}
	body, err := session.Data()
	if err != nil {
		return nil, err
	}
	if _, err := message.WriteTo(body); err != nil {
		return nil, err
	}
	if err := body.Close(); err != nil {
		return nil, &Error{message: "the server did not take the mail: " + err.Error(), Rejected: permanent(err)}
	}
	return refusals, nil
}

func permanent(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code >= 500
}

func (l letter) compose(id, from string) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.Subject(l.subject)
	message.SetMessageIDWithValue(id + "@" + v1alpha1.GroupName)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, l.subject+"\n\n"+l.body+"\n")
	return message, errors.Join(message.From(from), message.To(l.to...))
}
