package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// The label "shoot" is the control-plane namespace.
var (
	shootsDesc    = prometheus.NewDesc("shootcare_shoots", "Shoots that this replica looks after.", nil, nil)
	conditionDesc = perShoot("shootcare_condition_status", "1 for the status that a condition has.", "condition", "status")
	findingsDesc  = perShoot("shootcare_findings", "Listed findings, by condition and reason.", "condition", "reason")
	causesDesc    = perShoot("shootcare_causes", "Root causes, by reason and by the root that other shoots may share, such as a seed node.", "reason", "root")
	risksDesc     = perShoot("shootcare_risks", "Listed risks, by reason or by the type of Gardener's constraint, and by who mends them: owner or operator.", "reason", "mended_by")
	uncheckedDesc = perShoot("shootcare_unchecked_risks", "1 for each kind of risk that cannot be checked.", "reason")
	availableDesc = perShoot("shootcare_condition_available", "1 while a condition's time counts as good, 0 while it counts as down. Absent while that is undecided, while unknown, hibernated or planned, and for the owner's own failures.", "condition")
	mutedDesc     = perShoot("shootcare_muted", "1 while the shoot is muted, and otherwise 0.")
	phaseDesc     = perShoot("shootcare_remediation_phase", "1 for the phase that remediation is in.", "phase", "reason")
	nodesDesc     = perShoot("shootcare_nodes", "Nodes under a policy, by state and by the reason that holds them. The state Omitted counts unhealthy nodes past the 200 that are listed.", "state", "reason")
	heldDesc      = perShoot("shootcare_node_held_since_timestamp_seconds", "Since when the longest-held node has been held. Holds that someone asked for, such as a pause, do not count.")
	repairDesc    = perShoot("shootcare_open_repair_start_timestamp_seconds", "When the oldest open repair started.")
	evaluatedDesc = perShoot("shootcare_last_evaluation_timestamp_seconds", "When the shoot's verdict was last confirmed or stored.")
	readDesc      = perShoot("shootcare_last_read_timestamp_seconds", "The oldest of the last successful reads of the shoot's /healthz, nodes and Leases. Absent while it is hibernated.")
)

func perShoot(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"shoot"}, labels...), nil)
}

// Verdict is one shoot at its last evaluation.
type Verdict struct {
	Status v1alpha1.ShootHealthStatus
	// Evaluated is when the shoot was last evaluated, Read when its API server was last read (zero if it is hibernated), and
	// OldestRepair when its oldest open repair began (zero if there is none).
	Evaluated, Read, OldestRepair time.Time
	// BeingCreatedOrDeleted is true while Gardener creates or deletes the shoot.
	BeingCreatedOrDeleted bool
}

// Shoots is a Prometheus collector of the latest verdicts. Its zero value is ready.
type Shoots struct {
	// latest holds a Verdict for each control-plane namespace.
	latest sync.Map
}

// Track notes that the shoot is looked after, so that one which can never be evaluated shows as stale.
func (s *Shoots) Track(namespace string, now time.Time) {
	s.latest.LoadOrStore(namespace, Verdict{Evaluated: now})
}

// Observe replaces what is reported for a shoot.
func (s *Shoots) Observe(namespace string, verdict Verdict) {
	s.latest.Store(namespace, verdict)
}

// Forget removes the shoot's series.
func (s *Shoots) Forget(namespace string) {
	s.latest.Delete(namespace)
}

// Describe implements prometheus.Collector.
func (s *Shoots) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		shootsDesc, conditionDesc, findingsDesc, causesDesc, risksDesc, uncheckedDesc,
		availableDesc, mutedDesc, phaseDesc, nodesDesc, heldDesc, repairDesc, evaluatedDesc, readDesc,
	} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (s *Shoots) Collect(out chan<- prometheus.Metric) {
	shoots := 0.0
	for namespace, verdict := range s.latest.Range {
		shoots++
		verdict.(Verdict).collect(func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{namespace.(string)}, labels...)...)
		})
	}
	out <- prometheus.MustNewConstMetric(shootsDesc, prometheus.GaugeValue, shoots)
}

// counted is a series of one shoot that counts causes, findings, risks or nodes. Each of those metrics has two more labels.
type counted struct {
	desc          *prometheus.Desc
	first, second string
}

func (v Verdict) collect(gauge func(desc *prometheus.Desc, value float64, labels ...string)) {
	// A mute ends on time even if the shoot is no longer evaluated.
	meaning, now := summary.Of(v.Status), time.Now()
	gauge(mutedDesc, lo.Ternary(meaning.MutedUntil().After(now), 1.0, 0))
	planned := meaning.PlannedUntil().After(now)
	for _, condition := range v.Status.Conditions {
		gauge(conditionDesc, 1, string(condition.Type), string(condition.Status))
		switch state := meaning.OnRecord(condition, v.BeingCreatedOrDeleted).State; {
		case planned:
		case state == v1alpha1.TimeGood:
			gauge(availableDesc, 1, string(condition.Type))
		case state == v1alpha1.TimeDown:
			gauge(availableDesc, 0, string(condition.Type))
		}
	}
	counts := map[counted]float64{}
	for _, cause := range v.Status.Causes {
		shared := summary.SharedCauseOf(cause)
		counts[counted{causesDesc, shared.Reason, shared.Root}]++
	}
	for _, finding := range v.Status.Findings {
		counts[counted{findingsDesc, string(finding.Condition), finding.Reason}]++
	}
	for _, risk := range v.Status.Risks {
		counts[counted{risksDesc, summary.RiskName(risk), lo.Ternary(summary.IsOwners(risk), "owner", "operator")}]++
	}
	for _, unchecked := range lo.UniqBy(v.Status.UncheckedRisks, func(u v1alpha1.UncheckedRisk) string { return u.Reason }) {
		gauge(uncheckedDesc, 1, unchecked.Reason)
	}

	var held time.Time
	if remediation := v.Status.Remediation; remediation != nil {
		gauge(phaseDesc, 1, string(remediation.Phase), remediation.Reason)
		gauge(nodesDesc, float64(remediation.HealthyNodes), "Healthy", "")
		if remediation.OmittedNodes > 0 {
			gauge(nodesDesc, float64(remediation.OmittedNodes), "Omitted", "")
		}
		for _, node := range remediation.Nodes {
			counts[counted{nodesDesc, string(node.State), node.Reason}]++
			if since := node.HeldSince; since != nil && !node.DryRun && (held.IsZero() || since.Time.Before(held)) {
				held = since.Time
			}
		}
	}
	for series, count := range counts {
		gauge(series.desc, count, series.first, series.second)
	}
	for desc, instant := range map[*prometheus.Desc]time.Time{heldDesc: held, repairDesc: v.OldestRepair, evaluatedDesc: v.Evaluated, readDesc: v.Read} {
		if !instant.IsZero() {
			gauge(desc, float64(instant.Unix()))
		}
	}
}
