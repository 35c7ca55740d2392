package remediation

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	histories       = 10_000
	simDuration     = 2 * time.Minute
	simRestartAfter = time.Minute
	simOffAfter     = 30 * time.Second
	simTimeout      = 90 * time.Second
	simCooldown     = 3 * time.Minute
)

// rules are a policy, as the oracle reads it and as the planner does.
type rules struct {
	// maxUnhealthy is 0 for a minHealthy of 51%.
	maxUnhealthy, maxConcurrent, maxPerHour int
	kinds                                   []v1alpha1.StepKind
	// early rules have a restartAfter and a poweredOffAfter. windowed ones repair Ready=False only in the maintenance window.
	early, windowed bool
	running, paused *config.Settings
	// cautious are variants of the configuration that must start nothing that this one does not.
	cautious []variant
}

const (
	restartYAML = "{restartServices: {}, timeout: 90s}"
	rebootYAML  = "{template: {apiVersion: example.com/v1, kind: RebootTemplate, namespace: x, name: x}, timeout: 90s}"
	replaceYAML = "{replaceMachine: {}, timeout: 8m}"
)

// policy returns the rules as a policy with that name, those steps and that duration.
func (r rules) policy(name string, steps []string, duration time.Duration) string {
	limit := "minHealthy: 51%"
	if r.maxUnhealthy > 0 {
		limit = fmt.Sprint("maxUnhealthy: ", r.maxUnhealthy)
	}
	return r.policyWith(fmt.Sprintf("name: %s, %s, maxConcurrent: %d, maxPerHour: %d", name, limit, r.maxConcurrent, r.maxPerHour), steps, duration)
}

// policyWith is like policy, but has those fields in place of the name and the limits.
func (r rules) policyWith(fields string, steps []string, duration time.Duration) string {
	times := fmt.Sprint("duration: ", duration)
	if r.early {
		times += fmt.Sprintf(", restartAfter: %s, poweredOffAfter: %s", simRestartAfter, simOffAfter)
	}
	return fmt.Sprintf("{%s, stormCooldown: %s, steps: [%s], unhealthyConditions: "+
		"[{type: Ready, status: False, %[4]s, onlyInMaintenanceWindow: %[5]t}, {type: Ready, status: Unknown, %[4]s}]}",
		fields, simCooldown, strings.Join(steps, ", "), times, r.windowed)
}

func withPolicies(policies ...string) string {
	return "remediation: {policies: [" + strings.Join(policies, ", ") + "]}"
}

func resolve(t *testing.T, shoot *fixture.Shoot) *config.Settings {
	_, settings := shoot.Read(t)
	NewWithT(t).Expect(settings.Invalid).NotTo(HaveOccurred())
	return settings
}

func allRules(t *testing.T) []rules {
	var all []rules
	for _, steps := range [][]string{
		{restartYAML, replaceYAML}, {replaceYAML}, {restartYAML, rebootYAML, replaceYAML}, {rebootYAML, replaceYAML}, {restartYAML, restartYAML, replaceYAML}, {rebootYAML},
	} {
		for _, r := range []rules{
			{maxConcurrent: 1, maxPerHour: 6, early: true}, {maxConcurrent: 2, maxPerHour: 2}, {maxUnhealthy: 3, maxConcurrent: 2, maxPerHour: 4, early: true},
			{maxUnhealthy: 2, maxConcurrent: 1, maxPerHour: 6, windowed: true},
		} {
			shoot := healthy().WithCareConfig(withPolicies(r.policy("own", steps, simDuration)))
			r.running, r.cautious = resolve(t, shoot), cautiousVariants(t, r, steps)
			r.paused = resolve(t, shoot.WithOperatorConfig("remediation: {pauseRequests: [incident]}"))
			for _, step := range r.running.Policies[0].Steps {
				r.kinds = append(r.kinds, step.Kind())
			}
			all = append(all, r)
		}
	}
	return all
}

// operator is the planner under test: the real one, or one that lacks something.
type operator struct {
	guards guards
	// unaware is true if it is not told of its absences.
	unaware bool
}

// simulation is the operator's two controllers in a world. They remember nothing but when to wake up.
type simulation struct {
	oracle
	operator
	wake time.Time
	// probing also looks at instants at which the operator sleeps, to see that it misses nothing, and under more
	// cautious configurations. Only every fifth history does, since it takes four times as long.
	probing bool
	seen    map[string]int
}

func simulate(seed uint64, all []rules, op operator, seen map[string]int) error {
	s := &simulation{operator: op, probing: seed%5 == 0, seen: seen, oracle: oracle{
		world: newWorld(seed), rules: all[seed%uint64(len(all))], charts: map[*host]*chart{}, lastLook: fixture.Now, deeds: map[string][]deed{}, signed: map[string]bool{},
	}}
	if problem := s.run(); problem != "" {
		return fmt.Errorf("history %d, after %s: %s; the status says %s", seed, s.now.Sub(fixture.Now), problem, summary(s.health.Status.Remediation))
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
			s.wasBlind = true
			s.away.see(true, s.now)
			return ""
		}
		if s.away.on && s.now.Sub(s.away.began) > failover {
			s.seen["absence"]++
			s.noteAbsence()
			if !s.unaware {
				s.seenSince = s.now
			}
		}
		s.away.see(false, s.now)
		s.observe()
		plan, next := s.decide()
		if problem := s.bolderThan(plan); problem != "" {
			return "not cautious: " + problem
		}
		s.seenSince = time.Time{}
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
	case UnmarkMachine:
		delete(h.machine.Annotations, v1alpha1.AnnotationRemediation)
	case ClearRequest:
		delete(h.node.Annotations, v1alpha1.AnnotationRepair)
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
		before := h.powerCuts
		done.failed = func() bool { return s.early && h.powerCuts > before }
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
	for what, happens := range map[string]bool{
		"requested": atRequest(r), "forced": lastStep(r).ForcedDrain, "off": h.off, "inWindow": s.windowed && h.ready().Status == corev1.ConditionFalse,
		"afterAbsence": s.now.Before(s.absenceEnded.Add(2 * simCooldown)),
		"flapping":     h.sick() && !atRequest(r) && s.now.Sub(s.charts[h].downSince) < s.wait(h, lastStep(r).Kind),
	} {
		if happens {
			s.seen[what]++
		}
	}
	if atRequest(r) {
		h.answeredBy = r.Name
	}
	crashed := s.mayCrash(8)
	if !crashed {
		s.store(r)
	}
	// A second restart that a crash has kept out of the record looks like the first, so nobody can count it.
	if !crashed || lastStep(r).Kind != v1alpha1.StepRestartServices || !slices.ContainsFunc(s.deeds[r.Name], func(d deed) bool { return d.step < done.step }) {
		s.deeds[r.Name] = append(s.deeds[r.Name], done)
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
				if err := simulate(seed, all, operator{guards: allGuards}, seen); err != nil {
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
				"requested", "clearRequest", "forced", "off", "inWindow", "flapping", "cautious", "absence", "afterAbsence",
			} {
				NewWithT(t).Expect(seen[what]).To(BeNumerically(">=", 10), "the histories hardly cover %s", what)
			}
		})
	}
}

func guardsWithout(removed any) guards {
	return guards{
		shoot: without(allGuards.shoot, removed),
		node:  without(allGuards.node, removed), step: without(allGuards.step, removed),
	}
}

func without[G any](guards []G, removed any) []G {
	return slices.DeleteFunc(slices.Clone(guards), func(g G) bool { return reflect.ValueOf(g).Pointer() == reflect.ValueOf(removed).Pointer() })
}

func TestTheSimulationFailsWithoutAGuard(t *testing.T) {
	all := allRules(t)
	for _, tc := range []struct {
		removed any
		want    string
	}{
		{paused, "paused"}, {gardenUnreachable, "gardenDown"}, {shootLifecycle, "no fair chance"}, {meltdownProtection, "no fair chance"},
		{controlPlaneDown, "(no fair chance|a storm may have been missed)"}, {excluded, "excluded"}, {preserved, "preserved"}, {upgrade, "rolling"},
		{shootFloor, "under its floor"}, {maintenanceWindow, "window is closed"}, {stormCooldown, "a storm (has just ended|may have been missed)"}, {zoneOutage, "the zone is out"},
		{replacementInProgress, "a sibling"}, {maxConcurrent, "too many at once"}, {rateLimited, "too many in an hour"}, {leaseHeld, "leased"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			NewWithT(t).Expect(firstProblem(all, operator{guards: guardsWithout(tc.removed)})).To(MatchError(MatchRegexp("not safe: .*" + tc.want)))
		})
	}
	t.Run("too few nodes", func(t *testing.T) {
		// In these histories the floor holds whenever the policy's own limit must.
		fewer := guardsWithout(minHealthy)
		fewer.node = without(fewer.node, shootFloor)
		NewWithT(t).Expect(firstProblem(all, operator{guards: fewer})).To(MatchError(MatchRegexp("not safe: .*(too few nodes|under its floor)")))
	})
	t.Run("or with one too many", func(t *testing.T) {
		more := allGuards
		more.step = append(slices.Clone(more.step), func(*scheduler, *target) *hold { return holdf("Whim", "it waits") })
		NewWithT(t).Expect(firstProblem(all, operator{guards: more})).To(MatchError(ContainSubstring("and nothing holds it")))
	})
}

func TestTheSimulationFailsIfUnseenTimeCounts(t *testing.T) {
	all := allRules(t)
	for _, want := range []string{"the time was not seen", "a storm may have been missed"} {
		found := false
		for seed := uint64(0); seed < histories && !found; seed++ {
			err := simulate(seed, all, operator{guards: allGuards, unaware: true}, map[string]int{})
			found = err != nil && strings.Contains(err.Error(), "not safe: start") && strings.Contains(err.Error(), want)
		}
		NewWithT(t).Expect(found).To(BeTrue(), "no history finds that %s", want)
	}
}

func firstProblem(all []rules, op operator) error {
	for seed := range uint64(histories) {
		if err := simulate(seed, all, op, map[string]int{}); err != nil {
			return err
		}
	}
	return nil
}
