package health_test

import (
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// withEvidence reads the evidence for the shoot's present failures into each of its snapshots.
func withEvidence(t *testing.T, shoot *fixture.Shoot) *fixture.Shoot {
	suspects := judge(t, shoot).Suspects
	return shoot.WithSnapshot(func(s *snapshot.Snapshot) {
		evidence.ReadOnce(t.Context(), s, suspects, shoot.Seed, shoot.Inside, fixture.Now)
	})
}

func TestWhichPardonedFailuresGoOnRecord(t *testing.T) {
	const apiServer, controlPlane, nodes = "APIServerAvailable", "ControlPlaneHealthy", "EveryNodeReady"
	var (
		rolling = func() *fixture.Shoot { return healthy().WithUnavailable("kube-scheduler") }
		killed  = func() *fixture.Shoot {
			return withEvidence(t, healthy().WithFailingDeployment("kube-scheduler", fixture.Crashing("OOMKilled", 137)))
		}
		down = func() *fixture.Shoot {
			return healthy().WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.StatusCode = 500 })
		}
	)
	for name, tc := range map[string]struct {
		shoot     *fixture.Shoot
		of        gardencorev1beta1.ConditionType
		operation gardencorev1beta1.LastOperationType
		state     gardencorev1beta1.LastOperationState
		was       gardencorev1beta1.ConditionStatus
		age       time.Duration
		// falseFor is how long it has been False on record, or negative if it is not.
		falseFor time.Duration
	}{
		"a rollout":                                  {rolling(), controlPlane, "Reconcile", "Processing", "Progressing", time.Hour, -1},
		"a failure that was there before":            {rolling(), controlPlane, "Reconcile", "Processing", "False", time.Hour, time.Hour},
		"a root cause past its threshold":            {killed(), controlPlane, "Reconcile", "Processing", "Progressing", 61 * time.Second, 0},
		"a root cause within it":                     {killed(), controlPlane, "Reconcile", "Processing", "Progressing", 59 * time.Second, -1},
		"a root cause just after the operation":      {killed(), controlPlane, "Reconcile", "Succeeded", "Progressing", time.Hour, 0},
		"a node that stays down":                     {healthy().WithDeadNode("a1", 6*time.Minute), nodes, "Reconcile", "Processing", "Progressing", time.Hour, 0},
		"one that has just failed in a long rollout": {healthy().WithDeadNode("a1", time.Minute), nodes, "Reconcile", "Processing", "Progressing", time.Hour, -1},
		"one that the rollout removes": {
			healthy().WithDeadNode("a1", time.Hour).WithMachinePhase("a1", "Terminating"), nodes, "Reconcile", "Processing", "Progressing", time.Hour, -1},
		"an API server past its threshold":   {down(), apiServer, "Reconcile", "Processing", "Progressing", 61 * time.Second, 0},
		"an API server that has just failed": {down(), apiServer, "Reconcile", "Processing", "True", time.Hour, -1},
		"an API server in a migration":       {down(), apiServer, "Migrate", "Processing", "Progressing", time.Hour, 0},
		"an API server in a creation":        {down(), apiServer, "Create", "Processing", "Progressing", time.Hour, -1},
		"an API server in a deletion":        {down(), apiServer, "Delete", "Processing", "False", time.Hour, -1},
	} {
		t.Run(name, func(t *testing.T) {
			g, shoot := NewWithT(t), tc.shoot.WithOperation(tc.operation, tc.state, time.Second).WithPrevious(fixture.Condition(tc.of, tc.was, "Broken", tc.age))
			result := judge(t, shoot)
			g.Expect(conditionOf(result, tc.of).Status).To(Equal(gardencorev1beta1.ConditionProgressing))
			if tc.falseFor < 0 {
				g.Expect(result.Status.Pardons).To(BeEmpty())
				return
			}
			onRecord := v1beta1helper.GetCondition(result.Status.Unpardoned(), tc.of)
			g.Expect(onRecord.Status).To(Equal(gardencorev1beta1.ConditionFalse))
			g.Expect(onRecord.LastTransitionTime).To(Equal(fixture.Ago(tc.falseFor)))
			g.Expect(asJSON(t, later(t, shoot, result.Status, fixture.Now.Add(10*time.Second)).Status)).To(Equal(asJSON(t, result.Status)), "it stays as it is")
			g.Expect(later(t, healthy(), result.Status, fixture.Now.Add(10*time.Second)).Status.Pardons).To(BeEmpty(), "after a recovery")
		})
	}
}

func TestAShootIsJudgedAgainWhenAPardonedFailureOutlastsItsThreshold(t *testing.T) {
	shoot := healthy().WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.StatusCode = 500 }).
		WithOperation("Reconcile", "Processing", 0).WithPrevious(fixture.Condition("APIServerAvailable", "Progressing", "Broken", 45*time.Second))
	NewWithT(t).Expect(judge(t, shoot).Next).To(BeTemporally("~", fixture.Now.Add(15*time.Second), time.Millisecond))
}
