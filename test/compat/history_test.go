package compat_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestAHistoryAndItsLeaseAreReadWhole(t *testing.T) {
	g := NewWithT(t)
	stored := documents(sample(g, "shoothistory.yaml"))[0]
	g.Expect(into[v1alpha1.ShootHistory]([]byte(stored))).To(holdAllOf(g, stored))

	var output strings.Builder
	command := cli.NewCommand()
	command.SetArgs([]string{"availability", "--seed", filepath.Join(samples, "shoothistory.yaml"), "-o", "csv"})
	command.SetOut(&output)
	g.Expect(command.ExecuteContext(t.Context())).To(Succeed())
	// Of the last hour, which was down, the Lease covers 40 minutes.
	g.Expect(output.String()).To(MatchRegexp(`\n2026-03,shoot--demo--web,EveryNodeReady,0.97508\d+,4,450,109600,2800,200,10000,7000,0,0.9459\d+,,,,\n`))
}

func TestChangesAreReadWholeAndShown(t *testing.T) {
	g := NewWithT(t)
	stored, health := sample(g, "shoothistory-changes.yaml"), sample(g, "shoothealth-changes.yaml")
	g.Expect(into[v1alpha1.ShootHistory](stored)).To(holdAllOf(g, string(stored)))
	g.Expect(into[v1alpha1.ShootHealth](health)).To(holdAllOf(g, string(health)))

	timeline := func(file string, args ...string) string {
		var output strings.Builder
		command := cli.NewCommand()
		command.SetArgs(append([]string{"history", "--seed", filepath.Join(samples, file), "--now", savedAt}, args...))
		command.SetOut(&output)
		command.SetErr(t.Output())
		g.Expect(command.ExecuteContext(t.Context())).To(Succeed())
		return output.String()
	}
	g.Expect(timeline("shoothistory-changes.yaml", "web")).To(And(
		ContainSubstring("It began 4 minutes after kube-apiserver's image went from v1.33.4 to v1.34.1."),
		MatchRegexp(`Change  Kubernetes went from 1.33.4 to 1.34.1\n│  └─ Mar 2 10:01  kube-apiserver's image`)))
	g.Expect(timeline("shoothistory-changes.yaml")).To(ContainSubstring("Kubernetes went from 1.33.4 to 1.34.1, with new images for 1 workload\n"))
	g.Expect(strings.Count(timeline("shoothistory-changes.yaml", "-o", "wide"), "  change  ")).To(Equal(11))

	// Changes are beside the entries, each of which still has an incident or a repair.
	var parsed struct{ Entries, Changes []map[string]any }
	g.Expect(json.Unmarshal([]byte(timeline("shoothistory-changes.yaml", "-o", "json")), &parsed)).To(Succeed())
	g.Expect(parsed.Entries).To(ConsistOf(HaveKey("incident")))
	g.Expect(parsed.Changes).To(And(HaveLen(11), HaveEach(And(HaveKeyWithValue("namespace", "shoot--demo--web"), HaveKey("kind")))))
	g.Expect(timeline("shoothistory.yaml", "-o", "json")).To(And(ContainSubstring(`"incident"`), Not(ContainSubstring("changes"))))
}

func TestOutagesAreReadWholeAndToldApart(t *testing.T) {
	g, stored := NewWithT(t), &v1alpha1.ShootHistory{}
	document := sample(g, "shoothistory-outages.yaml")
	g.Expect(yaml.UnmarshalStrict(document, stored)).To(Succeed())
	g.Expect(stored).To(holdAllOf(g, string(document)))
	g.Expect(history.Entries(stored.Namespace, stored.Status.Incidents, nil)).To(HaveExactElements(
		holdAllOf(g, `{conditions: [APIServerAvailable, ControlPlaneHealthy], incident: {
			start: "2026-03-02T10:00:00Z", end: "2026-03-02T10:23:00Z", recovered: true, relapses: 1,
			causes: [{reason: DataCorrupt}, {reason: HealthzRequestFailed}, {reason: BackingOff}]}}`),
		holdAllOf(g, `{conditions: [ControlPlaneHealthy], incident: {start: "2026-03-02T10:10:00Z", causes: [{reason: ImagePullFailed}]}}`)))
}

func (h heir) history() (*v1alpha1.ShootHistory, error) {
	stored := &v1alpha1.ShootHistory{}
	return stored, h.seed.Get(h.ctx, client.ObjectKey{Namespace: h.Namespace, Name: v1alpha1.ShootHealthName}, stored)
}

// beginsToRecordChanges expects a history without a baseline to get one, and no change by that.
func (h heir) beginsToRecordChanges() {
	h.Eventually(h.history).Should(HaveField("Status.Baseline", Not(BeNil())))
	h.Expect(h.history()).To(HaveField("Status.Changes", BeEmpty()))
}

// goesOnWithChanges expects the sample's changes to be kept, and the next to start from its baseline.
func (h heir) goesOnWithChanges() {
	h.Eventually(h.history).Should(HaveField("Status.Changes", ContainElement(And(
		HaveField("Kind", v1alpha1.ChangeMigration), HaveField("From", "aws-2")))))
	stored, err := h.history()
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(stored.Status.Changes[:11]).To(ContainElements(HaveField("By", "an operator"), HaveField("To", v1alpha1.StateHibernated)))
	// The digests are of another seed.
	h.Expect(stored.Status.Changes[11:]).NotTo(ContainElement(HaveField("Kind", v1alpha1.ChangeSpec)))
}

func TestALeaseSaysSinceWhenAHistoryIsBehind(t *testing.T) {
	g, lease := NewWithT(t), &coordinationv1.Lease{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "history-lease-unrecorded.yaml"), lease)).To(Succeed())
	coverage, err := history.CoverageOf(lease)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(coverage.Of("shoot--demo--web").LastRenewal()).To(BeTemporally("==", time.Date(2026, 3, 2, 11, 40, 0, 0, time.UTC)))
	g.Expect(coverage.Of("shoot--demo--db").LastRenewal()).To(BeTemporally("==", lease.Spec.RenewTime.Time))
}

func TestADeliveryStateWithCausesIsReadWhole(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications-grouped.yaml"), configMap)).To(Succeed())
	stored := configMap.Data["ledger.json"]
	g.Expect(notify.DecodeLedger([]byte(stored))).To(holdAllOf(g, stored))
}
