package present

import (
	"cmp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// NotRunning explains an unobserved time.
const NotRunning = "the extension did not run"

// Timed is something to show, and when it began.
type Timed[T any] struct {
	Start time.Time
	Shown T
}

// OldestFirst sorts the items, and drops their times.
func OldestFirst[T any](items []Timed[T]) []T {
	slices.SortStableFunc(items, func(a, b Timed[T]) int { return a.Start.Compare(b.Start) })
	return lo.Map(items, func(item Timed[T], _ int) T { return item.Shown })
}

// ShootTimeline has a branch for each of one shoot's changes, outages, lone repairs and unobserved times, oldest first.
func ShootTimeline(t query.Timeline) []Branch {
	var all []Timed[Branch]
	for _, b := range history.Batches(t.Changes) {
		all = append(all, Timed[Branch]{b.At.Time, batch(b)})
	}
	for _, e := range t.Entries {
		all = append(all, Timed[Branch]{e.Start(), Entry(e, t.Now)})
	}
	for _, gap := range t.Unobserved {
		all = append(all, Timed[Branch]{gap.From, Branch{Heading: []Span{
			{Text: gap.From.UTC().Format(DateAndTime)}, Unsure.Span("Unobserved"), {Text: "for " + Age(gap.From, gap.To) + ": " + NotRunning},
		}}})
	}
	return OldestFirst(all)
}

// Outages is the tree of a shoot's last few outages.
func Outages(latest []history.Entry, now time.Time) Branch {
	return Branch{
		Heading:  Spans("Outages", "the last few, newest first, times in UTC"),
		Children: Branches(latest, func(e history.Entry) Branch { return Entry(e, now) }),
	}
}

// Entry is an outage, and beneath it the conditions with times of their own, its causes and its repairs, or else a lone repair.
func Entry(e history.Entry, now time.Time) Branch {
	repairs := Branches(e.Repairs, func(r v1alpha1.RepairRecord) Branch { return repairRecord(r, now) })
	i := e.Incident
	if i == nil {
		return repairs[0]
	}
	conditions := lo.Map(e.Conditions, func(c gardencorev1beta1.ConditionType, _ int) string { return string(c) })
	b := Branch{Heading: append(Spans(i.Start.UTC().Format(DateAndTime), strings.Join(conditions, ", ")), Ending(i, now))}
	if i.Relapses > 0 {
		b.Heading = append(b.Heading, Span{Text: text.Count(int(i.Relapses), "relapse")})
	}
	for _, condition := range e.Conditions {
		if spans := e.SpansApart(condition); len(spans) > 0 {
			times := lo.Map(spans, func(s history.ConditionSpan, _ int) string { return fromTo(&s.Start, s.End, i.Start.Time) })
			heading := Spans(string(condition), "failed "+howLong(spans, now), text.Enumerate(times, ", "))
			b.Children = append(b.Children, Branch{Heading: heading})
		}
	}
	for _, cause := range i.Causes {
		notes := append([]string{cause.Message}, ChangesBefore(cause.Changes, cause.Since)...)
		b.Children = append(b.Children, Branch{Heading: Spans(cause.Reason, cause.Name, fromTo(cause.Since, cause.End, i.Start.Time)), Notes: notes})
	}
	b.Children = append(b.Children, repairs...)
	return b
}

// Ending says how an outage ended and after how long, or for how long it has gone on.
func Ending(i *v1alpha1.Incident, now time.Time) Span {
	switch {
	case i.End == nil:
		return Bad.Span("ongoing for " + Age(i.Start.Time, now))
	case i.Recovered:
		return Good.Span("recovered after " + Age(i.Start.Time, i.End.Time))
	}
	return Unsure.Span("no longer checked after " + Age(i.Start.Time, i.End.Time))
}

// fromTo gives a date only where that is not the outage's first day.
func fromTo(start, end *metav1.Time, outageStart time.Time) string {
	clock := func(t time.Time) string { return Clock(t, outageStart) + t.UTC().Format(":05") }
	switch {
	case start == nil:
		return ""
	case end == nil:
		return "since " + clock(start.Time)
	}
	return clock(start.Time) + " to " + clock(end.Time)
}

// howLong adds up the spans of one condition: "for 60s", "2 times for 10m in all" or "on and off for 5m so far".
func howLong(spans []history.ConditionSpan, now time.Time) string {
	length := lo.SumBy(spans, func(s history.ConditionSpan) time.Duration {
		return cmp.Or(lo.FromPtr(s.End).Time, now).Sub(s.Start.Time)
	})
	words := "for " + Age(now, now.Add(length))
	switch {
	case slices.ContainsFunc(spans, func(s history.ConditionSpan) bool { return s.Relapses > 0 }):
		words = "on and off " + words
	case len(spans) > 1:
		words = text.Count(len(spans), "time") + " " + words + " in all"
	}
	return words + lo.Ternary(spans[len(spans)-1].End == nil, " so far", "")
}

// APIServerApart says for how long the API server was down, if that was only a part of the outage.
func APIServerApart(e history.Entry, now time.Time) string {
	if spans := e.SpansApart(gardencorev1beta1.ShootAPIServerAvailable); len(spans) > 0 {
		return howLong(spans, now)
	}
	return ""
}

// LeadingCause is an outage's text in a row: "DiskFull etcd-main; API server down for 60s".
func LeadingCause(e history.Entry, now time.Time) string {
	words := []string{DeepestCause(e.Incident)}
	if down := APIServerApart(e, now); down != "" {
		words = append(words, "API server down "+down)
	}
	return strings.Join(lo.Compact(words), "; ")
}

// DeepestCause names an outage's deepest cause and the change before it, and counts its other causes.
func DeepestCause(i *v1alpha1.Incident) string {
	if len(i.Causes) == 0 {
		return ""
	}
	first := i.Causes[0]
	words := FirstCause(first.Reason, first.Name, len(i.Causes))
	if len(first.Changes) > 0 && first.Since != nil {
		words += ", " + change.Before(first.Changes[0], first.Since.Time)
	}
	return words
}

// WaveWords says what the shoots of a wave have had.
func WaveWords(w history.Wave) string {
	switch {
	case w.Kind == v1alpha1.ChangeImage && w.To == "":
		return "new images for " + text.Enumerate(w.Workloads, ", ")
	case len(w.Workloads) > 0:
		return change.Clause(w.Change) + ", with new images for " + text.Count(len(w.Workloads), "workload")
	}
	return change.Clause(w.Change)
}

func batch(b history.Batch) Branch {
	heading := Spans(b.At.UTC().Format(DateAndTime), "Change", change.Clause(b.Change))
	if b.FoundLate {
		heading = append(heading, Unsure.Span("found late"))
	}
	return Branch{Heading: heading, Children: Branches(b.Images, func(c v1alpha1.Change) Branch {
		return Branch{Heading: Spans(c.At.UTC().Format(DateAndTime), change.Clause(c))}
	})}
}

func repairRecord(r v1alpha1.RepairRecord, now time.Time) Branch {
	b := Branch{Heading: Spans(r.Start.UTC().Format(DateAndTime), "Repair of "+cmp.Or(r.Node, r.Name))}
	b.Heading = append(b.Heading, RepairTone(r.Phase).Span(RepairOutcome(r)), Elapsed(r.Start, r.End, now))
	if steps := lo.Map(r.Steps, func(step v1alpha1.StepKind, _ int) string { return string(step) }); len(steps) > 0 {
		b.Notes = []string{"Steps: " + strings.Join(steps, ", ")}
	}
	return b
}

// RepairOutcome is the phase of our repair, or who else removed the machine.
func RepairOutcome(r v1alpha1.RepairRecord) string {
	switch r.By {
	case v1alpha1.RepairerMCM:
		return "replaced by MCM"
	case v1alpha1.RepairerAutoscaler:
		return "removed by the autoscaler"
	}
	return string(r.Phase)
}

// ShortCondition returns a condition's type for a narrow column: ControlPlane for ControlPlaneHealthy.
func ShortCondition(condition gardencorev1beta1.ConditionType) string {
	return conditionShortener.Replace(string(condition))
}

var conditionShortener = strings.NewReplacer(
	"ComponentsHealthy", "", "Healthy", "", "Available", "", "EveryNodeReady", "Nodes", "NodeRemediation", "Remediation")
