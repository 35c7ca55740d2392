package history_test

import (
	"fmt"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestHowAShootsTimeCounts(t *testing.T) {
	const (
		api, nodes = gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootEveryNodeReady
		system     = gardencorev1beta1.ShootSystemComponentsHealthy
	)
	unreachable := func() *fixture.Shoot {
		return fixture.HealthyShoot().WithPrevious(fixture.Condition(api, "True", "Fine", time.Hour)).
			WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.Failure = "connection refused" })
	}
	waking := func(state gardencorev1beta1.LastOperationState, errors ...gardencorev1beta1.LastError) *fixture.Shoot {
		return fixture.HealthyShoot().WithOperation("Reconcile", state, time.Hour).
			WithShoot(func(s *gardencorev1beta1.Shoot) { s.Status.IsHibernated, s.Status.LastErrors = true, errors })
	}
	// The nodes under disk pressure come first among the findings.
	ailing := func(underPressure, dead int) *fixture.Shoot {
		s := fixture.HealthyShootOf(underPressure + dead + 1)
		for i := range underPressure {
			s.WithNodeCondition(fmt.Sprint("a", i+1), corev1.NodeDiskPressure, corev1.ConditionTrue, "KubeletHasDiskPressure", time.Hour)
		}
		for i := range dead {
			s.WithStuckNode(fmt.Sprint("b", i+1), time.Hour)
		}
		return s
	}
	draining := func(state machinev1alpha1.MachineState, description string) *fixture.Shoot {
		return fixture.HealthyShoot().WithReplicas("general-a", 1).WithCordon("a1").WithMachinePhase("a1", "Terminating").
			With(fixture.Edit("machine-a1", func(m *machinev1alpha1.Machine) {
				m.Status.LastOperation = machinev1alpha1.LastOperation{Type: "Delete", State: state, Description: description}
			}))
	}
	blocked := func(budget string) *fixture.Shoot {
		return draining("Failed", `Drain failed due to - error while evicting pod "a": pod disruption budget `+budget+` is misconfigured. Initiate node drain`)
	}
	etcdIsLate, overQuota := gardencorev1beta1.LastError{Description: "etcd"}, gardencorev1beta1.LastError{Codes: []gardencorev1beta1.ErrorCode{"ERR_INFRA_QUOTA_EXCEEDED"}}

	for name, c := range map[string]struct {
		shoot *fixture.Shoot
		of    gardencorev1beta1.ConditionType
		want  v1alpha1.TimeState
	}{
		"/healthz fails within the threshold": {unreachable(), api, "Down"},
		"/healthz fails in a reconciliation":  {unreachable().WithOperation("Reconcile", "Processing", 0), api, "Down"},
		"/healthz fails in a creation":        {unreachable().WithOperation("Create", "Processing", 0), api, "Unobserved"},
		"/healthz fails in a deletion":        {unreachable().WithOperation("Delete", "Processing", 0), api, "Unobserved"},
		"/healthz fails in a hibernation":     {unreachable().WithHibernation(), api, "Hibernated"},
		"the tunnel fails within gardenlet's threshold": {fixture.HealthyShoot().With(fixture.Edit("web", func(s *gardencorev1beta1.Shoot) {
			s.Status.Conditions = []gardencorev1beta1.Condition{fixture.Condition(system, "Progressing", "TunnelConnectionBroken", 0)}
		})), system, "Undecided"},

		"a wake-up":                            {waking("Processing"), controlPlane, "Hibernated"},
		"a wake-up that has run into an error": {waking("Error", etcdIsLate), controlPlane, "Down"},
		"a wake-up that is tried again":        {waking("Processing", etcdIsLate), controlPlane, "Down"},
		"a wake-up over the owner's quota":     {waking("Error", overQuota), controlPlane, "Owner"},
		"the rest after a failed wake-up":      {waking("Failed", etcdIsLate), api, "Unobserved"},
		"a hibernation that is tried again":    {fixture.HealthyShoot().WithHibernation().WithOperation("Reconcile", "Error", 0), controlPlane, "Hibernated"},

		"25 nodes under pressure":               {ailing(25, 0), nodes, "Owner"},
		"one under pressure and one dead":       {ailing(1, 1), nodes, "Down"},
		"one under pressure and 20 dead":        {ailing(1, 20), nodes, "Down"},
		"a dead one that is not listed":         {ailing(200, 1), nodes, "Down"},
		"a drain":                               {draining("Processing", "Initiate node drain"), nodes, "Down"},
		"a drain that fails":                    {draining("Failed", "Drain failed due to - timeout"), nodes, "Down"},
		"a drain and the owner's budget":        {blocked("shop/ledger"), nodes, "Owner"},
		"the Worker's report on that drain":     {blocked("shop/ledger").WithWorkerReport(nodes, "False"), nodes, "Owner"},
		"a drain and Gardener's budget":         {blocked("kube-system/coredns"), nodes, "Down"},
		"the owner's budget beside a dead node": {blocked("shop/ledger").WithDeadNode("b1", time.Hour), nodes, "Down"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			s, settings := c.shoot.Read(t)
			status := health.Evaluate(s, settings, testingclock.NewFakeClock(fixture.Now)).Status
			s.Health = &v1alpha1.ShootHealth{Status: status}
			g.Expect(history.Observe(s).Conditions).To(ContainElement(And(HaveField("Type", c.of), HaveField("State", c.want))))
			if c.want != v1alpha1.TimeUnobserved {
				g.Expect(summary.Of(status).OnRecord(*v1beta1helper.GetCondition(status.Conditions, c.of), false).State).To(Equal(c.want))
			}
		})
	}
}
