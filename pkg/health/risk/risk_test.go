package risk_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// atRisk gives the shoot one risk of each kind that changes no workload.
func atRisk(s *fixture.Shoot) *fixture.Shoot {
	s.Metrics = filled(90).Metrics + `apiserver_requested_deprecated_apis{resource="flows",version="v1beta3",removed_release="1.34"} 1`
	return s.InShoot(fixture.Budget("api", 2, 2, 2), fixture.WebhookConfiguration("policy", "a")).WithShoot(func(shoot *gardencorev1beta1.Shoot) {
		shoot.Status.Constraints = []gardencorev1beta1.Condition{fixture.Condition("ManagedResourcesHonored", "False", "Ignored", time.Hour)}
	})
}

func TestTheMostUrgentComeFirstAndManyHideNoOther(t *testing.T) {
	g, shoot := NewWithT(t), atRisk(attempt("Error", time.Hour, badKey))
	g.Expect(names(statusOf(t, shoot).Risks)).To(Equal([]string{
		"EtcdNearlyFull etcd-main", "WebhookUnavailable policy", "OperationFailing web", "Ignored web", "DrainWillBlock api", "RemovedAPIInUse flows",
	}))
	for i := range 30 {
		shoot.InShoot(fixture.WebhookConfiguration(fmt.Sprint("more-", i), "a"))
	}
	status := statusOf(t, shoot)
	g.Expect(names(status.Risks)).To(And(HaveLen(20), ContainElements("OperationFailing web", "RemovedAPIInUse flows")))
	g.Expect(status.OmittedRisks).To(BeEquivalentTo(16))
}

func TestWhatCannotBeReadIsNotCheckedAndStaysAsItWas(t *testing.T) {
	for part, c := range map[string]struct {
		err       func(*snapshot.Snapshot) *error
		unchecked []string
	}{
		"budgets":     {func(s *snapshot.Snapshot) *error { return &s.Inside.Budgets.Err }, []string{"DrainWillBlock"}},
		"webhooks":    {func(s *snapshot.Snapshot) *error { return &s.Inside.Webhooks.Err }, []string{"WebhookUnavailable"}},
		"metrics":     {func(s *snapshot.Snapshot) *error { return &s.Inside.Metrics.Err }, []string{"EtcdNearlyFull", "RemovedAPIInUse"}},
		"Etcds":       {func(s *snapshot.Snapshot) *error { return &s.Etcds.Err }, []string{"EtcdNearlyFull", "RedundancyLost"}},
		"Deployments": {func(s *snapshot.Snapshot) *error { return &s.Deployments.Err }, []string{"RedundancyLost", "RolloutFailing"}},
		"the garden":  {func(s *snapshot.Snapshot) *error { return &s.Garden.Err }, []string{"OperationFailing", "Constraints"}},
	} {
		t.Run(part, func(t *testing.T) {
			g := NewWithT(t)
			risky := func() *fixture.Shoot { return atRisk(attempt("Error", time.Hour, badKey)) }
			without := func(err error, before v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
				return statusOf(t, risky().WithHealth(before).WithSnapshot(func(s *snapshot.Snapshot) { *c.err(s) = err }))
			}
			known := statusOf(t, risky())
			unread := without(errors.New("forbidden"), known)
			g.Expect(unread.Risks).To(Equal(known.Risks))
			g.Expect(lo.Map(unread.UncheckedRisks, func(u v1alpha1.UncheckedRisk, _ int) string { return u.Reason })).To(Equal(c.unchecked))
			g.Expect(unread.UncheckedRisks).To(HaveEach(HaveField("Message", HaveSuffix(": forbidden."))))
			for _, before := range []v1alpha1.ShootHealthStatus{known, unread} {
				g.Expect(without(snapshot.ErrPending, before)).To(
					And(HaveField("Risks", before.Risks), HaveField("UncheckedRisks", before.UncheckedRisks)), "a restart changes nothing")
			}
		})
	}
}

func TestMetricsWithoutTheSizeCheckNoEtcd(t *testing.T) {
	for _, metrics := range []string{"up 1", `apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} NaN`, `apiserver_storage_size_bytes{`} {
		shoot := healthy()
		shoot.Metrics = metrics
		NewWithT(t).Expect(statusOf(t, shoot).UncheckedRisks).To(ContainElement(HaveField("Reason", "EtcdNearlyFull")), metrics)
	}
}

func TestRisksChangeNothingElseAndThenStayAsTheyAre(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		g, seed := NewWithT(r), rapid.Uint64().Draw(r, "seed")
		plain, risky := statusOf(t, fixture.RandomShoot(seed)), statusOf(t, atRisk(fixture.RandomShoot(seed)))
		again := statusOf(t, atRisk(fixture.RandomShoot(seed)).WithHealth(risky))
		g.Expect(again.Risks).To(Equal(risky.Risks))
		plain.Risks, risky.Risks = nil, nil
		g.Expect(risky).To(Equal(plain))
	})
}
