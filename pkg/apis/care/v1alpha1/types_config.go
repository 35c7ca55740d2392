package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CareConfig is the shoot owner's configuration: the providerConfig of the extension "shoot-care".
type CareConfig struct {
	metav1.TypeMeta `json:",inline"`

	// Remediation configures the repair of nodes.
	Remediation Remediation `json:"remediation,omitzero"`
	// Checks are the owner's custom checks.
	Checks []Check `json:"checks,omitempty"`
}

// ControllerConfiguration is the operator's configuration, for every shoot in a seed.
type ControllerConfiguration struct {
	metav1.TypeMeta `json:",inline"`

	// SyncPeriod is how often each shoot is polled. A shoot is judged at least this often, and at once when something
	// that is watched changes. Default: 30s.
	SyncPeriod *metav1.Duration `json:"syncPeriod,omitempty"`
	// Conditions says where conditions are published, and their thresholds.
	Conditions Conditions `json:"conditions,omitzero"`
	// StaleExtensionThreshold is how long another extension may go without a heartbeat before its health reports count
	// as outdated. Default: 5m.
	StaleExtensionThreshold *metav1.Duration `json:"staleExtensionThreshold,omitempty"`
	// ManagedResourceProgressingThreshold is how long a ManagedResource may be rolling out before that counts as a
	// failure. Default: 1h.
	ManagedResourceProgressingThreshold *metav1.Duration `json:"managedResourceProgressingThreshold,omitempty"`
	// Monitoring configures the checks of the monitoring stack.
	Monitoring Monitoring `json:"monitoring,omitzero"`
	// Logging configures the checks of the logging stack.
	Logging Logging `json:"logging,omitzero"`
	// Causes configures the search for root causes.
	Causes Causes `json:"causes,omitzero"`
	// Remediation configures the repair of nodes.
	Remediation Remediation `json:"remediation,omitzero"`
	// Checks are the operator's custom checks.
	Checks []Check `json:"checks,omitempty"`
	// Notifications are the channels that are told when health changes.
	Notifications []Notification `json:"notifications,omitempty"`
}

// Target says where conditions are published.
type Target string

// The targets.
const (
	// TargetExtension puts False conditions on the Extension, from where gardenlet takes them to the Shoot.
	TargetExtension Target = "extension"
	// TargetShoot writes all conditions on the Shoot.
	TargetShoot Target = "shoot"
	// TargetNone writes ShootHealth only, and makes remediation a dry run.
	TargetNone Target = "none"
)

// Conditions says where conditions are published, and their thresholds.
type Conditions struct {
	// Target is where conditions are written besides the ShootHealth. With extension, failures go on the Extension, from
	// which gardenlet takes them to the Shoot. With shoot, all conditions go on the Shoot. With none they go nowhere else,
	// and repairs are only a dry run. Default: extension.
	Target Target `json:"target,omitempty"`
	// OwnTypes says whether the extension's own two conditions, NodeRemediationHealthy and CustomChecksHealthy, and its
	// constraint RisksAcceptable are written on the Shoot. Default: true.
	OwnTypes *bool `json:"ownTypes,omitempty"`
	// Thresholds say how long a failure is Progressing before it is False. Default: 5m for EveryNodeReady, none for
	// NodeRemediationHealthy, 1m for the others.
	Thresholds map[gardencorev1beta1.ConditionType]metav1.Duration `json:"thresholds,omitempty"`
}

// Monitoring configures the checks of the monitoring stack.
type Monitoring struct {
	// Enabled says whether the monitoring stack is checked. Set it to false where gardenlet deploys none. Default: true.
	Enabled *bool `json:"enabled,omitempty"`
	// RequiredStatefulSets are the monitoring StatefulSets that must exist.
	RequiredStatefulSets []string `json:"requiredStatefulSets,omitempty"`
}

// Logging configures the checks of the logging stack.
type Logging struct {
	// RequireEventLogger makes a missing event-logger a failure.
	RequireEventLogger bool `json:"requireEventLogger,omitempty"`
}

// Causes configures the search for root causes.
type Causes struct {
	// ReadLogs says whether the logs of failing containers are read, in the control plane and in the shoot's kube-system. If
	// it is false, the extension gets no right to read them either. Default: true.
	ReadLogs *bool `json:"readLogs,omitempty"`
}
