// Package care_test runs the operator's care loop against real API servers. One operator serves a whole seed with one
// configuration, so the top-level tests take turns, and the shoots within one run in parallel.
package care_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	apiServer    = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	everyNode    = gardencorev1beta1.ShootEveryNodeReady
)

var (
	land *landscape.Landscape
	// web and db outlive the tests, which leave them healthy.
	web, db *landscape.Shoot
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		if web, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "web"}); err == nil {
			db, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "db"})
		}
		return err
	})
}

func newGomega(t *testing.T) *WithT {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	return g
}

// operate runs an operator for the test, which must also end cleanly, and waits until both shoots are healthy.
func operate(t *testing.T, config string) *landscape.Operator {
	return operateWith(t, landscape.OperatorOptions{Config: config})
}

func operateWith(t *testing.T, options landscape.OperatorOptions) *landscape.Operator {
	g := newGomega(t)
	operator, err := land.StartOperator(t.Context(), options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(operator.Tail())
		}
		g.Expect(operator.Stop(context.Background())).To(Succeed())
	})
	g.Eventually(evaluations(t, operator)).Should(BeNumerically(">=", 2))
	g.Eventually(inHealth(t, web)).Should(beHealthy())
	g.Eventually(inHealth(t, db)).Should(beHealthy())
	return operator
}

// verdict is a list of conditions that prints well.
type verdict []gardencorev1beta1.Condition

func (v verdict) of(conditionType gardencorev1beta1.ConditionType) gardencorev1beta1.Condition {
	if condition := v1beta1helper.GetCondition(v, conditionType); condition != nil {
		return *condition
	}
	return gardencorev1beta1.Condition{}
}

func inHealth(t *testing.T, shoot *landscape.Shoot) func() (verdict, error) {
	return func() (verdict, error) {
		health, err := shoot.Health(t.Context())
		return health.Status.Conditions, err
	}
}

func onShoot(t *testing.T, shoot *landscape.Shoot) func() (verdict, error) {
	return func() (verdict, error) {
		current, err := shoot.Get(t.Context())
		return current.Status.Conditions, err
	}
}

func onExtension(t *testing.T, shoot *landscape.Shoot) func() (verdict, error) {
	return func() (verdict, error) {
		extension, err := shoot.Extension(t.Context())
		return extension.Status.Conditions, err
	}
}

func must[T any](t *testing.T, read func() (T, error)) T {
	t.Helper()
	value, err := read()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return value
}

// say matches conditions of which that type has the status and reason, given as "Status Reason".
func say(conditionType gardencorev1beta1.ConditionType, want string) OmegaMatcher {
	return WithTransform(func(v verdict) string { return fmt.Sprint(v.of(conditionType).Status, " ", v.of(conditionType).Reason) }, Equal(want))
}

func mention(conditionType gardencorev1beta1.ConditionType, text string) OmegaMatcher {
	return WithTransform(func(v verdict) string { return v.of(conditionType).Message }, ContainSubstring(text))
}

func beHealthy() OmegaMatcher {
	return And(say(everyNode, "True EveryNodeReady"), say(apiServer, "True HealthzRequestSucceeded"), HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue)))
}

func scrape(t *testing.T, operator *landscape.Operator, name string) []*dto.Metric {
	t.Helper()
	families, err := operator.Metrics(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return families[name].GetMetric()
}

func counter(t *testing.T, operator *landscape.Operator, name string) (sum float64) {
	for _, metric := range scrape(t, operator, name) {
		sum += metric.GetCounter().GetValue()
	}
	return sum
}

func evaluations(t *testing.T, operator *landscape.Operator) func() uint64 {
	return func() uint64 {
		return scrape(t, operator, "shootcare_evaluation_duration_seconds")[0].GetHistogram().GetSampleCount()
	}
}
