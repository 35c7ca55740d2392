package summary

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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

// A message on the Shoot begins with up to three prefixes, in this order: gardenlet's for an extension's report, which in ours
// is followed by our reason; the root cause's reason; and the workload or the owner's check at fault.
var (
	ourReportPrefix = regexp.MustCompile(`^Extension extension \(\S+/` + v1alpha1.ExtensionType + `\) reports failing [^:]*: (?:(\w+): )?`)
	reportPrefix    = regexp.MustCompile(`^(\w+) extension \(\S+/(\S+)\)(?: reports failing health check)?`)
	rootPrefix      = regexp.MustCompile(`^\[(\w+)\] (.*?)(?: \| |$)`)
	workloadPrefix  = regexp.MustCompile(`^[\w ]+ "([^"]+)"`)
)

// ownCheckPrefix begins the findings of the owner's checks. Those of the operator's have no name on a Shoot.
const ownCheckPrefix = `Check "`

// unwrapped returns a Shoot's condition without the words that gardenlet puts around an extension's report.
func unwrapped(c gardencorev1beta1.Condition) gardencorev1beta1.Condition {
	if parts := ourReportPrefix.FindStringSubmatch(c.Message); parts != nil {
		c.Reason, c.Message = cmp.Or(parts[1], c.Reason), c.Message[len(parts[0]):]
		// A report that begins with a root cause has no other reason.
		if root := rootPrefix.FindStringSubmatch(c.Message); parts[1] == "" && root != nil {
			c.Reason = root[1]
		}
	}
	c.Message = reportPrefix.ReplaceAllString(c.Message, `$1 "$2"`)
	return c
}

// leadOf returns the root cause that a condition's message begins with, or else the condition as its own cause.
func leadOf(c gardencorev1beta1.Condition) (cause v1alpha1.Cause, isRoot bool) {
	c = unwrapped(c)
	if parts := rootPrefix.FindStringSubmatch(c.Message); parts != nil {
		c.Reason, c.Message, isRoot = parts[1], parts[2], true
	}
	return v1alpha1.Cause{Reason: c.Reason, Summary: c.Message, Since: &c.LastTransitionTime}, isRoot
}

// BeyondCause returns a Shoot's condition in our own words, and whether it begins with one of the causes. That is then cut off.
func (s Summary) BeyondCause(c gardencorev1beta1.Condition) (_ gardencorev1beta1.Condition, hasCause bool) {
	lead, isRoot := leadOf(c)
	c, hasCause = unwrapped(c), slices.ContainsFunc(s.Status.Causes, func(known v1alpha1.Cause) bool { return same(known, lead) })
	if hasCause {
		c.Message = lo.Ternary(isRoot, rootPrefix.ReplaceAllString(c.Message, ""), "")
	}
	return c, hasCause
}

func same(a, b v1alpha1.Cause) bool { return a.Reason == b.Reason && a.Summary == b.Summary }

// AdviseOnCause returns the advice on one of the causes that FromShoot has read.
func (s Summary) AdviseOnCause(cause v1alpha1.Cause) Advice {
	fault := Fault{Reason: cause.Reason, InShoot: true}
	for _, c := range s.Status.Conditions {
		if lead, _ := leadOf(c); same(lead, cause) {
			fault.Codes = append(fault.Codes, c.Codes...)
			fault.InShoot = fault.InShoot && slices.Contains(readInShoot, c.Type)
			fault.OwnCheck = c.Type == v1alpha1.CustomChecksHealthy && strings.HasPrefix(cause.Summary, ownCheckPrefix)
		}
	}
	return Advise(fault)
}

// inOrder puts Gardener's five conditions first, as a ShootHealth has them. A Shoot has them as they were first written.
func inOrder(conditions []gardencorev1beta1.Condition) []gardencorev1beta1.Condition {
	place := func(c gardencorev1beta1.Condition) int {
		i := slices.Index(checker.StandardTypes, c.Type)
		return lo.Ternary(i < 0, len(checker.StandardTypes), i)
	}
	return slices.SortedStableFunc(slices.Values(conditions), func(a, b gardencorev1beta1.Condition) int { return place(a) - place(b) })
}
