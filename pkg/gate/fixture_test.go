package gate

import (
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// began is when the tests' rollouts begin. All other times count from it.
var began = time.Date(2026, 3, 2, 22, 0, 0, 0, time.UTC)

const (
	minute  = time.Minute
	hour    = time.Hour
	day     = 24 * hour
	forever = 1000 * day

	apiServer    = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
)

var (
	rejected = v1alpha1.IncidentCause{Reason: "ConfigurationRejected", Name: "kube-apiserver", Root: "unknown flag"}
	crashing = v1alpha1.IncidentCause{Reason: "CrashLoop", Name: "kube-scheduler"}
	noAnswer = v1alpha1.IncidentCause{Reason: "HealthzRequestFailed"}
	deadNode = v1alpha1.IncidentCause{Reason: "NodeDown", Name: "seed-node-7", Root: "seed-node-7"}
	noRoom   = v1alpha1.IncidentCause{Reason: "InsufficientResources", Name: "etcd-main", Root: "the seed's nodes"}
)

func at(offset time.Duration) metav1.Time { return metav1.NewTime(began.Add(offset)) }

func defaults() Rules {
	return Rules{Since: began, Soak: DefaultSoak, MinShoots: DefaultMinShoots, Tolerance: DefaultTolerance}
}

// ran returns the coverage of an operator that ran from each first time to each second.
func ran(times ...time.Duration) (c history.Coverage) {
	for run := range slices.Chunk(times, 2) {
		c = c.Renewed(at(run[0]).Time, run[1]-run[0]).Renewed(at(run[1]).Time, 30*time.Second)
	}
	lease := &coordinationv1.Lease{}
	lo.Must0(c.StoreIn(lease))
	return lo.Must(history.CoverageOf(lease))
}

// recorded is a shoot as its seed stores it.
type recorded struct {
	v1alpha1.ShootHistory
	seed  string
	risks []v1alpha1.Risk
}

// fleet is some shoots. Its methods change them all.
type fleet []*recorded

// newFleet returns shoots that have been healthy for that long, in seeds of that size.
func newFleet(count, perSeed int, age time.Duration) fleet {
	return lo.Times(count, func(i int) *recorded {
		s := &recorded{seed: fmt.Sprint("seed-", i/perSeed)}
		s.Namespace, s.CreationTimestamp = fmt.Sprint("shoot--demo--s", i), at(-age)
		for _, condition := range gardenersConditions {
			s.Status.Conditions = append(s.Status.Conditions, v1alpha1.ConditionHistory{Type: condition, State: v1alpha1.TimeGood, Since: at(-age)})
		}
		s.Status.Baseline = &v1alpha1.ChangeBaseline{Since: at(-age), Values: []v1alpha1.PresentValue{
			{Kind: v1alpha1.ChangeGardener, Value: "v1.155.2"},
			{Kind: v1alpha1.ChangeKubernetes, Value: "1.33.4"},
			{Kind: v1alpha1.ChangeImage, Name: "kube-apiserver", Value: "registry.k8s.io/kube-apiserver:v1.33.4"},
		}}
		return s
	})
}

func (f fleet) each(edit func(*recorded)) fleet {
	for _, s := range f {
		edit(s)
	}
	return f
}

func (f fleet) change(when time.Duration, c v1alpha1.Change) fleet {
	return f.each(func(s *recorded) {
		values := s.Status.Baseline.Values
		i := slices.IndexFunc(values, func(v v1alpha1.PresentValue) bool { return v.Kind == c.Kind && v.Name == c.Name })
		if i < 0 {
			i, values = len(values), append(values, v1alpha1.PresentValue{Kind: c.Kind, Name: c.Name, Value: "old"})
		}
		c.At, c.From, values[i].Value = at(when), values[i].Value, c.To
		s.Status.Baseline.Values, s.Status.Changes = values, append(s.Status.Changes, c)
	})
}

func (f fleet) gardener(when time.Duration, to string) fleet {
	return f.change(when, v1alpha1.Change{Kind: v1alpha1.ChangeGardener, To: to})
}

func (f fleet) upgrade(when time.Duration) fleet { return f.gardener(when, "v1.156.0") }

func (f fleet) image(when time.Duration, workload, to string) fleet {
	return f.change(when, v1alpha1.Change{Kind: v1alpha1.ChangeImage, Name: workload, To: to})
}

// images gives that many workloads a new image.
func (f fleet) images(when time.Duration, count int) fleet {
	for i := range count {
		f.image(when, fmt.Sprint("part-", i), fmt.Sprintf("example.com/part-%d:v2", i))
	}
	return f
}

func (f fleet) state(when time.Duration, state v1alpha1.TimeState, only ...gardencorev1beta1.ConditionType) {
	f.each(func(s *recorded) {
		for i, c := range s.Status.Conditions {
			if len(only) == 0 || slices.Contains(only, c.Type) {
				s.Status.Conditions[i].State, s.Status.Conditions[i].Since = state, at(when)
			}
		}
	})
}

func (f fleet) incident(from, to time.Duration, incident v1alpha1.Incident) fleet {
	if incident.Start = at(from); to == forever {
		f.state(from, lo.Ternary(incident.OwnersOwn, v1alpha1.TimeOwner, v1alpha1.TimeDown), incident.Condition)
	} else {
		incident.End, incident.Recovered = new(at(to)), true
		f.state(to, v1alpha1.TimeGood, incident.Condition)
	}
	return f.each(func(s *recorded) { s.Status.Incidents = append(s.Status.Incidents, incident) })
}

func (f fleet) fail(from, to time.Duration, causes ...v1alpha1.IncidentCause) fleet {
	return f.incident(from, to, v1alpha1.Incident{Condition: controlPlane, Causes: causes})
}

func (f fleet) risk(when time.Duration, risk v1alpha1.Risk) {
	risk.Since = at(when)
	f.each(func(s *recorded) { s.risks = append(s.risks, risk) })
}

func (f fleet) read(r Rules, coverage history.Coverage) []*Shoot {
	return lo.Map(f, func(s *recorded, _ int) *Shoot { return r.Read(s.seed, &s.ShootHistory, s.risks, coverage) })
}
