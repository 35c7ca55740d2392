package comparison_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// threshold is both ours and gardenlet's, as it is by default.
const threshold = 4 * time.Second

// The target is the default one.
var operatorConfig = fmt.Sprintf(`
syncPeriod: 2s
conditions:
  thresholds: {APIServerAvailable: %[1]s, ControlPlaneHealthy: %[1]s, ObservabilityComponentsHealthy: %[1]s,
               SystemComponentsHealthy: %[1]s, EveryNodeReady: %[1]s, CustomChecksHealthy: 0s}
`, threshold)

// pair is two shoots that are alike, except that only one has the extension.
type pair struct {
	*WithT
	t   *testing.T
	ctx context.Context

	land          *landscape.Landscape
	operator      *landscape.Operator
	with, without *landscape.Shoot
}

func newPair(t *testing.T) *pair {
	p := pair{}.in(t)
	var err error
	p.land, err = landscape.Start(p.ctx, landscape.Options{})
	p.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { p.Expect(p.land.Stop()).To(Succeed()) })
	p.with, err = p.land.AddShoot(p.ctx, landscape.ShootOptions{Name: "with"})
	p.Expect(err).NotTo(HaveOccurred())
	p.without, err = p.land.AddShoot(p.ctx, landscape.ShootOptions{Name: "without", ShareWith: p.with, NoExtension: true, Customize: func(obj client.Object) {
		if shoot, ok := obj.(*gardencorev1beta1.Shoot); ok {
			shoot.Spec.Extensions = nil
		}
	}})
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(p.land.StartControllerManager(p.ctx)).To(Succeed())
	p.Expect(p.land.StartWorkerHealthCheck(2 * time.Second)).To(Succeed())
	p.operator, err = p.land.StartOperator(p.ctx, landscape.OperatorOptions{Config: operatorConfig})
	p.Expect(err).NotTo(HaveOccurred())
	return p
}

func (p pair) in(t *testing.T) *pair {
	p.WithT, p.t, p.ctx = NewWithT(t), t, context.WithoutCancel(t.Context())
	p.SetDefaultEventuallyTimeout(2 * time.Minute)
	p.EnforceDefaultTimeoutsWhenUsingContexts()
	p.SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	return &p
}

// sync has gardenlet look at both Shoots, and returns them. It looks at the one with the extension before and after the
// other, so that the moment of its look never makes that one the later of the two.
func (p *pair) sync(g Gomega) (with, without *gardencorev1beta1.Shoot) {
	for _, shoot := range []*landscape.Shoot{p.with, p.without, p.with} {
		g.Expect(shoot.SyncGardenlet(p.ctx, gardenlet.ShortThresholds(threshold))).To(Succeed())
	}
	return p.get(g, p.with), p.get(g, p.without)
}

func (p *pair) get(g Gomega, shoot *landscape.Shoot) *gardencorev1beta1.Shoot {
	current, err := shoot.Get(p.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	return current
}

// ours returns the operator's own verdict on one condition.
func (p *pair) ours(g Gomega, kind gardencorev1beta1.ConditionType) gardencorev1beta1.ConditionStatus {
	health, err := p.with.Health(p.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	condition := helper.GetCondition(health.Status.Conditions, kind)
	g.Expect(condition).NotTo(BeNil(), "%s in the ShootHealth", kind)
	return condition.Status
}

func (p *pair) evaluations() uint64 {
	families, err := p.operator.Metrics(p.ctx)
	p.Expect(err).NotTo(HaveOccurred())
	return families["shootcare_evaluation_duration_seconds"].GetMetric()[0].GetHistogram().GetSampleCount()
}

func (p *pair) awaitHealthy() {
	p.t.Helper()
	p.Eventually(func(g Gomega) {
		with, without := p.sync(g)
		for _, shoot := range []*gardencorev1beta1.Shoot{with, without} {
			for _, c := range shoot.Status.Conditions {
				g.Expect(c.Status).To(Equal(gardencorev1beta1.ConditionTrue), "Shoot %q has %s", shoot.Name, describe(&c))
			}
			g.Expect(shoot.Labels).To(HaveKeyWithValue(v1beta1constants.ShootStatus, "healthy"))
		}
		for _, c := range without.Status.Conditions {
			g.Expect(p.ours(g, c.Type)).To(Equal(gardencorev1beta1.ConditionTrue), "%s in the ShootHealth", c.Type)
		}
	}).Should(Succeed())
}

// record follows every version of the Shoot with the extension, until the function that it returns is called.
func (p *pair) record() (stop func() []*gardencorev1beta1.Shoot) {
	watcher, err := p.land.Garden.Client.Watch(p.t.Context(), &gardencorev1beta1.ShootList{},
		client.InNamespace(landscape.ProjectNamespace), client.MatchingFields{"metadata.name": p.with.Name})
	p.Expect(err).NotTo(HaveOccurred())
	versions := make(chan *gardencorev1beta1.Shoot, 1000)
	go func() {
		defer close(versions)
		for event := range watcher.ResultChan() {
			if shoot, ok := event.Object.(*gardencorev1beta1.Shoot); ok {
				versions <- shoot
			}
		}
	}()
	return func() (all []*gardencorev1beta1.Shoot) {
		watcher.Stop()
		for shoot := range versions {
			all = append(all, shoot)
		}
		return all
	}
}

func describe(c *gardencorev1beta1.Condition) string {
	return fmt.Sprintf("%s=%s (%s) %v: %s", c.Type, c.Status, c.Reason, c.Codes, c.Message)
}
