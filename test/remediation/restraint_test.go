package remediation_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/medik8s"
)

func TestAPauseStartsNothingWhileCleanUpAndCountersGoOn(t *testing.T) {
	t.Parallel()
	s := newStage(t, landscape.ShootOptions{Pools: singles("cured", "slow", "late")})
	s.useRemediator(policy("cured", reboot), policy("slow", timeout(reboot, 3*time.Second), replace), policy("late", restart))
	s.handOver("cured-1")

	// The operator does not hear that its request for the slow node exists until the pause is in place.
	paused := make(chan struct{})
	s.inside.Add(httpfault.Rule{Match: httpfault.Writes(medik8s.Resource + "$"), Times: 1, After: func(httpfault.Request) { <-paused }})
	s.breakNode("slow-1")
	s.Eventually(s.request("slow-1")).ShouldNot(BeNil())
	s.Expect(s.Update(s.ctx, func(shoot *gardencorev1beta1.Shoot) {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, v1alpha1.AnnotationPauseRemediation, "kernel debugging")
	})).To(Succeed())
	close(paused)
	s.Eventually(s.status).Should(And(HaveField("Phase", v1alpha1.PhasePaused), says("kernel debugging"), HaveField("HealthyNodes", BeEquivalentTo(1))))

	s.breakNode("late-1")
	s.Eventually(s.listed("late-1")).Should(held("Paused"))
	s.awaitCourse("slow-1", "Running: template=TimedOut replaceMachine=Pending")
	s.Eventually(s.listed("slow-1")).Should(held("Paused"))
	s.Eventually(s.request("slow-1")).Should(toldToStop())

	s.Expect(s.remediator.Release(s.ctx, "cured-1")).To(Succeed())
	s.mendNode("cured-1")
	s.awaitCourse("cured-1", "Succeeded: template=Succeeded")
	s.Expect(s.remediator.Request(s.ctx, "cured-1")).Error().To(gone())
	s.Eventually(s.listed("cured-1")).Should(BeZero())
	s.Expect(s.status()).To(And(HaveField("Phase", v1alpha1.PhasePaused), HaveField("HealthyNodes", BeEquivalentTo(1))))
	s.Expect(s.course("late-1")).To(BeEmpty())
	s.Expect(seed.Requests(httpfault.Writes(s.path("machines")))).To(BeEmpty())

	s.Expect(s.Update(s.ctx, func(shoot *gardencorev1beta1.Shoot) { delete(shoot.Annotations, v1alpha1.AnnotationPauseRemediation) })).To(Succeed())
	s.awaitCourse("slow-1", "Running: template=TimedOut replaceMachine=Running")
	s.awaitCourse("late-1", "Running: restartServices=Running")
}

// The operator's own policy would repair the node at once, as the end shows.
func TestNeitherADryRunNorAnInvalidPolicyChangesAnything(t *testing.T) {
	t.Parallel()
	const node, claimed = "web-1", "claimed-1"
	s := newStage(t, landscape.ShootOptions{Pools: singles("web", "claimed"), ProviderConfig: "remediation: {mode: DryRun}"})

	// Claims are polled only while a node is unhealthy. A dry run makes no live read, so nothing else shows this one.
	s.Expect(s.remediator.Claim(s.ctx, claimed, "node-maintenance", time.Now().Add(time.Hour))).To(Succeed())
	s.Expect(s.inside.Requests(httpfault.Reads(corev1.NamespaceNodeLease))).NotTo(BeEmpty())
	s.Expect(s.inside.Requests(httpfault.Reads("medik8s-leases"))).To(BeEmpty())
	s.breakNode(claimed)
	s.Eventually(s.listed(claimed)).Should(And(held("LeaseHeld"), says("node-maintenance")))
	s.awaitEvents(claimed, "RepairHeld")
	s.mendNode(claimed)
	s.Eventually(s.listed(claimed)).Should(BeZero())

	s.breakNode(node)
	s.Eventually(s.listed(node)).Should(And(HaveField("State", v1alpha1.NodeDue), HaveField("DryRun", true), HaveField("Step", v1alpha1.StepRestartServices)))
	s.Eventually(s.condition).Should(And(is("True", "DryRun"), says(node)))
	s.awaitEvents(node, "RepairDryRun")
	s.Expect(s.rights()).To(BeEmpty())
	s.Expect(s.interventions()).To(BeEmpty())

	for path, invalid := range map[string]string{
		"remediation.policies[0].minHealty":                       "minHealty: 1",
		"remediation.policies[0].maxUnhealthy":                    "minHealthy: 1, maxUnhealthy: 1",
		"remediation.policies[0].nodeSelector":                    "nodeSelector: {matchExpressions: [{key: a, operator: Near}]}",
		"remediation.policies[0].unhealthyConditions[0].duration": "unhealthyConditions: [{type: Ready, status: Unknown, duration: -5m}]",
		"remediation.policies[0].steps[0]":                        "steps: [{restartServices: {}, replaceMachine: {}}]",
	} {
		s.Expect(s.SetProviderConfig(s.ctx, careConfig("{name: bad, "+invalid+"}"))).To(Succeed())
		s.Eventually(s.condition).Should(And(is("False", "InvalidConfiguration"), says(path), HaveField("Codes", ConsistOf(gardencorev1beta1.ErrorConfigurationProblem))))
		s.Expect(s.status()).To(HaveField("Phase", v1alpha1.PhaseDisabled))
		s.Expect(s.listed(node)()).To(held("InvalidConfiguration"))
	}
	s.Expect(s.interventions()).To(BeEmpty())

	s.Expect(s.SetProviderConfig(s.ctx, "")).To(Succeed())
	s.Eventually(s.restarts).WithArguments(node).ShouldNot(BeZero())
}
