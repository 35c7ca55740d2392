package risk

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// OnShoot returns the risks that a Shoot's own status shows, for a reader who has no ShootHealth. It assumes the default period.
func OnShoot(shoot *gardencorev1beta1.Shoot, now time.Time) []v1alpha1.Risk {
	a := &assessment{Snapshot: &snapshot.Snapshot{Shoot: shoot}, time: deadline.New(now), settle: SettlePeriods * v1alpha1.DefaultSyncPeriod}
	if c := v1beta1helper.GetCondition(shoot.Status.Conditions, gardencorev1beta1.ShootAPIServerAvailable); c != nil &&
		c.Status != gardencorev1beta1.ConditionTrue {
		a.Inside.Healthz.Value.Failure = c.Reason
	}
	// These rules fail only if the Shoot is unread.
	failing, _ := operationFailing(a)
	constrained, _ := constraints(a)
	return lo.Map(slices.Concat(failing, constrained), func(r v1alpha1.Risk, _ int) v1alpha1.Risk { return a.completed(r) })
}

// KindOf returns the name under which risks like this one are listed as unchecked.
func KindOf(r v1alpha1.Risk) string { return lo.Ternary(r.Constraint != "", ofGardener, r.Reason) }

// Compare orders risks by their kind, the most urgent first.
func Compare(a, b v1alpha1.Risk) int {
	place := func(r v1alpha1.Risk) int {
		return slices.IndexFunc(rules, func(rule rule) bool { return rule.kind == KindOf(r) })
	}
	return place(a) - place(b)
}
