package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PauseSource is where a pause or a mute is written.
type PauseSource string

// The places in which remediation can be paused. A shoot's owner can read only the last two.
const (
	PauseInControllerConfiguration PauseSource = "ControllerConfiguration"
	PauseInShootHealth             PauseSource = "ShootHealth"
	PauseInSeed                    PauseSource = "Seed"
	PauseInShoot                   PauseSource = "Shoot"
	PauseInCareConfig              PauseSource = "CareConfig"
)

// MuteInGarden is the Secret MutesSecretName. A mute counts only there and in a ShootHealth.
const MuteInGarden PauseSource = "Garden"

// Pause is a request to start no repair or, as a mute, to notify nobody.
type Pause struct {
	// Reason says why.
	Reason string `json:"reason"`
	// Source is where the request is written: ControllerConfiguration, ShootHealth, Seed, Shoot, CareConfig or Garden.
	Source PauseSource `json:"source"`
	// By is the user who asked, if known.
	By string `json:"by,omitempty"`
	// Since is when they asked, if known.
	Since *metav1.Time `json:"since,omitempty"`
	// Until is when it ends. Without it, a pause lasts until it is removed.
	Until *metav1.Time `json:"until,omitempty"`
	// Planned keeps a mute's time apart in availability.
	Planned bool `json:"planned,omitempty"`
	// WholeSeed marks a garden's mute of all shoots of the seed.
	WholeSeed bool `json:"wholeSeed,omitempty"`
}

// MuteProblem says why a request mutes nothing.
type MuteProblem string

// The problems of a mute.
const (
	MuteHasNoEnd MuteProblem = "NoEnd"
	MuteTooLong  MuteProblem = "TooLong"
	MuteNotBegun MuteProblem = "NotBegun"
)

// IgnoredMute mutes nothing. It also has the fields of Pause.
type IgnoredMute struct {
	Pause `json:",inline"`

	// Problem is NoEnd, TooLong or NotBegun.
	Problem MuteProblem `json:"problem"`
}
