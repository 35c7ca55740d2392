package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultProgressDeadline applies to a check without a progressDeadline.
const DefaultProgressDeadline = time.Hour

// CheckCluster is the cluster that a check reads.
type CheckCluster string

// The clusters that a check can read.
const (
	CheckClusterShoot CheckCluster = "shoot"
	CheckClusterSeed  CheckCluster = "seed"
)

// Check is a custom health check. With none of inProgress, failed and current, each object is judged by the common
// conventions for a status, such as a Ready condition or a phase.
type Check struct {
	// Name identifies the check in findings.
	Name string `json:"name"`
	// Cluster is shoot, or seed for the control-plane namespace. Only the operator's checks may read the seed.
	// Default: shoot.
	Cluster CheckCluster `json:"cluster,omitempty"`
	// Resources selects the objects.
	Resources CheckResources `json:"resources"`
	// MinCount is how many objects must match. Default: 1.
	MinCount *int32 `json:"minCount,omitempty"`
	// InProgress is a CEL expression over self and now. True makes the object in progress. It is tried first.
	InProgress string `json:"inProgress,omitempty"`
	// Failed is a CEL expression over self and now. True makes the object fail. It is tried second.
	Failed string `json:"failed,omitempty"`
	// Current is a CEL expression over self and now. True makes the object healthy, and false in progress. It is tried last.
	Current string `json:"current,omitempty"`
	// Message is a CEL expression over self and now that gives the text for an object that is not healthy.
	Message string `json:"message,omitempty"`
	// Aggregate is a CEL expression over items and now. False fails the check.
	Aggregate string `json:"aggregate,omitempty"`
	// ProgressDeadline is how long an object may be in progress before it counts as failed. Default: 1h.
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`
}

// CheckResources selects the objects of a check.
type CheckResources struct {
	// APIVersion is the objects' group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the objects' kind.
	Kind string `json:"kind"`
	// Namespace narrows the check to one namespace. Default: all.
	Namespace string `json:"namespace,omitempty"`
	// Selector narrows the check by labels.
	Selector metav1.LabelSelector `json:"selector,omitzero"`
}
