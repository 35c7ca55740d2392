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

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const requestTimeout = 10 * time.Second

// replaceMachine signs the Machine and deletes it, if it is still as it was judged. After a crash the signature tells our
// deletion from someone else's. Nothing lies between the confirmation and the deletion, which cannot be undone.
func (c Clusters) replaceMachine(ctx context.Context, repair *v1alpha1.NodeRemediation, judged *machinev1alpha1.Machine, confirm Confirmation) error {
	signed := judged.DeepCopy()
	metav1.SetMetaDataAnnotation(&signed.ObjectMeta, v1alpha1.AnnotationRemediation, repair.Name)
	if err := c.Seed.Patch(ctx, signed, locked(judged)); err != nil {
		return err
	}
	if err := confirm(ctx); err != nil {
		return errors.Join(err, c.unsign(ctx, signed, ""))
	}

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch err := c.Seed.Delete(ctx, signed.DeepCopy(), client.Preconditions{UID: &repair.Spec.Machine.UID, ResourceVersion: &signed.ResourceVersion}); {
	case err == nil:
		return nil
	case apierrors.IsConflict(err):
		return errors.Join(err, c.unsign(ctx, signed, ""))
	default:
		// The request may have been carried out, or be still on its way. Of it and this patch only one can succeed, so it
		// cannot strike later, when the node may have recovered.
		return errors.Join(err, c.unsign(ctx, signed, signed.ResourceVersion))
	}
}

// unsign runs even if the attempt has used up its time. With a version, it fails if the Machine has another.
func (c Clusters) unsign(ctx context.Context, machine *machinev1alpha1.Machine, version string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	// A patch made from a difference would clear every annotation if ours was the only one, those added since too.
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, v1alpha1.AnnotationRemediation)
	if version != "" {
		patch = fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`, version, v1alpha1.AnnotationRemediation)
	}
	return client.IgnoreNotFound(c.Seed.Patch(ctx, machine, client.RawPatch(types.MergePatchType, patch)))
}
