// Package metrics is what the operator tells Prometheus. No series has a label per node, and a shoot's series go when
// it does. It reads no cluster.
package metrics

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The clusters that writes are counted by.
const (
	Garden = "garden"
	Seed   = "seed"
	Shoot  = "shoot"
)

var (
	factory = promauto.With(crmetrics.Registry)

	// ConfigurationValid says whether the operator runs with its configuration as it was written.
	ConfigurationValid = factory.NewGauge(prometheus.GaugeOpts{
		Name: "shootcare_configuration_valid", Help: "1 if the ControllerConfiguration is valid. At 0 no node is repaired.",
	})
	// EvaluationDuration is the time to collect and judge one shoot.
	EvaluationDuration = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "shootcare_evaluation_duration_seconds", Help: "Time to collect and judge one shoot.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 3, 9),
	})
	// ForeignWrites counts the corrections of conditions that someone else wrote on a Shoot.
	ForeignWrites = factory.NewCounter(prometheus.CounterOpts{
		Name: "shootcare_foreign_writes_total", Help: "Times that another writer's conditions on a Shoot were corrected.",
	})
	writes = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "shootcare_writes_total", Help: "Writing requests by cluster, the operator's own Leases aside.",
	}, []string{"cluster"})
	steps = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "shootcare_repair_steps_total", Help: "Steps of repairs that have ended, by kind and outcome.",
	}, []string{"step", "outcome"})
	repairs = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "shootcare_repairs_total", Help: "Repairs that have ended, by outcome.",
	}, []string{"outcome"})
	repairDuration = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "shootcare_repair_duration_seconds", Help: "Time from a node's failure to the end of its successful repair.",
		Buckets: []float64{60, 180, 300, 450, 600, 900, 1200, 1800, 3600, 7200},
	})
)

func init() {
	// Create the series at zero. Prometheus sees no increase in a counter that first appears at 1.
	for _, cluster := range []string{Garden, Seed, Shoot} {
		writes.WithLabelValues(cluster)
	}
	for _, phase := range []v1alpha1.RepairPhase{v1alpha1.RepairSucceeded, v1alpha1.RepairSuperseded, v1alpha1.RepairAborted} {
		repairs.WithLabelValues(string(phase))
	}
	for _, kind := range v1alpha1.StepKinds() {
		for _, state := range []v1alpha1.StepState{v1alpha1.StepSucceeded, v1alpha1.StepFailed, v1alpha1.StepTimedOut, v1alpha1.StepSkipped, v1alpha1.StepCancelled} {
			steps.WithLabelValues(string(kind), string(state))
		}
	}
}

// RepairStored counts the steps, and the repair, that have ended between two versions of it. For a new repair the first is nil.
func RepairStored(before, after *v1alpha1.NodeRemediation) {
	for i, step := range after.Status.Steps {
		if step.EndedAt != nil && (before == nil || i >= len(before.Status.Steps) || before.Status.Steps[i].EndedAt == nil) {
			steps.WithLabelValues(string(step.Kind), string(step.State)).Inc()
		}
	}
	if !after.Finished() {
		return
	}
	repairs.WithLabelValues(string(after.Status.Phase)).Inc()
	if after.Status.Phase == v1alpha1.RepairSucceeded {
		repairDuration.Observe(after.Status.CompletedAt.Sub(after.Spec.UnhealthySince.Time).Seconds())
	}
}

// CountWrites wraps a cluster's transport to count the requests that write. Counting there misses no caller.
func CountWrites(cluster string) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper { return &writeCounter{next, cluster} }
}

type writeCounter struct {
	next    http.RoundTripper
	cluster string
}

func (w *writeCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && (w.cluster != Seed || !strings.HasPrefix(request.URL.Path, "/apis/coordination.k8s.io/")) {
		writes.WithLabelValues(w.cluster).Inc()
	}
	return w.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport underneath.
func (w *writeCounter) WrappedRoundTripper() http.RoundTripper {
	return w.next
}
