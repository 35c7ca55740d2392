package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	dateAndTime = "Jan 2 15:04"
	notRunning  = "the extension did not run"
)

// inOrder renders the entries and the unobserved times, and returns them sorted by their start.
func inOrder[T any](t query.Timeline, entry func(history.Entry) T, gap func(history.Span) T) (rendered []T) {
	gaps := t.Unobserved
	for _, e := range t.Entries {
		for ; len(gaps) > 0 && gaps[0].From.Before(e.Start()); gaps = gaps[1:] {
			rendered = append(rendered, gap(gaps[0]))
		}
		rendered = append(rendered, entry(e))
	}
	for _, rest := range gaps {
		rendered = append(rendered, gap(rest))
	}
	return rendered
}

// ShootTimeline prints one shoot's incidents with all their causes and repairs.
func (p *Printer) ShootTimeline(t query.Timeline) error {
	return p.trees(branch{
		heading: plainCells("Shoot "+summary.ShortName(t.Namespace), "since "+t.From.UTC().Format(dateAndTime), "times in UTC"),
		children: inOrder(t, func(e history.Entry) branch {
			if e.Incident == nil {
				return repairRecord(e.Repairs[0], t.To)
			}
			b := incident(*e.Incident, t.To)
			for _, repair := range e.Repairs {
				b.children = append(b.children, repairRecord(repair, t.To))
			}
			return b
		}, func(gap history.Span) branch {
			return branch{heading: []span{{text: gap.From.UTC().Format(dateAndTime)}, {"Unobserved", unsure}, {text: "for " + age(gap.From, gap.To) + ": " + notRunning}}}
		}),
	})
}

// SeedTimeline prints a row for each incident and repair.
func (p *Printer) SeedTimeline(t query.Timeline) error {
	row := func(start metav1.Time, end *metav1.Time, ongoing tone, rest ...string) []span {
		lasted := span{"ongoing", ongoing}
		if end != nil {
			lasted = span{text: age(start.Time, end.Time)}
		}
		return append([]span{{text: start.UTC().Format(dateAndTime)}, lasted}, plainCells(rest...)...)
	}
	return p.table([]string{"START (UTC)", "LASTED", "SHOOT", "WHAT", "CAUSE OR REPAIR"}, inOrder(flattened(t), func(e history.Entry) []span {
		if e.Incident == nil {
			r := e.Repairs[0]
			return row(r.Start, r.End, pending, summary.ShortName(e.Namespace), "repair", cmp.Or(r.Node, r.Name)+" "+outcome(r).text)
		}
		i, cause := e.Incident, ""
		if len(i.Causes) > 0 {
			cause = firstCause(i.Causes[0].Reason, i.Causes[0].Name, len(i.Causes))
		}
		return row(i.Start, i.End, bad, summary.ShortName(e.Namespace), shortCondition(i.Condition), cause)
	}, func(gap history.Span) []span {
		return row(metav1.NewTime(gap.From), &metav1.Time{Time: gap.To}, plain, "all", "unobserved", notRunning)
	})...)
}

// flattened returns the timeline with each repair as an entry of its own, at the time when it started.
func flattened(t query.Timeline) query.Timeline {
	var entries []history.Entry
	for _, e := range t.Entries {
		if e.Incident != nil {
			entries = append(entries, history.Entry{Namespace: e.Namespace, Incident: e.Incident})
		}
		for repair := range slices.Chunk(e.Repairs, 1) {
			entries = append(entries, history.Entry{Namespace: e.Namespace, Repairs: repair})
		}
	}
	slices.SortStableFunc(entries, func(a, b history.Entry) int { return a.Start().Compare(b.Start()) })
	t.Entries = entries
	return t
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
		b.children = append(b.children, branch{heading: plainCells(cause.Reason, cause.Name), notes: []string{cause.Message}})
	}
	return b
}

func repairRecord(r v1alpha1.RepairRecord, now time.Time) branch {
	b := branch{heading: []span{{text: r.Start.UTC().Format(dateAndTime)}, {text: "Repair of " + cmp.Or(r.Node, r.Name)}, outcome(r), elapsed(r.Start, r.End, now)}}
	var steps []string
	for _, step := range r.Steps {
		steps = append(steps, string(step))
	}
	if len(steps) > 0 {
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
