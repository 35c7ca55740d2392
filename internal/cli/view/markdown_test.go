package view

import (
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	goldmarktext "github.com/yuin/goldmark/text"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

func minute(n int) *metav1.Time {
	return new(metav1.NewTime(time.Date(2026, 3, 2, 3, n, 7, 0, time.UTC)))
}

// night is a timeline with one of everything, in which each text comes from said.
func night(said func(string) string) query.Timeline {
	web, db := said("shoot--demo--web"), said("shoot--demo--db")
	upgrade := v1alpha1.Change{At: *minute(1), Kind: v1alpha1.ChangeGardener, From: said("v1.155.0"), To: said("v1.156.0")}
	pause := v1alpha1.Change{At: *minute(12), Kind: v1alpha1.ChangePause, Name: said("Seed"), To: v1alpha1.StatePaused, By: said("alice")}
	return query.Timeline{
		Span: history.Span{From: minute(0).Time, To: minute(50).Time}, Now: minute(50).Time, Scope: query.ManySeeds,
		Entries: []history.Entry{{
			Namespace: web, Seed: said("eu1"), Conditions: []gardencorev1beta1.ConditionType{gardencorev1beta1.ConditionType(said("EveryNodeReady"))},
			Incident: &v1alpha1.Incident{Start: *minute(5), End: minute(20), Recovered: true, Causes: []v1alpha1.IncidentCause{
				{Reason: said("NodeUnhealthy"), Name: said("a"), Message: said("It is down."), Since: minute(5), End: minute(15), Changes: []v1alpha1.Change{upgrade}},
				{Reason: said("DrainBlocked"), Since: minute(14), End: minute(20)},
			}},
			Repairs: []v1alpha1.RepairRecord{{
				Node: said("a"), Start: *minute(10), End: minute(19), Phase: v1alpha1.RepairPhase(said("Succeeded")),
				Steps: []v1alpha1.StepKind{v1alpha1.StepKind(said("restartServices")), v1alpha1.StepReplaceMachine},
			}},
		}, {
			Namespace: db, Conditions: []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootAPIServerAvailable},
			Incident: &v1alpha1.Incident{Start: *minute(45), Causes: []v1alpha1.IncidentCause{{Reason: said("EtcdFull")}}},
		}},
		Changes: []history.ShootChange{{Namespace: web, Change: upgrade}, {Namespace: web, Change: pause}},
		Waves: []history.Wave{
			{Change: upgrade, Last: minute(3).Time, Namespaces: []string{web, db}}, {Change: pause, Seed: said("eu1"), Namespaces: []string{web}},
		},
		Unobserved: []query.Gap{{Span: history.Span{From: minute(30).Time, To: minute(36).Time}, Seed: said("eu1")}},
		Gaps:       query.Gaps{Unreachable: []query.SeedProblem{{Seed: said("us1"), Error: said("no answer")}}},
	}
}

func markdownOf(g Gomega, t query.Timeline, notes ...string) string {
	var out strings.Builder
	g.Expect(Markdown(&out, t, notes)).To(Succeed())
	return out.String()
}

func TestAPostMortemHasEachBeginningAndEndInOrder(t *testing.T) {
	g := NewWithT(t)
	out := markdownOf(g, night(func(s string) string { return s }), "A history is full.")
	g.Expect(strings.NewReplacer("`", "'", "2026-03-02 ", "").Replace(out)).To(Equal(`# Timeline, 03:00:07 to 03:50:07 UTC

On record: 2 outages in 2 shoots, 1 repair and 2 changes.
The longest outage: 'demo/web', 'NodeUnhealthy a +1, 4 minutes after Gardener went from v1.155.0 to v1.156.0', recovered after 15m.
**This timeline is incomplete.**
Some of the time was not observed.
All times are in UTC.

## What is missing

- Seed 'us1' could not be read: 'no answer'
- 'A history is full.'

## What happened

- **03:01:07** Change of 2 shoots, until 03:03:07 (2m): 'Gardener went from v1.155.0 to v1.156.0'.
  - 'demo/web', 'demo/db'
- **03:05:07** 'demo/web' in seed 'eu1': **Outage** of 'EveryNodeReady' **began**.
- **03:05:07** 'demo/web' in seed 'eu1': Cause 'NodeUnhealthy a' began, and lasted until 03:15:07 (10m).
  - 'It is down.'
  - 'It began 4 minutes after Gardener went from v1.155.0 to v1.156.0.'
- **03:10:07** 'demo/web' in seed 'eu1': Repair of 'a' began.
  - Step 1: 'restartServices'
  - Step 2: 'replaceMachine'
- **03:12:07** 'demo/web' in seed 'eu1': Change: 'repairs were paused in the Seed by alice'.
- **03:14:07** 'demo/web' in seed 'eu1': Cause 'DrainBlocked' began, and lasted until 03:20:07 (6m).
- **03:15:07** 'demo/web' in seed 'eu1': Cause 'NodeUnhealthy a' ended.
- **03:19:07** 'demo/web' in seed 'eu1': Repair of 'a' ended after 9m: 'Succeeded'.
- **03:20:07** 'demo/web' in seed 'eu1': **Outage** of 'EveryNodeReady' **ended**: recovered after 15m.
- **03:30:07** Seed 'eu1': Unobserved until 03:36:07 (6m): the extension did not run.
- **03:45:07** 'demo/db': **Outage** of 'APIServerAvailable' **began**. It is ongoing for 5m.
- **03:45:07** 'demo/db': Cause 'EtcdFull' began, and goes on.
`))
}

// parse returns the document's elements with the text outside of code, and apart from them the text of each code span.
func parse(g Gomega, parser goldmark.Markdown, document string) (outside string, spans []string) {
	source := []byte(document)
	g.Expect(ast.Walk(parser.Parser().Parse(goldmarktext.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		outside += "<" + n.Kind().String() + ">"
		switch n := n.(type) {
		case *ast.CodeSpan:
			if entering {
				spans = append(spans, string(n.FirstChild().(*ast.Text).Value(source)))
			}
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			outside += string(n.Value(source))
		}
		return ast.WalkContinue, nil
	})).To(Succeed())
	return outside, spans
}

// GitHub looks for mentions, issue numbers and emoji in all text but code, so nothing from a cluster may end up outside of that.
func TestTextFromShootsStaysCodeInMarkdown(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"`", "``", "```", "|", `\`, " ", "\n", "\n\n", "\r", "\t", "\x00", "\x1b[2J", "\u202e", "\u2028", "\xff", "*", "_", "~~", "$", "# ", "- ", "> ",
		"<script>", "<!--", "</code>", "&lt;", "[a](b)", "![a](b)", "[^1]", "https://a.example", "www.a.example", "a@b.example", "@all", "#123", ":x:",
	})
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		hostile := func(s string) string {
			around := rapid.SliceOfN(pieces, 0, 5)
			return strings.Join(around.Draw(t, "before"), "") + s + strings.Join(around.Draw(t, "after"), "")
		}
		plain, marked, note := night(func(s string) string { return s }), night(hostile), hostile("note")
		if rapid.Bool().Draw(t, "one shoot") {
			plain.Namespace, marked.Namespace = plain.Entries[0].Namespace, marked.Entries[0].Namespace
		}
		document := markdownOf(g, marked, note)
		g.Expect(document).NotTo(MatchRegexp(`[\x00-\x09\x0b-\x1f\x{202e}\x{2028}]`))
		for _, parser := range []goldmark.Markdown{goldmark.New(), goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))} {
			want, _ := parse(g, parser, markdownOf(g, plain, "note"))
			outside, spans := parse(g, parser, document)
			g.Expect(outside).To(Equal(want))
			g.Expect(spans).To(ContainElements(text.Line(note, maxTextBytes), text.Line(marked.Entries[0].Incident.Causes[0].Message, maxTextBytes)))
		}
	})
}

func TestAFenceIsNeverTooLongForGitHub(t *testing.T) {
	var runs []string
	for length := range 100 {
		runs = append(runs, strings.Repeat("`", length+1))
	}
	for _, s := range []string{strings.Join(runs, " "), runs[99]} {
		fence, _, _ := strings.Cut(code(s), " ")
		NewWithT(t).Expect(len(fence)).To(BeNumerically("<", 80))
	}
}
