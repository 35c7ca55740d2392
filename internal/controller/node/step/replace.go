package step

import (
	"context"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// replaceMachine signs the Machine and deletes it, if it is still as it was judged. After a crash the signature tells our
// deletion from someone else's.
func (c Clusters) replaceMachine(ctx context.Context, repair *v1alpha1.NodeRemediation, judged *machinev1alpha1.Machine) error {
	machine := judged.DeepCopy()
	metav1.SetMetaDataAnnotation(&machine.ObjectMeta, v1alpha1.AnnotationRemediation, repair.Name)
	if err := c.Seed.Patch(ctx, machine, locked(judged)); err != nil {
		return err
	}
	return c.Seed.Delete(ctx, machine, client.Preconditions{UID: &repair.Spec.Machine.UID, ResourceVersion: &machine.ResourceVersion})
}
