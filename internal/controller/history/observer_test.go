package history

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	testingclock "k8s.io/utils/clock/testing"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// These tests are about time, so they run on a fake clock. test/history runs the controller against real servers.

const period = 30 * time.Second

var errUnavailable = apierrors.NewServiceUnavailable("injected")

// A rig is a recorder and the seed that stores its history and its Lease.
type rig struct {
	*WithT
	client.Client
	ctx       context.Context
	clock     *testingclock.FakeClock
	recorder  *Recorder
	health    *v1alpha1.ShootHealth
	evaluated time.Time
	refused   time.Time

	stored map[string]client.Object
	// requests counts those for the history. Reads of it fail while readErr is set, and writes while writeErr is. If only the
	// answer is lost, they are carried out all the same.
	requests          int
	readErr, writeErr error
	onlyAnswerLost    bool
}

func newRig(t *testing.T) *rig {
	shoot := fixture.HealthyShoot().WithPrevious(fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, "True", "Fine", time.Hour))
	r := &rig{
		WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakeClock(fixture.Now), stored: map[string]client.Object{},
		health: fixture.Find[*v1alpha1.ShootHealth](shoot, v1alpha1.ShootHealthName),
	}
	r.start(seed.Collector{Seed: shoot.SeedWithCluster(t)})
	t.Cleanup(func() { r.recorder.due.ShutDown() })
	return r
}

// start begins a new process, which remembers nothing.
func (r *rig) start(cached seed.Collector) {
	if r.recorder != nil {
		r.recorder.due.ShutDown()
	}
	r.recorder = &Recorder{
		cached: cached, seed: r, clock: r.clock, period: period, lastEvaluated: func(string) time.Time { return r.evaluated },
		lastRefused: func(string) time.Time { return r.refused },
		lease:       &lease{seed: r, clock: r.clock, interval: period}, writing: keymutex.NewHashed(1),
		due: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()),
	}
}

func (r *rig) restart() { r.start(r.recorder.cached) }

func (r *rig) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if key.Name != history.LeaseName {
		if r.requests++; r.readErr != nil {
			return r.readErr
		}
	}
	if r.stored[key.Name] == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(r.stored[key.Name].DeepCopyObject()).Elem())
	return nil
}

func (r *rig) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	if r.stored[object.GetName()] != nil {
		r.requests++
		return apierrors.NewAlreadyExists(schema.GroupResource{}, object.GetName())
	}
	object.SetResourceVersion("1")
	return r.Update(ctx, object)
}

func (r *rig) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	var err error
	if object.GetName() != history.LeaseName {
		r.requests++
		err = r.writeErr
	}
	if err == nil || r.onlyAnswerLost {
		r.stored[object.GetName()] = object.DeepCopyObject().(client.Object)
	}
	return err
}

// write does what the writer's workers do: it tries each shoot that is due once.
func (r *rig) write() {
	for range r.recorder.due.Len() {
		request, _ := r.recorder.due.Get()
		result, err := r.recorder.writeBacklog(r.ctx, request)
		r.recorder.due.Done(request)
		if err != nil && !errors.Is(err, errUnavailable) {
			r.Expect(err).NotTo(HaveOccurred())
		}
		if err != nil || !result.IsZero() {
			r.recorder.due.Add(request)
		}
	}
}

// run works for so many periods, in which the care controller evaluates the shoot or is stuck.
func (r *rig) run(periods int, evaluating bool) {
	for range periods {
		if evaluating {
			r.evaluated = r.clock.Now()
		}
		r.Expect(r.recorder.lease.renew(r.ctx)).To(Succeed())
		r.Expect(r.recorder.Reconcile(r.ctx, fixture.Namespace)).Error().NotTo(HaveOccurred())
		r.write()
		r.clock.Step(period)
	}
}

// report returns today's availability as the command line computes it, from what is stored.
func (r *rig) report() []history.Availability {
	coverage, err := history.CoverageOf(r.stored[history.LeaseName].(*coordinationv1.Lease))
	r.Expect(err).NotTo(HaveOccurred())
	stored, day := r.stored[v1alpha1.ShootHealthName].(*v1alpha1.ShootHistory), fixture.Now.Truncate(history.Day)
	return history.AvailabilityOf(&stored.Status, coverage.Of(fixture.Namespace), history.Span{From: day, To: day.Add(history.Day)}, r.clock.Now())
}

// show gives the API server's condition that status from now on.
func (r *rig) show(status gardencorev1beta1.ConditionStatus) {
	r.health.Status.Conditions[0] = fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, status, "Any", fixture.Now.Sub(r.clock.Now()))
}

// periods returns how many were good, and how many down.
func (r *rig) periods() [2]int64 {
	sums := r.report()[0].Sums
	return [2]int64{sums.GoodSeconds / int64(period.Seconds()), sums.DownSeconds / int64(period.Seconds())}
}

func TestAQuietShootCostsNoRequestAndAPauseIsNotGood(t *testing.T) {
	r := newRig(t)
	r.run(1, true)
	r.requests = 0
	r.run(9, true)
	r.clock.Step(time.Hour)
	r.run(5, true)
	r.Expect(r.requests).To(BeZero())
	r.Expect(r.periods()).To(Equal([2]int64{9 + 5, 0}), "the period after the last renewal is not known")
}

func TestAShootThatIsNoLongerEvaluatedIsNotGood(t *testing.T) {
	r := newRig(t)
	r.run(11, true)
	r.requests = 0
	r.run(20, false)
	r.Expect(r.requests).To(Equal(2), "one read and one write")
	r.run(5, true)
	r.Expect(r.periods()).To(Equal([2]int64{10 + 5, 0}))
}

func TestTimeIsNotGoodWhileANewVerdictIsRefused(t *testing.T) {
	for name, noticed := range map[string]bool{"noticed at once": true, "noticed when it is over": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run(10, true)
			if r.refused = r.clock.Now(); noticed {
				r.run(1, false)
			} else {
				r.clock.Step(period)
			}
			r.run(5, true)
			r.Expect(r.periods()).To(Equal([2]int64{10 + 5, 0}))
		})
	}
}

func TestAFailureThatCouldNotBeWrittenKeepsItsStart(t *testing.T) {
	r := newRig(t)
	r.run(10, true)
	r.health.Status.Conditions[0], r.writeErr = fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, "False", "Down", -10*period), errUnavailable
	r.run(3, true)
	r.writeErr = nil
	r.run(2, true)
	r.Expect(r.periods()).To(Equal([2]int64{10, 5}))
}

func TestAnOutageThatARestartKeptFromTheHistoryIsNotGood(t *testing.T) {
	for name, c := range map[string]struct {
		// The writes fail after ten good periods and so many that are down. The outage lasts four more, and may end before the restart.
		written int
		ends    bool
		want    [2]int64
	}{
		"one that is over":             {0, true, [2]int64{10 + 3, 0}},
		"one that goes on":             {0, false, [2]int64{10, 4 + 2 + 3}},
		"one whose end was lost":       {2, true, [2]int64{10 + 3, 2}},
		"one that went on all through": {2, false, [2]int64{10, 2 + 4 + 2 + 3}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run(10, true)
			r.show("False")
			r.run(c.written, true)
			r.writeErr = errUnavailable
			r.health.Status.Findings = []v1alpha1.Finding{{Condition: gardencorev1beta1.ShootAPIServerAvailable, Status: "False"}}
			r.run(4, true)
			r.Expect(r.periods()).To(Equal([2]int64{10, int64(c.written)}), "while the writes fail")
			if c.ends {
				r.show("True")
			}
			r.run(2, true)
			r.restart()
			r.writeErr = nil
			r.run(3, true)
			r.Expect(r.periods()).To(Equal(c.want))
		})
	}
}

func TestMoreChangesThanCanWaitAreUnobserved(t *testing.T) {
	r := newRig(t)
	r.run(1, true)
	r.readErr = errUnavailable
	for range maxChanges {
		r.show("False")
		r.run(1, true)
		r.show("True")
		r.run(1, true)
	}
	r.readErr = nil
	r.run(2, true)
	r.Expect(r.periods()).To(Equal([2]int64{1 + maxChanges/2 + 3, maxChanges / 2}))
}

func TestAShootThatHasLeftOurCareIsNotGood(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"while nothing closes its history": func(r *rig) { r.recorder.Forget(fixture.Namespace); r.write() },
		"while its history cannot be written": func(r *rig) {
			r.writeErr = errUnavailable
			r.recorder.Forget(fixture.Namespace)
			r.write()
		},
		"while we were not there": func(r *rig) {
			deleted := r.clock.Now()
			r.restart()
			r.clock.Step(period)
			r.Expect(r.recorder.Close(r.ctx, fixture.Namespace, deleted)).To(Succeed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run(10, true)
			leave(r)
			for range 5 {
				r.Expect(r.recorder.lease.renew(r.ctx)).To(Succeed())
				r.clock.Step(period)
			}
			r.Expect(r.periods()).To(Equal([2]int64{10, 0}))
		})
	}
}
