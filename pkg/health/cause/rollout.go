package cause

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// OfRollout returns why the new Pods of a control-plane workload fail, although the old ones serve, or nil if the evidence shows
// no fault. before is the last answer, which bridges the evidence's gaps as a finding's previous cause does.
func OfRollout(s *snapshot.Snapshot, workload snapshot.Workload, before *v1alpha1.Cause, time *deadline.Tracker) *v1alpha1.Cause {
	finding := v1alpha1.Finding{
		Condition: gardencorev1beta1.ShootControlPlaneHealthy, Status: gardencorev1beta1.ConditionFalse,
		Reason: reason.DeploymentUnhealthy, Kind: workload.Kind, Name: workload.Name,
	}
	alone := *s
	alone.Health, alone.SeedEvidence.Pods.Value = &v1alpha1.ShootHealth{}, podsOfFailingRevisions(&s.SeedEvidence, workload)
	if before != nil {
		alone.Health.Status.Causes = []v1alpha1.Cause{*before}
		alone.Health.Status.Causes[0].Explains = []v1alpha1.FindingReference{finding.Reference()}
	}
	root := Explain(&alone, []v1alpha1.Finding{finding}, nil, time)[0]
	if root.Pending || !reason.Of(root.Reason).FromEvidence() {
		return nil
	}
	if before != nil && before.Message == root.Message {
		// The command asks for the previous log or the current one, by turns.
		root.Next = before.Next
	}
	root.Explains, root.Evidence = nil, nil
	return &root
}

// podsOfFailingRevisions leaves out the Pods of a ReplicaSet that has a ready one or is retired, unless all do.
func podsOfFailingRevisions(e *snapshot.Evidence, workload snapshot.Workload) []*corev1.Pod {
	failing := lo.Reject(e.PodOwners(workload), func(owner snapshot.PodOwner, _ int) bool {
		return owner.Retired || slices.ContainsFunc(e.PodsOf(owner), health.IsPodReady)
	})
	if len(failing) == 0 {
		return e.Pods.Value
	}
	return e.PodsOf(failing...)
}
