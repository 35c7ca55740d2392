package metrics

import (
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The label "shoot" is the control-plane namespace.
var (
	shootsDesc    = prometheus.NewDesc("shootcare_shoots", "Shoots that this replica looks after.", nil, nil)
	conditionDesc = perShoot("shootcare_condition_status", "1 for the status that a condition has.", "condition", "status")
	findingsDesc  = perShoot("shootcare_findings", "Listed findings, by condition and reason.", "condition", "reason")
	phaseDesc     = perShoot("shootcare_remediation_phase", "1 for the phase that remediation is in.", "phase", "reason")
	nodesDesc     = perShoot("shootcare_nodes", "Nodes under a policy, by state (Healthy too, and Omitted for those past the list's limit) and the reason that holds them.", "state", "reason")
	heldDesc      = perShoot("shootcare_node_held_since_timestamp_seconds", "Since when a node has been held for a reason that nobody asked for; the longest.")
	repairDesc    = perShoot("shootcare_open_repair_start_timestamp_seconds", "When the oldest open repair started.")
	evaluatedDesc = perShoot("shootcare_last_evaluation_timestamp_seconds", "When the shoot's verdict was last confirmed or stored.")
	readDesc      = perShoot("shootcare_last_read_timestamp_seconds", "When the shoot's /healthz, nodes and Leases had last all been read. Absent while it is hibernated.")
)

func perShoot(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"shoot"}, labels...), nil)
}

// Observation is one shoot at its last evaluation.
type Observation struct {
	Status v1alpha1.ShootHealthStatus
	// Read is zero for a hibernated shoot, and OldestRepair for one without an open repair.
	Evaluated, Read, OldestRepair time.Time
}

// Shoots is a Prometheus collector of the latest observations. Its zero value is ready.
type Shoots struct {
	mutex  sync.Mutex
	latest map[string]Observation
}

// Track notes that the shoot is looked after, so that one which can never be evaluated shows as stale.
func (s *Shoots) Track(namespace string, now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.latest == nil {
		s.latest = map[string]Observation{}
	}
	if _, known := s.latest[namespace]; !known {
		s.latest[namespace] = Observation{Evaluated: now}
	}
}

// Observe replaces what is reported for a tracked shoot.
func (s *Shoots) Observe(namespace string, observation Observation) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.latest[namespace] = observation
}

// Forget removes the shoot's series.
func (s *Shoots) Forget(namespace string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.latest, namespace)
}

// ActiveSince reports whether any shoot has been evaluated since then, or there is none to evaluate.
func (s *Shoots) ActiveSince(instant time.Time) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, observation := range s.latest {
		if observation.Evaluated.After(instant) {
			return true
		}
	}
	return len(s.latest) == 0
}

// Describe implements prometheus.Collector.
func (s *Shoots) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{shootsDesc, conditionDesc, findingsDesc, phaseDesc, nodesDesc, heldDesc, repairDesc, evaluatedDesc, readDesc} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (s *Shoots) Collect(out chan<- prometheus.Metric) {
	s.mutex.Lock()
	latest := maps.Clone(s.latest)
	s.mutex.Unlock()
	out <- prometheus.MustNewConstMetric(shootsDesc, prometheus.GaugeValue, float64(len(latest)))
	for namespace, observation := range latest {
		observation.collect(func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{namespace}, labels...)...)
		})
	}
}

func (o Observation) collect(gauge func(desc *prometheus.Desc, value float64, labels ...string)) {
	for _, condition := range o.Status.Conditions {
		gauge(conditionDesc, 1, string(condition.Type), string(condition.Status))
	}
	findings := map[[2]string]float64{}
	for _, finding := range o.Status.Findings {
		findings[[2]string{string(finding.Condition), finding.Reason}]++
	}
	for labels, count := range findings {
		gauge(findingsDesc, count, labels[:]...)
	}

	var held time.Time
	if remediation := o.Status.Remediation; remediation != nil {
		gauge(phaseDesc, 1, string(remediation.Phase), remediation.Reason)
		nodes := map[[2]string]float64{{"Healthy", ""}: float64(remediation.HealthyNodes)}
		if remediation.OmittedNodes > 0 {
			nodes[[2]string{"Omitted", ""}] = float64(remediation.OmittedNodes)
		}
		for _, node := range remediation.Nodes {
			nodes[[2]string{string(node.State), node.Reason}]++
			if since := node.HeldSince; since != nil && !node.DryRun && (held.IsZero() || since.Time.Before(held)) {
				held = since.Time
			}
		}
		for labels, count := range nodes {
			gauge(nodesDesc, count, labels[:]...)
		}
	}
	for desc, instant := range map[*prometheus.Desc]time.Time{heldDesc: held, repairDesc: o.OldestRepair, evaluatedDesc: o.Evaluated, readDesc: o.Read} {
		if !instant.IsZero() {
			gauge(desc, float64(instant.Unix()))
		}
	}
}
