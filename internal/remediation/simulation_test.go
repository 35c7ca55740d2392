package remediation

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	histories   = 10_000
	simDuration = 2 * time.Minute
	simTimeout  = 90 * time.Second
	simCooldown = 3 * time.Minute
)

// rules are a policy, as the oracle reads it and as the planner does.
type rules struct {
	// maxUnhealthy is 0 for a minHealthy of 51%.
	maxUnhealthy, maxConcurrent, maxPerHour int
	replaces                                bool
	running, paused                         *settings.Settings
}

func allRules(t *testing.T) []rules {
	const (
		restart = "{restartServices: {}, timeout: 90s}, "
		reboot  = "{template: {apiVersion: example.com/v1, kind: RebootTemplate, namespace: x, name: x}, timeout: 90s}, "
		replace = "{replaceMachine: {}, timeout: 8m}"
	)
	var all []rules
	for _, steps := range []string{restart + replace, replace, restart + reboot + replace, reboot + replace, restart + restart + replace, reboot} {
		for _, r := range []rules{{maxConcurrent: 1, maxPerHour: 6}, {maxConcurrent: 2, maxPerHour: 2}, {maxUnhealthy: 3, maxConcurrent: 2, maxPerHour: 4}} {
			policy := fmt.Sprintf("maxConcurrent: %d, maxPerHour: %d, stormCooldown: %s, steps: [%s], unhealthyConditions: "+
				"[{type: Ready, status: False, duration: %[5]s}, {type: Ready, status: Unknown, duration: %[5]s}]", r.maxConcurrent, r.maxPerHour, simCooldown, steps, simDuration)
			if r.maxUnhealthy > 0 {
				policy += fmt.Sprint(", maxUnhealthy: ", r.maxUnhealthy)
			}
			shoot := fixture.HealthyShoot().WithPolicy(policy)
			_, r.running = shoot.Read(t)
			_, r.paused = shoot.WithOperatorConfig("remediation: {pauseRequests: [incident]}").Read(t)
			NewWithT(t).Expect(r.running.Invalid).NotTo(HaveOccurred())
			r.replaces = steps != reboot
			all = append(all, r)
		}
	}
	return all
}

// simulation is the operator's two controllers in a world. They remember nothing but when to wake up.
type simulation struct {
	oracle
	guards guards
	wake   time.Time
	// probing also looks at instants at which the operator sleeps, to see that it misses nothing.
	probing bool
	seen    map[string]int
}

func simulate(seed uint64, all []rules, guards guards, seen map[string]int) error {
	s := &simulation{guards: guards, probing: seed%5 == 0, seen: seen, oracle: oracle{
		world: newWorld(seed), rules: all[seed%uint64(len(all))], sickSince: map[*host]time.Time{}, deeds: map[string][]deed{}, signed: map[string]bool{},
	}}
	if problem := s.run(); problem != "" {
		return fmt.Errorf("history %d, after %s: %s", seed, s.now.Sub(fixture.Now), problem)
	}
	return nil
}

func (s *simulation) run() string {
	for {
		next, isEvent := s.wake, len(s.events) > 0 && (s.wake.IsZero() || !s.events[0].at.After(s.wake))
		if isEvent {
			next = s.events[0].at
		} else if len(s.events) == 0 && (next.IsZero() || next.Sub(s.now) > time.Hour) {
			return s.leftovers()
		}
		if before := next.Add(-time.Nanosecond); before.After(s.now) && !s.has("operatorDown", "") {
			s.now = before
			if problem := s.missed(); problem != "" {
				return "not live: " + problem
			}
		}
		if s.now = next; isEvent {
			do := s.events[0].do
			s.events = s.events[1:]
			do()
		}
		if problem := s.settle(); problem != "" {
			return problem
		}
	}
}

func (s *simulation) missed() string {
	if s.probing && s.health.Status.Remediation != nil {
		if plan, _ := s.decide(); len(plan.Actions) > 0 || !reflect.DeepEqual(plan.Status, s.health.Status.Remediation) {
			return fmt.Sprintf("a wake-up was lost: stored %+v, but now %+v and %+v", s.health.Status.Remediation, plan.Status, plan.Actions)
		}
	}
	return s.overdue()
}

func (s *simulation) decide() (Plan, time.Time) {
	tracker, settings := deadline.New(s.now), s.running
	if s.has("paused", "") {
		settings = s.paused
	}
	plan := decide(s.read(), settings, tracker, s.guards)
	return plan, tracker.Next()
}

// settle decides and acts until there is nothing more to do.
func (s *simulation) settle() string {
	for range 20 {
		if s.wake = (time.Time{}); s.has("operatorDown", "") {
			return ""
		}
		s.observe()
		plan, next := s.decide()
		stored := s.health.Status.Remediation
		if s.wake, s.health.Status.Remediation = next, plan.Status; len(plan.Actions) == 0 {
			return ""
		}
		for _, starts := range []bool{false, true} {
			for _, action := range plan.Actions {
				if (action.Verb == Start) != starts || s.has("operatorDown", "") || action.Verb == Open && !listedAsDue(stored, action.Repair) {
					continue
				}
				if problem := s.perform(action); problem != "" {
					return fmt.Sprintf("not safe: %s on %s, but %s", action.Verb, action.Node, problem)
				}
				s.mayCrash(40)
			}
		}
	}
	return "the operator does not come to rest"
}

func listedAsDue(status *v1alpha1.RemediationStatus, r *v1alpha1.NodeRemediation) bool {
	return status != nil && slices.ContainsFunc(status.Nodes, func(n v1alpha1.NodeStatus) bool { return n.UID == r.Spec.NodeUID && n.State == v1alpha1.NodeDue })
}

func (s *simulation) mayCrash(oneIn int) bool {
	if s.IntN(oneIn) > 0 {
		return false
	}
	s.seen["crash"]++
	s.suffer("operatorDown", "", fixture.Pick(s.Rand, time.Second, 15*time.Second, 2*time.Minute))
	return true
}

func (s *simulation) perform(action Action) string {
	s.seen[string(action.Verb)]++
	switch h := s.hostOf(action.Node); action.Verb {
	case Start:
		if problem := s.forbids(action.Repair); problem != "" {
			return problem
		}
		s.start(h, action.Repair)
	case Open:
		if s.repairOf(h) != nil || snapshot.Named(s.repairs, action.Repair.Name) != nil {
			return "there is such a repair already"
		}
		s.store(action.Repair)
	case Record:
		s.store(action.Repair)
	case Forget:
		return "it is not a week old"
	case WithdrawRestart:
		delete(h.node.Annotations, snapshot.AnnotationRestartServices)
		delete(h.node.Annotations, v1alpha1.AnnotationRemediation)
	case StopRequest:
		s.requestFor(action.Node).Stopped = true
	case DeleteRequest:
		request := s.requestFor(action.Node)
		request.Deleting = true
		s.after(10*time.Second, func() {
			s.requests = slices.DeleteFunc(s.requests, func(r *snapshot.Request) bool { return r == request })
		})
	case ReleaseLease:
		delete(s.leases, action.Node)
	}
	return ""
}

// start may crash before each of its writes but the first.
func (s *simulation) start(h *host, r *v1alpha1.NodeRemediation) {
	done := deed{at: s.now, step: len(r.Status.Steps) - 1, failed: func() bool { return false }}
	switch step := r.Spec.Steps[done.step]; step.Kind() {
	case v1alpha1.StepRestartServices:
		s.restart(h, r.Name)
	case v1alpha1.StepReplaceMachine:
		if h.machine.Annotations[v1alpha1.AnnotationRemediation], s.signed[r.Name] = r.Name, true; s.mayCrash(10) {
			return
		}
		s.remove(h, true)
	case v1alpha1.StepTemplate:
		if s.leases[h.node.Name] = true; s.mayCrash(10) {
			return
		}
		s.remediate(h, r.Name, step.Template)
		request := s.requestFor(h.node.Name)
		done.failed = func() bool { return request.Succeeded == corev1.ConditionFalse }
	}
	s.seen[string(lastStep(r).Kind)]++
	if s.deeds[r.Name] = append(s.deeds[r.Name], done); !s.mayCrash(8) {
		s.store(r)
	}
}

func (s *simulation) store(r *v1alpha1.NodeRemediation) {
	s.seen[string(r.Status.Phase)]++
	s.repairs = snapshot.SortByName(append(slices.DeleteFunc(s.repairs, func(old *v1alpha1.NodeRemediation) bool { return old.Name == r.Name }), r))
}

func TestRandomHistoriesAreSafeAndLive(t *testing.T) {
	const shards = 2
	// The heap is tiny and the garbage plenty: at the default pace, collecting it takes most of the time.
	pace := debug.SetGCPercent(800)
	t.Cleanup(func() { debug.SetGCPercent(pace) })
	all := allRules(t)
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard ", shard), func(t *testing.T) {
			t.Parallel()
			seen := map[string]int{}
			for seed := shard * histories / shards; seed < (shard+1)*histories/shards; seed++ {
				if err := simulate(seed, all, allGuards, seen); err != nil {
					if t.Error(err); seen["failures"] == 5 {
						return
					}
					seen["failures"]++
				}
			}
			t.Log(seen)
			for _, what := range []string{
				"restartServices", "replaceMachine", "template", "Succeeded", "Superseded", "Exhausted", "Aborted",
				"withdrawRestart", "stopRequest", "deleteRequest", "releaseLease", "crash",
			} {
				NewWithT(t).Expect(seen[what]).To(BeNumerically(">=", 10), "the histories hardly cover %s", what)
			}
		})
	}
}

func TestTheSimulationFailsWithoutAGuard(t *testing.T) {
	all := allRules(t)
	firstProblem := func(guards guards) error {
		for seed := range uint64(histories) {
			if err := simulate(seed, all, guards, map[string]int{}); err != nil {
				return err
			}
		}
		return nil
	}
	for _, tc := range []struct {
		removed guard
		want    string
	}{
		{paused, "paused"}, {gardenUnreachable, "gardenDown"}, {shootLifecycle, "no fair chance"}, {meltdownProtection, "no fair chance"},
		{controlPlaneDown, "no fair chance"}, {excluded, "excluded"}, {preserved, "preserved"}, {upgrade, "rolling"},
		{minHealthy, "too few nodes"}, {stormCooldown, "a storm has just ended"}, {zoneOutage, "the zone is out"},
		{replacementInProgress, "a sibling"}, {maxConcurrent, "too many at once"}, {rateLimited, "too many in an hour"}, {leaseHeld, "leased"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			without := func(guards []guard) []guard {
				return slices.DeleteFunc(slices.Clone(guards), func(g guard) bool { return reflect.ValueOf(g).Pointer() == reflect.ValueOf(tc.removed).Pointer() })
			}
			fewer := guards{shoot: without(allGuards.shoot), outage: without(allGuards.outage), node: without(allGuards.node), step: without(allGuards.step)}
			NewWithT(t).Expect(firstProblem(fewer)).To(MatchError(MatchRegexp("not safe: .*" + tc.want)))
		})
	}
	t.Run("or with one too many", func(t *testing.T) {
		more := allGuards
		more.step = append(slices.Clone(more.step), func(*planner, *patient) *hold { return holdf("Whim", "it waits") })
		NewWithT(t).Expect(firstProblem(more)).To(MatchError(ContainSubstring("is due and nothing holds it")))
	})
}
