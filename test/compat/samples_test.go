package compat_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	ledger "github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// The samples stand for what is out there, so they are never changed. A new form gets a new sample.
const samples = "testdata/v1alpha1"

func sample(g *WithT, name string) []byte {
	data, err := os.ReadFile(filepath.Join(samples, name))
	g.Expect(err).NotTo(HaveOccurred())
	return data
}

func documents(data []byte) []string {
	return strings.Split(string(data), "\n---\n")
}

// holdAllOf matches a value whose JSON has every field of the document. It may have more, such as defaults.
func holdAllOf(g *WithT, document string) types.GomegaMatcher {
	var want any
	g.Expect(yaml.Unmarshal([]byte(document), &want)).To(Succeed())
	return WithTransform(func(value any) (got any, err error) {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		return got, json.Unmarshal(encoded, &got)
	}, superset(want))
}

func superset(want any) types.GomegaMatcher {
	switch want := want.(type) {
	case map[string]any:
		keys := gstruct.Keys{}
		for key, value := range want {
			keys[key] = superset(value)
		}
		return gstruct.MatchKeys(gstruct.IgnoreExtras, keys)
	case []any:
		items := make([]any, len(want))
		for i := range want {
			items[i] = superset(want[i])
		}
		return HaveExactElements(items...)
	}
	return Equal(want)
}

func into[T any](data []byte) (any, error) {
	value := new(T)
	return value, yaml.UnmarshalStrict(data, value)
}

func TestSamplesAreReadWhole(t *testing.T) {
	for name, read := range map[string]func([]byte) (any, error){
		"shoothealth.yaml":             into[v1alpha1.ShootHealth],
		"shoothealth-risks.yaml":       into[v1alpha1.ShootHealth],
		"noderemediations.yaml":        into[v1alpha1.NodeRemediation],
		"careconfig.yaml":              func(data []byte) (any, error) { return config.DecodeOwner(data) },
		"controllerconfiguration.yaml": func(data []byte) (any, error) { return config.DecodeOperator(data) },
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			for _, document := range documents(sample(g, name)) {
				g.Expect(read([]byte(document))).To(holdAllOf(g, document))
			}
		})
	}
}

func TestTheDeliveryStateIsReadWhole(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications.yaml"), configMap)).To(Succeed())
	g.Expect(configMap.Name).To(Equal(notify.ConfigMapName))
	stored := configMap.Data["ledger.json"]
	g.Expect(ledger.DecodeLedger([]byte(stored))).To(holdAllOf(g, stored))
}

// judge returns the verdict of shootcare check on a dump of a shoot that is not healthy.
func judge(t *testing.T, directory string) v1alpha1.ShootHealthStatus {
	g := NewWithT(t)
	var output strings.Builder
	command := cli.NewCommand()
	command.SetArgs([]string{"check", "--dump", filepath.Join(samples, directory), "-o", "json"})
	command.SetOut(&output)
	command.SetErr(t.Output())
	g.Expect(command.ExecuteContext(t.Context())).To(MatchError(ContainSubstring("not every condition is True")))
	health := &v1alpha1.ShootHealth{}
	g.Expect(json.Unmarshal([]byte(output.String()), health)).To(Succeed())
	return health.Status
}

func TestADumpIsReadWholeAndJudged(t *testing.T) {
	g := NewWithT(t)
	store, err := dump.Load(nil, filepath.Join(samples, "dump", "shoot.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(store.Receipt).To(holdAllOf(g, documents(sample(g, "dump/shoot.yaml"))[0]))

	status := judge(t, "dump")
	g.Expect(status.Findings).To(ConsistOf(And(HaveField("Reason", "NodeUnhealthy"), HaveField("Name", "general-1"))))
	g.Expect(status.Remediation.Nodes).To(ConsistOf(HaveField("Name", "general-1")))
}

func TestADumpWithRisksIsReadWholeAndJudged(t *testing.T) {
	g, output, command := NewWithT(t), &strings.Builder{}, cli.NewCommand()
	command.SetArgs([]string{"check", "--dump", filepath.Join(samples, "dump-risks"), "-o", "json"})
	command.SetOut(output)
	g.Expect(command.ExecuteContext(t.Context())).To(Succeed())
	health := &v1alpha1.ShootHealth{}
	g.Expect(json.Unmarshal([]byte(output.String()), health)).To(Succeed())
	g.Expect(health.Status.UncheckedRisks).To(BeEmpty())
	g.Expect(health.Status.Risks).To(HaveExactElements(
		HaveField("Reason", "EtcdNearlyFull"), HaveField("Reason", "DrainWillBlock"), HaveField("Reason", "RemovedAPIInUse")))
}

func TestADumpWithFindingsOnlyIsReadWholeAndJudged(t *testing.T) {
	g := NewWithT(t)
	store, err := dump.Load(nil, filepath.Join(samples, "dump-findings", "seed.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	var list struct{ Items []json.RawMessage }
	g.Expect(yaml.Unmarshal(sample(g, "dump-findings/seed.yaml"), &list)).To(Succeed())
	g.Expect(store.Receipt).To(holdAllOf(g, string(list.Items[0])))
	g.Expect(judge(t, "dump-findings").Findings).To(ContainElement(And(HaveField("Reason", "CheckFailed"), HaveField("Name", "gpu-2"))))
}
