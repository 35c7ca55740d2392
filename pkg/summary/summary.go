// Package summary says what a ShootHealth status means: the overall health, the causes, the risks, the nodes that are stuck, how
// a condition's time counts, which shoots share a cause, and what of all that an owner may read. It is the only place that
// interprets a status. Reports, notifications, the history, metrics and commands take its answers and format them. It does no I/O.
package summary

import (
	"cmp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

// Summary is what one status means.
type Summary struct {
	// Status is the status that is summed up. Its findings are only faults: the notice of a lag is in Lag.
	Status v1alpha1.ShootHealthStatus
	Health Health
	// Since is when the shoot came to that health. It is nil if the shoot is well, or if the time is not known.
	Since *metav1.Time
	// Causes say why the shoot is not well, the most important first: its root causes, or else what the conditions say, its
	// unhealthy nodes, and its failing operation.
	Causes []v1alpha1.Cause
	// Operation is the last operation as a cause if it fails, and otherwise nil.
	Operation *v1alpha1.Cause
	// UnhealthyNodes leaves out the listed nodes that have recovered.
	UnhealthyNodes []v1alpha1.NodeStatus
	// Lag is the notice that the status is written less often than it changes, or nil.
	Lag *v1alpha1.Finding

	// worst is the index of the first of the worst conditions. A status lists the more important conditions first.
	worst int
}

// Of sums up a status. Without any condition, the shoot's health is Unknown.
func Of(status v1alpha1.ShootHealthStatus) Summary {
	var s Summary
	s.Status, s.Lag = health.CutLag(status)
	worst := gardencorev1beta1.Condition{Reason: "no verdict yet"}
	for i, c := range status.Conditions {
		if i == 0 || healthOf(c) < healthOf(worst) {
			s.worst, worst = i, c
		}
	}
	if s.Health, s.Operation = healthOf(worst), s.operationCause(); s.Operation != nil {
		s.Health = min(s.Health, Degraded)
	}
	for _, node := range s.nodes() {
		if node.HealthySince != nil {
			continue
		}
		s.UnhealthyNodes, s.Health = append(s.UnhealthyNodes, node), min(s.Health, Progressing)
		if Stuck(node) {
			s.Health = min(s.Health, Degraded)
		}
	}
	if s.Health.Well() {
		return s
	}
	s.Causes = s.causes(worst)
	if s.Since = s.Causes[0].Since; healthOf(worst) == s.Health {
		s.Since = &worst.LastTransitionTime
	}
	if s.Since.IsZero() {
		s.Since = nil
	}
	return s
}

// causes returns at least one cause for a shoot that is not well.
func (s Summary) causes(worst gardencorev1beta1.Condition) []v1alpha1.Cause {
	causes := slices.Clone(s.Status.Causes)
	if len(causes) == 0 && healthOf(worst) == s.Health {
		// A condition that is only Progressing has no root cause. Its findings stand in, first the one that gave it its reason.
		causes = []v1alpha1.Cause{standIn(worst)}
		own := slices.IndexFunc(s.Status.Findings, func(f v1alpha1.Finding) bool { return f.Condition == worst.Type && f.Reason == worst.Reason })
		for i, f := range s.Status.Findings {
			if i == own {
				causes[0].Name = f.Name
			} else {
				causes = append(causes, v1alpha1.Cause{Reason: f.Reason, Name: f.Name, Since: causes[0].Since})
			}
		}
	}
	// A condition that is False or Unknown has the nodes among its own causes.
	if healthOf(worst) > Unknown {
		for _, node := range s.UnhealthyNodes {
			cause := v1alpha1.Cause{Reason: "Node" + string(node.State), Name: node.Name, Since: &node.Since}
			if Stuck(node) {
				causes = slices.Insert(causes, 0, cause)
			} else if healthOf(worst).Well() {
				causes = append(causes, cause)
			}
		}
	}
	if s.Operation != nil && (s.Status.FailedOperation != "" || !s.OperationIsRootCause()) {
		causes = append(causes, *s.Operation)
	}
	return causes
}

// standIn returns the condition as its own cause, for when nothing else explains it. An owner may read a condition's message.
func standIn(c gardencorev1beta1.Condition) v1alpha1.Cause {
	return v1alpha1.Cause{Reason: c.Reason, Message: c.Message, Summary: c.Message, Since: &c.LastTransitionTime}
}

func (s Summary) nodes() []v1alpha1.NodeStatus {
	return cmp.Or(s.Status.Remediation, &v1alpha1.RemediationStatus{}).Nodes
}

// Stuck reports whether the node stays unhealthy unless a person or machine-controller-manager acts.
func Stuck(n v1alpha1.NodeStatus) bool {
	return n.State == v1alpha1.NodeHeld || n.State == v1alpha1.NodeExhausted || n.State == v1alpha1.NodeDue && n.DryRun
}

// Has reports whether a cause, a finding, a condition, a risk or a hold has the reason, in upper or lower case.
func (s Summary) Has(reason string) bool {
	is := func(other string) bool { return strings.EqualFold(other, reason) }
	return slices.ContainsFunc(s.Causes, func(c v1alpha1.Cause) bool { return is(c.Reason) }) ||
		slices.ContainsFunc(s.Status.Findings, func(f v1alpha1.Finding) bool { return is(f.Reason) }) ||
		slices.ContainsFunc(s.Status.Conditions, func(c gardencorev1beta1.Condition) bool { return is(c.Reason) }) ||
		slices.ContainsFunc(s.Status.Risks, func(r v1alpha1.Risk) bool { return is(r.Reason) || is(RiskName(r)) }) ||
		slices.ContainsFunc(s.nodes(), func(n v1alpha1.NodeStatus) bool { return is(n.Reason) }) ||
		s.Status.Remediation != nil && is(s.Status.Remediation.Reason) || s.Lag != nil && is(s.Lag.Reason)
}

// Consequences returns the findings that the cause explains, without the one that the cause only repeats.
func (s Summary) Consequences(c v1alpha1.Cause) []v1alpha1.Finding {
	return slices.DeleteFunc(slices.Clone(s.Status.Findings), func(f v1alpha1.Finding) bool {
		repeated := cause.IsOwn(c, f.Reference()) && strings.HasPrefix(c.Message, strings.TrimSuffix(f.Message, "."))
		return repeated || !slices.Contains(c.Explains, f.Reference())
	})
}

// Unexplained returns the condition's findings that no cause explains, and whether a cause explains some of its failure.
func (s Summary) Unexplained(c gardencorev1beta1.Condition) (findings []v1alpha1.Finding, hasCause bool) {
	all, _ := s.FindingsOf(c.Type)
	findings = lo.Reject(all, func(f v1alpha1.Finding, _ int) bool {
		return slices.ContainsFunc(s.Status.Causes, func(c v1alpha1.Cause) bool { return slices.Contains(c.Explains, f.Reference()) })
	})
	// In a garden there are no findings, and a cause is read from the message of a condition.
	inMessage := func(root v1alpha1.Cause) bool {
		return root.Summary != "" && strings.HasSuffix(c.Message, root.Summary)
	}
	return findings, len(findings) < len(all) || len(all) == 0 && slices.ContainsFunc(s.Status.Causes, inMessage)
}

// UnhealthyIn returns the unhealthy nodes that are in the state.
func (s Summary) UnhealthyIn(state v1alpha1.NodeState) []v1alpha1.NodeStatus {
	return inState(s.UnhealthyNodes, state)
}

// MostUrgentNodes returns the listed nodes in the state that a person should look at first.
func (s Summary) MostUrgentNodes() []v1alpha1.NodeStatus {
	for _, state := range []v1alpha1.NodeState{
		v1alpha1.NodeExhausted, v1alpha1.NodeRemediating, v1alpha1.NodeHeld, v1alpha1.NodeDue, v1alpha1.NodeSuspect,
	} {
		if nodes := inState(s.nodes(), state); len(nodes) > 0 {
			return nodes
		}
	}
	return nil
}

func inState(nodes []v1alpha1.NodeStatus, state v1alpha1.NodeState) []v1alpha1.NodeStatus {
	return slices.DeleteFunc(slices.Clone(nodes), func(n v1alpha1.NodeStatus) bool { return n.State != state })
}
