package remediation

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	historyAge  = 7 * 24 * time.Hour
	historySize = 100
	// reasonMayHaveActed marks a replacement whose Machine was deleted before the step was recorded as started.
	reasonMayHaveActed = "MayHaveActed"
)

// valid reports whether an open repair's record is one that the state machine could have written. People can edit it.
func valid(r *v1alpha1.NodeRemediation) bool {
	reached := r.Status.Steps
	if len(reached) == 0 || len(reached) > len(r.Spec.Steps) || r.Status.Phase == "" {
		return false
	}
	for i, step := range reached {
		spec := r.Spec.Steps[i]
		if step.Kind != spec.Kind() || stepKinds[step.Kind] == nil || spec.Timeout == nil || i < len(reached)-1 && !ended(step) ||
			step.State == v1alpha1.StepRunning && step.StartedAt == nil || step.State == v1alpha1.StepPending && step.StartedAt != nil ||
			step.Kind == v1alpha1.StepReplaceMachine && step.StartedAt != nil && r.Spec.Machine == nil {
			return false
		}
	}
	return r.Status.Phase != v1alpha1.RepairExhausted || ended(*current(r))
}

// current returns the last step that a valid repair has reached.
func current(r *v1alpha1.NodeRemediation) *v1alpha1.StepStatus {
	return &r.Status.Steps[len(r.Status.Steps)-1]
}

func currentSpec(r *v1alpha1.NodeRemediation) v1alpha1.Step {
	return r.Spec.Steps[len(r.Status.Steps)-1]
}

// timeoutOf returns the time that the repair's running step has.
func timeoutOf(r *v1alpha1.NodeRemediation) timer {
	return timer{*current(r).StartedAt, currentSpec(r).Timeout.Duration}
}

func ended(step v1alpha1.StepStatus) bool {
	return step.State != v1alpha1.StepPending && step.State != v1alpha1.StepRunning
}

// lastStarted returns the index of the last step that has started, or -1.
func lastStarted(r *v1alpha1.NodeRemediation) int {
	for i, step := range slices.Backward(r.Status.Steps) {
		if step.StartedAt != nil && i < len(r.Spec.Steps) {
			return i
		}
	}
	return -1
}

// failsToStart reports whether the node controller has noted a failed attempt at the pending step.
func failsToStart(r *v1alpha1.NodeRemediation) bool {
	return current(r).State == v1alpha1.StepPending && current(r).Message != ""
}

// firstStart returns when the repair's first step started, or nil. A step that may have acted counts too, so that a repair which
// a crash interrupted still counts against the limits.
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

// forgetHistory drops finished repairs that are too old or too many. Those of the last hour stay: maxPerHour
// counts them.
func forgetHistory(in *inputs) []Action {
	var actions []Action
	finished := slices.DeleteFunc(slices.Clone(in.Repairs.Value), func(r *v1alpha1.NodeRemediation) bool { return !r.Finished() })
	completed := func(r *v1alpha1.NodeRemediation) time.Time {
		return cmp.Or(r.Status.CompletedAt, &r.Spec.StartedAt).Time
	}
	slices.SortStableFunc(finished, func(a, b *v1alpha1.NodeRemediation) int { return completed(b).Compare(completed(a)) })
	for newer, repair := range finished {
		keep := historyAge
		if newer >= historySize {
			keep = rateWindow
			if firstStart(repair) == nil {
				keep = 0
			}
		}
		if in.time.Reached(completed(repair).Add(keep)) {
			actions = append(actions, Action{Verb: Forget, Node: repair.Spec.NodeName, Repair: repair})
		}
	}
	return actions
}

// record is the action that stores the repair.
func record(r *v1alpha1.NodeRemediation) Action {
	return Action{Verb: Record, Node: r.Spec.NodeName, Repair: r}
}

// markRunning starts the current step in the record of the target's repair.
func (in *inputs) markRunning(t *target, r *v1alpha1.NodeRemediation) {
	kind := current(r).Kind
	*current(r) = v1alpha1.StepStatus{Kind: kind, State: v1alpha1.StepRunning, StartedAt: &in.now,
		ForcedDrain: kind == v1alpha1.StepReplaceMachine && in.forcesDrain(t)}
}
