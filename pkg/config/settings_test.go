package config_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func TestAnInvalidPolicyIsRefusedWithItsPath(t *testing.T) {
	const template = "{template: {apiVersion: a.io/v1, kind: XTemplate, namespace: x, name: x}}"
	for fields, want := range map[string]string{
		"minHelthy: 1":                   "minHelthy: Forbidden: unknown field",
		"minHealthy: 1, maxUnhealthy: 1": "maxUnhealthy: Forbidden",
		"minHealthy: 150%":               "minHealthy: Invalid",
		"maxUnhealthy: -1":               "maxUnhealthy: Invalid",
		"maxConcurrent: 0.5":             "maxConcurrent: Invalid",
		"maxPerHour: -1":                 "maxPerHour: Invalid",
		"mode: ":                         "mode: Required",
		`mode: ""`:                       "mode: Required",
		"mode: enabled":                  "mode: Unsupported",
		"name: first":                    "name: Duplicate",
		"healthyDelay: -1m":              "healthyDelay: Invalid",
		"stormCooldown: 300":             `stormCooldown: Invalid value: "300": must be a duration`,
		"nodeSelector: {matchExpressions: [{key: a, operator: Near}]}":          "nodeSelector.matchExpressions[0].operator",
		"unhealthyConditions: [{type: Ready, status: False, duration: -5m}]":    "unhealthyConditions[0].duration",
		"unhealthyConditions: [{type: Ready, status: True}]":                    "unhealthyConditions[0].status",
		"unhealthyConditions: [{type: Fault, status: True, startAt: template}]": "unhealthyConditions[0].startAt",
		"steps: ":                            "steps: Required",
		"steps: [null]":                      "steps[0]: Required",
		"nodeSelector: ":                     "nodeSelector: Required",
		"nodeSelector: {matchLabels: }":      "nodeSelector.matchLabels: Required",
		"nodeSelector: {matchExpressions: }": "nodeSelector.matchExpressions: Required",
		"unhealthyConditions: [{type: Fault, status: True, reasons: }]": "unhealthyConditions[0].reasons: Required",
		"steps: []":              "steps: Required",
		"steps: [{timeout: 1m}]": "steps[0]: Invalid value: must have exactly one",
		"steps: [{restartServices: {}, replaceMachine: {}}]":              "steps[0]: Invalid value: must have exactly one",
		"steps: [{restartServices: {services: ['a,b']}}]":                 "steps[0].restartServices.services[0]",
		"steps: [" + template + ", " + template + "]":                     "steps[1].template: Forbidden",
		"steps: [" + strings.Replace(template, "a.io/v1", "v1", 1) + "]":  "steps[0].template.apiVersion",
		"steps: [" + strings.Replace(template, "XTemplate", "X", 1) + "]": "steps[0].template.kind",
	} {
		t.Run(fields, func(t *testing.T) {
			g, written := NewWithT(t), []byte("remediation: {policies: [{name: first, nodeSelector: {matchLabels: {a: b}}}, {"+fields+"}]}")
			g.Expect(config.DecodeOwner(written)).Error().To(MatchError(ContainSubstring("remediation.policies[1]." + want)))
			g.Expect(config.DecodeOperator(written)).Error().To(MatchError(ContainSubstring("remediation.policies[1]." + want)))
		})
	}
}

func TestAnInvalidConfigurationIsRefusedWithItsCause(t *testing.T) {
	for written, want := range map[string]string{
		"syncPeriode: 10s":                     "syncPeriode: Forbidden",
		"syncPeriod: 0s":                       "syncPeriod: Invalid",
		"conditions: {target: garden}":         "conditions.target",
		"conditions: {thresholds: {Typo: 1m}}": "conditions.thresholds.Typo",
		"kind: CareConfig":                     "kind: Unsupported",
		"apiVersion: v1":                       "apiVersion: Unsupported",
		"syncPeriod: 1m\nsyncPeriod: 2m":       "already set",
		"syncPeriod: 1m\n---\nsyncPeriod: 2m":  "more than one document",
		"remediation: {policies: [null]}":      "policies[0]: Required",
		"checks: [{resources: {selector: }}]":  "resources.selector: Required",
		"notifications: [{shootSelector: }]":   "shootSelector: Required",
		"- a list":                             "a map of fields",
		strings.Repeat("#", config.MaxBytes+1): "larger than the limit",
		"checks: [{name: x, resources: {apiVersion: v1, kind: Pod}, failed: 'self.'}]": "checks[0].failed",
	} {
		t.Run(want, func(t *testing.T) {
			NewWithT(t).Expect(config.DecodeOperator([]byte(written))).Error().To(MatchError(ContainSubstring(want)))
		})
	}
	g := NewWithT(t)
	g.Expect(config.DecodeOwner([]byte("checks: [{name: x, cluster: seed, resources: {apiVersion: v1, kind: Pod}}]"))).Error().To(MatchError(ContainSubstring("checks[0].cluster")))
	g.Expect(config.DecodeOwner([]byte("checks: [{name: x, resources: {apiVersion: v1, kind: Secret}}]"))).Error().To(MatchError(ContainSubstring("checks[0].resources.kind")))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const written = "---\r\nremediation:\r\n  pauseRequests: [prüfung]\r\n"
	g := NewWithT(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(written)
	g.Expect(err).NotTo(HaveOccurred())
	for _, data := range []string{written, "\uFEFF" + written, utf16, `{"remediation": {"pauseRequests": ["prüfung"]}}`} {
		g.Expect(config.DecodeOwner([]byte(data))).To(HaveField("Remediation.PauseRequests", ConsistOf("prüfung")))
	}
}

func TestDefaults(t *testing.T) {
	g := NewWithT(t)
	spelled, err := config.DecodeOperator([]byte(`
syncPeriod: 30s
conditions:
  target: extension
  ownTypes: true
  thresholds: {APIServerAvailable: 1m, ControlPlaneHealthy: 1m, ObservabilityComponentsHealthy: 1m, SystemComponentsHealthy: 1m,
    EveryNodeReady: 5m, CustomChecksHealthy: 1m, NodeRemediationHealthy: 0s}
staleExtensionThreshold: 5m
managedResourceProgressingThreshold: 1h
monitoring: {enabled: true}
remediation:
  mode: Enabled
  policies:
  - name: default
    mode: Enabled
    unhealthyConditions:
    - {type: Ready, status: False, duration: 5m, restartAfter: 2m, poweredOffAfter: 30s}
    - {type: Ready, status: Unknown, duration: 5m, restartAfter: 2m, poweredOffAfter: 30s}
    minHealthy: 51%
    maxConcurrent: 10%
    maxPerHour: 6
    healthyDelay: 1m
    stormCooldown: 5m
    steps: [{restartServices: {services: [containerd, kubelet]}, timeout: 3m}, {replaceMachine: {}, timeout: 20m}]`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(config.DecodeOperator(nil)).To(Equal(spelled))
}

func TestPrecedence(t *testing.T) {
	for name, tc := range map[string]struct{ operator, owner, garden, want string }{
		"the built-in policy":       {want: "default Enabled"},
		"the owner's come first":    {operator: "policies: [{name: fleet}]", owner: "policies: [{name: own}]", want: "own Enabled, fleet Enabled"},
		"names never collide":       {owner: "policies: [{}]", want: "default Enabled, operator/default Enabled"},
		"the most cautious mode":    {operator: "mode: DryRun", owner: "policies: [{name: a, mode: Disabled, nodeSelector: {matchLabels: {a: b}}}, {name: b}]", want: "a Disabled, b DryRun, default DryRun"},
		"the garden starts nothing": {owner: "mode: DryRun", garden: "mode: Enabled, policies: [{name: a}]", want: "default DryRun"},
	} {
		t.Run(name, func(t *testing.T) {
			wrap := func(fields string) string { return "remediation: {" + fields + "}" }
			_, resolved := fixture.HealthyShoot().WithOperatorConfig(wrap(tc.operator)).WithCareConfig(wrap(tc.owner)).WithGardenCareConfig(wrap(tc.garden)).Read(t)
			var got []string
			for _, policy := range resolved.Policies {
				got = append(got, policy.Name+" "+string(policy.Mode))
			}
			NewWithT(t).Expect(strings.Join(got, ", ")).To(Equal(tc.want))
		})
	}
}

func TestAnExpressionThatYAMLHasSwallowedIsRefused(t *testing.T) {
	for _, name := range []string{"inProgress", "failed", "current", "message", "aggregate"} {
		asYAML := "checks:\n- name: a\n  resources: {apiVersion: v1, kind: Pod}\n  " + name + ": "
		asJSON := `{"checks": [{"name": "a", "resources": {"apiVersion": "v1", "kind": "Pod"}, "` + name + `": ""}]}`
		for _, written := range []string{asYAML, asYAML + "!has(self.x)", asYAML + "! has(self.x)", asJSON} {
			NewWithT(t).Expect(config.DecodeOwner([]byte(written))).Error().To(MatchError(ContainSubstring("starts with ! must be quoted")), written)
		}
	}
}
