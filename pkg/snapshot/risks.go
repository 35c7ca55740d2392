package snapshot

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Sampled is what the last two reads of something found. They are minutes apart, so what both have found is not passing.
type Sampled[T any] struct {
	// Before is the same as Now if the shoot is read only once, as by shootcare check.
	Now, Before []T
	// First is true after the operator's first read, when nothing is known of the time before.
	First bool
}

// Budget is a PodDisruptionBudget that allows no eviction, even when all its Pods are healthy.
type Budget struct {
	types.NamespacedName
	// Gardeners is true if Gardener has deployed it, and not the owner.
	Gardeners bool
}

// Webhook is an admission webhook.
type Webhook struct {
	// Kind and Configuration identify its configuration.
	Kind, Configuration, Name string
	// Gardeners is true if Gardener has deployed it, and not the owner.
	Gardeners bool
	// Unavailable is true if it fails closed, and its Service has no ready endpoint. Changed is then the last time at which the
	// configuration was created or one of the Service's Pods changed, as far as the objects say.
	Unavailable bool
	Service     types.NamespacedName
	Changed     time.Time
}

// APIServerMetrics is what the API server's /metrics has shown lately.
type APIServerMetrics struct {
	// Since is when the operator first read it. It is zero if the shoot is read only once.
	Since time.Time
	// Databases are by the name of their Etcd.
	Databases map[string]Database
	// DeprecatedAPIs says when each was last listed as requested.
	DeprecatedAPIs map[DeprecatedAPI]time.Time
}

// Database is the size of an etcd's database, which includes the space that a defragmentation would free.
type Database struct {
	Bytes  float64
	ReadAt time.Time
	// Growing is true if it has grown fast since the read before.
	Growing bool
}

// DeprecatedAPI is a version of a resource that a release of Kubernetes removes.
type DeprecatedAPI struct {
	Group, Version, Resource string
	// RemovedIn is a minor version, such as 1.32.
	RemovedIn string
}
