package noderepair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/noderepair/step"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	actionTimeout = 10 * time.Second
	// startTimeout limits the start of one step. It includes the reads that confirm a replacement.
	startTimeout = 30 * time.Second
)

// order sorts a pass's actions by verb; clean-ups have rank zero. Starting a step comes first, while the reads are freshest.
// Clean-up comes before the write that ends a repair, because our rights in the shoot may end with the repair.
var order = map[remediation.Verb]int{remediation.Start: -1, remediation.Record: 1, remediation.Open: 2}

// carryOut performs the actions. It tries to start at most one step, so that each start is decided on fresh reads.
func (r *reconciler) carryOut(ctx context.Context, live *snapshot.Snapshot, actions []remediation.Action) error {
	var (
		errs   []error
		failed = map[string]bool{}
		starts = slices.DeleteFunc(slices.Clone(actions), func(a remediation.Action) bool { return a.Verb != remediation.Start })
		state  = r.memory.Of(live.Namespace)
	)
	slices.SortStableFunc(actions, func(a, b remediation.Action) int { return order[a.Verb] - order[b.Verb] })
	if len(starts) > 0 {
		actions = append([]remediation.Action{starts[state.failedStarts%len(starts)]}, actions[len(starts):]...)
	}
	for _, action := range actions {
		if failed[action.Node] && action.Repair != nil && action.Repair.Finished() {
			logf.FromContext(ctx).V(1).Info("Leaving the repair open until its clean-up has succeeded", "node", action.Node)
		} else if err := r.perform(ctx, live, action); err != nil {
			failed[action.Node] = true
			errs = append(errs, fmt.Errorf("%s for node %q: %w", action.Verb, action.Node, err))
			if action.Verb == remediation.Start {
				state.failedStarts++
			}
		}
	}
	return errors.Join(errs...)
}

func (r *reconciler) perform(ctx context.Context, live *snapshot.Snapshot, action remediation.Action) error {
	if action.Verb == remediation.Open || action.Verb == remediation.Record {
		return r.store(ctx, live, action.Repair)
	}
	shoot, err := r.view.shoot(live.Namespace)
	if err != nil {
		return err
	}
	clusters := step.Clusters{Seed: r.seed, Shoot: shoot, Now: r.clock.Now()}
	if action.Verb == remediation.Start {
		return r.start(ctx, clusters, live, action.Repair)
	}
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	if action.Verb == remediation.ClearRequest {
		return r.clearRequest(ctx, shoot, action)
	}
	logf.FromContext(ctx).Info("Cleaning up after a repair", "action", action.Verb, "node", action.Node)
	return clusters.CleanUp(ctx, action)
}

// start carries out the repair's last step and records it as Running. If that fails, the step stays Pending and the record
// says why: not being able to try a gentle step is no reason to go on to a harsher one.
func (r *reconciler) start(ctx context.Context, clusters step.Clusters, live *snapshot.Snapshot, repair *v1alpha1.NodeRemediation) error {
	logf.FromContext(ctx).V(1).Info("Starting a step", "node", repair.Spec.NodeName, "repair", repair.Name)
	bounded, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	attempt := step.Attempt{Repair: repair, DecidedOn: live}
	attempt.Confirm = func(ctx context.Context) error { return r.confirm(ctx, clusters.Shoot, attempt) }
	err := clusters.Start(bounded, attempt)
	if err == nil {
		return r.store(ctx, live, repair)
	}
	pending := snapshot.Named(live.Repairs.Value, repair.Name).DeepCopy()
	last, message := &pending.Status.Steps[len(pending.Status.Steps)-1], attempt.Failure(err)
	if last.Message == message || apierrors.IsConflict(err) {
		return err
	}
	last.Message = message
	return errors.Join(err, r.store(ctx, live, pending))
}

// confirm reads the seed, the garden and the node again, and fails unless the step should still start. Reading a large or slow
// shoot takes long enough for a rollout to begin, or for someone to ask for a pause.
func (r *reconciler) confirm(ctx context.Context, shoot client.Reader, attempt step.Attempt) error {
	decidedOn, repair := attempt.DecidedOn, attempt.Repair
	fresh, err := r.view.outside(ctx, decidedOn.Namespace, true)
	if err != nil {
		return fmt.Errorf("reading the seed again: %w", err)
	}
	node := &corev1.Node{}
	if err := shoot.Get(ctx, client.ObjectKey{Name: repair.Spec.NodeName}, node); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading Node %q again: %w", repair.Spec.NodeName, err)
	}
	fresh.Inside = decidedOn.Inside
	fresh.Inside.Nodes.Value = slices.Clone(decidedOn.Inside.Nodes.Value)
	if i := slices.IndexFunc(fresh.Inside.Nodes.Value, func(n *snapshot.Node) bool { return n.UID == node.UID }); i >= 0 && node.UID == repair.Spec.NodeUID {
		fresh.Inside.Nodes.Value[i] = shootclient.SnapshotNode(node)
		actions, _ := r.decide(fresh)
		if slices.ContainsFunc(actions, func(a remediation.Action) bool {
			return a.Verb == remediation.Start && a.Repair.UID == repair.UID && a.Repair.ResourceVersion == repair.ResourceVersion &&
				(step.Attempt{Repair: a.Repair}).Status().ForcedDrain == attempt.Status().ForcedDrain
		}) {
			return nil
		}
	}
	return apierrors.NewConflict(v1alpha1.SchemeGroupVersion.WithResource("noderemediations").GroupResource(), repair.Name, errors.New("its step should no longer start"))
}

// store creates or updates the record. It fails with a conflict if the record has changed since it was read.
func (r *reconciler) store(ctx context.Context, live *snapshot.Snapshot, repair *v1alpha1.NodeRemediation) (err error) {
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	before := snapshot.Named(live.Repairs.Value, repair.Name)
	if before == nil {
		err = r.seed.Create(ctx, repair)
	} else {
		// Patch, because an update would rewrite the spec, with "5m" as "5m0s", and the API server refuses any change of the
		// spec.
		err = r.seed.Patch(ctx, repair, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	}
	if err != nil {
		return fmt.Errorf("storing NodeRemediation %q: %w", repair.Name, err)
	}
	metrics.RepairStored(before, repair)
	logf.FromContext(ctx).Info("Repair moved on", "node", repair.Spec.NodeName, "repair", repair.Name, "phase", repair.Status.Phase, "steps", repair.Status.Steps)
	return nil
}

// clearRequest removes the annotation with which a person asked for a repair, unless its value has changed since the decision. If
// it was not used, an Event first says why, so that a request is never dropped silently.
func (r *reconciler) clearRequest(ctx context.Context, shoot client.Client, action remediation.Action) error {
	before := &corev1.Node{}
	if err := shoot.Get(ctx, client.ObjectKey{Name: action.Node}, before); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the Node: %w", err)
	}
	if value, asked := shootclient.SnapshotNode(before).Annotations[v1alpha1.AnnotationRepair]; !asked || value != string(action.Step) {
		logf.FromContext(ctx).V(1).Info("Leaving a request alone that has changed", "node", action.Node)
		return nil
	}
	if action.Message != "" {
		event := events.UnusedRequest(before, action.Reason, action.Message, r.clock.Now())
		if err := shoot.Create(ctx, event); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating the Event: %w", err)
		}
	}
	logf.FromContext(ctx).Info("Removing a request for a repair", "node", action.Node, "step", action.Step, "used", action.Message == "")
	node := before.DeepCopy()
	delete(node.Annotations, v1alpha1.AnnotationRepair)
	delete(node.Annotations, v1alpha1.AnnotationRepairBy)
	err := shoot.Patch(ctx, node, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return observe.Wrap(client.IgnoreNotFound(err), "removing the annotation")
}
