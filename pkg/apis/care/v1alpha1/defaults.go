package v1alpha1

import (
	"cmp"
	"maps"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// DefaultSyncPeriod is how often a shoot is judged, unless the operator says otherwise.
const DefaultSyncPeriod = 30 * time.Second

// DefaultPolicyName is the name of the built-in policy, and of any that has none.
const DefaultPolicyName = "default"

var defaultThresholds = map[gardencorev1beta1.ConditionType]metav1.Duration{
	gardencorev1beta1.ShootAPIServerAvailable:             {Duration: time.Minute},
	gardencorev1beta1.ShootControlPlaneHealthy:            {Duration: time.Minute},
	gardencorev1beta1.ShootObservabilityComponentsHealthy: {Duration: time.Minute},
	gardencorev1beta1.ShootSystemComponentsHealthy:        {Duration: time.Minute},
	gardencorev1beta1.ShootEveryNodeReady:                 {Duration: 5 * time.Minute},
	CustomChecksHealthy:                                   {Duration: time.Minute},
	NodeRemediationHealthy:                                {Duration: 0},
}

var defaultTimeouts = map[StepKind]time.Duration{
	StepRestartServices: 3 * time.Minute,
	StepReplaceMachine:  20 * time.Minute,
	StepTemplate:        6 * time.Minute, // Self Node Remediation needs more than 4 to fence a node of a large cluster.
}

// StepKinds returns all kinds of step, sorted.
func StepKinds() []StepKind {
	return slices.Sorted(maps.Keys(defaultTimeouts))
}

// Default fills in every field that is not set. Without policies, that adds the built-in one.
func (c *ControllerConfiguration) Default() {
	defaultDuration(&c.SyncPeriod, DefaultSyncPeriod)
	defaultDuration(&c.StaleExtensionThreshold, 5*time.Minute)
	defaultDuration(&c.ManagedResourceProgressingThreshold, time.Hour)
	c.Monitoring.Enabled = cmp.Or(c.Monitoring.Enabled, new(true))
	c.Causes.ReadLogs = cmp.Or(c.Causes.ReadLogs, new(true))
	c.Conditions.Target = cmp.Or(c.Conditions.Target, TargetExtension)
	c.Conditions.OwnTypes = cmp.Or(c.Conditions.OwnTypes, new(true))
	thresholds := maps.Clone(defaultThresholds)
	maps.Copy(thresholds, c.Conditions.Thresholds)
	c.Conditions.Thresholds = thresholds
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
	p.Name = cmp.Or(p.Name, DefaultPolicyName)
	p.Mode = cmp.Or(p.Mode, ModeEnabled)
	if !slices.ContainsFunc(p.UnhealthyConditions, func(c UnhealthyCondition) bool { return c.Type == corev1.NodeReady }) {
		p.UnhealthyConditions = append(p.UnhealthyConditions, builtInRule(corev1.ConditionFalse), builtInRule(corev1.ConditionUnknown))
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
	// Only a missing list gets the default. An empty one is refused by validation: whoever wrote it did not ask for machines to
	// be deleted.
	if p.Steps == nil {
		p.Steps = []Step{{RestartServices: &RestartServices{}}, {ReplaceMachine: &ReplaceMachine{}}}
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		if timeout, known := defaultTimeouts[step.Kind()]; known {
			defaultDuration(&step.Timeout, timeout)
		}
		if step.RestartServices != nil && len(step.RestartServices.Services) == 0 {
			// The node agent restarts them in this order, and kubelet needs containerd.
			step.RestartServices.Services = []string{"containerd", "kubelet"}
		}
	}
}

// builtInRule returns the default rule for a status of Ready. It restarts services a minute after gardener-node-agent has tried
// that by itself.
func builtInRule(ready corev1.ConditionStatus) UnhealthyCondition {
	return UnhealthyCondition{
		Type: corev1.NodeReady, Status: ready,
		RestartAfter:    &metav1.Duration{Duration: 2 * time.Minute},
		PoweredOffAfter: &metav1.Duration{Duration: 30 * time.Second},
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

var defaultSMTPPorts = map[SMTPSecurity]int32{SMTPStartTLS: 587, SMTPTLS: 465, SMTPPlainText: 25}

func defaultNotifications(notifications []Notification) {
	for i := range notifications {
		n := &notifications[i]
		if n.SMTP != nil {
			n.SMTP.Security = cmp.Or(n.SMTP.Security, SMTPStartTLS)
			n.SMTP.Port = cmp.Or(n.SMTP.Port, defaultSMTPPorts[n.SMTP.Security])
		}
		if len(n.Severities) == 0 && n.Type == ChannelPagerDuty && !n.Risks {
			// PagerDuty pages for every severity, unless its service is set up not to.
			n.Severities = []Severity{SeverityCritical, SeverityWarning}
		}
		if n.canSummarize() {
			n.RateLimit = cmp.Or(n.RateLimit, &RateLimit{})
			n.RateLimit.Messages = cmp.Or(n.RateLimit.Messages, new(int32(10)))
			defaultDuration(&n.RateLimit.Period, time.Minute)
			defaultDuration(&n.GroupWait, time.Minute)
		}
	}
}
