package cli

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestOperatorAndOwnerGetTheSameForecast(t *testing.T) {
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
			g := NewWithT(t)
			s, settings := c.shoot.Read(t)
			plan := remediation.Decide(s, settings, deadline.New(fixture.Now))
			for _, action := range plan.Actions {
				s.Repairs.Value = append(s.Repairs.Value, action.Repair)
			}
			s.Health = &v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Remediation: plan.Status}}
			owners := ownersSnapshot(s.Shoot, &report.Report{Remediation: plan.Status, Repairs: values(s.Repairs.Value)})
			owners.Inside = s.Inside
			assumeHealthySeed(owners)

			for who, site := range map[string]*repairSite{"operator": {Snapshot: s}, "owner": {Snapshot: owners}} {
				site.settings, site.now = settings, fixture.Now
				request, err := site.forecast("a1", c.step)
				g.Expect(err).NotTo(HaveOccurred(), who)
				g.Expect(request).To(c.want, who)
			}
		})
	}
}
