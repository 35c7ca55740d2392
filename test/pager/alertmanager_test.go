package pager_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// Like Gardener's, this passes on only what is visible to operators. Unlike it, it pages for each alert at once.
const alertmanagerConfig = `
route:
  receiver: nobody
  group_by: ["..."]
  group_wait: 0s
  group_interval: 1s
  routes: [{matchers: ['visibility=~"all|operator"'], receiver: on-call}]
receivers:
- name: nobody
- name: on-call
  webhook_configs: [{url: %q, send_resolved: true}]
`

// alertmanager is a real one, without peers.
type alertmanager struct {
	*process.Process
	g            *WithT
	t            *testing.T
	address, dir string
	onCall       *notifytest.Receiver
}

type alert struct {
	Labels, Annotations map[string]string
	StartsAt, EndsAt    time.Time
	Status              struct{ State string }
}

func startAlertmanager(t *testing.T) *alertmanager {
	port, err := process.FreePort()
	a := &alertmanager{g: NewWithT(t), t: t, address: process.Loopback(port), dir: t.TempDir(), onCall: notifytest.NewReceiver(t)}
	a.g.Expect(err).NotTo(HaveOccurred())
	a.g.Expect(os.WriteFile(filepath.Join(a.dir, "config.yaml"), fmt.Appendf(nil, alertmanagerConfig, a.onCall.URL), 0o600)).To(Succeed())
	a.start()
	t.Cleanup(func() { a.Kill() })
	return a
}

func (a *alertmanager) url() string { return "http://" + a.address }

func (a *alertmanager) start() {
	binary, err := repo.Tool("alertmanager")
	a.g.Expect(err).NotTo(HaveOccurred(), "hack/tools.sh alertmanager gets the program")
	a.Process, err = land.Processes.Start("alertmanager-"+a.address, exec.Command(binary, "--config.file="+filepath.Join(a.dir, "config.yaml"),
		"--storage.path="+a.dir, "--web.listen-address="+a.address, "--cluster.listen-address="))
	a.g.Expect(err).NotTo(HaveOccurred())
	a.g.Expect(a.WaitUntil(a.t.Context(), process.HTTPProbe(http.DefaultClient, a.url()+"/-/ready"))).To(Succeed())
}

// call makes a request to the API, and decodes the answer unless into is nil.
func (a *alertmanager) call(method, path string, body, into any) {
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.url()+"/api/v2/"+path, bytes.NewReader(lo.Must(json.Marshal(body))))
	a.g.Expect(err).NotTo(HaveOccurred())
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	a.g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = response.Body.Close() }()
	a.g.Expect(response).To(HaveHTTPStatus(http.StatusOK))
	if into != nil {
		a.g.Expect(json.NewDecoder(response.Body).Decode(into)).To(Succeed())
	}
}

// alerts returns those that fire, silenced or not.
func (a *alertmanager) alerts() (alerts []alert) {
	a.call(http.MethodGet, "alerts", nil, &alerts)
	return alerts
}

// silence silences the alerts that have all these labels, and returns a function that ends the silence.
func (a *alertmanager) silence(labels map[string]string) (end func()) {
	var created struct{ SilenceID string }
	a.call(http.MethodPost, "silences", map[string]any{
		"createdBy": "on-call", "comment": "known", "startsAt": time.Now(), "endsAt": time.Now().Add(time.Hour),
		"matchers": lo.MapToSlice(labels, func(name, value string) any { return map[string]any{"name": name, "value": value, "isRegex": false} }),
	}, &created)
	return func() { a.call(http.MethodDelete, "silence/"+created.SilenceID, nil, nil) }
}

// pages returns what Alertmanager has passed on, such as "firing ShootDown".
func (a *alertmanager) pages() []string {
	return lo.Map(a.onCall.Accepted(), func(request notifytest.Request, _ int) string {
		var page struct {
			Status       string
			CommonLabels map[string]string
		}
		a.g.Expect(json.Unmarshal(request.Body, &page)).To(Succeed())
		return page.Status + " " + page.CommonLabels["alertname"]
	})
}
