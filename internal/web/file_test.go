package web

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// busyDay has an outage of ten minutes in each shoot, one after another, and the last shoot's is twice as long.
func busyDay(shoots int) query.Timeline {
	t := query.Timeline{Span: history.Span{From: noon.Add(-history.Day), To: noon}, Now: noon}
	for i := range shoots {
		start := t.From.Add(23 * time.Hour / time.Duration(shoots) * time.Duration(i))
		end := start.Add(lo.Ternary(i == shoots-1, 20*time.Minute, 10*time.Minute))
		t.Entries = append(t.Entries, history.Entry{
			Namespace: fmt.Sprint("shoot--demo--s", i), Incident: &v1alpha1.Incident{Start: metav1.NewTime(start), End: new(metav1.NewTime(end))},
		})
	}
	return t
}

func TestAChartOfThousandsSaysWhatItLeavesOut(t *testing.T) {
	g, c := NewWithT(t), newTimelineView(address{}, busyDay(5000), rowsPerPage).Chart
	g.Expect(c.Groups).To(HaveExactElements(HaveField("Lanes", HaveLen(lanesShown))))
	g.Expect(c.Groups[0].Lanes[0].Name).To(Equal("demo/s4999"))
	g.Expect(c.Caption).To(ContainSubstring("12 longest of 5000 shoots"))
	// 3.6 begin in each minute, and those of 25 minutes reach into a column.
	g.Expect(c.Peak).To(BeNumerically("~", 91, 1))
}

func TestAShootCountsOnceInAColumn(t *testing.T) {
	day := busyDay(500)
	for i := range day.Entries {
		day.Entries[i].Namespace = "shoot--demo--web"
	}
	c := newTimelineView(address{}, day, rowsPerPage).Chart
	NewWithT(t).Expect(c).To(And(HaveField("Peak", 1), HaveField("Groups", HaveExactElements(HaveField("Lanes", HaveExactElements(
		HaveField("Marks", HaveExactElements(HaveField("More", 499)))))))))
}

func TestAFileHasAllRowsAndTheUnreadSeedsAndNeedsNothingElse(t *testing.T) {
	g, out, day := NewWithT(t), &strings.Builder{}, busyDay(3*rowsPerPage)
	day.Unreachable = []query.SeedProblem{{Seed: "seed-a", Error: "it refuses"}}
	g.Expect(WriteTimeline(out, day, query.Notes{"A history is full."})).To(Succeed())
	g.Expect(strings.Count(out.String(), "<time>")).To(Equal(3 * rowsPerPage))
	g.Expect(wordsOf(out.String())).To(MatchRegexp(`As of 2 March 2026, 12:00 .* Seed seed-a is unread .* it refuses .* A history is full. This file was made`))
	g.Expect(out.String()).To(And(ContainSubstring(`content="default-src &#39;none&#39;;`), Not(MatchRegexp(`<script|<form|<link|href=|src=`))))
}

func TestAnOwnersFileNamesNoSeed(t *testing.T) {
	g, out := NewWithT(t), &strings.Builder{}
	g.Expect(WriteShoot(out, query.NewShoot(v1alpha1.ShootHealth{}, "", "").Description(noon), nil)).To(Succeed())
	g.Expect(wordsOf(out.String())).To(And(ContainSubstring("There is no verdict yet."), Not(ContainSubstring("seed"))))
}
