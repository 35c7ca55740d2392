package cause

import (
	"slices"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// logsPerOwner is how many Pods of one ReplicaSet, StatefulSet or DaemonSet have their logs read. Replicas mostly fail alike, but any
// of an etcd's three members may be the one that knows.
const logsPerOwner = 3

// WantedLogs returns the logs that could explain the evidence's workloads, the most telling first: those of the first Pod of each
// workload before those of the second, and etcd's and the API server's before their clients'. It needs the Pods.
func WantedLogs(e *snapshot.Evidence) (wanted []snapshot.LogSource) {
	workloads := slices.Clone(e.Of)
	slices.SortStableFunc(workloads, func(a, b snapshot.Workload) int {
		order := []snapshot.Workload{controllerManager, kubeAPIServer, etcdMain}
		return slices.Index(order, b) - slices.Index(order, a)
	})
	var byOwner [][]*corev1.Pod
	for _, workload := range workloads {
		isWitness := slices.ContainsFunc(witnesses, func(w witness) bool { return w.workload == workload })
		for _, owner := range e.PodOwners(workload) {
			pods := lo.Filter(e.PodsOf(owner), func(pod *corev1.Pod, _ int) bool {
				// No log goes deeper than an eviction or a lack of memory.
				killed := slices.ContainsFunc(containers(pod), func(c corev1.ContainerStatus) bool {
					return c.State.Running == nil && lo.FromPtr(lastEnd(c)).Reason == "OOMKilled"
				})
				return pod.Status.Reason != Evicted && pod.DeletionTimestamp == nil && !killed
			})
			failing, ready := lo.FilterReject(pods, func(pod *corev1.Pod, _ int) bool {
				return !health.IsPodReady(pod) || slices.ContainsFunc(containers(pod), func(c corev1.ContainerStatus) bool { return endedLately(e, c) })
			})
			pods = slices.Concat(failing, lo.Ternary(isWitness, ready, nil))
			byOwner = append(byOwner, pods[:min(len(pods), logsPerOwner)])
		}
	}
	for _, pod := range lo.Interleave(byOwner...) {
		working, failing := lo.FilterReject(containers(pod), func(c corev1.ContainerStatus, _ int) bool { return c.Ready && !endedLately(e, c) })
		for _, container := range append(failing, working...) {
			if container.LastTerminationState.Terminated != nil && (container.State.Running == nil || endedLately(e, container)) {
				wanted = append(wanted, snapshot.LogSource{Pod: pod.Name, Container: container.Name, Previous: true})
			}
			if container.State.Waiting == nil && !finished(pod, container) {
				wanted = append(wanted, snapshot.LogSource{Pod: pod.Name, Container: container.Name})
			}
		}
	}
	return wanted
}

func endedLately(e *snapshot.Evidence, container corev1.ContainerStatus) bool {
	end := container.LastTerminationState.Terminated
	return end != nil && e.ReadAt.Sub(end.FinishedAt.Time) <= recent
}
