package notify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const tick = 20 * time.Second

// A state is what a shoot suffers from, and the severity that a channel must come to know; none if it is to hear nothing new.
type state struct {
	severity v1alpha1.Severity
	troubles []notifytest.Trouble
}

func suffering(severity v1alpha1.Severity, troubles ...notifytest.Trouble) state {
	return state{severity, troubles}
}

var states = []state{
	{}, {}, {},
	suffering("", notifytest.BackingOff),
	suffering(v1alpha1.SeverityCritical, notifytest.EtcdOutage),
	suffering(v1alpha1.SeverityCritical, notifytest.SeedNodeDown),
	suffering(v1alpha1.SeverityCritical, notifytest.SeedNodeDown),
	suffering(v1alpha1.SeverityCritical, notifytest.NoAnswer, notifytest.StaleBackup),
	suffering(v1alpha1.SeverityCritical, notifytest.EtcdFull),
	suffering(v1alpha1.SeverityWarning, notifytest.StaleBackup),
	suffering(v1alpha1.SeverityWarning, notifytest.NodesUnread),
	suffering(v1alpha1.SeverityWarning, notifytest.DeadNode("a", gardencorev1beta1.ErrorConfigurationProblem)),
	suffering(v1alpha1.SeverityWarning, notifytest.StaleBackup, notifytest.DeadNode("b")),
}

// A patient is a shoot with a random history.
type patient struct {
	name string
	state
	status     v1alpha1.ShootHealthStatus
	mutedUntil time.Time
	past       map[int64]moment
}

// A moment is a patient at one tick.
type moment struct {
	state
	muted, anyFalse bool
}

func (p *patient) advance(r *rig) {
	p.status = notifytest.Verdict(p.status, time.Now(), p.troubles...)
	p.status.Mutes = []v1alpha1.Pause{{Until: new(metav1.NewTime(p.mutedUntil))}}
	p.past[time.Now().Unix()] = moment{p.state, time.Now().Before(p.mutedUntil), slices.ContainsFunc(p.status.Conditions,
		func(c gardencorev1beta1.Condition) bool { return c.Status == gardencorev1beta1.ConditionFalse })}
	r.observe(p.name, p.status)
	if len(p.troubles) == 0 && (!p.flaps(r) || p.calm(time.Now())) {
		r.Expect(r.sender.store.firing(r.config)).NotTo(ContainElement(HaveField("Shoot.Name", p.name)), "closed late")
	}
}

func (p *patient) flaps(r *rig) (flaps bool) {
	r.sender.store.edit(p.name, func(l *notify.Ledger) { flaps = len(l.Outages["ops"].Ends) >= 3 })
	return flaps
}

// calm reports whether the patient had had no trouble for five minutes.
func (p *patient) calm(at time.Time) bool {
	return lo.EveryBy(lo.Range(int(5*time.Minute/tick)+1), func(i int) bool { return p.past[at.Add(-time.Duration(i)*tick).Unix()].troubles == nil })
}

func newPatients(r *rig, n int) []*patient {
	return lo.Times(n, func(i int) *patient {
		p := &patient{name: fmt.Sprint("s", i), past: map[int64]moment{}}
		p.advance(r)
		return p
	})
}

func (r *rig) pass(d time.Duration, patients []*patient) {
	for range d / tick {
		r.callsAfter(tick)
		for _, p := range patients {
			p.advance(r)
		}
	}
}

// openAlerts replays what the receiver has got, and returns what it holds open, by key. It fails on a change that does not fit
// what came before, or the shoot's state at the time.
func (r *rig) openAlerts(patients []*patient) map[string]notify.Change {
	open, ids := map[string]notify.Change{}, map[string]bool{}
	for _, c := range lo.Filter(r.callsAfter(0), func(c call, _ int) bool { return c.delivered }) {
		for _, change := range c.Changes {
			p, _ := lo.Find(patients, func(p *patient) bool { return p.name == change.Shoot.Name })
			then, about := p.past[change.Time.Unix()], fmt.Sprint(change.Time, " ", c.Title())
			was, isOpen := open[change.Key]
			// PagerDuty has one incident for all shoots with a shared cause.
			shared := r.config.Type == v1alpha1.ChannelPagerDuty && change.Cause.Root != ""
			r.Expect(ids[change.ID]).To(BeFalse(), "sent twice: %s", about)
			ids[change.ID] = true
			switch {
			case change.Ends():
				r.Expect(isOpen || c.Summarized > 0).To(BeTrue(), "closed twice: %s", about)
				// Another failure may be within its threshold by then.
				justNow := !reflect.DeepEqual(then.state, p.past[change.Time.Add(-tick).Unix()].state)
				gone := !then.anyFalse && (justNow || !p.past[change.Time.Add(-5*time.Minute).Unix()].anyFalse)
				apiIsBack := change.Severity == v1alpha1.SeverityCritical && then.severity != change.Severity
				r.Expect(gone || apiIsBack || change.Replaced).To(BeTrue(), "closed early: %s", about)
				delete(open, change.Key)
				continue
			case change.Type == notify.ConditionFailed:
				r.Expect(!isOpen || shared).To(BeTrue(), "opened twice: %s", about)
			default:
				r.Expect(isOpen).To(BeTrue(), "changed, but not open: %s", about)
				r.Expect(!r.config.IsPager() || was.Severity == change.Severity && was.OwnersOwn == change.OwnersOwn).To(BeTrue(), about)
			}
			r.Expect(then.muted).To(BeFalse(), "muted: %s", about)
			r.Expect(change.Severity).To(Equal(then.severity), about)
			open[change.Key] = change
		}
	}
	return open
}

func TestWhateverIsOpenedIsClosedWhenItHasGoneAndNothingIsOpenedTwice(t *testing.T) {
	chat := chatChannel()
	critical := v1alpha1.Notification{Name: "ops", Severities: []v1alpha1.Severity{v1alpha1.SeverityCritical}}
	channels := []v1alpha1.Notification{chat, critical, {Name: "ops", Type: v1alpha1.ChannelAlertmanager}, {Name: "ops", Type: v1alpha1.ChannelPagerDuty}}
	for seed := range uint64(32) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withChannel(t, channels[seed%4], func(r *rig) {
				random, patients := rand.New(rand.NewPCG(seed, 0)), newPatients(r, 3)
				for range 3 {
					for range 25 {
						switch p := patients[random.IntN(len(patients))]; random.IntN(10) {
						case 0:
							r.stop()
							r.start()
						case 1:
							r.failWith([]error{nil, errors.New("down")}[random.IntN(2)])
						case 2:
							p.mutedUntil = time.Now().Add(time.Duration(random.IntN(30)) * tick)
						default:
							p.state = states[random.IntN(len(states))]
						}
						r.pass(time.Duration(1+random.IntN(8))*tick, patients)
					}
					r.expectTheTruth(patients)
				}
				for _, p := range patients {
					p.state = state{}
				}
				r.expectTheTruth(patients)
			})
		})
	}
}

// expectTheTruth lets all settle, and compares what the receiver holds open with what fails.
func (r *rig) expectTheTruth(patients []*patient) {
	r.failWith(nil)
	for _, p := range patients {
		if p.mutedUntil = time.Now(); p.severity == "" {
			p.state = state{}
		}
	}
	r.pass(20*time.Minute, patients)
	open, firing := r.openAlerts(patients), lo.KeyBy(r.sender.store.firing(r.config), func(c notify.Change) string { return c.Shoot.Name })
	for _, p := range patients {
		wanted := r.config.Severities == nil || slices.Contains(r.config.Severities, p.severity)
		r.Expect(open[firing[p.name].Key].Severity).To(Equal(lo.Ternary(wanted, p.severity, "")), p.name)
	}
	r.Expect(lo.Keys(open)).To(ConsistOf(lo.Uniq(lo.MapToSlice(firing, func(_ string, c notify.Change) string { return c.Key }))))
	if r.config.Type == v1alpha1.ChannelAlertmanager {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.Expect(lo.Map(r.repeated, func(c notify.Change, _ int) string { return c.Key })).To(ConsistOf(lo.Keys(open)))
	}
}

func TestPagerDutyHasOneIncidentForASharedCauseUntilTheLastShootRecovers(t *testing.T) {
	withChannel(t, v1alpha1.Notification{Name: "ops", Type: v1alpha1.ChannelPagerDuty}, func(r *rig) {
		patients := newPatients(r, 3)
		for _, p := range patients {
			p.state = suffering(v1alpha1.SeverityCritical, notifytest.SeedNodeDown)
		}
		r.pass(2*time.Minute, patients)
		for _, p := range patients {
			r.Expect(r.openAlerts(patients)).To(HaveLen(1))
			r.stop()
			r.start()
			p.state = state{}
			r.pass(time.Minute, patients)
		}
		r.Expect(r.openAlerts(patients)).To(BeEmpty())
	})
}

func TestAlertmanagerIsSentWhatFiresAgainAfterARestart(t *testing.T) {
	withChannel(t, v1alpha1.Notification{Name: "ops", Type: v1alpha1.ChannelAlertmanager}, func(r *rig) {
		r.fail("s0", onNode("n7"))
		sent := r.callsAfter(0)[0].Changes[0]
		r.stop()
		r.start()
		r.fail("s0", onNode("n7"))
		r.Expect(r.callsAfter(channel.RepeatPeriod)).To(HaveLen(1))
		r.Expect(r.repeated).To(HaveLen(1))
		r.Expect(notify.Single(r.repeated[0]).Body(1000)).To(Equal(notify.Single(sent).Body(1000)))
	})
}
