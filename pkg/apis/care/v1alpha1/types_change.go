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
	ChangeSpec ChangeKind = "Spec"
	// ChangeMaintenance is a run of Gardener's maintenance that updated the Shoot.
	ChangeMaintenance ChangeKind = "Maintenance"
	// ChangeHibernation goes between StateAwake and StateHibernated.
	ChangeHibernation ChangeKind = "Hibernation"
	// ChangeMigration goes from one seed to another.
	ChangeMigration ChangeKind = "Migration"
	// ChangePause goes to StatePaused or StateResumed. Its name is the PauseSource.
	ChangePause ChangeKind = "Pause"
	// ChangeMute goes to StateMuted, StatePlanned or StateUnmuted. Its name is the PauseSource.
	ChangeMute ChangeKind = "Mute"
	// ChangeRepairRequest is a request to repair the named node. It goes to the kind of step.
	ChangeRepairRequest ChangeKind = "RepairRequest"
)

// The states to which a hibernation, a pause or a mute leads.
const (
	StateAwake      = "Awake"
	StateHibernated = "Hibernated"
	StatePaused     = "Paused"
	StateResumed    = "Resumed"
	StateMuted      = "Muted"
	StatePlanned    = "Planned"
	StateUnmuted    = "Unmuted"
)

// Those who make changes, and are no user.
const (
	ByMaintenance = "maintenance"
	// ByOperator stands for an operator whose name is not known.
	ByOperator = "an operator"
)

// Change is something that was done to a shoot. It holds no value that could be secret.
type Change struct {
	// At is when it happened, or was first seen.
	At metav1.Time `json:"at"`
	// FoundLate is true if it happened some time before, while the extension was not looking.
	FoundLate bool `json:"foundLate,omitempty"`
	// Kind is Gardener, Kubernetes, MachineImage, Image, Spec, Maintenance, Hibernation, Migration, Pause, Mute or RepairRequest.
	Kind ChangeKind `json:"kind"`
	// Name is the workload, worker pool or node, or where a request is written.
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

// ChangeBaseline is the shoot as it was last seen. What differs from it is a change.
type ChangeBaseline struct {
	// Since is when the recording of changes began.
	Since metav1.Time `json:"since"`
	// Values are the present versions, images, hibernation state and seed; at most 300.
	Values []PresentValue `json:"values,omitempty"`
	// Spec has a keyed digest for each field of the spec. The key is not in the history.
	Spec map[string]string `json:"spec,omitempty"`
	// SpecKeyID tells whether two digests can be compared.
	SpecKeyID string `json:"specKeyID,omitempty"`
	// Maintained is when maintenance last updated the Shoot.
	Maintained *metav1.Time `json:"maintained,omitempty"`
	// Requests are the pauses, mutes and repair requests that are on record and still stand; at most 100.
	Requests []Change `json:"requests,omitempty"`
}

// PresentValue is what the next change of the same kind, name and container will start from.
type PresentValue struct {
	// Kind is Gardener, Kubernetes, MachineImage, Image, Hibernation or Migration.
	Kind ChangeKind `json:"kind"`
	// Name is the workload or worker pool.
	Name string `json:"name,omitempty"`
	// Container is the workload's container.
	Container string `json:"container,omitempty"`
	// Value is the version, image, state or seed.
	Value string `json:"value"`
}
