package channel

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	pagerDutySummaryBytes = 1024
	pagerDutyFieldBytes   = 255
	pagerDutyDetailsBytes = 8000 // Of 512 KB.
)

var (
	pagerDutyKey = regexp.MustCompile(`^[[:alnum:]]{32}$`)
	// PagerDuty also answers 400 to a routing key that is malformed or unknown. Pages must then wait for the right one.
	pagerDutyBlamesMessage = regexp.MustCompile(`(?i)\b(payload|summary|source|severity|timestamp|dedup.key|event.action|links)\b`)
)

// pagerDutyEvent is an alert event of the Events API v2. A resolve has only the first three fields.
type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action"`
	DedupKey   string            `json:"dedup_key"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
	Client     string            `json:"client,omitempty"`
	Links      []pagerDutyLink   `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string            `json:"summary"`
	Source    string            `json:"source"`
	Severity  v1alpha1.Severity `json:"severity"`
	Timestamp time.Time         `json:"timestamp"`
	Component string            `json:"component,omitempty"`
	Group     string            `json:"group,omitempty"`
	Class     string            `json:"class,omitempty"`
	Details   pagerDutyDetails  `json:"custom_details"`
}

// pagerDutyDetails has the alert's labels, so that PagerDuty's rules can route by what Alertmanager's can.
type pagerDutyDetails struct {
	alertLabels
	Description string `json:"description"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

func pagerDuty(secret credentials) (deliver, error) {
	if err := secret.need(keyRoutingKey); err != nil {
		return nil, err
	}
	to, err := newEndpoint(secret, cmp.Or(secret.get(keyURL), "https://events.pagerduty.com"), pagerDutyBlamesMessage)
	if err != nil {
		return nil, err
	}
	// Other services speak this API with keys of their own.
	if strings.HasSuffix(to.url.Hostname(), ".pagerduty.com") && !pagerDutyKey.MatchString(secret.get(keyRoutingKey)) {
		return nil, fmt.Errorf("key %q must hold an integration key of 32 letters and digits, not a key of the REST API", keyRoutingKey)
	}
	if strings.Trim(to.url.Path, "/") == "" {
		to.endIn("/v2/enqueue")
	}
	return func(ctx context.Context, m notify.Message) error {
		change := m.Changes[0]
		event := pagerDutyEvent{RoutingKey: secret.get(keyRoutingKey), Action: "resolve", DedupKey: change.Key}
		if !change.Ends() {
			event.Action, event.Client, event.Payload = "trigger", "shoot-care", newPagerDutyPayload(m)
			if change.Runbook != "" {
				event.Links = []pagerDutyLink{{Href: change.Runbook, Text: "Runbook"}}
			}
		}
		return to.postJSON(ctx, event)
	}, nil
}

func newPagerDutyPayload(m notify.Message) *pagerDutyPayload {
	change := m.Changes[0]
	payload := &pagerDutyPayload{
		Summary: m.Title(), Source: change.Shoot.String(), Severity: change.Severity, Timestamp: change.Time.UTC(), Group: change.Shoot.Seed,
		Details: pagerDutyDetails{alertLabels: labelsOf(change), Description: m.Body(pagerDutyDetailsBytes)},
	}
	if cause := change.Cause; cause != nil {
		payload.Class, payload.Component = cause.Reason, text.Line(cause.Name, pagerDutyFieldBytes)
	}
	// An incident keeps the title of its first event, also when more shoots join it.
	if shared := change.SharedCause; shared.Root != "" && change.Condition != nil {
		summary := fmt.Sprintf("%s %s may affect many shoots of seed %s. %s", shared.Reason, shared.Root, change.Shoot.Seed, m.Title())
		payload.Summary = text.Line(summary, pagerDutySummaryBytes)
	}
	return payload
}
