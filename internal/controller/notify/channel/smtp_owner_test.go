package channel_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const owner = "dev+web@example.com"

func toOwners(t *testing.T) (*notifytest.MailServer, *channel.Channel) {
	server := notifytest.NewMailServer(t, v1alpha1.SMTPStartTLS)
	server.Config.To, server.Config.ToOwner = nil, true
	return server, mailTo(server.Config, server.Secret)
}

func addressedTo(to ...string) notify.Message {
	message := failure(1, "orders", hostile)
	change := &message.Changes[0]
	change.To, change.Shoot.Seed, change.Runbook = to, "private", "https://private.example"
	change.Condition.Findings[0].Origin = v1alpha1.OriginOwner
	return message
}

func TestEachOwnerGetsTheirOwnMail(t *testing.T) {
	g := NewWithT(t)
	server, c := toOwners(t)
	g.Expect(c.Send(t.Context(), addressedTo(owner, " "+strings.ToUpper(owner)))).To(Succeed())
	g.Expect(c.Send(t.Context(), addressedTo())).To(Succeed())
	g.Expect(c.Send(t.Context(), addressedTo("other@example.org"))).To(Succeed())

	g.Expect(server.Mails()).To(HaveExactElements(HaveField("Recipients", ConsistOf(owner)), HaveField("Recipients", ConsistOf("other@example.org"))))
	mail := server.Mails()[1]
	g.Expect(mail.Header.Get("To")).To(Equal("<other@example.org>"))
	g.Expect(mail.Header).NotTo(HaveKey("Bcc"))
	g.Expect(mail.Body).To(And(
		ContainSubstring("\nWhose to mend: the shoot's owner.\nWhat to do: "), ContainSubstring(markup),
		ContainSubstring("\nshootcare describe web -n garden-dev\n"), ContainSubstring("emailReceivers"),
		Not(ContainSubstring("private")), Not(ContainSubstring("shoot--dev--web"))))
}

func TestWhatIsNoPlainAddressIsLeftOut(t *testing.T) {
	for _, typed := range []string{
		"a\r\nBcc: b@example.com", "a> NOTIFY=NEVER <b@example.com", "a, b@example.com", "a b@example.com", `"a b"@example.com`,
		"(a)b@example.com", "team: a@example.com", "Ann <a@example.com>", "a..b@example.com", "ännchen@example.com", "a@[127.0.0.1]",
		"a\x00@example.com", strings.Repeat("a", 5000) + "@example.com", "",
	} {
		g := NewWithT(t)
		server, c := toOwners(t)
		g.Expect(c.Send(t.Context(), addressedTo(typed, owner))).To(HaveField("Refused", 1), typed)
		g.Expect(server.Mails()).To(HaveExactElements(HaveField("Recipients", ConsistOf(owner))), typed)
		g.Expect(server.Mails()[0].Header.Get("To")).To(Equal("<" + owner + ">"))
	}
}

func TestAFailureOfAnOwnersAddressesIsTheirShootsAlone(t *testing.T) {
	const unknown, busy, malformed = notifytest.UnknownRecipient, notifytest.BusyRecipient, "a b@example.com"
	for name, tc := range map[string]struct {
		to                   []string
		refused              int
		rejected, ofOneShoot bool
	}{
		"the others get it at once":    {to: []string{unknown, busy, malformed, owner}, refused: 3},
		"one that is busy is retried":  {to: []string{unknown, busy}, ofOneShoot: true},
		"unknown ones are not":         {to: []string{unknown}, rejected: true, ofOneShoot: true},
		"nor are those that are wrong": {to: []string{malformed}, rejected: true, ofOneShoot: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			server, c := toOwners(t)
			g.Expect(c.Send(t.Context(), addressedTo(tc.to...))).To(And(MatchError(ContainSubstring(tc.to[0])),
				HaveField("Refused", tc.refused), HaveField("Rejected", tc.rejected), HaveField("OfOneShoot", tc.ofOneShoot)))
			g.Expect(server.Mails()).To(HaveLen(min(tc.refused, 1)))
		})
	}
}

func TestAFailedLoginIsNoOwnersFailure(t *testing.T) {
	server, c := toOwners(t)
	server.Secret["password"] = credential
	NewWithT(t).Expect(c.Send(t.Context(), addressedTo(owner))).To(And(HaveField("OfOneShoot", false), HaveField("Rejected", false)))
}
