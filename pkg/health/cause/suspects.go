package cause

import (
	"cmp"
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	kindDeployment      = "Deployment"
	kindStatefulSet     = "StatefulSet"
	kindEtcd            = "Etcd"
	kindManagedResource = "ManagedResource"
	kindNode            = "Node"
	kindShoot           = "Shoot"
)

// WorkloadKinds are the kinds in a ManagedResource whose Pods can explain its failure.
var WorkloadKinds = []string{kindDeployment, kindStatefulSet, "DaemonSet", "Prometheus", "Alertmanager"}

// Suspects returns the workloads whose evidence Explain needs for the status's findings, sorted. A healthy shoot has none.
// explained is true if every finding that has suspects already has a cause other than itself.
func Suspects(s *snapshot.Snapshot, status *v1alpha1.ShootHealthStatus) (suspects snapshot.Suspects, explained bool) {
	explained = true
	for _, finding := range status.Findings {
		workloads, inShoot := suspectsOf(s, finding)
		if inShoot {
			suspects.Shoot = append(suspects.Shoot, workloads...)
		} else {
			suspects.Seed = append(suspects.Seed, workloads...)
		}
		if len(workloads) > 0 && slices.ContainsFunc(status.Causes, func(c v1alpha1.Cause) bool { return IsOwn(c, finding.Reference()) }) {
			explained = false
		}
	}
	return snapshot.Suspects{Seed: sorted(suspects.Seed), Shoot: sorted(suspects.Shoot)}, explained
}

func sorted(workloads []snapshot.Workload) []snapshot.Workload {
	slices.SortFunc(workloads, func(a, b snapshot.Workload) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(workloads)
}

// suspectsOf returns the workloads whose Pods could explain the finding, and whether they are in the shoot.
func suspectsOf(s *snapshot.Snapshot, f v1alpha1.Finding) (workloads []snapshot.Workload, inShoot bool) {
	if f.Check != "" || f.Status != gardencorev1beta1.ConditionFalse {
		return nil, false
	}
	var hasPods bool
	switch f.Kind {
	case kindDeployment:
		deployment := snapshot.Named(s.Deployments.Value, f.Name)
		hasPods = deployment != nil && ptr.Deref(deployment.Spec.Replicas, 1) > 0
	case kindStatefulSet:
		hasPods = snapshot.Named(s.StatefulSets.Value, f.Name) != nil
	case kindEtcd:
		// The Pods of an Etcd that is ready say nothing about its backup.
		etcd := snapshot.Named(s.Etcds.Value, f.Name)
		hasPods = etcd != nil && !ptr.Deref(etcd.Status.Ready, false)
	case kindManagedResource:
		if resource := snapshot.Named(s.ManagedResources.Value, f.Name); resource != nil {
			return workloadsOf(resource), resource.Spec.Class == nil
		}
	}
	if !hasPods {
		return nil, false
	}
	return []snapshot.Workload{{Kind: f.Kind, Name: f.Name}}, false
}

// workloadsOf returns nothing for a ManagedResource that is not applied: its Pods cannot be the cause then.
func workloadsOf(resource *resourcesv1alpha1.ManagedResource) []snapshot.Workload {
	applied := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesApplied)
	if applied == nil || applied.Status != gardencorev1beta1.ConditionTrue || resource.Generation != resource.Status.ObservedGeneration {
		return nil
	}
	namespace := lo.Ternary(resource.Spec.Class == nil, metav1.NamespaceSystem, resource.Namespace)
	var workloads []snapshot.Workload
	for _, object := range resource.Status.Resources {
		if object.Namespace == namespace && slices.Contains(WorkloadKinds, object.Kind) {
			workloads = append(workloads, snapshot.Workload{Kind: object.Kind, Name: object.Name})
		}
	}
	return sorted(workloads)
}
