package remediation

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	historyAge  = 7 * 24 * time.Hour
	historySize = 100
	// reasonMayHaveActed marks a replacement whose Machine went before the step was recorded as started.
	reasonMayHaveActed = "MayHaveActed"
)

// intact reports whether an open repair's record is one that the state machine could have written. People can edit it.
func intact(r *v1alpha1.NodeRemediation) bool {
	reached := r.Status.Steps
	if len(reached) == 0 || len(reached) > len(r.Spec.Steps) || r.Status.Phase == "" {
		return false
	}
	for i, step := range reached {
		spec := r.Spec.Steps[i]
		if step.Kind != spec.Kind() || spec.Timeout == nil || i < len(reached)-1 && !ended(step) ||
			step.State == v1alpha1.StepRunning && step.StartedAt == nil || step.State == v1alpha1.StepPending && step.StartedAt != nil ||
			step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil && r.Spec.Machine == nil {
			return false
		}
	}
	return r.Status.Phase != v1alpha1.RepairExhausted || ended(*current(r))
}

// current returns the last step that an intact repair has reached.
func current(r *v1alpha1.NodeRemediation) *v1alpha1.StepStatus {
	return &r.Status.Steps[len(r.Status.Steps)-1]
}

func currentSpec(r *v1alpha1.NodeRemediation) v1alpha1.Step {
	return r.Spec.Steps[len(r.Status.Steps)-1]
}

func ended(step v1alpha1.StepStatus) bool {
	return step.State != v1alpha1.StepPending && step.State != v1alpha1.StepRunning
}

// lastStarted returns the index of the last step that did something, or -1.
func lastStarted(r *v1alpha1.NodeRemediation) int {
	for i, step := range slices.Backward(r.Status.Steps) {
		if step.StartedAt != nil && i < len(r.Spec.Steps) {
			return i
		}
	}
	return -1
}

// restartsAgain reports whether a restart waits to follow an earlier one, whose mark on the node looks like its own.
func restartsAgain(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepPending && slices.ContainsFunc(r.Status.Steps, func(s v1alpha1.StepStatus) bool {
		return s.Kind == v1alpha1.StepRestartServices && s.StartedAt != nil
	})
}

// failsToStart reports whether the node controller has noted a failed attempt at the pending step.
func failsToStart(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepPending && current(r).Message != ""
}

// firstStart returns when the repair first did something, or nil. In doubt it did, so that a crash lifts no limit.
func firstStart(r *v1alpha1.NodeRemediation) *metav1.Time {
	for _, step := range r.Status.Steps {
		if step.StartedAt != nil {
			return step.StartedAt
		}
		if step.Reason == reasonMayHaveActed {
			return step.EndedAt
		}
	}
	return nil
}

// forgetHistory drops finished repairs that are too old or too many. Those of the last hour stay: they are the counters.
func (p *planner) forgetHistory() {
	finished := slices.DeleteFunc(slices.Clone(p.Repairs.Value), func(r *v1alpha1.NodeRemediation) bool { return !r.Finished() })
	completed := func(r *v1alpha1.NodeRemediation) time.Time {
		if r.Status.CompletedAt == nil {
			return r.Spec.StartedAt.Time
		}
		return r.Status.CompletedAt.Time
	}
	slices.SortStableFunc(finished, func(a, b *v1alpha1.NodeRemediation) int { return completed(b).Compare(completed(a)) })
	for newer, repair := range finished {
		keep := historyAge
		if newer >= historySize {
			keep = time.Hour
			if firstStart(repair) == nil {
				keep = 0
			}
		}
		if p.time.Reached(completed(repair).Add(keep)) {
			p.actions = append(p.actions, Action{Verb: Forget, Node: repair.Spec.NodeName, Repair: repair})
		}
	}
}
