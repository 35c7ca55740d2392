package v1alpha1

import (
	"cmp"
	"time"
)

var defaultSMTPPorts = map[SMTPSecurity]int32{SMTPStartTLS: 587, SMTPTLS: 465, SMTPPlainText: 25}

func defaultNotifications(notifications []Notification) {
	for i := range notifications {
		n := &notifications[i]
		if n.SMTP != nil {
			n.SMTP.Security = cmp.Or(n.SMTP.Security, SMTPStartTLS)
			n.SMTP.Port = cmp.Or(n.SMTP.Port, defaultSMTPPorts[n.SMTP.Security])
		}
		if n.Type != ChannelEvent {
			n.RateLimit = cmp.Or(n.RateLimit, &RateLimit{})
			n.RateLimit.Messages = cmp.Or(n.RateLimit.Messages, new(int32(10)))
			defaultDuration(&n.RateLimit.Period, time.Minute)
			defaultDuration(&n.GroupWait, time.Minute)
		}
	}
}
