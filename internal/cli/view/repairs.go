package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

// maxFinished is how many finished repairs are shown, so that old ones do not fill the screen. Open repairs are always shown.
const maxFinished = 10

var (
	repairTones = map[v1alpha1.RepairPhase]tone{v1alpha1.RepairRunning: pending, v1alpha1.RepairExhausted: bad, v1alpha1.RepairSucceeded: good}
	stepTones   = map[v1alpha1.StepState]tone{v1alpha1.StepRunning: pending, v1alpha1.StepSucceeded: good, v1alpha1.StepFailed: bad, v1alpha1.StepTimedOut: bad}
)

func (s description) repairs() branch {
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

func (s description) repair(r v1alpha1.NodeRemediation) branch {
	phase := cmp.Or(r.Status.Phase, v1alpha1.RepairRunning)
	b := branch{
		heading: []span{{text: r.Spec.StartedAt.UTC().Format(dateAndTime)}, {text: r.Spec.NodeName}, {string(phase), repairTones[phase]}, elapsed(r.Spec.StartedAt, r.Status.CompletedAt, s.Now)},
		notes:   []string{fmt.Sprintf("%s, policy %q. %s", r.Spec.Why(), r.Spec.Policy, r.Status.Message), report.Details(r.Spec)},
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
		if step.ForcedDrain {
			line.heading = append(line.heading, span{text: "forced drain"})
		}
		if !r.Finished() || step.State == v1alpha1.StepFailed {
			line.notes = []string{step.Message}
		}
		b.children = append(b.children, line)
	}
	return b
}
