package remediation

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestAShutdownTaintFromBeforeTheFailureProvesNothing(t *testing.T) {
	var (
		silent = func() *fixture.Shoot { return healthy().WithDeadNode("a1", 45*time.Second) }
		dated  = func(age time.Duration) *fixture.Shoot {
			return silent().WithTaint("a1", taintShutdown, "NoSchedule", age)
		}
		undated = fixture.Edit("a1", func(n *corev1.Node) {
			n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: taintShutdown, Effect: corev1.TaintEffectNoSchedule})
		})
		stale = func(names ...string) v1alpha1.ShootHealthStatus {
			return v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{StaleShutdownTaints: names}}
		}
		shuttingDown = listed(v1alpha1.NodeStatus{Name: "a1", Symptom: "Ready=False", Since: *ago(2 * time.Minute), NotReadySince: ago(2 * time.Minute)})
		others       []string
	)
	for i := range maxListed {
		others = append(others, fmt.Sprint("other", i))
	}
	decisions{
		"it is older":                      {dated(46 * time.Second), "a1 Suspect"},
		"it is not":                        {dated(45 * time.Second), due},
		"it came between False and silent": {dated(time.Minute).WithHealth(shuttingDown), due},
		"it has no date":                   {silent().With(undated), due},
		"and was seen on the ready node":   {silent().With(undated).WithHealth(stale("a1")), "a1 Suspect"},
		"or on another":                    {silent().With(undated).WithHealth(stale("b1")), due},
		"or on too many to tell":           {silent().With(undated).WithHealth(stale(others...)), "a1 Suspect"},
	}.run(t)

	g := NewWithT(t)
	remembered := func(shoot *fixture.Shoot) []string { return planFor(t, shoot).Status.StaleShutdownTaints }
	g.Expect(remembered(healthy().With(undated))).To(ConsistOf("a1"))
	g.Expect(remembered(silent().With(undated).WithHealth(stale("a1")))).To(ConsistOf("a1"))
	g.Expect(remembered(silent().WithHealth(stale("a1")).WithSnapshot(func(s *snapshot.Snapshot) { s.Inside = snapshot.Unread(errDown) }))).To(ConsistOf("a1"))
	g.Expect(remembered(silent().WithHealth(stale("a1")))).To(BeEmpty(), "the taint has gone")
	g.Expect(planFor(t, dated(time.Hour).InSeed(repair(usual, 0, "TimedOut", "Pending"))).Actions).To(
		ConsistOf(And(HaveField("Verb", Start), HaveField("Repair.Status.Steps", HaveEach(HaveField("ForcedDrain", false))))))
}
