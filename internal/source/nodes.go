package source

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"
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
)

// TrimNode returns the little of a Node that is ever looked at: no resource version, and no heartbeat times.
func TrimNode(node *corev1.Node) *corev1.Node {
	trimmed := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: node.Name, UID: node.UID, DeletionTimestamp: node.DeletionTimestamp, Labels: node.Labels,
			Annotations: only(node.Annotations,
				nodeagentconfigv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig, machineutils.NotManagedByMCM,
				machineutils.PreserveMachineAnnotationKey, snapshot.AnnotationRestartServices, v1alpha1.AnnotationRemediation),
		},
		Spec: corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
	}
	for key, value := range trimmed.Annotations {
		trimmed.Annotations[key] = text.Clip(value, maxTextBytes)
	}
	trimmed.Status.NodeInfo.KubeletVersion = text.Clip(node.Status.NodeInfo.KubeletVersion, maxTextBytes)
	trimmed.Status.Conditions = make([]corev1.NodeCondition, len(node.Status.Conditions))
	for i, c := range node.Status.Conditions {
		trimmed.Status.Conditions[i] = corev1.NodeCondition{
			Type: c.Type, Status: corev1.ConditionStatus(text.Clip(string(c.Status), maxTextBytes)), LastTransitionTime: c.LastTransitionTime,
			Reason: text.Clip(c.Reason, maxTextBytes), Message: text.Clip(c.Message, maxTextBytes),
		}
	}
	return trimmed
}

// ProjectNode returns the node for a snapshot. Two projections differ only if something that matters has changed.
func ProjectNode(node *corev1.Node) *snapshot.Node {
	return snapshot.NewNode(TrimNode(node))
}

// slimNode cuts what changes with each of a kubelet's reports, and the bulk of what TrimNode would leave out.
var slimNode = without(fields{
	1: without(fields{6: drop, 17: drop}), // metadata: resourceVersion, managedFields
	3: without(fields{
		4: without(fields{3: drop}),                                     // status.conditions: lastHeartbeatTime
		1: drop, 2: drop, 5: drop, 8: drop, 9: drop, 10: drop, 12: drop, // status: resources, addresses, images, volumes, runtimes
	}),
})

// NodeReport is a Node that has not been decoded.
type NodeReport struct {
	Name string
	// Digest is that of the node's projection, if this report adds nothing to the one that it was made from.
	Digest  uint64
	encoded []byte
}

var digestSeed = maphash.MakeSeed()

func newNodeReport(encoded []byte) NodeReport {
	encoded = slimNode(encoded)
	report := NodeReport{Name: string(nameOf(encoded)), encoded: encoded}
	// It is a sum, because kubelet and node-problem-detector each move their conditions to the front.
	for number, part := range fieldsOf(encoded) {
		if number != 3 {
			report.Digest += maphash.Bytes(digestSeed, part)
			continue
		}
		for _, ofStatus := range fieldsOf(valueOf(part)) {
			report.Digest += maphash.Bytes(digestSeed, ofStatus)
		}
	}
	return report
}

// Project decodes the node.
func (r NodeReport) Project() (*snapshot.Node, error) {
	node := &corev1.Node{}
	if err := node.Unmarshal(r.encoded); err != nil {
		return nil, fmt.Errorf("a Node cannot be decoded: %w", err)
	}
	projected := ProjectNode(node)
	projected.Digest = r.Digest
	return projected, nil
}

// NodeBudget counts a shoot's projected nodes against the limits.
type NodeBudget struct {
	nodes, bytes int
}

// Add counts the node, and fails if that passes a limit.
func (b *NodeBudget) Add(node *snapshot.Node) error {
	b.nodes, b.bytes = b.nodes+1, b.bytes+node.Footprint()
	switch {
	case b.nodes > maxNodes:
		return &LimitError{fmt.Sprintf("there are more than the limit of %d nodes", maxNodes)}
	case b.bytes > maxNodeBytes:
		return &LimitError{fmt.Sprintf("their labels, taints and conditions take more than the limit of %d MiB", maxNodeBytes>>20)}
	}
	return nil
}

// Remove takes back what Add counted.
func (b *NodeBudget) Remove(node *snapshot.Node) {
	b.nodes, b.bytes = b.nodes-1, b.bytes-node.Footprint()
}

// ReadNodes returns the projected nodes, sorted by name, and the resource version from which to watch them.
func ReadNodes(ctx context.Context, shoot client.Reader) (nodes []*snapshot.Node, version string, err error) {
	var budget NodeBudget
	add := func(node *snapshot.Node) error {
		node.ShareState(latestFirst(nodes))
		nodes = append(nodes, node)
		return budget.Add(node)
	}
	ctx = takingItems(ctx, func(item []byte) error {
		node, err := newNodeReport(item).Project()
		if err != nil {
			return err
		}
		return add(node)
	})
	err = paginateIn(ctx, builtInLane, shoot, func() *corev1.NodeList { return &corev1.NodeList{} }, func(page *corev1.NodeList) error {
		version = page.ResourceVersion
		for i := range page.Items {
			if err := add(ProjectNode(&page.Items[i])); err != nil {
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

func latestFirst(nodes []*snapshot.Node) func(func(*snapshot.Node) bool) {
	return func(yield func(*snapshot.Node) bool) {
		for _, node := range slices.Backward(nodes) {
			if !yield(node) {
				return
			}
		}
	}
}
