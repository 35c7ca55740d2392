package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// largeShoot has the size and the shape of a Shoot in a real garden. Its pool and its check differ with the number that stands
// for NUMBER, so that no work on one Shoot can be reused for the next.
func largeShoot() string {
	const pool = `{name: pool-%d-NUMBER, minimum: 3, maximum: 9, maxSurge: 1, maxUnavailable: 0, zones: [eu-west-1a, eu-west-1b, eu-west-1c],
  machine: {type: m5.2xlarge, architecture: amd64, image: {name: gardenlinux, version: 1877.4.0}}, volume: {type: gp3, size: 100Gi, encrypted: true},
  cri: {name: containerd}, systemComponents: {allow: true}, updateStrategy: AutoRollingUpdate, labels: {example.com/team: payments, example.com/tier: web},
  kubernetes: {version: 1.33.4, kubelet: {failSwapOn: true, maxPods: 110, imageGCHighThresholdPercent: 50, imageGCLowThresholdPercent: 40,
    serializeImagePulls: true, kubeReserved: {cpu: 80m, memory: 1Gi, pid: 20k}}}},`
	const condition = `{type: Condition%d, status: "True", reason: AllComponentsRunning, message: All components of this part of the cluster are healthy.,
  lastTransitionTime: "2026-03-02T03:12:00Z", lastUpdateTime: "2026-03-02T03:12:00Z"},`
	repeat := func(format string, times int) (all string) {
		for i := range times {
			all += fmt.Sprintf(format, i)
		}
		return all
	}
	return `{apiVersion: core.gardener.cloud/v1beta1, kind: Shoot,
metadata: {name: sNUMBER, namespace: garden-p, resourceVersion: "1", labels: {` + repeat(`extensions.extensions.gardener.cloud/e%d: "true",`, 12) + `},
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{` + repeat(`"field%d":{"a":"Do not touch!"},`, 80) + `}'}},
spec: {region: eu-west-1, seedName: aws-eu1, provider: {type: aws, workers: [` + repeat(pool, 6) + `]},
  extensions: [{type: shoot-dns-service}, {type: shoot-care, providerConfig: {
    remediation: {policies: [{name: a, nodeSelector: {matchLabels: {worker.gardener.cloud/pool: pool-0-NUMBER}}, maxConcurrent: 2}]},
    checks: [{name: a, resources: {apiVersion: v1, kind: Pod}, failed: "!has(self.status) || self.status.phase == 'NUMBER'"}]}}]},
status: {conditions: [` + repeat(condition, 7) + `], constraints: [` + repeat(condition, 4) + `]}}`
}

// gardenAs returns what kubectl get shoots -A prints in that format.
func gardenAs(t testing.TB, format string, count int) []byte {
	g := NewWithT(t)
	var shoot any
	g.Expect(yaml.Unmarshal([]byte(largeShoot()), &shoot)).To(Succeed())
	head, separator, tail := "apiVersion: v1\nitems:\n", "", "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
	item, err := yaml.Marshal([]any{shoot})
	if format == "json" {
		head, separator, tail = "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", ",\n        ", "\n    ],\n    \"kind\": \"List\"\n}\n"
		item, err = json.MarshalIndent(shoot, "        ", "    ")
	}
	g.Expect(err).NotTo(HaveOccurred())
	list := append(make([]byte, 0, count*(len(item)+len(separator))+200), head...)
	for i := range count {
		if i > 0 {
			list = append(list, separator...)
		}
		list = append(list, bytes.ReplaceAll(item, []byte("NUMBER"), []byte("x"+strconv.Itoa(i)))...)
	}
	return append(list, tail...)
}

func runValidate(t testing.TB, stdin io.Reader, path string) (stdout, stderr string, _ error) {
	command, out, errs := NewCommand(), &strings.Builder{}, &strings.Builder{}
	command.SetArgs([]string{"validate", path})
	command.SetIn(stdin)
	command.SetOut(out)
	command.SetErr(errs)
	err := command.ExecuteContext(t.Context())
	return out.String(), errs.String(), err
}

func TestEveryShootOfAGardenIsValidated(t *testing.T) {
	for format, count := range map[string]int{"yaml": 1500, "json": 800} {
		t.Run(format, func(t *testing.T) {
			g, list := NewWithT(t), gardenAs(t, format, count)
			g.Expect(len(list)).To(BeNumerically(">", 16<<20))
			last := bytes.LastIndex(list, []byte("maxConcurrent"))
			list[last] = 'n'
			stdout, stderr, err := runValidate(t, bytes.NewReader(list), "-")
			g.Expect(err).To(MatchError(errReported))
			g.Expect(strings.Count(stdout, "is valid\n")).To(Equal(count - 1))
			g.Expect(stderr).To(MatchRegexp(`\Aerror: .*Shoot "garden-p/sx%d": .*naxConcurrent.*\n\z`, count-1))

			stdout, stderr, err = runValidate(t, bytes.NewReader(list[:last]), "-")
			g.Expect(err).To(MatchError(errReported))
			g.Expect(stdout).To(BeEmpty())
			g.Expect(stderr).To(ContainSubstring("cut off"))
		})
	}
}

func TestAFilePastTheLimitIsNotValidated(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "shoots.yaml")
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	g.Expect(os.Truncate(path, maxManifestBytes+1)).To(Succeed())
	_, stderr, err := runValidate(t, nil, path)
	g.Expect(err).To(MatchError(errReported))
	g.Expect(stderr).To(ContainSubstring("larger than the limit of 512 MiB"))
}

// The memory includes one more copy of the input, which the benchmark holds.
func BenchmarkValidateTenThousandShoots(b *testing.B) {
	for _, format := range []string{"yaml", "json"} {
		b.Run(format, func(b *testing.B) {
			list := gardenAs(b, format, 10_000)
			for b.Loop() {
				_, stderr, err := runValidate(b, bytes.NewReader(list), "-")
				NewWithT(b).Expect(err).NotTo(HaveOccurred(), stderr)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(len(list)>>20), "input-MiB")
			b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
		})
	}
}
