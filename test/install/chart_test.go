package install

import (
	"strings"
	"testing"
	"time"

	operatorv1alpha1 "github.com/gardener/gardener/pkg/apis/operator/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const fromGardenlet = `gardener: {seed: {name: a, labels: {stage: canary, zone: "1"}}, garden: {genericKubeconfigSecretName: garden}}`

func helm(t *testing.T, values string, args ...string) (string, error) {
	g, dir := newGomega(t), t.TempDir()
	return run(t, "helm", append(args, chartDir, "-f", writeFile(g, dir, "gardenlet.yaml", fromGardenlet), "-f", writeFile(g, dir, "values.yaml", values))...)
}

// render returns the first object of that kind in a template.
func render[T any](t *testing.T, values, template, kind string) *T {
	g, object := newGomega(t), new(T)
	for document := range strings.SplitSeq(must(helm(t, values, "template", "-s", "templates/"+template))(g), "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			g.Expect(yaml.UnmarshalStrict([]byte(document), object)).To(Succeed())
			return object
		}
	}
	t.Fatalf("%s has no %s", template, kind)
	return nil
}

func renderConfig(t *testing.T, values string) *config.Operator {
	return must(config.DecodeOperator([]byte(render[corev1.ConfigMap](t, values, "configmap.yaml", "ConfigMap").Data["config.yaml"])))(newGomega(t))
}

func expectValidCareConfig(g Gomega, raw []byte) {
	g.Expect(config.DecodeOwner(raw)).To(HaveField("Remediation.Policies", Not(BeEmpty())))
}

func TestLint(t *testing.T) {
	g := newGomega(t)
	must(run(t, "helm", "lint", "--strict", chartDir))(g)
	must(helm(t, "{vpa: {enabled: true}, monitoring: {prometheusRule: {enabled: true}, dashboard: {enabled: true}}}", "lint", "--strict"))(g)
}

func TestAWrongValueIsRefusedByName(t *testing.T) {
	for values, want := range map[string]string{
		`replicas: 3`:                                   "'replicas'",
		`resources: {limits: {memory: 1.5G}}`:           "/resources/limits/memory",
		`config: {syncPeriod: 30}`:                      "/config/syncPeriod",
		`config: {remediation: {mode: dryrun}}`:         "/config/remediation/mode",
		`config: {remediation: {policies: [{nme: a}]}}`: "'nme'",
		`overrides: [{seedLabels: {}, values: {}}]`:     "/overrides/0/seedLabels",
		`gardener: {seed: null}`:                        "standalone.",
		`gardener: {garden: null}`:                      "injectGardenKubeconfig",
		`overrides: [{seedLabels: {a: b}, values: {config: {conditions: {target: all}}}}]`:        "/overrides/0/values/config/conditions/target",
		`config: {checks: [{name: a, cluster: seed, resources: {apiVersion: v1, kind: Secret}}]}`: "config.checks[0].resources.kind",
	} {
		t.Run(want, func(t *testing.T) {
			newGomega(t).Expect(helm(t, values, "template")).Error().To(MatchError(ContainSubstring(want)))
		})
	}
}

func TestASelfHostedShootNeedsNeitherASeedNorAGarden(t *testing.T) {
	deployment := render[appsv1.Deployment](t, "{gardener: {seed: null, garden: null, shoot: {name: root}}, usablePorts: [1]}", "deployment.yaml", "Deployment")
	g, pod := newGomega(t), deployment.Spec.Template.Spec
	g.Expect(pod.Containers[0].Env).NotTo(ContainElement(HaveField("Name", "SEED_NAME")))
	g.Expect(pod.PriorityClassName).To(Equal("gardener-system-900"))
}

func TestOverridesApplyInOrderWhereAllLabelsMatch(t *testing.T) {
	config := renderConfig(t, `
config:
  syncPeriod: 10s
  conditions: {target: none, ownTypes: true}
  remediation: {pauseRequests: [rollout]}
overrides:
- {seedLabels: {stage: canary}, values: {config: {conditions: {target: shoot, ownTypes: false}, remediation: {pauseRequests: []}}}}
- {seedLabels: {stage: canary, zone: "1"}, values: {config: {conditions: {target: extension}}}}
- {seedLabels: {stage: canary, zone: "2"}, values: {config: {syncPeriod: 20s}}}
- {seedLabels: {absent: ""}, values: {config: {syncPeriod: 20s}}}`)
	newGomega(t).Expect(config).To(And(
		HaveField("SyncPeriod.Duration", 10*time.Second), HaveField("Conditions.Target", BeEquivalentTo("extension")),
		HaveField("Conditions.OwnTypes", HaveValue(BeFalse())), HaveField("Remediation.PauseRequests", BeEmpty())))
}

func TestTheConfigurationReachesTheOperatorUnchanged(t *testing.T) {
	g := newGomega(t)
	example := readFile(g, root+"example/notifications.yaml") + `
remediation:
  policies:
  - {name: a, maxPerHour: 100, minHealthy: 51%, maxConcurrent: 2, unhealthyConditions: [{type: Ready, status: False, duration: 1m30s}]}
checks:
- {name: a, minCount: 0, resources: {apiVersion: v1, kind: Pod}, failed: "self.metadata.name == '{{ .Values }}' && 1 < 2"}`
	_, values, _ := strings.Cut(example, "kind: ControllerConfiguration")
	g.Expect(renderConfig(t, "config:"+strings.ReplaceAll(values, "\n", "\n  ")).ControllerConfiguration).
		To(Equal(must(config.DecodeOperator([]byte(example)))(g).ControllerConfiguration))
}

func TestChecksInTheSeedGetTheirRights(t *testing.T) {
	rules := render[rbacv1.ClusterRole](t, `
rbac: {extraRules: [{apiGroups: [example.com], resources: [mice], verbs: [list]}]}
config:
  checks:
  - {name: a, cluster: seed, resources: {apiVersion: v1, kind: Pod}}
  - {name: b, cluster: seed, resources: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus}}
  - {name: c, cluster: seed, resources: {apiVersion: networking.istio.io/v1, kind: Gateway}}
  - {name: d, resources: {apiVersion: v1, kind: Service}}`, "rbac.yaml", "ClusterRole").Rules
	list := func(group, resource string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"list"}}
	}
	newGomega(t).Expect(rules).To(And(
		ContainElements(list("", "pods"), list("monitoring.coreos.com", "prometheuses"), list("networking.istio.io", "gateways"), list("example.com", "mice")),
		Not(ContainElement(list("", "services")))))
}

func TestTheAutoscalerLeavesLimitsAlone(t *testing.T) {
	vpa := render[vpav1.VerticalPodAutoscaler](t, "vpa: {enabled: true}", "vpa.yaml", "VerticalPodAutoscaler")
	newGomega(t).Expect(vpa.Spec.ResourcePolicy.ContainerPolicies).To(ConsistOf(HaveField("ControlledValues", HaveValue(Equal(vpav1.ContainerControlledValuesRequestsOnly)))))
}

func TestExtraVariablesReachTheOperator(t *testing.T) {
	deployment := render[appsv1.Deployment](t, `extraEnv: [{name: HTTPS_PROXY, value: "http://proxy:3128"}]`, "deployment.yaml", "Deployment")
	newGomega(t).Expect(deployment.Spec.Template.Spec.Containers).To(ConsistOf(HaveField("Env", ContainElement(corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://proxy:3128"}))))
}

func TestTheOperatorsExtensionHasValidValues(t *testing.T) {
	g, extension := newGomega(t), &operatorv1alpha1.Extension{}
	g.Expect(yaml.UnmarshalStrict([]byte(readFile(g, root+"example/extension.yaml")), extension)).To(Succeed())
	must(helm(t, string(extension.Spec.Deployment.ExtensionDeployment.Values.Raw), "template"))(g)
}
