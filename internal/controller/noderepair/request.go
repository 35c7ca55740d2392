package noderepair

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
)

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
	err := shoot.Patch(ctx, node, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return observe.Wrap(client.IgnoreNotFound(err), "removing the annotation")
}
