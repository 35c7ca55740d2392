package notify

import (
	"context"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// An outage is what each shoot went through an hour ago, before it recovered, while the channel was down.
type outage struct {
	name   string
	causes func(shoot int) []v1alpha1.Cause
	limit  *v1alpha1.RateLimit
}

var (
	ownFault = v1alpha1.Cause{Reason: "CrashLoop", Name: "api"}
	outages  = []outage{
		{name: "own causes", causes: func(int) []v1alpha1.Cause { return []v1alpha1.Cause{ownFault} }},
		{name: "a node for each five", causes: func(i int) []v1alpha1.Cause { return []v1alpha1.Cause{onNode(fmt.Sprint("n", i/5))} }},
		{name: "own then shared", causes: func(int) []v1alpha1.Cause { return []v1alpha1.Cause{ownFault, onNode("n7")} }},
	}
	// After each wait for the rate limit, the backlog is read anew. Ten messages in a period is the default.
	rateLimited = outage{
		name: "summaries", causes: outages[0].causes,
		limit: &v1alpha1.RateLimit{Messages: new(int32(10)), Period: &metav1.Duration{Duration: 500 * time.Millisecond}},
	}
)

// receiverFunc answers each message.
type receiverFunc func(notify.Message) error

func (receiverFunc) Check(context.Context) error                      { return nil }
func (receiverFunc) Repeat(context.Context, []notify.Change) error    { return nil }
func (f receiverFunc) Send(_ context.Context, m notify.Message) error { return f(m) }

// backlog returns a sender that has not started, and how many changes wait for it.
func (o outage) backlog(t testing.TB, shoots int) (s *sender, changes int) {
	g, seed, began := NewWithT(t), &fakeSeed{}, time.Now().Add(-time.Hour)
	config := v1alpha1.Notification{Name: "ops", GroupWait: &metav1.Duration{Duration: time.Minute}, RateLimit: o.limit}
	route, err := notify.NewRoute(config)
	g.Expect(err).NotTo(HaveOccurred())
	s = newSender(config, nil, newStore(seed, seed), logr.Discard())
	for i := range shoots {
		var statuses []v1alpha1.ShootHealthStatus
		for _, cause := range o.causes(i) {
			statuses = append(statuses, failingFor(cause))
		}
		statuses = append(statuses, v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{{Type: "API", Status: "True"}}})
		meta := metav1.ObjectMeta{Namespace: fmt.Sprint("s", i), Name: "web", UID: "uid"}
		g.Expect(s.store.open(t.Context(), meta.Namespace, meta.UID)).To(Succeed())
		s.store.edit(meta.Namespace, func(ledger *notify.Ledger) {
			for step, status := range statuses {
				ledger.Observe(notify.Observation{
					Shoot: &gardencorev1beta1.Shoot{ObjectMeta: meta}, Health: &v1alpha1.ShootHealth{ObjectMeta: meta, Status: status},
					Now: began.Add(time.Duration(i%60+100*step) * time.Second),
				}, []notify.Route{route})
			}
			changes += len(ledger.Outbox)
		})
	}
	return s, changes
}

// drain runs the sender until it has delivered so many changes.
func drain(t testing.TB, s *sender, changes int) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.receiver = receiverFunc(func(m notify.Message) error {
		if changes -= max(m.Summarized, 1); changes <= 0 {
			cancel()
		}
		return nil
	})
	g := NewWithT(t)
	g.Expect(s.Start(ctx)).To(Succeed())
	left, _ := s.store.pending("ops")
	g.Expect(left).To(BeEmpty())
}

// breakDown starts the sender with a receiver that is down. The result wakes it, once it has taken up the last wake-up.
func breakDown(t testing.TB, s *sender) (wake func()) {
	tried, stopped := make(chan struct{}), make(chan error)
	s.receiver = receiverFunc(func(notify.Message) error {
		close(tried)
		return &channel.Error{RetryAfter: time.Hour}
	})
	go func() { stopped <- s.Start(t.Context()) }()
	t.Cleanup(func() { NewWithT(t).Expect(<-stopped).To(Succeed()) })
	<-tried
	wake = func() { s.woken <- struct{}{} }
	wake()
	wake()
	return wake
}

// allocated measures work in bytes, which unlike time do not depend on the machine's load.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTheWorkOfADrainGrowsOnlyWithTheBacklog(t *testing.T) {
	for _, o := range outages {
		t.Run(o.name, func(t *testing.T) {
			perShoot := func(shoots int) float64 {
				s, changes := o.backlog(t, shoots)
				return float64(allocated(func() { drain(t, s, changes) })) / float64(shoots)
			}
			// Quadratic work would make that four times as much.
			NewWithT(t).Expect(perShoot(800)).To(BeNumerically("<", 1.5*perShoot(200)))
		})
	}
}

func TestSummariesOfALongBacklogLoseAndRepeatNothing(t *testing.T) {
	s, changes := outages[0].backlog(t, 1500)
	s.overflowing = true
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var sizes []int
	s.receiver = receiverFunc(func(m notify.Message) error {
		if sizes = append(sizes, m.Summarized); len(sizes) == changes/100 {
			cancel()
		}
		return nil
	})
	g := NewWithT(t)
	g.Expect(s.Start(ctx)).To(Succeed())
	g.Expect(sizes).To(HaveEach(100))
	left, _ := s.store.pending("ops")
	g.Expect(left).To(BeEmpty())
}

func TestAChannelThatIsDownDoesNotReadItsBacklogWhenItIsWoken(t *testing.T) {
	s, changes := outages[0].backlog(t, 500)
	wake := breakDown(t, s)
	hundredWakeUps := allocated(func() {
		for range 100 {
			wake()
		}
	})
	g := NewWithT(t)
	g.Expect(hundredWakeUps).To(BeNumerically("<", allocated(func() { s.store.pending("ops") })))
	g.Expect(testutil.ToFloat64(pending.WithLabelValues("ops"))).To(BeEquivalentTo(changes))
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	NewWithT(b).Expect(syscall.Getrusage(syscall.RUSAGE_SELF, &usage)).To(Succeed())
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkDrain also reports the CPU time, which leaves out the waits for a rate limit.
func BenchmarkDrain(b *testing.B) {
	for _, o := range append(outages, rateLimited) {
		for _, shoots := range []int{50, 500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", o.name, shoots), func(b *testing.B) {
				b.ReportAllocs()
				var used time.Duration
				for b.Loop() {
					b.StopTimer()
					s, changes := o.backlog(b, shoots)
					b.StartTimer()
					before := cpuTime(b)
					drain(b, s, changes)
					used += cpuTime(b) - before
				}
				b.ReportMetric(float64(used)/float64(b.N), "cpu-ns/op")
			})
		}
	}
}

func BenchmarkWakeWhileDown(b *testing.B) {
	for _, shoots := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(shoots), func(b *testing.B) {
			s, _ := outages[0].backlog(b, shoots)
			wake := breakDown(b, s)
			b.ReportAllocs()
			before := cpuTime(b)
			for b.Loop() {
				wake()
			}
			b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/op")
		})
	}
}
