package history_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const controlPlane = gardencorev1beta1.ShootControlPlaneHealthy

// turns waits for the control plane's status, and returns since when it has had it.
func (g *test) turns(shoot *landscape.Shoot, status gardencorev1beta1.ConditionStatus) (since metav1.Time) {
	g.Eventually(func(g2 Gomega) {
		condition := v1beta1helper.GetCondition(must(shoot.Health(g.ctx))(g2).Status.Conditions, controlPlane)
		g2.Expect(condition).To(HaveField("Status", status))
		since = condition.LastTransitionTime
	}).WithOffset(1).Should(Succeed())
	return since
}

func (g *test) incidents(shoot *landscape.Shoot) func() ([]v1alpha1.Incident, error) {
	return func() ([]v1alpha1.Incident, error) {
		stored, err := g.history(shoot)()
		return slices.DeleteFunc(stored.Status.Incidents, func(i v1alpha1.Incident) bool { return i.Condition != controlPlane }), err
	}
}

// staysQuiet waits for several evaluations in a row without any write, our Leases aside.
func (g *test) staysQuiet() {
	counts := func() (writes float64, evaluations uint64) {
		families := must(g.operator.Metrics(g.ctx))(g)
		for _, series := range families["shootcare_writes_total"].GetMetric() {
			writes += series.GetCounter().GetValue()
		}
		return writes, families["shootcare_evaluation_duration_seconds"].GetMetric()[0].GetHistogram().GetSampleCount()
	}
	g.Eventually(func() float64 {
		before, evaluations := counts()
		g.Expect(before).NotTo(BeZero())
		g.Eventually(func() uint64 { _, now := counts(); return now }).Should(BeNumerically(">", evaluations+4))
		after, _ := counts()
		return after - before
	}).WithOffset(1).Should(BeZero())
}

func TestAnOutageIsOneIncidentAcrossARestartAndAMigration(t *testing.T) {
	g := begin(t, "syncPeriod: 1s\nconditions: {thresholds: {ControlPlaneHealthy: 4s}}\nremediation: {mode: DryRun}")
	g.prints(`demo/web +Healthy`, "status")

	t.Log("an outage outlasts the operator")
	g.Expect(web.SetBackupHealthy(g.ctx, false)).To(Succeed())
	began := g.turns(web, "Progressing")
	g.Eventually(g.incidents(web)).Should(HaveLen(1))
	g.operator.Kill()
	killed := time.Now()
	g.prints(`unobserved +the extension did not run`, "history", "--since", killed.UTC().Format(time.RFC3339))
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	absent := time.Since(killed)
	g.Expect(web.SetBackupHealthy(g.ctx, true)).To(Succeed())
	ended := g.turns(web, "True")
	g.Eventually(g.incidents(web)).Should(HaveExactElements(And(
		HaveField("Start", began), HaveField("End", &ended), HaveField("Recovered", true), HaveField("Causes", ConsistOf(HaveField("Reason", "EtcdUnhealthy"))))))

	var report struct {
		Items []struct {
			Condition                                     gardencorev1beta1.ConditionType
			Incidents, DownSeconds, MeanSecondsToRecovery float64
		}
	}
	g.Expect(json.Unmarshal([]byte(must(g.shootcare("availability", "web", "-o", "json")())(g)), &report)).To(Succeed())
	length := ended.Sub(began.Time).Seconds()
	g.Expect(report.Items).To(ContainElement(And(HaveField("Condition", controlPlane), HaveField("Incidents", 1.0), HaveField("MeanSecondsToRecovery", length),
		HaveField("DownSeconds", And(BeNumerically(">", 0), BeNumerically("<=", length-absent.Seconds()/2))))))
	const told = `(?s)Outages.*ControlPlaneHealthy  recovered after .*EtcdUnhealthy`
	g.prints(told, "describe", "web")
	g.prints(told, "describe", "demo/web", "--kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", web.API.Kubeconfig)
	g.staysQuiet()

	t.Log("someone else deletes an unhealthy machine")
	g.Expect(web.Nodes.SetFault(g.ctx, "gpu-1", fleet.Wedged)).To(Succeed())
	g.Eventually(g.history(web)).Should(HaveField("Status.UnhealthyMachines", ConsistOf(HaveField("Node", "gpu-1"))))
	g.Expect(land.Seed.Client.Delete(g.ctx, must(web.MachineOf(g.ctx, "gpu-1"))(g))).To(Succeed())
	g.prints(`Repair of gpu-1  replaced by MCM`, "history", "web")

	t.Log("the failure comes back, and the shoot moves to another control-plane namespace, as it would to another seed")
	g.Expect(web.SetBackupHealthy(g.ctx, false)).To(Succeed())
	g.Eventually(g.incidents(web)).Should(HaveExactElements(HaveField("End", BeNil())))
	moved := must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: "moved", ShareWith: web, NoExtension: true}))(g)
	g.Expect(moved.SetBackupHealthy(g.ctx, false)).To(Succeed())
	g.migrate(web, moved)
	g.Eventually(g.history(moved)).Should(HaveField("Status.Conditions", ContainElement(And(HaveField("Type", controlPlane), HaveField("State", v1alpha1.TimeDown)))))
	g.Expect(g.incidents(moved)()).To(HaveExactElements(And(HaveField("Start", began), HaveField("End", BeNil()), HaveField("Relapses", int32(1)))))
	g.Expect(g.history(moved)()).To(HaveField("Status.Repairs", ConsistOf(HaveField("Node", "gpu-1"))))

	t.Log("the owner switches the extension off")
	g.Expect(moved.DeleteExtension(g.ctx)).To(Succeed())
	g.prints(`ControlPlaneHealthy  no longer checked after`, "history", "moved")
	g.Expect(g.history(moved)()).To(And(HaveField("Finalizers", BeEmpty()), HaveField("Status.Conditions", HaveEach(HaveField("State", v1alpha1.TimeUnobserved)))))
	g.Eventually(func() error { _, err := moved.Health(g.ctx); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// migrate does what gardenlet does in the two seeds.
func (g *test) migrate(from, to *landscape.Shoot) {
	g.Expect(from.RequestOperation(g.ctx, v1beta1constants.GardenerOperationMigrate)).To(Succeed())
	g.Eventually(from.Extension).WithContext(g.ctx).Should(HaveField("Status.LastOperation", And(
		HaveField("Type", gardencorev1beta1.LastOperationTypeMigrate), HaveField("State", gardencorev1beta1.LastOperationStateSucceeded))))
	left := must(from.Extension(g.ctx))(g)
	arrived := &extensionsv1alpha1.Extension{ObjectMeta: metav1.ObjectMeta{Namespace: to.Namespace, Name: left.Name}, Spec: left.Spec}
	metav1.SetMetaDataAnnotation(&arrived.ObjectMeta, v1beta1constants.GardenerOperation, v1beta1constants.GardenerOperationWaitForState)
	arrived.Status.State = left.Status.State
	g.Expect(land.Seed.CreateWithStatus(g.ctx, arrived)).To(Succeed())
	g.Expect(to.RequestOperation(g.ctx, v1beta1constants.GardenerOperationRestore)).To(Succeed())
}
