package customcheck_test

import (
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
)

// history evaluates one check again and again, each time with the status that the last time left.
type history struct {
	t      *testing.T
	check  *customcheck.Check
	status v1alpha1.ShootHealthStatus
	next   time.Time
}

func (h *history) after(elapsed time.Duration, objects ...unstructured.Unstructured) []string {
	tracker := deadline.New(now.Add(elapsed))
	h.status.Findings = h.check.ApplyProgressDeadline(judge(h.t.Context(), h.check, objects, tracker.Now()), &h.status, tracker)
	h.next = tracker.Next()
	return brief(h.status.Findings)
}

func TestEachObjectHasItsOwnProgressDeadline(t *testing.T) {
	g, h := NewWithT(t), &history{t: t, check: compile(t, v1alpha1.Check{Current: "self.status.done"})}
	a, b, doneB := queue(t, "a", "done: false"), queue(t, "b", "done: false"), queue(t, "b", "done: true")

	g.Expect(h.after(0, b)).To(ConsistOf("Progressing CheckInProgress b"))
	g.Expect(h.next).To(BeTemporally("~", now.Add(time.Hour), time.Millisecond))
	first := h.status.Findings
	h.after(time.Minute, b)
	g.Expect(h.status.Findings).To(Equal(first), "waiting causes no write")

	g.Expect(h.after(time.Hour, a, b)).To(HaveExactElements("Progressing CheckInProgress a", "Progressing CheckInProgress b"))
	g.Expect(h.after(61*time.Minute, a, b)).To(HaveExactElements("False CheckFailed b", "Progressing CheckInProgress a"))
	g.Expect(h.status.Findings[0].Message).To(Equal(`Past its deadline of 60m: Check "queues" in progress for Queue "web/b": expression "current" is false`))
	g.Expect(h.status.Findings[0].Codes).To(ConsistOf(gardencorev1beta1.ErrorConfigurationProblem))
	g.Expect(h.after(62*time.Minute, b)).To(ConsistOf("False CheckFailed b"))

	g.Expect(h.after(63*time.Minute, doneB)).To(BeEmpty())
	g.Expect(h.after(64*time.Minute, b)).To(ConsistOf("Progressing CheckInProgress b"), "new progress has a new clock")
}

func TestTheClockStartsWhenTheObjectSays(t *testing.T) {
	ago := func(d time.Duration) string { return now.Add(-d).Format(time.RFC3339) }
	notReady := func(fields string, created, since time.Duration) unstructured.Unstructured {
		return decode(t, fmt.Sprintf("{%s metadata: {name: a, creationTimestamp: %q}, status: {conditions: [{type: Available, status: 'False', lastTransitionTime: %q}]}}",
			fields, ago(created), ago(since)))
	}
	for name, c := range map[string]struct {
		object   unstructured.Unstructured
		deadline *metav1.Duration
		want     string
	}{
		"a Deployment that has been down for two days": {notReady(deployment, 99*time.Hour, 48*time.Hour), nil, "False CheckFailed a"},
		"an old object that has just become unready":   {notReady(custom, 99*time.Hour, time.Minute), nil, "Progressing CheckInProgress a"},
		"a condition that is older than its object":    {notReady(custom, time.Minute, 99*time.Hour), nil, "Progressing CheckInProgress a"},
		"a shorter deadline":                           {notReady(custom, 99*time.Hour, 6*time.Minute), &metav1.Duration{Duration: 5 * time.Minute}, "False CheckFailed a"},
	} {
		h := &history{t: t, check: compile(t, v1alpha1.Check{ProgressDeadline: c.deadline})}
		NewWithT(t).Expect(h.after(0, c.object)).To(ConsistOf(c.want), name)
	}

	h, future := &history{t: t, check: compile(t, v1alpha1.Check{})}, notReady(custom, time.Hour, -99*time.Hour)
	h.after(0, future)
	NewWithT(t).Expect(h.after(61*time.Minute, future)).To(ConsistOf("False CheckFailed a"), "a time in the future puts nothing off")
}

func TestAStatusWithoutStartsKeepsTheConditionsClock(t *testing.T) {
	h := &history{t: t, check: compile(t, v1alpha1.Check{InProgress: "true"}), status: v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{{
		Type: v1alpha1.CustomChecksHealthy, Status: "Progressing", Reason: "CheckInProgress", LastTransitionTime: metav1.NewTime(now.Add(-2 * time.Hour)),
	}}}}
	g := NewWithT(t)
	g.Expect(h.after(0, queue(t, "a", ""))).To(ConsistOf("False CheckFailed a"))
	g.Expect(h.after(time.Minute, queue(t, "b", ""))).To(ConsistOf("Progressing CheckInProgress b"))
}

func TestTheDeadlineIsNoPartOfTheKey(t *testing.T) {
	NewWithT(t).Expect(compile(t, v1alpha1.Check{ProgressDeadline: &metav1.Duration{Duration: time.Minute}}).Key()).To(Equal(compile(t, v1alpha1.Check{}).Key()))
}
