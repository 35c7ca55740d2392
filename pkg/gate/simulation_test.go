//go:build !race

// The race detector would find nothing in these simulations, and take minutes. make test-unit runs them without it.

package gate

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var (
	runs       = flag.Int("runs", 100, "how often to simulate each rollout")
	randomSeed = flag.Uint64("seed", 1, "the seed of the simulations")
	everyShoot = flag.Bool("every-shoot", false, "in all simulations, ask after every shoot")
)

// world is a landscape and a rollout in it. As in a real one, a failure goes on record only minutes after it began, fails several
// conditions, and may pass. Some shoots sleep, some have long been broken, and owners break their own.
type world struct {
	shoots, perSeed int
	// inOrder rolls out seed by seed, and otherwise at random. pace is the time from one shoot to the next.
	inOrder bool
	pace    time.Duration
	// anyway is the share of shoots that fail at some time in any 8 hours. atChange is the share that fail after whatever change,
	// which is the hardest way for shoots to fail anyway: none of those without the change shows it.
	anyway, atChange float64
	// breaks is the share that the change breaks, within lag.
	breaks float64
	lag    time.Duration
	// images come with the version. others is how many unrelated, harmless changes spread meanwhile.
	images, others int
	// disaster strikes during the first 40 shoots.
	disaster func(*simulation, time.Duration)
	// new is true if nothing is on record from before.
	new bool
	// since is when the wave begins that the gate is asked about.
	since time.Duration
}

var landscapeOf1000 = world{shoots: 1000, perSeed: 250, pace: 2 * minute, anyway: 0.01, lag: 5 * minute}

func (w world) with(edit func(*world)) world {
	edit(&w)
	return w
}

type event struct {
	due   time.Duration
	shoot int
	// do is nil for a look at the gate.
	do func(fleet)
	// isFailure is true if a failure goes on record.
	isFailure bool
}

type simulation struct {
	world
	*rand.Rand
	fleet
	events []event
	// order is the shoots that are awake, in the order of the rollout.
	order []int
}

func (s *simulation) within(length time.Duration) time.Duration {
	return time.Duration(s.Int64N(int64(length))).Truncate(time.Second)
}

// outage fails one or two conditions, whose thresholds keep them off the record for a while.
func (s *simulation) outage(shoot int, start, length time.Duration, ownersOwn bool, causes ...v1alpha1.IncidentCause) {
	for i, condition := range gardenersConditions[s.IntN(2):2] {
		from, incident := start+time.Duration(i)*20*time.Second, v1alpha1.Incident{Condition: condition, Causes: causes, OwnersOwn: ownersOwn}
		onRecord := from + minute + s.within(2*minute)
		s.events = append(s.events,
			event{due: from, shoot: shoot, do: func(f fleet) { f.state(from, v1alpha1.TimeUndecided, condition) }},
			event{due: onRecord, shoot: shoot, isFailure: true, do: func(f fleet) { f.incident(from, forever, incident) }},
			event{due: onRecord + length, shoot: shoot, do: func(f fleet) {
				f[0].Status.Incidents = slices.DeleteFunc(f[0].Status.Incidents, func(open v1alpha1.Incident) bool {
					return open.Condition == condition && open.Start.Equal(new(at(from)))
				})
				f.incident(from, onRecord+length, incident)
			}})
	}
}

func (w world) start(run int) *simulation {
	age := lo.Ternary(w.new, minute, 30*day)
	s := &simulation{world: w, Rand: rand.New(rand.NewPCG(*randomSeed, uint64(run))), fleet: newFleet(w.shoots, w.perSeed, age)}
	length, past := time.Duration(w.shoots)*w.pace+hour, min(age, day)
	for i := range s.fleet {
		switch kind := s.Float64(); {
		case w.shoots > 100 && kind < 0.1:
			s.fleet[i:i+1].state(-minute, v1alpha1.TimeHibernated)
			continue
		case w.shoots > 100 && kind < 0.11:
			s.outage(i, -past, forever, false, crashing)
		case kind > 0.97:
			s.outage(i, s.within(length), hour, true, v1alpha1.IncidentCause{Reason: "WebhookFailing"})
		}
		s.order = append(s.order, i)
		// One shoot in ten has half of the failures that happen anyway.
		rate := w.anyway * lo.Ternary(s.IntN(10) == 0, 5, 5./9) / float64(8*hour)
		for t := -past + time.Duration(min(s.ExpFloat64()/rate, float64(forever))); t < length; {
			s.outage(i, t.Truncate(time.Second), s.within(30*minute), false, crashing)
			t += time.Duration(min(s.ExpFloat64()/rate, float64(forever)))
		}
	}
	if !w.inOrder {
		s.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
	}
	for n, i := range s.order {
		when := time.Duration(n) * w.pace
		s.events = append(s.events, event{due: when, shoot: i, do: func(f fleet) { f.upgrade(when) }},
			event{due: when + minute, shoot: i, do: func(f fleet) { f.images(when+minute, w.images) }},
			event{due: when + w.pace - time.Second, shoot: n + 1})
		if s.Float64() < w.breaks {
			s.outage(i, when+minute+s.within(w.lag), forever, false, rejected)
		} else if s.Float64() < w.atChange {
			s.outage(i, when+minute+s.within(w.lag), s.within(30*minute), false, crashing)
		}
	}
	for other := range w.others {
		for range 30 {
			when := s.within(min(length, 4*hour))
			s.events = append(s.events, event{due: when, shoot: s.order[s.IntN(len(s.order))], do: func(f fleet) {
				f.change(when, v1alpha1.Change{
					Kind: v1alpha1.ChangeMachineImage, Name: "pool", To: fmt.Sprint("linux ", other), By: v1alpha1.ByMaintenance,
				})
			}})
		}
	}
	if w.disaster != nil {
		w.disaster(s, time.Duration(1+s.IntN(min(40, w.shoots)))*w.pace)
	}
	slices.SortStableFunc(s.events, func(a, b event) int { return cmp.Compare(a.due, b.due) })
	return s
}

// play asks the gate after each shoot, up to the last that is given. Beyond the first dense ones it saves time by asking only after
// a failure has gone on record. It returns after how many shoots the gate first said Stop and Go, or 0.
func (s *simulation) play(dense, last int) (stopAt, goAt int) {
	rules, coverage := defaults(), ran(-30*day, 30*day)
	rules.Since = at(s.since).Time
	shoots, failed := s.read(rules, coverage), false
	for _, e := range s.events {
		switch {
		case e.do != nil:
			one := s.fleet[e.shoot : e.shoot+1]
			e.do(one)
			shoots[e.shoot], failed = one.read(rules, coverage)[0], failed || e.isFailure
			continue
		case e.shoot > last:
			return 0, goAt
		case e.shoot > dense && !failed && !*everyShoot:
			continue
		}
		switch failed = false; rules.Decide(shoots, 0, at(e.due).Time).Verdict {
		case Stop:
			return e.shoot, goAt
		case Go:
			goAt = cmp.Or(goAt, e.shoot)
		}
	}
	return 0, goAt
}

// simulate returns the shares of runs in which the gate said Stop and Go.
func (w world) simulate(t *testing.T, dense, last int) (stopped, passed float64) {
	var stops, passes []int
	for run := range *runs {
		stopAt, goAt := w.start(run).play(dense, last)
		stops, passes = append(stops, stopAt), append(passes, goAt)
	}
	stops, passes = slices.Sorted(slices.Values(lo.Compact(stops))), slices.Sorted(slices.Values(lo.Compact(passes)))
	t.Logf("%d runs: %d stopped (median: at shoot %d), %d passed (at shoot %d)",
		*runs, len(stops), lo.NthOrEmpty(stops, len(stops)/2), len(passes), lo.NthOrEmpty(passes, len(passes)/2))
	return float64(len(stops)) / float64(*runs), float64(len(passes)) / float64(*runs)
}

// strike fails a share of the shoots within a minute: those of the rollout's first seed, or of all.
func strike(share float64, everywhere bool, causes func(*simulation) v1alpha1.IncidentCause) func(*simulation, time.Duration) {
	return func(s *simulation, when time.Duration) {
		for _, i := range s.order {
			if (everywhere || s.fleet[i].seed == s.fleet[s.order[0]].seed) && s.Float64() < share {
				s.outage(i, when+s.within(minute), 10*minute, false, causes(s))
			}
		}
	}
}

var (
	// A quarter of the shoots that a dead node takes down show no cause, as when their ingress ran on it.
	nodeDies    = strike(0.4, false, func(s *simulation) v1alpha1.IncidentCause { return lo.Ternary(s.IntN(4) == 0, noAnswer, deadNode) })
	unexplained = func(*simulation) v1alpha1.IncidentCause { return noAnswer }
)

func TestAChangeThatBreaksOneShootInFiveIsStoppedByItsFortieth(t *testing.T) {
	for name, edit := range map[string]func(*world){
		"at random":                     func(*world) {},
		"seed by seed":                  func(w *world) { w.inOrder = true },
		"in seeds of 25":                func(w *world) { w.inOrder, w.perSeed = true, 25 },
		"failing anyway after a change": func(w *world) { w.atChange = 0.01 },
		"with 15 images":                func(w *world) { w.images = 15 },
		"beside five other changes":     func(w *world) { w.others = 5 },
		"with nothing on record":        func(w *world) { w.new = true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := landscapeOf1000.with(edit).with(func(w *world) { w.breaks = 0.2 })
			stopped, passed := w.simulate(t, lo.Ternary(w.images+w.others > 0, 0, 40), 40)
			g := NewWithT(t)
			g.Expect(stopped).To(BeNumerically(">=", 0.9))
			g.Expect(passed).To(BeNumerically("<=", 0.02))
		})
	}
}

func TestAHarmlessChangeIsNotStopped(t *testing.T) {
	for name, c := range map[string]struct {
		edit        func(*world)
		dense, last int
	}{
		"to the last shoot":             {func(*world) {}, 40, 1000},
		"failing anyway after a change": {func(w *world) { w.atChange = 0.01 }, 0, 300},
		"with 15 images":                {func(w *world) { w.images = 15 }, 0, 40},
		"beside five other changes":     {func(w *world) { w.others = 5 }, 0, 100},
		"in a second wave":              {func(w *world) { w.since = 200 * w.pace }, 0, 400},
		"ten times as many fail anyway": {func(w *world) { w.anyway = 0.1 }, 0, 50},
		"twelve shoots that fail daily": {func(w *world) { w.shoots, w.anyway, w.pace = 12, 0.33, 20*minute }, 12, 12},
		"a seed's node dies":            {func(w *world) { w.inOrder, w.disaster = true, nodeDies }, 0, 100},
		"a small seed's node dies":      {func(w *world) { w.inOrder, w.perSeed, w.disaster = true, 20, nodeDies }, 0, 100},
		"a seed fails without a cause":  {func(w *world) { w.inOrder, w.disaster = true, strike(0.7, false, unexplained) }, 0, 100},
		"half of 50 shoots fail":        {func(w *world) { w.shoots, w.disaster = 50, strike(0.5, true, unexplained) }, 50, 50},
		"a third of all shoots fail":    {func(w *world) { w.disaster = strike(0.33, true, unexplained) }, 0, 100},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stopped, passed := landscapeOf1000.with(c.edit).simulate(t, c.dense, c.last)
			g := NewWithT(t)
			g.Expect(stopped).To(BeNumerically("<=", 0.01))
			if c.last >= 300 {
				g.Expect(passed).To(BeNumerically(">=", 0.95))
			}
		})
	}
}

// BenchmarkDecide reads and judges a night in which half of the shoots have got a version with 15 images.
func BenchmarkDecide(b *testing.B) {
	for name, count := range map[string]int{"12 shoots": 12, "40 seeds of 250": 10000} {
		s := landscapeOf1000.with(func(w *world) {
			w.shoots, w.pace, w.images, w.others, w.breaks = count, 16*hour/time.Duration(count), 15, 5, 0.2
		}).start(0)
		for _, e := range s.events {
			if e.do != nil && e.due < 8*hour {
				e.do(s.fleet[e.shoot : e.shoot+1])
			}
		}
		b.Run(name, func(b *testing.B) {
			rules, coverage := defaults(), ran(-30*day, 8*hour)
			for b.Loop() {
				rules.Decide(s.read(rules, coverage), 0, at(8*hour).Time)
			}
		})
	}
}
