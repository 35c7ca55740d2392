package ownerreport

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestTheReportKeepsItsRepairsWhileTheyCannotBeRead(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	operator, err := config.DecodeOperator(nil)
	g.Expect(err).NotTo(HaveOccurred())
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: report.Namespace, Name: report.Name}}
	// One fake cluster stands for both the seed and the shoot.
	cluster := fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(configMap).Build()
	r := &reconciler{Scope: &scope.Scope{
		Seed: cluster, Garden: &garden.Garden{}, Config: operator, Clock: testingclock.NewFakePassiveClock(fixture.Now),
	}}
	r.histories = history.New(r.Scope, "extension")
	g.Expect(r.histories.Import(ctx, fixture.Namespace, v1alpha1.ShootHistoryStatus{})).To(Succeed())

	s, last := shootWith(v1alpha1.NodeRemediationStatus{}), &delivered{}
	g.Expect(r.writeReport(ctx, cluster, s, last)).To(Succeed())
	s.Repairs.Value, s.Repairs.Err = nil, errors.New("their watch is silent")
	s.Health.Status.ConfigPending = true
	g.Expect(r.writeReport(ctx, cluster, s, last)).To(Succeed())

	g.Expect(cluster.Get(ctx, client.ObjectKeyFromObject(configMap), configMap)).To(Succeed())
	g.Expect(report.Read(configMap)).To(And(HaveField("Repairs", HaveLen(1)), HaveField("Notice", report.ConfigPending)))
}
