package channel_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestPagerDutyGetsOneIncidentForAKey(t *testing.T) {
	for _, path := range []string{"", "/", "/v2/enqueue"} {
		g, mock := NewWithT(t), notifytest.NewPagerDuty(t)
		c := open(v1alpha1.ChannelPagerDuty, secret{"url": mock.URL + path, "routingKey": notifytest.RoutingKey + "\n"})
		for _, changeType := range []notify.ChangeType{notify.ConditionFailed, notify.ConditionChanged, notify.ConditionRecovered} {
			g.Expect(c.Send(t.Context(), notify.Single(outage("web", changeType)))).To(Succeed())
		}
		g.Expect(mock.Incidents()).To(ConsistOf(And(HaveField("Key", "key-web"), HaveField("Triggers", HaveLen(2)), HaveField("Resolved", true))))
		first := mock.Events()[0]
		g.Expect(first.Links).To(ConsistOf(HaveField("Href", runbook)))
		g.Expect(first.Payload).To(And(
			HaveField("Summary", ContainSubstring("OutOfMemory etcd-main")), HaveField("Severity", "critical"),
			HaveField("Source", "garden-dev-1a2b3/web"), HaveField("Group", "aws-eu1"), HaveField("Class", "OutOfMemory"),
			HaveField("Details", And(HaveKeyWithValue("mended_by", "operator"), HaveKeyWithValue("description", ContainSubstring("was killed"))))))
	}
}

func TestPagerDutyIsToldOfASharedCauseWithinItsLimits(t *testing.T) {
	g, mock := NewWithT(t), notifytest.NewPagerDuty(t)
	c := open(v1alpha1.ChannelPagerDuty, secret{"url": mock.URL, "routingKey": notifytest.RoutingKey})
	change := outage("web", notify.ConditionFailed)
	change.SharedCause = summary.SharedCause{Reason: "NodeDown", Root: "node-7"}
	g.Expect(c.Send(t.Context(), notify.Single(change))).To(Succeed())
	g.Expect(mock.Events()[0].Payload.Summary).To(HavePrefix("NodeDown node-7 may affect many shoots of seed aws-eu1. "))

	huge := strings.Repeat(hostile, 10_000)
	change.SharedCause.Root, change.Cause.Name, change.Cause.Message = huge, huge, huge
	change.Condition = failure(10, huge, huge).Changes[0].Condition
	g.Expect(c.Send(t.Context(), notify.Single(change))).To(Succeed())
	g.Expect(mock.Events()[1].Payload.Summary).NotTo(ContainSubstring("\n"))
}

func TestAWrongRoutingKeyDropsNoPage(t *testing.T) {
	g, mock := NewWithT(t), notifytest.NewPagerDuty(t)
	keys, change := secret{"url": mock.URL}, outage("web", notify.ConditionFailed)
	c := open(v1alpha1.ChannelPagerDuty, keys)
	for _, keys["routingKey"] = range []string{credential, strings.Repeat("f", 32)} {
		g.Expect(c.Send(t.Context(), notify.Single(change))).To(And(MatchError(ContainSubstring("400")), HaveField("Rejected", false)))
	}
	keys["routingKey"] = notifytest.RoutingKey
	g.Expect(c.Send(t.Context(), notify.Single(change))).To(Succeed())

	change.Severity = "blocker"
	g.Expect(c.Send(t.Context(), notify.Single(change))).To(HaveField("Rejected", true))
}
