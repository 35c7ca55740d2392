// Package step carries out the ways to repair a node, one kind to a file. Each write is safe to repeat, and names the UID
// or the version of what it changes. The package decides nothing: package remediation does.
package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// kind is the code that starts one kind of step and cleans up after it.
type kind struct {
	// start makes the step's change. It marks what it changes with the repair's name, in v1alpha1.AnnotationRemediation.
	// After a crash, that mark tells package remediation that the step has acted.
	start func(Clusters, context.Context, Attempt) error
	// inSeed is true if start writes in the seed, whose errors are not for a shoot's owner to read.
	inSeed bool
	// cleanUps take back what start put in the shoot.
	cleanUps cleanUps
	// leftovers, if set, returns the clean-ups that remove every trace of this kind from the shoot.
	leftovers func(snapshot.Inside) []remediation.Action
}

type cleanUps map[remediation.Verb]func(Clusters, context.Context, remediation.Action) error

var kinds = map[v1alpha1.StepKind]kind{
	v1alpha1.StepRestartServices: restartServices,
	v1alpha1.StepReplaceMachine:  replaceMachine,
	v1alpha1.StepTemplate:        template,
}

// Clusters is where steps act. Neither client may be a cache.
type Clusters struct {
	Seed, Shoot client.Client
	Now         time.Time
}

// Attempt is one attempt to start the last step that a repair has reached.
type Attempt struct {
	Repair *v1alpha1.NodeRemediation
	// DecidedOn is the snapshot on which it was decided to start the step.
	DecidedOn *snapshot.Snapshot
	// Confirm reads the clusters again, and fails unless the step should still start.
	Confirm func(context.Context) error
}

func (a Attempt) step() v1alpha1.Step {
	return a.Repair.Spec.Steps[len(a.Repair.Status.Steps)-1]
}

// Status returns the record of the step.
func (a Attempt) Status() v1alpha1.StepStatus {
	return a.Repair.Status.Steps[len(a.Repair.Status.Steps)-1]
}

// Failure returns the message for the attempt's error in the repair's record, which the shoot's owner reads too.
func (a Attempt) Failure(err error) string {
	if !kinds[a.step().Kind()].inSeed {
		return fmt.Sprintf("The last attempt failed: %v.", observe.Explain(err))
	}
	return fmt.Sprintf("The last attempt failed in the seed (%s). The operator's log has the error.", cmp.Or(apierrors.ReasonForError(err), "no usable answer"))
}

// Start carries out the step.
func (c Clusters) Start(ctx context.Context, attempt Attempt) error {
	kind, known := kinds[attempt.step().Kind()]
	if !known {
		return fmt.Errorf("step %d is of a kind that this version does not know", len(attempt.Repair.Status.Steps))
	}
	return kind.start(c, ctx, attempt)
}

// CleanUp takes back something that a step put in the shoot. It succeeds if that is gone already.
func (c Clusters) CleanUp(ctx context.Context, action remediation.Action) error {
	for _, kind := range kinds {
		if cleanUp, declared := kind.cleanUps[action.Verb]; declared {
			return client.IgnoreNotFound(cleanUp(c, ctx, action))
		}
	}
	return fmt.Errorf("no kind of step has the clean-up %q", action.Verb)
}

// CleanUpAll takes back everything that any step has put in the shoot, as far as the shoot could be read.
func (c Clusters) CleanUpAll(ctx context.Context, in snapshot.Inside) error {
	errs := []error{cmp.Or(in.Nodes.Err, in.Medik8s.Err, in.Leases.Err)}
	for _, kind := range kinds {
		if kind.leftovers != nil {
			for _, action := range kind.leftovers(in) {
				errs = append(errs, c.CleanUp(ctx, action))
			}
		}
	}
	return errors.Join(errs...)
}

// ifUnchanged returns a patch that fails with a conflict if the object is no longer as it was read.
func ifUnchanged(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
