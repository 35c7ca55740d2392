// Package observe holds what all readers share: the scheme, the wording of errors, and a few helpers. The packages under
// it fill a snapshot.Snapshot from the garden, the seed, the shoot or a dump. None of them writes to a cluster or judges
// health, and each reports what it could not read.
package observe

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// PageSize is the number of objects that one request for a list asks for.
	PageSize = 250
	// MaxTextBytes is how much is kept of a text that a shoot's owner controls, such as a node condition's message.
	MaxTextBytes = 256
)

// Part returns the outcome of a read as a part of a snapshot, with the error worded by Explain.
func Part[T any](value T, err error) snapshot.Part[T] {
	return snapshot.Part[T]{Value: value, Err: Explain(err)}
}

// Rule returns the RBAC rule that permits the verbs on one resource.
func Rule(group, resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
}

// Expiry returns when the Lease runs out. It is the zero time for a Lease without a renewal or a duration.
func Expiry(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second)
}

// Only returns a new map with those of the keys that are present, or nil if none is.
func Only(all map[string]string, keys ...string) map[string]string {
	var kept map[string]string
	for _, key := range keys {
		if value, ok := all[key]; ok {
			if kept == nil {
				kept = make(map[string]string, 1)
			}
			kept[key] = value
		}
	}
	return kept
}

const (
	// StalePeriods is for how many sync periods something counts after it was last confirmed, so that one lost request changes
	// nothing. That holds for a cache, for a poll's result, and for the care controller's progress.
	StalePeriods = 3

	// HeartbeatEvery is the longest time between two renewals of our heartbeat Lease.
	HeartbeatEvery = 30 * time.Second
	// HeartbeatStaleAfter is the age at which one who does not know the sync period takes the operator to be down.
	HeartbeatStaleAfter = (1 + StalePeriods) * HeartbeatEvery
)
