package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Mode says whether nodes are repaired. Of all modes that apply to a node, the most cautious wins.
type Mode string

// The modes, from the boldest to the most cautious.
const (
	ModeEnabled  Mode = "Enabled"
	ModeDryRun   Mode = "DryRun"
	ModeDisabled Mode = "Disabled"
)

// Remediation configures the repair of nodes.
type Remediation struct {
	// Mode is Enabled, DryRun or Disabled. Default: Enabled.
	Mode Mode `json:"mode,omitempty"`
	// PauseRequests pause remediation while there is at least one. Each says why, and may end with a time at which it
	// runs out, as in "upgrade [until 2026-03-02T14:00:00Z]".
	PauseRequests []string `json:"pauseRequests,omitempty"`
	// Policies are tried in order. A node belongs to the first that selects it.
	Policies []Policy `json:"policies,omitempty"`
}

// Policy says when and how a set of nodes is repaired. The defaults below are those of the operator's policies. What an
// owner's policy omits comes from the operator's policy for the same node.
type Policy struct {
	// Name identifies the policy in status, history and metrics. Default: default.
	Name string `json:"name,omitempty"`
	// Mode is Enabled, DryRun or Disabled. Default: Enabled.
	Mode Mode `json:"mode,omitempty"`
	// NodeSelector selects the policy's nodes. Default: all.
	NodeSelector metav1.LabelSelector `json:"nodeSelector,omitzero"`
	// UnhealthyConditions are the rules that make a node unhealthy. If none names Ready, the built-in rules are added:
	// Ready=False and Ready=Unknown, each with duration 5m, restartAfter 2m and poweredOffAfter 30s.
	UnhealthyConditions []UnhealthyCondition `json:"unhealthyConditions,omitempty"`
	// MinHealthy is how many of the policy's nodes must be healthy: a number, or a percentage rounded up. Default: 51%.
	MinHealthy *intstr.IntOrString `json:"minHealthy,omitempty"`
	// MaxUnhealthy is how many of the policy's nodes may be unhealthy: a number, or a percentage rounded up. Give either
	// this or minHealthy.
	MaxUnhealthy *intstr.IntOrString `json:"maxUnhealthy,omitempty"`
	// MaxConcurrent is how many repairs may run at once: a number, or a percentage rounded up. Default: 10%.
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`
	// MaxPerHour is how many repairs may start in an hour. Default: 6.
	MaxPerHour *int32 `json:"maxPerHour,omitempty"`
	// HealthyDelay is how long a node must be healthy without a break before its repair ends and its unhealthy time
	// is forgotten. Default: 1m.
	HealthyDelay *metav1.Duration `json:"healthyDelay,omitempty"`
	// StormCooldown is how long nodes stay held after a mass failure has ended, or an outage that may have hidden one.
	// Default: 5m.
	StormCooldown *metav1.Duration `json:"stormCooldown,omitempty"`
	// Steps run in order until the node is healthy. Default: restartServices, then replaceMachine.
	Steps []Step `json:"steps,omitempty"`
}

// UnhealthyCondition is a node condition that calls for a repair once it has lasted.
type UnhealthyCondition struct {
	// Type is the node condition's type.
	Type corev1.NodeConditionType `json:"type"`
	// Status is True, False or Unknown.
	Status corev1.ConditionStatus `json:"status"`
	// Reasons narrow the rule to these reasons. Default: any.
	Reasons []string `json:"reasons,omitempty"`
	// Duration is how long the condition must last before a step starts. Default: 5m.
	Duration *metav1.Duration `json:"duration,omitempty"`
	// RestartAfter lets restartServices start this long after the condition began, while all other steps still wait for
	// duration. Default: the same as duration.
	RestartAfter *metav1.Duration `json:"restartAfter,omitempty"`
	// PoweredOffAfter lets replaceMachine start this long after a node went silent, if the cloud says that its machine
	// is off. Only for a rule about Ready. Default: such a node is treated like any other.
	PoweredOffAfter *metav1.Duration `json:"poweredOffAfter,omitempty"`
	// OnlyInMaintenanceWindow makes the repair wait for the Shoot's maintenance window, unless another rule matches too.
	OnlyInMaintenanceWindow bool `json:"onlyInMaintenanceWindow,omitempty"`
	// StartAt is the kind of step to begin with. Default: the first step.
	StartAt StepKind `json:"startAt,omitempty"`
}

// StepKind is a way to repair a node.
type StepKind string

// The ways to repair a node.
const (
	StepRestartServices StepKind = "restartServices"
	StepReplaceMachine  StepKind = "replaceMachine"
	StepTemplate        StepKind = "template"
)

// Step is one attempt to repair a node. Exactly one of its kinds is set.
type Step struct {
	// RestartServices has gardener-node-agent restart systemd services.
	RestartServices *RestartServices `json:"restartServices,omitempty"`
	// ReplaceMachine deletes the node's Machine, so that machine-controller-manager creates another.
	ReplaceMachine *ReplaceMachine `json:"replaceMachine,omitempty"`
	// Template hands the node to a remediator that speaks the medik8s protocol.
	Template *TemplateReference `json:"template,omitempty"`
	// Timeout is how long the step may run. Default: 3m for restartServices, 20m for replaceMachine, 6m for template.
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// Kind returns the kind that is set.
func (s Step) Kind() StepKind {
	switch {
	case s.RestartServices != nil:
		return StepRestartServices
	case s.ReplaceMachine != nil:
		return StepReplaceMachine
	case s.Template != nil:
		return StepTemplate
	}
	return ""
}

// RestartServices configures the restart of systemd services.
type RestartServices struct {
	// Services are the units to restart, in this order. Default: containerd, then kubelet.
	Services []string `json:"services,omitempty"`
}

// ReplaceMachine configures the replacement of a Machine.
type ReplaceMachine struct{}

// TemplateReference names a medik8s remediation template in the shoot.
type TemplateReference struct {
	// APIVersion is the template's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the template's kind. It ends in "Template".
	Kind string `json:"kind"`
	// Namespace is where the template lies, and where the remediator's object is created.
	Namespace string `json:"namespace"`
	// Name is the template's name.
	Name string `json:"name"`
}
