package notify_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func newRiskWorld(g *WithT) *world {
	w := newWorld(g)
	w.configure(v1alpha1.Notification{Name: "all"}, v1alpha1.Notification{Name: "risks", Risks: true})
	return w
}

// budgets makes a healthy shoot with a risk for each name. The text is new each time.
func (w *world) budgets(names ...string) *world {
	w.nodes("True Fine")
	for _, name := range names {
		w.Health.Status.Risks = append(w.Health.Status.Risks, v1alpha1.Risk{
			Reason: "DrainWillBlock", Namespace: "web", Name: name, Message: w.Now.String(), Next: "kubectl get pdb", NextIn: v1alpha1.InShoot,
		})
	}
	return w
}

func TestARiskIsAnnouncedOnceAndOnlyToThoseWhoAsk(t *testing.T) {
	w := newRiskWorld(NewWithT(t))
	w.Expect(w.budgets("a").news("risks")).To(Equal("RiskFound"))
	stored, err := json.Marshal(w.ledger)
	w.Expect(w.budgets("a").news("risks"), err).To(BeEmpty())
	w.Expect(json.Marshal(w.ledger)).To(Equal(stored), "new wording is not written")
	w.Expect(w.budgets("b", "a").news("risks")).To(Equal("RiskFound"))
	w.Expect(w.budgets("b").news("risks")).To(Equal("RiskGone"))
	w.Expect(w.ledger.OwesMessages()).To(BeTrue())
	w.Expect(w.nodes("True ConditionNotChecked").news("risks")).To(Equal("RiskUnchecked"))
	w.Expect(w.news("all")).To(BeEmpty())
	w.Expect(w.ledger.OwesMessages()).To(BeFalse())

	w.budgets("a").news("risks")
	w.ledger.Close(w.Observation, "The extension was switched off.", w.routes)
	w.Expect(w.ledger.Pending("risks")).To(ConsistOf(HaveField("Type", notify.RiskUnchecked)))
}

func TestARiskThatCannotBeSeenHasNotGone(t *testing.T) {
	for name, hide := range map[string]func(*v1alpha1.ShootHealthStatus){
		"no verdict": func(s *v1alpha1.ShootHealthStatus) { s.Conditions = nil },
		"unchecked": func(s *v1alpha1.ShootHealthStatus) {
			s.UncheckedRisks = []v1alpha1.UncheckedRisk{{Reason: "DrainWillBlock"}}
		},
		"omitted": func(s *v1alpha1.ShootHealthStatus) { s.OmittedRisks = 1 },
		"it has become a failure": func(s *v1alpha1.ShootHealthStatus) {
			s.Causes = []v1alpha1.Cause{{Reason: "DrainBlocked", Kind: s.Risks[0].Kind, Name: "b"}}
		},
	} {
		w := newRiskWorld(NewWithT(t))
		w.budgets("a", "b").news("risks")
		hide(&w.budgets("a").Health.Status)
		w.Expect(w.news("risks")).To(BeEmpty(), name)
		w.Expect(w.budgets("a").news("risks")).To(Equal("RiskGone"), name)
	}
}

func TestRisksFollowAChannelsFilters(t *testing.T) {
	w := newWorld(NewWithT(t))
	production := metav1.LabelSelector{MatchLabels: map[string]string{"tier": "production"}}
	w.configure(v1alpha1.Notification{Name: "risks", Risks: true, ShootSelector: production})
	w.Expect(w.budgets("a").news("risks")).To(BeEmpty())
	w.Shoot.Labels = production.MatchLabels
	w.Expect(w.budgets("a").news("risks")).To(Equal("RiskFound"))

	w.Shoot.Annotations = map[string]string{v1beta1constants.AnnotationShootIgnoreAlerts: "true"}
	w.Expect(w.budgets("b").news("risks")).To(Equal("RiskGone"), "a silenced shoot's channels hear only the end of what they know")
	w.Shoot.Annotations = nil
	w.Expect(w.budgets("b").news("risks")).To(Equal("RiskFound"))

	w.configure()
	w.observe()
	w.Expect(w.ledger.OwesMessages()).To(BeFalse())
}

func TestAnEventIsOnlyForTheOwnersRisks(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(v1alpha1.Notification{Name: "owners", Type: v1alpha1.ChannelEvent, Risks: true})
	w.nodes("True Fine").Health.Status.Risks = []v1alpha1.Risk{
		{Reason: "EtcdNearlyFull", Message: "private"},
		{Reason: "RolloutFailing", Name: "private", Message: "private", Summary: "A flag is refused.", Next: "private", NextIn: v1alpha1.InSeed},
	}
	w.observe()
	w.budgets().observe()
	changes := w.ledger.Pending("owners")
	w.Expect(changes).To(HaveExactElements(HaveField("Type", notify.RiskFound), HaveField("Type", notify.RiskGone)))
	w.Expect(json.Marshal([]notify.Change{changes[0].ForOwner(), changes[1].ForOwner()})).NotTo(ContainSubstring("private"))
	w.Expect(notify.Single(changes[0].ForOwner()).Body(1000)).To(HavePrefix("Message: A flag is refused.\nSeverity: info\n"))
}

func TestRisksNeverPushAFailureOutOfTheOutbox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newRiskWorld(NewWithT(t))
		w.nodes("False Bad a").observe()
		failing := w.Health.Status.Conditions
		names := rapid.SliceOfNDistinct(rapid.StringMatching("[a-z]{2}"), 0, 20, rapid.ID)
		for _, listed := range rapid.SliceOfN(names, 1, 6).Draw(t, "risks") {
			findings := w.Health.Status.Findings
			status := &w.budgets(listed...).Health.Status
			status.Conditions, status.Findings, status.OmittedRisks = failing, findings, rapid.Int32Range(0, 1).Draw(t, "omitted")
			w.observe()
			w.Expect(len(w.ledger.Risks)).To(BeNumerically("<=", 40))
		}
		w.Expect(w.ledger.Pending("risks")[0].Type).To(Equal(notify.ConditionFailed))
	})
}

func TestRisksOfOneReasonMakeOneMessageAndHoldNoFailure(t *testing.T) {
	g, grouper := NewWithT(t), notify.Grouper{Wait: time.Minute}
	var pending []notify.Change
	for i := range 3 {
		w := newRiskWorld(g)
		w.Shoot.Name, w.Health.Namespace, w.Health.UID = fmt.Sprint("s", i), fmt.Sprint("shoot--dev--s", i), types.UID(fmt.Sprint(i))
		w.budgets("api").observe()
		if w.nodes(lo.Ternary(i == 0, "False Bad a", "True Fine")); i < 2 {
			w.observe()
		}
		pending = append(pending, w.ledger.Pending("risks")...)
	}
	var last notify.Message
	send := func(after time.Duration) (titles []string) {
		due, _ := grouper.Due(pending, nil, start.Add(after))
		for _, d := range due {
			titles, last = append(titles, d.Message.Title()), d.Message
			pending = slices.DeleteFunc(slices.Clone(pending), func(c notify.Change) bool {
				return slices.ContainsFunc(d.Changes, func(sent notify.Change) bool { return sent.ID == c.ID })
			})
		}
		return titles
	}
	g.Expect(send(5 * time.Second)).To(ConsistOf("Shoot garden-dev/s0: EveryNodeReady is False"))
	_, next := grouper.Due(pending, nil, start)
	g.Expect(next).To(BeTemporally("==", start.Add(61*time.Second)))
	g.Expect(send(time.Hour)).To(ConsistOf("Risk DrainWillBlock found in 3 shoots"))
	g.Expect(last.Body(1000)).To(HavePrefix("Next: shootcare status --at-risk --reason DrainWillBlock\nRunbook: "))
	g.Expect(last.Body(1000)).To(ContainSubstring("#drainwillblock\n- Shoot garden-dev/s0: web/api: 2026"))

	grouper.Wait = 0
	g.Expect(send(0)).To(ConsistOf(
		"Shoot garden-dev/s0: risk DrainWillBlock web/api has gone", "Shoot garden-dev/s1: risk DrainWillBlock web/api has gone"))
	g.Expect(pending).To(BeEmpty())
}

func TestAMessageNamesTheChangesBeforeItsCause(t *testing.T) {
	w := newWorld(NewWithT(t)).nodes("False Bad a")
	before := metav1.NewTime(start.Add(-4 * time.Minute))
	w.Health.Status.Causes = []v1alpha1.Cause{{
		Reason: "CrashLoop", Since: new(metav1.NewTime(start)), Explains: []v1alpha1.FindingReference{w.Health.Status.Findings[0].Reference()},
		Changes: []v1alpha1.Change{
			{At: before, Kind: v1alpha1.ChangeImage, Name: "kube-apiserver", Container: "kube-apiserver", From: "k8s/api:v1.33.4", To: "k8s/api:v1.34.1"},
			{At: before, Kind: v1alpha1.ChangeSpec, Fields: []string{"kubernetes.version"}, OwnersOwn: true},
		},
	}}
	w.observe()
	const image = "4 minutes after kube-apiserver's image went from v1.33.4 to v1.34.1"
	change := w.ledger.Pending("all")[0]
	w.Expect(notify.Single(change).Body(1000)).To(MatchRegexp(`(?m)^Began: ` + image + `\nBegan: 4 minutes after .*kubernetes.version`))
	w.Expect(notify.Summary([]notify.Change{change}).Body(1000)).To(HaveSuffix(", " + image))
	forOwner := notify.Single(change.ForOwner()).Body(1000)
	w.Expect(strings.Count(forOwner, "Began: ")).To(Equal(1))
	w.Expect(forOwner).To(And(ContainSubstring("kubernetes.version"), Not(ContainSubstring("v1.34.1"))))
}

func TestAFailingRolloutNamesItsChangeAndQuotesNoLog(t *testing.T) {
	w := newRiskWorld(NewWithT(t)).nodes("True Fine")
	w.Health.Status.Risks = []v1alpha1.Risk{{
		Reason: "RolloutFailing", Name: "kube-apiserver", Message: "Its new Pods fail.", Next: "kubectl get pods", NextIn: v1alpha1.InSeed,
		Cause: &v1alpha1.Cause{
			Reason: "CrashLoop", Evidence: []string{"private"}, Next: "kubectl get pods", Since: new(metav1.NewTime(start)),
			Changes: []v1alpha1.Change{{At: metav1.NewTime(start.Add(-time.Minute)), Kind: v1alpha1.ChangeGardener, From: "v1", To: "v2"}},
		},
	}}
	w.observe()
	w.Expect(json.Marshal(w.ledger)).NotTo(ContainSubstring("private"))
	w.Expect(notify.Single(w.ledger.Pending("risks")[0]).Body(1000)).To(HavePrefix(
		"Message: Its new Pods fail.\nBegan: 1 minute after Gardener went from v1 to v2\nNext, in the seed: kubectl get pods\nSeverity: "))
}
