package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Each function here builds a new answer from the fields that it names, so a field that is added stays the operator's.

// ForOwner returns what the shoot's owner may read: what they would find in a garden, with their report.
func (d *Description) ForOwner() *Description {
	shown := &Description{Name: d.Name, Health: d.Health, Now: d.Now, InGarden: true}
	if d.Unchecked != "" {
		shown.Unchecked = "its heartbeat was not read"
	}
	if s := d.Status; d.InGarden {
		// These are from the Shoot and the report. An operator's credentials add only the mutes.
		shown.Status = v1alpha1.ShootHealthStatus{
			Conditions: s.Conditions, Causes: s.Causes, Findings: s.Findings, Remediation: s.Remediation,
			Risks: s.Risks, OmittedRisks: s.OmittedRisks, UncheckedRisks: s.UncheckedRisks,
			FailedOperation: s.FailedOperation, ConfigPending: s.ConfigPending,
		}
		shown.Repairs, shown.Incidents, shown.Outages, shown.Availability = d.Repairs, d.Incidents, d.Outages, d.Availability
	} else {
		shown.Status, shown.Repairs = summary.AsOwnerFindsIt(s), report.New(s, lo.ToSlicePtr(d.Repairs)).Repairs
		shown.Incidents, shown.Outages = history.IncidentsForOwner(d.Incidents), entriesForOwner(d.Outages)
	}
	shown.Summary = summary.Of(shown.Status)
	shown.addAdvice()
	return shown
}

// ForOwner returns what the shoots' owner may read. Its waves are made anew from the owner's own changes, so the question must have
// asked for EveryChange.
func (t Timeline) ForOwner() (Timeline, error) {
	if err := oneProject(slices.Concat(
		lo.Map(t.Entries, func(e history.Entry, _ int) string { return e.Namespace }),
		lo.Map(t.Changes, func(c history.ShootChange, _ int) string { return c.Namespace }),
	)); err != nil {
		return Timeline{}, err
	}
	shown := Timeline{Span: t.Span, Entries: entriesForOwner(t.Entries), Gaps: t.forOwner(), Namespace: t.Namespace, Now: t.Now}
	var parts []*history.WavePart
	for _, c := range t.Changes {
		if own, theirs := summary.ChangeForOwner(c.Change); theirs {
			c = history.ShootChange{Namespace: c.Namespace, Change: own}
			shown.Changes, parts = append(shown.Changes, c), append(parts, &history.WavePart{ShootChange: c, Last: c.At.Time})
		}
	}
	shown.Waves = history.Waves(parts)
	shown.Unobserved = lo.Uniq(lo.Map(t.Unobserved, func(gap Gap, _ int) Gap { return Gap{Span: gap.Span} }))
	return shown, nil
}

func entriesForOwner(entries []history.Entry) []history.Entry {
	return lo.Map(entries, func(e history.Entry, _ int) history.Entry {
		shown := history.Entry{Namespace: e.Namespace, Conditions: e.Conditions, Spans: e.Spans}
		if e.Incident != nil {
			shown.Incident = &history.IncidentsForOwner([]v1alpha1.Incident{*e.Incident})[0]
		}
		for _, r := range e.Repairs {
			// Another's repair is named after the Machine, which is in the seed.
			name := lo.Ternary(r.By == v1alpha1.RepairerShootCare, r.Name, cmp.Or(r.Node, "a machine"))
			shown.Repairs = append(shown.Repairs,
				v1alpha1.RepairRecord{Name: name, Node: r.Node, By: r.By, Start: r.Start, End: r.End, Steps: r.Steps, Phase: r.Phase})
		}
		return shown
	})
}

// ForOwner returns what the shoots' owner may read.
func (a Availability) ForOwner() (Availability, error) {
	if err := oneProject(lo.Map(a.Shoots, func(s ShootAvailability, _ int) string { return s.Namespace })); err != nil {
		return Availability{}, err
	}
	item := func(i AvailabilityItem, _ int) AvailabilityItem {
		return AvailabilityItem{Namespace: i.Namespace, Condition: i.Condition, Figures: i.Figures, Budget: i.Budget}
	}
	condition := func(c ConditionDays, _ int) ConditionDays {
		return ConditionDays{AvailabilityItem: item(c.AvailabilityItem, 0), Days: c.Days}
	}
	shoot := func(s ShootAvailability, _ int) ShootAvailability {
		return ShootAvailability{Namespace: s.Namespace, APIServer: item(s.APIServer, 0), Conditions: lo.Map(s.Conditions, condition)}
	}
	return Availability{
		Span: a.Span, MeasuredFrom: a.MeasuredFrom, APIServer: a.APIServer, Objective: a.Objective, Items: lo.Map(a.Items, item),
		Gaps: a.forOwner(), Shoots: lo.Map(a.Shoots, shoot), Days: a.Days, Namespace: a.Namespace,
	}, nil
}

// forOwner says that something is missing, and neither of which seeds nor of how many.
func (g Gaps) forOwner() Gaps {
	if len(g.Unreachable) == 0 {
		return Gaps{}
	}
	return Gaps{Unreachable: []SeedProblem{{Error: "some data is missing, so this is incomplete"}}}
}

// ForOwner returns one note in the place of all, since they may name seeds, hosts and other shoots.
func (n Notes) ForOwner() Notes {
	if len(n) == 0 {
		return nil
	}
	return Notes{"Some of this may be missing or out of date. The operator can say more."}
}

// oneProject refuses the shoots of several tenants. The project of an old technical ID is not known, so that is one by itself.
func oneProject(namespaces []string) error {
	projects := lo.Uniq(lo.Map(namespaces, func(namespace string, _ int) string {
		project, _, _ := strings.Cut(summary.ShortName(namespace), "/")
		return project
	}))
	if len(projects) > 1 {
		return fmt.Errorf("an owner may see only their own project, and this has shoots of %s; name a shoot, or one project as PROJECT/",
			text.Enumerate(slices.Sorted(slices.Values(projects)), ", "))
	}
	return nil
}
