package source

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

const (
	// agentLeasePrefix precedes the node's name in the name of gardener-node-agent's Lease.
	agentLeasePrefix = "gardener-node-agent-"
	// maxLeases leaves room, in each namespace, for the Leases of nodes that are gone.
	maxLeases = 2 * maxNodes
)

// Leases reads the Leases of kubelets, node agents and medik8s operators.
func (s Shoot) Leases(ctx context.Context, wants Wants) snapshot.Part[snapshot.Leases] {
	// Taken before the first request, so that a slow answer cannot make a live Lease look expired.
	leases := snapshot.Leases{ReadAt: s.Clock.Now(), Maintenance: map[string]snapshot.MaintenanceLease{}}
	if !wants.Nodes {
		return part(leases, nil)
	}
	var err error
	if leases.Kubelet, err = s.heartbeats(ctx, corev1.NamespaceNodeLease, "", leases.ReadAt); err == nil {
		leases.Agent, err = s.heartbeats(ctx, metav1.NamespaceSystem, agentLeasePrefix, leases.ReadAt)
	}
	if err == nil && (wants.Remediation || wants.Remediators) {
		err = s.eachLease(ctx, snapshot.MaintenanceNamespace, snapshot.MaintenanceLeasePrefix, func(node string, l lease) {
			leases.Maintenance[node] = snapshot.MaintenanceLease{Holder: text.Clip(string(l.holder), maxTextBytes), Expires: l.expires}
		})
	}
	if err != nil {
		return part(snapshot.Leases{}, err)
	}
	return part(leases, nil)
}

func (s Shoot) heartbeats(ctx context.Context, namespace, prefix string, at time.Time) (snapshot.Heartbeats, error) {
	var beats snapshot.Heartbeats
	err := s.eachLease(ctx, namespace, prefix, func(node string, l lease) {
		beats = append(beats, snapshot.Heartbeat{Node: node, Live: !l.expires.Before(at)})
	})
	return snapshot.SortByName(beats), err
}

// lease is what is looked at of a Lease.
type lease struct {
	name    string
	holder  []byte
	expires time.Time
}

func projectLease(whole *coordinationv1.Lease) lease {
	return lease{name: whole.Name, holder: []byte(ptr.Deref(whole.Spec.HolderIdentity, "")), expires: Expiry(whole)}
}

// decodeLease is projectLease for protobuf.
func decodeLease(encoded []byte) (lease, error) {
	spec := field(encoded, 2)
	l := lease{name: string(nameOf(encoded)), holder: field(spec, 1)}
	renewal, duration := field(spec, 4), field(spec, 2)
	if renewal == nil || duration == nil {
		return l, nil
	}
	var renewed metav1.MicroTime
	err := renewed.Unmarshal(renewal)
	seconds, _ := protowire.ConsumeVarint(duration)
	l.expires = renewed.Add(time.Duration(int32(seconds)) * time.Second)
	return l, err
}

func (s Shoot) eachLease(ctx context.Context, namespace, prefix string, each func(node string, l lease)) error {
	count := 0
	take := func(l lease) error {
		if count++; count > maxLeases {
			return &LimitError{fmt.Sprintf("namespace %s has more than the limit of %d Leases", namespace, maxLeases)}
		}
		if node, found := strings.CutPrefix(l.name, prefix); found {
			each(node, l)
		}
		return nil
	}
	ctx = takingItems(ctx, func(item []byte) error {
		l, err := decodeLease(item)
		if err != nil {
			return err
		}
		return take(l)
	})
	return paginateIn(ctx, builtInLane, s.Reader, func() *coordinationv1.LeaseList { return &coordinationv1.LeaseList{} }, func(page *coordinationv1.LeaseList) error {
		for i := range page.Items {
			if err := take(projectLease(&page.Items[i])); err != nil {
				return err
			}
		}
		return nil
	}, client.InNamespace(namespace))
}

// Expiry returns when the Lease runs out. One with empty fields always has.
func Expiry(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second)
}
