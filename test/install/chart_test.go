package install

import (
	"strings"
	"testing"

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

// renderAll returns the objects of that kind in a template, which must have one.
func renderAll[T any](t *testing.T, values, template, kind string) (objects []*T) {
	g := newGomega(t)
	for document := range strings.SplitSeq(must(helm(t, values, "template", "-s", "templates/"+template))(g), "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			object := new(T)
			g.Expect(yaml.UnmarshalStrict([]byte(document), object)).To(Succeed())
			objects = append(objects, object)
		}
	}
	g.Expect(objects).NotTo(BeEmpty(), "%s has no %s", template, kind)
	return objects
}

// render returns the first object of that kind in a template.
func render[T any](t *testing.T, values, template, kind string) *T {
	return renderAll[T](t, values, template, kind)[0]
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
		`replicas: 3`:                                                           "'replicas'",
		`resources: {limits: {memory: 1GB}}`:                                    "/resources/limits/memory",
		`resources: {limits: {memory: 400m}}`:                                   "is less than resources.requests.memory",
		`resources: {limits: {cpu: 0.1}}`:                                       "is less than resources.requests.cpu",
		`podLabels: {team: two words}`:                                          "/podLabels/team",
		`extraEnv: [{name: A, valueFrom: {secretRef: {name: a}}}]`:              "/extraEnv/0/valueFrom",
		`rbac: {extraRules: [{apiGroups: [""], resources: [pods], verbs: []}]}`: "/rbac/extraRules/0/verbs",
		`overrides: [{seedLabels: {}, values: {}}]`:                             "/overrides/0/seedLabels",
		`alertmanagerAccess: {port: 0}`:                                         "/alertmanagerAccess/port",
		`alertmanagerAccess: {enabled: true, port: null}`:                       "alertmanagerAccess.port",
		`overrides: [{values: {}}]`:                                             "seedNames",
		`gardener: {seed: null}`:                                                "standalone.",
		`gardener: {garden: null}`:                                              "injectGardenKubeconfig",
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

func TestAMistakeInTheConfigurationIsLeftToTheOperator(t *testing.T) {
	const inSeed = "checks: [{name: a, cluster: seed"
	for values, repairs := range map[string]bool{
		`config: text`:                         false,
		`config: [a]`:                          false,
		`config: {conditions: none}`:           false,
		`config: {conditions: {target: None}}`: false,
		`config: {conditions: {target: }}`:     false,
		`config: {remediation: [a]}`:           false,
		`config: {remediation: {mode: false}}`: false,
		`config: {remediation: {mode: }}`:      false,
		`{config: {conditions: {target: none}}, overrides: [{seedNames: [a], values: {config: }}]}`:                        false,
		`{config: {conditions: none}, overrides: [{seedNames: [a], values: {config: {conditions: {ownTypes: false}}}}]}`:   false,
		`{config: {remediation: {mode: Enabled}}, overrides: [{seedNames: [a], values: {config: {remediation: DryRun}}}]}`: false,

		// The chart cannot tell these from valid ones. It is the operator that holds repairs.
		`config: {kind: CareConfig, syncPeriod: 30}`:                        true,
		`config: {checks: {name: a}}`:                                       true,
		`config: {checks: [a, null]}`:                                       true,
		`config: {` + inSeed + `}]}`:                                        true,
		`config: {` + inSeed + `, resources: {}}]}`:                         true,
		`config: {` + inSeed + `, resources: {apiVersion: 1, kind: [a]}}]}`: true,
	} {
		g := newGomega(t)
		written := render[corev1.ConfigMap](t, values, "configmap.yaml", "ConfigMap").Data["config.yaml"]
		g.Expect(config.DecodeOperator([]byte(written))).Error().To(HaveOccurred(), values)
		g.Expect(grantsDeletion(t, values)).To(Equal(repairs), values)
	}
}

func TestAChannelsSecretHasWhatTheSeedAccepts(t *testing.T) {
	secret := render[corev1.Secret](t, `notificationSecrets: {A: {url: a}, b: text, chat: {chatID: -1001234567890, "no key": a, token: }}`, "secrets.yaml", "Secret")
	newGomega(t).Expect(secret).To(And(HaveField("Name", "chat"), HaveField("Data", Equal(map[string][]byte{"chatID": []byte("-1001234567890")}))))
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
  - {name: d, resources: {apiVersion: v1, kind: Service}}
  - {name: e, cluster: seed, resources: {apiVersion: v1, kind: Secret}}
  - {name: f, cluster: seed, resources: {apiVersion: "*/v1", kind: Role}}
  - {name: g, cluster: seed, resources: {apiVersion: v1, kind: "*"}}`, "rbac.yaml", "ClusterRole").Rules
	list := func(group, resource string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"list"}}
	}
	newGomega(t).Expect(rules).To(And(
		ContainElements(list("", "pods"), list("monitoring.coreos.com", "prometheuses"), list("networking.istio.io", "gateways"), list("example.com", "mice")),
		Not(ContainElement(BeElementOf(list("", "services"), list("", "secrets"), list("*", "roles"), list("", "*s"))))))
}

func TestTheAutoscalerLeavesLimitsAlone(t *testing.T) {
	vpa := render[vpav1.VerticalPodAutoscaler](t, "vpa: {enabled: true}", "vpa.yaml", "VerticalPodAutoscaler")
	newGomega(t).Expect(vpa.Spec.ResourcePolicy.ContainerPolicies).To(ConsistOf(HaveField("ControlledValues", HaveValue(Equal(vpav1.ContainerControlledValuesRequestsOnly)))))
}

func TestExtraVariablesReachTheOperator(t *testing.T) {
	newGomega(t).Expect(environment(t, `extraEnv: [{name: HTTPS_PROXY, value: "http://proxy:3128"}]`)).
		To(ContainElement(corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://proxy:3128"}))
}

func TestTheOperatorsExtensionHasValidValues(t *testing.T) {
	g, extension := newGomega(t), &operatorv1alpha1.Extension{}
	g.Expect(yaml.UnmarshalStrict([]byte(readFile(g, root+"example/extension.yaml")), extension)).To(Succeed())
	must(helm(t, string(extension.Spec.Deployment.ExtensionDeployment.Values.Raw), "template"))(g)
}

func TestOneValueTakesTheRightToReadLogsAway(t *testing.T) {
	for values, granted := range map[string]bool{
		`config: {}`:                          true,
		`config: {causes: {readLogs: true}}`:  true,
		`config: {causes: {readLogs: false}}`: false,
		`config: {causes: {readLogs: "no"}}`:  false,
		`config: {causes: {logs: false}}`:     false,
		`config: {causes: off}`:               false,

		`overrides: [{seedNames: [a], values: {config: {causes: {readLogs: false}}}}]`: false,
	} {
		rules := render[rbacv1.ClusterRole](t, values, "rbac.yaml", "ClusterRole").Rules
		newGomega(t).Expect(ContainElement(HaveField("Resources", ContainElement("pods/log"))).Match(rules)).To(Equal(granted), values)
	}
}
