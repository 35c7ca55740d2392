package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// RivalKinds are the health checks of other projects that repair nodes.
var RivalKinds = []schema.GroupVersionKind{
	{Group: "remediation.medik8s.io", Version: "v1alpha1", Kind: "NodeHealthCheck"},
	{Group: "machine.openshift.io", Version: "v1beta1", Kind: "MachineHealthCheck"},
	{Group: "cluster.x-k8s.io", Version: "v1beta1", Kind: "MachineHealthCheck"},
	{Group: "cluster.x-k8s.io", Version: "v1beta2", Kind: "MachineHealthCheck"},
}

// Rivals looks for other remediators' health checks.
func (s Shoot) Rivals(ctx context.Context, wants Wants) snapshot.Part[[]string] {
	ctx, meter := remediatorLane.enter(ctx)
	defer meter.release()
	var rivals []string
	for _, kind := range RivalKinds {
		if !wants.Remediation {
			break
		}
		found := &metav1.PartialObjectMetadataList{}
		found.SetGroupVersionKind(listKind(kind))
		if err := s.Reader.List(ctx, found, client.Limit(1)); err != nil && !Absent(err) {
			return part[[]string](nil, err)
		}
		if len(found.Items) > 0 {
			rivals = append(rivals, fmt.Sprintf("%s %q", kind.Kind, found.Items[0].Name))
		}
	}
	return part(slices.Compact(rivals), nil)
}

// Medik8s reads the templates, and the objects of the kinds that they create.
func (s Shoot) Medik8s(ctx context.Context, wants Wants) snapshot.Part[snapshot.Medik8s] {
	state := snapshot.Medik8s{Unusable: map[v1alpha1.TemplateReference]string{}}
	listed := map[v1alpha1.TemplateReference]bool{}
	for _, template := range wants.Templates {
		_, problem, err := ReadTemplate(ctx, s.Reader, template)
		if kind := (v1alpha1.TemplateReference{APIVersion: template.APIVersion, Kind: template.Kind, Namespace: template.Namespace}); err == nil && !listed[kind] {
			listed[kind] = true
			if err = s.readRequests(ctx, template, &state); Absent(err) {
				problem, err = cmp.Or(problem, "would create a "+RequestKind(template).Kind+", but that kind is not installed"), nil
			}
		}
		if err != nil {
			return part(snapshot.Medik8s{}, err)
		}
		if problem != "" {
			state.Unusable[template] = problem
		}
	}
	slices.SortStableFunc(state.Requests, func(a, b snapshot.Request) int { return strings.Compare(a.Name, b.Name) })
	return part(state, nil)
}

// ReadTemplate returns the spec that the template gives a request, whose shape only the remediator knows. If the
// template is missing or malformed, it returns that problem instead.
func ReadTemplate(ctx context.Context, shoot client.Reader, template v1alpha1.TemplateReference) (spec map[string]any, problem string, err error) {
	ctx, meter := remediatorLane.enter(ctx)
	defer meter.release()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(TemplateKind(template))
	if err := shoot.Get(ctx, client.ObjectKey{Namespace: template.Namespace, Name: template.Name}, object); Absent(err) {
		return nil, "does not exist", nil
	} else if err != nil {
		return nil, "", err
	}
	if spec, _, _ = unstructured.NestedMap(object.Object, "spec", "template", "spec"); spec == nil {
		return nil, "has no spec.template.spec", nil
	}
	return spec, "", nil
}

func (s Shoot) readRequests(ctx context.Context, template v1alpha1.TemplateReference, into *snapshot.Medik8s) error {
	return paginateIn(ctx, remediatorLane, s.Reader, UnstructuredList(RequestKind(template)), func(page *unstructured.UnstructuredList) error {
		for i := range page.Items {
			into.Requests = append(into.Requests, projectRequest(&page.Items[i], template))
		}
		if len(into.Requests) > maxNodes {
			return &LimitError{fmt.Sprintf("there are more than the limit of %d remediators' objects", maxNodes)}
		}
		return nil
	}, client.InNamespace(template.Namespace))
}

func projectRequest(object *unstructured.Unstructured, template v1alpha1.TemplateReference) snapshot.Request {
	annotations := object.GetAnnotations()
	request := snapshot.Request{
		APIVersion: template.APIVersion, Kind: RequestKind(template).Kind, Namespace: template.Namespace, Name: object.GetName(), UID: object.GetUID(),
		Repair: text.Clip(annotations[v1alpha1.AnnotationRemediation], maxTextBytes), Deleting: object.GetDeletionTimestamp() != nil,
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
		// Conditions are optional in the protocol, so a status of another shape says nothing.
		return request
	}
	for _, condition := range reported.Status.Conditions {
		switch condition.Type {
		case "Succeeded":
			request.Succeeded = corev1.ConditionStatus(text.Clip(string(condition.Status), maxTextBytes))
			request.Message = text.Line(condition.Message, maxTextBytes)
		case "PermanentNodeDeletionExpected":
			request.NodeDeletionExpected = condition.Status == corev1.ConditionTrue
		}
	}
	return request
}

// UnstructuredList returns a maker of empty lists of the kind.
func UnstructuredList(kind schema.GroupVersionKind) func() *unstructured.UnstructuredList {
	return func() *unstructured.UnstructuredList {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(listKind(kind))
		return list
	}
}

func listKind(kind schema.GroupVersionKind) schema.GroupVersionKind {
	return kind.GroupVersion().WithKind(kind.Kind + "List")
}
