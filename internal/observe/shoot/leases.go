package shoot

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// agentLeasePrefix precedes the node's name in the name of gardener-node-agent's Lease.
const agentLeasePrefix = "gardener-node-agent-"

// leases reads the Leases of kubelets, node agents and medik8s operators. It skips those of medik8s if no node is unhealthy
// and we hold none ourselves.
func (r Reader) leases(ctx context.Context, wants Wants) snapshot.Part[snapshot.Leases] {
	// The previous read shows whether a Lease that is dated in the future is being renewed.
	var previous snapshot.Leases
	if r.Previous != nil {
		previous = r.Previous.Leases.Value
	}
	skip := r.AllNodesHealthy && wants.Remediation && !wants.Remediators
	// The time is taken before the first request, so that a slow answer cannot make a live Lease look expired.
	leases := snapshot.Leases{ReadAt: r.Clock.Now(), Maintenance: map[string]snapshot.MaintenanceLease{}, MaintenanceSkipped: skip}
	var err error
	if leases.Kubelet, err = r.heartbeats(ctx, corev1.NamespaceNodeLease, "", previous.Kubelet, leases.ReadAt); err == nil {
		leases.Agent, err = r.heartbeats(ctx, metav1.NamespaceSystem, agentLeasePrefix, previous.Agent, leases.ReadAt)
	}
	if err == nil && !skip && (wants.Remediation || wants.Remediators) {
		err = shootclient.ListLeases(ctx, r.Cluster, snapshot.MaintenanceNamespace, func(lease shootclient.Lease) {
			if node, found := strings.CutPrefix(lease.Name, snapshot.MaintenanceLeasePrefix); found {
				leases.Maintenance[node] = snapshot.MaintenanceLease{Holder: text.Clip(string(lease.Holder), observe.MaxTextBytes), Expires: lease.Expires}
			}
		})
	}
	if err != nil {
		return observe.Part(snapshot.Leases{MaintenanceSkipped: skip}, err)
	}
	return observe.Part(leases, nil)
}

// heartbeats reads the Leases that are named prefix+node, and says of each whether it was live at the given time.
func (r Reader) heartbeats(ctx context.Context, namespace, prefix string, previous snapshot.Heartbeats, at time.Time) (snapshot.Heartbeats, error) {
	var beats snapshot.Heartbeats
	err := shootclient.ListLeases(ctx, r.Cluster, namespace, func(lease shootclient.Lease) {
		if node, found := strings.CutPrefix(lease.Name, prefix); found {
			beats = append(beats, previous.Next(node, lease.Renewed, lease.Expires, at))
		}
	})
	return snapshot.SortByName(beats), err
}

// sameLeases ignores renewals: it compares who holds each Lease, and whether it was live.
func sameLeases(before, after *snapshot.Inside) bool {
	a, b := &before.Leases.Value, &after.Leases.Value
	return slices.Equal(a.Kubelet, b.Kubelet) && slices.Equal(a.Agent, b.Agent) && a.MaintenanceSkipped == b.MaintenanceSkipped &&
		maps.EqualFunc(a.Maintenance, b.Maintenance, func(x, y snapshot.MaintenanceLease) bool {
			return x.Holder == y.Holder && x.Expires.After(a.ReadAt) == y.Expires.After(b.ReadAt)
		})
}
