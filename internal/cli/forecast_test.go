package cli

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestAnOperatorsForecastHasTheHoldsThatTheRequestWouldMeet(t *testing.T) {
	const restart, replace = v1alpha1.StepRestartServices, v1alpha1.StepReplaceMachine
	heldBy := func(reason string) OmegaMatcher { return HaveField("Holds", ConsistOf(HaveField("Reason", reason))) }
	free := And(HaveField("Holds", BeEmpty()), HaveField("Instead", ""), HaveField("Unknown", ""))
	for name, c := range map[string]struct {
		shoot *fixture.Shoot
		step  v1alpha1.StepKind
		want  OmegaMatcher
	}{
		"the first step is the default": {fixture.HealthyShoot(), "", And(free, HaveField("Step", restart), HaveField("Later", ConsistOf(replace)))},
		"a mass failure is no hold": {
			fixture.HealthyShoot().WithDeadNode("a1", time.Hour).WithDeadNode("a2", time.Hour).WithDeadNode("b1", time.Hour).WithDeadNode("b2", time.Hour), replace, free,
		},
		"a preserved node":        {fixture.HealthyShoot().WithPreserved("a1"), replace, heldBy("Preserved")},
		"a restart with no agent": {fixture.HealthyShoot().WithDeadNode("a1", time.Minute), restart, heldBy("NodeAgentUnavailable")},
		"MCM is down":             {fixture.HealthyShoot().WithUnavailable("machine-controller-manager"), replace, heldBy("ControlPlaneUnhealthy")},
		"another node's repair":   {fixture.HealthyShoot().WithStuckNode("a2", time.Hour), replace, heldBy("MaxConcurrent")},
		"its own open repair":     {fixture.HealthyShoot().WithStuckNode("a1", time.Hour), replace, And(free, HaveField("Ends", HavePrefix("a1-")))},
	} {
		t.Run(name, func(t *testing.T) {
			request, err := siteOf(t, c.shoot).forecast("a1", c.step)
			NewWithT(t).Expect(request, err).To(c.want)
		})
	}
}

func TestAnOwnersForecastHasOnlyWhatTheirReportHas(t *testing.T) {
	dead := func() *fixture.Shoot { return fixture.HealthyShoot().WithDeadNode("a1", time.Hour) }
	for name, c := range map[string]struct {
		shoot *fixture.Shoot
		holds []string
		ends  OmegaMatcher
	}{
		"a healthy node":            {fixture.HealthyShoot(), nil, BeEmpty()},
		"a hold that is not listed": {fixture.HealthyShoot().WithStuckNode("a2", time.Hour), nil, BeEmpty()},
		"the shoot's hold, once":    {dead().WithUnavailable("machine-controller-manager"), []string{"ControlPlaneUnhealthy"}, BeEmpty()},
		"the node's hold":           {dead().WithPreserved("a1"), []string{"Preserved"}, BeEmpty()},
		"a hold that requests ignore": {
			dead().WithDeadNode("a2", time.Hour).WithDeadNode("b1", time.Hour).WithDeadNode("b2", time.Hour), nil, BeEmpty(),
		},
		"the node's own open repair": {fixture.HealthyShoot().WithStuckNode("a1", time.Hour), nil, HavePrefix("a1-")},
	} {
		t.Run(name, func(t *testing.T) {
			g, site := NewWithT(t), siteOf(t, c.shoot)
			owners := ownersSnapshot(site.Shoot, &report.Report{Remediation: site.Previous().Remediation, Repairs: lo.FromSlicePtr(site.Repairs.Value)})
			owners.Inside, site.Snapshot, site.byOwner = site.Inside, owners, true
			request, err := site.forecast("a1", v1alpha1.StepReplaceMachine)
			g.Expect(err).NotTo(HaveOccurred())
			var holds []string
			for _, hold := range request.Holds {
				holds = append(holds, hold.Reason)
			}
			g.Expect(holds).To(Equal(c.holds))
			g.Expect(request.Ends).To(c.ends)
			g.Expect(request.Unknown).To(ContainSubstring("may meet others, or none"))
		})
	}
}

// siteOf returns what an operator sees after the controller's first decision.
func siteOf(t *testing.T, shoot *fixture.Shoot) *repairSite {
	s, settings := shoot.Read(t)
	plan := remediation.Decide(s, settings, deadline.New(fixture.Now))
	for _, action := range plan.Actions {
		s.Repairs.Value = append(s.Repairs.Value, action.Repair)
	}
	s.Health = &v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Remediation: plan.Status}}
	return &repairSite{Snapshot: s, settings: settings, now: fixture.Now}
}
