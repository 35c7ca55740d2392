package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func (r *reading) readOwners(ctx context.Context) (err error) {
	var deployments, daemonSets, others bool
	for _, workload := range r.Of {
		deployments, daemonSets = deployments || workload.Kind == "Deployment", daemonSets || workload.Kind == "DaemonSet"
		others = others || workload.Kind != "Deployment" && workload.Kind != "DaemonSet"
	}
	wanted := func(kind string, object client.Object) bool {
		return slices.ContainsFunc(r.Of, func(w snapshot.Workload) bool { return w.Includes(kind, object) })
	}
	if deployments {
		r.ReplicaSets, err = keep(ctx, r, &appsv1.ReplicaSetList{}, func(set *appsv1.ReplicaSet) bool { return wanted("ReplicaSet", set) }, trimReplicaSet,
			client.MatchingLabelsSelector{Selector: r.replicaSetSelector(ctx)})
	}
	if err == nil && others {
		r.StatefulSets, err = keep(ctx, r, &appsv1.StatefulSetList{}, func(set *appsv1.StatefulSet) bool { return wanted("StatefulSet", set) }, trimStatefulSet)
	}
	if err == nil && daemonSets {
		r.DaemonSets, err = keep(ctx, r, &appsv1.DaemonSetList{}, func(set *appsv1.DaemonSet) bool { return wanted("DaemonSet", set) }, trimDaemonSet)
	}
	for _, workload := range r.Of {
		r.owners = append(r.owners, r.PodOwners(workload)...)
	}
	return err
}

func (r *reading) readPods(ctx context.Context) error {
	if len(r.owners) == 0 {
		return nil
	}
	byOwner := map[snapshot.Workload]*shortlist[*corev1.Pod]{}
	for _, owner := range r.owners {
		byOwner[snapshot.Workload{Kind: owner.Kind, Name: owner.GetName()}] = &shortlist[*corev1.Pod]{length: podsPerOwner, order: mostTroubledFirst}
	}
	selector, key := podSelector(r.owners)
	err := each(ctx, r.Namespace, &corev1.PodList{}, func(pod *corev1.Pod) error {
		// Skip a Pod that has ended, such as an evicted one. Its owner has replaced it.
		if list := byOwner[snapshot.ControllerOf(pod)]; list != nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			return r.charge(list.offer(trimPod(pod, key)))
		}
		return nil
	}, client.MatchingLabelsSelector{Selector: selector})
	for _, list := range byOwner {
		r.Pods = append(r.Pods, list.items...)
	}
	snapshot.SortByName(r.Pods)
	return err
}

// replicaSetSelector narrows the list of ReplicaSets, which is the largest part of a read, to those of the failing Deployments.
func (r *reading) replicaSetSelector(ctx context.Context) labels.Selector {
	if r.Deployments == nil {
		return labels.Everything()
	}
	var selectors []*metav1.LabelSelector
	for _, workload := range r.Of {
		if workload.Kind != "Deployment" {
			continue
		}
		deployment := &appsv1.Deployment{}
		if r.Deployments.Get(ctx, client.ObjectKey{Namespace: r.Name, Name: workload.Name}, deployment) != nil {
			return labels.Everything()
		}
		selectors = append(selectors, deployment.Spec.Selector)
	}
	return labels.NewSelector().Add(commonRequirements(selectors)...)
}

// podSelector narrows the list of Pods by one label that every owner selects on, and returns that label's key too.
func podSelector(owners []snapshot.PodOwner) (selector labels.Selector, key string) {
	var selectors []*metav1.LabelSelector
	for _, owner := range owners {
		selectors = append(selectors, owner.Selector)
	}
	if common := commonRequirements(selectors); len(common) > 0 {
		return labels.NewSelector().Add(common[0]), common[0].Key()
	}
	return labels.Everything(), ""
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
		if requirement, err := labels.NewRequirement(key, selection.In, slices.Compact(slices.Sorted(slices.Values(values[key])))); err == nil && len(values[key]) == len(selectors) {
			common = append(common, *requirement)
		}
	}
	return common
}

func mostTroubledFirst(a, b *corev1.Pod) int {
	return cmp.Or(trouble(b)-trouble(a), strings.Compare(a.Name, b.Name))
}

// trouble ranks a Pod that is not ready above one that is, and then by whether a container waits or has restarted.
func trouble(pod *corev1.Pod) (rank int) {
	if !health.IsPodReady(pod) {
		rank += 2
	}
	if slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil || c.RestartCount > 0
	}) {
		rank++
	}
	return rank
}

func (r *reading) readClaims(ctx context.Context) (err error) {
	var names []string
	for _, pod := range r.Pods {
		names = append(names, snapshot.ClaimsOf(pod)...)
	}
	if len(names) > 0 {
		r.Claims, err = keep(ctx, r, &corev1.PersistentVolumeClaimList{}, func(claim *corev1.PersistentVolumeClaim) bool { return slices.Contains(names, claim.Name) }, trimClaim)
	}
	return err
}
