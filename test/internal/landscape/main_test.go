package landscape_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

var land *landscape.Landscape

func TestMain(m *testing.M) {
	var stopGardenlet func() error
	landscape.RunSuite(m, func(_ context.Context, l *landscape.Landscape) error {
		land = l
		stopGardenlet = land.StartGardenlet(gardenlet.Options{Period: time.Second, Thresholds: gardenlet.Thresholds{}})
		return nil
	}, func() error { return stopGardenlet() })
}

func newGomega(t *testing.T) *WithT {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return g
}

func addShoot(t *testing.T, options landscape.ShootOptions) *landscape.Shoot {
	shoot, err := land.AddShoot(t.Context(), options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(shoot.Stop)
	return shoot
}

// verdict polls what gardenlet has put on the Shoot, as "Type=Status Reason".
func verdict(t *testing.T, shoot *landscape.Shoot) func() ([]string, error) {
	return func() (lines []string, err error) {
		current, err := shoot.Get(t.Context())
		for _, c := range current.Status.Conditions {
			lines = append(lines, fmt.Sprintf("%s=%s %s", c.Type, c.Status, c.Reason))
		}
		return lines, err
	}
}

func allTrue(count int) OmegaMatcher {
	return And(HaveLen(count), HaveEach(ContainSubstring("=True ")))
}
