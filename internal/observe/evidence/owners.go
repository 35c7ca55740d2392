package evidence

import (
	"context"
	"maps"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	operator "k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// selectOwners selects the ReplicaSets, StatefulSets or DaemonSets that create the workloads' Pods.
func selectOwners[T sized](ctx context.Context, r *reading) *selection[T] {
	kind := observe.KindOf[T]().Kind
	if !slices.ContainsFunc(r.Of, func(w snapshot.Workload) bool { return w.OwnerKind() == kind }) {
		return nil
	}
	s := &selection[T]{wanted: func(object T) bool { return snapshot.Includes(r.Of, kind, object) }}
	if kind == "ReplicaSet" {
		s.labels = r.replicaSetLabels(ctx)
	}
	return s
}

// replicaSetLabels narrows the list of ReplicaSets, which is the largest part of a read, to those of the failing Deployments.
func (r *reading) replicaSetLabels(ctx context.Context) []labels.Requirement {
	var selectors []*metav1.LabelSelector
	for _, workload := range r.Of {
		if workload.Kind != "Deployment" {
			continue
		}
		deployment := &appsv1.Deployment{}
		if r.deployments == nil || r.deployments.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: workload.Name}, deployment) != nil {
			return nil
		}
		selectors = append(selectors, deployment.Spec.Selector)
	}
	return commonRequirements(selectors)
}

// commonRequirements merges selectors, so that one request serves them all. It returns a requirement for each label that all of
// them name, sorted by key: "app=a,role=x" and "app=b" give "app in (a,b)".
func commonRequirements(selectors []*metav1.LabelSelector) (common []labels.Requirement) {
	values := map[string][]string{}
	for _, selector := range selectors {
		if selector != nil {
			for key, value := range selector.MatchLabels {
				values[key] = append(values[key], value)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		requirement, err := labels.NewRequirement(key, operator.In, slices.Compact(slices.Sorted(slices.Values(values[key]))))
		if err == nil && len(values[key]) == len(selectors) {
			common = append(common, *requirement)
		}
	}
	return common
}

func trimReplicaSet(set *appsv1.ReplicaSet) *appsv1.ReplicaSet {
	spec := appsv1.ReplicaSetSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector}
	spec.Template.Spec = outline(&set.Spec.Template.Spec)
	trimmed := &appsv1.ReplicaSet{ObjectMeta: trimMeta(&set.ObjectMeta), Spec: spec, Status: set.Status}
	trimmed.Annotations = observe.Only(set.Annotations, snapshot.AnnotationRevision)
	return trimmed
}

func trimStatefulSet(set *appsv1.StatefulSet) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: trimMeta(&set.ObjectMeta, v1beta1constants.GardenRole, v1beta1constants.LabelRole),
		Spec:       appsv1.StatefulSetSpec{Replicas: set.Spec.Replicas, Selector: set.Spec.Selector}, Status: set.Status,
	}
}

func trimDaemonSet(set *appsv1.DaemonSet) *appsv1.DaemonSet {
	spec := appsv1.DaemonSetSpec{Selector: set.Spec.Selector}
	return &appsv1.DaemonSet{ObjectMeta: trimMeta(&set.ObjectMeta, v1beta1constants.LabelNodeCriticalComponent), Spec: spec, Status: set.Status}
}
