package notify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const firstOfMany = "Shoot p/s0: NodeDown n7 (API is False)"

func onNode(node string) v1alpha1.Cause {
	return v1alpha1.Cause{Reason: "NodeDown", Name: node, Root: node, Message: "It is not ready.", Next: "kubectl describe node " + node}
}

// failingFor is the status of a shoot whose API server is down for that cause.
func failingFor(cause v1alpha1.Cause) v1alpha1.ShootHealthStatus {
	cause.Explains = []v1alpha1.FindingReference{{Condition: "API", Reason: "NoAnswer"}}
	return v1alpha1.ShootHealthStatus{
		Conditions: []gardencorev1beta1.Condition{{Type: "API", Status: "False", Reason: "NoAnswer"}}, Causes: []v1alpha1.Cause{cause},
	}
}

func (r *rig) fail(shoot string, cause v1alpha1.Cause) { r.observe(shoot, failingFor(cause)) }

func (r *rig) failEach(shoots int, apart time.Duration) {
	for i := range shoots {
		time.Sleep(apart)
		r.fail(fmt.Sprint("s", i), onNode("n7"))
	}
}

func TestASharedCauseIsTheFirstThenTheRestThenTheRecovery(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failEach(10, 2*time.Second)
		r.fail("other", onNode("n8"))
		r.Expect(r.deliveredAfter(59 * time.Second)).To(Equal([]string{firstOfMany, "Shoot p/other: NodeDown n8 (API is False)"}))
		r.Expect(r.deliveredAfter(time.Hour)[2:]).To(Equal([]string{"NodeDown n7 affects 10 shoots"}))
		r.Expect(r.calls[0].Body(1000)).To(HavePrefix("Cause: It is not ready.\nNext: kubectl describe node n7\n"))
		r.Expect(r.calls[2].Changes).To(HaveLen(9))
		r.Expect(r.calls[2].Body(1000)).To(HavePrefix(`Cause: It is not ready.
Next: kubectl describe node n7
Runbook: https://github.com/shoot-care/gardener-extension-shoot-care/blob/main/docs/runbook.md#nodedown
Changed since the last message:
- Shoot p/s1: API is False
`))

		for i := range 10 {
			r.Expect(r.deliveredAfter(30 * time.Second)).To(HaveLen(3))
			r.fail(fmt.Sprint("s", i), v1alpha1.Cause{Reason: "ProbeFailed", Name: "api"})
			r.report(fmt.Sprint("s", i), "True")
		}
		r.Expect(r.deliveredAfter(0)[3:]).To(Equal([]string{"NodeDown n7: all 10 shoots have recovered"}))
		r.report("other", "True")
		r.Expect(r.deliveredAfter(0)[4:]).To(Equal([]string{"Shoot p/other: API has recovered"}))
	})
}

func TestAGroupWaitsNeitherForASteadyStreamNorForAStraggler(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failEach(8, 30*time.Second)
		r.Expect(r.deliveredAfter(0)).To(HaveExactElements(firstOfMany, MatchRegexp("affects [78] shoots")))
		sent := len(r.deliveredAfter(time.Hour))
		for i := range 7 {
			r.report(fmt.Sprint("s", i), "True")
		}
		r.Expect(r.deliveredAfter(14 * time.Minute)).To(HaveLen(sent))
		r.Expect(r.deliveredAfter(time.Minute)[sent:]).To(Equal([]string{"NodeDown n7 no longer affects 7 shoots, but still 1"}))

		r.fail("late", onNode("n7"))
		r.Expect(r.deliveredAfter(time.Second)[sent+1:]).To(Equal([]string{"Shoot p/late: NodeDown n7 (API is False)"}))
	})
}

func TestAShootThatRecoversInPartIsStillAffected(t *testing.T) {
	withRig(t, func(r *rig) {
		report := func(first gardencorev1beta1.ConditionStatus) {
			cause := onNode("n7")
			cause.Explains = []v1alpha1.FindingReference{{Condition: "A"}, {Condition: "B"}, {Condition: "C"}}
			r.observe("s0", v1alpha1.ShootHealthStatus{
				Conditions: []gardencorev1beta1.Condition{{Type: "A", Status: first}, {Type: "B", Status: first}, {Type: "C", Status: "False"}},
				Causes:     []v1alpha1.Cause{cause},
			})
		}
		report("False")
		sent := len(r.deliveredAfter(time.Hour))
		report("True")
		r.Expect(r.deliveredAfter(time.Hour)).To(HaveLen(sent))
	})
}

func TestAGroupThatIsTooLargeIsSplitBetweenShoots(t *testing.T) {
	var changes []notify.Change
	for i := range 200 {
		for _, kind := range []notify.ChangeType{notify.ConditionChanged, notify.ConditionChanged, notify.ConditionRecovered} {
			changes = append(changes, notify.Change{
				Type: kind, Shoot: notify.Shoot{ControlPlaneNamespace: fmt.Sprint("s", i)}, Condition: &notify.Condition{Type: "API"},
				SharedCause: summary.SharedCause{Reason: "NodeDown", Root: "n7"},
			})
		}
	}
	g, grouper := NewWithT(t), notify.Grouper{Wait: time.Minute}
	for _, want := range []string{"NodeDown n7: all 166 shoots have recovered", "NodeDown n7: all 34 shoots have recovered"} {
		due, _ := grouper.Due(changes, nil, time.Now())
		g.Expect(due).To(HaveLen(1))
		g.Expect(due[0].Message.Title()).To(Equal(want))
		changes = changes[len(due[0].Changes):]
	}
	g.Expect(changes).To(BeEmpty())
}

func TestAHeldGroupSurvivesARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failEach(10, time.Second)
		r.stop()
		r.start()
		r.failEach(10, 0)
		r.Expect(r.deliveredAfter(time.Hour)).To(Equal([]string{firstOfMany, "Shoot p/s1: NodeDown n7 (API is False)", "NodeDown n7 affects 10 shoots"}))
	})
}

func TestAFailureWaitsBrieflyForItsEvidence(t *testing.T) {
	withRig(t, func(r *rig) {
		unread := v1alpha1.Cause{Reason: "NoAnswer", Pending: true, Since: new(metav1.Now())}
		r.fail("s0", unread)
		r.fail("slow", unread)
		r.fail("s0", onNode("n7"))
		r.Expect(r.deliveredAfter(notify.EvidenceWait)).To(Equal([]string{firstOfMany}))
		r.fail("slow", unread)
		for _, reason := range []string{"CrashLoop", "NoAnswer", "CrashLoop"} {
			r.fail("slow", v1alpha1.Cause{Reason: reason, Name: "api"})
		}
		r.Expect(r.deliveredAfter(time.Hour)[1:]).To(Equal([]string{"Shoot p/slow: API is False", "Shoot p/slow: now CrashLoop api (API is False)"}))
	})
}

func TestWhateverIsGroupedEachShootEndsWithItsLastChange(t *testing.T) {
	for seed := range uint64(30) {
		withRig(t, func(r *rig) {
			random, failing := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
			for range 80 {
				time.Sleep(time.Duration(random.IntN(40)) * time.Second)
				synctest.Wait()
				r.failWith([]error{nil, nil, nil, errors.New("down")}[random.IntN(4)])
				shoot := fmt.Sprint("s", random.IntN(6))
				if cause := random.IntN(5); cause < 3 {
					r.fail(shoot, []v1alpha1.Cause{onNode("n7"), onNode("n8"), {Reason: "CrashLoop"}}[cause])
					failing[shoot] = true
				} else {
					r.report(shoot, "True")
					delete(failing, shoot)
				}
			}
			r.failWith(nil)
			// The reconciler comes back for the end of a shoot that flaps.
			time.Sleep(5 * time.Minute)
			for i := range 6 {
				if shoot := fmt.Sprint("s", i); !failing[shoot] {
					r.report(shoot, "True")
				}
			}
			told, last := map[string]bool{}, map[string]time.Time{}
			for _, c := range r.callsAfter(time.Hour) {
				for _, change := range c.Changes {
					if name := change.Shoot.Name; c.delivered {
						r.Expect(change.Time.Time).NotTo(BeTemporally("<", last[name]), "seed %d", seed)
						if last[name], told[name] = change.Time.Time, true; !change.Alarming() {
							delete(told, name)
						}
					}
				}
			}
			r.Expect(told).To(Equal(failing), "seed %d", seed)
			r.Expect(testutil.ToFloat64(pending.WithLabelValues("ops"))).To(BeZero(), "seed %d", seed)
		})
	}
}

func TestRecoveriesDoNotWaitForAShootWithAnotherFault(t *testing.T) {
	crashing := v1alpha1.Cause{Reason: "CrashLoop", Name: "api"}
	for name, c := range map[string]struct {
		moveOn func(*rig)
		news   []string
	}{
		"a cause of its own": {func(r *rig) { r.fail("s0", crashing) }, []string{"Shoot p/s0: now CrashLoop api (API is False)"}},
		"no deeper cause": {
			func(r *rig) { r.fail("s0", v1alpha1.Cause{Reason: "NoAnswer"}) }, []string{"Shoot p/s0: API is False, and the causes have changed"},
		},
		"it is Progressing": {func(r *rig) { r.report("s0", "Progressing") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.failEach(10, time.Second)
				sent := len(r.deliveredAfter(time.Hour))
				c.moveOn(r)
				for i := 1; i < 10; i++ {
					r.report(fmt.Sprint("s", i), "True")
				}
				r.Expect(r.deliveredAfter(time.Minute)[sent:]).To(ConsistOf(append(c.news, "NodeDown n7 no longer affects 9 shoots")))

				time.Sleep(time.Hour)
				c.moveOn(r)
				r.report("s0", "True")
				calls := r.callsAfter(0)
				r.Expect(calls[len(calls)-1].Changes).To(ConsistOf(And(HaveField("Type", notify.ConditionRecovered), HaveField("SharedCause", BeZero()))))
			})
		})
	}
}

func TestShootsThatAreSlowToRecoverStayOneGroup(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failEach(10, time.Second)
		sent := len(r.deliveredAfter(time.Hour))
		for i := range 10 {
			r.fail(fmt.Sprint("s", i), v1alpha1.Cause{Reason: "ProbeFailed", Name: "api"})
		}
		r.Expect(r.deliveredAfter(2 * time.Minute)[sent:]).To(Equal([]string{"NodeDown n7 no longer explains the failures of 10 shoots"}))
		r.Expect(r.calls[sent].Body(1000)).To(ContainSubstring("- Shoot p/s0: API is False (now ProbeFailed api)"))
		for i := range 10 {
			time.Sleep(5 * time.Second)
			r.report(fmt.Sprint("s", i), "True")
		}
		r.Expect(r.deliveredAfter(0)[sent+1:]).To(Equal([]string{"NodeDown n7: all 10 shoots have recovered"}))
	})
}
