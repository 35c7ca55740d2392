package notify_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

var start = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// A world is a shoot and its ledger, which is stored and read back around each observation, as in a restart.
type world struct {
	*WithT
	notify.Observation
	ledger *notify.Ledger
	routes []notify.Route
	// again is when the last observation asked for the next.
	again time.Time
}

func newWorld(g *WithT) *world {
	w := &world{WithT: g, ledger: notify.NewLedger("uid", start), Observation: notify.Observation{
		Shoot:  &gardencorev1beta1.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: "garden-dev", Name: "web"}},
		Health: &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: "shoot--dev--web"}},
		Now:    start,
	}}
	w.configure(v1alpha1.Notification{Name: "all"})
	return w
}

func (w *world) configure(channels ...v1alpha1.Notification) {
	w.routes = nil
	for _, channel := range channels {
		route, err := notify.NewRoute(channel)
		w.Expect(err).NotTo(HaveOccurred())
		w.routes = append(w.routes, route)
	}
}

// nodes sets EveryNodeReady from "Status Reason node…". A node that ends in ? is only Progressing. The text is new each time.
func (w *world) nodes(state string) *world {
	w.Now = w.Now.Add(time.Second)
	words := strings.Fields(state)
	condition := gardencorev1beta1.Condition{
		Type: gardencorev1beta1.ShootEveryNodeReady, Status: gardencorev1beta1.ConditionStatus(words[0]), Reason: words[1], Message: w.Now.String(),
	}
	w.Health.Status = v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{condition}}
	for _, node := range words[2:] {
		finding := v1alpha1.Finding{Condition: condition.Type, Status: "False", Kind: "Node", Name: node, Message: condition.Message}
		if strings.HasSuffix(node, "?") {
			finding.Status = "Progressing"
		}
		w.Health.Status.Findings = append(w.Health.Status.Findings, finding)
	}
	return w
}

func (w *world) observe() []notify.Entry {
	dropped, again := w.ledger.Observe(w.Observation, w.routes)
	w.again = again
	stored, err := w.ledger.Encode()
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(len(stored)).To(BeNumerically("<", 1<<19), "a ledger fits well in a ConfigMap")
	w.ledger, err = notify.DecodeLedger([]byte(stored))
	w.Expect(err).NotTo(HaveOccurred())
	return dropped
}

// news observes the shoot, and delivers what the channel is waiting for.
func (w *world) news(channel string) string {
	w.observe()
	var types []string
	for _, change := range w.ledger.Pending(channel) {
		types = append(types, strings.TrimPrefix(string(change.Type), "Condition"))
		w.ledger.Settle(channel, change.ID)
	}
	return strings.Join(types, " ")
}

func repair(name string, phase v1alpha1.RepairPhase, at time.Time) v1alpha1.NodeRemediation {
	r := v1alpha1.NodeRemediation{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.NodeRemediationSpec{NodeName: "a", StartedAt: metav1.NewTime(at)},
		Status:     v1alpha1.NodeRemediationStatus{Phase: phase},
	}
	if r.Finished() {
		r.Status.CompletedAt = &r.Spec.StartedAt
	}
	return r
}

func TestWhatIsNews(t *testing.T) {
	for name, steps := range map[string][][2]string{
		"health is no news":                    {{"True Fine", ""}, {"Progressing Bad a", ""}, {"True Fine", ""}},
		"a failure and its recovery":           {{"False Bad a", "Failed"}, {"True Fine", "Recovered"}, {"True Fine", ""}},
		"Unknown is a failure":                 {{"Unknown Blind", "Failed"}, {"False Bad a", "Changed"}},
		"new text and a new order are no news": {{"False Bad a b", "Failed"}, {"False Bad b a", ""}},
		"a new reason":                         {{"False Bad a", "Failed"}, {"False Worse a", "Changed"}},
		"other objects are no news":            {{"False Bad a", "Failed"}, {"False Bad a b", ""}, {"False Bad b", ""}},
		"an object in progress is no failure":  {{"False Bad a", "Failed"}, {"False Bad a b?", ""}},
		"a pardon is no recovery":              {{"False Bad a", "Failed"}, {"Progressing Bad a", ""}, {"False Bad a", ""}},
		"a recovery through Progressing":       {{"False Bad a", "Failed"}, {"Progressing Bad a", ""}, {"True Fine", "Recovered"}},
		"hibernation is no recovery":           {{"False Bad a", "Failed"}, {"True ConditionNotChecked", "Unchecked"}, {"True Fine", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(NewWithT(t))
			for _, step := range steps {
				w.Expect(w.nodes(step[0]).news("all")).To(Equal(step[1]), step[0])
			}
		})
	}
}

func TestAConditionThatGoesIsClosed(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Expect(w.nodes("False Bad a").news("all")).To(Equal("Failed"))
	w.Health.Status.Conditions = nil
	w.Expect(w.news("all")).To(BeEmpty())
	w.Health.Status.Conditions = []gardencorev1beta1.Condition{{Type: gardencorev1beta1.ShootAPIServerAvailable, Status: "True"}}
	w.Expect(w.news("all")).To(Equal("Unchecked"))
}

func TestFilters(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(
		v1alpha1.Notification{Name: "nodes", Conditions: []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootEveryNodeReady}},
		v1alpha1.Notification{Name: "repairs", Conditions: []gardencorev1beta1.ConditionType{v1alpha1.NodeRemediationHealthy}},
		v1alpha1.Notification{Name: "gold", ShootSelector: metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}})
	w.Repairs = []v1alpha1.NodeRemediation{repair("r", v1alpha1.RepairRunning, start)}
	w.nodes("False Bad a")
	w.Expect([]string{w.news("nodes"), w.news("repairs"), w.news("gold")}).To(Equal([]string{"Failed", "RepairStarted", ""}))

	w.Shoot.Labels = map[string]string{"tier": "gold"}
	w.Expect([]string{w.news("nodes"), w.news("gold")}).To(Equal([]string{"", "Failed RepairStarted"}), "a new listener hears of what is open")

	w.Shoot.Labels = nil
	w.Expect(w.nodes("False Worse a b").news("gold")).To(BeEmpty())
	w.Expect(w.nodes("True Fine").news("gold")).To(Equal("Recovered"), "whoever heard of the failure hears of its end")
}

func TestARemovedChannelLeavesNoTrace(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(v1alpha1.Notification{Name: "old"})
	w.nodes("False Bad a").observe()
	w.ledger.RecordResult("old", errors.New("down"))
	w.configure(v1alpha1.Notification{Name: "new"})
	w.Expect(w.news("new")).To(Equal("Failed"))
	w.Expect(json.Marshal(w.ledger)).NotTo(ContainSubstring(`"old"`))
}

func TestAChannelWithAMistakeKeepsWhatItIsOwed(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Expect(w.nodes("False Bad a").news("all")).To(Equal("Failed"))
	w.configure()
	w.RoutesIncomplete = true
	w.Expect(w.nodes("True Fine").news("all")).To(Equal("Recovered"))
}

func TestRepairs(t *testing.T) {
	w := newWorld(NewWithT(t))
	after := func(repairs ...v1alpha1.NodeRemediation) string {
		w.Repairs = repairs
		return w.news("all")
	}
	w.Expect(after()).To(BeEmpty())
	w.Expect(after(repair("restored", v1alpha1.RepairSucceeded, start.Add(-time.Minute)))).To(BeEmpty())
	w.Expect(after(repair("r", "", start))).To(Equal("RepairStarted"))
	w.Expect(after(repair("r", v1alpha1.RepairRunning, start))).To(BeEmpty())
	w.Expect(after(repair("r", v1alpha1.RepairExhausted, start))).To(Equal("RepairExhausted"))
	w.Expect(after(repair("r", v1alpha1.RepairSuperseded, start))).To(Equal("RepairEnded"))
	w.Expect(after(repair("r", v1alpha1.RepairSuperseded, start))).To(BeEmpty())
	w.Expect(after(repair("quick", v1alpha1.RepairSucceeded, start))).To(Equal("RepairStarted RepairEnded"))
	w.Now = start.Add(24 * time.Hour)
	w.Expect(after(repair("while-off", v1alpha1.RepairSucceeded, start.Add(time.Hour)))).To(BeEmpty())
	w.Expect(w.ledger.Repairs).To(BeEmpty())
}

func TestAFullOutboxKeepsTheLastWord(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Repairs = []v1alpha1.NodeRemediation{repair("r", v1alpha1.RepairRunning, start)}
	dropped := 0
	for i := range 50 {
		w.nodes(fmt.Sprint("False Bad", i, strings.Repeat(" "+strings.Repeat("n", 300), 12)))
		for j := range w.Health.Status.Findings {
			w.Health.Status.Findings[j].Message = strings.Repeat("<", 2000)
		}
		dropped += len(w.observe())
	}
	pending := w.ledger.Pending("all")
	w.Expect(dropped).To(Equal(11))
	w.Expect(pending[0].Type).To(Equal(notify.RepairStarted))
	w.Expect(pending[39].Condition.Reason).To(Equal("Bad49"))
}

func TestAFullOutboxDropsNoEndThatAPagerWaitsFor(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(v1alpha1.Notification{Name: "pager", Type: v1alpha1.ChannelPagerDuty}, v1alpha1.Notification{Name: "dead"})
	for i := range 45 {
		w.Repairs = append(w.Repairs, repair(fmt.Sprint(i), v1alpha1.RepairRunning, start))
		w.Expect(w.news("pager")).To(Equal("RepairStarted"))
	}
	w.Repairs = nil
	w.Expect(strings.Count(w.nodes("False Bad a").news("pager"), "RepairEnded")).To(Equal(45))
	w.observe()
	w.Expect(w.ledger.Pending("dead")).To(And(HaveLen(40), ContainElement(HaveField("Type", notify.ConditionFailed))))
}

func TestADamagedLedgerIsRefused(t *testing.T) {
	for _, stored := range []string{`{`, `{"outbox":[{"change":{"type":"ConditionFailed"},"pending":["all"]}]}`} {
		_, err := notify.DecodeLedger([]byte(stored))
		NewWithT(t).Expect(err).To(HaveOccurred(), stored)
	}
}

func TestAReceiverEndsUpWithTheTruth(t *testing.T) {
	states := rapid.SampledFrom([]string{"True Fine", "False Bad a", "False Bad a b", "Unknown Blind", "Progressing Bad a"})
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(NewWithT(t))
		truth, believed, ids := true, true, map[string]bool{}
		for _, state := range append(rapid.SliceOfN(states, 1, 60).Draw(t, "states"), "Progressing Bad") {
			w.nodes(state).observe()
			if status := strings.Fields(state)[0]; status != "Progressing" {
				truth = status == "True"
			}
			if state != "Progressing Bad" && rapid.IntRange(0, 30).Draw(t, "down") > 0 {
				continue
			}
			for !w.again.IsZero() {
				// The end of a shoot that flaps is held back.
				w.Now = w.again
				w.observe()
			}
			for _, change := range w.ledger.Pending("all") {
				w.Expect(ids).NotTo(HaveKey(change.ID))
				believed, ids[change.ID] = change.Ends(), true
				w.ledger.Settle("all", change.ID)
			}
			w.Expect(believed).To(Equal(truth))
		}
	})
}

func TestAPardonHidesNoFailureAndEndsNone(t *testing.T) {
	w := newWorld(NewWithT(t))
	pardoned := func() *world {
		w.nodes("Progressing Bad a").Health.Status.Pardons = []v1alpha1.Pardon{{Condition: gardencorev1beta1.ShootEveryNodeReady, Since: metav1.NewTime(start)}}
		return w
	}
	pardoned().observe()
	w.Expect(w.ledger.Pending("all")).To(ConsistOf(HaveField("Condition.Status", gardencorev1beta1.ConditionFalse)))
	w.Expect(w.news("all")).To(Equal("Failed"))
	w.Expect(w.nodes("False Bad a").news("all")).To(BeEmpty())
	w.Expect(pardoned().news("all")).To(BeEmpty())
	w.Expect(w.nodes("True Fine").news("all")).To(Equal("Recovered"))
}

func (w *world) ignoreAlerts(value string) *world {
	metav1.SetMetaDataAnnotation(&w.Shoot.ObjectMeta, v1beta1constants.AnnotationShootIgnoreAlerts, value)
	return w
}

func TestAShootThatIgnoresAlerts(t *testing.T) {
	// Each step is the annotation, the state, and the news.
	for name, steps := range map[string][][3]string{
		"says nothing":                  {{"true", "False Bad a", ""}, {"true", "False Worse a", ""}, {"true", "True Fine", ""}, {"", "True Fine", ""}},
		"ends what was announced":       {{"", "False Bad a", "Failed"}, {"true", "False Worse a", ""}, {"true", "True Fine", "Recovered"}},
		"tells of what is left":         {{"true", "False Bad a", ""}, {"false", "False Bad a", "Failed"}},
		"tells of what has changed":     {{"", "False Bad a", "Failed"}, {"true", "False Worse a", ""}, {"", "False Worse a", "Changed"}},
		"repeats nothing":               {{"", "False Bad a", "Failed"}, {"true", "False Worse a", ""}, {"", "False Bad a", ""}},
		"must say so as Gardener wants": {{"yes", "False Bad a", "Failed"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(NewWithT(t))
			for _, step := range steps {
				w.Expect(w.ignoreAlerts(step[0]).nodes(step[1]).news("all")).To(Equal(step[2]), "%q", step)
			}
		})
	}
}

func TestOnlyTheEndOfAnAnnouncedRepairBreaksTheSilence(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Repairs = []v1alpha1.NodeRemediation{repair("told", v1alpha1.RepairRunning, start)}
	w.Expect(w.news("all")).To(Equal("RepairStarted"))
	w.Repairs = []v1alpha1.NodeRemediation{repair("told", v1alpha1.RepairExhausted, start), repair("silent", v1alpha1.RepairRunning, start)}
	w.Expect(w.ignoreAlerts("true").news("all")).To(BeEmpty())
	w.Repairs = []v1alpha1.NodeRemediation{repair("told", v1alpha1.RepairSucceeded, start), repair("silent", v1alpha1.RepairSucceeded, start)}
	w.Expect(w.news("all")).To(Equal("RepairEnded"))
}

func TestTheClustersOldCopyNeitherBeginsNorEndsASilence(t *testing.T) {
	for inGarden, news := range map[bool]string{true: "", false: "Failed"} {
		w := newWorld(NewWithT(t))
		w.ignoreAlerts(fmt.Sprint(inGarden)).nodes("True Fine").observe()
		w.GardenUnread = true
		w.Expect(w.ignoreAlerts(fmt.Sprint(!inGarden)).nodes("False Bad a").news("all")).To(Equal(news))
	}
}
