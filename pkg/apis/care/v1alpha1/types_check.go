package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CheckCluster is the cluster that a check reads.
type CheckCluster string

// The clusters that a check can read.
const (
	CheckClusterShoot CheckCluster = "shoot"
	CheckClusterSeed  CheckCluster = "seed"
)

// Check is a custom health check. With none of inProgress, failed and current, kstatus judges each object.
type Check struct {
	// Name identifies the check in findings.
	Name string `json:"name"`
	// Cluster is shoot, or seed for the control-plane namespace. Only the operator may say seed. Default: shoot.
	Cluster CheckCluster `json:"cluster,omitempty"`
	// Resources selects the objects.
	Resources CheckResources `json:"resources"`
	// MinCount is how many objects must match. Default: 1.
	MinCount *int32 `json:"minCount,omitempty"`
	// InProgress is CEL over self and now. It is tried first.
	InProgress string `json:"inProgress,omitempty"`
	// Failed is CEL over self and now. It is tried second.
	Failed string `json:"failed,omitempty"`
	// Current is CEL over self and now. If it is given, an object that matches no expression is in progress.
	Current string `json:"current,omitempty"`
	// Message is CEL over self and now that gives the text for an object that is not healthy.
	Message string `json:"message,omitempty"`
	// Aggregate is CEL over items and now. False fails the check.
	Aggregate string `json:"aggregate,omitempty"`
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
