package notifytest

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"k8s.io/client-go/util/cert"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The login that a MailServer with encryption asks for.
const (
	MailUsername = "care"
	MailPassword = "mail-password-5f1c"
)

// The recipients that a MailServer refuses: one permanently, and one temporarily.
const (
	UnknownRecipient = "gone@example.com"
	BusyRecipient    = "busy@example.com"
)

// Mail is a mail that a MailServer got.
type Mail struct {
	Time          time.Time
	Recipients    []string
	Header        mail.Header
	Subject, Body string
}

// MailServer is an SMTP server that keeps what it gets.
type MailServer struct {
	// Config points at the server, and Secret has the login and the authority that go with it.
	Config v1alpha1.SMTP
	Secret map[string]string
	// Close stops the server.
	Close func()

	mutex sync.Mutex
	mails []Mail
}

// NewMailServer starts a MailServer that runs until the test ends.
func NewMailServer(t testing.TB, security v1alpha1.SMTPSecurity) *MailServer {
	t.Helper()
	m, err := StartMailServer(security)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

// StartMailServer starts a MailServer. With encryption, it also asks for a login.
func StartMailServer(security v1alpha1.SMTPSecurity) (*MailServer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &MailServer{Config: v1alpha1.SMTP{
		Host: "127.0.0.1", Port: int32(listener.Addr().(*net.TCPAddr).Port), Security: security,
		From: "Shoot care <care@example.com>", To: []string{"sre@example.com"},
	}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &session{server: m, admitted: security == v1alpha1.SMTPPlainText}, nil
	}))
	server.ErrorLog = log.New(io.Discard, "", 0)
	if security != v1alpha1.SMTPPlainText {
		chain, key, err := cert.GenerateSelfSignedCertKey(m.Config.Host, nil, nil)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		pair, err := tls.X509KeyPair(chain, key)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}}
		m.Secret = map[string]string{"username": MailUsername, "password": MailPassword, "ca.crt": string(chain)}
	}
	if security == v1alpha1.SMTPTLS {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	m.Close = func() { _, _ = server.Close(), listener.Close() }
	return m, nil
}

// Mails returns the mails that were accepted.
func (m *MailServer) Mails() []Mail {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Clone(m.mails)
}

type session struct {
	server     *MailServer
	admitted   bool
	recipients []string
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, username, password string) error {
		if s.admitted = username == MailUsername && password == MailPassword; !s.admitted {
			// Quoting the password lets tests see that the sender does not pass it on.
			return fmt.Errorf("wrong password %s", password)
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.admitted {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	switch to {
	case UnknownRecipient:
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	case BusyRecipient:
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	}
	s.recipients = append(s.recipients, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	if err != nil {
		return err
	}
	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()
	s.server.mails = append(s.server.mails, Mail{
		Time: time.Now(), Recipients: s.recipients, Header: message.Header, Subject: subject,
		Body: strings.ReplaceAll(string(body), "\r\n", "\n"),
	})
	return nil
}

func (s *session) Reset() { s.recipients = nil }

func (s *session) Logout() error { return nil }
