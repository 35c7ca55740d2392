package heartbeat

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const period = 30 * time.Second

// leader is one process, on a seed and a clock that outlive it.
type leader struct {
	*WithT
	*reconciler
	ctx context.Context
}

func newSeed() (client.Client, *testingclock.FakeClock) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "extension", Name: seed.HeartbeatLease}}
	return fake.NewClientBuilder().WithObjects(lease).Build(), testingclock.NewFakeClock(time.Now())
}

func newLeader(t *testing.T, seedClient client.Client, now *testingclock.FakeClock) leader {
	return leader{NewWithT(t), newReconciler(t.Context(), seedClient, "extension", &scope.Presence{Period: period}, now), t.Context()}
}

func (l leader) renews() (renewed bool) {
	l.renew = reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
		renewed = true
		return reconcile.Result{RequeueAfter: period}, nil
	})
	l.Expect(l.Reconcile(l.ctx, reconcile.Request{})).To(HaveField("RequeueAfter", period))
	return renewed
}

// names reconciles, and returns the shoots that the Lease then names as stale.
func (l leader) names() string {
	l.renews()
	lease := &coordinationv1.Lease{}
	l.Expect(l.seed.Get(l.ctx, l.lease, lease)).To(Succeed())
	return lease.Annotations[v1alpha1.AnnotationStaleVerdicts]
}

func TestTheLeaseIsRenewedOnlyWhileTheCareLoopMakesProgress(t *testing.T) {
	seedClient, now := newSeed()
	l := newLeader(t, seedClient, now)
	l.Expect(l.renews()).To(BeTrue(), "without shoots")

	l.presence.Began("a", now.Now())
	l.presence.Began("b", now.Now())
	now.Step(3*period - time.Second)
	l.Expect(l.renews()).To(BeTrue(), "within three periods")
	now.Step(time.Second)
	l.presence.Began("a", now.Now())
	l.Expect(l.renews()).To(BeFalse(), "attempts that fail are no progress")

	l.presence.Confirmed("b", now.Now(), true)
	l.Expect(l.renews()).To(BeTrue(), "one shoot that is stuck does not silence the reports on the others")
	l.presence.Forget("b")
	l.Expect(l.renews()).To(BeFalse())
}

func TestAVerdictIsNamedAsStaleUntilAnyLeaderHasConfirmedIt(t *testing.T) {
	seedClient, now := newSeed()
	first := newLeader(t, seedClient, now)
	first.presence.Began("a", now.Now())
	first.presence.Began("b", now.Now())
	first.Expect(first.names()).To(BeEmpty())
	now.Step(2 * period)
	first.Expect(first.names()).To(BeEmpty())
	first.presence.Confirmed("b", now.Now(), true)
	now.Step(period)
	first.Expect(first.names()).To(Equal("a"))

	next := newLeader(t, seedClient, now)
	next.Expect(next.names()).To(Equal("a"), "before it has begun")
	next.presence.Began("a", now.Now())
	next.presence.Began("b", now.Now())
	next.Expect(next.names()).To(Equal("a"))
	now.Step(time.Second)
	next.presence.Confirmed("a", now.Now(), true)
	next.Expect(next.names()).To(BeEmpty())
	next.Expect(next.presence.SeenSince(t.Context(), "a", now.Now().Add(period))).To(Equal(now.Now()))
	next.Expect(next.presence.SeenSince(t.Context(), "b", now.Now())).To(BeZero())
}
