// Package faults_test injects faults under the real operator, and checks after each that no Machine was deleted, nothing
// unread was shown as healthy, no condition flapped, other shoots were left alone, and the right state came back in time.
package faults_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
)

var (
	seed      = flag.Uint64("seed", 1, "decides the order, the length and the victim of the faults")
	soak      = flag.Duration("soak", 0, "inject random faults for this long, instead of each fault once")
	period    = flag.Duration("period", 2*time.Second, "the operator's sync period")
	allowance = flag.Duration("allowance", time.Minute, "what an overloaded machine may add to the two sync periods of a recovery")
)

// fault is one thing that can go wrong. Its run begins and ends with the victim healthy and not paused.
type fault struct {
	name string
	run  func(*trial)
}

// A round is faults that are injected side by side, each at a shoot of its own, and then those that hit every shoot.
type round struct {
	local, repairs, global []fault
}

func TestFaults(t *testing.T) {
	t.Logf("Seed %d, sync period %s", *seed, *period)
	r, random := startRig(t), rand.New(rand.NewPCG(*seed, 0))
	t.Cleanup(func() { t.Log(r.recoveries.table()) })

	if *soak == 0 {
		r.play(t, random, round{pick(random, localFaults(), -1), pick(random, repairFaults(), -1), pick(random, globalFaults(), -1)})
	}
	for end := time.Now().Add(*soak); time.Now().Before(end) && !t.Failed(); {
		r.play(t, random, round{pick(random, localFaults(), len(r.victims)), pick(random, repairFaults(), 3), pick(random, globalFaults(), 2)})
	}

	// Without this, "no Machine was deleted" might hold only because none could be.
	t.Run("a node that is due loses its Machine once, though the answers are lost", func(t *testing.T) {
		trial := r.trial(t, r.victims[0], random.Uint64())
		records := httpfault.Writes(trial.victim.Namespace + "/(noderemediations|shoothealths)")
		deletions := httpfault.On(http.MethodDelete, trial.victim.Namespace+"/machines/")
		defer r.seed.Add(httpfault.Rule{Match: records.Or(deletions), DropAnswer: true}).Release()
		trial.setBroken(true)
		trial.Eventually(trial.victim.DeletedMachines).Should(ConsistOf(HaveField("Node", node)))
		// A step is tried again until its record says that it runs.
		trial.Eventually(trial.openRepairs).Should(ConsistOf(HaveField("Status.Steps", ConsistOf(HaveField("State", v1alpha1.StepRunning)))))
		trial.awaitRepairPass()
		trial.Expect(r.seed.Requests(deletions)).To(HaveLen(1))
	})
}

// pick returns that many faults in random order, or all for -1.
func pick(random *rand.Rand, faults []fault, count int) []fault {
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	if count < 0 {
		return faults
	}
	return faults[:count]
}

func (r *rig) play(t *testing.T, random *rand.Rand, faults round) {
	inTurn := func(victim *trackedShoot, random *rand.Rand, faults []fault) {
		for _, f := range faults {
			// What a failed trial leaves behind would fail the next ones too.
			if !t.Run(f.name, func(t *testing.T) { r.trial(t, victim, random.Uint64()).run(f) }) {
				return
			}
		}
	}
	var lanes sync.WaitGroup
	lane := func(victim *trackedShoot, faults []fault) {
		own := rand.New(rand.NewPCG(random.Uint64(), 0))
		lanes.Go(func() { inTurn(victim, own, faults) })
	}
	for i, victim := range r.victims {
		var share []fault
		for j := i; j < len(faults.local); j += len(r.victims) {
			share = append(share, faults.local[j])
		}
		lane(victim, share)
	}
	lane(r.repairVictim, faults.repairs)
	lanes.Wait()
	inTurn(r.victims[random.IntN(len(r.victims))], random, faults.global)
}

// recoveries are the times from a fault's end to the right state, by fault.
type recoveries struct {
	mutex sync.Mutex
	times map[string][]time.Duration
}

func (r *recoveries) add(name string, took time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.times == nil {
		r.times = map[string][]time.Duration{}
	}
	r.times[name] = append(r.times[name], took)
}

func (r *recoveries) table() string {
	var (
		rows        []string
		all, inTime int
	)
	for name, times := range r.times {
		rows = append(rows, fmt.Sprintf("%-50s %3d times, at worst %5.1f s", name, len(times), slices.Max(times).Seconds()))
		for _, took := range times {
			if all++; took <= 2**period {
				inTime++
			}
		}
	}
	slices.Sort(rows)
	return fmt.Sprintf("%d of %d recoveries took two sync periods or less:\n%s", inTime, all, strings.Join(rows, "\n"))
}
