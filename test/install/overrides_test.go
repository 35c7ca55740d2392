package install

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

func grantsDeletion(t *testing.T, values string) bool {
	return slices.ContainsFunc(render[rbacv1.ClusterRole](t, values, "rbac.yaml", "ClusterRole").Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, "machines") && slices.Contains(rule.Verbs, "delete")
	})
}

func TestOverridesApplyInOrderWhereNameAndLabelsMatch(t *testing.T) {
	config := renderConfig(t, `
config:
  syncPeriod: 10s
  conditions: {target: none, ownTypes: true}
  remediation: {pauseRequests: [rollout]}
overrides:
- {seedNames: [b, a], values: {config: {conditions: {target: shoot, ownTypes: false}, remediation: {pauseRequests: []}}}}
- {seedLabels: {stage: canary, zone: "1"}, values: {config: {conditions: {target: extension}}}}
- {seedLabels: {stage: canary, zone: "2"}, values: {config: {syncPeriod: 20s}}}
- {seedLabels: {absent: ""}, values: {config: {syncPeriod: 20s}}}
- {seedNames: [aa], seedLabels: {stage: canary}, values: {config: {syncPeriod: 20s}}}
- {seedNames: [], values: {config: {syncPeriod: 20s}}}`)
	newGomega(t).Expect(config).To(And(
		HaveField("SyncPeriod.Duration", 10*time.Second), HaveField("Conditions.Target", BeEquivalentTo("extension")),
		HaveField("Conditions.OwnTypes", HaveValue(BeFalse())), HaveField("Remediation.PauseRequests", BeEmpty())))
}

func TestASeedDoesNotRepairIfItMayHaveLostALabelThatRestrainedIt(t *testing.T) {
	const lost = "{seedLabels: {lost: label}, values: {config: "
	for overrides, repairs := range map[string]bool{
		lost + "{remediation: {mode: DryRun}}}}":                                                                     false,
		lost + "{conditions: {target: none}}}}":                                                                      false,
		lost + "{remediation: {pauseRequests: [trial]}}}}":                                                           false,
		lost + "{remediation: {policies: [{steps: [{restartServices: {}}]}]}}}}":                                     false,
		lost + "{remediation: {mode: Enabled}, conditions: {target: shoot}}}}":                                       true,
		"{seedNames: [b], values: {config: {remediation: {mode: DryRun}}}}":                                          true,
		"{seedLabels: {stage: canary}, values: {config: {remediation: {policies: [{maxPerHour: 1}]}}}}":              true,
		lost + "{remediation: {mode: DryRun}}}}, {seedNames: [a], values: {config: {remediation: {mode: Enabled}}}}": true,
	} {
		g, values := newGomega(t), "overrides: ["+overrides+"]"
		g.Expect(grantsDeletion(t, values)).To(Equal(repairs), values)
		told := ContainElement(And(HaveField("Name", "VALUES_ERROR"), HaveField("Value", HavePrefix("overrides[0]: "))))
		if repairs {
			told = Not(told)
		}
		g.Expect(environment(t, values)).To(told, values)
	}
}

func environment(t *testing.T, values string) []corev1.EnvVar {
	return render[appsv1.Deployment](t, values, "deployment.yaml", "Deployment").Spec.Template.Spec.Containers[0].Env
}
