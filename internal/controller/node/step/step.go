// Package step holds the ways to repair a node, one to a file. Each write is safe to repeat, and names the UID or the
// version of what it changes. The package decides nothing.
package step

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Clusters is where steps act. Neither client may be a cache.
type Clusters struct {
	Seed, Shoot client.Client
	Now         time.Time
}

// Confirmation fails unless the step is still to start, going by what the clusters say at this moment.
type Confirmation func(context.Context) error

// Start carries out the last step that the repair has reached. The snapshot is the one that this was decided on.
func (c Clusters) Start(ctx context.Context, live *snapshot.Snapshot, repair *v1alpha1.NodeRemediation, confirm Confirmation) error {
	switch step := repair.Spec.Steps[len(repair.Status.Steps)-1]; {
	case step.RestartServices != nil:
		return c.restartServices(ctx, repair, snapshot.Named(live.Inside.Nodes.Value, repair.Spec.NodeName), step.RestartServices.Services)
	case step.ReplaceMachine != nil:
		return c.replaceMachine(ctx, repair, snapshot.Named(live.Machines.Value, repair.Spec.Machine.Name), confirm)
	default:
		return c.request(ctx, repair, *step.Template, step.Timeout.Duration)
	}
}

// CleanUp takes back something that a step put in the shoot.
func (c Clusters) CleanUp(ctx context.Context, action remediation.Action) error {
	switch action.Verb {
	case remediation.WithdrawRestart:
		return client.IgnoreNotFound(c.withdrawRestart(ctx, action.Node))
	case remediation.StopRequest:
		return client.IgnoreNotFound(c.stopRequest(ctx, action.Request))
	case remediation.DeleteRequest:
		return client.IgnoreNotFound(c.deleteRequest(ctx, action.Request))
	case remediation.ReleaseLease:
		return client.IgnoreNotFound(c.releaseLease(ctx, action.Node))
	}
	return fmt.Errorf("%s is not a clean-up", action.Verb)
}

func locked(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
