package evidence

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func (r *reading) readNodes(ctx context.Context) error {
	if r.NodesDown == nil || len(r.Pods) == 0 {
		return nil
	}
	down, err := r.NodesDown(ctx, r.Pods)
	for _, node := range down {
		if slices.ContainsFunc(r.Pods, func(pod *corev1.Pod) bool {
			return pod.Spec.NodeName == node.Name || pod.Spec.NodeName == "" && cause.CouldTake(node, pod)
		}) {
			r.Nodes = append(r.Nodes, node)
		}
	}
	return err
}

// listNodesDown returns a cluster's nodes that are not ready, sorted by name.
func listNodesDown(ctx context.Context, cluster client.Reader, options ...client.ListOption) ([]*corev1.Node, error) {
	var down []*corev1.Node
	err := each(ctx, Namespace{Cluster: cluster}, &corev1.NodeList{}, func(node *corev1.Node) error {
		if ready := trimNode(node); len(ready.Status.Conditions) > 0 && ready.Status.Conditions[0].Status != corev1.ConditionTrue {
			down = append(down, ready)
		}
		return nil
	}, options...)
	return snapshot.SortByName(down), err
}

// onlyNodeOf returns the node on which all of the Pods run, or "". Reading that one is quicker than waiting for sharedNodes.
func onlyNodeOf(pods []*corev1.Pod) string {
	if slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != pods[0].Spec.NodeName }) {
		return ""
	}
	return pods[0].Spec.NodeName
}

// sharedNodes lets one list of the seed's nodes answer every shoot that waits for it.
type sharedNodes struct {
	seed  client.Reader
	turn  *semaphore.Weighted
	began time.Time
	down  []*corev1.Node
	err   error
}

// since returns a list of nodes that was started no earlier than the given time, so that it shows the fault that the caller saw.
func (n *sharedNodes) since(ctx context.Context, earliest time.Time) ([]*corev1.Node, error) {
	if err := n.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer n.turn.Release(1)
	if n.began.Before(earliest) {
		time.Sleep(time.Until(n.began.Add(nodesEvery)))
		n.began = time.Now()
		// Ignore the caller's cancellation: other shoots wait for this list even if the caller's shoot has recovered.
		n.down, n.err = listNodesDown(context.WithoutCancel(ctx), n.seed)
	}
	return n.down, n.err
}
