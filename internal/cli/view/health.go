package view

import (
	"cmp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Health sums up a shoot's conditions, its nodes and its last operation. The worst comes first.
type Health int

// The values of Health.
const (
	Unhealthy Health = iota
	Unknown
	// Degraded means that no condition fails, but the last operation has failed, or a node is unhealthy and is not being
	// repaired.
	Degraded
	Progressing
	Healthy
	Hibernated
)

func (h Health) span() span {
	return []span{{"Unhealthy", bad}, {"Unknown", unsure}, {"Degraded", bad}, {"Progressing", pending}, {"Healthy", good}, {"Hibernated", plain}}[h]
}

// HealthOf returns the worst that the status shows. Without any condition it is Unknown.
func HealthOf(status v1alpha1.ShootHealthStatus) Health {
	health := healthOf(worst(status))
	if status.FailedOperation != "" {
		health = min(health, Degraded)
	}
	for _, node := range unhealthyNodes(status) {
		health = min(health, Progressing)
		if isStuck(node) {
			health = min(health, Degraded)
		}
	}
	return health
}

// headline returns the health, followed by what the conditions do not show.
func headline(status v1alpha1.ShootHealthStatus) []span {
	spans := []span{HealthOf(status).span()}
	for _, state := range []v1alpha1.NodeState{v1alpha1.NodeHeld, v1alpha1.NodeExhausted} {
		if nodes := inState(unhealthyNodes(status), state); len(nodes) > 0 {
			spans = append(spans, span{text.Count(len(nodes), "node") + " " + strings.ToLower(string(state)), bad})
		}
	}
	if status.FailedOperation != "" {
		spans = append(spans, span{string(status.FailedOperation) + " failed", bad})
	}
	return spans
}

func healthOf(c gardencorev1beta1.Condition) Health {
	switch {
	case c.Status == gardencorev1beta1.ConditionFalse:
		return Unhealthy
	case c.Status == gardencorev1beta1.ConditionProgressing:
		return Progressing
	case c.Status != gardencorev1beta1.ConditionTrue:
		return Unknown
	case c.Reason == "ConditionNotChecked":
		return Hibernated
	}
	return Healthy
}

// worst returns the first of the worst conditions. A status lists the more important conditions first.
func worst(status v1alpha1.ShootHealthStatus) gardencorev1beta1.Condition {
	if len(status.Conditions) == 0 {
		return gardencorev1beta1.Condition{Reason: "no verdict yet"}
	}
	return slices.MinFunc(status.Conditions, func(a, b gardencorev1beta1.Condition) int { return cmp.Compare(healthOf(a), healthOf(b)) })
}

// unhealthyNodes leaves out the listed nodes that have recovered.
func unhealthyNodes(status v1alpha1.ShootHealthStatus) []v1alpha1.NodeStatus {
	if status.Remediation == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status.Remediation.Nodes), func(n v1alpha1.NodeStatus) bool { return n.HealthySince != nil })
}

func inState(nodes []v1alpha1.NodeStatus, state v1alpha1.NodeState) []v1alpha1.NodeStatus {
	return slices.DeleteFunc(slices.Clone(nodes), func(n v1alpha1.NodeStatus) bool { return n.State != state })
}

// isStuck reports whether the node stays unhealthy unless a person or MCM acts.
func isStuck(n v1alpha1.NodeStatus) bool {
	return n.State == v1alpha1.NodeHeld || n.State == v1alpha1.NodeExhausted || n.State == v1alpha1.NodeDue && n.DryRun
}

// CausesOf returns why the shoot is not healthy, the most important first: its root causes, or else its unhealthy nodes,
// and then its failed operation.
func CausesOf(status v1alpha1.ShootHealthStatus) []v1alpha1.Cause {
	causes, condition := slices.Clone(status.Causes), worst(status)
	if len(causes) == 0 && healthOf(condition) <= min(HealthOf(status), Progressing) {
		// A condition that is only Progressing has no root cause, nor has a status that an older release wrote.
		cause := v1alpha1.Cause{Reason: condition.Reason, Since: &condition.LastTransitionTime}
		causes = append(causes, cause)
		own := slices.IndexFunc(status.Findings, func(f v1alpha1.Finding) bool { return f.Condition == condition.Type && f.Reason == condition.Reason })
		for i, finding := range status.Findings {
			cause.Reason, cause.Name = finding.Reason, finding.Name
			if i == own {
				causes[0] = cause
			} else {
				causes = append(causes, cause)
			}
		}
	}
	if healthOf(condition) > Unknown {
		for _, node := range unhealthyNodes(status) {
			cause := v1alpha1.Cause{Reason: "Node" + string(node.State), Name: node.Name, Since: &node.Since}
			if isStuck(node) {
				causes = slices.Insert(causes, 0, cause)
			} else if healthOf(condition) > Progressing {
				causes = append(causes, cause)
			}
		}
	}
	if status.FailedOperation != "" {
		causes = append(causes, v1alpha1.Cause{Reason: string(status.FailedOperation) + "Failed"})
	}
	return causes
}

// SortWorstFirst sorts by health, then by the importance of the condition at fault, the number of findings, the name and the seed.
func SortWorstFirst(shoots []v1alpha1.ShootHealth) {
	importance := func(status v1alpha1.ShootHealthStatus) int {
		atFault := worst(status).Type
		return slices.IndexFunc(status.Conditions, func(c gardencorev1beta1.Condition) bool { return c.Type == atFault })
	}
	findings := func(status v1alpha1.ShootHealthStatus) int { return len(status.Findings) + int(status.OmittedFindings) }
	slices.SortFunc(shoots, func(a, b v1alpha1.ShootHealth) int {
		return cmp.Or(cmp.Compare(HealthOf(a.Status), HealthOf(b.Status)), cmp.Compare(importance(a.Status), importance(b.Status)),
			cmp.Compare(findings(b.Status), findings(a.Status)), strings.Compare(a.Namespace, b.Namespace),
			strings.Compare(a.Annotations[AnnotationSeed], b.Annotations[AnnotationSeed]))
	})
}
