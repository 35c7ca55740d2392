package present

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
	repairTones = map[v1alpha1.RepairPhase]Tone{
		v1alpha1.RepairRunning: Pending, v1alpha1.RepairExhausted: Bad, v1alpha1.RepairSucceeded: Good,
	}
	stepTones = map[v1alpha1.StepState]Tone{
		v1alpha1.StepRunning: Pending, v1alpha1.StepSucceeded: Good, v1alpha1.StepFailed: Bad, v1alpha1.StepTimedOut: Bad,
	}
)

// RepairTone is the tone of a repair's phase.
func RepairTone(phase v1alpha1.RepairPhase) Tone { return repairTones[phase] }

// RepairTree has the open repairs and the last finished ones, with their steps.
func (s Shoot) RepairTree() Branch { return s.repairTree(maxFinished) }

// AllRepairs is RepairTree without a limit.
func (s Shoot) AllRepairs() Branch { return s.repairTree(len(s.Repairs)) }

func (s Shoot) repairTree(limit int) Branch {
	repairs := slices.SortedFunc(slices.Values(s.Repairs), func(a, b v1alpha1.NodeRemediation) int {
		return cmp.Or(b.Spec.StartedAt.Compare(a.Spec.StartedAt.Time), strings.Compare(a.Name, b.Name))
	})
	tree, finished := Branch{Heading: []Span{{Text: "Repairs"}, {Text: "newest first, times in UTC"}}}, 0
	for _, repair := range repairs {
		if repair.Finished() {
			if finished++; finished > limit {
				continue
			}
		}
		tree.Children = append(tree.Children, s.repair(repair))
	}
	if finished > limit {
		tree.Children = append(tree.Children, Branch{Heading: []Span{{Text: fmt.Sprintf("%d older ones: see -o yaml", finished-limit)}}})
	}
	return tree
}

func (s Shoot) repair(r v1alpha1.NodeRemediation) Branch {
	phase := cmp.Or(r.Status.Phase, v1alpha1.RepairRunning)
	b := Branch{
		Heading: []Span{
			{Text: r.Spec.StartedAt.UTC().Format(DateAndTime)}, {Text: r.Spec.NodeName}, {string(phase), repairTones[phase]},
			Elapsed(r.Spec.StartedAt, r.Status.CompletedAt, s.Now),
		},
		Notes: []string{fmt.Sprintf("%s, policy %q. %s", r.Spec.Why(), r.Spec.Policy, r.Status.Message), report.Details(r.Spec)},
	}
	for _, step := range r.Status.Steps {
		at := "--:--:--"
		if t := cmp.Or(step.StartedAt, step.EndedAt); t != nil {
			at = t.UTC().Format(time.TimeOnly)
		}
		line := Branch{
			Heading: []Span{{Text: at}, {Text: string(step.Kind)}, {string(step.State), stepTones[step.State]}, {Text: step.Reason}},
		}
		if step.StartedAt != nil && step.EndedAt != nil {
			line.Heading = append(line.Heading, Span{Text: "after " + Age(step.StartedAt.Time, step.EndedAt.Time)})
		}
		if step.ForcedDrain {
			line.Heading = append(line.Heading, Span{Text: "forced drain"})
		}
		if !r.Finished() || step.State == v1alpha1.StepFailed {
			line.Notes = []string{step.Message}
		}
		b.Children = append(b.Children, line)
	}
	return b
}
