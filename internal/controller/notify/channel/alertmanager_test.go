package channel_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const runbook = "https://example.com/runbook#outofmemory"

var began = metav1.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func outage(shoot string, changeType notify.ChangeType) notify.Change {
	return notify.Change{
		ID: string(changeType), Type: changeType, Key: "key-" + shoot, Since: began, Time: metav1.NewTime(began.Add(time.Minute)),
		Severity: v1alpha1.SeverityCritical, Runbook: runbook,
		Shoot:     notify.Shoot{Namespace: "garden-dev-1a2b3", Name: shoot, Seed: "aws-eu1", ControlPlaneNamespace: "shoot--dev--" + shoot},
		Condition: &notify.Condition{Type: "APIServerAvailable", Status: "False", Reason: "HealthzRequestFailed"},
		Cause:     &v1alpha1.Cause{Reason: "OutOfMemory", Name: "etcd-main", Message: "It was killed."},
	}
}

type alert struct {
	Labels, Annotations map[string]string
	StartsAt, EndsAt    time.Time
}

type replica struct{ *notifytest.Receiver }

func (r replica) alerts() []alert {
	return lo.FlatMap(r.Accepted(), func(request notifytest.Request, _ int) (batch []alert) {
		lo.Must0(json.Unmarshal(request.Body, &batch))
		return batch
	})
}

// firing says for each shoot whether its alert fired when the replica last heard of it.
func (r replica) firing() map[string]bool {
	return lo.SliceToMap(r.alerts(), func(a alert) (string, bool) { return a.Labels["shoot_name"], a.EndsAt.After(time.Now()) })
}

type pagerTest struct {
	*WithT
	t       *testing.T
	channel *channel.Channel
}

func alertmanagerAt(t *testing.T, keys secret) pagerTest {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	return pagerTest{g, t, open(v1alpha1.ChannelAlertmanager, keys)}
}

func (g pagerTest) send(change notify.Change) {
	g.Expect(g.channel.Send(g.t.Context(), notify.Single(change))).To(Succeed())
}

func (g pagerTest) repeat(firing ...notify.Change) {
	g.Expect(g.channel.Repeat(g.t.Context(), firing)).To(Succeed())
}

func TestAnAlertKeepsItsLabelsFromItsStartToItsEnd(t *testing.T) {
	r := replica{notifytest.NewReceiver(t)}
	g := alertmanagerAt(t, secret{"url": r.URL})
	changed, ended := outage("web", notify.ConditionChanged), outage("web", notify.ConditionRecovered)
	changed.Cause.Reason, changed.Condition.Type, ended.Cause = "DiskFull", "ControlPlaneHealthy", nil
	for _, change := range []notify.Change{outage("web", notify.ConditionFailed), changed, ended} {
		g.send(change)
	}
	alerts := r.alerts()
	g.Expect(alerts).To(HaveEach(And(HaveField("StartsAt", began.Time), HaveField("Labels", Equal(map[string]string{
		"alertname": "ShootDown", "severity": "critical", "service": "shoot-care", "visibility": "operator", "mended_by": "operator",
		"seed": "aws-eu1", "project": "dev", "shoot_name": "web", "shoot": "shoot--dev--web",
	})))))
	g.Expect(alerts[0].Annotations).To(And(
		HaveKeyWithValue("cause", "OutOfMemory etcd-main"), HaveKeyWithValue("runbook_url", runbook), HaveKeyWithValue("key", "key-web"),
		HaveKeyWithValue("summary", ContainSubstring("garden-dev-1a2b3/web")), HaveKeyWithValue("description", ContainSubstring("was killed"))))
	g.Expect(alerts[1].Annotations).To(HaveKeyWithValue("cause", "DiskFull etcd-main"))
	g.Expect(alerts[1].EndsAt).To(BeTemporally(">", time.Now().Add(5*time.Hour)))
	g.Expect(alerts[2].EndsAt).To(Equal(ended.Time.Time))

	ended.Time = metav1.NewTime(began.Add(-time.Second))
	g.send(ended)
	g.Expect(r.alerts()[3].EndsAt).To(Equal(began.Time), "no alert ends before it starts")
}

func TestWhatIsOpenInOneShootMakesDifferentAlerts(t *testing.T) {
	r := replica{notifytest.NewReceiver(t)}
	g := alertmanagerAt(t, secret{"url": r.URL})
	down := outage("web", notify.ConditionFailed)
	degraded := down
	degraded.Severity = v1alpha1.SeverityWarning
	owners := degraded
	owners.OwnersOwn = true
	changes := []notify.Change{down, degraded, owners}
	for _, name := range []string{"a", "b"} {
		info := notify.Change{Shoot: down.Shoot, Severity: v1alpha1.SeverityInfo}
		repair, risk := info, info
		repair.Type, repair.Repair = notify.RepairStarted, &notify.Repair{Name: "node-" + name, Node: "node"}
		risk.Type, risk.Risk = notify.RiskFound, &v1alpha1.Risk{Reason: "DrainWillBlock", Kind: "PodDisruptionBudget", Namespace: name, Name: "db"}
		changes = append(changes, repair, risk)
	}
	g.repeat(changes...)
	g.Expect(lo.CountValuesBy(r.alerts(), func(a alert) string { return a.Labels["alertname"] })).To(Equal(
		map[string]int{"ShootDown": 1, "ShootDegraded": 2, "ShootNodeRepair": 2, "ShootAtRisk": 2}))
}

func TestRepeatingSendsWhatFiresAndWhatHasEndedInBatches(t *testing.T) {
	r := replica{notifytest.NewReceiver(t)}
	g := alertmanagerAt(t, secret{"url": r.URL})
	g.repeat()
	g.Expect(r.Accepted()).To(BeEmpty())
	alertmanagerAt(t, nil).repeat()

	g.send(outage("ended", notify.ConditionRecovered))
	g.repeat(lo.Times(100, func(i int) notify.Change { return outage(fmt.Sprint(i), notify.ConditionFailed) })...)
	g.Expect(r.Accepted()).To(HaveLen(3))
	g.Expect(r.alerts()).To(HaveLen(102))
	g.Expect(lo.CountValues(lo.Values(r.firing()))).To(Equal(map[bool]int{true: 100, false: 1}))
}

func TestAnOldEndDoesNotResolveARelapse(t *testing.T) {
	relapse := outage("web", notify.ConditionFailed)
	relapse.Key = "another"
	for _, sent := range []bool{true, false} {
		r := replica{notifytest.NewReceiver(t)}
		g := alertmanagerAt(t, secret{"url": r.URL})
		g.send(outage("web", notify.ConditionRecovered))
		if sent {
			g.send(relapse)
			g.repeat()
		} else {
			g.repeat(relapse)
		}
		g.Expect(r.alerts()).To(HaveLen(2))
		g.Expect(r.firing()).To(Equal(map[string]bool{"web": true}))
	}
}

func TestAReplicaThatHangsDelaysNothingAndCatchesUp(t *testing.T) {
	good, slow := replica{notifytest.NewReceiver(t)}, replica{notifytest.NewReceiver(t)}
	g, release := alertmanagerAt(t, secret{"url": slow.URL + ",\n" + good.URL}), make(chan struct{})
	slow.Fail(func(http.ResponseWriter, *http.Request) { <-release })
	g.send(outage("web", notify.ConditionFailed))
	g.Eventually(slow.Refused).Should(HaveLen(1))
	g.send(outage("db", notify.ConditionFailed))
	g.send(outage("web", notify.ConditionRecovered))
	want := map[string]bool{"web": false, "db": true}
	g.Expect(good.firing()).To(Equal(want))

	slow.Fail(nil)
	close(release)
	g.Eventually(slow.firing).Should(Equal(want))
}

func TestAReplicaThatWasDownHearsWhatItMissed(t *testing.T) {
	good, down := replica{notifytest.NewReceiver(t)}, replica{notifytest.NewReceiver(t)}
	g := alertmanagerAt(t, secret{"url": down.URL + " " + good.URL})
	down.Fail(notifytest.Drop)
	g.send(outage("web", notify.ConditionFailed))
	g.Eventually(down.Refused).Should(HaveLen(1))

	down.Fail(nil)
	g.repeat()
	g.Eventually(down.firing).Should(Equal(map[string]bool{"web": true}))
	g.Expect(good.Accepted()).To(HaveLen(1))
}

func TestAnAlertFailsOnlyIfEveryReplicaDoes(t *testing.T) {
	a, b := notifytest.NewReceiver(t), notifytest.NewReceiver(t)
	g, message := alertmanagerAt(t, secret{"url": a.URL + " " + b.URL}), notify.Single(outage("web", notify.ConditionFailed))
	a.Fail(notifytest.Answer(400, "", "invalid label set"))
	b.Fail(notifytest.Answer(503, "30", "later"))
	g.Expect(g.channel.Send(t.Context(), message)).To(And(
		MatchError(And(ContainSubstring(a.URL[len("http://"):]+": the receiver answered 400"), ContainSubstring("later"))), HaveField("Rejected", false)))
	g.Expect(g.channel.Repeat(t.Context(), message.Changes)).To(MatchError(ContainSubstring("later")))

	b.Fail(notifytest.Answer(400, "", "invalid label set"))
	g.Expect(g.channel.Send(t.Context(), message)).To(HaveField("Rejected", true))
	a.Fail(nil)
	g.send(outage("db", notify.ConditionFailed))
	g.Expect(replica{a}.firing()).To(Equal(map[string]bool{"db": true}), "an alert that is refused holds up no other")
}

func TestAnAlertmanagersAddressMayHaveAPrefixOrTheWholePath(t *testing.T) {
	for path, want := range map[string]string{
		"": "/api/v2/alerts", "/": "/api/v2/alerts", "/am": "/am/api/v2/alerts", "/api/v2/alerts": "/api/v2/alerts", "/api/v2/alerts/": "/api/v2/alerts",
	} {
		r := notifytest.NewReceiver(t)
		g := alertmanagerAt(t, secret{"url": r.URL + path})
		g.send(outage("web", notify.ConditionFailed))
		g.Expect(r.Accepted()).To(ConsistOf(HaveField("URL.Path", want)))
	}
}

func TestAnAuthorizationIsSentAndNeverQuoted(t *testing.T) {
	const basic = "bWU6czNjcjN0LVpxOHg="
	for _, c := range []struct {
		channel       v1alpha1.ChannelType
		keys          secret
		scheme, value string
	}{
		{v1alpha1.ChannelAlertmanager, secret{"token": credential + "\n"}, "Bearer", credential},
		{v1alpha1.ChannelAlertmanager, secret{"username": "me", "password": credential}, "Basic", basic},
		{v1alpha1.ChannelWebhook, secret{"authorization": "GenieKey " + credential, "signingKey": signingKey}, "GenieKey", credential},
	} {
		g, r := NewWithT(t), notifytest.NewReceiver(t)
		c.keys["url"] = r.URL
		r.Fail(notifytest.Answer(401, "", "unknown: "+c.value))
		g.Expect(open(c.channel, c.keys).Send(t.Context(), plain)).To(MatchError(HaveSuffix("unknown: ***")))
		g.Expect(r.Refused()[0].Header.Get("Authorization")).To(Equal(c.scheme + " " + c.value))
	}
}
