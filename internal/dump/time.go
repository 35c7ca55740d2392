package dump

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
)

const (
	// sameTime is how far apart two clocks may be and still agree.
	sameTime = 5 * time.Minute
	// farAhead is where a renewal stops being believed, if both clusters have agreed on an earlier time.
	farAhead = time.Hour
)

// TakenAt returns when the seed and the shoot, which may be nil, were saved: each at its newest Lease renewal. A
// cluster that cannot tell takes the other's time. Both are zero if neither can.
func TakenAt(ctx context.Context, seed, shoot *Store, present time.Time) (seedAt, shootAt time.Time) {
	// Whatever runs in a shoot's other namespaces is the owner's, with whatever clock.
	inSeed, inShoot := seed.renewals(ctx, present), shoot.renewals(ctx, present, corev1.NamespaceNodeLease, metav1.NamespaceSystem)
	seedAt, shootAt = newest(inSeed, inShoot), newest(inShoot, inSeed)
	if seedAt.IsZero() {
		seedAt = shootAt
	}
	// If every node is dead, their Leases tell when they died and not when they were saved.
	if shootAt.IsZero() || shootAt.Before(seedAt) && shoot.Receipt == nil && !shoot.hasReadyNode(ctx) {
		shootAt = seedAt
	}
	return seedAt, shootAt
}

// renewals returns the renewal times that can be true, oldest first.
func (s *Store) renewals(ctx context.Context, present time.Time, namespaces ...string) []time.Time {
	if s == nil {
		return nil
	}
	if s.Receipt != nil {
		return []time.Time{s.Receipt.TakenAt.Time}
	}
	leases := &coordinationv1.LeaseList{}
	if s.List(ctx, leases) != nil {
		return nil
	}
	var times []time.Time
	for _, lease := range leases.Items {
		wanted := lease.Namespace != snapshot.MaintenanceNamespace && (namespaces == nil || slices.Contains(namespaces, lease.Namespace))
		if renewed := lease.Spec.RenewTime; wanted && renewed != nil && renewed.Time.Before(present.Add(sameTime)) {
			times = append(times, renewed.Time)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// newest leaves out the renewals of a machine whose clock is far ahead, where the other cluster gives that away.
func newest(own, other []time.Time) time.Time {
	if len(own) == 0 {
		return time.Time{}
	}
	if len(other) > 0 {
		witness := other[len(other)-1]
		if slices.ContainsFunc(own, func(t time.Time) bool { return t.Sub(witness).Abs() < sameTime }) {
			own = slices.DeleteFunc(slices.Clone(own), func(t time.Time) bool { return t.Sub(witness) > farAhead })
		}
	}
	return own[len(own)-1]
}

func (s *Store) hasReadyNode(ctx context.Context) bool {
	nodes := &corev1.NodeList{}
	return s.List(ctx, nodes) == nil && slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool { return snapshot.NewNode(&node).Is(corev1.NodeReady) })
}
