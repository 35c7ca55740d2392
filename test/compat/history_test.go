package compat_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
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
	g.Expect(output.String()).To(MatchRegexp(`\n2026-03,shoot--demo--web,EveryNodeReady,0.97508\d+,4,450,109600,2800,200,10000,7000\n`))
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
