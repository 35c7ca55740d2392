package publish

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerchecker "github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	"github.com/go-logr/logr"
	testingclock "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The reasons that gardenlet gives a condition for a failing and for an outdated report on an Extension.
const (
	reasonUnhealthyReport = extensionsv1alpha1.ExtensionResource + "UnhealthyReport"
	reasonOutdatedReport  = extensionsv1alpha1.ExtensionResource + "OutdatedHealthCheckReport"
)

// leftToGardenlet reports whether the Shoot shows a failure that only gardenlet checks, such as a broken tunnel, or
// whether ShootHealth still lists one. We then neither write that condition nor report it. A write would erase the
// failure, and a report would stop gardenlet's checks, so that nobody would notice its recovery.
func leftToGardenlet(s *snapshot.Snapshot, of gardencorev1beta1.ConditionType) bool {
	has := func(cs conditions) bool {
		return slices.ContainsFunc(cs, func(c gardencorev1beta1.Condition) bool {
			return c.Type == of && checker.OnlyGardenletChecks(of, c.Reason)
		})
	}
	return s.Garden.Shoot != nil && has(s.Garden.Shoot.Status.Conditions) || has(s.Previous().Conditions) ||
		slices.ContainsFunc(s.Previous().Findings, func(f v1alpha1.Finding) bool { return f.Condition == of && checker.OnlyGardenletChecks(of, f.Reason) })
}

// nextSync returns the condition that gardenlet's next sync will compute from our report, assuming that the Shoot already says
// False. If we write that condition on the Shoot now, the sync has nothing to change. Otherwise gardenlet would see a new reason
// and write Progressing for a whole threshold, even if it had found the same failure first.
//
// nextSync returns false if gardenlet's result does not follow from our report, or would be milder than the Shoot's False.
func (p publisher) nextSync(s *snapshot.Snapshot, report gardencorev1beta1.Condition) (gardencorev1beta1.Condition, bool) {
	var (
		now       = testingclock.NewFakeClock(p.clock.Now().Truncate(time.Second))
		status    = s.Garden.Shoot.Status
		current   = v1beta1helper.GetOrInitConditionWithClock(now, status.Conditions, report.Type)
		threshold = map[gardencorev1beta1.ConditionType]time.Duration{}
	)
	if !p.gardenletReads(s, current) {
		return current, false
	}
	if ours := p.config.Conditions.Thresholds[report.Type].Duration; ours > 0 {
		threshold[report.Type] = ours
	}
	gardenlet := gardenerchecker.NewHealthChecker(logr.Discard(), nil, now,
		gardenerchecker.WithConditionThresholds(threshold), gardenerchecker.WithLastOperation(status.LastOperation))
	next := gardenlet.CheckExtensionCondition(
		gardencorev1beta1.Condition{Type: report.Type, Status: gardencorev1beta1.ConditionFalse, Reason: reasonUnhealthyReport},
		[]gardenerchecker.ExtensionCondition{{
			Condition: report, ExtensionType: extensionsv1alpha1.ExtensionResource, ExtensionNamespace: s.Namespace, ExtensionName: s.Extension.Name,
		}}, nil)
	if next == nil {
		return current, false
	}
	if checker.GardenletPardons(status) {
		next.Status = gardencorev1beta1.ConditionProgressing
	}
	milder := current.Status == gardencorev1beta1.ConditionFalse && next.Status != gardencorev1beta1.ConditionFalse
	return v1beta1helper.UpdatedConditionWithClock(now, current, next.Status, next.Reason, next.Message, next.Codes...), !milder
}

// gardenletReads reports whether gardenlet's next sync will read our report for this condition, or will stop before it gets
// there.
func (p publisher) gardenletReads(s *snapshot.Snapshot, current gardencorev1beta1.Condition) bool {
	switch {
	case s.Hibernated(), leftToGardenlet(s, current.Type):
		return false
	case current.Reason == gardencorev1beta1.ConditionCheckError, current.Reason == reasonOutdatedReport:
		// gardenlet cannot run its checks, or finds some extension's report outdated. When that ends, it turns Unknown into False
		// at once.
		return false
	case current.Type == gardencorev1beta1.ShootSystemComponentsHealthy, current.Type == gardencorev1beta1.ShootEveryNodeReady:
		// For these two conditions gardenlet first connects to the shoot, and stops if kube-apiserver is not running.
		if d := snapshot.Named(s.Deployments.Value, v1beta1constants.DeploymentNameKubeAPIServer); d == nil || d.DeletionTimestamp != nil || ptr.Deref(d.Spec.Replicas, 0) == 0 {
			return false
		}
	}
	// gardenlet reads Extensions before all other kinds, but in no fixed order, and stops at the first with a failing or outdated
	// report.
	return !slices.ContainsFunc(s.Reports.Value, func(other snapshot.Report) bool {
		c, beat := v1beta1helper.GetCondition(other.Conditions, current.Type), other.Heartbeat.Value
		return other.Kind == extensionsv1alpha1.ExtensionResource && c != nil &&
			(c.Status != gardencorev1beta1.ConditionTrue || beat != nil && p.clock.Since(*beat) > p.config.StaleExtensionThreshold.Duration)
	})
}
