package step

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	annotationNodeName     = "remediation.medik8s.io/node-name"
	annotationTemplateName = "remediation.medik8s.io/template-name"
	// leaseMargin covers a remediator's clean-up after its timeout. The Lease needs no renewal, and frees the node by
	// itself if we never come back.
	leaseMargin = 10 * time.Minute
)

// request claims the node and hands it to a medik8s remediator.
func (c Clusters) request(ctx context.Context, repair *v1alpha1.NodeRemediation, template v1alpha1.TemplateReference, timeout time.Duration) error {
	spec, problem, err := source.ReadTemplate(ctx, c.Shoot, template)
	if err != nil {
		return err
	} else if problem != "" {
		return fmt.Errorf("%s %q %s", template.Kind, template.Name, problem)
	}
	if err := c.takeLease(ctx, repair.Spec.NodeName, timeout+leaseMargin); err != nil {
		return err
	}
	object := requestObject(source.RequestKind(template), template.Namespace, repair.Spec.NodeName)
	object.Object["spec"] = spec
	object.SetAnnotations(map[string]string{
		annotationNodeName: repair.Spec.NodeName, annotationTemplateName: template.Name, v1alpha1.AnnotationRemediation: repair.Name,
	})
	return c.Shoot.Create(ctx, object)
}

func (c Clusters) stopRequest(ctx context.Context, request snapshot.Request) error {
	before := existing(request)
	object := before.DeepCopy()
	// A patch that names a UID is refused for an object that has another.
	object.SetUID(request.UID)
	before.SetAnnotations(map[string]string{})
	object.SetAnnotations(map[string]string{snapshot.AnnotationTimedOut: c.Now.UTC().Format(time.RFC3339)})
	return c.Shoot.Patch(ctx, object, client.MergeFrom(before))
}

func (c Clusters) deleteRequest(ctx context.Context, request snapshot.Request) error {
	return c.Shoot.Delete(ctx, existing(request), client.Preconditions{UID: &request.UID})
}

func existing(request snapshot.Request) *unstructured.Unstructured {
	return requestObject(schema.FromAPIVersionAndKind(request.APIVersion, request.Kind), request.Namespace, request.Name)
}

func requestObject(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func (c Clusters) takeLease(ctx context.Context, node string, duration time.Duration) error {
	lease := leaseFor(node)
	if err := c.Shoot.Get(ctx, client.ObjectKeyFromObject(lease), lease); client.IgnoreNotFound(err) != nil {
		return err
	}
	if holder := ptr.Deref(lease.Spec.HolderIdentity, ""); holder != "" && holder != snapshot.LeaseHolder && source.Expiry(lease).After(c.Now) {
		return apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, errors.New("someone else has just taken it"))
	}
	now := metav1.NewMicroTime(c.Now)
	lease.Spec = coordinationv1.LeaseSpec{
		HolderIdentity: new(snapshot.LeaseHolder), LeaseDurationSeconds: new(int32(duration.Seconds())), AcquireTime: &now, RenewTime: &now,
	}
	if lease.ResourceVersion == "" {
		return c.Shoot.Create(ctx, lease)
	}
	return c.Shoot.Update(ctx, lease)
}

func (c Clusters) releaseLease(ctx context.Context, node string) error {
	lease := leaseFor(node)
	if err := c.Shoot.Get(ctx, client.ObjectKeyFromObject(lease), lease); err != nil || ptr.Deref(lease.Spec.HolderIdentity, "") != snapshot.LeaseHolder {
		return err
	}
	return c.Shoot.Delete(ctx, lease, client.Preconditions{UID: &lease.UID, ResourceVersion: &lease.ResourceVersion})
}

func leaseFor(node string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: snapshot.MaintenanceNamespace, Name: snapshot.MaintenanceLeasePrefix + node}}
}
