package observe

import "time"

const (
	// StalePeriods is for how many sync periods something counts after it was last confirmed, so that one lost request changes
	// nothing. That holds for a cache, for a poll's result, and for the care controller's progress.
	StalePeriods = 3

	// HeartbeatEvery is the longest time between two renewals of our heartbeat Lease.
	HeartbeatEvery = 30 * time.Second
	// HeartbeatStaleAfter is the age at which one who does not know the sync period takes the operator to be down.
	HeartbeatStaleAfter = (1 + StalePeriods) * HeartbeatEvery
)
