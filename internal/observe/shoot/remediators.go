package shoot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// OtherRemediatorKinds are the health checks of other projects that repair the shoot's own nodes. Cluster API's
// MachineHealthCheck is not one: in a shoot, it governs the nodes of another cluster.
var OtherRemediatorKinds = []schema.GroupVersionKind{
	{Group: "remediation.medik8s.io", Version: "v1alpha1", Kind: "NodeHealthCheck"},
	{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineHealthCheck"},
}

// OtherRemediators looks for other remediators' health checks.
func (r Reader) OtherRemediators(ctx context.Context, _ Wants) snapshot.Part[[]string] {
	ctx, meter := shootclient.CustomReads.Enter(ctx)
	defer meter.Release()
	var others []string
	for _, kind := range OtherRemediatorKinds {
		found := &metav1.PartialObjectMetadataList{}
		found.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := r.Cluster.List(ctx, found, client.Limit(1)); err != nil && !observe.Absent(err) {
			return observe.Part[[]string](nil, err)
		}
		if len(found.Items) > 0 {
			others = append(others, fmt.Sprintf("%s %q", kind.Kind, found.Items[0].Name))
		}
	}
	return observe.Part(others, nil)
}

// medik8s reads the templates, the objects of the kinds that they create, and whether we may hold a node's Lease.
func (r Reader) medik8s(ctx context.Context, wants Wants) snapshot.Part[snapshot.Medik8s] {
	state := snapshot.Medik8s{Unusable: map[v1alpha1.TemplateReference]string{}}
	listed := map[v1alpha1.TemplateReference]bool{}
	for _, template := range wants.Templates {
		_, problem, err := ReadTemplate(ctx, r.Cluster, template)
		if kind := (v1alpha1.TemplateReference{APIVersion: template.APIVersion, Kind: template.Kind, Namespace: template.Namespace}); err == nil && !listed[kind] {
			listed[kind] = true
			if err = r.readRequests(ctx, template, &state); observe.Absent(err) {
				problem, err = cmp.Or(problem, "would create a "+RequestKind(template).Kind+", but that kind is not installed"), nil
			}
		}
		if err != nil {
			return observe.Part(snapshot.Medik8s{}, err)
		}
		if problem != "" {
			state.Unusable[template] = problem
		}
	}
	slices.SortStableFunc(state.Requests, func(a, b snapshot.Request) int { return strings.Compare(a.Name, b.Name) })
	// No Lease has this name. What matters is whether the answer is "not found" or "forbidden".
	err := r.Cluster.Get(ctx, client.ObjectKey{Namespace: snapshot.MaintenanceNamespace, Name: v1alpha1.ExtensionType}, &coordinationv1.Lease{})
	if state.LeaseRoleMissing = apierrors.IsForbidden(err); err != nil && !state.LeaseRoleMissing && !observe.Absent(err) {
		return observe.Part(snapshot.Medik8s{}, err)
	}
	return observe.Part(state, nil)
}

// ReadTemplate returns the spec that the template gives a request, whose shape only the remediator knows. If the
// template is missing or malformed, it returns that problem instead.
func ReadTemplate(ctx context.Context, cluster client.Reader, template v1alpha1.TemplateReference) (spec map[string]any, problem string, err error) {
	ctx, meter := shootclient.CustomReads.Enter(ctx)
	defer meter.Release()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(TemplateKind(template))
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: template.Namespace, Name: template.Name}, object); observe.Absent(err) {
		return nil, "does not exist", nil
	} else if err != nil {
		return nil, "", err
	}
	if spec, _, _ = unstructured.NestedMap(object.Object, "spec", "template", "spec"); spec == nil {
		return nil, "has no spec.template.spec", nil
	}
	return spec, "", nil
}

func (r Reader) readRequests(ctx context.Context, template v1alpha1.TemplateReference, into *snapshot.Medik8s) error {
	empty := shootclient.UnstructuredList(RequestKind(template))
	_, err := shootclient.EachItem(ctx, shootclient.CustomReads, r.Cluster, empty, func(object *unstructured.Unstructured) error {
		if into.Requests = append(into.Requests, projectRequest(object, template)); len(into.Requests) > shootclient.MaxNodes {
			return snapshot.Limitf("there are more than the limit of %d remediators' objects", shootclient.MaxNodes)
		}
		return nil
	}, client.InNamespace(template.Namespace))
	return err
}

func projectRequest(object *unstructured.Unstructured, template v1alpha1.TemplateReference) snapshot.Request {
	annotations := object.GetAnnotations()
	request := snapshot.Request{
		APIVersion: template.APIVersion, Kind: RequestKind(template).Kind, Namespace: template.Namespace, Name: object.GetName(), UID: object.GetUID(),
		Repair: text.Clip(annotations[v1alpha1.AnnotationRemediation], observe.MaxTextBytes), Deleting: object.GetDeletionTimestamp() != nil,
		Node:    text.Clip(cmp.Or(annotations[snapshot.AnnotationNodeName], object.GetName()), observe.MaxTextBytes),
		Stopped: annotations[snapshot.AnnotationTimedOut] != "",
	}
	var reported struct {
		Status struct {
			Conditions []struct {
				Type    string                 `json:"type"`
				Status  corev1.ConditionStatus `json:"status"`
				Message string                 `json:"message"`
			} `json:"conditions"`
		} `json:"status"`
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &reported) != nil {
		// Conditions are optional in the medik8s protocol, so ignore a status of another shape.
		return request
	}
	for _, condition := range reported.Status.Conditions {
		switch condition.Type {
		case "Succeeded":
			request.Succeeded = corev1.ConditionStatus(text.Clip(string(condition.Status), observe.MaxTextBytes))
			request.Message = text.Line(condition.Message, observe.MaxTextBytes)
		case "PermanentNodeDeletionExpected":
			request.NodeDeletionExpected = condition.Status == corev1.ConditionTrue
		}
	}
	return request
}
