package channel_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const (
	credential = "s3cr3t-Zq8x"
	signingKey = "whsec_c2lnbmluZy1rZXktZm9yLXRlc3Rz"
	markup     = "<!channel> @everyone @bob /start *bold* [click](https://example.com) <b>&amp;</b> :fire: 🔥"
	hostile    = markup + " ``` {{{DATE(2026-01-01T00:00:00Z)}}\r\nBcc: eve@example.com\r\n\r\n.\r\nQUIT"
)

var httpTypes = []v1alpha1.ChannelType{
	v1alpha1.ChannelWebhook, v1alpha1.ChannelSlack, v1alpha1.ChannelTeams, v1alpha1.ChannelDiscord, v1alpha1.ChannelTelegram,
	v1alpha1.ChannelAlertmanager, v1alpha1.ChannelPagerDuty,
}

// secret stands in for the seed. Nil is a Secret that does not exist.
type secret map[string]string

func (s secret) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if s == nil {
		return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
	}
	data := map[string][]byte{}
	for key, value := range s {
		data[key] = []byte(value)
	}
	into.(*corev1.Secret).Data = data
	return nil
}

func (secret) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.New("a channel may not list Secrets")
}

func open(channelType v1alpha1.ChannelType, s secret) *channel.Channel {
	return &channel.Channel{Config: v1alpha1.Notification{Name: "ops", Type: channelType, SecretName: "ops"}, Secrets: s, Namespace: "care"}
}

// at returns a channel with a credential in its address, as each service has it.
func at(channelType v1alpha1.ChannelType, server string) *channel.Channel {
	if channelType == v1alpha1.ChannelTelegram {
		return open(channelType, secret{"url": server, "token": "123:" + credential + "\n", "chatID": "-1001"})
	}
	return open(channelType, secret{
		"url": server + "/hooks/" + credential + "?sig=" + credential + "%2F\n", "signingKey": signingKey, "routingKey": notifytest.RoutingKey,
	})
}

func failure(objects int, name, message string) notify.Message {
	condition := &notify.Condition{Type: v1alpha1.CustomChecksHealthy, Status: "False", Reason: "CheckFailed"}
	for range objects {
		condition.Findings = append(condition.Findings, v1alpha1.Finding{
			Condition: condition.Type, Status: "False", Reason: "CheckFailed", Kind: "Queue", Namespace: "web", Name: name, Message: message,
		})
	}
	return notify.Single(notify.Change{
		ID: "c0ffee", Type: notify.ConditionFailed, Time: metav1.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), Condition: condition,
		Shoot: notify.Shoot{Namespace: "garden-dev", Name: "web", ControlPlaneNamespace: "shoot--dev--web"},
	})
}

var plain = failure(1, "orders", "900 wait")

func TestTheWebhookIsSignedAndHasTheDocumentedBody(t *testing.T) {
	g, receiver := NewWithT(t), notifytest.NewReceiver(t)
	g.Expect(at(v1alpha1.ChannelWebhook, receiver.URL).Send(t.Context(), plain)).To(Succeed())
	request := receiver.Accepted()[0]

	g.Expect(request.Body).To(MatchJSON(`{
		"apiVersion": "care.extensions.gardener.cloud/v1alpha1", "id": "c0ffee",
		"title": "Shoot garden-dev/web: CustomChecksHealthy is False",
		"text": "Time: 2026-03-02T12:00:00Z\nReason: CheckFailed\n- Queue web/orders: 900 wait",
		"changes": [{
			"id": "c0ffee", "type": "ConditionFailed", "time": "2026-03-02T12:00:00Z",
			"shoot": {"namespace": "garden-dev", "name": "web", "controlPlaneNamespace": "shoot--dev--web"},
			"condition": {"type": "CustomChecksHealthy", "status": "False", "reason": "CheckFailed", "findings": [{
				"condition": "CustomChecksHealthy", "status": "False", "reason": "CheckFailed",
				"kind": "Queue", "namespace": "web", "name": "orders", "message": "900 wait"}]}}]}`))
	verifier, err := standardwebhooks.NewWebhook(signingKey)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(request.Header.Get("Webhook-Id")).To(Equal("c0ffee"))
	g.Expect(verifier.Verify(request.Body, request.Header)).To(Succeed())
	g.Expect(verifier.Verify(append(request.Body, ' '), request.Header)).NotTo(Succeed())
}

func TestAFailureIsReportedWithoutTheCredential(t *testing.T) {
	quote := func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprint("no ", r.RequestURI, r.URL.Query()), http.StatusNotFound)
	}
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		fault    http.HandlerFunc
		says     string
		wait     time.Duration
		rejected bool
	}{
		"500":                   {fault: notifytest.Answer(500, "", "oops"), says: "500 Internal Server Error: oops"},
		"413":                   {fault: notifytest.Answer(413, "", "too much"), says: "too much", rejected: true},
		"429 with seconds":      {fault: notifytest.Answer(429, "30", ""), says: "429", wait: 30 * time.Second},
		"503 with a date":       {fault: notifytest.Answer(503, inAnHour, ""), says: "503", wait: time.Hour},
		"429 for ever":          {fault: notifytest.Answer(429, "1e300", ""), says: "429", wait: time.Hour},
		"429 with nonsense":     {fault: notifytest.Answer(429, "NaN", ""), says: "429"},
		"429 in Discord's way":  {fault: notifytest.Answer(429, "", `{"retry_after": 64.5, "global": false}`), says: "429", wait: 64500 * time.Millisecond},
		"429 in Telegram's way": {fault: notifytest.Answer(429, "", `{"ok": false, "parameters": {"retry_after": 35}}`), says: "429", wait: 35 * time.Second},
		"the address, quoted":   {fault: quote, says: "404 Not Found: no /"},
		"a dropped connection":  {fault: notifytest.Drop, says: "EOF"},
		"a redirect":            {fault: http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, says: "302"},
	} {
		for _, channelType := range httpTypes {
			t.Run(name+"/"+string(channelType), func(t *testing.T) {
				g, receiver := NewWithT(t), notifytest.NewReceiver(t)
				receiver.Fail(c.fault)
				err, failed := errors.AsType[*channel.Error](at(channelType, receiver.URL).Send(t.Context(), plain))
				g.Expect(failed).To(BeTrue())
				g.Expect(err.Error()).To(And(ContainSubstring(c.says), Not(ContainSubstring(credential))))
				g.Expect(err.RetryAfter).To(BeNumerically("~", c.wait, c.wait/10))
				g.Expect(err.Rejected).To(Equal(c.rejected))
				g.Expect(receiver.Refused()).To(HaveLen(1))
			})
		}
	}
}

func TestOnlyA400AboutTheMessageRejectsIt(t *testing.T) {
	for _, c := range []struct {
		channel  v1alpha1.ChannelType
		answer   string
		rejected bool
	}{
		{v1alpha1.ChannelTelegram, `{"description":"Bad Request: chat not found"}`, false},
		{v1alpha1.ChannelTelegram, `{"description":"Bad Request: group chat was upgraded to a supergroup chat","parameters":{"migrate_to_chat_id":-1002}}`, false},
		{v1alpha1.ChannelTelegram, `{"description":"Bad Request: not enough rights to send text messages to the chat"}`, false},
		{v1alpha1.ChannelTelegram, `{"description":"Bad Request: message is too long"}`, true},
		{v1alpha1.ChannelTelegram, `{"description":"Bad Request: can't parse entities"}`, true},
		{v1alpha1.ChannelSlack, "user_not_found", false},
		{v1alpha1.ChannelSlack, "invalid_payload", true},
		{v1alpha1.ChannelDiscord, `{"message": "Webhooks posted to forum channels must have a thread_name or thread_id", "code": 220001}`, false},
		{v1alpha1.ChannelDiscord, `{"message": "Invalid Form Body", "code": 50035}`, true},
		{v1alpha1.ChannelAlertmanager, "Client sent an HTTP request to an HTTPS server.", false},
		{v1alpha1.ChannelAlertmanager, "start time must be before end time", true},
		{v1alpha1.ChannelPagerDuty, `{"message":"Event object is invalid","errors":["Length of 'routing_key' is incorrect"]}`, false},
		{v1alpha1.ChannelTeams, "bad", true},
		{v1alpha1.ChannelWebhook, "bad", true},
	} {
		receiver := notifytest.NewReceiver(t)
		receiver.Fail(notifytest.Answer(400, "", c.answer))
		NewWithT(t).Expect(at(c.channel, receiver.URL).Send(t.Context(), plain)).To(HaveField("Rejected", c.rejected), "%s: %s", c.channel, c.answer)
	}
}

func TestAReceiverThatHangsOrIsDownIsAnError(t *testing.T) {
	g := NewWithT(t)
	// A listener that never accepts is a server that hangs, in any protocol.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	channels := []*channel.Channel{mailTo(v1alpha1.SMTP{
		Host: "127.0.0.1", Port: int32(listener.Addr().(*net.TCPAddr).Port), From: "a@example.com", To: []string{"b@example.com"},
	}, nil)}
	for _, channelType := range httpTypes {
		channels = append(channels, at(channelType, "http://"+listener.Addr().String()))
	}

	for _, c := range channels {
		ctx, cancel := context.WithTimeoutCause(t.Context(), 100*time.Millisecond, errors.New("too slow"))
		g.Expect(c.Send(ctx, plain)).To(MatchError(MatchRegexp("^too slow$|^dial .*timeout$")), "%s", c.Config.Type)
		cancel()
	}
	g.Expect(listener.Close()).To(Succeed())
	for _, c := range channels {
		g.Expect(c.Send(t.Context(), plain)).To(MatchError(And(ContainSubstring("connection refused"), Not(ContainSubstring(credential)))))
	}
}

func TestAPrivateAuthorityIsTrustedOnlyIfNamed(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	g.Expect(open(v1alpha1.ChannelSlack, secret{"url": server.URL}).Send(t.Context(), plain)).To(MatchError(ContainSubstring("certificate")))
	g.Expect(open(v1alpha1.ChannelSlack, secret{"url": server.URL, "ca.crt": string(authority)}).Send(t.Context(), plain)).To(Succeed())
}

func TestABadSecretIsNamedAndItsValuesAreNot(t *testing.T) {
	const address = "http://127.0.0.1/" + credential
	for want, c := range map[string]*channel.Channel{
		`reading Secret "care/ops": secrets "ops" not found`:  open(v1alpha1.ChannelSlack, nil),
		`unknown channel type "pager"`:                        open("pager", secret{}),
		`in Secret "care/ops": key "url" is missing or empty`: open(v1alpha1.ChannelDiscord, secret{"address": address}),
		`key "url" must hold an address`:                      open(v1alpha1.ChannelTeams, secret{"url": "teams://" + credential}),
		`starts with https://`:                                open(v1alpha1.ChannelSlack, secret{"url": "http://" + credential + ":%"}),
		`key "signingKey" is missing`:                         open(v1alpha1.ChannelWebhook, secret{"url": address}),
		`key "signingKey" must hold base64`:                   open(v1alpha1.ChannelWebhook, secret{"url": address, "signingKey": credential}),
		`key "chatID" is missing`:                             open(v1alpha1.ChannelTelegram, secret{"token": "1:" + credential}),
		`key "token" must hold a bot's token`:                 open(v1alpha1.ChannelTelegram, secret{"token": credential, "chatID": "1"}),
		`key "ca.crt" holds no PEM certificate`:               open(v1alpha1.ChannelSlack, secret{"url": address, "ca.crt": credential}),
		`key "routingKey" is missing`:                         open(v1alpha1.ChannelPagerDuty, secret{"token": credential}),
		`not a key of the REST API`:                           open(v1alpha1.ChannelPagerDuty, secret{"routingKey": credential}),
		`key "url" is missing`:                                open(v1alpha1.ChannelAlertmanager, secret{"url": ","}),
		`key "url" must hold`:                                 open(v1alpha1.ChannelAlertmanager, secret{"url": address + " " + credential}),
		`give either key "token"`:                             open(v1alpha1.ChannelAlertmanager, secret{"url": address, "token": credential, "username": "u"}),
		`key "password" is missing`:                           open(v1alpha1.ChannelAlertmanager, secret{"url": address, "username": "u"}),
		`key "token" must hold one line`:                      open(v1alpha1.ChannelAlertmanager, secret{"url": address, "token": credential + "\nx"}),
		`key "username" is missing`:                           mailTo(v1alpha1.SMTP{}, secret{"user": "u", "pass": credential}),
		`key "password" is not sent with smtp.security none`:  mailTo(v1alpha1.SMTP{Security: "none"}, secret{"username": "u", "password": credential}),
	} {
		NewWithT(t).Expect(c.Check(t.Context())).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring(credential)))))
	}
}

func strictly[T any](body []byte) (into T, err error) {
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&into)
	return into, err
}
