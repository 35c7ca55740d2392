package remediation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
)

// variant is a more cautious configuration: once in force, and once only in the garden, where the owner has just saved it.
type variant struct {
	name              string
	inForce, inGarden *config.Settings
}

func cautiousVariants(t *testing.T, r rules, steps []string) []variant {
	const zoneB = "nodeSelector: {matchLabels: {topology.kubernetes.io/zone: b}}"
	const someNodes = "nodeSelector: {matchExpressions: [{key: " + labelRack + ", operator: In, values: [r0]}]}"
	var (
		own                      = r.policy("own", steps, simDuration)
		slower, fewer, laterOnly = r, r, r
	)
	slower.maxPerHour, slower.maxConcurrent, fewer.maxUnhealthy, laterOnly.early = 1, 1, 1, false
	var variants []variant
	for _, v := range [][2]string{
		{"an unnamed policy that spares a zone", withPolicies("{mode: Disabled, "+zoneB+"}", own)},
		{"a dry run that takes the name", withPolicies("{name: own, mode: DryRun, "+zoneB+"}", r.policy("rest", steps, simDuration))},
		{"a new name and lower limits", withPolicies(slower.policy("slower", steps, simDuration))},
		{"a new name and fewer unhealthy", withPolicies(fewer.policy("fewer", steps, simDuration))},
		{"a longer duration", withPolicies(laterOnly.policy("own", steps, 2*simDuration))},
		{"a slower zone", withPolicies(r.policyWith("name: part, maxPerHour: 1, "+zoneB, steps, simDuration), own)},
		{"only the first step in a zone", withPolicies(r.policyWith("name: part, "+zoneB, steps[:1], simDuration), own)},
		{"a slower part of each zone", withPolicies(r.policyWith("name: part, maxPerHour: 1, "+someNodes, steps, simDuration), own)},
		{"only the first step", withPolicies(r.policy("own", steps[:1], simDuration))},
	} {
		if v[0] == "a new name and fewer unhealthy" && r.maxUnhealthy == 0 {
			// A number in place of a percentage would switch ZoneOutage off.
			continue
		}
		variants = append(variants, variant{
			v[0], resolve(t, healthy().WithCareConfig(v[1])), resolve(t, healthy().WithCareConfig(withPolicies(own)).WithGardenCareConfig(v[1])),
		})
	}
	return variants
}

// bolderThan is the property that more caution never leads to more action. It decides the present instant again under a
// more cautious configuration, and returns a step that only this would begin, or "".
func (s *simulation) bolderThan(plan Plan) string {
	if !s.probing || s.has("paused", "") || !slices.ContainsFunc(plan.Status.Nodes, func(n v1alpha1.NodeStatus) bool { return n.State != v1alpha1.NodeSuspect }) {
		return ""
	}
	s.seen["cautious"]++
	// The choice must not draw from the world's random numbers, or the histories would depend on this check.
	v, now := s.cautious[int(s.now.Unix())%len(s.cautious)], s.read()
	inForce, inGarden := decide(now, v.inForce, deadline.New(s.now), s.guards), decide(now, v.inGarden, deadline.New(s.now), s.guards)
	for _, c := range []struct {
		where           string
		cautious, other Plan
	}{{"in force", inForce, plan}, {"in the garden", inGarden, plan}, {"in the garden, against itself in force", inGarden, inForce}} {
		for _, action := range c.cautious.Actions {
			if (action.Verb == Open || action.Verb == Start) && !wouldBegin(c.other, action) {
				return fmt.Sprintf("%s (%s) would %s %s on %s, where the other says %s", v.name, c.where, action.Verb, lastStep(action.Repair).Kind, action.Node, summary(c.other.Status))
			}
		}
	}
	return ""
}

// wouldBegin reports whether the plan begins the same step, or would if another node did not come first.
func wouldBegin(plan Plan, step Action) bool {
	queues := []string{v1alpha1.ReasonMaxConcurrent, v1alpha1.ReasonRateLimited, v1alpha1.ReasonReplacementInProgress}
	i := slices.IndexFunc(plan.Status.Nodes, func(n v1alpha1.NodeStatus) bool { return n.UID == step.Repair.Spec.NodeUID })
	if i < 0 {
		return false
	}
	node := plan.Status.Nodes[i]
	if node.State == v1alpha1.NodeSuspect && step.Verb == Open && node.Since.After(step.Repair.Spec.UnhealthySince.Add(time.Second)) {
		// The symptom has changed after the shorter duration had passed, which restarts the count for that one only.
		return true
	}
	if node.Step == v1alpha1.StepReplaceMachine && lastStep(step.Repair).Kind != node.Step {
		// The plan goes straight to the harshest step, as it does for a machine that is off.
		return true
	}
	another := slices.ContainsFunc(plan.Status.Nodes, func(n v1alpha1.NodeStatus) bool {
		return n.UID != node.UID && (n.State == v1alpha1.NodeDue || n.State == v1alpha1.NodeRemediating)
	})
	begins := slices.ContainsFunc(plan.Actions, func(a Action) bool { return a.Node == step.Node && a.Verb == step.Verb })
	return node.Step == lastStep(step.Repair).Kind && (begins || another && slices.Contains(queues, node.Reason))
}

func TestTheSimulationFailsIfTheGardensCareConfigIsIgnored(t *testing.T) {
	all := allRules(t)
	for _, r := range all {
		for _, v := range r.cautious {
			v.inGarden.Next = nil
		}
	}
	NewWithT(t).Expect(firstProblem(all, operator{guards: allGuards})).To(MatchError(MatchRegexp(`not cautious: .* \(in the garden, against itself in force\)`)))
}
