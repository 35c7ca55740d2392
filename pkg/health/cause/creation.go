package cause

import (
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// podsRejected finds out why a ReplicaSet, StatefulSet or DaemonSet cannot create its Pods.
func (s *workloadNamespace) podsRejected(owner snapshot.PodOwner) *fault {
	attempts := s.eventsOf(owner.Kind, owner, "FailedCreate")
	if set, is := owner.Object.(*appsv1.ReplicaSet); is {
		for _, c := range set.Status.Conditions {
			if c.Type != appsv1.ReplicaSetReplicaFailure || c.Status != corev1.ConditionTrue || c.Reason == "FailedDelete" {
				continue
			}
			// The condition keeps the first error for as long as creation fails, so prefer the message of a later Event.
			later := attempts.since(c.LastTransitionTime.Add(time.Second))
			if len(later) == 0 || slices.ContainsFunc(later.since(LastSeen(later[0])), func(event *corev1.Event) bool { return event.Message == c.Message }) {
				return s.rejection(c.Message)
			}
			return s.rejection(later.message())
		}
	}
	// Accept Events that are twice as old as usual, because a controller waits up to 17 minutes between two attempts.
	if attempts = attempts.since(s.ReadAt.Add(-2 * recent)); owner.LacksPods && len(attempts) > 0 {
		return s.rejection(attempts.message())
	}
	return nil
}

// deploymentRejected reads the ReplicaFailure condition of a Deployment in the seed. It is for a Deployment whose
// ReplicaSets could not be read, or were not saved.
func (s *workloadNamespace) deploymentRejected(workload snapshot.Workload) *fault {
	deployment := snapshot.Named(s.deployments, workload.Name)
	if workload.Kind != kindDeployment || deployment == nil || s.ReplicaSets.Err == nil && len(s.PodOwners(workload)) > 0 {
		return nil
	}
	for _, c := range deployment.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			f := s.rejection(c.Message)
			f.owner = snapshot.PodOwner{Object: deployment, Kind: kindDeployment}
			return f
		}
	}
	return nil
}

var (
	rejectionPreamble = regexp.MustCompile(`^(\(combined from similar events\): )?(Error creating: |create (Pod|Claim) .*? failed error: )?(\w+ "[^"]*" is forbidden: )?`)
	// quotaUsage matches the usage figures in a quota error, which change whenever another Pod is created or deleted.
	quotaUsage = regexp.MustCompile(`, used: .*, limited:`)
	webhook    = regexp.MustCompile(`webhook "[^"]+"`)
)

func (s *workloadNamespace) rejection(message string) *fault {
	answer := strings.TrimSpace(rejectionPreamble.ReplaceAllString(message, ""))
	f := &fault{reason: reason.PodsRejected, problem: "The API server refuses to create its Pods", detail: answer, root: webhook.FindString(answer)}
	if says(answer, "exceeded quota", "failed quota", "insufficient quota") {
		f.reason, f.problem, f.detail = reason.QuotaExceeded, "A ResourceQuota leaves no room for its Pods", quotaUsage.ReplaceAllString(answer, ", limited:")
		f.evidence, f.next = []string{answer}, lookAt{kind: "ResourceQuota"}
	}
	return f
}
