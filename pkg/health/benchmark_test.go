package health_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerchecker "github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
)

// BenchmarkEvaluate shows the growth with the number of nodes. The dead ones pass every guard up to the limits.
func BenchmarkEvaluate(b *testing.B) {
	for _, deadPercent := range []int{0, 30} {
		for _, nodes := range []int{501, 5001} {
			b.Run(fmt.Sprintf("dead=%d%%/nodes=%d", deadPercent, nodes), func(b *testing.B) {
				shoot := fixture.HealthyShootOf(nodes / 3).WithPolicy("maxConcurrent: 100%, maxPerHour: 10000")
				for i := 1; i <= nodes/3*deadPercent/100; i++ {
					shoot.WithDeadNode(fmt.Sprint("a", i), 6*time.Minute).WithDeadNode(fmt.Sprint("b", i), 6*time.Minute).WithStuckNode(fmt.Sprint("gpu", i), 6*time.Minute)
				}
				s, settings := shoot.Read(b)
				b.ReportAllocs()
				for b.Loop() {
					health.Evaluate(s, settings, testingclock.NewFakeClock(fixture.Now))
				}
			})
		}
	}
}

// BenchmarkNodeChecks sets Gardener's CheckNodes, which is readiness and versions only, beside all of our checks.
func BenchmarkNodeChecks(b *testing.B) {
	shoot, clock := fixture.HealthyShootOf(334), testingclock.NewFakeClock(fixture.Now)
	b.Run("gardener", func(b *testing.B) {
		nodes, upstream := all[corev1.Node](shoot.Inside), gardenerchecker.NewHealthChecker(logr.Discard(), nil, clock)
		for b.Loop() {
			general, _ := upstream.CheckNodes(gardencorev1beta1.Condition{}, nodes[:668], "general", semver.MustParse("1.33.4"), nil)
			if gpu, _ := upstream.CheckNodes(gardencorev1beta1.Condition{}, nodes[668:], "gpu", semver.MustParse("1.32.9"), nil); general != nil || gpu != nil {
				b.Fatal("the check stopped early")
			}
		}
	})
	b.Run("ours", func(b *testing.B) {
		s, settings := shoot.Read(b)
		for b.Loop() {
			for _, verdict := range checker.New(s, settings, deadline.New(fixture.Now)).Check() {
				if verdict.Pending || len(verdict.Findings) > 0 {
					b.Fatal("a check could not run: ", verdict)
				}
			}
		}
	})
}
