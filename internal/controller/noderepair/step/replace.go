package step

import (
	"context"
	"errors"
	"fmt"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	requestTimeout = 10 * time.Second
	// labelForceDeletion on a Machine has MCM delete the node's Pods and VolumeAttachments at once, without evictions.
	labelForceDeletion = "force-deletion"
)

// replaceMachine deletes the node's Machine. MCM then drains the node and creates another.
var replaceMachine = kind{
	start: Clusters.deleteMachine, inSeed: true,
	cleanUps: cleanUps{remediation.UnmarkMachine: Clusters.unmarkMachine},
}

// deleteMachine marks the Machine, confirms the decision, and deletes the Machine if it has not changed since. A deletion cannot
// be undone, so no other request is made between the confirmation and the deletion.
func (c Clusters) deleteMachine(ctx context.Context, attempt Attempt) error {
	reference := attempt.Repair.Spec.Machine
	before := snapshot.Named(attempt.DecidedOn.Machines.Value, reference.Name).DeepCopy()
	marked := before.DeepCopy()
	if attempt.Status().ForcedDrain {
		// MCM reads the label when it begins to drain, which may be at once after the deletion.
		metav1.SetMetaDataLabel(&marked.ObjectMeta, labelForceDeletion, "True")
	} else if metav1.HasAnnotation(before.ObjectMeta, v1alpha1.AnnotationRemediation) {
		// A crashed attempt may have left the label, which a snapshot does not show. Assume that it is there, so that the patch
		// removes it.
		metav1.SetMetaDataLabel(&before.ObjectMeta, labelForceDeletion, "True")
	}
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, v1alpha1.AnnotationRemediation, attempt.Repair.Name)
	if err := c.Seed.Patch(ctx, marked, ifUnchanged(before)); err != nil {
		return observe.Wrap(err, "marking Machine %q", marked.Name)
	}
	if err := attempt.Confirm(ctx); err != nil {
		return errors.Join(err, c.unmark(ctx, marked, ""))
	}

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := c.Seed.Delete(ctx, marked.DeepCopy(), client.Preconditions{UID: &reference.UID, ResourceVersion: &marked.ResourceVersion})
	switch err = observe.Wrap(err, "deleting Machine %q", marked.Name); {
	case err == nil:
		return nil
	case apierrors.IsConflict(err):
		return errors.Join(err, c.unmark(ctx, marked, ""))
	default:
		// The deletion may have happened, or may still be in flight. The deletion and this patch name the same resource version,
		// so only one of them can succeed: a late deletion cannot hit a node that has recovered meanwhile.
		return errors.Join(err, c.unmark(ctx, marked, marked.ResourceVersion))
	}
}

func (c Clusters) unmarkMachine(ctx context.Context, action remediation.Action) error {
	return c.unmark(ctx, action.Machine.DeepCopy(), action.Machine.ResourceVersion)
}

// unmark removes our annotation and the force-deletion label from the Machine, even if the attempt's context has ended. If a
// resource version is given, unmark fails on a Machine that has another.
func (c Clusters) unmark(ctx context.Context, machine *machinev1alpha1.Machine, version string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if version != "" {
		version = fmt.Sprintf(`"resourceVersion":%q,`, version)
	}
	// Write the patch by hand. If ours is the only annotation, a computed patch would clear all annotations, also those added
	// since.
	patch := fmt.Appendf(nil, `{"metadata":{%s"annotations":{%q:null},"labels":{%q:null}}}`, version, v1alpha1.AnnotationRemediation, labelForceDeletion)
	return observe.Wrap(client.IgnoreNotFound(c.Seed.Patch(ctx, machine, client.RawPatch(types.MergePatchType, patch))), "unmarking Machine %q", machine.Name)
}
