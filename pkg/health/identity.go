package health

import (
	"maps"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const maxLabels = 100

// identityOf returns the Shoot's UID, age and labels. Without the garden the previous ones stand, because the Cluster resource's
// may be older.
func identityOf(s *snapshot.Snapshot) *v1alpha1.ShootIdentity {
	if before := s.Previous().Shoot; s.Garden.Shoot == nil && before != nil && before.UID == s.Shoot.UID {
		return before
	}
	// The status label follows our own verdict, so each change of health would be written twice.
	keys := lo.Without(slices.Sorted(maps.Keys(s.Shoot.Labels)), v1beta1constants.ShootStatus)
	if len(keys) == 0 && s.Shoot.UID == "" {
		return nil
	}
	identity := &v1alpha1.ShootIdentity{UID: s.Shoot.UID, Created: lo.EmptyableToPtr(s.Shoot.CreationTimestamp)}
	if len(keys) > 0 {
		identity.Labels = lo.PickByKeys(s.Shoot.Labels, keys[:min(len(keys), maxLabels)])
	}
	return identity
}
