package config_test

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func policies(list string) string { return "remediation: {policies: [" + list + "]}" }

func inPool(name string) string {
	return "nodeSelector: {matchLabels: {worker.gardener.cloud/pool: " + name + "}}"
}

func matching(expressions string) string {
	return "nodeSelector: {matchExpressions: [" + expressions + "]}"
}

func policyOf(s *snapshot.Snapshot, settings *config.Settings, node string) *config.Policy {
	for i := range settings.Policies {
		if settings.Policies[i].Selects(snapshot.Named(s.Inside.Nodes.Value, node)) {
			return &settings.Policies[i]
		}
	}
	return nil
}

// spelledOut returns the policy with the built-in defaults.
func spelledOut(g *WithT, policy string) v1alpha1.Policy {
	owner, err := config.DecodeOwner([]byte(policies(policy)))
	g.Expect(err).NotTo(HaveOccurred())
	return owner.Remediation.Policies[0]
}

func TestWhatAnOwnersPolicyOmitsComesFromTheOperators(t *testing.T) {
	const slowReady = "{type: Ready, status: Unknown, duration: 1h}"
	for name, tc := range map[string]struct{ operator, owner, want string }{
		"steps":                       {"steps: [{restartServices: {}}]", "maxConcurrent: 1", "maxConcurrent: 1, steps: [{restartServices: {}}]"},
		"its own value wins":          {"maxPerHour: 1", "maxPerHour: 9", "maxPerHour: 9"},
		"either limit replaces both":  {"minHealthy: 90%", "maxUnhealthy: 1", "maxUnhealthy: 1"},
		"Disabled stands":             {"mode: Disabled", "mode: Enabled", "mode: Disabled"},
		"DryRun stands":               {"mode: DryRun", "mode: Enabled", "mode: DryRun"},
		"but the owner may go beyond": {"mode: DryRun", "mode: Disabled", "mode: Disabled"},
		"the rules for Ready": {
			"unhealthyConditions: [{type: A, status: True}, " + slowReady + "]", "unhealthyConditions: [{type: B, status: True}]",
			"unhealthyConditions: [{type: B, status: True}, " + slowReady + "]",
		},
		"a rule's duration": {"unhealthyConditions: [" + slowReady + "]", "unhealthyConditions: [{type: Ready, status: Unknown}]", "unhealthyConditions: [" + slowReady + "]"},
		"a rule's reasons and window": {
			"unhealthyConditions: [{type: A, status: True, reasons: [X], onlyInMaintenanceWindow: true}]", "unhealthyConditions: [{type: A, status: True, duration: 2h}]",
			"unhealthyConditions: [{type: A, status: True, duration: 2h, reasons: [X], onlyInMaintenanceWindow: true}]",
		},
		"but not the window of other reasons": {
			"unhealthyConditions: [{type: A, status: True, reasons: [X], onlyInMaintenanceWindow: true}]", "unhealthyConditions: [{type: A, status: True, reasons: [Z]}]",
			"unhealthyConditions: [{type: A, status: True, reasons: [Z]}]",
		},
		"a step's settings": {
			"steps: [{restartServices: {services: [a]}, timeout: 9m}, {replaceMachine: {}}]", "steps: [{restartServices: {}}]",
			"steps: [{restartServices: {services: [a]}, timeout: 9m}]",
		},
		"startAt brings no step back": {
			"steps: [{restartServices: {}}]", "unhealthyConditions: [{type: A, status: True, startAt: replaceMachine}]",
			"unhealthyConditions: [{type: A, status: True}], steps: [{restartServices: {}}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			s, settings := fixture.HealthyShoot().WithOperatorConfig(policies("{name: fleet, " + tc.operator + "}")).WithCareConfig(policies("{" + tc.owner + "}")).Read(t)
			g.Expect(policyOf(s, settings, "a1").Policy).To(Equal(spelledOut(g, "{"+tc.want+"}")))
		})
	}
}

func TestEveryFieldOfAPolicyIsInherited(t *testing.T) {
	const operators = `{mode: DryRun, unhealthyConditions: [{type: Ready, status: False, duration: 9m}], maxUnhealthy: 1, maxConcurrent: 2,
		maxPerHour: 3, healthyDelay: 4m, stormCooldown: 6m, steps: [{replaceMachine: {}}]}`
	g := NewWithT(t)
	want, builtIn := spelledOut(g, operators), spelledOut(g, "{}")
	for _, f := range reflect.VisibleFields(reflect.TypeOf(want)) {
		if f.Name != "Name" && f.Name != "NodeSelector" {
			g.Expect(reflect.ValueOf(want).FieldByIndex(f.Index).Interface()).NotTo(Equal(reflect.ValueOf(builtIn).FieldByIndex(f.Index).Interface()), "give %s a value above", f.Name)
		}
	}
	s, settings := fixture.HealthyShoot().WithOperatorConfig(policies(operators)).WithCareConfig(policies("{}")).Read(t)
	g.Expect(policyOf(s, settings, "a1").Policy).To(Equal(want))
}

func TestEachNodeInheritsFromItsOwnOperatorsPolicy(t *testing.T) {
	g := NewWithT(t)
	s, settings := fixture.HealthyShoot().WithOperatorConfig(policies("{name: gpus, mode: Disabled, maxPerHour: 1, " + inPool("gpu") + "}")).WithCareConfig(policies("{name: mine}")).Read(t)
	g.Expect(policyOf(s, settings, "gpu1")).To(And(HaveField("Name", "mine"), HaveField("Mode", v1alpha1.ModeDisabled), HaveField("MaxPerHour", HaveValue(BeEquivalentTo(1)))))
	g.Expect(policyOf(s, settings, "a1").Policy).To(Equal(spelledOut(g, "{name: mine}")))
}

// A merged policy that gets no node would still decide which policy counts the nodes that are spared.
func TestAnOwnersPolicyIsNotMergedWithOneThatGetsNoneOfItsNodes(t *testing.T) {
	const (
		operators = "{name: ax, nodeSelector: {matchLabels: {a: u, b: u}}}, {name: ay, nodeSelector: {matchLabels: {a: u, b: v}}}, " +
			"{name: bx, nodeSelector: {matchLabels: {a: v, b: u}}}, {name: by, nodeSelector: {matchLabels: {a: v, b: v}}}, {name: rest}"
		all = "{key: a, operator: In, values: [u, v]}, {key: b, operator: In, values: [u, v]}"
	)
	_, settings := fixture.HealthyShoot().WithOperatorConfig(policies(operators)).
		WithCareConfig(policies("{name: mine, " + matching(all) + "}")).Read(t)
	var bases []string
	for _, policy := range settings.Policies {
		if policy.Name == "mine" {
			bases = append(bases, policy.Base.Name)
		}
	}
	NewWithT(t).Expect(bases).To(Equal([]string{"ax", "ay", "bx", "by"}))
}

func TestTheFloorComesFromAPolicyForAllNodes(t *testing.T) {
	for name, tc := range map[string]struct{ operator, owner, want string }{
		"built in":               {"", "", "51% <nil>"},
		"the operator's":         {"{minHealthy: 70%}", "{name: mine}", "70% <nil>"},
		"the owner's":            {"{minHealthy: 70%}", "{maxUnhealthy: 2}", "<nil> 2"},
		"never that of one pool": {"{minHealthy: 1, " + inPool("gpu") + "}", "{minHealthy: 0, " + inPool("gpu") + "}", "51% <nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			_, settings := fixture.HealthyShoot().WithOperatorConfig(policies(tc.operator)).WithCareConfig(policies(tc.owner)).Read(t)
			NewWithT(t).Expect(settings.Floor.MinHealthy.String() + " " + settings.Floor.MaxUnhealthy.String()).To(Equal(tc.want))
		})
	}
}

func TestANearMissIsRefusedWithItsLikelyMeaning(t *testing.T) {
	for list, want := range map[string]string{
		"{unhealthyConditions: [{type: ready, status: Unknown}]}":                    `\[0\].unhealthyConditions\[0\].type: .*did you mean "Ready"`,
		"{unhealthyConditions: [{type: NotReady, status: True}]}":                    `type: .*did you mean "Ready"`,
		"{unhealthyConditions: [{type: ReadOnlyFilesystem, status: True}]}":          `type: .*did you mean "ReadonlyFilesystem"`,
		"{unhealthyConditions: [{type: KernelDeadlock, status: False}]}":             `status: .*what a healthy node reports`,
		"{unhealthyConditions: [{type: Ready, status: Unknown, duration: }]}":        `duration: Required value: give a duration`,
		"{unhealthyConditions: [{type: Ready, status: False, restartAfter: 6m}]}":    `restartAfter: .*not be longer`,
		"{unhealthyConditions: [{type: Fault, status: True, poweredOffAfter: 30s}]}": `poweredOffAfter: Forbidden`,
		"{maxperhour: 1}": `maxperhour: .*did you mean maxPerHour`,
		"{name: all}, {name: db, " + inPool("gpu") + "}":                                                               `\[1\].nodeSelector: .*"db" can never apply.*before "all"`,
		"{name: a, " + inPool("general") + "}, {name: b, " + inPool("gpu") + "}, {name: c, " + inPool("gpu") + "}":     `\[2\].nodeSelector: .*before "b"`,
		"{name: a, " + matching("{key: k, operator: Exists}") + "}, {name: b, nodeSelector: {matchLabels: {k: v}}}":    `"b" can never apply`,
		"{name: a, " + matching("{key: k, operator: NotIn, values: [v]}") + "}, {nodeSelector: {matchLabels: {k: w}}}": `"default" can never apply`,
		"{" + inPool("gpus") + "}": `matchLabels\[worker.gardener.cloud/pool\]: .*no such worker pool; did you mean "gpu"`,
		"{" + matching("{key: worker.gardener.cloud/pool, operator: NotIn, values: [gpu, database]}") + "}": `values\[1\]: .*it has general, gpu`,
	} {
		t.Run(list, func(t *testing.T) {
			g := NewWithT(t)
			for _, shoot := range []*fixture.Shoot{fixture.HealthyShoot().WithCareConfig(policies(list)), fixture.HealthyShoot().WithGardenCareConfig(policies(list))} {
				_, settings := shoot.Read(t)
				g.Expect(settings.Invalid).To(MatchError(MatchRegexp(want)))
			}
			_, errs := config.ValidateShoot(t.Context(), shootWith(g, policies(list)))
			g.Expect(errs).To(ConsistOf(MatchError(MatchRegexp(`^spec.extensions\[1\].providerConfig.remediation.policies.*` + want))))
		})
	}
}

// The test blanks each field of a configuration that has them all, one at a time.
func TestAnyFieldLeftBlankIsRefused(t *testing.T) {
	g := NewWithT(t)
	var root map[string]any
	g.Expect(yaml.Unmarshal([]byte(ownerSeed), &root)).To(Succeed())
	var visit func(value any)
	visit = func(value any) {
		items, _ := value.([]any)
		for _, item := range items {
			visit(item)
		}
		fields, _ := value.(map[string]any)
		for name, kept := range fields {
			for _, blank := range []any{nil, "", " "} {
				// A step's name says it all, and a label's value may be empty.
				if blank == nil && (name == "restartServices" || name == "replaceMachine") || blank == "" && name == "tier" {
					continue
				}
				fields[name] = blank
				written, err := json.Marshal(root)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(config.DecodeOwner(written)).Error().To(HaveOccurred(), "%s: %#v", name, blank)
			}
			fields[name] = kept
			visit(kept)
		}
	}
	visit(root)
}

// The oracle tries every node that two labels with three values can make.
func TestAPolicyIsRefusedExactlyIfEarlierOnesTakeAllItsNodes(t *testing.T) {
	requirement := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("{key: %s, operator: %s}", rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key"), rapid.SampledFrom([]string{
			"Exists", "DoesNotExist", "In, values: [u]", "In, values: [v]", "In, values: [u, v]", "NotIn, values: [u]", "NotIn, values: [u, v]",
		}).Draw(t, "operator"))
	})
	var nodes []*snapshot.Node
	for _, a := range []string{"", "u", "v", "w"} {
		for _, b := range []string{"", "u", "v", "w"} {
			node := &snapshot.Node{NodeState: &snapshot.NodeState{Labels: map[string]string{}}}
			for key, value := range map[string]string{"a": a, "b": b} {
				if value != "" {
					node.Labels[key] = value
				}
			}
			nodes = append(nodes, node)
		}
	}
	empty, _ := fixture.HealthyShoot().Read(t)
	rapid.Check(t, func(t *rapid.T) {
		var (
			g, free  = NewWithT(t), slices.Clone(nodes)
			list     []string
			shadowed bool
		)
		for i, requirements := range rapid.SliceOfN(rapid.SliceOfN(requirement, 1, 2), 2, 4).Draw(t, "selectors") {
			list = append(list, fmt.Sprintf("{name: p%d, %s}", i, matching(strings.Join(requirements, ", "))))
			alone, err := config.DecodeOperator([]byte(policies(list[i])))
			g.Expect(err).NotTo(HaveOccurred())
			selects := config.NewResolver(alone).Resolve(empty).Policies[0].Selects
			shadowed = shadowed || slices.ContainsFunc(nodes, selects) && !slices.ContainsFunc(free, selects)
			free = slices.DeleteFunc(free, selects)
		}
		_, err := config.DecodeOwner([]byte(policies(strings.Join(list, ", "))))
		g.Expect(err != nil).To(Equal(shadowed), "%v", err)
	})
}

func TestWhichPoliciesShadowTheLast(t *testing.T) {
	var many []string
	for i := range 30 {
		many = append(many, fmt.Sprintf("pool=p%d,zone=z%[1]d", i))
	}
	for selectors, refused := range map[string]bool{
		"; pool=a":                              true,
		"pool=a; pool=a":                        true,
		"pool=a; pool=a,zone=z":                 true,
		"pool in (a, b); pool in (a)":           true,
		"pool=a; pool=b; pool in (a, b)":        true,
		"pool=a; pool notin (a); tier=db":       true,
		"gpu; !gpu; ":                           true,
		"pool=a,gpu; pool=a,!gpu; pool=a":       true,
		strings.Join(many, ";") + "; ; pool=db": true,
		"pool=a,zone=x; pool=a,zone=y; pool=b; pool in (a, b),zone in (x, y)":                       true,
		"pool=a,zone=x; pool=a,zone=y; pool=b,zone=x; pool=b,zone=y; pool in (a, b),zone in (x, y)": true,
		"pool=a; ":                                    false,
		"pool=a,zone=z; pool=a":                       false,
		"pool=a; pool in (a, b)":                      false,
		"pool=a,zone=z; pool=b; pool in (a, b)":       false,
		"pool=a,gpu; pool=a,!gpu; pool notin (a); !x": true,
	} {
		g := NewWithT(t)
		var list []string
		for i, written := range strings.Split(selectors, ";") {
			selector, err := metav1.ParseToLabelSelector(written)
			g.Expect(err).NotTo(HaveOccurred())
			encoded, err := json.Marshal(selector)
			g.Expect(err).NotTo(HaveOccurred())
			list = append(list, fmt.Sprintf("{name: p%d, nodeSelector: %s}", i, encoded))
		}
		want := Succeed()
		if refused {
			want = MatchError(ContainSubstring(`"p%d" can never apply`, len(list)-1))
		}
		_, err := config.DecodeOwner([]byte(policies(strings.Join(list, ", "))))
		g.Expect(err).To(want, selectors)
	}
}

func TestAPoolMayGoTogetherWithItsPolicy(t *testing.T) {
	g, shoot := NewWithT(t), fixture.HealthyShoot().WithCareConfig(policies("{"+inPool("removed")+"}")).WithGardenCareConfig("{}")
	shoot.InCluster.Spec.Extensions = shootWith(g, policies("{"+inPool("removed")+"}")).Spec.Extensions[1:]
	_, settings := shoot.Read(t)
	g.Expect(settings.Invalid).To(HaveOccurred(), "before the Shoot reconciles")
	shoot.InCluster.Spec.Extensions[0].ProviderConfig = nil
	_, settings = shoot.Read(t)
	g.Expect(settings.Invalid).NotTo(HaveOccurred(), "while the Shoot reconciles")
}

func TestAnEditWaitsOnlyIfItMeansSomethingElse(t *testing.T) {
	for garden, waits := range map[string]bool{
		"{kind: CareConfig, remediation: {mode: Enabled, policies: [{maxPerHour: 1}]}}": false,
		policies("{maxPerHour: 2}"):                   true,
		policies("{maxPerHour: 1, healthyDelay: 1m}"): true,
		"{}": true,
	} {
		_, settings := fixture.HealthyShoot().WithCareConfig(policies("{maxPerHour: 1}")).WithGardenCareConfig(garden).Read(t)
		NewWithT(t).Expect(settings.Next != nil).To(Equal(waits), garden)
	}
}

func shootWith(g *WithT, careConfig string) *gardencorev1beta1.Shoot {
	raw, err := yaml.YAMLToJSON([]byte(careConfig))
	g.Expect(err).NotTo(HaveOccurred())
	return &gardencorev1beta1.Shoot{Spec: gardencorev1beta1.ShootSpec{
		Extensions: []gardencorev1beta1.Extension{{Type: "other"}, {Type: v1alpha1.ExtensionType, ProviderConfig: &runtime.RawExtension{Raw: raw}}},
		Provider: gardencorev1beta1.Provider{Workers: []gardencorev1beta1.Worker{
			{Name: "general", Machine: gardencorev1beta1.Machine{Type: "small"}},
			{Name: "gpu", Machine: gardencorev1beta1.Machine{Type: "large"}, Labels: map[string]string{"tier": "ml"}},
		}},
	}}
}

func TestAnEmptyListOfReasonsIsRefused(t *testing.T) {
	for _, reasons := range []string{`[]`, `[""]`} {
		NewWithT(t).Expect(config.DecodeOwner([]byte(policies("{unhealthyConditions: [{type: A, status: True, reasons: " + reasons + "}]}")))).
			Error().To(MatchError(ContainSubstring("unhealthyConditions[0].reasons: Required")))
	}
}

func TestWhatOnlyTheNodesShowIsAWarning(t *testing.T) {
	for list, want := range map[string]string{
		"{name: a, " + inPool("gpu") + "}, {name: b, mode: Disabled, nodeSelector: {matchLabels: {card: old}}}": `Policy "b" selects no node`,
		"{name: a, unhealthyConditions: [{type: gpufault, status: True}]}":                                      `did you mean "GpuFault"?`,
	} {
		s, settings := fixture.HealthyShoot().WithNodeLabel("gpu1", "card", "old").WithNodeCondition("gpu1", "GpuFault", "False", "Fine", 0).WithCareConfig(policies(list)).Read(t)
		NewWithT(t).Expect(settings.SelectorWarnings(s.Inside.Nodes.Value)).To(ConsistOf(And(
			HaveField("Message", ContainSubstring(want)), HaveField("Audience", v1alpha1.AudienceOwner))))
	}
}

func TestAWarningAboutAnUnrelatedPolicyIsForTheOperatorAlone(t *testing.T) {
	g := NewWithT(t)
	s, settings := fixture.HealthyShoot().WithOperatorConfig(policies("{name: big-customer, " + inPool("other") + "}")).
		WithPolicy("nodeSelector: {matchLabels: {team: none}}").Read(t)
	g.Expect(settings.SelectorWarnings(s.Inside.Nodes.Value)).To(ConsistOf(
		And(HaveField("Message", ContainSubstring("big-customer")), HaveField("Audience", v1alpha1.AudienceOperator)),
		And(HaveField("Message", HavePrefix(`Policy "own"`)), HaveField("Audience", v1alpha1.AudienceOwner))))
}

func TestWarnings(t *testing.T) {
	const (
		soon     = "unhealthyConditions: [{type: Ready, status: Unknown, duration: 2m}]"
		template = "{template: {apiVersion: a.io/v1, kind: XTemplate, namespace: x, name: x}, timeout: 4m}"
	)
	for policy, want := range map[string]string{
		"name: default": "",
		"nodeSelector: {matchLabels: {tier: ml, kubernetes.io/hostname: a}}":               "",
		"nodeSelector: {matchLabels: {tier: web}}":                                         "nodeSelector: .* selects no node",
		"nodeSelector: {matchLabels: {example.com/accelerator: gpu}}":                      "nodeSelector: .* selects no node",
		"nodeSelector: {matchLabels: {tier: ml, node.kubernetes.io/instance-type: small}}": "nodeSelector: .* selects no node",
		matching("{key: node-role.kubernetes.io/worker, operator: Exists}"):                "nodeSelector: .* selects no node",
		matching("{key: tier, operator: Exists}, {key: tier, operator: DoesNotExist}"):     "nodeSelector: .* no labels can meet",
		soon: "unhealthyConditions: .* replaces a silent node after 2m0s",
		"unhealthyConditions: [{type: DiskPressure, status: Unknown, duration: 1m}]": "unhealthyConditions: .* after 1m0s",
		"unhealthyConditions: [{type: Ready, status: False, duration: 2m}]":          "",
		soon + ", mode: Disabled":                                  "",
		soon + ", steps: [{restartServices: {}}]":                  "",
		soon + ", steps: [" + template + ", {replaceMachine: {}}]": "",
	} {
		t.Run(policy, func(t *testing.T) {
			g := NewWithT(t)
			warnings, errs := config.ValidateShoot(t.Context(), shootWith(g, policies("{"+policy+"}")))
			g.Expect(errs).To(BeEmpty())
			if want == "" {
				g.Expect(warnings).To(BeEmpty())
			} else {
				g.Expect(warnings).To(ConsistOf(MatchRegexp(`^spec.extensions\[1\].providerConfig.remediation.policies\[0\].` + want)))
			}
		})
	}
}

func TestOnlyValidationRefusesAnOwnersBrokenExpression(t *testing.T) {
	const broken = "checks: [{name: a, resources: {apiVersion: v1, kind: Pod}, failed: '1 <'}]"
	g := NewWithT(t)
	_, errs := config.ValidateShoot(t.Context(), shootWith(g, broken))
	g.Expect(errs).To(ConsistOf(HaveField("Field", "spec.extensions[1].providerConfig.checks[0].failed")))
	_, settings := fixture.HealthyShoot().WithCareConfig(broken).Read(t)
	g.Expect(settings).To(And(HaveField("Invalid", BeNil()), HaveField("Checks", ConsistOf(Not(BeNil())))))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, errs = config.ValidateShoot(ended, shootWith(g, broken))
	g.Expect(errs).To(ConsistOf(HaveField("Type", field.ErrorTypeInternal)))
}
