package risk_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

var healthy = fixture.HealthyShoot

// evaluate judges the shoot so long after it was read, through the trimming of the operator's caches and with its evidence.
func evaluate(t testing.TB, shoot *fixture.Shoot, later time.Duration) health.Result {
	s, settings := shoot.ReadThrough(t, func(cluster fixture.Cluster) (trimmed fixture.Cluster) {
		for _, object := range cluster {
			trimmed = append(trimmed, object.DeepCopyObject().(client.Object))
			seed.Trim(trimmed[len(trimmed)-1])
		}
		return trimmed
	})
	clock := testingclock.NewFakePassiveClock(fixture.Now.Add(later))
	// A StatefulSet's rollout has a time only once its Pods have been read.
	for range 2 {
		evidence.ReadOnce(context.Background(), s, health.Evaluate(s, settings, clock).Suspects, shoot.Seed, shoot.Inside, fixture.Now)
	}
	return health.Evaluate(s, settings, clock)
}

func statusOf(t testing.TB, shoot *fixture.Shoot) v1alpha1.ShootHealthStatus {
	return evaluate(t, shoot, 0).Status
}

// after gives the shoot the status of an earlier one.
func after(t testing.TB, earlier, shoot *fixture.Shoot) *fixture.Shoot {
	return shoot.WithHealth(statusOf(t, earlier))
}

func names(risks []v1alpha1.Risk) []string {
	return lo.Map(risks, func(r v1alpha1.Risk, _ int) string { return r.Reason + " " + r.Name })
}

// cases say which risk each shoot has, as "Reason name", and what its message holds.
type cases map[string]struct {
	shoot      *fixture.Shoot
	want, says string
}

func (all cases) run(t *testing.T) {
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			g, status := NewWithT(t), statusOf(t, c.shoot)
			g.Expect(status.UncheckedRisks).To(BeEmpty())
			g.Expect(names(status.Risks)).To(Equal(lo.Compact([]string{c.want})))
			for _, risk := range status.Risks {
				g.Expect(risk.Message).To(ContainSubstring(c.says))
				g.Expect(risk.Next).To(HavePrefix("kubectl "))
				g.Expect(risk.Since.Time).To(BeTemporally("~", fixture.Now.Add(-12*time.Hour), 12*time.Hour))
			}
		})
	}
}
