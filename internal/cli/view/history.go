package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const notRunning = "the extension did not run"

// timed is a row or a branch, and when what it shows began.
type timed[T any] struct {
	start time.Time
	shown T
}

func oldestFirst[T any](items []timed[T]) []T {
	slices.SortStableFunc(items, func(a, b timed[T]) int { return a.start.Compare(b.start) })
	return lo.Map(items, func(item timed[T], _ int) T { return item.shown })
}

// ShootTimeline prints one shoot's changes, and its incidents with all their causes and repairs.
func (p *Printer) ShootTimeline(t query.Timeline) error {
	var children []timed[present.Branch]
	for _, b := range history.Batches(t.Changes) {
		children = append(children, timed[present.Branch]{b.At.Time, batch(b)})
	}
	for _, e := range t.Entries {
		repairs := present.Branches(e.Repairs, func(r v1alpha1.RepairRecord) present.Branch { return repairRecord(r, t.To) })
		if e.Incident == nil {
			children = append(children, timed[present.Branch]{e.Start(), repairs[0]})
			continue
		}
		b := present.Incident(*e.Incident, t.To)
		b.Children = append(b.Children, repairs...)
		children = append(children, timed[present.Branch]{e.Start(), b})
	}
	for _, gap := range t.Unobserved {
		children = append(children, timed[present.Branch]{gap.From, present.Branch{Heading: []present.Span{
			{Text: gap.From.UTC().Format(present.DateAndTime)}, present.Unsure.Span("Unobserved"),
			{Text: "for " + present.Age(gap.From, gap.To) + ": " + notRunning},
		}}})
	}
	heading := present.Spans("Shoot "+summary.ShortName(t.Namespace), "since "+t.From.UTC().Format(present.DateAndTime), "times in UTC")
	return p.trees(present.Branch{Heading: heading, Children: oldestFirst(children)})
}

// SeedTimeline prints a row for each incident, repair and wave of changes, at the time when it started.
func (p *Printer) SeedTimeline(t query.Timeline) error {
	rows := p.changeRows(t.Changes)
	add := func(start time.Time, end *metav1.Time, ongoing present.Tone, rest ...string) {
		cells := []present.Span{{Text: start.UTC().Format(present.DateAndTime)}, ongoing.Span("ongoing")}
		if end != nil {
			cells[1] = present.Span{Text: present.Age(start, end.Time)}
		}
		rows = append(rows, timed[[]present.Span]{start, append(cells, present.Spans(rest...)...)})
	}
	for _, e := range t.Entries {
		shoot, cause := summary.ShortName(e.Namespace), ""
		if i := e.Incident; i != nil {
			if len(i.Causes) > 0 {
				cause = present.FirstCause(i.Causes[0].Reason, i.Causes[0].Name, len(i.Causes))
				if first := i.Causes[0]; len(first.Changes) > 0 && first.Since != nil {
					cause += ", " + change.Before(first.Changes[0], first.Since.Time)
				}
			}
			add(i.Start.Time, i.End, present.Bad, shoot, shortCondition(i.Condition), cause)
		}
		for _, r := range e.Repairs {
			add(r.Start.Time, r.End, present.Pending, shoot, "repair", cmp.Or(r.Node, r.Name)+" "+outcome(r).Text)
		}
	}
	for _, gap := range t.Unobserved {
		add(gap.From, &metav1.Time{Time: gap.To}, present.Plain, "all", "unobserved", notRunning)
	}
	last := lo.Ternary(len(t.Changes) > 0, "CAUSE, REPAIR OR CHANGE", "CAUSE OR REPAIR")
	return p.table([]string{"START (UTC)", "LASTED", "SHOOT", "WHAT", last}, oldestFirst(rows)...)
}

// changeRows has a row for each wave or, if wide, for each change.
func (p *Printer) changeRows(changes []history.ShootChange) (rows []timed[[]present.Span]) {
	add := func(start time.Time, lasted, shoots, what string) {
		rows = append(rows, timed[[]present.Span]{start, present.Spans(start.UTC().Format(present.DateAndTime), lasted, shoots, "change", what)})
	}
	if p.Wide {
		for _, c := range changes {
			add(c.At.Time, "-", summary.ShortName(c.Namespace), change.Clause(c.Change))
		}
		return rows
	}
	for _, w := range history.Waves(history.Batches(changes)) {
		what := change.Clause(w.Change)
		if w.Kind == v1alpha1.ChangeImage && w.To == "" {
			what = "new images for " + text.Enumerate(w.Workloads, ", ")
		} else if len(w.Workloads) > 0 {
			what += ", with new images for " + text.Count(len(w.Workloads), "workload")
		}
		if len(w.Namespaces) == 1 {
			add(w.At.Time, "-", summary.ShortName(w.Namespaces[0]), what)
		} else {
			add(w.At.Time, present.Age(w.At.Time, w.Last), text.Count(len(w.Namespaces), "shoot"), what)
		}
	}
	return rows
}

func batch(b history.Batch) present.Branch {
	heading := present.Spans(b.At.UTC().Format(present.DateAndTime), "Change", change.Clause(b.Change))
	if b.FoundLate {
		heading = append(heading, present.Unsure.Span("found late"))
	}
	return present.Branch{Heading: heading, Children: present.Branches(b.Images, func(c v1alpha1.Change) present.Branch {
		return present.Branch{Heading: present.Spans(c.At.UTC().Format(present.DateAndTime), change.Clause(c))}
	})}
}

func repairRecord(r v1alpha1.RepairRecord, now time.Time) present.Branch {
	b := present.Branch{Heading: []present.Span{{Text: r.Start.UTC().Format(present.DateAndTime)}, {Text: "Repair of " + cmp.Or(r.Node, r.Name)}, outcome(r), present.Elapsed(r.Start, r.End, now)}}
	if steps := lo.Map(r.Steps, func(step v1alpha1.StepKind, _ int) string { return string(step) }); len(steps) > 0 {
		b.Notes = []string{"Steps: " + strings.Join(steps, ", ")}
	}
	return b
}

func outcome(r v1alpha1.RepairRecord) present.Span {
	switch r.By {
	case v1alpha1.RepairerMCM:
		return present.Span{Text: "replaced by MCM"}
	case v1alpha1.RepairerAutoscaler:
		return present.Span{Text: "removed by the autoscaler"}
	}
	return present.RepairTone(r.Phase).Span(string(r.Phase))
}

// shortCondition returns a condition's type for a narrow column: ControlPlane for ControlPlaneHealthy.
func shortCondition(condition gardencorev1beta1.ConditionType) string {
	return conditionShortener.Replace(string(condition))
}

var conditionShortener = strings.NewReplacer("ComponentsHealthy", "", "Healthy", "", "Available", "", "EveryNodeReady", "Nodes", "NodeRemediation", "Remediation")
