package view

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Markdown writes a post-mortem's timeline: a summary, what is missing, and a list with one item for each thing that began or ended.
// It is no table, since CommonMark has none.
func Markdown(out io.Writer, t query.Timeline, notes query.Notes) error {
	m := &postMortem{Timeline: t}
	m.addChanges()
	for _, e := range t.Entries {
		m.addEntry(e)
	}
	for _, gap := range t.Unobserved {
		m.add(gap.From, m.where("", gap.Seed), "Unobserved "+until(gap.From, gap.To)+": "+present.NotRunning+".")
	}

	subject := lo.Ternary(t.Namespace == "", "", " of "+code(summary.ShortName(t.Namespace)))
	blocks := []string{fmt.Sprintf("# Timeline%s, %s to %s UTC", subject, second(t.From), second(t.To)), m.summary()}
	if missing := m.missing(notes); len(missing) > 0 {
		blocks = append(blocks, "## What is missing", strings.Join(missing, "\n"))
	}
	if len(m.items) > 0 {
		blocks = append(blocks, "## What happened", strings.Join(present.OldestFirst(m.items), "\n"))
	}
	_, err := fmt.Fprintln(out, strings.Join(blocks, "\n\n"))
	return err
}

// postMortem collects the items of a timeline. Whatever it takes from the Timeline goes through code.
type postMortem struct {
	query.Timeline
	items   []present.Timed[string]
	changes int
}

// add adds an item, with a nested one for each detail.
func (m *postMortem) add(at time.Time, where, what string, details ...string) {
	item := "- **" + second(at) + "** " + lo.Ternary(where == "", "", where+": ") + what
	for _, detail := range lo.Compact(details) {
		item += "\n  - " + detail
	}
	m.items = append(m.items, present.Timed[string]{Start: at, Shown: item})
}

// where names the shoot and the seed, as far as the timeline has more than one.
func (m *postMortem) where(namespace, seed string) string {
	shoot := lo.Ternary(m.Namespace == "", code(summary.ShortName(namespace)), "")
	if m.Scope != query.ManySeeds || seed == "" || namespace != "" && m.Namespace != "" {
		return shoot
	}
	return lo.Ternary(shoot == "", "Seed ", shoot+" in seed ") + code(seed)
}

func (m *postMortem) addChanges() {
	late := func(c v1alpha1.Change) string {
		return lo.Ternary(c.FoundLate, " It was found late, and happened before.", "")
	}
	if m.Namespace != "" {
		for _, c := range m.Changes {
			m.add(c.At.Time, "", "Change: "+code(change.Clause(c.Change))+"."+late(c.Change))
		}
		m.changes = len(m.Changes)
		return
	}
	for _, w := range m.Waves {
		if len(w.Namespaces) == 1 {
			m.add(w.At.Time, m.where(w.Namespaces[0], w.Seed), "Change: "+code(present.WaveWords(w))+"."+late(w.Change))
			continue
		}
		shoots := lo.Map(w.Namespaces, func(namespace string, _ int) string { return code(summary.ShortName(namespace)) })
		what := fmt.Sprintf("Change of %d shoots, %s: %s.", len(shoots), until(w.At.Time, w.Last), code(present.WaveWords(w)))
		m.add(w.At.Time, m.where("", w.Seed), what+late(w.Change), text.Enumerate(shoots, ", "))
	}
	m.changes = len(m.Waves)
}

func (m *postMortem) addEntry(e history.Entry) {
	where := m.where(e.Namespace, e.Seed)
	conditions := lo.FilterMap(e.Conditions, func(c gardencorev1beta1.ConditionType, _ int) (string, bool) {
		return code(string(c)), c == e.Incident.Condition || len(e.SpansApart(c)) == 0
	})
	name := "**Outage** of " + strings.Join(conditions, ", ")
	if outage := e.Incident; outage != nil {
		began := name + " **began**."
		if outage.End == nil {
			began += " It is " + present.Ending(outage, m.Now).Text + "."
		}
		if outage.Relapses > 0 {
			began += " It had " + text.Count(int(outage.Relapses), "relapse") + "."
		}
		m.add(outage.Start.Time, where, began+lo.Ternary(outage.OwnersOwn, " It was the owner's own.", ""))
		for _, condition := range e.Conditions {
			for _, span := range e.SpansApart(condition) {
				m.addSpan(where, span, outage)
			}
		}
		for _, cause := range outage.Causes {
			m.addCause(where, cause, outage)
		}
	}
	for _, r := range e.Repairs {
		m.addRepair(where, r)
	}
	if outage := e.Incident; outage != nil && outage.End != nil {
		m.add(outage.End.Time, where, name+" **ended**: "+present.Ending(outage, m.Now).Text+".")
	}
}

// addSpan is for a condition that failed for only a part of its outage.
func (m *postMortem) addSpan(where string, s history.ConditionSpan, outage *v1alpha1.Incident) {
	lasted := "for " + present.Age(s.Start.Time, m.Now) + " so far"
	if s.End != nil {
		lasted = until(s.Start.Time, s.End.Time)
	}
	m.add(s.Start.Time, where, fmt.Sprintf("Condition %s **failed** %s%s. It is part of the outage that began at %s.",
		code(string(s.Condition)), lo.Ternary(s.Relapses > 0, "on and off ", ""), lasted, second(outage.Start.Time)))
}

func (m *postMortem) addCause(where string, c v1alpha1.IncidentCause, outage *v1alpha1.Incident) {
	name, start, end := "Cause "+code(c.Reason+" "+c.Name), cmp.Or(c.Since, &outage.Start).Time, cmp.Or(c.End, outage.End)
	lasted := "goes on"
	if end != nil {
		lasted = "lasted " + until(start, end.Time)
	}
	details := append([]string{c.Message}, present.ChangesBefore(c.Changes, c.Since)...)
	m.add(start, where, name+" began, and "+lasted+".", lo.Map(details, func(detail string, _ int) string { return code(detail) })...)
	if end != nil && !end.Equal(outage.End) {
		m.add(end.Time, where, name+" ended.")
	}
}

func (m *postMortem) addRepair(where string, r v1alpha1.RepairRecord) {
	name, outcome := "Repair of "+code(cmp.Or(r.Node, r.Name)), code(present.RepairOutcome(r))
	steps := lo.Map(r.Steps, func(step v1alpha1.StepKind, i int) string { return fmt.Sprintf("Step %d: %s", i+1, code(string(step))) })
	if r.End == nil {
		m.add(r.Start.Time, where, name+" began, and is still open: "+outcome+".", steps...)
		return
	}
	m.add(r.Start.Time, where, name+" began.", steps...)
	m.add(r.End.Time, where, name+" ended "+present.Elapsed(r.Start, r.End, m.Now).Text+": "+outcome+".")
}

func (m *postMortem) summary() string {
	outages := lo.Filter(m.Entries, func(e history.Entry, _ int) bool { return e.Incident != nil })
	counted := text.Count(len(outages), "outage")
	if shoots := lo.UniqBy(outages, func(e history.Entry) string { return e.Namespace }); len(shoots) > 1 {
		counted += " in " + text.Count(len(shoots), "shoot")
	}
	repairs := lo.SumBy(m.Entries, func(e history.Entry) int { return len(e.Repairs) })
	sentences := []string{fmt.Sprintf("On record: %s, %s and %s.", counted, text.Count(repairs, "repair"), text.Count(m.changes, "change"))}
	if len(outages) > 0 {
		length := func(e history.Entry) time.Duration {
			return cmp.Or(lo.FromPtr(e.Incident.End).Time, m.Now).Sub(e.Start())
		}
		longest := lo.MaxBy(outages, func(a, b history.Entry) bool { return length(a) > length(b) })
		facts := []string{
			m.where(longest.Namespace, ""), code(present.DeepestCause(longest.Incident)), present.Ending(longest.Incident, m.Now).Text,
		}
		sentences = append(sentences, lo.Ternary(len(outages) > 1, "The longest outage: ", "The outage: ")+strings.Join(lo.Compact(facts), ", ")+".")
		if down := present.APIServerApart(longest, m.Now); down != "" {
			sentences = append(sentences, "In it, the API server was down "+down+".")
		}
	}
	if len(m.Unreachable) > 0 {
		sentences = append(sentences, "**This timeline is incomplete.**")
	}
	if len(m.Unobserved) > 0 {
		sentences = append(sentences, "Some of the time was not observed.")
	}
	return strings.Join(append(sentences, "All times are in UTC."), "\n")
}

func (m *postMortem) missing(notes query.Notes) (items []string) {
	for _, seed := range m.Unreachable {
		unread := lo.Ternary(seed.Seed == "", "A seed", "Seed "+code(seed.Seed))
		items = append(items, "- "+unread+" could not be read: "+code(seed.Error))
	}
	for _, note := range notes {
		items = append(items, "- "+code(note))
	}
	return items
}

func second(t time.Time) string { return t.UTC().Format(time.DateTime) }

func until(start, end time.Time) string {
	return "until " + second(end) + " (" + present.Age(start, end) + ")"
}

var backticks = regexp.MustCompile("`+")

// code returns the text as a code span, or nothing if it is empty. Escapes would not do: GitHub finds mentions, issue numbers and
// emoji after it has rendered them, and spares only code.
func code(s string) string {
	if s = text.Line(s, maxTextBytes); s == "" {
		return ""
	}
	// GitHub takes no fence of over 80 backticks. Within maxTextBytes, the shortest that the text lacks is below that.
	fence, runs := "`", backticks.FindAllString(s, -1)
	for slices.Contains(runs, fence) {
		fence += "`"
	}
	if len(runs) > 0 {
		s = " " + s + " "
	}
	return fence + s + fence
}
