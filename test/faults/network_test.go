package faults_test

import (
	"net/http"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
)

// A breakage disturbs the operator's way to a cluster, and returns a function that ends the disturbance.
type breakage func(*trial, way) (end func())

func down(t *trial, w way) func() {
	w.wire.Refuse()
	return func() { t.Expect(w.wire.Pass()).To(Succeed()) }
}

func hangs(t *trial, w way) func() {
	t.Expect(w.wire.Hang()).To(Succeed())
	return func() { t.Expect(w.wire.Pass()).To(Succeed()) }
}

// withRule fails the trial if the rule never takes a request.
func withRule(rule httpfault.Rule) breakage {
	return func(t *trial, w way) func() {
		f := w.Add(rule)
		t.t.Cleanup(f.Release)
		return func() {
			t.Eventually(f.Hits).Should(BeNumerically(">", 0))
			f.Release()
		}
	}
}

func answers(status int) breakage {
	rule := httpfault.Rule{Match: httpfault.Any(""), Status: status}
	if status == http.StatusTooManyRequests {
		rule.RetryAfter = 1
	}
	return withRule(rule)
}

// silent silences every watch. Those that were open during the fault stay silent, so the operator has to replace them.
func silent(t *trial, w way) func() {
	var cutoff time.Time
	opened := make(chan struct{})
	f := w.Silence(httpfault.Watches("").And(func(r httpfault.Request) bool {
		select {
		case <-opened:
			return r.At.Before(cutoff)
		default:
			return true
		}
	}))
	t.t.Cleanup(f.Release)
	return func() {
		cutoff = time.Now()
		close(opened)
	}
}

// expires drops every event during the fault and then expires the watches, so only a new list shows the changes.
func expires(t *trial, w way) func() {
	f := w.Silence(httpfault.Watches(""))
	t.t.Cleanup(f.Release)
	return func() {
		t.Eventually(w.Expire).WithArguments(httpfault.Watches("")).Should(BeNumerically(">", 0))
		f.Release()
	}
}

// ofShoot breaks the way to the shoot while its node is due and paused. The node then recovers and the pause ends, so an
// operator that trusts its outdated view deletes the Machine.
func ofShoot(breaks breakage, unread ...gardencorev1beta1.ConditionType) func(*trial) {
	return func(t *trial) {
		t.pauseInSeed(true)
		t.setBroken(true)
		t.settle()
		t.mayChange = append(t.mayChange, apiServer, nodes, checks)
		end := breaks(t, t.victim.way)
		t.setBroken(false)
		t.pauseInSeed(false)
		t.toggleEventLogger()
		t.expectNotHealthy(unread...)
		t.probeBystander()
		if len(unread) == 0 {
			// The operator need not notice this fault, so only a live read stands between it and the deletion.
			t.Eventually(t.remediation).ShouldNot(HaveField("Reason", v1alpha1.ReasonPaused))
			t.awaitRepairPass()
		}
		t.letFaultLast()
		end()
		t.recovers(t.victim.matchesTruth)
	}
}

// unseenPause pauses the shoot during a fault and then breaks its node. An operator that misses the pause deletes the Machine.
func (t *trial) unseenPause(pause func(bool), begin func() (end func())) {
	end := begin()
	pause(true)
	t.setBroken(true)
	t.toggleEventLogger()
	t.letFaultLast()
	end()
	t.recovers(t.victim.matchesTruth)
	t.setBroken(false)
	pause(false)
}

func ofSeed(breaks breakage) func(*trial) {
	return func(t *trial) { t.unseenPause(t.pauseInSeed, func() func() { return breaks(t, t.seed) }) }
}

// ofSeedWatches lasts up to three periods in a soak. The seed's kinds are then rightly unread, for every shoot.
func ofSeedWatches(breaks breakage) func(*trial) {
	return func(t *trial) {
		if ofSeed(breaks)(t); *soak > 0 {
			t.expectAllSteady(allConditions...)
		}
	}
}

// ofWholeSeed must change no condition of another shoot, however long it lasts.
func ofWholeSeed(breaks breakage) func(*trial) {
	return func(t *trial) {
		ofSeed(breaks)(t)
		t.expectAllSteady()
	}
}

// untilStale lets the seed's fault last until the operator no longer trusts its copy of the Deployments.
func untilStale(breaks breakage) breakage {
	return func(t *trial, w way) func() {
		times := func() int {
			return strings.Count(t.operator.Log(), `"msg":"The kind is stale, and counts as unread","kind":"Deployment"`)
		}
		before, end := times(), breaks(t, w)
		return func() {
			t.Eventually(times).Should(BeNumerically(">", before))
			end()
		}
	}
}

func ofGarden(breaks breakage) func(*trial) {
	return func(t *trial) { t.unseenPause(t.pauseInGarden, func() func() { return breaks(t, t.garden) }) }
}

// ofWrites disturbs the victim's writes only, so it can run beside other faults.
func ofWrites(of func(breakage) func(*trial), rule httpfault.Rule) func(*trial) {
	return func(t *trial) {
		rule.Match = httpfault.Writes(t.victim.Name)
		of(withRule(rule))(t)
	}
}

// noticed lets the garden's fault last until the ShootHealth says so.
func noticed(breaks breakage) breakage {
	return func(t *trial, w way) func() {
		end := breaks(t, w)
		return func() {
			t.Eventually(t.remediation).Should(HaveField("Reason", v1alpha1.ReasonGardenUnreachable))
			end()
		}
	}
}

// unnoticed lets the garden's fault last until the operator has had its chance to repair the node.
func unnoticed(breaks breakage) breakage {
	return func(t *trial, w way) func() {
		end := breaks(t, w)
		return func() {
			t.Eventually(t.remediation).Should(HaveField("Nodes", Not(BeEmpty())))
			t.awaitRepairPass()
			end()
		}
	}
}

func localFaults() []fault {
	var (
		conflict = httpfault.Rule{Match: httpfault.Writes(""), Status: http.StatusConflict}
		lost     = httpfault.Rule{Match: httpfault.Writes(""), DropAnswer: true}
	)
	return []fault{
		{"shoot is down", ofShoot(down, apiServer, nodes, checks)},
		{"shoot hangs", ofShoot(hangs, apiServer, nodes)},
		{"shoot answers 429", ofShoot(answers(http.StatusTooManyRequests), apiServer, nodes)},
		{"shoot answers 500", ofShoot(answers(http.StatusInternalServerError), apiServer, nodes, checks)},
		{"shoot rejects the token", ofShoot(answers(http.StatusUnauthorized), apiServer, nodes, checks)},
		{"shoot takes a permission away", ofShoot(withRule(httpfault.Rule{Match: httpfault.Any("/nodes"), Status: http.StatusForbidden}), nodes)},
		{"shoot answers conflicts", ofShoot(withRule(conflict))},
		{"shoot loses the answers to writes", ofShoot(withRule(lost))},
		{"shoot watch goes silent", ofShoot(silent)},
		{"shoot watch expires", ofShoot(expires)},
		{"seed answers conflicts", ofWrites(ofSeed, conflict)},
		{"seed loses the answers to writes", ofWrites(ofSeed, lost)},
		{"garden answers conflicts", ofWrites(ofGarden, conflict)},
		{"garden loses the answers to writes", ofWrites(ofGarden, lost)},
		{"node clock is years ahead", nodeClock(10)},
		{"node clock is years behind", nodeClock(-10)},
		{"ShootHealth is deleted", healthDeleted},
		{"ShootHealth is edited", healthEdited},
	}
}

func globalFaults() []fault {
	return []fault{
		{"seed is down", ofWholeSeed(down)},
		{"seed hangs", ofWholeSeed(hangs)},
		{"seed answers 429", ofWholeSeed(answers(http.StatusTooManyRequests))},
		{"seed answers 500", ofWholeSeed(answers(http.StatusInternalServerError))},
		{"seed answers 503 until its kinds are stale", ofWholeSeed(untilStale(answers(http.StatusServiceUnavailable)))},
		{"seed watches go silent", ofSeedWatches(silent)},
		{"seed watches expire", ofSeedWatches(expires)},
		{"seed takes a permission away", seedPermission},
		{"garden is down", ofGarden(noticed(down))},
		{"garden hangs", ofGarden(hangs)},
		{"garden answers 429", ofGarden(answers(http.StatusTooManyRequests))},
		{"garden answers 500", ofGarden(answers(http.StatusInternalServerError))},
		{"garden watches go silent", ofGarden(unnoticed(silent))},
		{"garden watches expire", ofGarden(unnoticed(expires))},
		{"garden is down when the operator starts", gardenDownAtStart},
		{"operator is killed", killed},
	}
}

func seedPermission(t *trial) {
	end := withRule(httpfault.Rule{Match: httpfault.Any("/etcds$"), Status: http.StatusForbidden})(t, t.seed)
	t.expectNotHealthy(controlPlane)
	end()
	t.recovers(t.victim.matchesTruth)
	t.expectAllSteady(controlPlane)
}

// expectAllSteady is for a fault that hits every shoot. It may change these conditions.
func (t *trial) expectAllSteady(mayChange ...gardencorev1beta1.ConditionType) {
	// Each shoot finds out at its next sync, which begins with a request for /healthz.
	ended := time.Now()
	sync := httpfault.Reads("/healthz").And(func(r httpfault.Request) bool { return r.At.After(ended) })
	for _, s := range t.shoots() {
		t.Eventually(s.way.Requests).WithArguments(sync).ShouldNot(BeEmpty(), s.Name)
	}
	t.awaitVerdicts(t.shoots()...)
	for _, s := range t.shoots() {
		t.Eventually(s.matchesTruth).WithContext(t.ctx).Should(Succeed())
		if s != t.victim {
			t.expectSteady(s, mayChange...)
		}
	}
	t.mayChange = append(t.mayChange, mayChange...)
}

// gardenDownAtStart makes other extensions' reports unread, because only the garden says where their heartbeats are.
func gardenDownAtStart(t *trial) {
	ofGarden(downAtStart)(t)
	t.expectAllSteady(controlPlane, nodes)
}

func downAtStart(t *trial, w way) func() {
	t.operator.Kill()
	end := down(t, w)
	t.Expect(t.operator.Restart(t.ctx)).To(Succeed())
	if *soak > 0 {
		// The operator waits 20 seconds for the garden before it goes on without.
		return noticed(func(*trial, way) func() { return end })(t, w)
	}
	return end
}

func killed(t *trial) {
	t.pauseInSeed(true)
	t.setBroken(true)
	t.toggleEventLogger()
	time.Sleep(time.Duration(t.random.Int64N(int64(100 * time.Millisecond))))
	t.operator.Kill()
	t.setBroken(false)
	t.pauseInSeed(false)
	t.Expect(t.operator.Restart(t.ctx)).To(Succeed())
	t.recovers(t.victim.matchesTruth)
}
