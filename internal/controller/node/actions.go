package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/node/step"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	actionTimeout = 10 * time.Second
	// startTimeout has room for the reads that confirm a replacement.
	startTimeout = 30 * time.Second
)

// A start comes first, while the view is freshest. Clean-up comes before the record that ends a repair, which would
// take away the rights for it.
var order = []remediation.Verb{
	remediation.Start, remediation.WithdrawRestart, remediation.StopRequest, remediation.DeleteRequest, remediation.ReleaseLease,
	remediation.Record, remediation.Open,
}

// carryOut makes at most one attempt to start a step: the next gets a live view of its own.
func (r *reconciler) carryOut(ctx context.Context, live *snapshot.Snapshot, actions []remediation.Action) error {
	var (
		errs    []error
		failed  = map[string]bool{}
		starts  = slices.DeleteFunc(slices.Clone(actions), func(a remediation.Action) bool { return a.Verb != remediation.Start })
		pace    = r.memory.Of(live.Namespace)
		cleaned = func(a remediation.Action) bool { return a.Repair == nil || !a.Repair.Finished() || !failed[a.Node] }
	)
	slices.SortStableFunc(actions, func(a, b remediation.Action) int { return slices.Index(order, a.Verb) - slices.Index(order, b.Verb) })
	if len(starts) > 0 {
		actions = append([]remediation.Action{starts[pace.failedStarts%len(starts)]}, actions[len(starts):]...)
	}
	for _, action := range actions {
		if !cleaned(action) {
			continue
		}
		if err := r.perform(ctx, live, action); err != nil {
			failed[action.Node] = true
			errs = append(errs, fmt.Errorf("%s for node %q: %w", action.Verb, action.Node, err))
			if action.Verb == remediation.Start {
				pace.failedStarts++
			}
		}
	}
	return errors.Join(errs...)
}

func (r *reconciler) perform(ctx context.Context, live *snapshot.Snapshot, action remediation.Action) error {
	bounded, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	if action.Verb == remediation.Open || action.Verb == remediation.Record {
		return r.store(bounded, live, action.Repair)
	}
	shoot := r.Shoots.Get(live.Namespace).Established()
	if shoot == nil {
		return errNotFollowed
	}
	clusters := step.Clusters{Seed: r.Seed, Shoot: shoot, Now: r.Clock.Now()}
	if action.Verb != remediation.Start {
		logf.FromContext(ctx).Info("Cleaning up after a repair", "action", action.Verb, "node", action.Node)
		return clusters.CleanUp(bounded, action)
	}

	bounded, cancel = context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := clusters.Start(bounded, live, action.Repair, func(ctx context.Context) error { return r.confirm(ctx, shoot, live, action.Repair) })
	bounded, cancel = context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	if err == nil {
		return r.store(bounded, live, action.Repair)
	}
	// The step stays Pending: that we could not try the gentle way is no reason for a harsher one.
	pending := snapshot.Named(live.Repairs.Value, action.Repair.Name).DeepCopy()
	last, message := &pending.Status.Steps[len(pending.Status.Steps)-1], fmt.Sprintf("The last attempt failed: %v.", source.Explain(err))
	if last.Message == message || apierrors.IsConflict(err) {
		return err
	}
	last.Message = message
	return errors.Join(err, r.store(bounded, live, pending))
}

// store fails with a conflict if the repair has changed since it was read.
func (r *reconciler) store(ctx context.Context, live *snapshot.Snapshot, repair *v1alpha1.NodeRemediation) error {
	var (
		before = snapshot.Named(live.Repairs.Value, repair.Name)
		err    error
	)
	if before == nil {
		err = r.Seed.Create(ctx, repair)
	} else {
		// A patch leaves the spec as it is spelled, which must never change.
		err = r.Seed.Patch(ctx, repair, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	}
	if err != nil {
		return err
	}
	metrics.RepairStored(before, repair)
	logf.FromContext(ctx).Info("Repair moved on", "node", repair.Spec.NodeName, "repair", repair.Name, "phase", repair.Status.Phase, "steps", repair.Status.Steps)
	return nil
}
