package publish

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func isOwnConstraint(of gardencorev1beta1.ConditionType) bool { return of == v1alpha1.RisksAcceptable }

// constraints returns the Shoot's constraints as they should be. RisksAcceptable is False or absent, like Gardener's optional
// ones, so a shoot without risks costs no write. Gardener's writers keep a constraint that they do not know.
func (r *toShoot) constraints(s *snapshot.Snapshot) conditions {
	current := conditions(s.Garden.Shoot.Status.Constraints)
	if s.Migrating() {
		// The new seed takes it over. Once a migration has ended, each write of the status raises the Shoot's generation.
		return current
	}
	wanted, atRisk := summary.RisksAcceptable(s.Health.Status)
	if !atRisk || !r.writesOwnTypes() {
		return current.with(nil, isOwnConstraint)
	}
	now := testingclock.NewFakeClock(r.clock.Now())
	was := v1beta1helper.GetOrInitConditionWithClock(now, current, wanted.Type)
	wanted = v1beta1helper.UpdatedConditionWithClock(now, was, wanted.Status, wanted.Reason, wanted.Message)
	return current.with(conditions{wanted}, isOwnConstraint)
}
