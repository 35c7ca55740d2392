package channel

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const webhookTextBytes = 8000

// WebhookBody is what a webhook gets, as docs/alerting.md describes it.
type WebhookBody struct {
	APIVersion string          `json:"apiVersion"`
	ID         string          `json:"id"`
	Title      string          `json:"title"`
	Text       string          `json:"text"`
	Summarized int             `json:"summarized,omitempty"`
	Group      *notify.Group   `json:"group,omitempty"`
	Changes    []notify.Change `json:"changes"`
}

// webhook signs by the Standard Webhooks scheme, for which receivers find a verifier in most languages.
func webhook(secret credentials) (deliver, error) {
	if err := secret.need(keyURL, keySigningKey); err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(secret.get(keySigningKey))
	if err != nil {
		return nil, fmt.Errorf(`key %q must hold base64 text, such as "openssl rand -base64 32" prints`, keySigningKey)
	}
	to, err := newEndpoint(secret, secret.get(keyURL), nil)
	if err != nil {
		return nil, err
	}
	to.authorization, err = secret.headerValue(keyAuthorization)
	return func(ctx context.Context, m notify.Message) error {
		body, err := json.Marshal(WebhookBody{
			APIVersion: v1alpha1.SchemeGroupVersion.String(),
			ID:         m.ID, Title: m.Title(), Text: m.Body(webhookTextBytes), Summarized: m.Summarized, Group: m.Group, Changes: m.Changes,
		})
		if err != nil {
			return err
		}
		now := time.Now()
		signature, err := signer.Sign(m.ID, now, body)
		if err != nil {
			return err
		}
		header := http.Header{}
		header.Set(standardwebhooks.HeaderWebhookID, m.ID)
		header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		header.Set(standardwebhooks.HeaderWebhookSignature, signature)
		return to.post(ctx, body, header)
	}, err
}
