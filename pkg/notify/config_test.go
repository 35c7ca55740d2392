package notify_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func TestTheExampleIsValidAndGetsItsDefaults(t *testing.T) {
	g := NewWithT(t)
	data, err := os.ReadFile("../../example/notifications.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	operator, err := config.DecodeOperator(data)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(operator.Notifications).To(ContainElements(
		And(HaveField("Type", v1alpha1.ChannelEvent), HaveField("RateLimit", BeNil())),
		And(HaveField("Type", v1alpha1.ChannelAlertmanager), HaveField("RateLimit", BeNil()), HaveField("GroupWait", BeNil())),
		And(HaveField("Type", v1alpha1.ChannelSlack), HaveField("RateLimit.Messages", HaveValue(BeEquivalentTo(10)))),
		And(HaveField("Type", v1alpha1.ChannelSMTP), HaveField("SMTP.Security", v1alpha1.SMTPStartTLS), HaveField("SMTP.Port", int32(587)))))
}

func TestPagerDutyPagesForNoRepairByDefault(t *testing.T) {
	operator := &v1alpha1.ControllerConfiguration{Notifications: []v1alpha1.Notification{{Type: v1alpha1.ChannelPagerDuty}}}
	operator.Default()
	NewWithT(t).Expect(operator.Notifications[0].Severities).To(ConsistOf(v1alpha1.SeverityCritical, v1alpha1.SeverityWarning))
}

func TestABadChannelIsNamed(t *testing.T) {
	const mail = "from: a@example.com, to: [b@example.com]"
	for channels, want := range map[string]string{
		`{name: a, type: pager}`: `notifications[0].type: Unsupported value: "pager": supported values: "event", "webhook"`,
		`{name: a, type: slack}`: `notifications[0].secretName: Required`,
		`{name: a, type: slack, secretName: "https://example.com/s3cr3t"}`:            `notifications[0].secretName: Invalid value: must be the name of a Secret`,
		`{name: a, type: slack, secretName: s, url: "https://s3cr3t"}`:                `notifications[0].url`,
		`{name: a, type: event}, {name: a, type: event}`:                              `notifications[1].name: Duplicate`,
		`{name: a, type: event, severities: [info], conditions: [EveryNodeReady]}`:    `matches nothing`,
		`{name: a, type: event, severities: [Critical]}`:                              `notifications[0].severities[0]: Unsupported value: "Critical"`,
		`{name: a, type: event, severities: [critical], risks: true}`:                 `must have info`,
		`{name: a, type: event, runbookURL: "https://me:s3cr3t@wiki.example"}`:        `notifications[0].runbookURL: Invalid`,
		`{name: a, type: pagerduty, secretName: s, groupWait: 1m}`:                    `notifications[0].groupWait: Forbidden`,
		`{name: a, type: smtp, smtp: {host: h, from: a@b, to: [c@d], toOwner: true}}`: `notifications[0].smtp.to: Forbidden`,
		`{name: a, type: event, secretName: s}`:                                       `notifications[0].secretName: Forbidden`,
		`{name: a, type: event, rateLimit: {}}`:                                       `notifications[0].rateLimit: Forbidden`,
		`{name: a, type: event, conditions: [NodesReady]}`:                            `notifications[0].conditions[0]: Unsupported value: "NodesReady"`,
		`{name: a, type: event, shootSelector: {matchLabels: {"a b": c}}}`:            `notifications[0].shootSelector.matchLabels`,
		`{name: a, type: slack, secretName: s, rateLimit: {messages: 0}}`:             `notifications[0].rateLimit.messages`,
		`{name: a, type: slack, secretName: s, rateLimit: {period: 0s}}`:              `notifications[0].rateLimit.period`,
		`{name: a, type: slack, secretName: s, smtp: {}}`:                             `notifications[0].smtp: Forbidden`,
		`{name: a, type: smtp}`:                                                       `notifications[0].smtp: Required`,
		`{name: a, type: smtp, smtp: {host: "u:s3cr3t@m", ` + mail + `}}`:             `notifications[0].smtp.host`,
		`{name: a, type: smtp, smtp: {host: m, port: 70000, ` + mail + `}}`:           `notifications[0].smtp.port`,
		`{name: a, type: smtp, smtp: {host: m, security: ssl, ` + mail + `}}`:         `notifications[0].smtp.security`,
		`{name: a, type: smtp, smtp: {host: m, from: a@example.com, to: [b]}}`:        `notifications[0].smtp.to[0]`,
	} {
		_, err := config.DecodeOperator([]byte("notifications: [" + channels + "]"))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("s3cr3t")))), channels)
	}
}

func TestAnOwnerNamesNoChannel(t *testing.T) {
	_, err := config.DecodeOwner([]byte("notifications: [{name: a, type: event}]"))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("notifications")))
}
