package channel_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func mailTo(server v1alpha1.SMTP, s secret) *channel.Channel {
	c := open(v1alpha1.ChannelSMTP, s)
	c.Config.SMTP = &server
	if s == nil {
		c.Config.SecretName = ""
	}
	return c
}

func TestMailShowsTextAsText(t *testing.T) {
	for _, security := range []v1alpha1.SMTPSecurity{v1alpha1.SMTPStartTLS, v1alpha1.SMTPTLS, v1alpha1.SMTPPlainText} {
		t.Run(string(security), func(t *testing.T) {
			g, server := NewWithT(t), notifytest.NewMailServer(t, security)
			message := failure(1, "q\r\nX-Name: 1", hostile)
			message.Changes[0].Shoot.Name = "wéb\r\nBcc: eve@example.com"
			g.Expect(mailTo(server.Config, server.Secret).Send(t.Context(), message)).To(Succeed())

			g.Expect(server.Mails()).To(HaveLen(1))
			mail := server.Mails()[0]
			g.Expect(mail.Recipients).To(ConsistOf("sre@example.com"))
			g.Expect(mail.Header).NotTo(Or(HaveKey("Bcc"), HaveKey("X-Name")))
			g.Expect(mail.Header.Get("Content-Type")).To(Equal("text/plain; charset=UTF-8"))
			g.Expect(mail.Header.Get("Message-ID")).To(Equal("<c0ffee@care.extensions.gardener.cloud>"))
			g.Expect(mail.Subject).To(Equal("Shoot garden-dev/wéb Bcc: eve@example.com: CustomChecksHealthy is False"))
			g.Expect(mail.Body).To(And(ContainSubstring(markup), HaveSuffix("Bcc: eve@example.com . QUIT\n")))
		})
	}
}

func TestAWrongPasswordIsNotRepeated(t *testing.T) {
	g, server := NewWithT(t), notifytest.NewMailServer(t, v1alpha1.SMTPStartTLS)
	server.Secret["password"] = credential
	g.Expect(mailTo(server.Config, server.Secret).Send(t.Context(), plain)).To(MatchError(ContainSubstring("wrong password ***")))
}

func TestMailNeverFallsBackToLessSecurity(t *testing.T) {
	g := NewWithT(t)
	unencrypted := notifytest.NewMailServer(t, v1alpha1.SMTPPlainText)
	unencrypted.Config.Security = v1alpha1.SMTPStartTLS
	g.Expect(mailTo(unencrypted.Config, nil).Send(t.Context(), plain)).To(MatchError(ContainSubstring("STARTTLS")))

	for _, security := range []v1alpha1.SMTPSecurity{v1alpha1.SMTPStartTLS, v1alpha1.SMTPTLS} {
		unknown := notifytest.NewMailServer(t, security)
		delete(unknown.Secret, "ca.crt")
		g.Expect(mailTo(unknown.Config, unknown.Secret).Send(t.Context(), plain)).To(MatchError(ContainSubstring("certificate")))
	}
}

func TestARefusedRecipientDoesNotStopTheOthers(t *testing.T) {
	const known = "sre@example.com"
	for name, tc := range map[string]struct {
		to             []string
		refused, mails int
	}{
		"one is unknown":                {to: []string{notifytest.UnknownRecipient, known}, refused: 1, mails: 1},
		"all are, so the news waits":    {to: []string{notifytest.UnknownRecipient}},
		"one is busy, so it waits, too": {to: []string{notifytest.BusyRecipient, known}},
	} {
		t.Run(name, func(t *testing.T) {
			g, server := NewWithT(t), notifytest.NewMailServer(t, v1alpha1.SMTPPlainText)
			server.Config.To = tc.to
			g.Expect(mailTo(server.Config, nil).Send(t.Context(), plain)).To(And(
				MatchError(ContainSubstring(tc.to[0])), HaveField("Refused", tc.refused), HaveField("Rejected", false)))
			g.Expect(server.Mails()).To(HaveLen(tc.mails))
			for _, mail := range server.Mails() {
				g.Expect(mail.Recipients).To(ConsistOf(known))
			}
		})
	}
}

func TestSecretsAsEditorsSaveThem(t *testing.T) {
	g, server := NewWithT(t), notifytest.NewMailServer(t, v1alpha1.SMTPStartTLS)
	for key, value := range server.Secret {
		server.Secret[key] = "\uFEFF" + value + " \r\n"
	}
	g.Expect(mailTo(server.Config, server.Secret).Send(t.Context(), plain)).To(Succeed())
}
