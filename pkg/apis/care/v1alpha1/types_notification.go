package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ChannelType is a way to deliver notifications.
type ChannelType string

// The ways to deliver notifications.
const (
	ChannelEvent    ChannelType = "event"
	ChannelWebhook  ChannelType = "webhook"
	ChannelSlack    ChannelType = "slack"
	ChannelTeams    ChannelType = "teams"
	ChannelDiscord  ChannelType = "discord"
	ChannelTelegram ChannelType = "telegram"
	ChannelSMTP     ChannelType = "smtp"

	ChannelAlertmanager ChannelType = "alertmanager"
	ChannelPagerDuty    ChannelType = "pagerduty"
)

// Severity says how urgent a message is.
type Severity string

// The severities, by the names that Alertmanager's users and PagerDuty have for them.
const (
	// SeverityCritical is for a shoot whose API server does not answer, or takes no writes.
	SeverityCritical Severity = "critical"
	// SeverityWarning is for any other failure.
	SeverityWarning Severity = "warning"
	// SeverityInfo is for a risk or a repair.
	SeverityInfo Severity = "info"
)

// Notification is a channel that is told when health changes.
type Notification struct {
	// Name identifies the channel in logs, metrics and delivery state.
	Name string `json:"name"`
	// Type is event, webhook, slack, teams, discord, telegram, smtp, alertmanager or pagerduty.
	Type ChannelType `json:"type"`
	// SecretName is the Secret in the extension's own namespace that holds the address and the credentials. Type event
	// has none, and smtp needs one only to log in or to trust a private authority.
	SecretName string `json:"secretName,omitempty"`
	// SMTP says where mail goes, for type smtp.
	SMTP *SMTP `json:"smtp,omitempty"`
	// Conditions narrow the channel to these condition types. Repairs count as NodeRemediationHealthy. Default: all.
	Conditions []gardencorev1beta1.ConditionType `json:"conditions,omitempty"`
	// Severities narrow the channel to exactly these: critical, warning or info. Default: all; for type pagerduty, info only with risks.
	Severities []Severity `json:"severities,omitempty"`
	// Risks adds a message when a risk is found and when it goes, whatever the conditions. Default: false.
	Risks bool `json:"risks,omitempty"`
	// ShootSelector narrows the channel by the Shoot's labels. Default: all.
	ShootSelector metav1.LabelSelector `json:"shootSelector,omitzero"`
	// RateLimit bounds the channel's messages about all shoots of a seed together. Pagers and owners' channels have none.
	RateLimit *RateLimit `json:"rateLimit,omitempty"`
	// GroupWait is how long to wait for more shoots with the same cause, after the first has been announced. With 0s each
	// shoot gets its own messages. Pagers and owners' channels have none. Default: 1m.
	GroupWait *metav1.Duration `json:"groupWait,omitempty"`
	// RunbookURL is the page to which a message links, with its reason in lower case as the fragment. Default: the project's runbook.
	RunbookURL string `json:"runbookURL,omitempty"`
}

// IsPager reports whether the receiver keeps an alert open until it is told of its end.
func (n Notification) IsPager() bool {
	return n.Type == ChannelAlertmanager || n.Type == ChannelPagerDuty
}

// IsForOwner reports whether the shoot's owner reads the channel.
func (n Notification) IsForOwner() bool {
	return n.Type == ChannelEvent || n.SMTP != nil && n.SMTP.ToOwner
}

// canSummarize reports whether one message can be about several shoots.
func (n Notification) canSummarize() bool { return !n.IsPager() && !n.IsForOwner() }

// RateLimit says how many messages go out one by one. The rest becomes one summary when the period ends.
type RateLimit struct {
	// Messages is how many messages are sent in one period. Default: 10.
	Messages *int32 `json:"messages,omitempty"`
	// Period is the time for which messages are counted. Default: 1m.
	Period *metav1.Duration `json:"period,omitempty"`
}

// SMTPSecurity says how the connection to a mail server is encrypted.
type SMTPSecurity string

// The ways to connect to a mail server. None of them falls back to another.
const (
	SMTPStartTLS  SMTPSecurity = "startTLS"
	SMTPTLS       SMTPSecurity = "tls"
	SMTPPlainText SMTPSecurity = "none"
)

// SMTP says where mail goes.
type SMTP struct {
	// Host is the mail server's name or IP address.
	Host string `json:"host"`
	// Port is the mail server's port. Default: 587 for startTLS, 465 for tls, 25 for none.
	Port int32 `json:"port,omitempty"`
	// Security is startTLS, tls or none. Default: startTLS.
	Security SMTPSecurity `json:"security,omitempty"`
	// From is the sender's address.
	From string `json:"from"`
	// To are the recipients' addresses.
	To []string `json:"to,omitempty"`
	// ToOwner writes to each Shoot's own spec.monitoring.alerting.emailReceivers instead, in the owner's words. Default: false.
	ToOwner bool `json:"toOwner,omitempty"`
}
