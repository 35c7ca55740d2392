package config_test

import (
	"encoding/json"
	"testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const (
	ownerSeed = `
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  mode: DryRun
  pauseRequests: [debugging]
  policies:
  - name: gpu
    nodeSelector: {matchExpressions: [{key: pool, operator: In, values: [gpu]}]}
    unhealthyConditions:
    - {type: GpuFault, status: True, reasons: [Xid79], duration: 1m, startAt: replaceMachine}
    maxUnhealthy: 2
    maxConcurrent: 10%
    steps:
    - {restartServices: {}, timeout: 3m}
    - {template: {apiVersion: a.io/v1, kind: RebootTemplate, namespace: ops, name: reboot}, timeout: 4m}
    - {replaceMachine: {}, timeout: 20m}
checks:
- name: certificates
  resources: {apiVersion: cert-manager.io/v1, kind: Certificate, selector: {matchLabels: {tier: edge}}}
  failed: "self.status.conditions.exists(c, c.status == 'False')"
  aggregate: items.size() >= 2
`
	operatorSeed = `
kind: ControllerConfiguration
syncPeriod: 30s
conditions: {target: shoot, ownTypes: false, thresholds: {EveryNodeReady: 5m}}
monitoring: {enabled: true, requiredStatefulSets: [prometheus]}
remediation: {policies: [{name: all, minHealthy: 51%, maxPerHour: 3}]}
`
)

// fuzzDecoder holds a decoder to this: it does not panic, and what it accepts means the same when it is written out and
// read again, as happens to a CareConfig on its way from the garden to the seed.
func fuzzDecoder[T any](f *testing.F, seed string, decode func([]byte) (T, error)) {
	if _, err := decode([]byte(seed)); err != nil {
		f.Fatalf("the seed is not valid: %v", err)
	}
	for _, input := range []string{seed, "", "{}", "---\n---\n", "a: &a [*a]", "\xff\xfe{\x00}\x00", `{"remediation":{"policies":[null]}}`} {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := decode(data)
		if err != nil {
			return
		}
		written, err := json.Marshal(first)
		if err != nil {
			t.Fatal(err)
		}
		if len(written) > config.MaxBytes {
			return
		}
		second, err := decode(written)
		if err != nil {
			t.Fatalf("accepted, but not as %s: %v", written, err)
		}
		if again, _ := json.Marshal(second); string(again) != string(written) {
			t.Fatalf("%s became %s", written, again)
		}
	})
}

func FuzzDecodeOwner(f *testing.F) { fuzzDecoder(f, ownerSeed, config.DecodeOwner) }

func FuzzDecodeOperator(f *testing.F) { fuzzDecoder(f, operatorSeed, config.DecodeOperator) }
