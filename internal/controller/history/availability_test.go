package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The test in this file breaks a shoot at random, and has health.Evaluate judge it and the recorder write its history. What
// it expects follows from the faults alone, and not from any condition.

const (
	api, controlPlane, nodes = gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootEveryNodeReady

	seconds          = 2 * 3600
	thresholdSeconds = 60
)

// faults are what is wrong with the shoot in one second.
type faults struct {
	outOfMemory bool
	// underPressure is one node, and dead are twenty, whose causes are merged with its.
	underPressure, dead bool
}

// A second is the true state of the world.
type second struct {
	faults
	healthzFails, reconciling         bool
	writesFail, readsFail, answerLost bool
}

// spells returns for each second whether something is going on. The first second and the last minutes are calm.
func spells(random *rand.Rand, lengths ...int) []bool {
	on := []bool{false}
	for len(on) < seconds-1500 {
		on = append(on, make([]bool, 1+random.IntN(fixture.Pick(random, 20, 400)))...)
		on = append(on, slices.Repeat([]bool{true}, fixture.Pick(random, lengths...))...)
	}
	return append(on, make([]bool, seconds-len(on))...)
}

func randomSeconds(random *rand.Rand) []second {
	var (
		all                             = make([]second, seconds)
		healthzFails, outOfMemory       = spells(random, 1, 7, 45, 100, 333), spells(random, 5, 50, 70, 400)
		underPressure, dead             = spells(random, 30, 500), spells(random, 10, 200)
		reconciling                     = spells(random, 15, 150, 600)
		writesFail, readsFail, answered = spells(random, 3, 200, 900), spells(random, 40, 300), spells(random, 100)
	)
	for i := 1; i < seconds; i++ {
		all[i] = second{
			faults:       faults{outOfMemory[i], underPressure[i], dead[i]},
			healthzFails: healthzFails[i], reconciling: reconciling[i], writesFail: writesFail[i], readsFail: readsFail[i], answerLost: answered[i],
		}
		// An operation explains nodes that begin to fail during it, since they have no deeper cause. That is no outage.
		if before := all[i-1]; reconciling[i] && !before.underPressure && !before.dead {
			all[i].underPressure, all[i].dead = false, false
		}
	}
	return all
}

// truth returns how each second counts for the condition.
func truth(all []second, of gardencorev1beta1.ConditionType) []v1alpha1.TimeState {
	states, failedFor := slices.Repeat([]v1alpha1.TimeState{v1alpha1.TimeGood}, len(all)), 0
	for i, s := range all {
		if failedFor++; !s.outOfMemory {
			failedFor = 0
		}
		switch {
		case of == api && s.healthzFails, of == nodes && s.dead, of == controlPlane && failedFor > thresholdSeconds+1:
			states[i] = v1alpha1.TimeDown
		case of == nodes && s.underPressure:
			states[i] = v1alpha1.TimeOwner
		case of == controlPlane && failedFor == thresholdSeconds+1:
			copy(states[i-thresholdSeconds:], slices.Repeat([]v1alpha1.TimeState{v1alpha1.TimeDown}, failedFor))
		}
	}
	return states
}

// sum counts the seconds of each kind.
func sum(states []v1alpha1.TimeState) v1alpha1.Sums {
	count := func(state v1alpha1.TimeState) int64 { return int64(lo.Count(states, state)) }
	return v1alpha1.Sums{GoodSeconds: count(v1alpha1.TimeGood), DownSeconds: count(v1alpha1.TimeDown), OwnerSeconds: count(v1alpha1.TimeOwner)}
}

// incidents counts the failures, but for those whose faults the last incident had less than ten minutes before.
func incidents(all []second, of gardencorev1beta1.ConditionType) (count int64) {
	// lastSeen has the faults of the last incident, and isOpen whether that goes on.
	lastSeen, isOpen := map[string]int{}, false
	for i, state := range truth(all, of) {
		if state == v1alpha1.TimeGood {
			isOpen = false
			continue
		}
		faults := lo.Keys(lo.PickByValues(map[string]bool{
			"the only one": of != nodes, "dead": of == nodes && all[i].dead, "pressure": of == nodes && all[i].underPressure,
		}, []bool{true}))
		if !isOpen && slices.ContainsFunc(faults, func(fault string) bool { return lastSeen[fault] == 0 || i-lastSeen[fault] > 600 }) {
			count, lastSeen = count+1, map[string]int{}
		}
		for _, fault := range faults {
			lastSeen[fault], isOpen = i, true
		}
	}
	return count
}

// A stage has the snapshot of each set of faults.
type stage struct {
	snapshots map[faults]*snapshot.Snapshot
	settings  *config.Settings
}

func (st *stage) snapshotOf(t *testing.T, f faults) snapshot.Snapshot {
	if st.snapshots[f] == nil {
		shoot := fixture.HealthyShootOf(20).WithOperatorConfig("conditions: {thresholds: {EveryNodeReady: 0s}}\nremediation: {mode: Disabled}")
		if f.outOfMemory {
			shoot.WithFailingDeployment("kube-scheduler", fixture.Crashing("OOMKilled", 137))
		}
		if f.underPressure {
			shoot.WithNodeCondition("a1", corev1.NodeDiskPressure, corev1.ConditionTrue, "KubeletHasDiskPressure", time.Hour)
		}
		for i := 1; f.dead && i <= 20; i++ {
			shoot.WithDeadNode(fmt.Sprint("b", i), time.Hour)
		}
		s, settings := shoot.Read(t)
		// The fixture's heartbeats would grow stale.
		s.Reports.Value = nil
		evidence.ReadOnce(t.Context(), s, health.Evaluate(s, settings, newRig(t).clock).Suspects, shoot.Seed, shoot.Inside, fixture.Now)
		st.snapshots[f], st.settings = s, settings
	}
	return *st.snapshots[f]
}

// play lives through the seconds, and calls renewed after each renewal of the Lease with the number of those that have passed.
func (st *stage) play(t *testing.T, r *rig, all []second, renewed func(passed int)) (pardoned, merged bool) {
	var (
		next      time.Time
		operation = gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Succeeded"}
	)
	for i, now := range all {
		before := all[max(i-1, 0)]
		if now.reconciling != before.reconciling {
			operation.State, operation.LastUpdateTime = "Succeeded", metav1.NewTime(r.clock.Now())
			if now.reconciling {
				operation.State = "Processing"
			}
		}
		r.readErr, r.writeErr, r.onlyAnswerLost, r.evaluated = nil, nil, now.answerLost, r.clock.Now()
		if now.readsFail {
			r.readErr = errUnavailable
		}
		if now.writesFail {
			r.writeErr = errUnavailable
		}
		changed := i == 0 || now != before || !next.IsZero() && !r.clock.Now().Before(next)
		if changed {
			s := st.snapshotOf(t, now.faults)
			s.Health, s.Shoot = r.health, s.Shoot.DeepCopy()
			s.Shoot.Status.LastOperation = &operation
			if now.healthzFails {
				s.Inside.Healthz.Value.Failure = "connection refused"
			}
			result := health.Evaluate(&s, st.settings, r.clock)
			r.health.Status, next = result.Status, result.Next
			pardoned = pardoned || len(result.Status.Pardons) > 0
			merged = merged || now.underPressure && now.dead && len(result.Status.Causes) < 20
		}
		renews := i%int(period.Seconds()) == 0
		if renews {
			r.Expect(r.recorder.lease.renew(r.ctx)).To(Succeed())
			renewed(i)
		}
		if changed || renews {
			r.Expect(r.recorder.Reconcile(r.ctx, fixture.Namespace)).Error().NotTo(HaveOccurred())
			r.write()
		}
		r.clock.Step(time.Second)
	}
	return pardoned, merged
}

// sumsOf returns what is reported for the condition.
func (r *rig) sumsOf(condition gardencorev1beta1.ConditionType) (sums v1alpha1.Sums) {
	for _, a := range r.report() {
		if a.Condition == condition {
			sums = a.Sums
		}
	}
	sums.Recoveries, sums.RecoverySeconds = 0, 0
	return sums
}

func TestAvailabilityEqualsTheTrueStateOfEachSecond(t *testing.T) {
	st := &stage{snapshots: map[faults]*snapshot.Snapshot{}}
	for seed := range uint64(12) {
		restarts := seed%2 == 1
		t.Run(fmt.Sprint("seed ", seed, " restarts ", restarts), func(t *testing.T) {
			var (
				random, r = rand.New(rand.NewPCG(seed, 0)), newRig(t)
				all       = randomSeconds(random)
				want      = map[gardencorev1beta1.ConditionType][]v1alpha1.TimeState{api: truth(all, api), controlPlane: truth(all, controlPlane), nodes: truth(all, nodes)}
				// lost are the seconds that a restart has taken with it: those since the first change that was not written.
				lost int64
			)
			claimsNoMoreThanIsTrue := func(passed int) {
				for condition, states := range want {
					got, want := r.sumsOf(condition), sum(states[:passed])
					r.Expect(got.GoodSeconds).To(BeNumerically("<=", want.GoodSeconds), "%s after %d s", condition, passed)
					r.Expect(got.OwnerSeconds).To(BeNumerically("<=", want.OwnerSeconds), "%s after %d s", condition, passed)
					r.Expect(got.DownSeconds+got.OwnerSeconds).To(BeNumerically("<=", want.DownSeconds+want.OwnerSeconds), "%s after %d s", condition, passed)
				}
			}
			pardoned, merged := st.play(t, r, all, func(passed int) {
				if passed > 0 && random.IntN(4) == 0 {
					claimsNoMoreThanIsTrue(passed)
				}
				if passed > 0 && restarts && random.IntN(20) == 0 {
					if since, behind := r.recorder.lease.backlogs.starts()[fixture.Namespace]; behind {
						// A failure that was within its threshold by then is lost from its start.
						lost += int64(r.clock.Since(since).Seconds()) + thresholdSeconds
					}
					r.restart()
				}
			})
			r.Expect(pardoned && merged).To(BeTrue(), "the seconds must have pardons and merged causes")
			claimsNoMoreThanIsTrue(seconds)
			for condition, states := range want {
				got := r.sumsOf(condition)
				r.Expect(got.GoodSeconds+got.DownSeconds+got.OwnerSeconds).To(BeNumerically(">=", seconds-lost), "%s", condition)
				if lost == 0 {
					want := sum(states)
					want.Incidents = incidents(all, condition)
					r.Expect(got).To(Equal(want), "%s", condition)
				}
			}
		})
	}
}
