package health_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// neverUnread says why a field of Snapshot or Inside needs no place for an error.
var neverUnread = map[string]string{
	"Namespace":   "it is given, not read",
	"Shoot":       "without it there is no snapshot",
	"Seed":        "it comes with the Shoot, or is covered by Garden.Err",
	"Extension":   "if it cannot be read, there is no snapshot",
	"Health":      "if it cannot be read, there is no snapshot",
	"ErrorsSince": "the controller works it out",
	"SeenSince":   "the controller works it out",
	"Cluster":     "without it there is no snapshot",
	"Changes":     "they only add to a cause, which keeps those that it has",
}

// mayGoUnnoticed says why a shoot may stay green, and be repaired, while a part, or those under a field, are unread. They
// must still hide no failure.
var mayGoUnnoticed = map[string]string{
	"SeedEvidence":     "it only explains a failure that was found without it, and a healthy shoot has none",
	"ShootEvidence":    "it only explains a failure that was found without it, and a healthy shoot has none",
	"Garden.Mutes.Err": "a mute changes no condition and no repair",
}

// onlyForRisks are the parts that no condition reads. Package risk tests that it says when they are unread.
var onlyForRisks = []string{"Inside.Budgets.Err", "Inside.Webhooks.Err", "Inside.Metrics.Err"}

// typoInGarden is the one failure that may go unseen. An operator that has never read the garden has only the Cluster resource's
// configuration, which is valid. Repairs stay held, and Unknown would be wrong for all other shoots of the seed.
const typoInGarden = "a typo in the garden"

// oneCheck is the only part that reflection cannot find, because a check's result has no place for an error: it is absent
// until it is read, and a finding if that fails.
const oneCheck = "Inside.Checks.Value[]"

var markings = []marking{
	{err: errDown}, {err: errDown, keepsData: true},
	{err: snapshot.ErrPending}, {err: snapshot.ErrPending, keepsData: true},
}

func (m marking) String() string {
	return fmt.Sprintf("%q, data kept: %t", m.err, m.keepsData)
}

// subject is a snapshot whose parts are marked and restored in place.
type subject struct {
	*snapshot.Snapshot
	resolver *config.Resolver
}

func subjectOf(t *testing.T, shoot *fixture.Shoot) subject {
	s, settings := shoot.Read(t)
	return subject{s, config.NewResolver(settings.Operator)}
}

// whileUnread calls visit for each part, while only that one is marked.
func (s subject) whileUnread(m marking, visit func(part string)) {
	m.each(reflect.ValueOf(s.Snapshot), "", visit)
	results := s.Inside.Checks.Value
	for _, check := range customcheck.All(s.resolver.Resolve(s.Snapshot).Checks...) {
		read := results[check.Key()]
		if results[check.Key()] = check.Unreadable(m.err); snapshot.Pending(m.err) {
			delete(results, check.Key())
		}
		visit(oneCheck)
		results[check.Key()] = read
	}
}

func (s subject) status() v1alpha1.ShootHealthStatus {
	return health.Evaluate(s.Snapshot, s.resolver.Resolve(s.Snapshot), testingclock.NewFakeClock(fixture.Now)).Status
}

// green returns the conditions that are True. A repair that goes as planned is no failure, so it counts as True.
func (s subject) green() sets.Set[gardencorev1beta1.ConditionType] {
	green := sets.New[gardencorev1beta1.ConditionType]()
	for _, condition := range s.status().Conditions {
		if condition.Status == gardencorev1beta1.ConditionTrue || condition.Reason == reason.RepairInProgress {
			green.Insert(condition.Type)
		}
	}
	return green
}

func (s subject) actions() []remediation.Action {
	return remediation.Decide(s.Snapshot, s.resolver.Resolve(s.Snapshot), deadline.New(fixture.Now)).Actions
}

// begun returns the repairs that are opened and the steps that are started, such as "start replaceMachine on a1".
func (s subject) begun() sets.Set[string] {
	begun := sets.New[string]()
	for _, action := range s.actions() {
		if action.Verb == remediation.Open || action.Verb == remediation.Start {
			steps := action.Repair.Status.Steps
			begun.Insert(fmt.Sprintf("%s %s on %s", action.Verb, steps[len(steps)-1].Kind, action.Repair.Spec.NodeName))
		}
	}
	return begun
}

// recordOf returns the record that is opened for the shoot's due node. Its step has yet to start.
func recordOf(t *testing.T, shoot *fixture.Shoot) *v1alpha1.NodeRemediation {
	actions := subjectOf(t, shoot).actions()
	NewWithT(t).Expect(actions).To(ConsistOf(HaveField("Verb", remediation.Open)))
	record := actions[0].Repair
	record.ObjectMeta = fixture.InNamespace("repair")
	return record
}

// withEveryFeature returns a healthy shoot for which every part is read.
func withEveryFeature() *fixture.Shoot {
	return healthy().
		WithCareConfig(`checks: [{name: owners, resources: {apiVersion: v1, kind: Node}, current: "true"}]`).
		WithOperatorConfig(`checks: [{name: operators, resources: {apiVersion: v1, kind: Node}, current: "true"}]`)
}

func withDueNode() *fixture.Shoot { return withEveryFeature().WithDeadNode("a1", 6*time.Minute) }

// troubledShoots have failures that a part shows, or repairs that a part holds.
func troubledShoots(t *testing.T) map[string]*fixture.Shoot {
	const template = "steps: [{template: {apiVersion: example.com/v1, kind: RebootTemplate, namespace: x, name: x}}]"
	edited := func(edit func(*snapshot.Snapshot)) fixture.Change {
		return func(s *fixture.Shoot) { s.WithSnapshot(edit) }
	}
	exhausted := recordOf(t, withDueNode())
	exhausted.Status.Phase, exhausted.Status.Steps[1].State = v1alpha1.RepairExhausted, v1alpha1.StepTimedOut
	longHeld := v1alpha1.ShootHealthStatus{Remediation: &v1alpha1.RemediationStatus{Nodes: []v1alpha1.NodeStatus{
		{Name: "a1", State: v1alpha1.NodeHeld, Since: fixture.Ago(2 * time.Hour), HeldSince: new(fixture.Ago(2 * time.Hour))},
	}}}
	troubles := map[string]fixture.Change{
		"/healthz fails": edited(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value = snapshot.Healthz{Failure: "refused"} }),
		"a crash loop": func(s *fixture.Shoot) {
			withEvidence(t, s.WithFailingDeployment("kube-scheduler", fixture.Crashing("OOMKilled", 137)).
				WithFailingSystemComponent("coredns", fixture.Crashing("Error", 1)))
		},
		"a failing check": func(s *fixture.Shoot) {
			s.WithCareConfig(`checks: [{name: fails, resources: {apiVersion: v1, kind: Node}, failed: "true"}]`)
		},
		"a meltdown":            func(s *fixture.Shoot) { s.WithMeltdown("machine-controller-manager") },
		"a pause in the garden": func(s *fixture.Shoot) { s.WithGardenCareConfig("remediation: {pauseRequests: [x]}") },
		typoInGarden:            func(s *fixture.Shoot) { s.WithGardenCareConfig("remediation: {mood: DryRun}") },
		"a rollout":             func(s *fixture.Shoot) { s.WithRollout("general-a") },
		"a long hold": func(s *fixture.Shoot) {
			s.WithDeadNode("a1", 2*time.Hour).WithRollout("general-a").WithHealth(longHeld)
		},
		"a frozen MachineSet": fixture.Edit("general-a", func(s *machinev1alpha1.MachineSet) { s.Labels["freeze"] = "True" }),
		"a preserved Machine": func(s *fixture.Shoot) { s.WithPreserved("a1") },
		"an exhausted repair": func(s *fixture.Shoot) { s.InSeed(exhausted) },
		"a missing template":  func(s *fixture.Shoot) { s.WithPolicy(template) },
		"another remediator":  edited(func(s *snapshot.Snapshot) { s.Inside.OtherRemediators.Value = []string{`NodeHealthCheck "all"`} }),
		"a claimed node": edited(func(s *snapshot.Snapshot) {
			s.Inside.Leases.Value.Maintenance = map[string]snapshot.MaintenanceLease{"a1": {Holder: "other", Expires: fixture.Now.Add(time.Hour)}}
		}),
		"a condition that only the Machine lists": func(s *fixture.Shoot) {
			s.WithNodeCondition("b1", "GPULost", "True", "Xid79", time.Hour).With(fixture.Edit("machine-b1", func(m *machinev1alpha1.Machine) {
				m.Spec.MachineConfiguration = &machinev1alpha1.MachineConfiguration{NodeConditions: new("GPULost")}
			}))
		},
	}
	shoots, allGreen := map[string]*fixture.Shoot{"a due node": withDueNode()}, subjectOf(t, withEveryFeature()).green()
	for name, trouble := range troubles {
		shoots[name] = withEveryFeature().With(trouble)
		shoots["a due node and "+name] = withDueNode().With(trouble)
		shoots["a recorded step and "+name] = withDueNode().InSeed(recordOf(t, withDueNode())).With(trouble)
		if subjectOf(t, shoots[name]).green().Equal(allGreen) && subjectOf(t, shoots["a due node and "+name]).begun().Len() > 0 {
			t.Errorf("%q neither fails a condition nor holds a repair, so it tests nothing", name)
		}
	}
	for seed := range uint64(30) {
		shoots[fmt.Sprint("random shoot ", seed)] = fixture.RandomShoot(seed)
	}
	return shoots
}

func TestWhatIsReadCanSayThatItWasNot(t *testing.T) {
	var withoutError []string
	for _, holder := range []reflect.Type{reflect.TypeFor[snapshot.Snapshot](), reflect.TypeFor[snapshot.Inside]()} {
		for field := range holder.Fields() {
			if len(partsIn(field.Type, "")) == 0 {
				withoutError = append(withoutError, field.Name)
			}
		}
	}
	g := NewWithT(t)
	g.Expect(withoutError).To(ConsistOf(slices.Collect(maps.Keys(neverUnread))), "make the field a Part, or give the reason in neverUnread")
	for field, value := range reflect.ValueOf(snapshot.Unread(errDown)).Fields() {
		g.Expect(value.Interface()).To(HaveField("Err", errDown), "snapshot.Unread must mark %s", field.Name)
	}
}

func TestEveryUnreadPartTakesAConditionFromTrueOrHoldsRepairs(t *testing.T) {
	g, well := NewWithT(t), subjectOf(t, withEveryFeature())
	due, recorded := subjectOf(t, withDueNode()), subjectOf(t, withDueNode().InSeed(recordOf(t, withDueNode())))
	allGreen := well.green()
	g.Expect(well.status().Conditions).To(HaveLen(allGreen.Len()))
	g.Expect(recorded.begun()).To(HaveKey("start replaceMachine on a1"))

	for _, m := range markings {
		// A part that occurs several times, such as each report's heartbeat, must be noticed each time.
		staysGreen, repairs, seen := sets.New[string](), sets.New[string](), sets.New[string]()
		well.whileUnread(m, func(part string) {
			if seen.Insert(part); well.green().IsSuperset(allGreen) {
				staysGreen.Insert(part)
			}
		})
		for _, s := range []subject{due, recorded} {
			s.whileUnread(m, func(part string) {
				if s.begun().Len() > 0 {
					repairs.Insert(part)
				}
			})
		}

		for _, part := range onlyForRisks {
			staysGreen.Delete(part)
		}
		exempted := sets.New[string]()
		for _, part := range append(partsIn(reflect.TypeFor[snapshot.Snapshot](), ""), oneCheck) {
			switch field, _, _ := strings.Cut(part, "."); {
			case seen.Has(part) && (!staysGreen.Has(part) || !repairs.Has(part)):
			case mayGoUnnoticed[part] != "":
				exempted.Insert(part)
			case mayGoUnnoticed[field] != "":
				exempted.Insert(field)
			case !seen.Has(part):
				t.Errorf("withEveryFeature has no %s. Give it one, or give the reason in mayGoUnnoticed", part)
			default:
				t.Errorf("nothing notices %s (%s). Have a check or a guard look at it, or give the reason in mayGoUnnoticed", part, m)
			}
		}
		g.Expect(exempted).To(Equal(sets.KeySet(mayGoUnnoticed)), "an exemption is no longer needed")
	}
}

func TestAnUnreadPartHidesNoFailureAndLiftsNoHold(t *testing.T) {
	for name, shoot := range troubledShoots(t) {
		t.Run(name, func(t *testing.T) {
			s := subjectOf(t, shoot)
			compare := func(when string, markings []marking) {
				green, begun := s.green(), s.begun()
				for _, m := range markings {
					s.whileUnread(m, func(part string) {
						exempt := strings.HasSuffix(name, typoInGarden) && s.Garden.Shoot == nil && !snapshot.Pending(m.err)
						if hidden := s.green().Difference(green); hidden.Len() > 0 && !exempt {
							t.Errorf("%s, without %s (%s), %v becomes True", when, part, m, sets.List(hidden))
						}
						if lifted := s.begun().Difference(begun); lifted.Len() > 0 {
							t.Errorf("%s, without %s (%s), the plan is to %v", when, part, m, sets.List(lifted))
						}
					})
				}
			}
			// Until its first read a part keeps the previous verdict, which is here from before the trouble.
			failures := slices.DeleteFunc(slices.Clone(markings), func(m marking) bool { return snapshot.Pending(m.err) })
			compare("as the trouble begins", failures)
			s.Health = &v1alpha1.ShootHealth{Status: s.status()}
			compare("once it is known", markings)
		})
	}
}
