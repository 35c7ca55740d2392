package history_test

import (
	"encoding/json"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const atOnce = "syncPeriod: 1s\nconditions: {thresholds: {APIServerAvailable: 0s, ControlPlaneHealthy: 0s}}"

// decoded returns a function that runs a command with -o json, and decodes what it prints after its notes.
func decoded[T any](g *test, args ...string) func() (T, error) {
	return func() (value T, err error) {
		output, err := g.shootcare(append(args, "-o", "json")...)()
		if start := lo.IndexOf([]byte(output), '{'); start >= 0 {
			err = json.Unmarshal([]byte(output[start:]), &value)
		}
		return value, err
	}
}

type timeline struct{ Entries []history.Entry }

func (g *test) addHealthyShoot(name string) *landscape.Shoot {
	shoot := must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: name}))(g)
	g.t.Cleanup(shoot.Stop)
	g.Eventually(g.history(shoot)).Should(HaveField("Status.Conditions", HaveEach(HaveField("State", v1alpha1.TimeGood))))
	return shoot
}

func TestFiveUnrelatedFaultsAreFiveOutages(t *testing.T) {
	g := begin(t, atOnce)
	shoot := g.addHealthyShoot("unlucky")
	deployment := func(name string) func(bool) error {
		return func(healthy bool) error { return shoot.SetDeploymentHealthy(g.ctx, name, healthy) }
	}
	var want []OmegaMatcher
	for _, fault := range []struct {
		name       string
		setHealthy func(bool) error
	}{
		{"kube-controller-manager", deployment("kube-controller-manager")},
		{"kube-scheduler", deployment("kube-scheduler")},
		{"etcd-main", func(healthy bool) error { return shoot.SetBackupHealthy(g.ctx, healthy) }},
		{"machine-controller-manager", deployment("machine-controller-manager")},
		{"gardener-resource-manager", deployment("gardener-resource-manager")},
	} {
		g.Expect(fault.setHealthy(false)).To(Succeed())
		began, namesIt := g.turns(shoot, "False"), HaveField("Causes", ConsistOf(HaveField("Name", fault.name)))
		g.Eventually(g.incidents(shoot)).Should(ContainElement(namesIt))
		g.Expect(fault.setHealthy(true)).To(Succeed())
		ended := g.turns(shoot, "True")
		g.Eventually(g.incidents(shoot)).Should(HaveEach(HaveField("Recovered", true)))
		want = append(want, HaveField("Incident", And(namesIt, HaveField("Relapses", BeZero()),
			HaveField("Start.Time", BeTemporally("==", began.Time)), HaveField("End.Time", BeTemporally("==", ended.Time)))))
	}
	g.Expect(decoded[timeline](g, "history", "unlucky")()).To(HaveField("Entries", HaveExactElements(want)))
	stored := must(g.history(shoot)())(g)
	c, _ := lo.Find(stored.Status.Conditions, func(c v1alpha1.ConditionHistory) bool { return c.Type == controlPlane })
	g.Expect(lo.SumBy(c.Days, func(day v1alpha1.DaySums) int64 { return day.Incidents })).To(BeEquivalentTo(5))
	g.staysQuiet()
}

func TestOneFaultInSeveralConditionsIsOneOutage(t *testing.T) {
	g := begin(t, atOnce)
	shoot := g.addHealthyShoot("hit")
	entries := decoded[timeline](g, "history", "hit")
	lists := func(cause OmegaMatcher) OmegaMatcher {
		return HaveField("Entries", ConsistOf(HaveField("Incident.Causes", ContainElement(cause))))
	}

	t.Log("the symptom shows first, and its cause only after a restart of the operator")
	shoot.Proxy.Refuse()
	g.Eventually(entries).Should(lists(HaveField("Reason", "HealthzRequestFailed")))
	g.operator.Kill()
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, "kube-apiserver", false)).To(Succeed())
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, workload, false)).To(Succeed())
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	g.Eventually(g.incidents(shoot)).Should(ConsistOf(HaveField("Causes", ConsistOf(HaveField("Name", "kube-apiserver")))))

	t.Log("a client of the API server recovers last")
	g.Expect(shoot.Proxy.Pass()).To(Succeed())
	g.Eventually(func() (*v1alpha1.ShootHealth, error) { return shoot.Health(g.ctx) }).Should(HaveField("Status.Conditions", ContainElement(And(
		HaveField("Type", gardencorev1beta1.ShootAPIServerAvailable), HaveField("Status", gardencorev1beta1.ConditionTrue)))))
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, "kube-apiserver", true)).To(Succeed())
	g.Eventually(entries).Should(lists(HaveField("Name", workload)))
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, workload, true)).To(Succeed())

	theOutage := ConsistOf(And(
		HaveField("Conditions", ContainElements(gardencorev1beta1.ShootAPIServerAvailable, controlPlane)), HaveField("Incident.Recovered", true)))
	g.Eventually(entries).Should(HaveField("Entries", theOutage))
	causes := must(entries())(g).Entries[0].Incident.Causes
	g.Expect(causes[0].Name).To(Equal("kube-apiserver"))
	g.Expect(causes[1].Reason).To(Equal("HealthzRequestFailed"))
	g.Expect(causes[1].End.Time).To(BeTemporally("<=", causes[0].End.Time))

	type description struct{ Outages []history.Entry }
	g.Expect(decoded[description](g, "describe", "hit")()).To(HaveField("Outages", theOutage))
	asOwner := []string{"describe", "demo/hit", "--kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", shoot.API.Kubeconfig}
	g.Eventually(decoded[description](g, asOwner...)).Should(HaveField("Outages", theOutage))
}
