package notify_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	notifycontroller "github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	credential = "s3cr3t-Zq8x"
	signingKey = "c2lnbmluZy1rZXktZm9yLXRlc3Rz"

	ofChecks       = "conditions: [CustomChecksHealthy]"
	failed         = "Shoot garden-demo/web: CheckFailed orders (CustomChecksHealthy is False)"
	failedForOwner = "Shoot garden-demo/web: CustomChecksHealthy is False"
	recovered      = "Shoot garden-demo/web: CustomChecksHealthy has recovered"
)

func (g *test) createSecret(name string, data map[string]string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: landscape.OperatorNamespace, Name: name}, StringData: data}
	g.Expect(land.Seed.Client.Create(g.ctx, secret)).To(Succeed())
}

// A hook is a webhook channel with its receiver and its Secret.
type hook struct {
	*notifytest.Receiver
	name string
}

func (g *test) newHook(name string) hook {
	h := hook{notifytest.NewReceiver(g.t), name}
	g.createSecret(name, map[string]string{"url": h.URL + "/" + credential, "signingKey": signingKey})
	return h
}

func webhook(name, filters string) string {
	return fmt.Sprintf("{name: %s, type: webhook, secretName: %[1]s, %s}", name, filters)
}

func notifications(channels ...string) string {
	return "notifications: [" + strings.Join(channels, ", ") + "]"
}

// titles returns those of the accepted messages, or an error if one is not signed.
func (h hook) titles() (titles []string, err error) {
	verifier, err := standardwebhooks.NewWebhook(signingKey)
	if err != nil {
		return nil, err
	}
	for _, request := range h.Accepted() {
		var body channel.WebhookBody
		if err := verifier.Verify(request.Body, request.Header); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(request.Body, &body); err != nil {
			return nil, err
		}
		titles = append(titles, body.Title)
	}
	return titles, nil
}

func (g *test) ledger() (*notify.Ledger, error) {
	configMap := &corev1.ConfigMap{}
	if err := land.Seed.Client.Get(g.ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: notifycontroller.ConfigMapName}, configMap); err != nil {
		return nil, err
	}
	return notify.DecodeLedger([]byte(configMap.Data["ledger.json"]))
}

func (g *test) metrics() (string, error) {
	response, err := http.Get("http://" + g.operator.MetricsAddress + "/metrics")
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// startHealthy starts an operator with the channels once the shoot is healthy, so that they hear of nothing earlier.
func (g *test) startHealthy(channels ...string) {
	g.apply("Queue", "")
	g.setChecks(queueCheck)
	if state, err := g.onShoot(); err != nil || !strings.HasPrefix(state, "True ") {
		g.startOperator("")
		g.Eventually(g.onShoot).Should(HavePrefix("True "))
		g.operator.Kill()
	}
	g.startOperator(notifications(channels...))
}

func (g *test) expectNoCredentials() {
	health, err := shoot.Health(g.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	inGarden, err := shoot.Get(g.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	ledger, err := g.ledger()
	g.Expect(err).NotTo(HaveOccurred())
	var gardenEvents, seedEvents corev1.EventList
	g.Expect(land.Garden.Client.List(g.ctx, &gardenEvents)).To(Succeed())
	g.Expect(land.Seed.Client.List(g.ctx, &seedEvents)).To(Succeed())
	everything, err := json.Marshal([]any{health, inGarden, ledger, gardenEvents, seedEvents, g.operator.Log()})
	g.Expect(err).NotTo(HaveOccurred())
	for _, secret := range []string{credential, signingKey, notifytest.MailPassword} {
		g.Expect(strings.Contains(string(everything), secret)).To(BeFalse(), secret)
	}
}

func TestEachChangeIsToldOnce(t *testing.T) {
	g := begin(t)
	hook, other, mail := g.newHook("hook"), g.newHook("other"), notifytest.NewMailServer(t, "startTLS")
	g.createSecret("mail", mail.Secret)
	server, err := json.Marshal(mail.Config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(shoot.Update(g.ctx, func(s *gardencorev1beta1.Shoot) { metav1.SetMetaDataLabel(&s.ObjectMeta, "tier", "gold") })).To(Succeed())
	g.startHealthy(
		webhook("hook", ofChecks+", shootSelector: {matchLabels: {tier: gold}}"),
		webhook("other", "shootSelector: {matchLabels: {tier: silver}}"),
		fmt.Sprintf("{name: mail, type: smtp, secretName: mail, smtp: %s, %s}", server, ofChecks),
		"{name: events, type: event, "+ofChecks+"}")

	// Messages arrive in order, so one too many would show in the next comparison at the latest.
	expectTold := func(titles ...string) {
		t.Helper()
		g.Eventually(hook.titles).Should(Equal(titles))
		g.Eventually(func() (subjects []string) {
			for _, m := range mail.Mails() {
				subjects = append(subjects, m.Subject)
			}
			return subjects
		}).Should(Equal(titles))
		g.Eventually(func() (told []string, err error) {
			events := &corev1.EventList{}
			err = land.Garden.Client.List(g.ctx, events, client.InNamespace(landscape.ProjectNamespace))
			for _, event := range events.Items {
				if strings.HasPrefix(event.Reason, "Condition") && event.InvolvedObject.Name == shoot.Name {
					told = append(told, strings.Split(event.Message, ";")[0])
				}
			}
			return told, err
		}).Should(ConsistOf(lo.Replace(titles, failed, failedForOwner, -1)))
		g.Eventually(g.ledger).Should(HaveField("Outbox", BeEmpty()))
	}

	g.apply("Queue", "900 messages wait")
	g.Eventually(g.onShoot).Should(Equal(`False CheckFailed: Check "queues" failed for Queue "default/orders": 900 messages wait`))
	expectTold(failed)
	g.Expect(mail.Mails()[0].Body).To(ContainSubstring(`Queue "default/orders": 900 messages wait`))
	g.Expect(hook.Accepted()[0].Body).To(ContainSubstring(`"kind":"Queue","namespace":"default","name":"orders"`))

	g.apply("Queue", "950 messages wait")
	g.Eventually(g.onShoot).Should(HaveSuffix("950 messages wait"))
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	g.apply("Queue", "990 messages wait")
	g.Eventually(g.onShoot).Should(HaveSuffix("990 messages wait"))

	g.apply("Queue", "")
	expectTold(failed, recovered)

	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	g.apply("Queue", "again")
	expectTold(failed, recovered, failed)
	g.apply("Queue", "")
	expectTold(failed, recovered, failed, recovered)
	g.Expect(other.Accepted()).To(BeEmpty())
	g.expectNoCredentials()
}

func TestABrokenReceiverDelaysNothingAndGetsTheNewsLater(t *testing.T) {
	g := begin(t)
	healthy, channels := g.newHook("healthy"), []string{webhook("healthy", ofChecks), webhook("late", ofChecks)}
	back := make(chan struct{})
	broken := map[string]hook{}
	for name, fault := range map[string]http.HandlerFunc{
		"hangs": func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-back:
			case <-r.Context().Done():
			}
			notifytest.Drop(w, r)
		},
		"throttles": notifytest.Answer(http.StatusTooManyRequests, "3", ""),
		"fails":     notifytest.Answer(http.StatusInternalServerError, "", "cannot serve /"+credential),
		"down":      notifytest.Drop,
	} {
		broken[name] = g.newHook(name)
		broken[name].Fail(fault)
		channels = append(channels, webhook(name, ofChecks))
	}
	g.startHealthy(channels...)

	g.apply("Queue", "stuck")
	g.Eventually(healthy.titles).Should(Equal([]string{failed}))
	g.apply("Queue", "")
	g.Eventually(healthy.titles).Should(Equal([]string{failed, recovered}))
	g.Eventually(g.onShoot).Should(HavePrefix("True "))

	const missing = `reading Secret "` + landscape.OperatorNamespace + `/late": secrets "late" not found`
	g.Eventually(g.ledger).Should(HaveField("Errors", And(HaveKeyWithValue("late", missing), HaveKeyWithValue("fails", ContainSubstring("500")))))
	g.Expect(g.operator.Log()).To(ContainSubstring(strings.ReplaceAll(missing, `"`, `\"`)))
	g.Eventually(g.metrics).Should(And(
		ContainSubstring(`shootcare_notifications_pending{channel="fails"} 2`),
		ContainSubstring(`shootcare_notification_deliveries_total{channel="healthy",outcome="failed"} 0`),
		ContainSubstring(`shootcare_notification_deliveries_total{channel="healthy",outcome="delivered"} 2`)))
	g.Eventually(func() int { return len(broken["throttles"].Refused()) }).Should(BeNumerically(">=", 2))
	attempts := broken["throttles"].Refused()
	g.Expect(attempts[1].Time.Sub(attempts[0].Time)).To(BeNumerically(">=", 3*time.Second), "Retry-After")
	g.expectNoCredentials()

	// Two come back while this operator runs. The others are left to the next one.
	broken["hangs"].Fail(nil)
	broken["throttles"].Fail(nil)
	close(back)
	g.Eventually(g.ledger).Should(HaveField("Outbox", And(HaveLen(2), HaveEach(HaveField("Pending", ConsistOf("fails", "down", "late"))))))
	g.operator.Kill()
	broken["fails"].Fail(nil)
	broken["down"].Fail(nil)
	broken["late"] = g.newHook("late")
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())

	g.Eventually(g.ledger).Should(And(HaveField("Outbox", BeEmpty()), HaveField("Errors", BeEmpty())))
	broken["healthy"] = healthy
	for name, h := range broken {
		g.Expect(h.titles()).To(Equal([]string{failed, recovered}), name)
	}
}

func TestAnUnknownTypeIsLoggedAndDoesNotStopTheStart(t *testing.T) {
	g := begin(t)
	g.startOperator(notifications("{name: a, type: pager}"))
	g.Expect(g.operator.Log()).To(MatchRegexp(`notifications\[0\]\.type: Unsupported value: \\?"pager`))
}

func TestARepairIsToldAndTheStateGoesWithTheExtension(t *testing.T) {
	g := begin(t)
	hook := g.newHook("repairs")
	g.configure(`remediation:
  policies:
  - name: quick
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    healthyDelay: 1s
    stormCooldown: 0s
    steps: [{restartServices: {}}]`)
	g.startOperator(notifications(webhook("repairs", "conditions: [NodeRemediationHealthy]")))
	g.Expect(shoot.Nodes.SetFault(g.ctx, "general-1", fleet.Stuck)).To(Succeed())
	g.Eventually(hook.titles).Should(Equal([]string{
		"Shoot garden-demo/web: repair of node general-1 has started",
		"Shoot garden-demo/web: repair of node general-1 has ended (Succeeded)",
	}))

	g.Expect(shoot.DeleteExtension(g.ctx)).To(Succeed())
	g.Eventually(func() error {
		_, err := g.ledger()
		return err
	}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	g.Eventually(func() error { return shoot.CreateExtension(g.ctx) }).Should(Succeed())
}
