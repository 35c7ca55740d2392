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

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	annotationTemplateName = "remediation.medik8s.io/template-name"
	// leaseMargin is how long our Lease outlasts the step's timeout, for the remediator's clean-up. So the Lease needs
	// renewal only after an outage, and it expires by itself if the operator never comes back.
	leaseMargin = 10 * time.Minute
)

// template hands the node to a medik8s remediator: it takes the node's Lease, and creates a request from the template.
var template = kind{
	start: Clusters.createRequest,
	cleanUps: cleanUps{
		remediation.StopRequest: Clusters.stopRequest, remediation.DeleteRequest: Clusters.deleteRequest,
		remediation.RenewLease: Clusters.renewLease, remediation.ReleaseLease: Clusters.releaseLease,
	},
	leftovers: func(in snapshot.Inside) (actions []remediation.Action) {
		for _, request := range in.Medik8s.Value.Requests {
			if request.Repair != "" {
				actions = append(actions, remediation.Action{Verb: remediation.DeleteRequest, Request: request})
			}
		}
		for node, lease := range in.Leases.Value.Maintenance {
			if lease.Holder == snapshot.LeaseHolder {
				actions = append(actions, remediation.Action{Verb: remediation.ReleaseLease, Node: node})
			}
		}
		return actions
	},
}

func (c Clusters) createRequest(ctx context.Context, attempt Attempt) error {
	node, reference := attempt.Repair.Spec.NodeName, *attempt.step().Template
	spec, problem, err := shoot.ReadTemplate(ctx, c.Shoot, reference)
	if err != nil {
		return observe.Wrap(err, "reading %s %q", reference.Kind, reference.Name)
	} else if problem != "" {
		return fmt.Errorf("%s %q %s", reference.Kind, reference.Name, problem)
	}
	if err := c.takeLease(ctx, node, attempt.step().Timeout.Duration+leaseMargin); err != nil {
		return observe.Wrap(err, "taking the Lease of node %q", node)
	}
	object := requestObject(shoot.RequestKind(reference), reference.Namespace, node)
	object.Object["spec"] = spec
	object.SetAnnotations(map[string]string{
		snapshot.AnnotationNodeName: node, annotationTemplateName: reference.Name, v1alpha1.AnnotationRemediation: attempt.Repair.Name,
	})
	return observe.Wrap(c.Shoot.Create(ctx, object), "creating %s %q", object.GetKind(), node)
}

// stopRequest sets the annotation that tells a remediator to give up.
func (c Clusters) stopRequest(ctx context.Context, action remediation.Action) error {
	before := existing(action.Request)
	object := before.DeepCopy()
	// With the UID in the patch, the API server refuses it if the object has been replaced by another of the same name.
	object.SetUID(action.Request.UID)
	before.SetAnnotations(map[string]string{})
	object.SetAnnotations(map[string]string{snapshot.AnnotationTimedOut: c.Now.UTC().Format(time.RFC3339)})
	return observe.Wrap(c.Shoot.Patch(ctx, object, client.MergeFrom(before)), "annotating %s %q", action.Request.Kind, action.Request.Name)
}

func (c Clusters) deleteRequest(ctx context.Context, action remediation.Action) error {
	request := action.Request
	return observe.Wrap(c.Shoot.Delete(ctx, existing(request), client.Preconditions{UID: &request.UID}), "deleting %s %q", request.Kind, request.Name)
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
	if holder := ptr.Deref(lease.Spec.HolderIdentity, ""); holder != "" && holder != snapshot.LeaseHolder && observe.Expiry(lease).After(c.Now) {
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

func (c Clusters) renewLease(ctx context.Context, action remediation.Action) error {
	timeout := Attempt{Repair: action.Repair}.step().Timeout.Duration
	return observe.Wrap(c.takeLease(ctx, action.Node, timeout+leaseMargin), "renewing the Lease of node %q", action.Node)
}

func (c Clusters) releaseLease(ctx context.Context, action remediation.Action) error {
	lease := leaseFor(action.Node)
	if err := c.Shoot.Get(ctx, client.ObjectKeyFromObject(lease), lease); err != nil || ptr.Deref(lease.Spec.HolderIdentity, "") != snapshot.LeaseHolder {
		return observe.Wrap(err, "reading Lease %q", lease.Name)
	}
	return observe.Wrap(c.Shoot.Delete(ctx, lease, client.Preconditions{UID: &lease.UID, ResourceVersion: &lease.ResourceVersion}), "deleting Lease %q", lease.Name)
}

func leaseFor(node string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: snapshot.MaintenanceNamespace, Name: snapshot.MaintenanceLeasePrefix + node}}
}
