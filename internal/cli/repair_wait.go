package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	followEvery = 2 * time.Second
	// reportLag is how long after the annotation has gone its repair may still be missing from the owner's report.
	reportLag = 30 * time.Second
)

// progress follows one request from the annotation to the end of its repair.
type progress struct {
	node *snapshot.Node
	// earlier names the repairs to ignore: those that had ended before our request, or that end to make way for it.
	earlier sets.Set[string]
	// lastSeen is when the request or its repair was last seen.
	lastSeen time.Time
}

// follow prints a line whenever the progress changes. It returns ErrUnhealthy unless the repair succeeds in time.
func (site *repairSite) follow(ctx context.Context, cmd *cobra.Command, request *view.Request, timeout time.Duration) error {
	p := &progress{node: request.Node, earlier: sets.New(request.Ends), lastSeen: time.Now()}
	for _, repair := range site.Repairs.Value {
		if repair.Finished() {
			p.earlier.Insert(repair.Name)
		}
	}
	last := ""
	err := wait.PollUntilContextTimeout(ctx, followEvery, timeout, true, func(ctx context.Context) (bool, error) {
		line, done, succeeded := site.poll(ctx, p)
		if line != last && ctx.Err() == nil {
			last = line
			if err := say(cmd, "%s %s", time.Now().UTC().Format(time.TimeOnly), line); err != nil {
				return false, err
			}
		}
		if done && !succeeded {
			return true, ErrUnhealthy
		}
		return done, nil
	})
	if wait.Interrupted(err) {
		note(cmd, "No longer waiting. A step that has started goes on.")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrUnhealthy
	}
	return err
}

// poll reports the progress once. It reads the annotation before the repairs, because the annotation is removed only after its
// repair is recorded. A failed read does not end the wait, since an API server may be down briefly while nodes are replaced.
func (site *repairSite) poll(ctx context.Context, p *progress) (line string, done, succeeded bool) {
	node := &corev1.Node{}
	site.inside.Retry()
	if err := site.inside.Get(ctx, client.ObjectKey{Name: p.node.Name}, node); client.IgnoreNotFound(err) != nil {
		return fmt.Sprintf("The Node cannot be read at the moment: %v", site.inside.Advise(err)), false, false
	}
	latest, err := site.latest(ctx)
	if err != nil {
		return fmt.Sprintf("The progress cannot be read at the moment: %v", err), false, false
	}
	_, asked := node.Annotations[v1alpha1.AnnotationRepair]
	return p.describe(latest, asked && node.UID == p.node.UID, time.Now())
}

func (p *progress) describe(latest *report.Report, asked bool, now time.Time) (line string, done, succeeded bool) {
	var repair *v1alpha1.NodeRemediation
	for i, r := range latest.Repairs {
		switch {
		case r.Spec.NodeUID != p.node.UID || p.earlier.Has(r.Name):
		case asked && r.Finished():
			// This repair ended while our annotation is still on the Node, so it is not ours. Wait for a later one.
			p.earlier.Insert(r.Name)
		case repair == nil || r.Spec.StartedAt.After(repair.Spec.StartedAt.Time):
			repair = &latest.Repairs[i]
		}
	}
	if asked || repair != nil {
		p.lastSeen = now
	}
	switch status, listed := listedNode(latest.Remediation, p.node); {
	case repair != nil && !asked && (repair.Finished() || repair.Status.Phase == v1alpha1.RepairExhausted):
		return fmt.Sprintf("%s: %s", repair.Status.Phase, repair.Status.Message), true, repair.Status.Phase == v1alpha1.RepairSucceeded
	case now.Sub(p.lastSeen) >= reportLag:
		return "The request is gone, and no repair has come of it. The Node's Events may say why.", true, false
	case listed:
		return status.Message, false, false
	}
	return "Waiting for the controller.", false, false
}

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
		delete(node.Annotations, v1alpha1.AnnotationRepairBy)
		if err = inside.Patch(ctx, node, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err == nil {
			removedFrom = node
		}
		return err
	})
	return removedFrom, client.IgnoreNotFound(err)
}
