package dump

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// renewalPeriod is the longest that kubelets, node agents and extensions take between renewals.
const renewalPeriod = 30 * time.Second

// LoneLease returns the Lease that was renewed at that time, if all earlier ones are too far behind to bear it out, and
// the newest of those. Either its clock is ahead or all the others have stopped. Stores may be nil.
func LoneLease(ctx context.Context, at time.Time, stores ...*Store) (name string, others time.Time) {
	for _, store := range stores {
		leases := &coordinationv1.LeaseList{}
		if store == nil || store.Receipt != nil || store.List(ctx, leases) != nil {
			continue
		}
		for _, lease := range leases.Items {
			switch renewed := lease.Spec.RenewTime; {
			case renewed == nil, renewed.After(at.Add(renewalPeriod)):
			case renewed.Time.Equal(at) && name == "":
				name = lease.Namespace + "/" + lease.Name
			case renewed.After(others):
				others = renewed.Time
			}
		}
	}
	if others.IsZero() || at.Sub(others) <= renewalPeriod {
		return "", others
	}
	return name, others
}
