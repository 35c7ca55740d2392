package query_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// saved returns a source that reads the documents at noon.
func saved(documents ...string) query.Source {
	return query.Source{
		Saved: []string{dump.Stdin}, Stdin: strings.NewReader(strings.Join(documents, "\n---\n")),
		Now: func(time.Time) time.Time { return noon },
	}
}

func object(kind, shoot, rest string) string {
	return fmt.Sprintf("{apiVersion: care.extensions.gardener.cloud/v1alpha1, kind: %s, "+
		"metadata: {name: shoot, namespace: shoot--demo--%s}, %s}", kind, shoot, rest)
}

func heartbeat(age time.Duration, staleVerdicts string) string {
	return fmt.Sprintf("{apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {holderIdentity: shoot-care, renewTime: %q}, "+
		"metadata: {name: gardener-extension-heartbeat, namespace: x, annotations: {%s: %q}}}",
		noon.Add(-age).Format(metav1.RFC3339Micro), v1alpha1.AnnotationStaleVerdicts, staleVerdicts)
}

var (
	fine = object("ShootHealth", "fine", `status: {conditions: [{type: EveryNodeReady, status: "True"}]}`)
	held = object("ShootHealth", "held", `status: {conditions: [{type: EveryNodeReady, status: "True"}],
  remediation: {nodes: [{name: a, state: Held, reason: RateLimited}]}}`)
	down = object("ShootHealth", "down", `spec: {pauseRequests: [now, "over [until 2026-03-02T11:00:00Z]"]},
  status: {conditions: [{type: ControlPlaneHealthy, status: "False"}], causes: [{reason: NodeDown, root: n7}]}`)
	past = object("ShootHistory", "down", `status: {
  incidents: [
    {condition: APIServerAvailable, start: "2026-02-01T03:00:00Z", end: "2026-02-01T04:00:00Z"},
    {condition: APIServerAvailable, start: "2026-03-02T03:00:00Z", end: "2026-03-02T04:00:00Z"}],
  conditions: [{type: APIServerAvailable, since: "2026-03-02T12:00:00Z", days: [{date: "2026-03-01", goodSeconds: 300, downSeconds: 100}]}]}`)
)

func healths(l *query.Listing) (all []string) {
	for _, shoot := range l.Shoots {
		all = append(all, summary.ShortName(shoot.Namespace)+" "+shoot.Health.String())
	}
	return all
}

func TestStatusListsWhatPassesTheFilterWorstFirst(t *testing.T) {
	for name, c := range map[string]struct {
		filter query.Filter
		want   []string
	}{
		"all":                {query.Filter{}, []string{"demo/down Unhealthy", "demo/held Degraded", "demo/fine Healthy"}},
		"unhealthy":          {query.Filter{Unhealthy: true}, []string{"demo/down Unhealthy", "demo/held Degraded"}},
		"a hold's reason":    {query.Filter{Reason: "ratelimited"}, []string{"demo/held Degraded"}},
		"a spelling, a part": {query.Filter{Texts: []string{"garden-demo/fine", "hel"}}, []string{"demo/held Degraded", "demo/fine Healthy"}},
	} {
		g := NewWithT(t)
		l, notes, err := saved(fine, held, down, heartbeat(0, "")).Status(t.Context(), c.filter, nil)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(healths(l)).To(Equal(c.want), name)
		g.Expect(notes).To(BeEmpty(), name)
	}
}

func TestATextThatNamesNoShootIsAnErrorBesideTheListing(t *testing.T) {
	g := NewWithT(t)
	l, _, err := saved(fine, down).Status(t.Context(), query.Filter{Texts: []string{"fine", "typo"}}, nil)
	g.Expect(err).To(MatchError(ContainSubstring(`no shoot matches "typo", out of 2`)))
	g.Expect(healths(l)).To(ConsistOf("demo/fine Healthy"))
}

func TestStatusAndDescribeAgreeOnWhetherAVerdictIsCurrent(t *testing.T) {
	for name, c := range map[string]struct {
		lease            string
		health           summary.Health
		unchecked, notes OmegaMatcher
	}{
		"it is":                  {heartbeat(time.Minute, "shoot--demo--other"), summary.Healthy, BeEmpty(), BeEmpty()},
		"the operator is silent": {heartbeat(time.Hour, ""), summary.Unknown, BeEmpty(), ConsistOf(ContainSubstring("11:00:00Z"))},
		"the operator says no":   {heartbeat(0, "shoot--demo--fine"), summary.Unknown, BeEmpty(), BeEmpty()},
		"there is no Lease":      {"", summary.Healthy, ContainSubstring("was not saved"), BeEmpty()},
	} {
		g, want := NewWithT(t), And(HaveField("Health", c.health), HaveField("Unchecked", c.unchecked))
		l, notes, err := saved(fine, c.lease).Status(t.Context(), query.Filter{}, nil)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(l.Shoots).To(ConsistOf(want), name)
		g.Expect(notes).To(c.notes, name)

		shoot, notes, err := saved(fine, c.lease).Describe(t.Context(), "fine")
		g.Expect(shoot, err).To(want, name)
		g.Expect(notes).To(c.notes, name)
	}
}

func TestAListingThatIsReadAgainKeepsItsSeeds(t *testing.T) {
	g := NewWithT(t)
	l, _, err := saved(down).Status(t.Context(), query.Filter{}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	l.Shoots[0] = query.NewShoot(l.Shoots[0].ShootHealth, "eu1", "")
	printed, err := json.Marshal(l)
	g.Expect(err).NotTo(HaveOccurred())

	again, _, err := saved(string(printed)).Status(t.Context(), query.Filter{}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Shoots).To(ConsistOf(And(HaveField("Seed", "eu1"), HaveField("Health", summary.Unhealthy))))
	g.Expect(again.ByCause().Groups).To(ConsistOf(And(HaveField("Root", "n7"), HaveField("Seed", "eu1"))))
}

func TestADescriptionHasTheActivePausesAndTheLastIncidents(t *testing.T) {
	g := NewWithT(t)
	shoot, _, err := saved(fine, down, past).Describe(t.Context(), "garden-demo/down")
	g.Expect(shoot, err).To(And(HaveField("Name", "demo/down"), HaveField("Summary.Causes", ConsistOf(HaveField("Reason", "NodeDown")))))
	g.Expect(shoot.Pauses).To(ConsistOf(HaveField("Reason", "now")))
	g.Expect(shoot.Incidents).To(HaveExactElements(HaveField("Start.Month()", time.March), HaveField("Start.Month()", time.February)))
}

func TestHistoryBeginsNoEarlierThanWhatIsKept(t *testing.T) {
	for days, want := range map[int]struct {
		entries int
		clipped bool
	}{1: {1, false}, 365: {2, true}} {
		g := NewWithT(t)
		timeline, notes, err := saved(past).History(t.Context(), query.HistoryQuestion{
			Since: func(now time.Time) time.Time { return now.AddDate(0, 0, -days) },
		})
		g.Expect(timeline.Entries, err).To(HaveLen(want.entries))
		g.Expect(slices.Contains(notes, "Only the last 90 days are kept.")).To(Equal(want.clipped))
	}
}

func TestAvailabilityCoversTheMonthUpToNow(t *testing.T) {
	g := NewWithT(t)
	month, _, err := saved(past).Availability(t.Context(), query.AvailabilityQuestion{})
	g.Expect(month.Span, err).To(Equal(history.Span{From: noon.Add(-36 * time.Hour), To: noon}))
	g.Expect(month.Items).To(ConsistOf(And(
		HaveField("Availability", HaveValue(Equal(0.75))), HaveField("UnobservedSeconds", int64(36*3600-400)),
	)))

	_, _, err = saved(past).Availability(t.Context(), query.AvailabilityQuestion{
		Month: func(now time.Time) time.Time { return now.AddDate(0, 1, 0) },
	})
	g.Expect(err).To(MatchError(ContainSubstring("2026-04 has not begun")))
}
