// Package checker computes a shoot's health conditions from a snapshot. Unlike Gardener's checker it does not stop at the
// first failure. It is pure: it may not touch a client or the real clock.
package checker

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// HealthChecker judges one snapshot.
type HealthChecker struct {
	*snapshot.Snapshot
	settings *settings.Settings
	time     *deadline.Tracker
}

// New returns a HealthChecker. It tells the tracker when its answers would change.
func New(s *snapshot.Snapshot, settings *settings.Settings, time *deadline.Tracker) *HealthChecker {
	return &HealthChecker{Snapshot: s, settings: settings, time: time}
}

// Verdict is the facts about one condition, before thresholds and pardons.
type Verdict struct {
	Type gardencorev1beta1.ConditionType
	// Reason and Message are the condition's if there are no findings.
	Reason, Message string
	Findings        []v1alpha1.Finding
	// Pending is true while something that the condition needs is being read for the first time.
	Pending bool
}

// A check adds what it finds to the verdict. Thresholds are not its job.
type check func(*HealthChecker, *Verdict)

// The order of the checks is the order of the findings, and so decides the reason.
var conditions = []struct {
	healthy Verdict
	applies func(*HealthChecker) bool
	checks  []check
}{{
	healthy: Verdict{Type: gardencorev1beta1.ShootAPIServerAvailable, Reason: "HealthzRequestSucceeded", Message: "The API server answers /healthz."},
	checks:  []check{healthz},
}, {
	healthy: Verdict{Type: gardencorev1beta1.ShootControlPlaneHealthy, Reason: "ControlPlaneRunning", Message: "The control plane is healthy."},
	checks:  []check{extensionReports, etcds, controlPlaneDeployments, meltdown, managedResources},
}, {
	healthy: Verdict{Type: gardencorev1beta1.ShootObservabilityComponentsHealthy, Reason: "ObservabilityComponentsRunning", Message: "Monitoring and logging are healthy."},
	checks:  []check{extensionReports, monitoring, logging, managedResources},
}, {
	healthy: Verdict{Type: gardencorev1beta1.ShootSystemComponentsHealthy, Reason: "SystemComponentsRunning", Message: "The system components are healthy."},
	checks:  []check{extensionReports, managedResources},
}, {
	healthy: Verdict{Type: gardencorev1beta1.ShootEveryNodeReady, Reason: "EveryNodeReady", Message: "Every node is ready."},
	applies: func(h *HealthChecker) bool { return !h.Workerless() },
	checks:  []check{extensionReports, workers},
}, {
	healthy: Verdict{Type: v1alpha1.CustomChecksHealthy, Reason: "ChecksPassed", Message: "Every custom check passes."},
	applies: func(h *HealthChecker) bool { return len(h.settings.Checks) > 0 },
	checks:  []check{customChecks},
}}

// Check returns a verdict for each condition that the shoot has, except NodeRemediationHealthy.
func (h *HealthChecker) Check() []Verdict {
	var verdicts []Verdict
	for _, condition := range conditions {
		if condition.applies != nil && !condition.applies(h) {
			continue
		}
		verdict := condition.healthy
		if h.Hibernated() {
			verdicts = append(verdicts, NotChecked(verdict.Type))
			continue
		}
		for _, check := range condition.checks {
			check(h, &verdict)
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

// NotChecked is the verdict on any condition of a hibernated shoot.
func NotChecked(conditionType gardencorev1beta1.ConditionType) Verdict {
	return Verdict{Type: conditionType, Reason: "ConditionNotChecked", Message: "The shoot is hibernated."}
}

func customChecks(h *HealthChecker, v *Verdict) {
	if !v.Readable("the objects of the custom checks", h.Inside.Checks.Err) {
		return
	}
	for _, check := range h.settings.Checks {
		findings, judged := h.Inside.Checks.Value[check.Key()]
		v.Pending = v.Pending || !judged
		v.Findings = slices.Concat(v.Findings, findings)
	}
}
