package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PauseSource is where a pause request is written.
type PauseSource string

// The places in which remediation can be paused. A shoot's owner can read only the last two.
const (
	PauseInControllerConfiguration PauseSource = "ControllerConfiguration"
	PauseInShootHealth             PauseSource = "ShootHealth"
	PauseInSeed                    PauseSource = "Seed"
	PauseInShoot                   PauseSource = "Shoot"
	PauseInCareConfig              PauseSource = "CareConfig"
)

// Pause is one request to start no repair.
type Pause struct {
	// Reason says why remediation is paused.
	Reason string `json:"reason"`
	// Source is where the request is written: ControllerConfiguration, ShootHealth, Seed, Shoot or CareConfig.
	Source PauseSource `json:"source"`
	// By is the user who asked for the pause, if the request names one.
	By string `json:"by,omitempty"`
	// Since is when the pause was asked for, if the request says so.
	Since *metav1.Time `json:"since,omitempty"`
	// Until is when the pause ends by itself. Without it, the pause lasts until the request is removed.
	Until *metav1.Time `json:"until,omitempty"`
}
