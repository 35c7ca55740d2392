package heartbeat

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestTheLeaseIsRenewedOnlyWhileTheCareLoopMakesProgress(t *testing.T) {
	const period = 30 * time.Second
	g, now, progress := NewWithT(t), testingclock.NewFakeClock(time.Now()), &Progress{}
	renews := func() (renewed bool) {
		renew := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
			renewed = true
			return reconcile.Result{RequeueAfter: period}, nil
		})
		r := &reconciler{renew: renew, progress: progress, clock: now, period: period}
		g.Expect(r.Reconcile(t.Context(), reconcile.Request{})).To(HaveField("RequeueAfter", period))
		return renewed
	}
	g.Expect(renews()).To(BeTrue(), "without shoots")

	progress.Began("a", now.Now())
	progress.Began("b", now.Now())
	now.Step(3*period - time.Second)
	g.Expect(renews()).To(BeTrue(), "within three periods")
	now.Step(time.Second)
	progress.Began("a", now.Now())
	g.Expect(renews()).To(BeFalse(), "attempts that fail are no progress")

	progress.Evaluated("b", now.Now())
	g.Expect(renews()).To(BeTrue(), "one shoot that is stuck does not silence the reports on the others")
	progress.Forget("b")
	g.Expect(renews()).To(BeFalse())
}
