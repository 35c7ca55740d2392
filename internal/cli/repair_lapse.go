package cli

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
)

// lapse takes back a request that nobody waits for any more, unless its step has started. If it stayed, the step would start
// whenever its hold is lifted.
func (site *repairSite) lapse(ctx context.Context, request *view.Request) (notes query.Notes) {
	if site.inside.Retry(); site.hasStarted(ctx, request) {
		return notes
	}
	// Try the shoot even if the owner's report has just hung.
	site.inside.Retry()
	node, err := removeRequest(ctx, site.inside, request)
	if err != nil {
		notes.Addf("The request may still be on the Node, for up to an hour: %v. To withdraw it: %s",
			site.inside.Advise(err), withdrawal(request.Node.Name))
		return notes
	} else if node == nil {
		return notes
	}
	notes.Addf("The request has lapsed, because %s had not started.", request.Step)
	if err := site.inside.Create(ctx, events.AbandonedRequest(node, request.Step, time.Now())); client.IgnoreAlreadyExists(err) != nil {
		notes.Addf("No Event records that: %v", site.inside.Advise(err))
	}
	return notes
}

// hasStarted is false if the repairs cannot be read. Removing the annotation does no harm to a step that runs.
func (site *repairSite) hasStarted(ctx context.Context, request *view.Request) bool {
	latest, err := site.latest(ctx)
	return err == nil && slices.ContainsFunc(latest.Repairs, func(r v1alpha1.NodeRemediation) bool {
		return r.Spec.NodeUID == request.Node.UID && !r.Finished() && remediation.Answers(&r, request.Step)
	})
}

// removeRequest removes the annotation and returns the Node, or nil if that no longer has this request.
func removeRequest(ctx context.Context, inside client.Client, request *view.Request) (removedFrom *corev1.Node, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		before := &corev1.Node{}
		err := inside.Get(ctx, client.ObjectKey{Name: request.Node.Name}, before)
		if err != nil || before.UID != request.Node.UID || before.Annotations[v1alpha1.AnnotationRepair] != string(request.Step) {
			return err
		}
		node := before.DeepCopy()
		delete(node.Annotations, v1alpha1.AnnotationRepair)
		if err = inside.Patch(ctx, node, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err == nil {
			removedFrom = node
		}
		return err
	})
	return removedFrom, client.IgnoreNotFound(err)
}
