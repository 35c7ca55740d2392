package view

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
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	dateAndTime = "Jan 2 15:04"
	notRunning  = "the extension did not run"
)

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
	var children []timed[branch]
	for _, b := range history.Batches(t.Changes) {
		children = append(children, timed[branch]{b.At.Time, batch(b)})
	}
	for _, e := range t.Entries {
		repairs := branches(e.Repairs, func(r v1alpha1.RepairRecord) branch { return repairRecord(r, t.To) })
		if e.Incident == nil {
			children = append(children, timed[branch]{e.Start(), repairs[0]})
			continue
		}
		b := incident(*e.Incident, t.To)
		b.children = append(b.children, repairs...)
		children = append(children, timed[branch]{e.Start(), b})
	}
	for _, gap := range t.Unobserved {
		children = append(children, timed[branch]{gap.From, branch{heading: []span{
			{text: gap.From.UTC().Format(dateAndTime)}, {"Unobserved", unsure},
			{text: "for " + age(gap.From, gap.To) + ": " + notRunning},
		}}})
	}
	heading := plainCells("Shoot "+summary.ShortName(t.Namespace), "since "+t.From.UTC().Format(dateAndTime), "times in UTC")
	return p.trees(branch{heading: heading, children: oldestFirst(children)})
}

// SeedTimeline prints a row for each incident, repair and wave of changes, at the time when it started.
func (p *Printer) SeedTimeline(t query.Timeline) error {
	rows := p.changeRows(t.Changes)
	add := func(start time.Time, end *metav1.Time, ongoing tone, rest ...string) {
		cells := []span{{text: start.UTC().Format(dateAndTime)}, {"ongoing", ongoing}}
		if end != nil {
			cells[1] = span{text: age(start, end.Time)}
		}
		rows = append(rows, timed[[]span]{start, append(cells, plainCells(rest...)...)})
	}
	for _, e := range t.Entries {
		shoot, cause := summary.ShortName(e.Namespace), ""
		if i := e.Incident; i != nil {
			if len(i.Causes) > 0 {
				cause = firstCause(i.Causes[0].Reason, i.Causes[0].Name, len(i.Causes))
				if first := i.Causes[0]; len(first.Changes) > 0 && first.Since != nil {
					cause += ", " + change.Before(first.Changes[0], first.Since.Time)
				}
			}
			add(i.Start.Time, i.End, bad, shoot, shortCondition(i.Condition), cause)
		}
		for _, r := range e.Repairs {
			add(r.Start.Time, r.End, pending, shoot, "repair", cmp.Or(r.Node, r.Name)+" "+outcome(r).text)
		}
	}
	for _, gap := range t.Unobserved {
		add(gap.From, &metav1.Time{Time: gap.To}, plain, "all", "unobserved", notRunning)
	}
	last := lo.Ternary(len(t.Changes) > 0, "CAUSE, REPAIR OR CHANGE", "CAUSE OR REPAIR")
	return p.table([]string{"START (UTC)", "LASTED", "SHOOT", "WHAT", last}, oldestFirst(rows)...)
}

// changeRows has a row for each wave or, if wide, for each change.
func (p *Printer) changeRows(changes []history.ShootChange) (rows []timed[[]span]) {
	add := func(start time.Time, lasted, shoots, what string) {
		rows = append(rows, timed[[]span]{start, plainCells(start.UTC().Format(dateAndTime), lasted, shoots, "change", what)})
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
			add(w.At.Time, age(w.At.Time, w.Last), text.Count(len(w.Namespaces), "shoot"), what)
		}
	}
	return rows
}

func batch(b history.Batch) branch {
	heading := plainCells(b.At.UTC().Format(dateAndTime), "Change", change.Clause(b.Change))
	if b.FoundLate {
		heading = append(heading, span{"found late", unsure})
	}
	return branch{heading: heading, children: branches(b.Images, func(c v1alpha1.Change) branch {
		return branch{heading: plainCells(c.At.UTC().Format(dateAndTime), change.Clause(c))}
	})}
}

// incidents is the tree of a shoot's last few incidents.
func incidents(latest []v1alpha1.Incident, now time.Time) branch {
	return branch{
		heading:  plainCells("Incidents", "the last few, newest first, times in UTC"),
		children: branches(latest, func(i v1alpha1.Incident) branch { return incident(i, now) }),
	}
}

func incident(i v1alpha1.Incident, now time.Time) branch {
	b := branch{heading: plainCells(i.Start.UTC().Format(dateAndTime), string(i.Condition))}
	switch {
	case i.End == nil:
		b.heading = append(b.heading, span{"ongoing for " + age(i.Start.Time, now), bad})
	case i.Recovered:
		b.heading = append(b.heading, span{"recovered after " + age(i.Start.Time, i.End.Time), good})
	default:
		b.heading = append(b.heading, span{"no longer checked after " + age(i.Start.Time, i.End.Time), unsure})
	}
	if i.Relapses > 0 {
		b.heading = append(b.heading, span{text: text.Count(int(i.Relapses), "relapse")})
	}
	for _, cause := range i.Causes {
		notes := append([]string{cause.Message}, changesBefore(cause.Changes, cause.Since)...)
		b.children = append(b.children, branch{heading: plainCells(cause.Reason, cause.Name), notes: notes})
	}
	return b
}

func repairRecord(r v1alpha1.RepairRecord, now time.Time) branch {
	b := branch{heading: []span{{text: r.Start.UTC().Format(dateAndTime)}, {text: "Repair of " + cmp.Or(r.Node, r.Name)}, outcome(r), elapsed(r.Start, r.End, now)}}
	if steps := lo.Map(r.Steps, func(step v1alpha1.StepKind, _ int) string { return string(step) }); len(steps) > 0 {
		b.notes = []string{"Steps: " + strings.Join(steps, ", ")}
	}
	return b
}

func outcome(r v1alpha1.RepairRecord) span {
	switch r.By {
	case v1alpha1.RepairerMCM:
		return span{text: "replaced by MCM"}
	case v1alpha1.RepairerAutoscaler:
		return span{text: "removed by the autoscaler"}
	}
	return span{string(r.Phase), repairTones[r.Phase]}
}

// shortCondition returns a condition's type for a narrow column: ControlPlane for ControlPlaneHealthy.
func shortCondition(condition gardencorev1beta1.ConditionType) string {
	return conditionShortener.Replace(string(condition))
}

var conditionShortener = strings.NewReplacer("ComponentsHealthy", "", "Healthy", "", "Available", "", "EveryNodeReady", "Nodes", "NodeRemediation", "Remediation")
