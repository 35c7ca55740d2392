package config_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func selecting(key string) string {
	return policies("{" + matching("{key: "+key+", operator: Exists}") + "}")
}

func TestAnOwnersKeyThatNearlyNamesALabelOfTheNodesIsRefused(t *testing.T) {
	for key, meant := range map[string]string{
		"worker.gardner.cloud/pool":  "worker.gardener.cloud/pool",
		"topology.kubernetes.io/zon": "topology.kubernetes.io/zone",
		"example.com/databse":        "example.com/database",
		"teir":                       "tier",
		"pool":                       "worker.gardener.cloud/pool",
		"worker.gardener.io/pool":    "worker.gardener.cloud/pool",
		"gardener.cloud/pool":        "worker.gardener.cloud/pool",
		"topology.k8s.io/zone":       "topology.kubernetes.io/zone",
		"database":                   "example.com/database",
		// A node has each of these, or the key is far from any.
		"example.com/database": "", "example.com/databases": "", "tier": "", "node-role.kubernetes.io/worker": "",
		"role": "", "example.com/pool": "", "topology.gke.io/zone": "",
	} {
		t.Run(key, func(t *testing.T) {
			g := NewWithT(t)
			s, settings := fixture.HealthyShoot().WithCareConfig(selecting(key)).
				WithNodeLabel("a1", "example.com/database", "").WithNodeLabel("b1", "example.com/databases", "").
				WithShoot(func(s *gardencorev1beta1.Shoot) { s.Spec.Provider.Workers[0].Labels = map[string]string{"tier": "ml"} }).Read(t)
			if checked := settings.CheckedAgainstNodes(s); meant == "" {
				g.Expect(checked.Invalid).NotTo(HaveOccurred())
			} else {
				g.Expect(checked.Invalid).To(MatchError(MatchRegexp(`policies\[0\].nodeSelector.matchExpressions\[0\].key: .*did you mean "%s"`, meant)))
			}
		})
	}
}

func TestAnOperatorsKeyThatNearlyNamesALabelOfGardenersIsRefused(t *testing.T) {
	g := NewWithT(t)
	g.Expect(config.DecodeOperator([]byte(policies("{nodeSelector: {matchLabels: {worker.gardner.cloud/pool: db}}}")))).Error().
		To(MatchError(ContainSubstring(`did you mean "worker.gardener.cloud/pool"`)))
	g.Expect(config.DecodeOperator([]byte(selecting("example.com/pool")))).Error().NotTo(HaveOccurred())
}

func TestAnOperatorsKeyThatNearlyNamesALabelOfOneShootPausesIt(t *testing.T) {
	for key, pauses := range map[string]int{"example.com/statefull": 1, "example.com/stateful": 0, "stateful": 0} {
		g, never := NewWithT(t), func(time.Time) bool { return false }
		s, settings := fixture.HealthyShoot().WithOperatorConfig(selecting(key)).WithNodeLabel("a1", "example.com/stateful", "true").Read(t)
		checked := settings.CheckedAgainstNodes(s)
		g.Expect(checked.Invalid).NotTo(HaveOccurred(), "the owner would be blamed")
		g.Expect(checked.ActivePauses(never)).To(HaveLen(pauses), key)
		if pauses > 0 {
			g.Expect(checked.ActivePauses(never)[0].Reason).To(ContainSubstring(`did you mean "example.com/stateful"`))
			g.Expect(checked.PausedBy(never)).To(ConsistOf("a request of the operator"))
		}
	}
}

func TestAdmissionKnowsTheLabelsOfThePools(t *testing.T) {
	g := NewWithT(t)
	_, errs := config.ValidateShoot(t.Context(), shootWith(g, selecting("teir")))
	g.Expect(errs).To(ConsistOf(MatchError(ContainSubstring(`did you mean "tier"`))))
	_, errs = config.ValidateShoot(t.Context(), shootWith(g, selecting("tier")))
	g.Expect(errs).To(BeEmpty())
}
