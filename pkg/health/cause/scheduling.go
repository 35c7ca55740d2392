package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// schedulerGrace is how long a new Pod may wait before we conclude that no scheduler looks at it.
const schedulerGrace = 10 * time.Second

// unscheduled finds out why a Pod has no node.
func unscheduled(s *workloadNamespace, pod *corev1.Pod) *fault {
	if pod.Spec.NodeName != "" {
		return nil
	}
	scheduled := snapshot.PodCondition(pod, corev1.PodScheduled)
	answer := cmp.Or(scheduled.Message, s.eventsOf("Pod", pod, "FailedScheduling").message())
	switch {
	case scheduled.Reason == corev1.PodReasonSchedulingGated:
		return &fault{reason: reason.NotScheduled, problem: "Its Pod waits at a scheduling gate"}
	case answer == "" && s.Events.Err != nil:
		return nil
	case answer == "" && scheduled.Reason != corev1.PodReasonUnschedulable:
		return s.notLookedAt(pod)
	}

	// The scheduler names the first test that each node failed: selectors and tolerations, then room, then zones and spread. A node
	// that fails the last has room, so "Insufficient" on the others is not what keeps the Pod waiting.
	objections := objectionsIn(answer)
	f := &fault{detail: objections, evidence: []string{"The scheduler says: " + answer}}
	takers := lo.Filter(s.Nodes.Value, func(node *corev1.Node, _ int) bool { return says(objections, "taint") && CouldTake(node, pod) })
	down, pressed := lo.FilterReject(takers, func(node *corev1.Node, _ int) bool { return isDown(node) })
	zones := says(objections, "volume node affinity", "volume zone", "PersistentVolume's node affinity")
	spread := says(objections, "topology spread", "pod affinity rules")
	switch {
	case says(objections, "persistentvolumeclaim", "binding volumes"):
		return s.claimNotBound(pod, objections)
	case !zones && !spread && says(objections, "Insufficient", "Too many pods", "exceed max volume count"):
		f.reason, f.problem, f.root = reason.InsufficientResources, "No node has room for its Pod", "the seed's nodes"
	case len(down) > 0:
		return s.nodeIsDown(down[0])
	case len(pressed) > 0:
		return s.nodeUnderPressure(pressed[0])
	case zones, !spread && says(objections, "volume", "storage"):
		return s.claimNotBound(pod, objections)
	case spread:
		f.reason, f.problem = reason.NoMatchingNode, "Its Pod's spread or affinity leaves it only nodes that cannot take it"
	default:
		f.reason, f.problem = reason.NoMatchingNode, "No node may run its Pod"
	}
	return f
}

// notLookedAt explains a Pod on which no scheduler has reported. The scheduler is also silent for ten minutes while it waits for
// a volume to be provisioned.
func (s *workloadNamespace) notLookedAt(pod *corev1.Pod) *fault {
	if claim := s.unboundClaim(pod); claim != nil && s.claimEvents(claim).message() != "" {
		return s.claimNotBound(pod, "")
	}
	if s.Claims.Err != nil || s.ReadAt.Sub(pod.CreationTimestamp.Time) < schedulerGrace {
		return nil
	}
	return &fault{reason: reason.NotScheduled, problem: "No scheduler has looked at its Pod", root: "the seed's scheduler"}
}

// CouldTake reports whether the Pod's selectors and tolerations admit the node, leaving aside the taints that the node
// has for not being ready or for its pressure.
func CouldTake(node *corev1.Node, pod *corev1.Pod) bool {
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	_, repelled := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.Contains(taintsOfATroubledNode, taint.Key)
	}, true)
	return matches && !repelled && !node.Spec.Unschedulable
}

var taintsOfATroubledNode = []string{
	corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeOutOfService, "node.cloudprovider.kubernetes.io/shutdown",
	corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure,
}

var (
	schedulerPreamble = regexp.MustCompile(`^\d+/\d+ nodes are available: `)
	afterObjections   = regexp.MustCompile(`\.? *((no new claims to deallocate|still not schedulable|preemption:).*)?$`)
	nodeCount         = regexp.MustCompile(`^\d+ `)
)

// objectionsIn returns the scheduler's reasons without its counts of nodes, which change as a cluster scales.
func objectionsIn(answer string) string {
	objections := strings.Split(afterObjections.ReplaceAllString(schedulerPreamble.ReplaceAllString(answer, ""), ""), ", ")
	for i, objection := range objections {
		objections[i] = nodeCount.ReplaceAllString(objection, "")
	}
	slices.Sort(objections)
	return strings.Join(objections, ", ")
}
