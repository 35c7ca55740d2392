package channel

import (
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
		message, err := compose(m, server)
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
		var refusals []string
		if err == nil {
			refusals, err = transmit(session, message)
			_ = session.Quit() // The mail is delivered. An error here must not cause a retry.
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil && len(refusals) > 0:
			return &Error{message: "the server refused " + strings.Join(refusals, "; "), Refused: len(refusals)}
		}
		return err
	}, nil
}

// transmit sends to the recipients that the server accepts, and returns its permanent refusals of the others. The library's own
// Send gives up on all recipients if one is refused.
func transmit(session *mailsmtp.Client, message *mail.Msg) (refusals []string, err error) {
	from, fromErr := message.GetSender(false)
	recipients, toErr := message.GetRecipients()
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	if err := session.Mail(from); err != nil {
		return nil, fmt.Errorf("sender %s: %w", from, err)
	}
	for _, to := range recipients {
		if err := session.Rcpt(to); permanent(err) {
			refusals = append(refusals, fmt.Sprintf("%s: %v", to, err))
		} else if err != nil {
			return nil, fmt.Errorf("recipient %s: %w", to, err)
		}
	}
	if len(refusals) == len(recipients) {
		return nil, fmt.Errorf("the server refused every recipient: %s", strings.Join(refusals, "; "))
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

func compose(m notify.Message, server v1alpha1.SMTP) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.Subject(m.Title())
	message.SetMessageIDWithValue(m.ID + "@" + v1alpha1.GroupName)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, m.Title()+"\n\n"+m.Body(mailBytes)+"\n")
	return message, errors.Join(message.From(server.From), message.To(server.To...))
}
