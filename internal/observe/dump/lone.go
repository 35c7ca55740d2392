package dump

import (
	"context"
	"time"
)

// renewalPeriod is the longest that kubelets, node agents and extensions take between renewals.
const renewalPeriod = 30 * time.Second

// LoneLease detects a dump whose time is derived from a single Lease. It returns that Lease's name if every other one was renewed
// over 30 seconds earlier, and the newest of those other renewals. Either that Lease's clock is ahead, or all others have
// stopped. Stores may be nil.
func LoneLease(ctx context.Context, at time.Time, stores ...*Store) (name string, others time.Time) {
	for _, store := range stores {
		for _, lease := range store.leases(ctx) {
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
