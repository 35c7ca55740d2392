package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// night is what a case may change. By default, 250 shoots of five seeds have been watched for a month, and two hours have passed.
type night struct {
	fleet
	Rules
	coverage history.Coverage
	unread   int
}

func (n *night) decide() Decision {
	return n.Decide(n.read(n.Rules, n.coverage), n.unread, at(2*hour).Time)
}

func newNight() *night {
	return &night{fleet: newFleet(250, 50, 30*day), Rules: defaults(), coverage: ran(-30*day, 2*hour)}
}

type verdictCase struct {
	happens func(n *night, f fleet)
	want    Verdict
	// says is in the decision's JSON. lines, if set, is how many changes it lists.
	says  string
	lines int
}

func expectVerdicts(t *testing.T, cases map[string]verdictCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, n := NewWithT(t), newNight()
			c.happens(n, n.fleet)
			d := n.decide()
			encoded := string(lo.Must(json.Marshal(d)))
			g.Expect(d.Verdict).To(Equal(c.want), encoded)
			g.Expect(encoded).To(ContainSubstring(c.says))
			g.Expect(d.Stop != nil).To(Equal(c.want == Stop))
			if c.lines > 0 {
				g.Expect(d.Changes).To(HaveLen(c.lines))
			}
		})
	}
}

func TestWhatStopsARollout(t *testing.T) {
	few := func(changed int) func(*night, fleet) {
		return func(n *night, _ fleet) {
			n.fleet, n.coverage = newFleet(changed+9, 50, minute), ran(-minute, 2*hour)
			n.fleet[:changed].upgrade(0)[:3].fail(minute, forever, rejected)
		}
	}
	expectVerdicts(t, map[string]verdictCase{
		"7 of 9 against 2 of 241": {func(_ *night, f fleet) {
			f[:9].upgrade(0)[:6].fail(4*minute, forever, noAnswer, rejected)
			f[6:7].fail(2*minute, 9*minute, crashing)
			f[100:102].fail(hour, forever, crashing)
		}, Stop, "Gardener v1.156.0: 7 of 9 shoots failed since, and 2 of 241 without it. Most: ConfigurationRejected kube-apiserver.", 1},
		"3 of 3 against 0 of 9, with no past": {few(3), Stop, "3 of 3 shoots failed since, and 0 of 9 without it", 1},
		"3 of 6 against 0 of 9, with no past": {few(6), Stop, "3 of 6", 1},
		"2 of 2 are too few": {func(_ *night, f fleet) { f[:2].upgrade(0).fail(minute, forever, rejected) },
			Undecided, "too few to rule out chance", 1},
		"failures that come late, as from a leak": {func(_ *night, f fleet) {
			for i := range f[:30].upgrade(0)[:10] {
				f[i:i+1].fail(hour+time.Duration(i)*5*minute, forever, crashing)
			}
		}, Stop, "10 of 30", 1},
		"a change that has reached every shoot is compared with the day before": {func(_ *night, f fleet) {
			f[200:203].fail(-5*hour, -4*hour, crashing)
			f.upgrade(0)[:40].fail(5*minute, forever, rejected)
		}, Stop, "40 of 250 shoots failed since, and 3 of 250 in the day before", 1},
		"one straggler that fails does not excuse the rest": {func(_ *night, f fleet) {
			f[:249].upgrade(0)[:40].fail(5*minute, forever, rejected)
			f[249:].fail(5*minute, forever, crashing)
		}, Stop, "1 of 1 without it", 1},
		"two bad releases do not excuse each other": {func(n *night, f fleet) {
			n.fleet = f[:12]
			f[:3].image(0, "kube-apiserver", "kube-apiserver:v1.33.5").fail(minute, forever, rejected)
			f[3:6].image(0, "kube-apiserver", "kube-apiserver:v1.34.1").fail(minute, forever, rejected)
		}, Stop, "3 of 3 shoots failed since, and 0 of 6", 2},
		"a change that was rolled back still stops": {func(_ *night, f fleet) {
			f[:5].upgrade(0).fail(minute, 20*minute, rejected).gardener(15*minute, "v1.155.2")
		}, Stop, `"replaced":5`, 1},
		"a burst that no seed could cause, long after the change": {func(n *night, f fleet) {
			n.fleet = f[:12].upgrade(0).fail(35*minute, forever, rejected)
		}, Stop, "12 of 12", 1},
		"or with no heed of when each shoot got it": {func(n *night, f fleet) {
			n.fleet = f[:20]
			for i := range n.fleet {
				f[i:i+1].upgrade(time.Duration(i)*minute).fail(21*minute, forever, rejected)
			}
		}, Stop, "20 of 20", 1},
		"new Pods that fail while the old ones serve": {func(_ *night, f fleet) {
			f[:4].upgrade(0).risk(minute, v1alpha1.Risk{Reason: "RolloutFailing", Cause: &v1alpha1.Cause{Reason: "CrashLoop", Name: "kube-apiserver"}})
		}, Stop, "Most: CrashLoop kube-apiserver.", 1},
		"a failure from before that comes back after the change": {func(_ *night, f fleet) {
			before, after := crashing, crashing
			before.Since, before.End, before.Outage = new(at(-2*minute)), new(at(-time.Second)), 1
			before.Changes = []v1alpha1.Change{{At: at(-3 * minute), Kind: v1alpha1.ChangeImage}}
			after.Since, after.Outage = new(at(30*time.Second)), 2
			after.Changes = []v1alpha1.Change{{At: at(0), Kind: v1alpha1.ChangeGardener}}
			f[:9].upgrade(0).fail(-2*minute, forever, before, after)
		}, Stop, "9 of 9", 1},
		"reconciliations that fail": {func(_ *night, f fleet) {
			f[:4].upgrade(0).risk(minute, v1alpha1.Risk{Reason: "OperationFailing", Name: "web"})
		}, Stop, "Most: OperationFailing.", 1},
		"a new fault beside an old one": {func(_ *night, f fleet) {
			f[:4].fail(-day, forever, crashing).upgrade(0)
			f[:4].incident(minute, forever, v1alpha1.Incident{Condition: apiServer, Causes: []v1alpha1.IncidentCause{rejected}})
		}, Stop, "4 of 4", 1},
		"a dead node does not excuse what had failed before it": {func(_ *night, f fleet) {
			later := deadNode
			later.Since = new(at(hour))
			f[:4].upgrade(0).fail(minute, forever, rejected, later)
		}, Stop, "Most: ConfigurationRejected", 1},
		"a seed that is full only for the shoots with the change": {func(_ *night, f fleet) {
			f[:8].upgrade(0).fail(minute, forever, noRoom)
		}, Stop, "8 of 8", 1},
		"a change and its failure that were both found late": {func(n *night, f fleet) {
			n.coverage = ran(-30*day, 5*minute, hour, 2*hour)
			f[:4].fail(20*minute, forever, rejected).change(hour, v1alpha1.Change{Kind: v1alpha1.ChangeGardener, To: "v2", FoundLate: true})
		}, Stop, "4 of 4", 1},
		"a change that was seen a moment after its effect": {func(_ *night, f fleet) {
			named := rejected
			named.Changes = f[:4].upgrade(minute)[0].Status.Changes
			f[:4].fail(minute-time.Second, forever, named)
		}, Stop, "4 of 4", 1},
		"the last rollout's failures do not excuse the next": {func(n *night, _ fleet) {
			n.fleet, n.coverage = newFleet(12, 50, 10*minute), ran(-10*minute, 2*hour)
			named := rejected
			named.Changes = n.fleet[:4].gardener(-5*minute, "v1.155.3")[0].Status.Changes
			n.fleet[:4].fail(-4*minute, forever, named)
			n.fleet[4:7].upgrade(0).fail(minute, forever, rejected)
		}, Stop, "3 of 3", 1},
		"an unread seed does not lift a stop": {func(n *night, f fleet) {
			n.unread = 1
			f[:4].upgrade(0).fail(minute, forever, rejected)
		}, Stop, "emergency-stop-reconciliations=true", 1},
		"a tolerance": {func(n *night, f fleet) {
			n.Tolerance = 0.1
			f[:100].upgrade(0)[:10].fail(minute, forever, rejected)
		}, Go, "10 of 100", 1},
	})
}

func TestWhatIsNotHeldAgainstAChange(t *testing.T) {
	expectVerdicts(t, map[string]verdictCase{
		"failures that began before, their relapses and further conditions": {func(_ *night, f fleet) {
			f[:40].upgrade(0)[:9].incident(-hour, forever, v1alpha1.Incident{Condition: controlPlane, Relapses: 4,
				Causes: []v1alpha1.IncidentCause{crashing}})
			f[:9].incident(minute, forever, v1alpha1.Incident{Condition: apiServer, Causes: []v1alpha1.IncidentCause{crashing}})
			f[:9].risk(5*minute, v1alpha1.Risk{Reason: "OperationFailing"})
		}, Go, `"leftOut":{"beganBefore":9}`, 1},
		"the owners' own": {func(_ *night, f fleet) {
			f[:40].upgrade(0)[:5].incident(minute, forever, v1alpha1.Incident{Condition: controlPlane, OwnersOwn: true})
			f[5:10].risk(minute, v1alpha1.Risk{Reason: "OperationFailing", Summary: "The credentials are refused."})
		}, Go, `"leftOut":{"ownersOwn":10}`, 1},
		"new Pods that wait for a dead node": {func(_ *night, f fleet) {
			f[:40].upgrade(0)[:9].risk(minute, v1alpha1.Risk{Reason: "RolloutFailing", Cause: &v1alpha1.Cause{Reason: "NodeDown", Root: "n7"}})
		}, Go, `"leftOut":{"seedFault":9}`, 1},
		"Pods that stay unscheduled": {func(_ *night, f fleet) {
			f[:60].upgrade(0)[:40].fail(minute, forever, v1alpha1.IncidentCause{Reason: "NotScheduled", Root: "the seed's scheduler"})
		}, Undecided, `"unclear":40`, 1},
		"a blip just before the change hides nothing": {func(_ *night, f fleet) {
			named := rejected
			named.Changes = []v1alpha1.Change{{Kind: v1alpha1.ChangeGardener, At: at(0)}}
			f[:4].incident(-minute, -minute/2, v1alpha1.Incident{Condition: "EveryNodeReady"}).upgrade(0).fail(minute/2, forever, named)
		}, Stop, "4 of 4", 1},
		"risks that are no failure": {func(_ *night, f fleet) { f[:40].upgrade(0).risk(minute, v1alpha1.Risk{Reason: "EtcdNearlyFull"}) },
			Go, "0 of 40", 1},
		"one outage of several conditions counts once": {func(_ *night, f fleet) {
			for _, condition := range gardenersConditions {
				f[:9].upgrade(0)[:1].incident(minute, forever, v1alpha1.Incident{Condition: condition})
			}
		}, Undecided, "1 of 9", 1},
		"a dead node under every shoot with the change": {func(_ *night, f fleet) {
			f[:50].upgrade(0)[:30].fail(minute, 10*minute, noAnswer, deadNode)
			f[30:].fail(-2*day, -day, crashing)[:20].fail(2*minute, 10*minute, noAnswer)
		}, Go, `"leftOut":{"seedFault":50}`, 1},
		"a seed's fault that the others there have too": {func(_ *night, f fleet) {
			f[:45].upgrade(0)
			f[:50].fail(minute, 10*minute, noAnswer)
		}, Undecided, "45 of 45", 1},
		"one root in a seed that has no others": {func(_ *night, f fleet) { f[:50].upgrade(0)[:20].fail(minute, forever, noRoom) },
			Undecided, "one fault of a seed", 1},
		"a burst long after the change, in a seed that has no others": {func(_ *night, f fleet) {
			f[:50].upgrade(0).fail(hour, hour+5*minute, noAnswer)
		}, Undecided, "one fault of a seed", 1},
		"the first of an outage to go on record": {func(_ *night, f fleet) {
			f[:40].upgrade(110 * minute)[:9].fail(118*minute, forever, noAnswer)
			f[40:50].state(118*minute, v1alpha1.TimeUndecided, controlPlane)
		}, Undecided, "9 of 40", 1},
		"shoots that fail all the time": {func(_ *night, f fleet) {
			for start := -day; start < -hour; start += hour {
				f[:3].fail(start, start+minute, crashing)
			}
			f[:40].upgrade(0)[:3].fail(minute, 2*minute, crashing)
		}, Go, "3 of 40", 1},
		"a shoot that has migrated counts once": {func(n *night, f fleet) {
			left := newFleet(2, 50, 30*day).each(func(s *recorded) { s.seed = "old" })
			left.upgrade(0).fail(minute, forever, rejected).state(hour, v1alpha1.TimeUnobserved)
			f[:2].upgrade(0).fail(minute, forever, rejected)
			n.fleet = slices.Concat(left, f)
		}, Undecided, `"with":{"shoots":2,"failed":2},"without":{"shoots":248`, 1},
	})
}

func TestWhatLetsARolloutPass(t *testing.T) {
	twenty := func(then func(*night, fleet)) func(*night, fleet) {
		return func(n *night, f fleet) { then(n, f[:20].upgrade(hour)) }
	}
	const (
		oneShort   = "19 shoots, of the 20 that it needs with --min-shoots 20."
		oneUnclear = "19 shoots, of the 34 that it needs with --min-shoots 20. Wavering or unobserved since: 1 with it, and 0 without."
	)
	expectVerdicts(t, map[string]verdictCase{
		"20 healthy shoots": {twenty(func(*night, fleet) {}), Go, "Healthy with it for 30m: 20 shoots.", 1},
		"not 19":            {func(_ *night, f fleet) { f[:19].upgrade(0) }, Undecided, oneShort, 1},
		"fewer, if asked":   {func(n *night, f fleet) { n.MinShoots = len(f[:3].upgrade(0)) }, Go, "", 1},
		"not too soon":      {func(_ *night, f fleet) { f.upgrade(100 * minute) }, Undecided, "0 shoots, of the 20", 1},
		"a failure calls for more": {twenty(func(_ *night, f fleet) { f[:1].fail(61*minute, 62*minute, crashing) }),
			Undecided, "19 shoots, of the 34", 1},
		"not one that sleeps": {twenty(func(_ *night, f fleet) { f[:1].state(0, v1alpha1.TimeHibernated) }), Undecided, `"unwatched":1`, 1},
		"not one that has just woken": {twenty(func(_ *night, f fleet) { f[:1].state(110*minute, v1alpha1.TimeGood) }),
			Undecided, oneShort, 1},
		"not one with an unknown condition": {twenty(func(_ *night, f fleet) { f[:1].state(0, v1alpha1.TimeUnobserved, apiServer) }),
			Undecided, oneShort, 1},
		"not one whose failure is not on record yet": {twenty(func(_ *night, f fleet) { f[:1].state(hour, v1alpha1.TimeUndecided, apiServer) }),
			Undecided, oneUnclear, 1},
		"not one whose incidents were dropped": {twenty(func(_ *night, f fleet) { f[0].Status.DroppedBefore = new(at(110 * minute)) }),
			Undecided, oneShort, 1},
		"not one whose history cannot be written": {twenty(func(n *night, f fleet) {
			n.coverage.Unrecorded = map[string]time.Time{f[0].Namespace: at(110 * minute).Time}
		}), Undecided, oneUnclear, 1},
		"a condition that is no longer used does not matter": {twenty(func(_ *night, f fleet) {
			f[0].Status.Conditions = append(f[0].Status.Conditions, v1alpha1.ConditionHistory{Type: "Gone", State: v1alpha1.TimeUnobserved})
		}), Go, "", 1},
		"not while the operator was away": {twenty(func(n *night, _ fleet) { n.coverage = ran(-day, 70*minute, 110*minute, 2*hour) }),
			Undecided, "0 shoots, of the 20", 1},
		"not without its Lease":    {twenty(func(n *night, _ fleet) { n.coverage = history.Coverage{} }), Undecided, "0 shoots, of the 20", 1},
		"not with an unread seed":  {twenty(func(n *night, _ fleet) { n.unread = 1 }), Undecided, "cannot pass", 1},
		"not without any change":   {func(*night, fleet) {}, Undecided, "No new version or image is recorded since", 0},
		"not by an earlier change": {func(_ *night, f fleet) { f.upgrade(-minute) }, Undecided, "No new version", 0},
		"not once it has been rolled back": {twenty(func(_ *night, f fleet) { f.gardener(61*minute, "v1.155.2") }),
			Undecided, "No shoot has it any more", 1},
		"a few, if nobody is left to get it": {func(n *night, f fleet) {
			n.fleet = f[:12]
			f[:9].upgrade(0)
			f[9:].state(-hour, v1alpha1.TimeHibernated)
		}, Go, "No shoot is left to get it", 1},
		"even if half of them sleep": {func(n *night, f fleet) {
			n.fleet = f[:12].upgrade(0)
			f[:3].state(-hour, v1alpha1.TimeHibernated)
			f[3:6].state(minute, v1alpha1.TimeHibernated)
		}, Go, "6 shoots. No shoot is left", 1},
		"or a history is left over": {func(n *night, f fleet) {
			n.fleet = f[:12]
			f[:11].upgrade(0)
			f[11:].state(-day, v1alpha1.TimeUnobserved)
		}, Go, "11 shoots. No shoot is left", 1},
		"or there is only one": {func(n *night, f fleet) { n.fleet = f[:1].upgrade(0) }, Go, "1 shoot. No shoot is left", 1},
		"or one has failed and recovered": {func(n *night, f fleet) {
			n.fleet = f[:5].upgrade(0)
			f[:1].fail(minute, 2*minute, crashing)
		}, Go, "1 of 5", 1},
		"not while one of those is down": {func(n *night, f fleet) {
			n.fleet = f[:5].upgrade(0)
			f[:1].fail(minute, forever, crashing)
		}, Undecided, "1 of 5", 1},
		"not by one shoot's own image": {func(_ *night, f fleet) { f[:1].image(0, "rare", "rare:v2") }, Undecided, "1 shoot, of the 20", 1},
		"not while many waver": {func(_ *night, f fleet) { f[:60].upgrade(0)[:40].state(minute, v1alpha1.TimeUndecided, controlPlane) },
			Undecided, "Too many may be failing for it to pass. Wavering or unobserved since: 40 with it, and 0 without.", 1},
		"not while many are unobserved": {func(_ *night, f fleet) {
			f[:60].upgrade(0)[:20].state(minute, v1alpha1.TimeUnobserved, apiServer)
			f[20:40].state(0, v1alpha1.TimeUnobserved)
		}, Undecided, `"unclear":40`, 1},
		"unless as many of the others are": {func(_ *night, f fleet) {
			f[:100].upgrade(0)
			f[80:130].state(minute, v1alpha1.TimeUnobserved, apiServer)
		}, Go, `"unclear":20`, 1},
		"not while the last of those is new": {func(n *night, f fleet) {
			n.fleet = f[:12]
			f[:11].upgrade(0)
			f[11:].upgrade(110 * minute)
		}, Undecided, "", 1},
		"not if two of those have failed": {func(n *night, f fleet) {
			n.fleet = f[:12].upgrade(0)
			f[:2].fail(minute, forever, rejected)
		}, Undecided, "", 1},
	})
}

func TestSeveralChangesAtOnce(t *testing.T) {
	other := v1alpha1.Change{Kind: v1alpha1.ChangeImage, Name: "kube-apiserver", To: "api:v2"}
	expectVerdicts(t, map[string]verdictCase{
		"a version with 15 images is one line": {func(_ *night, f fleet) { f[:4].upgrade(0).images(minute, 15).fail(2*minute, forever, rejected) },
			Stop, `"brings":["Image part-0:v2",`, 1},
		"an image that only some of its shoots get is told apart": {func(_ *night, f fleet) {
			f[:200].upgrade(0).images(minute, 15)[:4].image(minute, "ccm", "example.com/ccm-azure:v9").fail(2*minute, forever, crashing)
		}, Stop, "Image ccm-azure:v9: 4 of 4 shoots failed", 2},
		"one image from several registries": {func(_ *night, f fleet) {
			for i, image := range []string{"eu.example.com/k8s/api:v2", "localhost:5000/api:v2", "us.example.com/api:v2@sha256:abcd"} {
				f[i*50:][:1].image(0, "kube-apiserver", image).fail(minute, forever, rejected)
			}
		}, Stop, "Image api:v2: 3 of 3", 1},
		"an image without a tag": {func(_ *night, f fleet) { f[:1].image(0, "kube-apiserver", "example.com/api@sha256:0123456789abcdef") },
			Undecided, "Image api@sha256:0123456789ab:", 1},
		"one machine image in pools of any name": {func(n *night, f fleet) {
			n.Only = []string{"gardenlinux"}
			for i := range 21 {
				f[i/2:][:10].change(0, v1alpha1.Change{Kind: v1alpha1.ChangeMachineImage, Name: fmt.Sprint("pool-", i), To: "gardenlinux 2"})
			}
		}, Go, "Machine image gardenlinux 2: 0 of 20", 1},
		"a few that got something else are not waited for": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:53].change(hour, other)
		}, Go, `"verdict":"Minor"`, 2},
		"unless that is still spreading": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:53].change(110*minute, other)
		}, Undecided, "", 2},
		"by other means than maintenance": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:53].change(110*minute, v1alpha1.Change{Kind: v1alpha1.ChangeKubernetes, To: "1.33.5", By: v1alpha1.ByMaintenance})
		}, Go, `"verdict":"Minor"`, 2},
		"or is the wider one": {func(_ *night, f fleet) {
			f[:5].upgrade(0).images(0, 1)
			f[50:52].image(0, "rare", "rare:v2")
		}, Undecided, "No shoot is left to get it", 2},
		"or two of them have failed": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:53].change(hour, other)[:2].fail(61*minute, forever, rejected)
		}, Undecided, "", 2},
		"stragglers that catch up are not waited for": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[100:].change(-day, other)
			f[50:53].change(110*minute, other)
		}, Go, `"verdict":"Minor"`, 2},
		"nor are owners, and the images that they bring": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:53].change(110*minute, byOwners).images(111*minute, 3)
		}, Go, "Owners have made this change", 2},
		"owners alone let nothing pass": {func(_ *night, f fleet) { f[:30].change(0, byOwners).images(minute, 3) }, Undecided, "", 1},
		"only the change that is asked for": {func(n *night, f fleet) {
			n.Only = []string{"gardener V1.156"}
			f[:3].upgrade(0)
			f[50:].change(0, other)
		}, Undecided, "Gardener v1.156.0", 1},
		"and the images that came with it": {func(n *night, f fleet) {
			n.Only = []string{"v1.156.0"}
			f[:200].upgrade(0)[:4].image(minute, "ccm", "ccm-azure:v9").fail(2*minute, forever, crashing)
		}, Stop, "Image ccm-azure:v9: 4 of 4", 2},
		"each that is asked for must be found": {func(n *night, f fleet) {
			n.Only = []string{"api:v2", "v1.156.0"}
			f[:30].change(0, other)
		}, Undecided, "in 250 shoots: v1.156.0.", 1},
		"and must pass": {func(n *night, f fleet) {
			n.Only = []string{"api:v2", "v1.156.0"}
			f[:30].upgrade(0)
			f[50:53].change(0, other)
		}, Undecided, "3 shoots, of the 20", 2},
		"an image does not pass for a Gardener version": {func(_ *night, f fleet) { f[:30].change(0, other)[:10].upgrade(0) },
			Undecided, "10 shoots, of the 20", 2},
		"nor for one that was rolled back": {func(_ *night, f fleet) { f[:30].change(0, other)[:10].upgrade(0).gardener(minute, "v1.155.2") },
			Undecided, "No shoot has it any more", 2},
		"but its successor does": {func(_ *night, f fleet) {
			f[:3].upgrade(0)
			f[:30].gardener(70*minute, "v1.156.1")
		}, Go, "The rollout may go on. Passed: Gardener v1.156.1.", 2},
		"a change whose only shoot is down is waited for": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:51].change(0, other).fail(minute, forever, rejected)
		}, Undecided, "1 of 1 shoot", 2},
	})
}

var (
	byOwners      = v1alpha1.Change{Kind: v1alpha1.ChangeKubernetes, To: "1.34.1", OwnersOwn: true}
	byMaintenance = v1alpha1.Change{Kind: v1alpha1.ChangeMachineImage, Name: "pool", To: "linux 2", By: v1alpha1.ByMaintenance}
)

func TestWhatOwnersAndMaintenanceChange(t *testing.T) {
	expectVerdicts(t, map[string]verdictCase{
		"maintenance alone lets nothing pass": {func(_ *night, f fleet) { f[:30].change(0, byMaintenance) },
			Undecided, "Only owners and maintenance have made changes", 1},
		"nor does it pass for another change": {func(_ *night, f fleet) {
			f[:30].change(0, byMaintenance)
			f[50:53].image(0, "kube-apiserver", "api:v2")
		}, Undecided, "3 shoots, of the 20", 2},
		"but it can be stopped": {func(_ *night, f fleet) { f[:4].change(0, byMaintenance).fail(minute, forever, crashing) }, Stop, "4 of 4", 1},
		"owners' failed upgrades are shown, and hold nothing": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:54].change(0, byOwners).fail(minute, forever, rejected)
		}, Go, "Kubernetes 1.34.1: 4 of 4", 2},
		"even in shoots that have long had the change": {func(_ *night, f fleet) {
			f[:24].upgrade(0)[:4].change(hour, byOwners).fail(61*minute, forever, rejected)
		}, Go, `"leftOut":{"ownersOwn":4}`, 0},
		"but they excuse no change that came with them": {func(_ *night, f fleet) {
			f[:24].upgrade(0)[:4].change(0, byOwners).fail(minute, forever, rejected)
		}, Stop, "Gardener v1.156.0: 4 of 24", 1},
		"nor does an image that several of their versions bring stop it": {func(_ *night, f fleet) {
			f[:20].upgrade(0)
			f[50:52].change(0, byOwners)
			f[52:54].change(0, v1alpha1.Change{Kind: v1alpha1.ChangeKubernetes, To: "1.34.2", OwnersOwn: true})
			f[50:54].images(minute, 1).fail(2*minute, forever, rejected)
		}, Go, "Image part-0:v2: 4 of 4", 4},
		"a version that is asked for is stopped": {func(n *night, f fleet) {
			n.Only = []string{"1.34.1"}
			f[:4].change(0, byOwners).images(minute, 3).fail(2*minute, forever, rejected)
		}, Stop, "Kubernetes 1.34.1: 4 of 4", 1},
	})
}

func TestTheSecondWave(t *testing.T) {
	after := func(lead time.Duration, canaries int, then func(canaries, wave fleet)) func(*night, fleet) {
		return func(_ *night, f fleet) { then(f[:canaries].upgrade(-lead), f[230:].upgrade(0)) }
	}
	fail := func(count int, to time.Duration, cause v1alpha1.IncidentCause) func(_, _ fleet) {
		return func(canaries, _ fleet) { canaries[:count].fail(10*minute, to, cause) }
	}
	expectVerdicts(t, map[string]verdictCase{
		"stops if the canaries fail": {after(day, 25, fail(20, forever, rejected)), Stop, "Gardener v1.156.0 in earlier waves: 20 of 25", 2},
		"waits while two are down":   {after(day, 25, fail(2, forever, rejected)), Undecided, "in earlier waves: 2 of 25", 2},
		"but no longer":              {after(day, 25, fail(2, hour, rejected)), Go, "", 1},
		"waits while they are unobserved": {after(day, 25, func(canaries, _ fleet) { canaries.state(minute, v1alpha1.TimeUnobserved) }),
			Undecided, "25 with it", 2},
		"bears with failures at the usual rate":     {after(day, 200, fail(4, forever, crashing)), Go, "", 1},
		"and with an outage of their seed":          {after(day, 50, fail(50, hour, noAnswer)), Go, "", 1},
		"and with shoots that got it weeks earlier": {after(14*day, 25, fail(20, forever, rejected)), Go, "", 1},
		"does not pass on their health": {after(day, 200, func(_, wave fleet) { wave[:10].state(-hour, v1alpha1.TimeHibernated) }),
			Undecided, "10 shoots, of the 20", 1},
		"and is stopped in spite of it": {after(day, 200, func(_, wave fleet) { wave[:4].fail(minute, forever, rejected) }), Stop, "4 of 20", 1},
	})
}

// randomNight has a few changes and failures at any times, also in the future.
func randomNight(t *rapid.T) *night {
	n := newNight()
	n.fleet, n.MinShoots = newFleet(30, rapid.IntRange(1, 30).Draw(t, "seed size"), 30*day), 5
	for range rapid.IntRange(1, 8).Draw(t, "events") {
		from, when := rapid.IntRange(0, 29).Draw(t, "from"), time.Duration(rapid.IntRange(-20, 140).Draw(t, "minute"))*minute
		switch some := n.fleet[from:rapid.IntRange(from, 30).Draw(t, "to")]; rapid.IntRange(0, 4).Draw(t, "kind") {
		case 0, 1:
			some.gardener(when, rapid.SampledFrom([]string{"v1.155.2", "v2", "v3"}).Draw(t, "version")).images(when, 1)
		case 2, 3:
			some.fail(when, when+10*minute, rapid.SampledFrom([]v1alpha1.IncidentCause{rejected, deadNode, noRoom, noAnswer}).Draw(t, "cause"))
		default:
			some.state(when, v1alpha1.TimeHibernated)
		}
	}
	return n
}

func TestReadingSeedsTwiceChangesNothingAndAnUnreadOneOnlyKeepsARolloutFromPassing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, n := NewGomega(func(message string, _ ...int) { t.Fatal(message) }), randomNight(t)
		once := n.decide()
		for _, c := range once.Changes {
			g.Expect(c.With.Shoots + c.Without.Shoots).To(BeNumerically("<=", 30))
			g.Expect(c.With.Failed + c.Soaked).To(BeNumerically("<=", c.With.Shoots))
		}
		n.fleet = slices.Concat(n.fleet, n.fleet)
		g.Expect(n.decide()).To(Equal(once))
		n.unread = 1
		g.Expect(n.decide().Verdict).To(Equal(lo.Ternary(once.Verdict == Stop, Stop, Undecided)))
	})
}

func TestTheAftermathOfAMendingUpdateStopsItOnlyIfItLasts(t *testing.T) {
	mended := func(when time.Duration) func(*night, fleet) {
		return func(_ *night, f fleet) {
			old, left := rejected, crashing
			old.Outage, old.Since, old.End = 1, new(at(-hour)), new(at(when+minute))
			left.Outage, left.Since = 2, old.End
			left.Changes = []v1alpha1.Change{{At: at(when), Kind: v1alpha1.ChangeGardener, To: "v1.156.0"}}
			f[:9].upgrade(when).fail(-hour, forever, old, left)
		}
	}
	expectVerdicts(t, map[string]verdictCase{
		"for two minutes so far": {mended(2*hour - 3*minute), Undecided, "", 1},
		"for an hour":            {mended(hour), Stop, "CrashLoop", 1},
	})
}
