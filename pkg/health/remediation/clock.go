package remediation

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// This file works out for how long a node has been unhealthy. A node's condition tells only of its last change, so what
// came before is carried from one status to the next. For a node that is down for 50 s and up for 8 s:
//
//	time   node   since   lastTransitionTime   healthySince   unhealthy for
//	0:00   down   0:00    0:00                                0:00
//	0:50   up     0:00    0:00                 0:50           0:50
//	0:58   down   0:08    0:58                                0:50
//	1:48   up     0:08    0:58                 1:48           1:40

// startClock sets the symptom's times. symptomChanged is true if the node no longer has the symptom that the status records.
func (n *nodesByPolicy) startClock(t *target, s *symptom, symptomChanged bool) {
	last := n.recorded(t)
	if !n.plausible(s.began) {
		// The condition's time is missing or in the future, so count from when we first saw the condition.
		s.began = n.now
		if last != nil && last.Symptom == s.String() && last.HealthySince == nil {
			s.began = lastTransition(last)
		}
	}
	s.since = s.began
	switch {
	case t.repair != nil && s.rule.Type == t.repair.Spec.Trigger.Type && !s.began.After(t.repair.Spec.StartedAt.Time):
		// The condition has not changed since the repair was opened. If it has, the node may have been healthy unseen, and the
		// repair's time says nothing about the present failure.
		s.since = t.repair.Spec.UnhealthySince
	case last == nil, last.HealthySince != nil && s.began.Sub(last.HealthySince.Time) >= t.policy.HealthyDelay.Duration:
		// The node was healthy before, so the count starts with the condition.
	case last.Symptom == s.String():
		s.since = n.continueClock(t, s, last)
	case symptomChanged:
		// The node has gone from one symptom to another. Keep counting its unhealthy time, unless that had already exceeded the
		// duration of either rule.
		since := n.resume(last, s.began)
		if sofar := s.began.Sub(since.Time); sofar >= 0 && sofar <= s.rule.Duration.Duration && slices.ContainsFunc(t.policy.UnhealthyConditions,
			func(rule v1alpha1.UnhealthyCondition) bool {
				return nameOf(rule) == last.Symptom && sofar <= rule.Duration.Duration
			}) {
			s.since = since
		}
	}
	s.since = n.afterOutage(s.since)
}

// continueClock returns the time from which a node counts as unhealthy that has the same symptom as when last seen.
func (n *nodesByPolicy) continueClock(t *target, s *symptom, last *v1alpha1.NodeStatus) metav1.Time {
	unseen := s.began.Sub(lastTransition(last).Time)
	switch {
	case last.HealthySince != nil:
		return n.resume(last, s.began)
	case unseen > s.rule.Duration.Duration:
		return s.began
	case last.LastTransitionTime != nil && unseen > t.policy.HealthyDelay.Duration:
		// The symptom went and came back between two evaluations. The node may have been healthy for most of that time, so count
		// only healthyDelay of it.
		return metav1.NewTime(last.Since.Add(unseen - t.policy.HealthyDelay.Duration)).Rfc3339Copy()
	}
	return last.Since
}

// resume returns the recorded start, moved forward by the healthy break that ended at the given time, if there was one.
func (n *nodesByPolicy) resume(last *v1alpha1.NodeStatus, at metav1.Time) metav1.Time {
	if last.HealthySince == nil || at.Before(last.HealthySince) {
		return last.Since
	}
	unhealthyFor := max(last.HealthySince.Sub(n.afterOutage(last.Since).Time), 0)
	return metav1.NewTime(at.Add(-unhealthyFor))
}

// noteRecovery keeps the times of a node that has lost its symptom, until it has been healthy for healthyDelay.
func (n *nodesByPolicy) noteRecovery(t *target) {
	last := n.recorded(t)
	if last == nil || !t.node.Is(corev1.NodeReady) {
		return
	}
	conditionType, _, _ := strings.Cut(last.Symptom, "=")
	condition, _ := t.node.Condition(corev1.NodeConditionType(conditionType))
	since, healthySince, delay := last.Since, cmp.Or(last.HealthySince, &n.now), t.policy.HealthyDelay.Duration
	switch changed := condition.LastTransitionTime; {
	case !n.plausible(changed):
	case last.HealthySince == nil:
		healthySince = &changed
	case changed.Sub(last.HealthySince.Time) >= delay && t.repair == nil:
		return
	case changed.After(last.HealthySince.Time):
		// The node failed and recovered again between two evaluations. How long the failure lasted is unknown, so none of it
		// counts.
		since, healthySince = n.resume(last, changed), &changed
	}
	if t.repair != nil || !n.time.Reached(healthySince.Add(delay)) {
		t.status.Symptom, t.status.Since, t.status.HealthySince = last.Symptom, since, healthySince
	}
}

// notReadySince returns since when the node has not been ready without a break, or nil if the symptom is about another condition.
func (n *nodesByPolicy) notReadySince(t *target, s *symptom) *metav1.Time {
	last := n.recorded(t)
	if s.rule.Type != corev1.NodeReady || t.node.Is(corev1.NodeReady) {
		return nil
	}
	if last == nil || last.NotReadySince == nil {
		return &s.began
	}
	seen := lastTransition(last)
	// A change between False and Unknown does not restart the time, unless an outage may have hidden a ready period in between.
	if s.began.Equal(&seen) || last.Symptom != s.String() && n.afterOutage(seen).Time.Equal(seen.Time) {
		return last.NotReadySince
	}
	return &s.began
}

// sinceWithoutSymptom returns since when a node that matches no rule has been listed: for a request, or as not ready.
func (n *nodesByPolicy) sinceWithoutSymptom(t *target) metav1.Time {
	ready, _ := t.node.Condition(corev1.NodeReady)
	switch last := t.previous; {
	case ready.Status != corev1.ConditionTrue && n.plausible(ready.LastTransitionTime):
		return ready.LastTransitionTime
	case last != nil && last.Symptom == "" && last.RequestedStep == t.status.RequestedStep && n.plausible(last.Since):
		return last.Since
	}
	return n.now
}

// recorded returns the node's last status, if that has a symptom and a time that can be used.
func (n *nodesByPolicy) recorded(t *target) *v1alpha1.NodeStatus {
	if last := t.previous; last != nil && last.Symptom != "" && n.plausible(last.Since) && (last.HealthySince == nil || n.plausible(*last.HealthySince)) {
		return last
	}
	return nil
}

// plausible is false for a time that is missing or lies ahead.
func (in *inputs) plausible(at metav1.Time) bool {
	return !at.IsZero() && !at.After(in.time.Now())
}

func lastTransition(status *v1alpha1.NodeStatus) metav1.Time {
	return *cmp.Or(status.LastTransitionTime, &status.Since)
}
