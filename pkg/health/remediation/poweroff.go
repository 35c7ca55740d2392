package remediation

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// taintShutdown is what the cloud controller puts on a node that is not ready and whose machine is off. It takes the taint off
// when the node is ready again, unless it is down itself.
const taintShutdown = "node.cloudprovider.kubernetes.io/shutdown"

func shutdownTaint(node *snapshot.Node) *corev1.Taint {
	if i := slices.IndexFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == taintShutdown }); i >= 0 {
		return &node.Taints[i]
	}
	return nil
}

// trackStaleTaints names the nodes that have been ready since they got their shutdown taint. The status must remember them,
// because the cloud controller does not date its taint.
func trackStaleTaints(in *inputs) []string {
	if !in.nodesRead() {
		return in.previous.StaleShutdownTaints
	}
	var names []string
	for _, node := range in.Inside.Nodes.Value {
		if len(names) < maxListed && shutdownTaint(node) != nil && (node.Is(corev1.NodeReady) || in.mayHaveStaleTaint(node)) {
			names = append(names, node.Name)
		}
	}
	return names
}

// mayHaveStaleTaint is true for every node while the list is full, since the node may be one that did not fit.
func (in *inputs) mayHaveStaleTaint(node *snapshot.Node) bool {
	stale := in.previous.StaleShutdownTaints
	return len(stale) >= maxListed || slices.Contains(stale, node.Name)
}

// poweredOff reports whether the cloud has said that the machine is off since the node was last ready, and nothing on the machine
// still reports. notReadySince may be nil.
func (in *inputs) poweredOff(node *snapshot.Node, notReadySince *metav1.Time) bool {
	taint := shutdownTaint(node)
	if taint == nil || node.Is(corev1.NodeReady) {
		return false
	}
	stale := in.mayHaveStaleTaint(node)
	if taint.TimeAdded != nil {
		ready, _ := node.Condition(corev1.NodeReady)
		stale = taint.TimeAdded.Before(cmp.Or(notReadySince, &ready.LastTransitionTime))
	}
	return !stale && in.kubeletDead(node) && !in.Inside.Leases.Value.Agent.Live(node.Name)
}
