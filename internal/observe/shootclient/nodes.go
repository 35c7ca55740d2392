package shootclient

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	"github.com/samber/lo/it"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// A shoot's owner controls its Nodes, and one process serves every shoot of a seed. Kubernetes supports 5,000 nodes.
const (
	// MaxNodes is the most nodes that are read of one shoot.
	MaxNodes     = 10_000
	maxNodeBytes = 48 << 20
)

// TrimNode returns a copy with only the fields that we use. It has no resource version and no heartbeat times.
func TrimNode(node *corev1.Node) *corev1.Node {
	trimmed := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: node.Name, UID: node.UID, DeletionTimestamp: node.DeletionTimestamp, Labels: node.Labels,
			Annotations: observe.Only(node.Annotations,
				nodeagentconfigv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig, machineutils.NotManagedByMCM,
				machineutils.PreserveMachineAnnotationKey, snapshot.AnnotationRestartServices, v1alpha1.AnnotationRemediation,
				v1alpha1.AnnotationRepair, v1alpha1.AnnotationRepairBy),
		},
		Spec: corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints},
	}
	for key, value := range trimmed.Annotations {
		trimmed.Annotations[key] = text.Clip(value, observe.MaxTextBytes)
	}
	trimmed.Status.NodeInfo.KubeletVersion = text.Clip(node.Status.NodeInfo.KubeletVersion, observe.MaxTextBytes)
	trimmed.Status.NodeInfo.OSImage = text.Clip(node.Status.NodeInfo.OSImage, observe.MaxTextBytes)
	trimmed.Status.Conditions = make([]corev1.NodeCondition, len(node.Status.Conditions))
	for i, c := range node.Status.Conditions {
		trimmed.Status.Conditions[i] = corev1.NodeCondition{
			Type: c.Type, Status: corev1.ConditionStatus(text.Clip(string(c.Status), observe.MaxTextBytes)), LastTransitionTime: c.LastTransitionTime,
			Reason: text.Clip(c.Reason, observe.MaxTextBytes), Message: text.Clip(c.Message, observe.MaxTextBytes),
		}
	}
	return trimmed
}

// SnapshotNode returns the node for a snapshot. Two results differ only if something that matters has changed.
func SnapshotNode(node *corev1.Node) *snapshot.Node {
	return snapshot.NewNode(TrimNode(node))
}

// slimNode removes from a Node's protobuf what changes with each kubelet report, and most of what TrimNode would leave out.
var slimNode = without(fields{
	objectMetadata: without(fields{metadataResourceVersion: drop, metadataManagedFields: drop}),
	objectStatus: without(fields{
		nodeConditions: without(fields{conditionLastHeartbeatTime: drop}),
		nodeCapacity:   drop, nodeAllocatable: drop, nodeAddresses: drop, nodeImages: drop,
		nodeVolumesInUse: drop, nodeVolumesAttached: drop, nodeRuntimeHandlers: drop,
	}),
})

// NodeReport is a Node that has not been decoded.
type NodeReport struct {
	Name string
	// Digest is a hash of the report without its heartbeat times. If it equals the Digest of the snapshot.Node that we
	// already have, the report brings nothing new and need not be decoded.
	Digest  uint64
	encoded []byte
}

var digestSeed = maphash.MakeSeed()

func newNodeReport(encoded []byte) NodeReport {
	encoded = slimNode(encoded)
	report := NodeReport{Name: string(nameOf(encoded)), encoded: encoded}
	// The digest is a sum so that it ignores order: kubelet and node-problem-detector each move their conditions to the front.
	for number, part := range fieldsOf(encoded) {
		if number != objectStatus {
			report.Digest += maphash.Bytes(digestSeed, part)
			continue
		}
		for _, ofStatus := range fieldsOf(valueOf(part)) {
			report.Digest += maphash.Bytes(digestSeed, ofStatus)
		}
	}
	return report
}

// Decode decodes the node.
func (r NodeReport) Decode() (*snapshot.Node, error) {
	node := &corev1.Node{}
	if err := node.Unmarshal(r.encoded); err != nil {
		return nil, fmt.Errorf("a Node cannot be decoded: %w", err)
	}
	decoded := SnapshotNode(node)
	decoded.Digest = r.Digest
	return decoded, nil
}

// NodeBudget counts a shoot's nodes against the limits.
type NodeBudget struct {
	nodes, bytes int
}

// Add counts the node, and fails if that exceeds a limit.
func (b *NodeBudget) Add(node *snapshot.Node) error {
	b.nodes, b.bytes = b.nodes+1, b.bytes+node.Footprint()
	switch {
	case b.nodes > MaxNodes:
		return snapshot.Limitf("there are more than the limit of %d nodes", MaxNodes)
	case b.bytes > maxNodeBytes:
		return snapshot.Limitf("their labels, taints and conditions take more than the limit of %d MiB", maxNodeBytes>>20)
	}
	return nil
}

// Remove subtracts a node that Add has counted.
func (b *NodeBudget) Remove(node *snapshot.Node) {
	b.nodes, b.bytes = b.nodes-1, b.bytes-node.Footprint()
}

// ListNodes returns the nodes, sorted by name, and the resource version from which to watch them.
func ListNodes(ctx context.Context, cluster client.Reader) (nodes []*snapshot.Node, version string, err error) {
	var budget NodeBudget
	add := func(node *snapshot.Node) error {
		node.ShareState(it.Seq2ValueToSeq(slices.Backward(nodes)))
		nodes = append(nodes, node)
		return budget.Add(node)
	}
	ctx = withRawItems(ctx, func(item []byte) error {
		node, err := newNodeReport(item).Decode()
		if err != nil {
			return err
		}
		return add(node)
	})
	version, err = EachItem(ctx, builtInReads, cluster, &corev1.NodeList{}, func(node *corev1.Node) error {
		return add(SnapshotNode(node))
	})
	if err != nil {
		return nil, "", err
	}
	return snapshot.SortByName(nodes), version, nil
}
