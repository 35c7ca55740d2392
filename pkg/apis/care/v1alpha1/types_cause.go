package v1alpha1

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The reasons of root causes. A finding with no deeper evidence is its own cause, under its own reason.
const (
	CauseNodeDown              = "NodeDown"
	CauseQuotaExceeded         = "QuotaExceeded"
	CausePodsRejected          = "PodsRejected"
	CauseNotScheduled          = "NotScheduled"
	CauseInsufficientResources = "InsufficientResources"
	CauseNoMatchingNode        = "NoMatchingNode"
	CauseVolumeUnavailable     = "VolumeUnavailable"
	CauseConfigurationMissing  = "ConfigurationMissing"
	CauseImagePullFailed       = "ImagePullFailed"
	CauseOutOfMemory           = "OutOfMemory"
	CauseProbeFailed           = "ProbeFailed"
	CauseCrashLoop             = "CrashLoop"
	CauseMachineCreationFailed = "MachineCreationFailed"
	CauseMachineNotJoining     = "MachineNotJoining"
	CauseDrainBlocked          = "DrainBlocked"
	// CauseOthers stands for the causes that did not fit in the list.
	CauseOthers = "OtherCauses"
)

// Cause is a root cause: the deepest fault that could be found behind one or more findings.
type Cause struct {
	// Reason names the kind of fault, such as OutOfMemory.
	Reason string `json:"reason"`
	// Kind is the kind of the object at fault: a workload, an Etcd, a MachineDeployment or a Node, but never a Pod.
	Kind string `json:"kind,omitempty"`
	// Namespace is the object's namespace, where that is not the control-plane namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is the name of the object at fault.
	Name string `json:"name,omitempty"`
	// Check is the custom check whose finding this is.
	Check string `json:"check,omitempty"`
	// Message says what is wrong. It is for the operator, and may name things in the seed.
	Message string `json:"message,omitempty"`
	// Summary says what is wrong in words that the shoot's owner may read. The conditions' messages begin with it.
	Summary string `json:"summary,omitempty"`
	// Root is what shoots with the same fault have in common, such as a seed node, a registry or a cloud's error. It is
	// empty if the fault is this shoot's alone.
	Root string `json:"root,omitempty"`
	// Since is when the cause was first seen.
	Since *metav1.Time `json:"since,omitempty"`
	// Changes came shortly before the cause and could bear on it, the most direct first; at most 3. They are facts, and no verdict.
	Changes []Change `json:"changes,omitempty"`
	// Evidence quotes what Kubernetes or machine-controller-manager reported, and a program's last errors. It is for the
	// operator, and is copied to no channel, history or dump.
	Evidence []string `json:"evidence,omitempty"`
	// Next is the command to run next. It can be pasted into bash or zsh.
	Next string `json:"next,omitempty"`
	// NextInShoot is true if Next is to be run against the shoot, and false if against the seed.
	NextInShoot bool `json:"nextInShoot,omitempty"`
	// Pending is true while the evidence is read for the first time. A deeper cause may take this one's place in a moment.
	Pending bool `json:"pending,omitempty"`
	// Explains names the findings that follow from the cause.
	Explains []FindingReference `json:"explains,omitempty"`
}

// FindingReference names the findings in the same status that have these values.
type FindingReference struct {
	// Condition is the finding's condition.
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Reason is the finding's reason.
	Reason string `json:"reason"`
	// Kind is the kind of the finding's object.
	Kind string `json:"kind,omitempty"`
	// Namespace is the namespace of the finding's object.
	Namespace string `json:"namespace,omitempty"`
	// Name is the name of the finding's object.
	Name string `json:"name,omitempty"`
	// Check is the custom check that made the finding.
	Check string `json:"check,omitempty"`
}

// Reference returns the name by which a cause refers to the finding.
func (f Finding) Reference() FindingReference {
	return FindingReference{Condition: f.Condition, Reason: f.Reason, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name, Check: f.Check}
}

// IsFinding reports whether nothing deeper is known, so that the cause only repeats one of its findings.
func (c Cause) IsFinding() bool {
	return slices.ContainsFunc(c.Explains, func(f FindingReference) bool { return f.Reason == c.Reason })
}

// CausesOf returns the causes that explain a finding of the condition, the most important first.
func (s ShootHealthStatus) CausesOf(condition gardencorev1beta1.ConditionType) []Cause {
	return slices.DeleteFunc(slices.Clone(s.Causes), func(c Cause) bool {
		return !slices.ContainsFunc(c.Explains, func(f FindingReference) bool { return f.Condition == condition })
	})
}
