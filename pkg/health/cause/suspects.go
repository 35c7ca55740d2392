package cause

import (
	"cmp"
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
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
// It adds the rollouts, for OfRollout. explained is true if every finding that has suspects already has a cause other than itself.
func Suspects(s *snapshot.Snapshot, status *v1alpha1.ShootHealthStatus, rollouts ...snapshot.Workload) (suspects snapshot.Suspects, explained bool) {
	suspects.Seed, explained = slices.Clone(rollouts), true
	e := &explainer{Snapshot: s}
	for _, finding := range withStalledWorkloads(s, status.Findings) {
		for _, w := range e.witnessesOf(finding) {
			suspects.Seed = append(suspects.Seed, w.workload)
		}
		if server, down := e.tunnelServerDown(finding); down {
			suspects.Seed = append(suspects.Seed, snapshot.Workload{Kind: server.Kind, Name: server.Name})
		}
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
	suspects.Seed, suspects.Shoot = sorted(suspects.Seed), sorted(append(suspects.Shoot, workerSuspects(s, status)...))
	if len(suspects.Seed) > 0 {
		suspects.Ready = snapshot.ReadyReplicas{}
	}
	for _, workload := range suspects.Seed {
		_, suspects.Ready[workload] = s.Replicas(workload)
	}
	return suspects, explained
}

func hasPods(s *snapshot.Snapshot, workload snapshot.Workload) bool {
	wanted, _ := s.Replicas(workload)
	return wanted > 0
}

// onlyItsBackupFails is true for the finding about an Etcd whose Pods are ready.
func onlyItsBackupFails(s *snapshot.Snapshot, f v1alpha1.Finding) bool {
	etcd := snapshot.Named(s.Etcds.Value, f.Name)
	return f.Kind == kindEtcd && etcd != nil && ptr.Deref(etcd.Status.Ready, false) && health.CheckEtcd(etcd) != nil
}

// onlyJustEdited is true for the finding about a Deployment that is healthy but for an edit which its controller has yet to see.
// The Pods of a failing rollout must not make that a failure, least of all when the edit takes the rollout back.
func onlyJustEdited(s *snapshot.Snapshot, f v1alpha1.Finding) bool {
	d := snapshot.Named(s.Deployments.Value, f.Name)
	if f.Kind != kindDeployment || d == nil || d.Status.ObservedGeneration >= d.Generation {
		return false
	}
	seen := *d
	seen.Status.ObservedGeneration = d.Generation
	return health.CheckDeployment(&seen) == nil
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
	if resource := snapshot.Named(s.ManagedResources.Value, f.Name); resource != nil && f.Kind == kindManagedResource {
		return workloadsOf(resource), resource.Spec.Class == nil
	}
	if workload := (snapshot.Workload{Kind: f.Kind, Name: f.Name}); hasPods(s, workload) && !onlyItsBackupFails(s, f) && !onlyJustEdited(s, f) {
		workloads = append(workloads, workload)
	}
	return workloads, false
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
