package shootclient

import (
	"context"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// maxLeases leaves room, in each namespace, for the Leases of nodes that are gone.
const maxLeases = 2 * MaxNodes

// Lease is the part of a Lease that we use.
type Lease struct {
	Name string
	// Holder points into the server's answer. Copy it to keep it.
	Holder []byte
	// Renewed and Expires are the zero time for a Lease without a renewal or a duration.
	Renewed, Expires time.Time
}

// ListLeases calls each for every Lease in the namespace.
func ListLeases(ctx context.Context, cluster client.Reader, namespace string, each func(Lease)) error {
	count := 0
	take := func(lease Lease) error {
		if count++; count > maxLeases {
			return snapshot.Limitf("namespace %s has more than the limit of %d Leases", namespace, maxLeases)
		}
		each(lease)
		return nil
	}
	ctx = withRawItems(ctx, func(item []byte) error {
		lease, err := decodeLease(item)
		if err != nil {
			return err
		}
		return take(lease)
	})
	_, err := EachItem(ctx, builtInReads, cluster, &coordinationv1.LeaseList{}, func(whole *coordinationv1.Lease) error {
		lease := Lease{Name: whole.Name, Holder: []byte(ptr.Deref(whole.Spec.HolderIdentity, "")), Expires: observe.Expiry(whole)}
		if !lease.Expires.IsZero() {
			lease.Renewed = whole.Spec.RenewTime.Time
		}
		return take(lease)
	}, client.InNamespace(namespace))
	return err
}

// decodeLease picks the fields that we use out of a Lease's protobuf.
func decodeLease(encoded []byte) (Lease, error) {
	spec := field(encoded, objectSpec)
	lease := Lease{Name: string(nameOf(encoded)), Holder: field(spec, leaseHolderIdentity)}
	renewal, duration := field(spec, leaseRenewTime), field(spec, leaseDurationSeconds)
	if renewal == nil || duration == nil {
		return lease, nil
	}
	var renewed metav1.MicroTime
	err := renewed.Unmarshal(renewal)
	seconds, _ := protowire.ConsumeVarint(duration)
	lease.Renewed, lease.Expires = renewed.Time, renewed.Add(time.Duration(int32(seconds))*time.Second)
	return lease, err
}
