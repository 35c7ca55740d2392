package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ChangeKind says what has changed.
type ChangeKind string

// The kinds of change.
const (
	// ChangeGardener is the version of the gardenlet that operates the shoot.
	ChangeGardener ChangeKind = "Gardener"
	// ChangeKubernetes is the control plane's Kubernetes version, or with a name that worker pool's.
	ChangeKubernetes ChangeKind = "Kubernetes"
	// ChangeMachineImage is the named worker pool's machine image, as in "gardenlinux 1877.4.0".
	ChangeMachineImage ChangeKind = "MachineImage"
	// ChangeImage is the image of a container of the named control-plane workload, as a whole reference.
	ChangeImage ChangeKind = "Image"
	// ChangeSpec is an edit of the Shoot's spec. It has the names of the fields, and no values.
	ChangeSpec        ChangeKind = "Spec"
	ChangeMaintenance ChangeKind = "Maintenance"
	ChangeHibernation ChangeKind = "Hibernation"
	ChangeMigration   ChangeKind = "Migration"
	ChangePause       ChangeKind = "Pause"
	// ChangeRepairRequest is a request to repair the named node.
	ChangeRepairRequest ChangeKind = "RepairRequest"
)

// Change is something that was done to a shoot. It holds no value that could be secret.
type Change struct {
	// At is when it happened, or was first seen.
	At metav1.Time `json:"at"`
	// Kind is Gardener, Kubernetes, MachineImage, Image, Spec, Maintenance, Hibernation, Migration, Pause or RepairRequest.
	Kind ChangeKind `json:"kind"`
	// Name is the workload, worker pool or node.
	Name string `json:"name,omitempty"`
	// Container is the container whose image has changed.
	Container string `json:"container,omitempty"`
	// From is the version, image or state before.
	From string `json:"from,omitempty"`
	// To is the one after.
	To string `json:"to,omitempty"`
	// Fields are the edited fields of the spec.
	Fields []string `json:"fields,omitempty"`
	// By is who asked for it, where that is known.
	By string `json:"by,omitempty"`
	// OwnersOwn is true if the shoot's owner made it. Owners are shown no others.
	OwnersOwn bool `json:"ownersOwn,omitempty"`
}
