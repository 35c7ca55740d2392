package recorder

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// These tests are about time, so they run on a fake clock. test/history runs the controller against real servers.

const period = 30 * time.Second

// A rig is a recorder and the seed that stores its history and its Lease.
type rig struct {
	*WithT
	client.Client
	ctx       context.Context
	clock     *testingclock.FakeClock
	recorder  *Recorder
	health    *v1alpha1.ShootHealth
	evaluated time.Time

	stored map[string]client.Object
	// requests counts those for the history. Writes of it fail while writeErr is set.
	requests int
	writeErr error
}

func newRig(t *testing.T) *rig {
	shoot := fixture.HealthyShoot().WithPrevious(fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, "True", "Fine", time.Hour))
	r := &rig{
		WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakeClock(fixture.Now), stored: map[string]client.Object{},
		health: fixture.Find[*v1alpha1.ShootHealth](shoot, v1alpha1.ShootHealthName),
	}
	r.recorder = &Recorder{
		cached: seed.Collector{Seed: shoot.SeedWithCluster(t)}, seed: r, clock: r.clock, period: period,
		lease: &lease{seed: r, clock: r.clock, interval: period}, lastEvaluated: func(string) time.Time { return r.evaluated },
	}
	return r
}

func (r *rig) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if key.Name != history.LeaseName {
		r.requests++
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
	if object.GetName() != history.LeaseName {
		if r.requests++; r.writeErr != nil {
			return r.writeErr
		}
	}
	r.stored[object.GetName()] = object
	return nil
}

// run works for so many periods, in which the care controller evaluates the shoot or is stuck.
func (r *rig) run(periods int, evaluating bool) {
	for range periods {
		if evaluating {
			r.evaluated = r.clock.Now()
		}
		r.Expect(r.recorder.lease.renew(r.ctx)).To(Succeed())
		_, err := r.recorder.Reconcile(r.ctx, fixture.Namespace)
		r.Expect(errors.Is(err, r.writeErr)).To(BeTrue(), "%v", err)
		r.clock.Step(period)
	}
}

// periods returns how many were good, and how many down.
func (r *rig) periods() [2]int64 {
	now, day := r.clock.Now(), fixture.Now.Truncate(history.Day)
	stored := r.stored[v1alpha1.ShootHealthName].(*v1alpha1.ShootHistory)
	sums := history.AvailabilityOf(&stored.Status, *r.recorder.lease.stored.Load(), history.Span{From: day, To: day.Add(history.Day)}, now)[0].Sums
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

func TestAFailureThatCouldNotBeWrittenKeepsItsStart(t *testing.T) {
	r := newRig(t)
	r.run(10, true)
	r.health.Status.Conditions[0], r.writeErr = fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, "False", "Down", -10*period), errors.New("down")
	r.run(3, true)
	r.writeErr = nil
	r.run(2, true)
	r.Expect(r.periods()).To(Equal([2]int64{10, 5}))
}

func TestAHistoryIsCreatedUnreadOnlyForANewShoot(t *testing.T) {
	for name, c := range map[string]struct {
		createdAfterStart time.Duration
		hasHistory        bool
		requests          int
	}{
		"a new shoot":                  {time.Second, false, 1},
		"an old one without a history": {-time.Hour, false, 2},
		"an old one, after a restart":  {-time.Hour, true, 1},
		"one that brings its history":  {time.Second, true, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r, good := newRig(t), int64(3)
			if c.hasHistory {
				r.run(5, true)
				r.recorder.Forget(fixture.Namespace)
				r.requests, good = 0, good+5
			}
			r.recorder.lease.started.Store(new(r.clock.Now()))
			r.health.CreationTimestamp = metav1.NewTime(r.clock.Now().Add(c.createdAfterStart))
			r.run(3, true)
			_, known := r.recorder.OwnersIncidents(fixture.Namespace)
			r.Expect(known).To(BeTrue())
			r.Expect(r.requests).To(Equal(c.requests))
			r.Expect(r.periods()).To(Equal([2]int64{good, 0}))
		})
	}
}

func TestTheOwnerGetsTheIncidentsThatAreStored(t *testing.T) {
	r := newRig(t)
	incidents := func() []v1alpha1.Incident {
		incidents, known := r.recorder.OwnersIncidents(fixture.Namespace)
		r.Expect(known).To(BeTrue())
		return incidents
	}
	r.health.Status.Conditions[0], r.writeErr = fixture.Condition(gardencorev1beta1.ShootAPIServerAvailable, "False", "Down", 0), errors.New("down")
	r.run(1, true)
	r.Expect(incidents()).To(BeEmpty(), "a seed that refuses writes does not hold the report")
	r.writeErr = nil
	r.run(1, true)
	r.Expect(incidents()).To(HaveLen(1))

	r.recorder.Forget(fixture.Namespace)
	_, known := r.recorder.OwnersIncidents(fixture.Namespace)
	r.Expect(known).To(BeFalse(), "a report written now would lose its incident")
	r.run(1, true)
	r.Expect(incidents()).To(HaveLen(1))
}
