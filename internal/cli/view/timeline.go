package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// maxFinished keeps a week's history from pushing the present off the screen. Open repairs are always shown.
const maxFinished = 10

var (
	repairTones = map[v1alpha1.RepairPhase]tone{v1alpha1.RepairRunning: pending, v1alpha1.RepairExhausted: bad, v1alpha1.RepairSucceeded: good}
	stepTones   = map[v1alpha1.StepState]tone{v1alpha1.StepRunning: pending, v1alpha1.StepSucceeded: good, v1alpha1.StepFailed: bad, v1alpha1.StepTimedOut: bad}
)

func (s Shoot) timeline() branch {
	repairs := slices.SortedFunc(slices.Values(s.Repairs), func(a, b v1alpha1.NodeRemediation) int {
		return cmp.Or(b.Spec.StartedAt.Compare(a.Spec.StartedAt.Time), strings.Compare(a.Name, b.Name))
	})
	tree, finished := branch{heading: []span{{text: "Repairs"}, {text: "newest first, times in UTC"}}}, 0
	for _, repair := range repairs {
		if repair.Finished() {
			if finished++; finished > maxFinished {
				continue
			}
		}
		tree.children = append(tree.children, s.repair(repair))
	}
	if finished > maxFinished {
		tree.children = append(tree.children, branch{heading: []span{{text: fmt.Sprintf("%d older ones: see -o yaml", finished-maxFinished)}}})
	}
	return tree
}

func (s Shoot) repair(r v1alpha1.NodeRemediation) branch {
	phase, lasted := cmp.Or(r.Status.Phase, v1alpha1.RepairRunning), "for "+age(r.Spec.StartedAt.Time, s.Now)
	if r.Status.CompletedAt != nil {
		lasted = "after " + age(r.Spec.StartedAt.Time, r.Status.CompletedAt.Time)
	}
	b := branch{
		heading: []span{{text: r.Spec.StartedAt.UTC().Format("Jan 2 15:04")}, {text: r.Spec.NodeName}, {string(phase), repairTones[phase]}, {text: lasted}},
		notes:   []string{fmt.Sprintf("%s=%s, policy %q. %s", r.Spec.Trigger.Type, r.Spec.Trigger.Status, r.Spec.Policy, r.Status.Message)},
	}
	for _, step := range r.Status.Steps {
		at := "--:--:--"
		if t := cmp.Or(step.StartedAt, step.EndedAt); t != nil {
			at = t.UTC().Format(time.TimeOnly)
		}
		line := branch{heading: []span{{text: at}, {text: string(step.Kind)}, {string(step.State), stepTones[step.State]}, {text: step.Reason}}}
		if step.StartedAt != nil && step.EndedAt != nil {
			line.heading = append(line.heading, span{text: "after " + age(step.StartedAt.Time, step.EndedAt.Time)})
		}
		if !r.Finished() || step.State == v1alpha1.StepFailed {
			line.notes = []string{step.Message}
		}
		b.children = append(b.children, line)
	}
	return b
}
