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
)

// Notification is a channel that is told when health changes.
type Notification struct {
	// Name identifies the channel in logs, metrics and delivery state.
	Name string `json:"name"`
	// Type is event, webhook, slack, teams, discord, telegram or smtp.
	Type ChannelType `json:"type"`
	// SecretName is the Secret in the extension's own namespace that holds the address and the credentials. Type event
	// has none, and smtp needs one only to log in or to trust a private authority.
	SecretName string `json:"secretName,omitempty"`
	// SMTP says where mail goes, for type smtp.
	SMTP *SMTP `json:"smtp,omitempty"`
	// Conditions narrow the channel to these condition types. Repairs count as NodeRemediationHealthy. Default: all.
	Conditions []gardencorev1beta1.ConditionType `json:"conditions,omitempty"`
	// Risks adds a message when a risk is found and when it goes, whatever the conditions. Default: false.
	Risks bool `json:"risks,omitempty"`
	// ShootSelector narrows the channel by the Shoot's labels. Default: all.
	ShootSelector metav1.LabelSelector `json:"shootSelector,omitzero"`
	// RateLimit bounds the channel's messages about all shoots of a seed together. Type event has none.
	RateLimit *RateLimit `json:"rateLimit,omitempty"`
	// GroupWait is how long to wait for more shoots with the same cause, after the first has been announced. With 0s each
	// shoot gets its own messages. Type event has none. Default: 1m.
	GroupWait *metav1.Duration `json:"groupWait,omitempty"`
}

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
	To []string `json:"to"`
}
