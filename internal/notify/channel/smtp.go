package channel

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/wneessen/go-mail"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const mailBytes = 64 << 10

func smtp(secret credentials, server v1alpha1.SMTP) (deliver, error) {
	config, err := secret.tls()
	if err != nil {
		return nil, err
	}
	config.ServerName = server.Host
	policy := mail.NoTLS
	if server.Security == v1alpha1.SMTPStartTLS {
		policy = mail.TLSMandatory
	}
	options := []mail.Option{mail.WithTLSPolicy(policy), mail.WithTLSConfig(config), mail.WithPort(int(server.Port))}

	// A Secret without an authority can only be meant for logging in.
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
		switch err := client.DialAndSendWithContext(ctx, message); {
		case message.IsDelivered():
			// A failed goodbye must not send the mail again.
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		default:
			refusal, refused := errors.AsType[*mail.SendError](err)
			return &Error{message: err.Error(), Rejected: refused && refusal.Reason == mail.ErrSMTPDataClose && refusal.ErrorCode() >= 500}
		}
	}, nil
}

func compose(m notify.Message, server v1alpha1.SMTP) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.Subject(m.Title())
	message.SetMessageIDWithValue(m.ID + "@" + v1alpha1.GroupName)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, m.Title()+"\n\n"+m.Body(mailBytes)+"\n")
	return message, errors.Join(message.From(server.From), message.To(server.To...))
}
