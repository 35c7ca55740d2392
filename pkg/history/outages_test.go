package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

const (
	fine    = ""
	healthz = "HealthzRequestFailed: A/"
	corrupt = "DataCorrupt etcd: A/ C/etcd C/api C/kcm"
)

func TestOutages(t *testing.T) {
	for name, c := range map[string]struct {
		threshold time.Duration
		// verdicts start in minute 1.
		verdicts, want []string
		incidents      int
	}{
		"a symptom, its cause and its aftermath in three conditions": {
			verdicts: []string{
				healthz, "ProbeFailed etcd: A/ C/etcd C/api", "2× " + corrupt + " N/leases", "CrashLoop api: A/ C/api C/kcm N/leases",
				"BackingOff kcm, BackingOff: N/leases", fine,
			},
			want: []string{"1-7 ACN: DataCorrupt etcd 3-5, HealthzRequestFailed 1-2, ProbeFailed etcd 2-3, CrashLoop api 5-6, " +
				"BackingOff kcm 6-7, BackingOff 6-7"},
			incidents: 3,
		},
		"two symptoms turn out to have one cause": {
			verdicts: []string{healthz + ", DeploymentUnhealthy kcm", corrupt}, incidents: 2,
			want: []string{"1- AC: DataCorrupt etcd 2-, HealthzRequestFailed 1-2, DeploymentUnhealthy kcm 1-2"},
		},
		"an aftermath does not lead, even if more is known of it": {
			verdicts: []string{"EtcdUnhealthy etcd: A/ C/etcd C/api", "CrashLoop api: A/ C/api", fine}, incidents: 2,
			want: []string{"1-3 AC: EtcdUnhealthy etcd 1-2, CrashLoop api 2-3"},
		},
		"an aftermath that goes on record after its cause has gone": {
			threshold: 3 * time.Minute, verdicts: []string{corrupt, "3× CrashLoop kcm", fine}, incidents: 2,
			want: []string{"1-5 AC: DataCorrupt etcd 1-2, CrashLoop kcm 2-5"},
		},
		"it starts with the first failure, and a pending cause is skipped": {
			threshold: time.Minute, verdicts: []string{"2× DeploymentUnhealthy kcm ?", "OutOfMemory kcm", fine}, incidents: 1,
			want: []string{"1-4 C: OutOfMemory kcm 3-4"},
		},
		"a pending cause does not cut the tie": {
			verdicts: []string{corrupt, "DeploymentUnhealthy kcm ?", "CrashLoop kcm", fine}, incidents: 2,
			want: []string{"1-4 AC: DataCorrupt etcd 1-2, CrashLoop kcm 3-4"},
		},
		"a dead node and its replacement": {
			verdicts:  []string{"NodeUnhealthy a: N/a", "9× MissingNodes pool: N/pool", "MachineNotJoining pool-z1: N/pool", fine},
			want:      []string{"1-12 N: MachineNotJoining pool-z1 11-12, NodeUnhealthy a 1-2, MissingNodes pool 2-11"},
			incidents: 1,
		},
		"Pods that must leave a dead node": {
			verdicts: []string{"NodeDown n7: C/etcd", "VolumeUnavailable etcd", fine}, incidents: 1,
			want: []string{"1-3 C: NodeDown n7 1-2, VolumeUnavailable etcd 2-3"},
		},

		"two at the same time": {
			verdicts: []string{"OutOfMemory a, CrashLoop b", fine}, incidents: 1,
			want: []string{"1-2 C: OutOfMemory a 1-2", "1-2 C: CrashLoop b 1-2"},
		},
		"two that overlap": {
			verdicts: []string{"CrashLoop a", "CrashLoop a, CrashLoop b", "CrashLoop b"}, incidents: 1,
			want: []string{"1-3 C: CrashLoop a 1-3", "2- C: CrashLoop b 2-"},
		},
		"two back to back, in one workload": {
			verdicts: []string{"OutOfMemory a", "DeploymentUnhealthy a", "ImagePullFailed a", fine}, incidents: 1,
			want: []string{"1-3 C: OutOfMemory a 1-2, DeploymentUnhealthy a 2-3", "3-4 C: ImagePullFailed a 3-4"},
		},
		"two back to back, which both fail /healthz": {
			verdicts: []string{corrupt, "ConfigurationRejected api: A/ C/api", fine}, incidents: 2,
			want: []string{"1-2 AC: DataCorrupt etcd 1-2", "2-3 AC: ConfigurationRejected api 2-3"},
		},
		"an old fault that an outage hides for a while": {
			verdicts: []string{"10× CrashLoop kcm", corrupt, "BackingOff kcm", "CrashLoop kcm", fine}, incidents: 2,
			want: []string{"1-14 C: CrashLoop kcm 1-14", "11-13 AC: DataCorrupt etcd 11-12, BackingOff kcm 12-13"},
		},
		"a sixth and a seventh in a condition that stays False": {
			verdicts: lo.Times(7, func(i int) string { return fmt.Sprint("OutOfMemory w", i) }), incidents: 1,
			want: append(lo.Times(6, func(i int) string { return fmt.Sprintf("%d-%d C: OutOfMemory w%d %[1]d-%[2]d", i+1, i+2, i) }),
				"7- C: OutOfMemory w6 7-"),
		},
		"five in turn are five incidents": {
			verdicts: slices.Concat(lo.Times(5, func(i int) []string { return []string{fmt.Sprint("CrashLoop w", i), fine} })...), incidents: 5,
			want: lo.Times(5, func(i int) string { return fmt.Sprintf("%d-%d C: CrashLoop w%d %[1]d-%[2]d", 2*i+1, 2*i+2, i) }),
		},
		"the same first symptom is no relapse": {
			verdicts: []string{healthz, fine, healthz, corrupt, fine}, incidents: 3,
			want: []string{"1-2 A: HealthzRequestFailed 1-2", "3-5 AC: DataCorrupt etcd 4-5, HealthzRequestFailed 3-4"},
		},

		"a relapse whose cause is pending at first": {
			verdicts: []string{"OutOfMemory a", fine, "DeploymentUnhealthy a ?", "OutOfMemory a", fine}, incidents: 1,
			want: []string{"1-5 C relapse: OutOfMemory a 1-5"},
		},
		"a relapse in two conditions counts once": {
			verdicts: []string{corrupt, fine, healthz, corrupt}, incidents: 2,
			want: []string{"1- AC relapse: DataCorrupt etcd 1-, HealthzRequestFailed 3-4"},
		},
		"/healthz that flaps": {
			verdicts: []string{healthz, fine, healthz, fine}, incidents: 1, want: []string{"1-4 A relapse: HealthzRequestFailed 1-4"},
		},
		"a relapse beside another fault": {
			verdicts: []string{"CrashLoop a, CrashLoop b", "CrashLoop b", "CrashLoop a, CrashLoop b", "CrashLoop b", fine}, incidents: 1,
			want: []string{"1-4 C relapse: CrashLoop a 1-4", "1-5 C: CrashLoop b 1-5"},
		},
		"the same cause after ten minutes": {
			verdicts: []string{"CrashLoop a, CrashLoop b", "10× CrashLoop b", "CrashLoop a, CrashLoop b"}, incidents: 1,
			want: []string{"1-2 C: CrashLoop a 1-2", "1- C: CrashLoop b 1-", "12- C: CrashLoop a 12-"},
		},
		"the same cause after a new change": {
			verdicts: []string{"CrashLoop a @0", fine, "CrashLoop a @2", fine, "CrashLoop a @2"}, incidents: 2,
			want: []string{"1-2 C: CrashLoop a 1-2", "3- C relapse: CrashLoop a 3-"},
		},
		"the same cause after a new change, without a recovery": {
			verdicts: []string{"CrashLoop a", "DeploymentUnhealthy a @2", "CrashLoop a @2"}, incidents: 1,
			want: []string{"1-2 C: CrashLoop a 1-2", "2- C: CrashLoop a 3-, DeploymentUnhealthy a 2-3"},
		},
		"a change that becomes known late": {
			verdicts: []string{"CrashLoop a", fine, "CrashLoop a", "CrashLoop a @2"}, incidents: 1,
			want: []string{"1-3 C relapse: CrashLoop a 1-3", "3- C: CrashLoop a 3-"},
		},
		"an aftermath that names the mending change": {
			verdicts: []string{"ProbeFailed a", "OutOfMemory a", "2× ProbeFailed a @3", fine}, incidents: 1,
			want: []string{"1-5 C: OutOfMemory a 2-3, ProbeFailed a 1-5"},
		},
		"a second rollout that crashes": {
			verdicts: []string{"2× ImagePullFailed a @0", "120× CrashLoop a @3"}, incidents: 1,
			want: []string{"1-3 C: ImagePullFailed a 1-3", "3- C: CrashLoop a 3-"},
		},
		"a second rollout that outlasts the onset, in two conditions": {
			verdicts: []string{"9× EtcdUnhealthy etcd: A/ C/etcd C/api", "6× CrashLoop api @10: A/ C/api", fine}, incidents: 2,
			want: []string{"1-10 AC: EtcdUnhealthy etcd 1-10", "10-16 AC: CrashLoop api 10-16"},
		},
		"a second rollout with the first one's symptom": {
			verdicts: []string{"ProbeFailed a", "OutOfMemory a", "6× ProbeFailed a @3", fine}, incidents: 1,
			want: []string{"1-3 C: OutOfMemory a 2-3, ProbeFailed a 1-2", "3-9 C: ProbeFailed a 3-9"},
		},
		"a second rollout whose change becomes known late": {
			verdicts: []string{"OutOfMemory a", "CrashLoop a", "9× CrashLoop a @2"}, incidents: 1,
			want: []string{"1-2 C: OutOfMemory a 1-2", "2- C: CrashLoop a 2-"},
		},
		"an aftermath of the mending change, in stages": {
			verdicts:  []string{corrupt, "DeploymentUnhealthy api @2: A/ C/api C/kcm", "4× CrashLoop api @2: A/ C/api C/kcm", "4× BackingOff kcm @2", fine},
			want:      []string{"1-11 AC: DataCorrupt etcd 1-2, DeploymentUnhealthy api 2-3, CrashLoop api 3-7, BackingOff kcm 7-11"},
			incidents: 2,
		},
		"a long aftermath that names no newer change": {
			verdicts: []string{"OutOfMemory a @0", "9× CrashLoop a @0"}, incidents: 1, want: []string{"1- C: OutOfMemory a 1-2, CrashLoop a 2-"},
		},
		"a short fault elsewhere after the mending change": {
			verdicts: []string{"OutOfMemory a", "CrashLoop b @2", fine}, incidents: 1,
			want: []string{"1-2 C: OutOfMemory a 1-2", "2-3 C: CrashLoop b 2-3"},
		},
		"a change that is seen after its first symptom": {
			verdicts: []string{healthz, "9× CrashLoop api @1: A/ C/api"}, incidents: 2,
			want: []string{"1- AC: CrashLoop api 2-, HealthzRequestFailed 1-2"},
		},
		"failures that are over before their cause is known": {
			verdicts: []string{"DeploymentUnhealthy a ?", fine, "DeploymentUnhealthy a ?", fine}, incidents: 1, want: []string{"1-4 C relapse: "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(NewWithT(t))
			s.threshold = c.threshold
			s.play(append([]string{fine}, c.verdicts...)...)
			s.Expect(outages(s.status.Incidents)).To(Equal(c.want))
			s.Expect(s.status.Incidents).To(HaveLen(c.incidents))
			s.expectCountsOfTheList()
			s.expectTheSameForTheOwner()
		})
	}
}

// A fault has a verdict for each minute from its start on. root is the reason and the name of its cause.
type fault struct {
	start    int
	root     string
	verdicts []string
}

// drawFault returns a fault of its own objects. Only the first may fail /healthz, which has room for one cause.
func drawFault(t *rapid.T, i int) fault {
	own := fmt.Sprint("w", i)
	stage := func(least int, cause, findings string) []string {
		return slices.Repeat([]string{cause + ":" + findings}, rapid.IntRange(least, 4).Draw(t, "minutes"))
	}
	f := fault{start: rapid.IntRange(1, 30).Draw(t, "start")}
	f.root = rapid.SampledFrom([]string{"DataCorrupt", "OutOfMemory", "CrashLoop", "EtcdUnhealthy"}).Draw(t, "reason") + " " + own
	all := " C/" + own + " C/client-of-" + own + rapid.SampledFrom([]string{"", " N/" + own}).Draw(t, "nodes")
	first := stage(0, "DeploymentUnhealthy client-of-"+own, " C/client-of-"+own)
	if i == 0 && rapid.Bool().Draw(t, "API server") {
		first, all = stage(0, "HealthzRequestFailed", " A/"), all+" A/"
	}
	f.verdicts = slices.Concat(first, stage(1, f.root, all), stage(0, "ProbeFailed client-of-"+own, " C/client-of-"+own))
	if rapid.Bool().Draw(t, "relapse") {
		f.verdicts = slices.Concat(f.verdicts, make([]string, rapid.IntRange(1, 4).Draw(t, "pause")), stage(1, f.root, all))
	}
	return f
}

func TestEachOfManyFaultsIsOneEntryWithItsOwnTimes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, faults := newScene(NewWithT(t)), lo.Times(rapid.IntRange(1, 8).Draw(t, "faults"), func(i int) fault { return drawFault(t, i) })
		for minute := range 52 {
			s.show(lo.FilterMap(faults, func(f fault, _ int) (string, bool) {
				verdict := lo.NthOrEmpty(f.verdicts, minute-f.start)
				return verdict, minute >= f.start && verdict != fine
			})...)
		}
		got := lo.Map(history.Entries("", s.status.Incidents, nil), func(e history.Entry, _ int) string {
			root := e.Incident.Causes[0]
			return fmt.Sprintf("%s %s %s, %d", root.Reason, root.Name, minutes(e.Incident.Start, e.Incident.End), e.Incident.Relapses)
		})
		s.Expect(got).To(ConsistOf(lo.Map(faults, func(f fault, _ int) string {
			return fmt.Sprintf("%s %d-%d, %d", f.root, f.start, f.start+len(f.verdicts), min(lo.Count(f.verdicts, fine), 1))
		})))
		s.expectCountsOfTheList()
		s.expectTheSameForTheOwner()
	})
}

// Any sequence of verdicts, however senseless, must be recorded once and read without harm.
func TestAnyVerdictsAreRecordedOnce(t *testing.T) {
	reasons := []string{"DeploymentUnhealthy", "CrashLoop", "OutOfMemory", "NodeDown", "BackingOff", "HealthzRequestFailed", "MissingNodes"}
	rapid.Check(t, func(t *rapid.T) {
		s := newScene(NewWithT(t))
		s.threshold = time.Duration(rapid.IntRange(0, 2).Draw(t, "threshold")) * time.Minute
		for minute := range 20 {
			causes := map[string]string{}
			for _, finding := range []string{"A/", "C/a", "C/b", "N/a"} {
				if rapid.Bool().Draw(t, "fails") {
					causes[rapid.SampledFrom(reasons).Draw(t, "reason")+rapid.SampledFrom([]string{" a", " b"}).Draw(t, "name")] += " " + finding
				}
			}
			s.show(lo.Map(slices.Sorted(slices.Values(lo.Keys(causes))), func(cause string, _ int) string {
				return cause + rapid.SampledFrom([]string{"", "", " ?", fmt.Sprint(" @", minute/4*4)}).Draw(t, "mark") + ":" + causes[cause]
			})...)
		}
		s.show()
		s.expectCountsOfTheList()
		for _, e := range history.Entries("", s.status.Incidents, nil) {
			s.Expect(e.Incident.Recovered).To(BeTrue())
			for _, c := range e.Incident.Causes {
				s.Expect(c.Since.Before(&e.Incident.Start) || c.End.Before(c.Since) || e.Incident.End.Before(c.End)).To(BeFalse())
			}
		}
	})
}

func TestAConditionThatStaysFalseKeepsItsLatestCausesWithinTheLimits(t *testing.T) {
	s := newScene(NewWithT(t))
	for i := range 60 {
		s.show(fmt.Sprint("OutOfMemory w", i))
	}
	s.Expect(outages(s.status.Incidents)).To(And(HaveLen(50), ContainElements("0-1 C: OutOfMemory w0 0-1", "59- C: OutOfMemory w59 59-")))
	s.Expect(s.status.DroppedBefore.Time).To(BeTemporally("==", start.Add(10*time.Minute+time.Second)))

	for round := range 4 {
		s.judge(lo.Times(20, func(i int) string {
			return fmt.Sprintf("OutOfMemory %d-%d%s: A/ C/%[1]d-%[2]d N/%[1]d-%[2]d", round, i, strings.Repeat("x", 250))
		}))
		for i := range s.Health.Status.Causes {
			c := &s.Health.Status.Causes[i]
			c.Message, c.Summary, c.Root = c.Name, c.Name, c.Name
		}
		history.Record(&s.status, history.Observe(&s.Snapshot), history.Coverage{}, s.now)
	}
	s.Expect(len(lo.Must(json.Marshal(s.status.Incidents)))).To(BeNumerically("<=", 96<<10))
	s.Expect(lo.CountBy(history.Entries("", s.status.Incidents, nil), func(e history.Entry) bool { return e.Incident.End == nil })).To(Equal(20))
}

// old reads "C 1-5 2: CrashLoop a 1, …" as an incident of an earlier release, with two relapses and a cause since minute 1.
func old(text string) v1alpha1.Incident {
	minute := func(n int) *metav1.Time { return new(metav1.NewTime(start.Add(time.Duration(n) * time.Minute))) }
	head, causes, _ := strings.Cut(text, ":")
	var letter string
	var from, to int
	var incident v1alpha1.Incident
	_, _ = fmt.Sscanf(head, "%s %d-%d %d", &letter, &from, &to, &incident.Relapses)
	incident.Condition, incident.Start = lo.Invert(letters)[letter], *minute(from)
	if to > 0 {
		incident.End, incident.Recovered = minute(to), true
	}
	for _, text := range lo.Compact(strings.Split(causes, ",")) {
		words := strings.Fields(text)
		var since *metav1.Time
		if _, err := fmt.Sscan(words[len(words)-1], &from); err == nil {
			since, words = minute(from), words[:len(words)-1]
		}
		c := parseCause(strings.Join(words, " "))
		incident.Causes = append(incident.Causes, v1alpha1.IncidentCause{Reason: c.Reason, Name: c.Name, Since: since, Changes: c.Changes})
	}
	return incident
}

func TestOutagesOfEarlierReleases(t *testing.T) {
	for name, c := range map[string]struct{ incidents, want []string }{
		"one cause in three conditions, without its time": {
			[]string{"N 3-9: OutOfMemory etcd", "C 1-8 2: OutOfMemory etcd", "A 1-4 1: OutOfMemory etcd"},
			[]string{"1-9 ACN relapse relapse: OutOfMemory etcd 1-9"},
		},
		"a symptom, its cause and its aftermath": {
			[]string{
				"A 1-6: HealthzRequestFailed 1, EtcdUnhealthy etcd 2, CrashLoop api 5",
				"C 2-8: EtcdUnhealthy etcd 2, CrashLoop api 5, BackingOff kcm 6",
			},
			[]string{"1-8 AC: EtcdUnhealthy etcd 2-8, HealthzRequestFailed 1-6, CrashLoop api 5-8, BackingOff kcm 6-8"},
		},
		"unrelated faults that were taken for relapses": {
			[]string{"C 1-6 2: CrashLoop a 1, CrashLoop b 3, OutOfMemory c 5"},
			[]string{"1-6 C: CrashLoop a 1-6", "3-6 C: CrashLoop b 3-6", "5-6 C: OutOfMemory c 5-6"},
		},
		"two faults at the same time": {
			[]string{"C 1-6: CrashLoop a 1", "N 1-6: NodeUnhealthy b 1"}, []string{"1-6 C: CrashLoop a 1-6", "1-6 N: NodeUnhealthy b 1-6"},
		},
		"the same cause another time": {
			[]string{"C 1-2: CrashLoop a", "A 30-31: CrashLoop a"}, []string{"1-2 C: CrashLoop a 1-2", "30-31 A: CrashLoop a 30-31"},
		},
		"the same cause after a change": {
			[]string{"C 1-9 1: CrashLoop a 1, CrashLoop a @4 5"}, []string{"1-9 C: CrashLoop a 1-9", "5-9 C: CrashLoop a 5-9"},
		},
		"two short outages within a long incident of another cause": {
			[]string{"C 1-600: ImagePullFailed b 1, OutOfMemory api 100", "A 100-105: OutOfMemory api 100", "A 400-405: OutOfMemory api 400"},
			[]string{"1-600 C: ImagePullFailed b 1-600", "100-105 AC: OutOfMemory api 100-105", "400-405 A: OutOfMemory api 400-405"},
		},
		"the same with symptoms, while the long one goes on": {
			[]string{
				"C 1-: ImagePullFailed b 1, ProbeFailed api 99, OutOfMemory api 100, BackingOff kcm 104, CrashLoop api 400",
				"A 100-105: OutOfMemory api 100", "A 400-405: CrashLoop api 400",
			},
			[]string{
				"1- C: ImagePullFailed b 1-", "99-105 AC: OutOfMemory api 100-105, ProbeFailed api 99-105, BackingOff kcm 104-105",
				"400-405 AC: CrashLoop api 400-405",
			},
		},
		"a cause that was still there the second time": {
			[]string{"C 1-600: ImagePullFailed b 1, DiskFull etcd 100", "A 100-105: DiskFull etcd 100", "A 400-405: DiskFull etcd 100"},
			[]string{"1-600 C: ImagePullFailed b 1-600", "100-405 AC: DiskFull etcd 100-405"},
		},
		"no time of an incident is left without a cause": {
			[]string{"C 1-600: DiskFull etcd 1, OutOfMemory b 100", "A 1-5: DiskFull etcd 1", "N 100-105: OutOfMemory b 100"},
			[]string{"1-600 AC: DiskFull etcd 1-600", "100-105 CN: OutOfMemory b 100-105"},
		},
		"without causes": {
			[]string{"A 1-3", "C 1-5: OutOfMemory etcd", "N 20-22", "C 20-21", "A 40-"},
			[]string{"1-5 AC: OutOfMemory etcd 1-5", "20-22 CN: ", "40- A: "},
		},
		"the owner's, without names and times": {
			[]string{"C 2-8: ProbeFailed, DataCorrupt, CrashLoop", "A 1-6: HealthzRequestFailed, DataCorrupt"},
			[]string{"1-8 AC: DataCorrupt 1-8, HealthzRequestFailed 1-6, ProbeFailed 2-8, CrashLoop 2-8"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, read := NewWithT(t), func(text string, _ int) v1alpha1.Incident { return old(text) }
			incidents := lo.Map(c.incidents, read)
			g.Expect(outages(incidents)).To(Equal(c.want))
			g.Expect(incidents).To(Equal(lo.Map(c.incidents, read)), "a reader must not change the history")
		})
	}
}

func TestEachConditionKeepsItsOwnTimes(t *testing.T) {
	const both, one = "DiskFull etcd: A/ C/etcd", "DiskFull etcd"
	for name, c := range map[string]struct {
		verdicts []string
		// want has the outage's condition, and the spans that are told apart.
		want string
	}{
		"a minute of a long outage":      {[]string{"20× " + one, both, "20× " + one, fine}, "C [A 20-21]"},
		"twice":                          {[]string{both, "20× " + one, both, one, fine}, "C [A 0-1 A 21-22]"},
		"nearly all of it":               {[]string{"9× " + both, one, fine}, "A []"},
		"none throughout":                {[]string{"2× " + healthz, both, "3× " + one, fine}, "C [A 0-3 C 2-6]"},
		"both go on":                     {[]string{one, both}, "A []"},
		"it has joined late and goes on": {[]string{"2× " + one, both}, "C [A 2-]"},
		"only the other goes on":         {[]string{"20× " + both, one}, "C [A 0-20]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(NewWithT(t))
			s.play(c.verdicts...)
			entries := history.Entries("", s.status.Incidents, nil)
			s.Expect(entries).To(HaveExactElements(HaveField("Conditions", HaveExactElements(apiServer, controlPlane))))
			e := entries[0]
			apart := lo.Map(append(e.SpansApart(apiServer), e.SpansApart(controlPlane)...), func(span history.ConditionSpan, _ int) string {
				return letters[span.Condition] + " " + minutes(span.Start, span.End)
			})
			s.Expect(fmt.Sprint(letters[e.Incident.Condition], " ", apart)).To(Equal(c.want))
		})
	}
}

func TestRecordingGoesOnWithTheIncidentsOfAnEarlierRelease(t *testing.T) {
	s := newScene(NewWithT(t))
	s.play(fine, "CrashLoop a", "NodeUnhealthy b: N/b")
	s.status.Incidents = []v1alpha1.Incident{old("C 1-2: CrashLoop a"), old("N 2-: NodeUnhealthy b")}
	s.play("NodeUnhealthy b: N/b, CrashLoop a", fine)
	s.Expect(outages(s.status.Incidents)).To(Equal([]string{"1-4 C relapse: CrashLoop a 1-4", "2-4 N: NodeUnhealthy b 2-4"}))
	s.expectCountsOfTheList()
}

func TestARepairGoesUnderTheOutageThatNamesItsNode(t *testing.T) {
	s := newScene(NewWithT(t))
	s.play("NodePressure a: N/a", "NodePressure a: N/a, NodeUnhealthy b: N/b", fine)
	repair := func(node string, after time.Duration) v1alpha1.RepairRecord {
		return v1alpha1.RepairRecord{Node: node, Start: metav1.NewTime(start.Add(after))}
	}
	repairs := []v1alpha1.RepairRecord{repair("a", time.Minute), repair("b", time.Minute), repair("c", time.Hour)}
	s.Expect(history.Entries("", s.status.Incidents, repairs)).To(HaveExactElements(
		HaveField("Repairs", repairs[:1]), HaveField("Repairs", repairs[1:2]), HaveField("Repairs", repairs[2:])))
}

func TestTheLatestOutagesHaveTheOneThatGoesOn(t *testing.T) {
	s := newScene(NewWithT(t))
	s.play("CrashLoop a", "CrashLoop a, CrashLoop b", "CrashLoop a, CrashLoop c", "CrashLoop a, CrashLoop d", "CrashLoop a")
	names := lo.Map(history.LatestOutages("", s.status.Incidents, 3), func(e history.Entry, _ int) string { return e.Incident.Causes[0].Name })
	s.Expect(names).To(Equal([]string{"d", "c", "a"}))
}

func BenchmarkEntries(b *testing.B) {
	var incidents []v1alpha1.Incident
	for i := 0; len(incidents) < 200; i += 100 {
		for _, letter := range []string{"A", "C"} {
			incidents = append(incidents, old(fmt.Sprintf("%s %d-%d: ProbeFailed etcd %[2]d, DataCorrupt etcd %d", letter, i, i+9, i+1)))
		}
	}
	for b.Loop() {
		history.Entries("", incidents, nil)
	}
}
