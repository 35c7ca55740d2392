package history_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestAnOwnerGetsTheFiguresThatTheOperatorSees(t *testing.T) {
	g := begin(t, atOnce)
	shoot := g.addHealthyShoot("owned")
	asOwner := []string{"describe", "demo/owned", "--kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", shoot.API.Kubeconfig}
	type description struct{ Availability *report.Availability }
	operators := func(args ...string) []query.AvailabilityItem {
		type figures struct{ Items []query.AvailabilityItem }
		return must(decoded[figures](g, append([]string{"availability", "owned"}, args...)...)())(g).Items
	}

	shoot.Proxy.Refuse()
	g.Eventually(operators).Should(ContainElement(And(HaveField("Condition", apiServer), HaveField("DownSeconds", BeNumerically(">", 1)))))
	g.Expect(shoot.Proxy.Pass()).To(Succeed())
	g.Eventually(func(g2 Gomega) {
		theirs := must(decoded[description](g, asOwner...)())(g2).Availability
		g2.Expect(theirs).NotTo(BeNil())
		g2.Expect(lo.SumBy(theirs.Months, func(m report.Month) int64 { return m.APIServer.DownSeconds })).To(BeNumerically(">", 1))
		saved := g.saveHistory(shoot)
		for _, month := range theirs.Months {
			var want []report.Figures
			for _, item := range operators("--seed", saved, "--kubeconfig=", "--month", month.Month, "--now", theirs.Until.Format(time.RFC3339)) {
				want = append(want, report.Figures{
					Condition: item.Condition, Availability: item.Availability, Observed: item.Observed, Incidents: item.Incidents,
					GoodSeconds: item.GoodSeconds, DownSeconds: item.DownSeconds, UnobservedSeconds: item.UnobservedSeconds,
				})
			}
			g2.Expect(append(month.OtherConditions, month.APIServer)).To(ConsistOf(want))
		}
	}).Should(Succeed())
	g.prints(`API server: [\d.]+% available in \w+ \(.*observed.*\n.*Measured from inside the seed, up to`, asOwner...)
	g.staysQuiet()
}

// saveHistory writes the shoot's history and the Lease to a file, since only saved objects can be read as of an earlier time.
func (g *test) saveHistory(shoot *landscape.Shoot) string {
	stored, lease := must(g.history(shoot)())(g), &coordinationv1.Lease{}
	g.Expect(land.Seed.Client.Get(g.ctx, client.ObjectKey{Namespace: landscape.OperatorNamespace, Name: history.LeaseName}, lease)).To(Succeed())
	stored.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("ShootHistory"))
	lease.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	file := filepath.Join(g.t.TempDir(), "history.yaml")
	g.Expect(os.WriteFile(file, slices.Concat(must(yaml.Marshal(stored))(g), []byte("---\n"), must(yaml.Marshal(lease))(g)), 0o600)).To(Succeed())
	return file
}
