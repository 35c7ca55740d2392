package channel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	maxAnswerBytes = 16 << 10
	// maxRetryAfter caps the wait that a receiver can ask for, so that one odd answer cannot silence a channel for days.
	maxRetryAfter = time.Hour
)

// An endpoint takes JSON by POST.
type endpoint struct {
	url    *url.URL
	client *http.Client
	// authorization, if set, is the value of that header.
	authorization string
	// blamesMessage, if set, tells from the body of a 400 whether the message is at fault, and not the channel's settings.
	blamesMessage *regexp.Regexp
}

func newEndpoint(secret credentials, address string, blamesMessage *regexp.Regexp) (*endpoint, error) {
	if address == "" {
		return nil, secret.need(keyURL)
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, fmt.Errorf("key %q must hold an address that starts with https:// or http://", keyURL)
	}
	config, err := secret.tls()
	if err != nil {
		return nil, err
	}
	return &endpoint{url: parsed, blamesMessage: blamesMessage, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true},
		// Follow no redirects. They would lead to an address that the operator did not name, mostly as a GET without the message.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// endIn adds the API's path to the address, unless that ends in it already.
func (e *endpoint) endIn(path string) {
	if strings.HasSuffix(strings.TrimRight(e.url.Path, "/"), path) {
		path = "."
	}
	e.url = e.url.JoinPath(path)
}

func (e *endpoint) postJSON(ctx context.Context, payload any) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return fmt.Errorf("encoding the message: %w", err)
	}
	return e.post(ctx, body, http.Header{})
}

func (e *endpoint) post(ctx context.Context, body []byte, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "gardener-extension-shoot-care")
	if e.authorization != "" {
		header.Set("Authorization", e.authorization)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	code := response.StatusCode
	if code >= 200 && code < 300 {
		return nil
	}

	// The status code is enough to report, so a body that cannot be read is no further error.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	message := fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code))
	if len(answer) > 0 {
		message += ": " + string(answer)
	}
	malformed := code == http.StatusBadRequest && (e.blamesMessage == nil || e.blamesMessage.Match(answer))
	return &Error{
		message:    message,
		RetryAfter: retryAfter(response.Header.Get("Retry-After"), answer),
		Rejected:   malformed || code == http.StatusRequestEntityTooLarge || code == http.StatusUnprocessableEntity,
	}
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// retryAfter returns the longest wait that the header or the body asks for.
func retryAfter(header string, answer []byte) time.Duration {
	var body struct {
		Discord  float64 `json:"retry_after"`
		Telegram struct {
			RetryAfter float64 `json:"retry_after"`
		} `json:"parameters"`
	}
	_ = json.Unmarshal(answer, &body) // Only some services answer with this JSON, so an error means no wait.
	seconds := max(body.Discord, body.Telegram.RetryAfter, 0)
	if date, err := http.ParseTime(header); err == nil {
		seconds = max(seconds, time.Until(date).Seconds())
	} else if asked, err := strconv.ParseFloat(header, 64); err == nil && asked > seconds {
		seconds = asked
	}
	return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
}
