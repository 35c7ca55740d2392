package reason

import (
	"os"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachReasonIsDeclaredOnce(t *testing.T) {
	for i, row := range rows {
		g := NewWithT(t)
		g.Expect(row.Name).To(MatchRegexp(`^[A-Z][A-Za-z]+$`))
		g.Expect(position(row.Name)).To(Equal(i), row.Name)
		g.Expect(In(row.Group)).To(ContainElement(Of(row.Name)))
	}
}

func TestAReasonOfSomeoneElsesHasNoTraits(t *testing.T) {
	g := NewWithT(t)
	for _, name := range []string{"ApplyFailed", "WorkerUnhealthyReport", ""} {
		g.Expect(Of(name)).To(BeZero())
		g.Expect(Of(name).FromEvidence()).To(BeFalse())
	}
}

func TestOnlyEvidenceGivesDepth(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Depth(NodeDown)).To(BeNumerically("<", Depth(CrashLoop)))
	g.Expect(Depth(DrainBlocked)).To(BeNumerically("<", Depth(EtcdMissing)))
	g.Expect(Depth(EtcdMissing)).To(And(Equal(Depth(NodeUnhealthy)), Equal(Depth("ApplyFailed"))))
}

// A column that no code reads for the row's group would promise something that does not happen.
func TestColumnsAreSetOnlyWhereTheyAreRead(t *testing.T) {
	for _, row := range rows {
		g, isHold := NewWithT(t), row.Group == NodeHold
		g.Expect(row.Shared == NotShared || row.FromEvidence()).To(BeTrue(), row.Name)
		g.Expect(!row.AtRunTime && !row.MayFollow || row.FromEvidence()).To(BeTrue(), row.Name)
		g.Expect(!row.Deliberate || isHold || row.Group == ShootHold).To(BeTrue(), row.Name)
		g.Expect(!row.MassFailure || isHold).To(BeTrue(), row.Name)
		g.Expect(!row.Outage || row.Group == ShootHold).To(BeTrue(), row.Name)
		g.Expect(row.CopiedFrom != "").To(Equal(row.Group == Gardenlet), row.Name)
	}
}

// tableRows returns the second cell of each row of the pages' tables, under every reason that its first cell names.
func tableRows(t *testing.T, pages ...string) map[string]string {
	entries, quoted := map[string]string{}, regexp.MustCompile("`(?:<Kind>)?(\\w+)`")
	for _, page := range pages {
		text, err := os.ReadFile("../../../docs/" + page)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		for line := range strings.Lines(string(text)) {
			if cells := strings.Split(line, "|"); len(cells) > 3 && cells[0] == "" {
				for _, name := range quoted.FindAllStringSubmatch(cells[1], -1) {
					entries[name[1]] += strings.TrimSpace(cells[2])
				}
			}
		}
	}
	return entries
}

func TestTheManualHasEachReason(t *testing.T) {
	entries := tableRows(t, "conditions.md", "causes.md", "custom-checks.md", "risks.md")
	for _, row := range rows {
		if row.Meaning == "" || !strings.Contains(entries[row.Name], row.Meaning) {
			t.Errorf("the manual lacks the meaning of %s: run go run ./hack/docgen", row.Name)
		}
	}
}

func TestTheRunbookSaysWhatToDoAboutEachReason(t *testing.T) {
	entries := tableRows(t, "runbook.md")
	page, err := os.ReadFile("../../../docs/runbook.md")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, row := range rows {
		if row.Group != Healthy && entries[row.Name] == "" {
			t.Errorf("docs/runbook.md has no row that says what to do about %s", row.Name)
		}
		if anchor := `<a id="` + strings.ToLower(row.Name) + `">`; row.Group != Healthy && strings.Count(string(page), anchor) != 1 {
			t.Errorf("docs/runbook.md must have %s once, since notifications link to it", anchor)
		}
	}
}
