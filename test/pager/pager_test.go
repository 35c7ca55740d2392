// Package pager_test takes a shoot's etcd down under the real operator, and counts what reaches a real Alertmanager, a mock of
// PagerDuty and a chat.
package pager_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	notifycontroller "github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

// The thresholds differ, so that the conditions fail one after another. They leave a busy seed time to show that etcd is the cause.
const configuration = `
syncPeriod: 2s
conditions:
  thresholds: {APIServerAvailable: 20s, ControlPlaneHealthy: 15s, ObservabilityComponentsHealthy: 22s, SystemComponentsHealthy: 2s}
notifications:
- {name: alertmanager, type: alertmanager, secretName: alertmanager}
- {name: pagerduty, type: pagerduty, secretName: pagerduty}
- {name: chat, type: slack, secretName: chat}
`

var (
	land  *landscape.Landscape
	pods  *workloads.Seed
	shoot *landscape.Shoot
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		if pods, err = l.StartWorkloads(ctx); err != nil {
			return err
		}
		shoot, err = l.AddShoot(ctx, landscape.ShootOptions{Name: "web", Pools: []landscape.Pool{{Name: "general", Nodes: 2}}})
		return err
	})
}

type test struct {
	*WithT
	t   *testing.T
	ctx context.Context
}

func begin(t *testing.T) test {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(3 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return test{g, t, t.Context()}
}

func (g test) createSecret(name string, data map[string]string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: landscape.OperatorNamespace, Name: name}, StringData: data}
	g.Expect(land.Seed.Client.Create(g.ctx, secret)).To(Succeed())
	g.t.Cleanup(func() { g.Expect(land.Seed.Client.Delete(context.Background(), secret)).To(Succeed()) })
}

func (g test) startOperator(config string) *landscape.Operator {
	operator, err := land.StartOperator(g.ctx, landscape.OperatorOptions{Config: config, LeaderElection: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.t.Cleanup(func() {
		operator.Kill()
		if g.t.Failed() {
			g.t.Log(operator.Tail())
		}
	})
	return operator
}

var (
	api = []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootAPIServerAvailable}
	all = []gardencorev1beta1.ConditionType{
		gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootEveryNodeReady,
		gardencorev1beta1.ShootObservabilityComponentsHealthy, gardencorev1beta1.ShootSystemComponentsHealthy, v1alpha1.NodeRemediationHealthy,
	}
)

// await waits until each of the conditions has one of the statuses.
func (g test) await(conditions []gardencorev1beta1.ConditionType, statuses ...gardencorev1beta1.ConditionStatus) {
	g.Eventually(func(g2 Gomega) {
		health, err := shoot.Health(g.ctx)
		g2.Expect(err).NotTo(HaveOccurred())
		for _, condition := range conditions {
			g2.Expect(v1beta1helper.GetCondition(health.Status.Conditions, condition)).To(HaveField("Status", BeElementOf(statuses)), "%s", condition)
		}
	}).WithOffset(1).Should(Succeed())
}

func (g test) ledger() (*notify.Ledger, error) {
	stored := &corev1.ConfigMap{}
	if err := land.Seed.Client.Get(g.ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: notifycontroller.ConfigMapName}, stored); err != nil {
		return nil, err
	}
	return notify.DecodeLedger([]byte(stored.Data["ledger.json"]))
}

func titles(chat *notifytest.Receiver) []string {
	return lo.Map(chat.Accepted(), func(request notifytest.Request, _ int) string {
		var message struct{ Text string }
		lo.Must0(json.Unmarshal(request.Body, &message))
		return message.Text
	})
}

func TestAnEtcdOutageIsOnePage(t *testing.T) {
	g := begin(t)
	first, second := startAlertmanager(t), startAlertmanager(t)
	pagerDuty, chat := notifytest.NewPagerDuty(t), notifytest.NewReceiver(t)
	g.createSecret("alertmanager", map[string]string{"url": first.url() + "\n" + second.url()})
	g.createSecret("pagerduty", map[string]string{"url": pagerDuty.URL, "routingKey": notifytest.RoutingKey})
	g.createSecret("chat", map[string]string{"url": chat.URL})
	stopGardenlet := land.StartGardenlet(gardenlet.Options{Period: time.Second, Thresholds: gardenlet.ShortThresholds(2 * time.Second)})
	defer func() { g.Expect(stopGardenlet()).To(Succeed()) }()
	defer func() { t.Logf("chat: %q\nAlertmanager: %q", titles(chat), first.pages()) }()

	// What fails while the control plane's Pods first start is no part of this test.
	starter := g.startOperator("syncPeriod: 2s")
	g.await(all, gardencorev1beta1.ConditionTrue)
	g.Expect(starter.Stop(g.ctx)).To(Succeed())
	leader := g.startOperator(configuration)
	g.Expect(shoot.AwaitRepairPass(g.ctx)).To(Succeed())
	g.startOperator(configuration)

	t.Log("etcd takes the API server with it, and that its clients, the system components and what is known of the nodes")
	pods.SetMemoryNeed(shoot.Namespace, "etcd-main", "3Gi")
	g.await(api, gardencorev1beta1.ConditionFalse)
	g.Expect(shoot.SetManagedResourceHealthy(g.ctx, "shoot-core-coredns", false)).To(Succeed())
	g.await(all, gardencorev1beta1.ConditionFalse, gardencorev1beta1.ConditionUnknown)
	down := And(HaveField("Labels", HaveKeyWithValue("alertname", "ShootDown")),
		HaveField("Annotations", HaveKeyWithValue("cause", "OutOfMemory etcd-main")))
	g.Eventually(first.alerts).Should(ConsistOf(down))
	g.Eventually(second.alerts).Should(ConsistOf(down))
	g.Eventually(first.pages).Should(Equal([]string{"firing ShootDown"}))
	opened := first.alerts()[0]
	g.Expect(opened.Annotations).To(HaveKeyWithValue("runbook_url", ContainSubstring("runbook")))

	t.Log("a silence for the shoot silences it")
	endSilence := first.silence(map[string]string{"service": "shoot-care", "project": "demo", "shoot_name": "web"})
	same := And(HaveField("Labels", opened.Labels), HaveField("StartsAt", opened.StartsAt))
	silenced := And(same, HaveField("Status.State", "suppressed"))
	g.Eventually(first.alerts).Should(ConsistOf(silenced))

	t.Log("the leader dies, and its successor tells an Alertmanager that has forgotten the alert")
	g.Eventually(func() []string { return titles(chat) }).ShouldNot(BeEmpty())
	g.Eventually(pagerDuty.Events).ShouldNot(BeEmpty())
	// A message whose delivery is not on record would rightly be sent again.
	g.Eventually(g.ledger).Should(HaveField("Outbox", BeEmpty()))
	leader.Kill()
	second.Kill()
	second.start()
	g.Eventually(second.alerts).Should(ConsistOf(same))
	g.Expect(first.alerts()).To(ConsistOf(silenced))
	endSilence()

	t.Log("etcd comes back, and the system components after the API server")
	pods.SetMemoryNeed(shoot.Namespace, "etcd-main", "1Gi")
	g.await(api, gardencorev1beta1.ConditionTrue)
	g.Expect(shoot.SetManagedResourceHealthy(g.ctx, "shoot-core-coredns", true)).To(Succeed())
	g.await(all, gardencorev1beta1.ConditionTrue)
	g.Eventually(first.alerts).Should(BeEmpty())
	g.Eventually(second.alerts).Should(BeEmpty())
	g.Eventually(first.pages).Should(Equal([]string{"firing ShootDown", "resolved ShootDown"}))

	t.Log("nothing more is held back or under way")
	// All that a channel keeps is when the outage ended, to notice a shoot that flaps.
	over := And(HaveField("Told", BeNil()), HaveField("UntoldSince", BeNil()), HaveField("Down", BeEmpty()))
	g.Eventually(g.ledger).Should(And(HaveField("Outages", ConsistOf(over, over, over)), HaveField("Outbox", BeEmpty())))
	g.Expect(titles(chat)).To(HaveExactElements(ContainSubstring("OutOfMemory etcd-main"), ContainSubstring("recovered")))
	g.Expect(pagerDuty.Events()).To(HaveExactElements(
		And(HaveField("Payload.Severity", "critical"), HaveField("Payload.Summary", ContainSubstring("OutOfMemory etcd-main"))),
		HaveField("Action", "resolve")))
	g.Expect(pagerDuty.Incidents()).To(ConsistOf(HaveField("Resolved", true)))
	g.Expect(first.pages()).To(HaveLen(2))
}

func TestAlertmanagerTakesEachKindOfAlertAndItsEnd(t *testing.T) {
	g, server := begin(t), startAlertmanager(t)
	g.createSecret("direct", map[string]string{"url": server.url()})
	c := &channel.Channel{
		Config: v1alpha1.Notification{Type: v1alpha1.ChannelAlertmanager, SecretName: "direct"}, Secrets: land.Seed.Client, Namespace: landscape.OperatorNamespace,
	}
	const odd = "a\xff\x00\n\"{{ .b }}🔥"
	second := metav1.NewTime(time.Now().Truncate(time.Second))
	for _, kind := range []struct {
		change     notify.Change
		start, end notify.ChangeType
	}{
		{notify.Change{Condition: &notify.Condition{Message: odd}}, notify.ConditionFailed, notify.ConditionUnchecked},
		{notify.Change{Repair: &notify.Repair{Name: "a-1", Node: "a", Message: odd}}, notify.RepairStarted, notify.RepairEnded},
		{notify.Change{Risk: &v1alpha1.Risk{Reason: "DrainWillBlock", Name: odd}}, notify.RiskFound, notify.RiskGone},
	} {
		start := kind.change
		start.Type, start.Severity, start.Since, start.Time = kind.start, v1alpha1.SeverityInfo, second, second
		end := start
		end.Type = kind.end
		// All of it in one second, and twice.
		for range 2 {
			g.Expect(c.Send(g.ctx, notify.Single(start))).To(Succeed())
			g.Expect(c.Repeat(g.ctx, []notify.Change{start})).To(Succeed())
			g.Expect(server.alerts()).To(HaveLen(1), "%s", start.Type)
			g.Expect(c.Send(g.ctx, notify.Single(end))).To(Succeed())
			g.Expect(server.alerts()).To(BeEmpty(), "%s", end.Type)
		}
	}
}
