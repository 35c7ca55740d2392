package history_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	apiServer = gardencorev1beta1.ShootAPIServerAvailable
	nodes     = gardencorev1beta1.ShootEveryNodeReady
)

var letters = map[gardencorev1beta1.ConditionType]string{apiServer: "A", controlPlane: "C", nodes: "N"}

// A scene is a shoot with three conditions, whose verdicts are written as text.
type scene struct {
	Gomega
	snapshot.Snapshot
	now    time.Time
	status v1alpha1.ShootHistoryStatus
	last   []history.ObservedCondition
	// threshold is how long ControlPlaneHealthy is Progressing before it is False, counted from failingSince.
	threshold    time.Duration
	failingSince time.Time
}

func newScene(g Gomega) *scene {
	s := &scene{Gomega: g, now: start}
	s.Shoot, s.Health = &gardencorev1beta1.Shoot{}, &v1alpha1.ShootHealth{}
	s.Shoot.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: "Reconcile", State: "Succeeded"}
	s.Health.Status.Conditions = []gardencorev1beta1.Condition{{Type: apiServer}, {Type: controlPlane}, {Type: nodes}}
	return s
}

// parseCause reads "REASON NAME: FINDING…". A finding is the condition's letter and an object, as in C/etcd. Without any, the
// cause explains C/NAME. Before the colon, "?" marks it as pending, and "@3" names a change in minute 3.
func parseCause(text string) v1alpha1.Cause {
	head, findings, _ := strings.Cut(text, ":")
	words := strings.Fields(head)
	c := v1alpha1.Cause{Reason: words[0]}
	for _, word := range words[1:] {
		switch minute, isChange := strings.CutPrefix(word, "@"); {
		case isChange:
			c.Changes = []v1alpha1.Change{{Kind: v1alpha1.ChangeImage, At: metav1.NewTime(start.Add(lo.Must(time.ParseDuration(minute + "m"))))}}
		case word == "?":
			c.Pending = true
		default:
			c.Name = word
		}
	}
	for _, finding := range strings.Fields(lo.CoalesceOrEmpty(findings, "C/"+c.Name)) {
		letter, name, _ := strings.Cut(finding, "/")
		c.Explains = append(c.Explains, v1alpha1.FindingReference{Condition: lo.Invert(letters)[letter], Name: name})
	}
	return c
}

// judge makes the causes the shoot's verdict, and dates them as an evaluation does.
func (s *scene) judge(causes []string) {
	status, now := &s.Health.Status, metav1.NewTime(s.now)
	before := status.Causes
	status.Causes, status.Findings = nil, nil
	for _, text := range causes {
		c := parseCause(text)
		was, _ := lo.Find(before, func(b v1alpha1.Cause) bool { return b.Reason == c.Reason && b.Name == c.Name })
		c.Since = lo.CoalesceOrEmpty(was.Since, &now)
		status.Causes = append(status.Causes, c)
		for _, f := range c.Explains {
			status.Findings = append(status.Findings, v1alpha1.Finding{Condition: f.Condition, Status: "False", Name: f.Name})
		}
	}
	for i := range status.Conditions {
		c, is := &status.Conditions[i], gardencorev1beta1.ConditionTrue
		its := status.CausesOf(c.Type)
		if c.Type == controlPlane && c.Status == is {
			s.failingSince = s.now
		}
		if len(its) > 0 {
			waits := c.Type == controlPlane && s.now.Sub(s.failingSince) < s.threshold
			is = lo.Ternary(waits, gardencorev1beta1.ConditionProgressing, gardencorev1beta1.ConditionFalse)
		}
		message := fmt.Sprint(is, lo.Map(its, func(c v1alpha1.Cause, _ int) string { return c.Reason + c.Name }))
		if c.Status != is {
			c.Status, c.LastTransitionTime = is, now
		}
		if c.Message != message {
			c.Message, c.LastUpdateTime = message, now
		}
	}
}

// show records the causes and lets them last a minute. A restart in that minute must find nothing to write.
func (s *scene) show(causes ...string) {
	s.judge(causes)
	coverage, o := history.Coverage{}.Renewed(start, 1000*time.Hour), history.Observe(&s.Snapshot)
	o.After(s.last, s.now).Apply(&s.status, coverage)
	stored := lo.Must(json.Marshal(s.status))
	s.status, s.last = v1alpha1.ShootHistoryStatus{}, o.Conditions
	s.Expect(json.Unmarshal(stored, &s.status)).To(Succeed())
	o.After(nil, s.now.Add(time.Second)).Apply(&s.status, coverage)
	s.Expect(string(lo.Must(json.Marshal(s.status)))).To(Equal(string(stored)), "after a restart")
	s.now = s.now.Add(time.Minute)
}

// play shows a verdict for each minute. Its causes are separated by commas, and "10× " in front repeats it.
func (s *scene) play(verdicts ...string) {
	for _, verdict := range verdicts {
		minutes := 1
		if count, rest, repeated := strings.Cut(verdict, "×"); repeated {
			verdict = rest
			lo.Must(fmt.Sscan(count, &minutes))
		}
		for range minutes {
			s.show(lo.Compact(strings.Split(strings.TrimSpace(verdict), ","))...)
		}
	}
}

func minutes(from metav1.Time, to *metav1.Time) string {
	if to == nil {
		return fmt.Sprint(from.Sub(start).Minutes(), "-")
	}
	return fmt.Sprint(from.Sub(start).Minutes(), "-", to.Sub(start).Minutes())
}

// outages describes each as "1-5 AC relapse: DataCorrupt etcd 2-4, …", with its minutes, its conditions and its causes.
func outages(incidents []v1alpha1.Incident) []string {
	return lo.Map(history.Entries("", incidents, nil), func(e history.Entry, _ int) string {
		conditions := lo.Map(e.Conditions, func(c gardencorev1beta1.ConditionType, _ int) string { return letters[c] })
		causes := lo.Map(e.Incident.Causes, func(c v1alpha1.IncidentCause, _ int) string {
			return strings.TrimSpace(c.Reason+" "+c.Name) + " " + minutes(*c.Since, c.End)
		})
		return fmt.Sprintf("%s %s%s: %s", minutes(e.Incident.Start, e.Incident.End), strings.Join(conditions, ""),
			strings.Repeat(" relapse", int(e.Incident.Relapses)), strings.Join(causes, ", "))
	})
}

// counts returns the daily sums of incidents and recoveries, over all conditions and days.
func (s *scene) counts() (sums v1alpha1.Sums) {
	for _, c := range s.status.Conditions {
		for _, day := range c.Days {
			sums.Incidents, sums.Recoveries = sums.Incidents+day.Incidents, sums.Recoveries+day.Recoveries
			sums.RecoverySeconds += day.RecoverySeconds
		}
	}
	return sums
}

// expectCountsOfTheList compares the daily sums with the incidents that are listed.
func (s *scene) expectCountsOfTheList() {
	want := v1alpha1.Sums{Incidents: int64(len(s.status.Incidents))}
	for _, incident := range s.status.Incidents {
		if incident.Recovered {
			want.Recoveries++
			want.RecoverySeconds += int64(incident.End.Sub(incident.Start.Time).Seconds())
		}
	}
	s.Expect(s.counts()).To(Equal(want))
}

// expectTheSameForTheOwner compares the outages of the owner's version with the operator's.
func (s *scene) expectTheSameForTheOwner() {
	outline := func(incidents []v1alpha1.Incident) []string {
		return lo.Map(history.Entries("", incidents, nil), func(e history.Entry, _ int) string {
			i := e.Incident
			return fmt.Sprint(minutes(i.Start, i.End), e.Conditions, i.Relapses, lo.FirstOrEmpty(i.Causes).Reason)
		})
	}
	shown := history.IncidentsForOwner(s.status.Incidents)
	s.Expect(outline(shown)).To(Equal(outline(s.status.Incidents)))
	s.Expect(string(lo.Must(json.Marshal(shown)))).NotTo(MatchRegexp(`"(name|root|findings)"`))
}
