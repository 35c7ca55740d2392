package snapshot

import (
	"cmp"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
)

// Migrating reports whether the control plane is leaving this seed: from the moment at which the Shoot is bound to another one.
func (s *Snapshot) Migrating() bool {
	isMigration := func(operation *gardencorev1beta1.LastOperation) bool {
		return operation != nil && operation.Type == gardencorev1beta1.LastOperationTypeMigrate
	}
	return v1beta1helper.ShouldPrepareShootForMigration(cmp.Or(s.Garden.Shoot, s.Shoot)) || isMigration(s.Shoot.Status.LastOperation) ||
		s.Extension != nil && isMigration(s.Extension.Status.LastOperation)
}
