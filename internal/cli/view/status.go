package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// AnnotationSeed is put on a ShootHealth that is listed with those of other seeds. It is never stored.
const AnnotationSeed = v1alpha1.GroupName + "/seed"

// Layout says which columns a list of shoots has.
type Layout int

// The layouts.
const (
	OneSeed Layout = iota
	ManySeeds
	// Garden has no columns about nodes, because a Shoot does not list them.
	Garden
)

var statusHeaders = map[Layout][]string{
	OneSeed:   {"SHOOT", "HEALTH", "FOR", "NODES", "REPAIR", "CAUSE"},
	ManySeeds: {"SHOOT", "SEED", "HEALTH", "FOR", "NODES", "REPAIR", "CAUSE"},
	Garden:    {"SHOOT", "SEED", "HEALTH", "FOR", "CAUSE"},
}

// Unreachable is a seed that could not be read, or whose heartbeat could not.
type Unreachable struct {
	// Seed is the name of the context, if several were read.
	Seed  string `json:"seed,omitempty"`
	Error string `json:"error"`
}

// Table prints a row for each seed that could not be read, and for each shoot. Further calls add rows.
func (p *Printer) Table(layout Layout, shoots []v1alpha1.ShootHealth, unreachable []Unreachable, now time.Time) error {
	var rows [][]span
	for _, seed := range unreachable {
		rows = append(rows, layout.pick(map[string]span{"SEED": {text: seed.Seed}, "HEALTH": {"Unread", unsure}, "CAUSE": {text: seed.Error}}))
	}
	for _, shoot := range shoots {
		rows = append(rows, layout.row(shoot, now, p.Wide))
	}
	return p.table(statusHeaders[layout], rows...)
}

// Removed prints the row of a shoot that is no longer looked after.
func (p *Printer) Removed(namespace string) error {
	return p.table(statusHeaders[OneSeed], plainCells(ShortName(namespace), "Removed"))
}

// SameRow reports whether the two would be printed alike.
func (p *Printer) SameRow(a, b v1alpha1.ShootHealth) bool {
	return slices.Equal(OneSeed.row(a, time.Time{}, p.Wide), OneSeed.row(b, time.Time{}, p.Wide))
}

// pick puts the cells in the layout's order, with a dash for one that is missing.
func (l Layout) pick(cells map[string]span) (row []span) {
	for _, column := range statusHeaders[l] {
		cell, found := cells[column]
		if !found {
			cell.text = "-"
		}
		row = append(row, cell)
	}
	return row
}

func (l Layout) row(shoot v1alpha1.ShootHealth, now time.Time, wide bool) []span {
	health := HealthOf(shoot.Status)
	cells := map[string]span{
		"SHOOT": {text: ShortName(shoot.Namespace)}, "SEED": {text: cmp.Or(shoot.Annotations[AnnotationSeed], "-")},
		"HEALTH": health.span(), "REPAIR": repairOf(shoot.Status.Remediation), "CAUSE": {},
	}
	if causes := CausesOf(shoot.Status); len(causes) > 0 && health < Healthy {
		since := causes[0].Since
		if condition := worst(shoot.Status); healthOf(condition) == health {
			since = &condition.LastTransitionTime
		}
		if !since.IsZero() {
			cells["FOR"] = span{text: age(since.Time, now)}
		}
		cells["CAUSE"] = span{text: l.causes(causes, wide)}
	} else if shoot.Annotations[AnnotationUnchecked] != "" {
		cells["CAUSE"] = span{"may be out of date: could not be checked", unsure}
	}
	if r := shoot.Status.Remediation; r != nil && r.ObservedNodes > 0 {
		cells["NODES"] = span{text: fmt.Sprintf("%d/%d", r.HealthyNodes, r.ObservedNodes)}
	}
	return l.pick(cells)
}

// causes names the first cause and counts the others or, if wide, names them all.
func (l Layout) causes(causes []v1alpha1.Cause, wide bool) string {
	count := 1
	if !wide {
		causes, count = causes[:1], len(causes)
	}
	names := make([]string, len(causes))
	for i, cause := range causes {
		if names[i] = firstCause(cause.Reason, cause.Name, count); l == Garden && cause.Summary != "" {
			names[i] += ": " + cause.Summary
		}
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

// repairOf names the hold that applies to the whole shoot, or else the most urgent state among its nodes.
func repairOf(r *v1alpha1.RemediationStatus) span {
	switch {
	case r == nil:
		return span{text: "-"}
	case r.Phase == v1alpha1.PhasePaused, r.Phase == v1alpha1.PhaseDisabled:
		return span{strings.ToLower(string(r.Phase)), phaseTones[r.Phase]}
	}
	for _, state := range []struct {
		v1alpha1.NodeState
		span
	}{
		{v1alpha1.NodeExhausted, span{"exhausted", bad}}, {v1alpha1.NodeRemediating, span{"running", pending}}, {v1alpha1.NodeHeld, span{"held", bad}},
		{v1alpha1.NodeDue, span{"due", pending}}, {v1alpha1.NodeSuspect, span{"suspect", pending}},
	} {
		nodes := inState(r.Nodes, state.NodeState)
		if len(nodes) == 0 {
			continue
		}
		if state.NodeState == v1alpha1.NodeDue && nodes[0].DryRun {
			state.text = "dry run"
		}
		return span{fmt.Sprint(len(nodes), " ", state.text), state.tone}
	}
	if r.Reason == string(v1alpha1.ModeDryRun) {
		return span{text: "dry run"}
	}
	return span{text: "-"}
}
