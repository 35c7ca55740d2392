package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// These tests are about when a sender sends, so they run on synctest's clock and without a network. The controller as
// a whole is tested against real servers in test/notify.

// fakeSeed keeps the ledgers' ConfigMaps.
type fakeSeed struct {
	client.Client
	ledgers sync.Map
	broken  bool
	writes  atomic.Int32
}

func (s *fakeSeed) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	data, found := s.ledgers.Load(key.Namespace)
	if !found {
		return apierrors.NewNotFound(corev1.Resource("configmaps"), key.Name)
	}
	into.(*corev1.ConfigMap).Data = data.(map[string]string)
	return nil
}

func (s *fakeSeed) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	s.writes.Add(1)
	if _, found := s.ledgers.Load(object.GetNamespace()); found {
		return apierrors.NewAlreadyExists(corev1.Resource("configmaps"), object.GetName())
	}
	return s.store(ctx, object)
}

func (s *fakeSeed) Update(ctx context.Context, object client.Object, _ ...client.UpdateOption) error {
	s.writes.Add(1)
	if _, found := s.ledgers.Load(object.GetNamespace()); !found {
		return apierrors.NewNotFound(corev1.Resource("configmaps"), object.GetName())
	}
	return s.store(ctx, object)
}

func (s *fakeSeed) store(ctx context.Context, object client.Object) error {
	if s.broken || ctx.Err() != nil {
		return errors.New("not written")
	}
	s.ledgers.Store(object.GetNamespace(), object.(*corev1.ConfigMap).Data)
	return nil
}

type call struct {
	at time.Duration
	notify.Message
	delivered bool
}

// A rig is one running sender and its receiver. By default it has a limit of 3 messages a minute.
type rig struct {
	*WithT
	t      *testing.T
	began  time.Time
	seed   *fakeSeed
	config v1alpha1.Notification
	sender *sender
	stop   func()

	mutex    sync.Mutex
	answer   func(context.Context, notify.Message) error
	calls    []call
	repeated []notify.Change
}

func chatChannel() v1alpha1.Notification {
	minute := &metav1.Duration{Duration: time.Minute}
	return v1alpha1.Notification{Name: "ops", GroupWait: minute, RateLimit: &v1alpha1.RateLimit{Messages: new(int32(3)), Period: minute}}
}

func withRig(t *testing.T, test func(*rig)) { withChannel(t, chatChannel(), test) }

func withChannel(t *testing.T, config v1alpha1.Notification, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		deliveries.Reset()
		r := &rig{WithT: NewWithT(t), t: t, began: time.Now(), seed: &fakeSeed{}, config: config}
		r.start()
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) start() {
	r.sender = newSender(r.config, r, newStore(r.seed, r.seed), logr.Discard())
	opened := r.sender.store
	r.sender.complete = func(context.Context) (all bool, _ error) {
		all = true
		for namespace := range r.seed.ledgers.Range {
			all = all && opened.get(namespace.(string)) != nil
		}
		return all, nil
	}
	ctx, cancel := context.WithCancel(r.t.Context())
	stopped := make(chan error)
	go func() { stopped <- r.sender.Start(ctx) }()
	r.stop = func() {
		cancel()
		r.Expect(<-stopped).To(Succeed())
	}
}

func (r *rig) Check(context.Context) error { return nil }

func (r *rig) Repeat(_ context.Context, firing []notify.Change) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.repeated = firing
	return nil
}

func (r *rig) Send(ctx context.Context, message notify.Message) (err error) {
	r.mutex.Lock()
	answer, at := r.answer, time.Since(r.began)
	r.mutex.Unlock()
	if answer != nil {
		err = answer(ctx, message)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.calls = append(r.calls, call{at, message, err == nil})
	return err
}

func (r *rig) answerWith(answer func(context.Context, notify.Message) error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.answer = answer
}

func (r *rig) failWith(err error) {
	r.answerWith(func(context.Context, notify.Message) error { return err })
}

// report does what the reconciler does for a shoot whose API server has that status.
func (r *rig) report(shoot string, status gardencorev1beta1.ConditionStatus) {
	r.observe(shoot, v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{{Type: "API", Status: status}}})
}

func (r *rig) observe(shoot string, status v1alpha1.ShootHealthStatus) {
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: shoot, UID: "uid"}, Status: status}
	route, err := notify.NewRoute(r.config)
	r.Expect(errors.Join(err, r.sender.store.open(r.t.Context(), shoot, health.UID))).To(Succeed())
	r.sender.store.edit(shoot, func(ledger *notify.Ledger) {
		ledger.Observe(notify.Observation{
			Shoot: &gardencorev1beta1.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: "p", Name: shoot}}, Health: health, Now: time.Now(),
		}, []notify.Route{route})
	})
	r.Expect(r.sender.store.save(r.t.Context(), shoot) != nil).To(Equal(r.seed.broken))
	r.sender.wake()
	synctest.Wait()
}

func (r *rig) callsAfter(d time.Duration) []call {
	time.Sleep(d)
	synctest.Wait()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.calls)
}

func (r *rig) deliveredAfter(d time.Duration) (titles []string) {
	for _, c := range r.callsAfter(d) {
		if c.delivered {
			titles = append(titles, c.Title())
		}
	}
	return titles
}

func count(outcome string) float64 {
	return testutil.ToFloat64(deliveries.WithLabelValues("ops", outcome))
}

func TestOverflowBecomesOneSummary(t *testing.T) {
	withRig(t, func(r *rig) {
		for i := range 50 {
			r.report(fmt.Sprint("s", i), "False")
		}
		r.Expect(r.deliveredAfter(59 * time.Second)).To(HaveLen(3))
		r.Expect(testutil.ToFloat64(pending.WithLabelValues("ops"))).To(BeEquivalentTo(47))
		r.Expect(r.deliveredAfter(time.Second)[3:]).To(ConsistOf("Summary of 47 changes in 47 shoots"))

		r.report("s0", "True")
		r.Expect(r.deliveredAfter(time.Hour)[4:]).To(ConsistOf("Shoot p/s0: API has recovered"))
		r.Expect([]float64{count(outcomeDelivered), count(outcomeSummarized)}).To(Equal([]float64{5, 47}))
		r.Expect(testutil.ToFloat64(pending.WithLabelValues("ops"))).To(BeZero())
	})
}

func TestALongBacklogIsSummarizedInParts(t *testing.T) {
	withRig(t, func(r *rig) {
		for i := range 253 {
			r.report(fmt.Sprint("s", i), "False")
		}
		r.answerWith(func(context.Context, notify.Message) error {
			if count(outcomeDropped) == 0 {
				return &channel.Error{Rejected: true}
			}
			return nil
		})
		r.Expect(r.deliveredAfter(time.Hour)[3:]).To(Equal([]string{"Summary of 100 changes in 100 shoots", "Summary of 50 changes in 50 shoots"}))
		r.Expect([]float64{count(outcomeDropped), count(outcomeSummarized)}).To(Equal([]float64{100, 150}))
	})
}

func TestAFailedSummaryIsRepeatedAsItWas(t *testing.T) {
	withRig(t, func(r *rig) {
		for i := range 5 {
			r.report(fmt.Sprint("s", i), "False")
		}
		r.failWith(errors.New("down"))
		first := r.callsAfter(time.Minute)[3]
		r.report("late", "False")
		r.failWith(nil)
		r.Expect(r.deliveredAfter(time.Hour)[3:]).To(Equal([]string{"Summary of 2 changes in 2 shoots", "Shoot p/late: API is False"}))
		r.Expect(r.callsAfter(0)[4].ID).To(Equal(first.ID))
	})
}

func TestRetriesBackOffAndLoseNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failWith(errors.New("down"))
		r.report("a", "False")
		r.report("a", "True")
		calls := r.callsAfter(time.Hour)
		for i := 1; i < len(calls); i++ {
			least := min(time.Second<<min(i-1, 10), time.Minute)
			r.Expect(calls[i].at - calls[i-1].at).To(And(BeNumerically(">=", least), BeNumerically("<=", least*6/5)))
			r.Expect(calls[i].ID).To(Equal(calls[0].ID))
		}
		r.Expect(count(outcomeFailed)).To(And(BeEquivalentTo(len(calls)), BeNumerically(">", 50)))

		r.failWith(nil)
		r.Expect(r.deliveredAfter(72 * time.Second)).To(Equal([]string{"Shoot p/a: API is False", "Shoot p/a: API has recovered"}))
	})
}

func TestRetryAfterHoldsTheWholeChannel(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failWith(&channel.Error{RetryAfter: 10 * time.Minute})
		r.report("a", "False")
		r.failWith(nil)
		r.report("b", "False")
		r.Expect(r.callsAfter(10*time.Minute - time.Second)).To(HaveLen(1))
		r.Expect(r.deliveredAfter(time.Second)).To(HaveLen(2))
	})
}

func TestAHangingDeliveryIsGivenUpAndRepeated(t *testing.T) {
	withRig(t, func(r *rig) {
		r.answerWith(func(ctx context.Context, _ notify.Message) error {
			<-ctx.Done()
			return context.Cause(ctx)
		})
		r.report("a", "False")
		r.report("a", "True")
		r.Expect(time.Since(r.began)).To(BeZero(), "observing waits for no receiver")
		r.failWith(nil)
		r.Expect(r.deliveredAfter(sendTimeout + 2*time.Second)).To(HaveLen(2))
	})
}

func TestARejectedMessageDoesNotBlockTheChannelForEver(t *testing.T) {
	withRig(t, func(r *rig) {
		r.answerWith(func(_ context.Context, m notify.Message) error {
			if m.Changes[0].Shoot.Name == "a" {
				return &channel.Error{Rejected: true}
			}
			return nil
		})
		r.report("a", "False")
		r.report("b", "False")
		r.Expect(r.deliveredAfter(time.Hour)).To(ConsistOf("Shoot p/b: API is False"))
		r.Expect([]float64{count(outcomeFailed), count(outcomeDropped)}).To(Equal([]float64{4, 1}))
	})
}

func TestAMessageThatSomeRecipientsGotIsNotRepeated(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failWith(&channel.Error{Refused: 2})
		r.report("a", "False")
		r.Expect(r.callsAfter(time.Hour)).To(HaveLen(1))
		r.Expect([]float64{count(outcomeDelivered), count(outcomeRefused), count(outcomeFailed)}).To(Equal([]float64{1, 2, 0}))
	})
}

func TestARestartRepeatsNothingAndLosesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.answerWith(func(ctx context.Context, _ notify.Message) error {
			time.Sleep(time.Second)
			return ctx.Err()
		})
		r.report("in-flight", "False")
		r.report("waiting", "False")
		r.stop()
		r.Expect(r.deliveredAfter(0)).To(HaveLen(1))

		r.start()
		r.report("in-flight", "False")
		r.report("waiting", "False")
		r.Expect(r.deliveredAfter(time.Hour)).To(Equal([]string{"Shoot p/in-flight: API is False", "Shoot p/waiting: API is False"}))
	})
}

func TestASeedThatRefusesWritesStopsAndRepeatsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.seed.broken = true
		r.report("a", "False")
		r.report("a", "False")
		r.Expect(r.deliveredAfter(time.Hour)).To(HaveLen(1))
	})
}

func TestADamagedLedgerStartsAfresh(t *testing.T) {
	withRig(t, func(r *rig) {
		r.seed.ledgers.Store("a", map[string]string{ledgerKey: "{"})
		r.report("a", "False")
		r.Expect(r.deliveredAfter(0)).To(HaveLen(1))
	})
}

func TestAHealthyShootCostsOneWriteAndADeletedLedgerComesBack(t *testing.T) {
	withRig(t, func(r *rig) {
		r.report("a", "True")
		r.report("a", "True")
		r.Expect(r.seed.writes.Load()).To(BeEquivalentTo(1))

		r.seed.ledgers.Delete("a")
		r.report("a", "False")
		_, found := r.seed.ledgers.Load("a")
		r.Expect(found).To(BeTrue())
	})
}
