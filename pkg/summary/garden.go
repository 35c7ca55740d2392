package summary

import (
	"cmp"
	"regexp"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// FromShoot returns the status that a Shoot in the garden implies. A Shoot has no list of causes, so they are read from the
// beginnings of its conditions' messages.
//
// gardenlet reports an API server that is down on three conditions, and never says why. If ControlPlaneHealthy has the root
// cause, that takes the place of all three:
//
//	APIServerAvailable       False    HealthzRequestFailed                           ─┐
//	ControlPlaneHealthy      False    [OutOfMemory] Deployment "kube-apiserver": …    ├─▶ OutOfMemory
//	SystemComponentsHealthy  Unknown  ConditionCheckError                             │
//	EveryNodeReady           Unknown  ConditionCheckError                            ─┘
func FromShoot(conditions []gardencorev1beta1.Condition, last *gardencorev1beta1.LastOperation) v1alpha1.ShootHealthStatus {
	status := v1alpha1.ShootHealthStatus{Conditions: inOrder(conditions), FailedOperation: health.FailedOperation(last)}
	troubled := slices.DeleteFunc(slices.Clone(status.Conditions), func(c gardencorev1beta1.Condition) bool { return healthOf(c).Well() })
	outage, down := apiServerOutage(troubled)
	slices.SortStableFunc(troubled, func(a, b gardencorev1beta1.Condition) int { return cmp.Compare(healthOf(a), healthOf(b)) })
	for _, c := range troubled {
		cause, _ := leadOf(c)
		if down && (noAnswer(cause) || c.Reason == gardencorev1beta1.ConditionCheckError && slices.Contains(readInShoot, c.Type)) {
			cause = outage
		}
		if !slices.ContainsFunc(status.Causes, func(known v1alpha1.Cause) bool { return known.Reason == cause.Reason }) {
			status.Causes = append(status.Causes, cause)
		}
	}
	return status
}

// readInShoot are the conditions that cannot be checked without the shoot's API server.
var readInShoot = []gardencorev1beta1.ConditionType{
	gardencorev1beta1.ShootSystemComponentsHealthy, gardencorev1beta1.ShootEveryNodeReady,
	v1alpha1.NodeRemediationHealthy, v1alpha1.CustomChecksHealthy,
}

// apiServerOutage returns the deepest known cause of an API server that fails, and false if it does not fail.
func apiServerOutage(troubled []gardencorev1beta1.Condition) (v1alpha1.Cause, bool) {
	if len(troubled) == 0 || troubled[0].Type != gardencorev1beta1.ShootAPIServerAvailable ||
		troubled[0].Status == gardencorev1beta1.ConditionUnknown {
		return v1alpha1.Cause{}, false
	}
	outage, _ := leadOf(troubled[0])
	if noAnswer(outage) && len(troubled) > 1 && troubled[1].Type == gardencorev1beta1.ShootControlPlaneHealthy {
		if cause, isRoot := leadOf(troubled[1]); canStopAPIServer(cause, isRoot) {
			return cause, true
		}
	}
	return outage, true
}

// noAnswer reports whether the cause only says that the API server does not answer as it should.
func noAnswer(c v1alpha1.Cause) bool {
	// APIServerDown is gardenlet's reason when it cannot even connect.
	return slices.Contains([]string{reason.HealthzRequestFailed, reason.HealthzRequestError, "APIServerDown"}, c.Reason)
}

// canStopAPIServer reports whether a cause in the control plane explains an API server that is down. A fault of kube-scheduler
// does not, and neither does an Etcd's finding, which may be about its backup. A root cause that names no workload is in the seed.
func canStopAPIServer(c v1alpha1.Cause, isRoot bool) bool {
	workload := workloadPrefix.FindStringSubmatch(c.Summary)
	if workload == nil {
		return isRoot && !noAnswer(c)
	}
	return workload[1] == v1beta1constants.DeploymentNameKubeAPIServer ||
		isRoot && (workload[1] == v1beta1constants.ETCDMain || workload[1] == v1beta1constants.ETCDEvents)
}

// A message on the Shoot begins with up to three prefixes, in this order: gardenlet's for our report, with our reason; the root
// cause's reason; and the workload at fault.
var (
	reportPrefix   = regexp.MustCompile(`^Extension extension \(\S+/` + v1alpha1.ExtensionType + `\) [^:]*: (?:(\w+): )?`)
	rootPrefix     = regexp.MustCompile(`^\[(\w+)\] (.*?)(?: \| |$)`)
	workloadPrefix = regexp.MustCompile(`^[\w ]+ "([^"]+)"`)
)

// leadOf returns the root cause that a condition's message begins with, or else the condition as its own cause.
func leadOf(c gardencorev1beta1.Condition) (cause v1alpha1.Cause, isRoot bool) {
	if parts := reportPrefix.FindStringSubmatch(c.Message); parts != nil {
		c.Reason, c.Message = cmp.Or(parts[1], c.Reason), c.Message[len(parts[0]):]
	}
	if parts := rootPrefix.FindStringSubmatch(c.Message); parts != nil {
		c.Reason, c.Message, isRoot = parts[1], parts[2], true
	}
	return v1alpha1.Cause{Reason: c.Reason, Summary: c.Message, Since: &c.LastTransitionTime}, isRoot
}

// inOrder puts Gardener's five conditions first, as a ShootHealth has them. A Shoot has them as they were first written.
func inOrder(conditions []gardencorev1beta1.Condition) []gardencorev1beta1.Condition {
	place := func(c gardencorev1beta1.Condition) int {
		i := slices.Index(checker.StandardTypes, c.Type)
		return lo.Ternary(i < 0, len(checker.StandardTypes), i)
	}
	return slices.SortedStableFunc(slices.Values(conditions), func(a, b gardencorev1beta1.Condition) int { return place(a) - place(b) })
}
