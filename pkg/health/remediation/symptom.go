package remediation

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// symptom is a rule that a node matches.
type symptom struct {
	rule v1alpha1.UnhealthyCondition
	// byOwner is the rule as the owner wrote it, without what it inherits. It is empty for a rule of the operator's.
	byOwner v1alpha1.UnhealthyCondition
	// began is when the condition last appeared. since is the time from which the node counts as unhealthy: earlier if it
	// was unhealthy just before, and later if an outage has ended since.
	began, since metav1.Time
	// replaceAt is set if the machine is off, and the rule has a poweredOffAfter.
	replaceAt time.Time
}

// dueAt returns when a step of that kind may start. For the empty kind, it returns when the rule's duration has passed.
func (s *symptom) dueAt(kind v1alpha1.StepKind) time.Time {
	at := s.since.Add(waitFor(s.rule, kind))
	if kind == v1alpha1.StepReplaceMachine && !s.replaceAt.IsZero() && s.replaceAt.Before(at) {
		return s.replaceAt
	}
	return at
}

func waitFor(rule v1alpha1.UnhealthyCondition, kind v1alpha1.StepKind) time.Duration {
	if kind == v1alpha1.StepRestartServices && rule.RestartAfter != nil {
		return min(rule.RestartAfter.Duration, rule.Duration.Duration)
	}
	return rule.Duration.Duration
}

func (s *symptom) String() string {
	return nameOf(s.rule)
}

func nameOf(rule v1alpha1.UnhealthyCondition) string {
	return fmt.Sprintf("%s=%s", rule.Type, rule.Status)
}

// diagnose finds the symptom that makes the node due first, and notes its times in the target's status.
func (n *nodesByPolicy) diagnose(t *target) {
	var symptoms []symptom
	for i, rule := range t.policy.UnhealthyConditions {
		if began, matches := n.matches(t.node, rule); matches {
			symptoms = append(symptoms, symptom{rule: rule, byOwner: t.policy.OwnersRule(i), began: began})
		}
	}
	if len(symptoms) == 0 {
		n.noteRecovery(t)
		return
	}
	symptomChanged := t.previous != nil && !slices.ContainsFunc(symptoms, func(s symptom) bool { return s.String() == t.previous.Symptom })
	for i := range symptoms {
		s := &symptoms[i]
		n.startClock(t, s, symptomChanged)
		if after := s.rule.PoweredOffAfter; after != nil && n.poweredOff(t.node, n.notReadySince(t, s)) {
			s.replaceAt = n.afterOutage(s.began).Add(after.Duration)
		}
	}
	first := slices.MinFunc(symptoms, func(a, b symptom) int { return n.firstChance(&a).Compare(n.firstChance(&b)) })
	t.symptom, t.symptoms = &first, symptoms
	t.status.Symptom, t.status.Since, t.status.LastTransitionTime = first.String(), first.since, &first.began
	t.status.NotReadySince = n.notReadySince(t, &first)
}

// firstChance returns when the symptom first allows a replacement. It includes the wait for a maintenance window, so that a
// symptom without that wait is preferred.
func (n *nodesByPolicy) firstChance(s *symptom) time.Time {
	at := s.dueAt(v1alpha1.StepReplaceMachine)
	if s.rule.OnlyInMaintenanceWindow {
		if opens := n.nextWindow(); opens.After(at) {
			return opens
		}
	}
	return at
}

// matches reports whether the node matches the rule, and since when, according to the node itself.
func (in *inputs) matches(node *snapshot.Node, rule v1alpha1.UnhealthyCondition) (metav1.Time, bool) {
	wanted := func(reason string) bool { return len(rule.Reasons) == 0 || slices.Contains(rule.Reasons, reason) }
	if rule.Type != "" && node.Status(rule.Type) == rule.Status {
		c, _ := node.Condition(rule.Type)
		return c.LastTransitionTime, wanted(c.Reason)
	}
	if rule.Type != corev1.NodeReady || rule.Status != corev1.ConditionUnknown {
		return metav1.Time{}, false
	}
	since, unreachable := in.unreachable(node)
	return since, unreachable && wanted("NodeStatusUnknown")
}

// looksHealthy reports whether the node is ready, and matches none of the rules.
func (in *inputs) looksHealthy(node *snapshot.Node, rules []v1alpha1.UnhealthyCondition) bool {
	return node.Is(corev1.NodeReady) && !slices.ContainsFunc(rules, func(rule v1alpha1.UnhealthyCondition) bool {
		_, matches := in.matches(node, rule)
		return matches
	})
}

// unreachable reports whether the node has the taint of that name and a dead kubelet, and since when it has the taint.
func (in *inputs) unreachable(node *snapshot.Node) (since metav1.Time, unreachable bool) {
	for _, taint := range node.Taints {
		if taint.Key == corev1.TaintNodeUnreachable {
			unreachable = true
			if taint.TimeAdded != nil && (since.IsZero() || taint.TimeAdded.Before(&since)) {
				since = *taint.TimeAdded
			}
		}
	}
	return since, unreachable && in.kubeletDead(node)
}

func (in *inputs) kubeletDead(node *snapshot.Node) bool {
	leases := in.Inside.Leases
	return leases.Err == nil && !leases.Value.Kubelet.Live(node.Name) && !leases.Value.Outdated.Has(node.Name)
}
