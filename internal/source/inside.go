package source

import (
	"context"
	"fmt"
	"strings"
	"time"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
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

// Shoot reads the inside of one shoot.
type Shoot struct {
	Reader client.Reader
	// Seed and Namespace are where the operator's checks of the seed read. Seed must not be a cache.
	Seed      client.Reader
	Namespace string
	Clock     clock.PassiveClock
}

// ReadAll reads everything once. The caller has asked /healthz, because not every Reader has one.
func (s Shoot) ReadAll(ctx context.Context, wants Wants, healthz snapshot.Part[snapshot.Healthz]) snapshot.Inside {
	in := snapshot.Inside{
		Healthz: healthz, Leases: s.Leases(ctx, wants), OSConfigs: s.OSConfigs(ctx, wants),
		Rivals: s.Rivals(ctx, wants), Medik8s: s.Medik8s(ctx, wants), Checks: s.Checks(ctx, wants),
	}
	if wants.Nodes {
		nodes, _, err := ReadNodes(ctx, s.Reader)
		in.Nodes = part(nodes, err)
	}
	return in
}

// Leases reads the Leases of kubelets, node agents and medik8s operators.
func (s Shoot) Leases(ctx context.Context, wants Wants) snapshot.Part[snapshot.Leases] {
	// Taken before the first request, so that a slow answer cannot make a live Lease look expired.
	leases := snapshot.Leases{ReadAt: s.Clock.Now(), Kubelet: map[string]bool{}, Agent: map[string]bool{}, Maintenance: map[string]snapshot.MaintenanceLease{}}
	if !wants.Nodes {
		return part(leases, nil)
	}
	err := s.eachLease(ctx, corev1.NamespaceNodeLease, "", func(node string, lease *coordinationv1.Lease) {
		leases.Kubelet[node] = !Expiry(lease).Before(leases.ReadAt)
	})
	if err == nil {
		err = s.eachLease(ctx, metav1.NamespaceSystem, agentLeasePrefix, func(node string, lease *coordinationv1.Lease) {
			leases.Agent[node] = !Expiry(lease).Before(leases.ReadAt)
		})
	}
	if err == nil && (wants.Remediation || wants.Remediators) {
		err = s.eachLease(ctx, snapshot.MaintenanceNamespace, snapshot.MaintenanceLeasePrefix, func(node string, lease *coordinationv1.Lease) {
			leases.Maintenance[node] = snapshot.MaintenanceLease{Holder: text.Clip(ptr.Deref(lease.Spec.HolderIdentity, ""), maxTextBytes), Expires: Expiry(lease)}
		})
	}
	if err != nil {
		return part(snapshot.Leases{}, err)
	}
	return part(leases, nil)
}

func (s Shoot) eachLease(ctx context.Context, namespace, prefix string, each func(node string, lease *coordinationv1.Lease)) error {
	count := 0
	take := func(lease *coordinationv1.Lease) {
		count++
		if node, found := strings.CutPrefix(lease.Name, prefix); found && count <= maxLeases {
			each(node, lease)
		}
	}
	return paginateIn(takingLeases(ctx, take), builtInLane, s.Reader, func() *coordinationv1.LeaseList { return &coordinationv1.LeaseList{} }, func(page *coordinationv1.LeaseList) error {
		for i := range page.Items {
			take(&page.Items[i])
		}
		if count > maxLeases {
			return &LimitError{fmt.Sprintf("namespace %s has more than the limit of %d Leases", namespace, maxLeases)}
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

// OSConfigs reads the checksums of the operating system configurations. It asks for the Secrets' metadata only.
func (s Shoot) OSConfigs(ctx context.Context, wants Wants) snapshot.Part[map[string]string] {
	checksums := map[string]string{}
	for _, name := range wants.OSConfigSecrets {
		secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		if err := s.Reader.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}, secret); err == nil {
			checksums[name] = text.Clip(secret.Annotations[nodeagentconfigv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig], maxTextBytes)
		} else if !Absent(err) {
			return part[map[string]string](nil, err)
		}
	}
	return part(checksums, nil)
}
