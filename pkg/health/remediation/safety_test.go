package remediation

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// replacedLongAgo is a finished repair under that policy, whose node and Machine have gone.
func replacedLongAgo(policy, deployment string) *v1alpha1.NodeRemediation {
	r := succeeded(20 * time.Minute)
	r.Spec.NodeName, r.Spec.NodeUID, r.Spec.Policy, r.Spec.Machine.MachineDeployment = "gone", "gone", policy, deployment
	return r
}

func storms(storms ...v1alpha1.Storm) v1alpha1.ShootHealthStatus {
	return v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Storms: storms}}
}

func TestTheFloorOfTheWholeShoot(t *testing.T) {
	const floor, gpuDue = "gpu1 Held MinHealthy", "gpu1 Due replaceMachine"
	neverJoin := func() *fixture.Shoot {
		shoot := healthy().WithDeadNode("gpu1", overdue).With(fixture.Delete[*corev1.Node]("a1", "a2", "b1", "b2"))
		for _, node := range []string{"a1", "a2", "b1", "b2"} {
			shoot.WithMachinePhase(node, "Pending")
		}
		return shoot
	}
	keptBroken := func(shoot *fixture.Shoot, nodes ...string) *fixture.Shoot {
		for _, node := range nodes {
			shoot.WithDeadNode(node, 20*time.Hour).WithPreserved(node).WithMachinePhase(node, "Failed")
		}
		return shoot
	}
	decisions{
		"replacements that never join":     {neverJoin(), floor},
		"a pool's own limit does not lift": {neverJoin().WithPolicy(inPool("gpu") + ", minHealthy: 0"), floor},
		"one for every node does":          {neverJoin().WithPolicy("minHealthy: 1"), gpuDue},
		"and so does the operator's":       {neverJoin().WithOperatorConfig("remediation: {policies: [{minHealthy: 1}]}"), gpuDue},
		"a pool that is switched off":      {dead("a2", "b1", "b2", "gpu1").WithPolicy("mode: Disabled, " + inPool("general")), floor},
		"its cooldown":                     {dead().WithHealth(storms(v1alpha1.Storm{})), "a1 Held StormCooldown"},
		"preserved nodes are no outage":    {keptBroken(dead(), "a2", "b1", "gpu1"), due + ", a2 Held Preserved, b1 Held Preserved, gpu1 Held Preserved"},
		"those only to be preserved are": {
			dead("b1", "gpu1").WithNodeAnnotation("b1", "node.machine.sapcloud.io/preserve", "when-failed"), "a1 Held MinHealthy, b1 Held Preserved, " + floor},
	}.run(t)

	g := NewWithT(t)
	g.Expect(planFor(t, neverJoin()).Status.Nodes[0].Message).To(ContainSubstring("1 of the 6 nodes that the shoot should have are ready, and 4 must be"))
	g.Expect(planFor(t, healthy().WithReplicas("general-a", 20)).Status.Storms).To(BeEmpty(), "scaling up is no storm")
	g.Expect(planFor(t, keptBroken(healthy(), "a1")).Status).To(And(HaveField("ObservedNodes", int32(5)), HaveField("HealthyNodes", int32(5))))
}

func TestAZoneIsCountedAgainstTheMachinesWantedThere(t *testing.T) {
	const zoneOut, gpuDue = "gpu1 Held ZoneOutage", "gpu1 Due replaceMachine"
	// Each MachineDeployment has four nodes, so zone a has eight and needs five.
	shoot := func() *fixture.Shoot { return fixture.HealthyShootOf(4).WithDeadNode("gpu1", overdue) }
	without := func(nodes ...string) *fixture.Shoot {
		s := shoot().With(fixture.Delete[*corev1.Node](nodes...))
		for _, node := range nodes {
			s.WithMachinePhase(node, "Pending")
		}
		return s
	}
	// The new pool has no node yet, and the Shoot calls the zone by another name than the nodes do.
	newPool := func(zone string) *fixture.Shoot {
		s := shoot().WithShoot(func(s *gardencorev1beta1.Shoot) {
			s.Spec.Provider.Workers[1].Zones = []string{"west"}
			s.Spec.Provider.Workers = append(s.Spec.Provider.Workers, gardencorev1beta1.Worker{Name: "new", Zones: []string{zone}})
		})
		empty := &machinev1alpha1.MachineDeployment{ObjectMeta: fixture.InNamespace(fixture.Namespace + "-new-z1")}
		empty.Spec.Replicas = 6
		return s.InSeed(empty).With(
			fixture.Edit("gpu-a", func(set *machinev1alpha1.MachineSet) { set.OwnerReferences[0].Name = fixture.Namespace + "-gpu-z1" }),
			fixture.Edit("gpu-a", func(d *machinev1alpha1.MachineDeployment) { d.Name = fixture.Namespace + "-gpu-z1" }))
	}
	decisions{
		"replacements that never join":       {without("a1", "a2", "a3"), zoneOut},
		"too few of them":                    {without("a1", "a2"), gpuDue},
		"in another zone":                    {without("b1", "b2", "b3"), gpuDue},
		"dead nodes that are being removed":  {without("a1", "a2").WithDeadNode("a3", overdue).WithMachinePhase("a3", "Terminating"), zoneOut},
		"a preserved machine is not missed":  {without("a1", "a2").WithPreserved("a3").WithMachinePhase("a3", "Failed").With(fixture.Delete[*corev1.Node]("a3")), gpuDue},
		"under a slower policy":              {without("a1", "a2", "a3").WithPolicy(inPool("gpu") + ", maxPerHour: 1"), zoneOut},
		"not under a pool's own limit":       {without("a1", "a2", "a3").WithPolicy(inPool("gpu") + ", minHealthy: 50%"), gpuDue},
		"nor under a number":                 {without("a1", "a2", "a3").WithPolicy("minHealthy: 1"), gpuDue},
		"a MachineDeployment without a node": {newPool("west"), zoneOut},
		"one in another zone":                {newPool("east"), gpuDue},
	}.run(t)
}

func TestMoreCautionLeadsToNoMoreAction(t *testing.T) {
	const limited, cooling = "a1 Held RateLimited", "a1 Held StormCooldown"
	after := func(r *v1alpha1.NodeRemediation) *fixture.Shoot {
		return dead().InSeed(r).WithOperatorConfig("remediation: {policies: [{maxPerHour: 1}]}")
	}
	var (
		unnamed    = withPolicies("{" + inPool("gpu") + "}")
		ofGeneral  = v1alpha1.Storm{Policy: "default", Pools: []string{"general"}}
		restartsBy = withPolicies("{name: gentle, steps: [{restartServices: {}}]}")
	)
	decisions{
		"the hourly count survives a new name":  {after(replacedLongAgo("default", "general-b")).WithPolicy("maxPerHour: 1"), limited},
		"a policy that is added":                {after(replacedLongAgo("default", "general-b")).WithPolicy(inPool("general")), limited},
		"one that takes the name":               {after(replacedLongAgo("default", "")).WithCareConfig(unnamed), limited},
		"switching the repaired pool off":       {after(replacedLongAgo("default", "gpu-a")).WithPolicy("mode: Disabled, " + inPool("gpu")), limited},
		"another policy's repairs do not count": {after(replacedLongAgo("own", "gpu-a")).WithPolicy(inPool("gpu") + ", maxPerHour: 2"), due},
		"also if only its name is known":        {after(replacedLongAgo("own", "")).WithPolicy(inPool("gpu") + ", maxPerHour: 2"), due},
		"they do if it omits maxPerHour":        {after(replacedLongAgo("own", "gpu-a")).WithPolicy(inPool("gpu")), limited},
		"then too by its name alone":            {after(replacedLongAgo("own", "")).WithPolicy(inPool("gpu")), limited},
		"a cooldown survives a new name":        {dead().WithHealth(storms(ofGeneral)).WithPolicy("maxPerHour: 1"), cooling},
		"also one stored without its pools":     {dead().WithHealth(storms(v1alpha1.Storm{Policy: "default"})).WithPolicy(inPool("general")), cooling},
		"another pool's cooldown does not hold": {dead().WithHealth(storms(v1alpha1.Storm{Policy: "own", Pools: []string{"gpu"}})).WithPolicy(inPool("gpu")), due},
		"a spared pool still shows a zone out":  {dead("gpu1").WithPolicy("mode: Disabled, " + inPool("gpu")), "a1 Held ZoneOutage"},
		"restart only binds at once":            {dead().WithGardenCareConfig(restartsBy), "a1 Held NodeAgentUnavailable"},
		"also in an open repair":                {stuck().InSeed(repair(usual, 0, "TimedOut", "Pending")).WithGardenCareConfig(restartsBy), "a1 Held ConfigurationPending"},
		"what both would start is started":      {stuck().WithGardenCareConfig(restartsBy), "a1 Due restartServices"},
		"different steps wait":                  {stuck().WithGardenCareConfig(withPolicies("{steps: [{replaceMachine: {}}]}")), "a1 Held ConfigurationPending"},
		"a longer duration binds at once":       {dead().WithGardenCareConfig(withPolicies("{unhealthyConditions: [{type: Ready, status: Unknown, duration: 1h}]}")), "a1 Suspect"},
		"a shorter one does not":                {healthy().WithDeadNode("a1", time.Minute).WithGardenCareConfig(withPolicies("{unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]}")), "a1 Suspect"},
		"a stricter limit binds at once":        {dead().WithGardenCareConfig(withPolicies("{maxUnhealthy: 0}")), "a1 Held MinHealthy"},
	}.run(t)
	NewWithT(t).Expect(planFor(t, dead().WithGardenCareConfig(withPolicies("{mode: DryRun}"))).Actions).To(BeEmpty())
}

func TestAnOmittedLimitStillBindsOverAllItsNodes(t *testing.T) {
	const zoneOut, oneSlot = "a1 Held ZoneOutage, gpu1 Held ZoneOutage", "b1 Due replaceMachine, gpu1 Held MaxConcurrent"
	slower := func(pool string) string { return inPool(pool) + ", maxPerHour: 1" }
	twoZones := func() *fixture.Shoot { return healthy().WithDeadNode("b1", 2*overdue).WithDeadNode("gpu1", overdue) }
	decisions{
		"a slower pool lifts no zone hold": {dead("gpu1").WithPolicy(slower("general")), zoneOut},
		"nor does one that only restarts":  {dead("gpu1").WithPolicy(inPool("gpu") + ", steps: [{restartServices: {}}]"), zoneOut},
		"nor a policy for each pool":       {dead("gpu1").WithCareConfig(withPolicies("{name: x, "+slower("gpu")+"}", "{name: z, "+slower("general")+"}")), zoneOut},
		"a slower pool adds no slot":       {twoZones().WithPolicy(slower("gpu")), oneSlot},
		"whichever goes first":             {twoZones().WithPolicy(slower("general")), oneSlot},
		"nor to the owner's next policy":   {twoZones().WithCareConfig(withPolicies("{name: x, "+slower("gpu")+"}", "{name: rest, maxConcurrent: 1}")), oneSlot},
		"nor to the hourly count": {
			twoZones().WithPolicy(slower("gpu")).WithOperatorConfig(withPolicies("{maxConcurrent: 2, maxPerHour: 1}")), "b1 Due replaceMachine, gpu1 Held RateLimited"},
		"a percentage of slots is of all the nodes": {
			twoZones().WithPolicy(slower("gpu")).WithOperatorConfig(withPolicies("{maxConcurrent: 20%}")), "b1 Due replaceMachine, gpu1 Due replaceMachine"},
		"a pool with its own slots has them":      {twoZones().WithPolicy(inPool("gpu") + ", maxConcurrent: 1"), "b1 Due replaceMachine, gpu1 Due replaceMachine"},
		"one with its own limit is counted alone": {dead("gpu1").WithPolicy(inPool("gpu") + ", minHealthy: 1"), due + ", gpu1 Held MaxConcurrent"},
		"a fault that only the pool's rules name is no outage": {
			dead().WithPolicy(inPool("gpu")+", "+diskRule).WithNodeCondition("gpu1", "DiskPressure", "True", "Full", time.Minute), due + ", gpu1 Suspect"},
	}.run(t)
	NewWithT(t).Expect(planFor(t, dead("gpu1").WithPolicy(slower("gpu"))).Status.Storms).To(
		ContainElement(v1alpha1.Storm{Policy: "own", Zone: "a", Pools: []string{"gpu"}}), "the pool cools down with the rest")
}

func TestWhatHoldsANodeAndWhatDoesNot(t *testing.T) {
	const onlyFalse = "unhealthyConditions: [{type: Ready, status: False}]"
	forNode := func(name, node string) *fixture.Shoot {
		request := foreign("Reboot", "x", name)
		request.SetAnnotations(map[string]string{"remediation.medik8s.io/node-name": node})
		return dead().WithPolicy("steps: ["+rebootStep+"]").InShoot(foreign("RebootTemplate", "x", "x"), request)
	}
	inPlace := func(orchestration machinev1alpha1.OrchestrationType) *fixture.Shoot {
		return stuck().WithRollout("general-a").With(fixture.Edit("general-a", func(d *machinev1alpha1.MachineDeployment) {
			d.Spec.Strategy.InPlaceUpdate = &machinev1alpha1.InPlaceUpdateMachineDeployment{OrchestrationType: orchestration}
		}))
	}
	decisions{
		"no rule names it":                 {dead().WithPolicy(onlyFalse), "a1 Held NoRuleMatches"},
		"no policy selects it":             {dead().WithOperatorConfig(withPolicies("{" + inPool("gpu") + "}")), "a1 Held NoRuleMatches"},
		"a request under a generated name": {forNode("a1-x8k2q", "a1"), "a1 Held ConflictingRemediator"},
		"a request for another node":       {forNode("b1-x8k2q", "b1"), "a1 Due template"},
		"no Role for the Lease":            {forNode("b1", "b1").WithSnapshot(withoutLeaseRole), "a1 Held LeaseRoleMissing"},
		"an update that MCM drives":        {inPlace("Auto"), "a1 Held Upgrade"},
		"one that waits for the owner":     {inPlace("Manual"), "a1 Due restartServices"},
		"who has selected this node":       {inPlace("Manual").WithNodeLabel("a1", machinev1alpha1.LabelKeyNodeSelectedForUpdate, "true"), "a1 Held Upgrade"},
	}.run(t)
	NewWithT(t).Expect(planFor(t, dead().WithPolicy(onlyFalse)).Status.HealthyNodes).To(BeEquivalentTo(5))
}

func TestAPauseIsToldEverywhereAndTheOperatorsReasonNowhere(t *testing.T) {
	for name, shoot := range map[string]*fixture.Shoot{
		"no node is listed": healthy(),
		"a node waits":      dead().WithDeadNode("b1", time.Minute),
		"a step runs":       stuck().InSeed(repair(usual, 0, "Running")),
		"none has helped":   stuck().InSeed(exhausted()),
		"under a fault":     dead().WithPolicy("steps: [" + rebootStep + "]"),
	} {
		t.Run(name, func(t *testing.T) {
			g, plan := NewWithT(t), planFor(t, shoot.WithOperatorConfig("remediation: {pauseRequests: [another tenant was breached]}"))
			messages := []string{plan.Verdict.Message}
			if len(plan.Verdict.Findings) > 0 {
				messages[0] = plan.Verdict.Findings[0].Message
			}
			for _, node := range plan.Status.Nodes {
				messages = append(messages, node.Message)
			}
			g.Expect(messages).To(HaveEach(And(ContainSubstring("paused"), Not(ContainSubstring("breached")))))
			g.Expect(plan.Status.Message).NotTo(ContainSubstring("breached"))
		})
	}
}

func TestMCMIsPromisedOnlyWhatItCanDo(t *testing.T) {
	const mcm = "machine-controller-manager"
	for name, shoot := range map[string]*fixture.Shoot{
		"it is down":          dead().WithUnavailable(mcm),
		"it is scaled to 0":   dead().WithScaledToZero(mcm),
		"in a meltdown":       dead().WithMeltdown(mcm),
		"the time has passed": healthy().WithDeadNode("a1", 10*time.Minute),
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(planFor(t, shoot).Status.Nodes).To(ConsistOf(And(HaveField("MCMDeadline", BeNil()), HaveField("Message", Not(ContainSubstring("MCM"))))))
		})
	}
	NewWithT(t).Expect(planFor(t, dead("a2")).Status.Nodes).To(HaveEach(HaveField("Message", HaveSuffix("MCM may replace it from Mar 2 12:04:00 UTC on."))))
}
