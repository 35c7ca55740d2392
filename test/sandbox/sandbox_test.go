package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func begin(t *testing.T) (*WithT, *receiver) {
	g := NewWithT(t)
	r, err := startReceiver()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(r.close)
	return g, r
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "my.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func (r *receiver) page(accept string) string {
	request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("Accept", accept)
	r.show(answer, request)
	return answer.Body.String()
}

func (r *receiver) post(path, body string) {
	r.take(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
}

// seed serves a setup's Secrets.
type seed struct {
	client.Reader
	setup
}

func (s seed) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	secret, found := lo.Find(s.secrets, func(secret *corev1.Secret) bool { return secret.Name == key.Name })
	if !found {
		return fmt.Errorf("there is no Secret %s", key.Name)
	}
	into.(*corev1.Secret).Data = lo.MapValues(secret.StringData, func(value, _ string) []byte { return []byte(value) })
	return nil
}

func TestEveryChannelOfTheExampleEndsAtTheReceiver(t *testing.T) {
	for _, path := range []string{"", "../../example/notifications.yaml"} {
		g, r := begin(t)
		s, err := configure(path, carev1alpha1.TargetExtension, r)
		g.Expect(err).NotTo(HaveOccurred())
		decoded, err := config.DecodeOperator([]byte(s.config))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(decoded.Notifications).NotTo(BeEmpty())
		for _, n := range decoded.Notifications {
			if n.Type == carev1alpha1.ChannelEvent {
				continue
			}
			// Checked first, so that a mistake here sends nothing anywhere else.
			if n.SMTP != nil {
				g.Expect(n.SMTP.Host).To(Equal("127.0.0.1"))
			} else {
				g.Expect(s.secrets).To(HaveEach(HaveField("StringData", HaveKeyWithValue("url", HavePrefix(r.url())))))
			}
			g.Expect((&channel.Channel{Config: n, Secrets: seed{setup: s}}).Send(t.Context(), notify.Single(notify.Change{
				ID: "1", Key: "1", Type: notify.ConditionFailed, Time: metav1.Now(), Since: metav1.Now(), To: []string{"owner@example.com"},
				Severity: carev1alpha1.SeverityCritical, Shoot: notify.Shoot{Namespace: "garden-demo", Name: "via-" + n.Name},
				Condition: &notify.Condition{Type: "APIServerAvailable", Status: "False"},
			}))).To(Succeed(), n.Name)
			g.Expect(r.page("")).To(ContainSubstring("garden-demo/via-" + n.Name))
		}
	}
}

func TestTheFileIsLaidOverTheDemosConfiguration(t *testing.T) {
	g, r := begin(t)
	s, err := configure(file(t, "conditions: {target: none, thresholds: {EveryNodeReady: 1h}}"), carev1alpha1.TargetExtension, r)
	g.Expect(err).NotTo(HaveOccurred())
	decoded, err := config.DecodeOperator([]byte(s.config))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(decoded.Conditions).To(And(HaveField("Target", carev1alpha1.TargetNone), HaveField("Thresholds", And(
		HaveKeyWithValue(BeEquivalentTo("EveryNodeReady"), HaveField("Duration", time.Hour)),
		HaveKeyWithValue(BeEquivalentTo("APIServerAvailable"), HaveField("Duration", 5*time.Second))))))
	g.Expect(decoded.Notifications).To(BeEmpty())
}

func TestAMistakeNamesTheFileAndTheField(t *testing.T) {
	path := file(t, "notifications: [{name: a, type: slak, secretName: a}]")
	NewWithT(t).Expect(run(t.Context(), path, carev1alpha1.TargetExtension, false)).To(MatchError(HavePrefix(path + ": notifications[0].type")))
}

func TestTheReceiverShowsTextWithTheNewestInSight(t *testing.T) {
	g, r := begin(t)
	r.post("/chat", `{"text": "first"}`)
	r.post("/chat%1b", `{"text": "second \u001b[2J"}`)
	g.Expect(r.page("*/*")).To(And(MatchRegexp(`(?s)first.*second`), Not(ContainSubstring("\x1b"))))
	g.Expect(r.page("text/html,*/*")).To(MatchRegexp(`(?s)second.*first`))
}

func TestAnAlertIsShownWhenItFiresAndWhenItResolves(t *testing.T) {
	g, r := begin(t)
	for _, ends := range []time.Duration{time.Hour, 2 * time.Hour, -time.Hour, -time.Hour} {
		r.post("/am/api/v2/alerts", fmt.Sprintf(`[{"labels": {"alertname": "A"}, "endsAt": %q}]`, time.Now().Add(ends).Format(time.RFC3339)))
	}
	g.Expect(strings.Count(r.page(""), "alertname: A")).To(Equal(2))
}
