package cause_test

import (
	"strings"
	"testing"

	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

var (
	healthy     = fixture.HealthyShoot
	crashing    = fixture.Crashing("Error", 1)
	outOfMemory = fixture.Crashing("OOMKilled", 137)
)

// judge evaluates the shoot as the care controller does: once to learn which evidence to read, and once with it.
func judge(t *testing.T, shoot *fixture.Shoot) v1alpha1.ShootHealthStatus {
	t.Helper()
	read, settings := shoot.Read(t)
	clock := testingclock.NewFakeClock(fixture.Now)
	evidence.ReadOnce(t.Context(), read, health.Evaluate(read, settings, clock).Suspects, shoot.Seed, shoot.Inside, fixture.Now)
	return health.Evaluate(read, settings, clock).Status
}

// causesOf returns each cause as "Reason name".
func causesOf(status v1alpha1.ShootHealthStatus) []string {
	var names []string
	for _, c := range status.Causes {
		names = append(names, strings.TrimSpace(c.Reason+" "+c.Name))
	}
	return names
}
