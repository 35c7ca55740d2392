package remediation

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// symptom is a rule that a node matches, and when that rule's clock started.
type symptom struct {
	rule  v1alpha1.UnhealthyCondition
	since metav1.Time
}

func (s *symptom) dueAt() time.Time {
	return s.since.Add(s.rule.Duration.Duration)
}

func (s *symptom) String() string {
	return nameOf(s.rule)
}

func nameOf(rule v1alpha1.UnhealthyCondition) string {
	return fmt.Sprintf("%s=%s", rule.Type, rule.Status)
}

// inherits reports whether the node came here from the recorded symptom before either's duration was up.
func (s *symptom) inherits(previous *v1alpha1.NodeStatus, rules []v1alpha1.UnhealthyCondition) bool {
	gap := s.since.Sub(previous.Since.Time)
	return gap >= 0 && gap <= s.rule.Duration.Duration && slices.ContainsFunc(rules, func(rule v1alpha1.UnhealthyCondition) bool {
		return nameOf(rule) == previous.Symptom && gap <= rule.Duration.Duration
	})
}

// diagnose returns the symptom that makes the node due first, or nil if the node matches no rule.
func (p *planner) diagnose(node *snapshot.Node, rules []v1alpha1.UnhealthyCondition, previous *v1alpha1.NodeStatus, repair *v1alpha1.NodeRemediation) *symptom {
	var symptoms []symptom
	for _, rule := range rules {
		if start, matches := p.matches(node, rule); matches {
			symptoms = append(symptoms, symptom{rule, start})
		}
	}
	if len(symptoms) == 0 {
		return nil
	}

	// The recorded clock is of use only if it is not simply that of a condition that still matches.
	recorded := previous != nil && !previous.Since.IsZero() && !previous.Since.After(p.now.Time) &&
		!slices.ContainsFunc(symptoms, func(s symptom) bool { return s.since.Equal(&previous.Since) })
	moved := recorded && !slices.ContainsFunc(symptoms, func(s symptom) bool { return s.String() == previous.Symptom })
	for i := range symptoms {
		s := &symptoms[i]
		// If the node's own clock is of no use, ours runs from when we first saw the condition.
		undated := s.since.IsZero() || s.since.After(p.time.Now())
		if undated {
			s.since = p.now
		}
		switch {
		case repair != nil && s.rule.Type == repair.Spec.Trigger.Type:
			s.since = repair.Spec.UnhealthySince
		case !recorded:
		case previous.Symptom == "" || previous.Symptom == s.String():
			// The clock is this symptom's: it was inherited, or has been restarted.
			if undated || s.since.Sub(previous.Since.Time) <= s.rule.Duration.Duration {
				s.since = previous.Since
			}
		case moved && s.inherits(previous, rules):
			s.since = previous.Since
		}
		if outage := p.status.Outage; outage != nil && outage.EndedAt != nil && s.since.Before(outage.EndedAt) {
			s.since = *outage.EndedAt
		}
	}
	first := slices.MinFunc(symptoms, func(a, b symptom) int { return a.dueAt().Compare(b.dueAt()) })
	return &first
}

// matches reports whether the node matches the rule, and since when it says it has.
func (p *planner) matches(node *snapshot.Node, rule v1alpha1.UnhealthyCondition) (metav1.Time, bool) {
	wanted := func(reason string) bool { return len(rule.Reasons) == 0 || slices.Contains(rule.Reasons, reason) }
	if node.Status(rule.Type) == rule.Status {
		c, _ := node.Condition(rule.Type)
		return c.LastTransitionTime, wanted(c.Reason)
	}
	var (
		since   metav1.Time
		tainted bool
	)
	if rule.Type != corev1.NodeReady || rule.Status != corev1.ConditionUnknown {
		return since, false
	}
	for _, taint := range node.Taints {
		if taint.Key == corev1.TaintNodeUnreachable {
			tainted = true
			if taint.TimeAdded != nil && (since.IsZero() || taint.TimeAdded.Before(&since)) {
				since = *taint.TimeAdded
			}
		}
	}
	leases := p.Inside.Leases
	return since, tainted && wanted("NodeStatusUnknown") && leases.Err == nil && !leases.Value.Kubelet.Live(node.Name) && !leases.Value.Outdated.Has(node.Name)
}
