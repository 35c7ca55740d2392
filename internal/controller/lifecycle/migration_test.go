package lifecycle

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func historyChangedAt(at time.Time) v1alpha1.ShootHistoryStatus {
	return v1alpha1.ShootHistoryStatus{Conditions: []v1alpha1.ConditionHistory{{Type: "API", State: v1alpha1.TimeUnobserved, Since: metav1.NewTime(at)}}}
}

func TestWithoutAShootHealthTheHistoryShowsWhetherAStateIsOutdated(t *testing.T) {
	for name, c := range map[string]struct {
		recordedSince time.Duration
		pauses        []string
	}{
		"the first attempt got as far as the history": {pauses: []string{"resumed since"}},
		"this seed has recorded since":                {recordedSince: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fixture.HealthyShoot())
			stored := historyChangedAt(fixture.Now.Add(-time.Hour + c.recordedSince))
			r.Expect(r.Seed.Create(r.ctx, &v1alpha1.ShootHistory{
				ObjectMeta: metav1.ObjectMeta{Namespace: fixture.Namespace, Name: v1alpha1.ShootHealthName}, Status: stored,
			})).To(Succeed())
			r.Expect(r.restoreRecords(r.ctx, fixture.Namespace, state{
				Spec: v1alpha1.ShootHealthSpec{PauseRequests: []string{"resumed since"}}, History: historyChangedAt(fixture.Now.Add(-time.Hour)),
			})).To(Succeed())
			r.Expect(r.health().Spec.PauseRequests).To(Equal(c.pauses))
			restored := get(r, v1alpha1.ShootHealthName, &v1alpha1.ShootHistory{})
			r.Expect(history.LastChange(&restored.Status)).To(BeTemporally("==", history.LastChange(&stored)))
		})
	}
}

func TestTheStateIsWrittenOnceForEachChangeAndOnlyDuringAMigration(t *testing.T) {
	r := newRig(t, judged())
	h := &handover{Scope: r.Scope, cached: r.granter.cached, histories: r.histories}
	bindTo := func(seed string) {
		shoot := &gardencorev1beta1.Shoot{}
		r.Expect(r.Garden.Live.Get(r.ctx, client.ObjectKey{Namespace: "garden-demo", Name: "web"}, shoot)).To(Succeed())
		shoot.Status.SeedName = new("here")
		r.Expect(r.Garden.Live.Status().Update(r.ctx, shoot)).To(Succeed())
		shoot.Spec.SeedName = &seed
		r.Expect(r.Garden.Live.Update(r.ctx, shoot)).To(Succeed())
	}
	r.Expect(h.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.Expect(r.extension().Status.State).To(BeNil())

	bindTo("there")
	r.Expect(h.Reconcile(r.ctx, fixture.Namespace)).To(Equal(handoverPeriod))
	first := r.extension()
	r.Expect(first.Status.State.Raw).To(ContainSubstring("EtcdUnhealthy"))
	r.clock.Step(time.Hour)
	r.Expect(h.Reconcile(r.ctx, fixture.Namespace)).To(Equal(handoverPeriod))
	r.Expect(r.extension().ResourceVersion).To(Equal(first.ResourceVersion))

	bindTo("here")
	r.Expect(h.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.Expect(r.extension().Status.State).To(BeNil())
}
