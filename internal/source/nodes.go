package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// A shoot's owner controls its Nodes, and one process serves every shoot of a seed. Kubernetes supports 5,000 nodes.
const (
	maxNodes     = 10_000
	maxNodeBytes = 48 << 20
	maxTextBytes = 256
	pageSize     = 250
)

// ProjectNode returns the little of a Node that is ever looked at. Two projections differ only if something that
// matters has changed: they hold no resource version and no heartbeat times, and their conditions are sorted by type,
// because a patch of some conditions moves those to the front.
func ProjectNode(node *corev1.Node) *corev1.Node {
	projected := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: node.Name, UID: node.UID, DeletionTimestamp: node.DeletionTimestamp, Labels: node.Labels,
			Annotations: only(node.Annotations,
				nodeagentconfigv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig, machineutils.NotManagedByMCM,
				machineutils.PreserveMachineAnnotationKey, snapshot.AnnotationRestartServices, v1alpha1.AnnotationRemediation),
		},
		Spec: corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
	}
	for key, value := range projected.Annotations {
		projected.Annotations[key] = text.Clip(value, maxTextBytes)
	}
	projected.Status.NodeInfo.KubeletVersion = text.Clip(node.Status.NodeInfo.KubeletVersion, maxTextBytes)
	projected.Status.Conditions = make([]corev1.NodeCondition, len(node.Status.Conditions))
	for i, c := range node.Status.Conditions {
		projected.Status.Conditions[i] = corev1.NodeCondition{
			Type: c.Type, Status: corev1.ConditionStatus(text.Clip(string(c.Status), maxTextBytes)), LastTransitionTime: c.LastTransitionTime,
			Reason: text.Clip(c.Reason, maxTextBytes), Message: text.Clip(c.Message, maxTextBytes),
		}
	}
	slices.SortStableFunc(projected.Status.Conditions, func(a, b corev1.NodeCondition) int { return cmp.Compare(a.Type, b.Type) })
	return projected
}

// SameNode reports whether two projections are equal. It is asked at every kubelet's report, and the bulk of a
// projection is too slow to compare by reflection.
func SameNode(a, b *corev1.Node) bool {
	sameCondition := func(x, y corev1.NodeCondition) bool {
		sameTime := x.LastTransitionTime.Equal(&y.LastTransitionTime)
		x.LastTransitionTime = y.LastTransitionTime
		return sameTime && x == y
	}
	return a.Name == b.Name && a.UID == b.UID && a.DeletionTimestamp.Equal(b.DeletionTimestamp) &&
		maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && apiequality.Semantic.DeepEqual(&a.Spec, &b.Spec) &&
		a.Status.NodeInfo.KubeletVersion == b.Status.NodeInfo.KubeletVersion && slices.EqualFunc(a.Status.Conditions, b.Status.Conditions, sameCondition)
}

// NodeBudget counts a shoot's projected nodes against the limits.
type NodeBudget struct {
	nodes, bytes int
}

// Add counts the node, and fails if that passes a limit.
func (b *NodeBudget) Add(node *corev1.Node) error {
	b.nodes, b.bytes = b.nodes+1, b.bytes+footprint(node)
	switch {
	case b.nodes > maxNodes:
		return &LimitError{fmt.Sprintf("there are more than the limit of %d nodes", maxNodes)}
	case b.bytes > maxNodeBytes:
		return &LimitError{fmt.Sprintf("their labels, taints and conditions take more than the limit of %d MiB", maxNodeBytes>>20)}
	}
	return nil
}

// Remove takes back what Add counted.
func (b *NodeBudget) Remove(node *corev1.Node) {
	b.nodes, b.bytes = b.nodes-1, b.bytes-footprint(node)
}

// footprint is about what the node takes in memory, where even an empty entry has a size.
func footprint(node *corev1.Node) int {
	return node.Size() + 48*len(node.Labels) + 112*(len(node.Spec.Taints)+len(node.Status.Conditions))
}

// LimitError says that a shoot holds more than we read. Trying again soon would only cost more.
type LimitError struct {
	message string
}

func (e *LimitError) Error() string { return e.message }

// PassedLimit makes the error a customcheck.Limit.
func (*LimitError) PassedLimit() {}

// ReadNodes returns the projected nodes, sorted by name, and the resource version from which to watch them.
func ReadNodes(ctx context.Context, shoot client.Reader) (nodes []*corev1.Node, version string, err error) {
	var budget NodeBudget
	err = paginateIn(ForProjectedNodes(ctx), builtInLane, shoot, func() *corev1.NodeList { return &corev1.NodeList{} }, func(page *corev1.NodeList) error {
		version = page.ResourceVersion
		for i := range page.Items {
			nodes = append(nodes, ProjectNode(&page.Items[i]))
			if err := budget.Add(nodes[len(nodes)-1]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	return snapshot.SortByName(nodes), version, nil
}

// paginate reads a list in pages, so that only one page of a shoot's objects is in memory at a time.
func paginate[L client.ObjectList](ctx context.Context, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	next := ""
	for range maxPages {
		page := newList()
		if err := reader.List(ctx, page, append(options, client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		if err := each(page); err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
	return &LimitError{fmt.Sprintf("the list has more than the limit of %d pages", maxPages)}
}

// paginateIn is paginate for a reader that keeps little of each page, and so needs its place in the lane for no longer.
func paginateIn[L client.ObjectList](ctx context.Context, in lane, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	ctx, meter := in.enter(ctx)
	defer meter.release()
	return paginate(ctx, reader, newList, func(page L) error {
		defer meter.release()
		return each(page)
	}, options...)
}
