package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxBodyBytes = 1 << 20
	maxShown     = 200
)

// A receiver stands in for every service and for the mail server, on loopback. It takes any POST, and shows what it got to a GET.
type receiver struct {
	web  *httptest.Server
	mail *notifytest.MailServer

	mutex sync.Mutex
	posts []message
	// alerts are those that have been shown, because an Alertmanager is sent each again every minute.
	alerts map[string]bool
}

type message struct {
	at            time.Time
	heading, body string
}

func startReceiver() (*receiver, error) {
	mail, err := notifytest.StartMailServer(carev1alpha1.SMTPPlainText)
	if err != nil {
		return nil, err
	}
	r, routes := &receiver{mail: mail, alerts: map[string]bool{}}, http.NewServeMux()
	routes.HandleFunc("POST /", r.take)
	routes.HandleFunc("GET /{$}", r.show)
	r.web = httptest.NewServer(routes)
	return r, nil
}

func (r *receiver) url() string { return r.web.URL + "/" }

func (r *receiver) close() {
	r.web.Close()
	r.mail.Close()
}

func (r *receiver) take(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBodyBytes))
	if err == nil {
		// YAML shows a text of several lines as such.
		body, err = asYAML(body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if strings.HasSuffix(request.URL.Path, "/api/v2/alerts") && !r.hasNewAlert(request.URL.Path, body) {
		return
	}
	r.posts = append(r.posts[max(len(r.posts)-maxShown, 0):], message{time.Now(), "POST " + request.URL.Path, string(body)})
}

func asYAML(body []byte) ([]byte, error) {
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return nil, err
	}
	return yaml.Marshal(value)
}

func (r *receiver) hasNewAlert(path string, body []byte) (found bool) {
	var alerts []struct {
		Labels, Annotations map[string]string
		StartsAt, EndsAt    time.Time
	}
	if yaml.Unmarshal(body, &alerts) != nil {
		return true
	}
	for _, a := range alerts {
		state := fmt.Sprint(path, a.Labels, a.Annotations["summary"], a.StartsAt, a.EndsAt.After(time.Now()))
		found, r.alerts[state] = found || !r.alerts[state], true
	}
	return found
}

// show puts the newest message where the reader looks: at the top of a browser's window, and at the bottom of a terminal.
func (r *receiver) show(w http.ResponseWriter, request *http.Request) {
	messages := lo.Map(r.mail.Mails(), func(m notifytest.Mail, _ int) message {
		return message{m.Time, "Mail to " + strings.Join(m.Recipients, ", "), "Subject: " + m.Subject + "\n\n" + m.Body}
	})
	r.mutex.Lock()
	messages = append(messages, r.posts...)
	r.mutex.Unlock()
	slices.SortStableFunc(messages, func(a, b message) int { return a.at.Compare(b.at) })
	messages = messages[max(len(messages)-maxShown, 0):]
	if strings.Contains(request.Header.Get("Accept"), "text/html") {
		slices.Reverse(messages)
	}

	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Refresh", "3")
	page := &strings.Builder{}
	if len(messages) == 0 {
		page.WriteString("No message yet. Break something.\n")
	}
	for _, m := range messages {
		fmt.Fprintf(page, "=== %s  %s\n", m.at.Format(time.TimeOnly), text.Line(m.heading, maxBodyBytes))
		for line := range strings.Lines(m.body) {
			indent := len(line) - len(strings.TrimLeft(line, " "))
			fmt.Fprintln(page, line[:indent]+text.Line(line, maxBodyBytes))
		}
		fmt.Fprintln(page)
	}
	_, _ = io.WriteString(w, page.String())
}
