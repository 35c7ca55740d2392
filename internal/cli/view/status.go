package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

var statusHeaders = map[query.Scope][]string{
	query.OneSeed:   {"SHOOT", "HEALTH", "FOR", "NODES", "REPAIR", "RISKS", "CAUSE"},
	query.ManySeeds: {"SHOOT", "SEED", "HEALTH", "FOR", "NODES", "REPAIR", "RISKS", "CAUSE"},
	query.Garden:    {"SHOOT", "SEED", "HEALTH", "FOR", "RISKS", "CAUSE"},
}

// Shoots prints a row for each seed that could not be read, and for each shoot. Further calls add rows.
func (p *Printer) Shoots(l *query.Listing) error {
	rows := lo.Map(l.Unreachable, func(seed query.SeedProblem, _ int) []span {
		return pick(l.Scope, map[string]span{"SEED": {text: seed.Seed}, "HEALTH": {"Unread", unsure}, "CAUSE": {text: seed.Error}})
	})
	for _, shoot := range l.Shoots {
		rows = append(rows, p.row(l.Scope, shoot, l.Now))
	}
	if len(rows) == 0 {
		return nil
	}
	return p.table(statusHeaders[l.Scope], rows...)
}

// Change adds a row for each shoot that has gone, or whose row would now be different.
func (p *Printer) Change(change query.Change, now time.Time) error {
	var rows [][]span
	for _, namespace := range change.Removed {
		delete(p.lastRows, namespace)
		rows = append(rows, plainCells(summary.ShortName(namespace), "Removed"))
	}
	for _, shoot := range change.Shoots {
		// The time that has passed is no change.
		if timeless := p.row(query.OneSeed, shoot, time.Time{}); !slices.Equal(timeless, p.lastRows[shoot.Namespace]) {
			p.lastRows[shoot.Namespace], rows = timeless, append(rows, p.row(query.OneSeed, shoot, now))
		}
	}
	return p.table(statusHeaders[query.OneSeed], rows...)
}

// pick puts the cells in the order of the scope's columns, with a dash for one that is missing.
func pick(scope query.Scope, cells map[string]span) []span {
	return lo.Map(statusHeaders[scope], func(column string, _ int) span { return lo.ValueOr(cells, column, span{text: "-"}) })
}

func (p *Printer) row(scope query.Scope, shoot *query.Shoot, now time.Time) []span {
	cells := map[string]span{
		"SHOOT": {text: summary.ShortName(shoot.Namespace)}, "SEED": {text: cmp.Or(shoot.Seed, "-")},
		"HEALTH": healthSpan(shoot.Health), "REPAIR": repairOf(shoot.Summary.Summary),
		"RISKS": riskCount(shoot.Summary.Summary), "CAUSE": {},
	}
	if since := shoot.Summary.Since; since != nil {
		cells["FOR"] = span{text: age(since.Time, now)}
	}
	if why := p.causesAndRisks(scope, shoot.Summary.Summary); why != "" {
		cells["CAUSE"] = span{text: why}
	} else if shoot.Unchecked != "" {
		cells["CAUSE"] = span{"may be out of date: could not be checked", unsure}
	}
	if marks := marksOf(shoot.Summary, now); marks != "" {
		cells["CAUSE"] = span{strings.TrimSpace(marks + cells["CAUSE"].text), cells["CAUSE"].tone}
	}
	if r := shoot.Status.Remediation; r != nil && r.ObservedNodes > 0 {
		cells["NODES"] = span{text: fmt.Sprintf("%d/%d", r.HealthyNodes, r.ObservedNodes)}
	}
	return pick(scope, cells)
}

// marksOf returns what goes before a row's cause: a silence and, in a garden, which has no column for repairs, a pause.
func marksOf(s summary.Shoot, now time.Time) (marks string) {
	if s.PausedInGarden() {
		marks = "[paused] "
	}
	if s.Status.IgnoresAlerts {
		marks += "[ignores alerts] "
	}
	if until := s.MutedUntil(); until.After(now) {
		marks += "[muted until " + clock(until, now) + " UTC] "
	}
	return marks
}

// causesAndRisks names the first cause and counts the others, or else names the most urgent risk. If wide, it names them all.
func (p *Printer) causesAndRisks(scope query.Scope, s summary.Summary) string {
	var causes, risks []string
	for _, cause := range s.Causes {
		name, detail := firstCause(cause.Reason, cause.Name, lo.Ternary(p.Wide, 1, len(s.Causes))), ""
		if s.Operation != nil && cause.Reason == s.Operation.Reason {
			detail = cause.Message
		} else if scope == query.Garden {
			detail = cause.Summary
		}
		causes = append(causes, strings.Join(lo.Compact([]string{name, detail}), ": "))
	}
	for _, risk := range s.Status.Risks {
		// A failing operation is among the causes.
		if !summary.IsFailingOperation(risk) {
			risks = append(risks, "risk: "+firstCause(risk.Reason, objectName(risk.Namespace, risk.Name), 1))
		}
	}
	names := lo.Ternary(p.RisksFirst, slices.Concat(risks, causes), slices.Concat(causes, risks))
	if !p.Wide {
		return cmp.Or(names...)
	}
	return strings.Join(names, "; ")
}

// firstCause names the first of count causes, and says how many more there are.
func firstCause(reason, name string, count int) string {
	cause := strings.TrimSpace(reason + " " + name)
	if count > 1 {
		cause += fmt.Sprintf(" +%d", count-1)
	}
	return cause
}

var nodeStates = map[v1alpha1.NodeState]span{
	v1alpha1.NodeExhausted: {"exhausted", bad}, v1alpha1.NodeRemediating: {"running", pending}, v1alpha1.NodeHeld: {"held", bad},
	v1alpha1.NodeDue: {"due", pending}, v1alpha1.NodeSuspect: {"suspect", pending},
}

// repairOf names the hold that applies to the whole shoot, or else the most urgent state among its nodes.
func repairOf(s summary.Summary) span {
	switch r, nodes := s.Status.Remediation, s.MostUrgentNodes(); {
	case r == nil:
	case r.Phase == v1alpha1.PhasePaused, r.Phase == v1alpha1.PhaseDisabled:
		return span{strings.ToLower(string(r.Phase)), phaseTones[r.Phase]}
	case len(nodes) > 0:
		state, dryRun := nodeStates[nodes[0].State], nodes[0].State == v1alpha1.NodeDue && nodes[0].DryRun
		return span{fmt.Sprint(len(nodes), " ", lo.Ternary(dryRun, "dry run", state.text)), state.tone}
	case r.Reason == string(v1alpha1.ModeDryRun):
		return span{text: "dry run"}
	}
	return span{text: "-"}
}

// Causes prints a row for each seed that could not be read, and for each cause.
func (p *Printer) Causes(causes query.Causes, now time.Time) error {
	var rows [][]span
	for _, seed := range causes.Unreachable {
		rows = append(rows, []span{{text: "?"}, {text: "-"}, {"Seed " + seed.Seed + " is unread: " + seed.Error, unsure}})
	}
	for _, group := range causes.Groups {
		since, cause := "-", []string{group.Reason, cmp.Or(group.Root, group.Name), lo.Ternary(group.Unchecked, "is not checked", "")}
		if group.Since != nil {
			since = clock(group.Since.Time, now)
		}
		if len(group.Shoots) == 1 {
			cause = append(cause, "in", group.Shoots[0])
		} else if group.Seed != "" {
			cause = append(cause, "in seed", group.Seed)
		}
		rows = append(rows, plainCells(strconv.Itoa(len(group.Shoots)), since, strings.Join(cause, " ")))
	}
	if len(rows) == 0 {
		return nil
	}
	return p.table([]string{"SHOOTS", "SINCE (UTC)", "CAUSE"}, rows...)
}

// clock returns the time of day in UTC, with the date unless that is today's.
func clock(t, now time.Time) string {
	today := t.UTC().Format(time.DateOnly) == now.UTC().Format(time.DateOnly)
	return t.UTC().Format(lo.Ternary(today, "15:04", dateAndTime))
}
