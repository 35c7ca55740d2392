package v1alpha1

import (
	"cmp"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var defaultThresholds = map[gardencorev1beta1.ConditionType]time.Duration{
	gardencorev1beta1.ShootAPIServerAvailable:             time.Minute,
	gardencorev1beta1.ShootControlPlaneHealthy:            time.Minute,
	gardencorev1beta1.ShootObservabilityComponentsHealthy: time.Minute,
	gardencorev1beta1.ShootSystemComponentsHealthy:        time.Minute,
	gardencorev1beta1.ShootEveryNodeReady:                 5 * time.Minute,
	CustomChecksHealthy:                                   time.Minute,
	NodeRemediationHealthy:                                0,
}

var defaultTimeouts = map[StepKind]time.Duration{
	StepRestartServices: 3 * time.Minute,
	StepReplaceMachine:  20 * time.Minute,
	StepTemplate:        4 * time.Minute,
}

// Default fills in every field that is not set. Without policies, that adds the built-in one.
func (c *ControllerConfiguration) Default() {
	defaultDuration(&c.SyncPeriod, 30*time.Second)
	defaultDuration(&c.StaleExtensionThreshold, 5*time.Minute)
	defaultDuration(&c.ManagedResourceProgressingThreshold, time.Hour)
	c.Monitoring.Enabled = cmp.Or(c.Monitoring.Enabled, new(true))
	c.Conditions.Target = cmp.Or(c.Conditions.Target, TargetExtension)
	c.Conditions.OwnTypes = cmp.Or(c.Conditions.OwnTypes, new(true))
	if c.Conditions.Thresholds == nil {
		c.Conditions.Thresholds = map[gardencorev1beta1.ConditionType]metav1.Duration{}
	}
	for conditionType, threshold := range defaultThresholds {
		if _, set := c.Conditions.Thresholds[conditionType]; !set {
			c.Conditions.Thresholds[conditionType] = metav1.Duration{Duration: threshold}
		}
	}
	if len(c.Remediation.Policies) == 0 {
		c.Remediation.Policies = []Policy{{}}
	}
	defaultRemediation(&c.Remediation)
	defaultChecks(c.Checks)
	defaultNotifications(c.Notifications)
}

// Default fills in every field that is not set.
func (c *CareConfig) Default() {
	defaultRemediation(&c.Remediation)
	defaultChecks(c.Checks)
}

func defaultRemediation(r *Remediation) {
	r.Mode = cmp.Or(r.Mode, ModeEnabled)
	for i := range r.Policies {
		defaultPolicy(&r.Policies[i])
	}
}

func defaultPolicy(p *Policy) {
	p.Name = cmp.Or(p.Name, "default")
	p.Mode = cmp.Or(p.Mode, ModeEnabled)
	if !slices.ContainsFunc(p.UnhealthyConditions, func(c UnhealthyCondition) bool { return c.Type == corev1.NodeReady }) {
		p.UnhealthyConditions = append(p.UnhealthyConditions,
			UnhealthyCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse},
			UnhealthyCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown})
	}
	for i := range p.UnhealthyConditions {
		defaultDuration(&p.UnhealthyConditions[i].Duration, 5*time.Minute)
	}
	if p.MinHealthy == nil && p.MaxUnhealthy == nil {
		p.MinHealthy = new(intstr.FromString("51%"))
	}
	p.MaxConcurrent = cmp.Or(p.MaxConcurrent, new(intstr.FromString("10%")))
	p.MaxPerHour = cmp.Or(p.MaxPerHour, new(int32(6)))
	defaultDuration(&p.HealthyDelay, time.Minute)
	defaultDuration(&p.StormCooldown, 5*time.Minute)
	// An empty list is not defaulted but refused: whoever wrote it did not ask for machines to be deleted.
	if p.Steps == nil {
		p.Steps = []Step{{RestartServices: &RestartServices{}}, {ReplaceMachine: &ReplaceMachine{}}}
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		if timeout, known := defaultTimeouts[step.Kind()]; known {
			defaultDuration(&step.Timeout, timeout)
		}
		if step.RestartServices != nil && len(step.RestartServices.Services) == 0 {
			step.RestartServices.Services = []string{"kubelet", "containerd"}
		}
	}
}

func defaultChecks(checks []Check) {
	for i := range checks {
		checks[i].Cluster = cmp.Or(checks[i].Cluster, CheckClusterShoot)
		checks[i].MinCount = cmp.Or(checks[i].MinCount, new(int32(1)))
	}
}

func defaultDuration(field **metav1.Duration, value time.Duration) {
	*field = cmp.Or(*field, &metav1.Duration{Duration: value})
}
