package cli

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestWhichOverridesRestrainRepairsByLabel(t *testing.T) {
	const (
		dryRun  = "values: {config: {remediation: {mode: DryRun}}}}"
		enabled = "values: {config: {remediation: {mode: Enabled}}}}"
		off     = "config: {remediation: {mode: Disabled}}, "
	)
	// The override in question is the last.
	for written, want := range map[string]bool{
		"overrides: [{seedLabels: {a: b}, " + dryRun + "]":                                             true,
		"overrides: [{seedLabels: {a: b}, values: {config: {conditions: {target: none}}}}]":            true,
		"overrides: [{seedLabels: {a: b}, values: {config: {syncPeriod: 1m}}}]":                        false,
		"overrides: [{seedNames: [a], " + dryRun + "]":                                                 false,
		off + "overrides: [{seedLabels: {a: b}, " + enabled + "]":                                      false,
		off + "overrides: [{seedNames: [a], " + enabled + ", {seedLabels: {a: b}, " + dryRun + "]":     true,
		off + "overrides: [{seedLabels: {a: b}, " + enabled + ", {seedLabels: {a: b}, " + dryRun + "]": false,
	} {
		var values struct {
			Config    map[string]any
			Overrides []chartOverride
		}
		g := NewWithT(t)
		g.Expect(yaml.Unmarshal([]byte("{"+written+"}"), &values)).To(Succeed())
		g.Expect(restrainsByLabel(values.Config, values.Overrides, len(values.Overrides)-1)).To(Equal(want), written)
	}
}
