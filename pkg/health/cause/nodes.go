package cause

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// onNodeThatIsDown finds a Pod whose node is down. It is the first rule, because such a Pod's status is outdated.
func onNodeThatIsDown(s *workloadNamespace, pod *corev1.Pod) *fault {
	if node, down := lo.Find(s.Nodes.Value, func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName }); down {
		return s.nodeIsDown(node)
	}
	return nil
}

// nodesThatAreDown returns the shoot's nodes that are not ready, in the form that the evidence has for the seed's.
func nodesThatAreDown(nodes []*snapshot.Node) []*corev1.Node {
	var down []*corev1.Node
	for _, node := range nodes {
		if !node.Is(corev1.NodeReady) {
			whole := &corev1.Node{Spec: corev1.NodeSpec{Taints: node.Taints, Unschedulable: node.Unschedulable}, Status: corev1.NodeStatus{Conditions: node.Conditions}}
			whole.Name, whole.Labels = node.Name, node.Labels
			down = append(down, whole)
		}
	}
	return down
}

func (s *workloadNamespace) nodeIsDown(node *corev1.Node) *fault {
	ready, _ := lo.Find(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
	return &fault{
		reason: reason.NodeDown, problem: fmt.Sprintf("%s %q is not ready", lo.Ternary(s.inShoot, "Node", "Seed node"), node.Name),
		detail: cmp.Or(ready.Message, ready.Reason), root: node.Name, next: lookAt{kind: kindNode, name: node.Name},
	}
}
