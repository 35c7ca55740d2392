package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RisksAcceptable is the Shoot's constraint that tells the owner of the risks that are theirs to mend.
const RisksAcceptable gardencorev1beta1.ConditionType = "RisksAcceptable"

// Risk is something that has not failed yet. It changes no condition.
type Risk struct {
	// Reason names the kind of risk, such as EtcdNearlyFull.
	Reason string `json:"reason"`
	// Kind is the kind of the object.
	Kind string `json:"kind,omitempty"`
	// Namespace is the object's namespace, where that is not the control-plane namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name,omitempty"`
	// Constraint is set if the risk repeats that constraint of Gardener's, under its reason.
	Constraint gardencorev1beta1.ConditionType `json:"constraint,omitempty"`
	// Message says what is wrong and what may follow. It is for the operator.
	Message string `json:"message,omitempty"`
	// Summary says the same to the shoot's owner. Only a risk that is theirs to mend has one.
	Summary string `json:"summary,omitempty"`
	// Codes are a failing operation's error codes.
	Codes []gardencorev1beta1.ErrorCode `json:"codes,omitempty"`
	// Cause is why a rollout's new Pods fail, without its evidence.
	Cause *Cause `json:"cause,omitempty"`
	// Since is when the risk began, or was first seen.
	Since metav1.Time `json:"since"`
	// Next is the command to run next.
	Next string `json:"next,omitempty"`
	// NextIn is the cluster to run it against: Garden, Seed or Shoot.
	NextIn Cluster `json:"nextIn,omitempty"`
}

// Cluster is one of the three clusters that know about a shoot.
type Cluster string

// The clusters.
const (
	InGarden Cluster = "Garden"
	InSeed   Cluster = "Seed"
	InShoot  Cluster = "Shoot"
)

// UncheckedRisk is a kind of risk whose input cannot be read. Risks of that kind stay as they were last seen.
type UncheckedRisk struct {
	// Reason names the kind of risk.
	Reason string `json:"reason"`
	// Message says what cannot be read.
	Message string `json:"message,omitempty"`
}
