package notifytest_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
)

func TestPagerDutyRefusesWhatItsDocumentationRulesOut(t *testing.T) {
	const valid = `{"routing_key": "` + notifytest.RoutingKey + `", "event_action": "trigger", "dedup_key": "k", "links": [{"href": "h"}],
		"payload": {"summary": "s", "source": "o", "severity": "info", "timestamp": "2026-03-02T12:00:00Z", "custom_details": {"d": "e"}}}`
	g, mock := NewWithT(t), notifytest.NewPagerDuty(t)
	post := func(replacements ...string) int {
		body := strings.NewReader(strings.NewReplacer(replacements...).Replace(valid))
		response, err := http.Post(mock.URL+"/v2/enqueue", "application/json", body)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response.Body.Close()).To(Succeed())
		return response.StatusCode
	}
	long := func(n int) string { return `"` + strings.Repeat("x", n) + `"` }
	for name, replacements := range map[string][]string{
		"a short routing key":     {"0123", ""},
		"an unknown routing key":  {"0123", "3210"},
		"an unknown action":       {"trigger", "fire"},
		"a long key":              {`"k"`, long(256)},
		"a resolve without a key": {"trigger", "resolve", `"k"`, `""`},
		"no summary":              {`"s"`, `""`},
		"a long summary":          {`"s"`, long(1025)},
		"no source":               {`"o"`, `""`},
		"an unknown severity":     {"info", "blocker"},
		"a bad time":              {"2026-03-02T", ""},
		"a link without a target": {"href", "text"},
		"too much":                {`"e"`, long(512_000)},
	} {
		g.Expect(post(replacements...)).To(Equal(http.StatusBadRequest), name)
	}
	g.Expect(mock.Events()).To(BeEmpty())

	for _, action := range []string{"resolve", "trigger", "trigger", "resolve", "trigger"} {
		g.Expect(post("trigger", action, `"k"`, long(255), `"s"`, long(1024))).To(Equal(http.StatusAccepted))
	}
	g.Expect(mock.Incidents()).To(HaveExactElements(And(HaveField("Resolved", true), HaveField("Triggers", HaveLen(2))), HaveField("Resolved", false)))
}
