package notify_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestAMessageNamesShootChangeAndObjects(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Shoot.Spec.SeedName = new("eu-1")
	findings := w.nodes("False NodeUnhealthy a b").Health.Status.Findings
	findings[0].Message, findings[1].Message = `Node "a" is not ready`, "disk\nfull"
	w.observe()
	message := notify.Single(w.ledger.Pending("all")[0])
	w.Expect(message.Title()).To(Equal("Shoot garden-dev/web: EveryNodeReady is False"))
	w.Expect(message.Body(1000)).To(Equal(`Severity: warning, degraded
Runbook: https://github.com/shoot-care/gardener-extension-shoot-care/blob/main/docs/runbook.md#nodeunhealthy
Time: 2026-03-02T12:00:01Z
Seed: eu-1
Key: ` + message.Changes[0].Key + `
Reason: NodeUnhealthy
- Node "a" is not ready
- Node b: disk full`))
}

func TestAMessageSaysWhereItsCommandRuns(t *testing.T) {
	w := newWorld(NewWithT(t))
	status := &w.nodes("False NodeUnhealthy a").Health.Status
	status.Causes = []v1alpha1.Cause{{Next: "kubectl describe node a", NextInShoot: true, Explains: []v1alpha1.FindingReference{status.Findings[0].Reference()}}}
	w.observe()
	w.Expect(notify.Single(w.ledger.Pending("all")[0]).Body(1000)).To(HavePrefix("Next, in the shoot: kubectl describe node a\n"))
}

func TestASummaryHasTheLastWordAlarmsFirst(t *testing.T) {
	web, shop := newWorld(NewWithT(t)), newWorld(NewWithT(t))
	shop.Shoot.Name, shop.Health.Namespace = "shop", "shoot--dev--shop"
	shop.nodes("False Bad a").observe()
	shop.nodes("True Fine").observe()
	web.nodes("False Bad a b c d e").observe()
	summary := notify.Summary(append(shop.ledger.Pending("all"), web.ledger.Pending("all")...))

	web.Expect(summary.Title()).To(Equal("Summary of 3 changes in 2 shoots"))
	web.Expect(strings.Split(summary.Body(1000), "\n")[1:]).To(Equal([]string{
		"- Shoot garden-dev/web: EveryNodeReady is False (Bad, Node a, Node b, Node c, and 2 more)",
		"- Shoot garden-dev/shop: EveryNodeReady has recovered",
	}))
	web.Expect(web.ledger.Pending("all")[0].Condition.Findings[0].Message).NotTo(BeEmpty(), "other channels still get the whole change")
}

func TestABodyFitsAndCountsWhatItLeavesOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(NewWithT(t))
		n, limit := rapid.IntRange(1, 15).Draw(t, "objects"), rapid.IntRange(700, 4000).Draw(t, "limit")
		findings := w.nodes("False Bad" + strings.Repeat(" node", n)).Health.Status.Findings
		for i := range findings {
			findings[i].Message = strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 99).Draw(t, "times"))
		}
		w.observe()
		body := notify.Single(w.ledger.Pending("all")[0]).Body(limit)

		w.Expect(len(body)).To(BeNumerically("<=", limit))
		w.Expect(utf8.ValidString(body)).To(BeTrue())
		if named := strings.Count(body, "\n- Node node"); named < n {
			w.Expect(body).To(HaveSuffix(fmt.Sprintf("\n- and %d more", n-named)))
		}
	})
}

func TestAnOwnerReadsNothingOfTheOperators(t *testing.T) {
	w := newWorld(NewWithT(t))
	status := &w.nodes("False Bad a private").Health.Status
	status.Findings[1].Origin = v1alpha1.OriginOperator
	status.Causes = []v1alpha1.Cause{{
		Reason: "NodeDown", Name: "private", Root: "private", Message: "private", Next: "private", Summary: "A node of the seed is down.",
		Explains: []v1alpha1.FindingReference{status.Findings[0].Reference()},
	}}
	w.observe()
	change := w.ledger.Pending("all")[0]
	w.Expect(notify.Single(change).Title()).To(Equal("Shoot garden-dev/web: NodeDown private (EveryNodeReady is False)"))
	w.Expect(json.Marshal(change.ForOwner())).NotTo(ContainSubstring("private"))
	w.Expect(notify.Single(change.ForOwner()).Body(1000)).To(HavePrefix("Cause: A node of the seed is down.\n"))
}
