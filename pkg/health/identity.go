package health

import (
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	maxLabels = 100
	// maxLabelBytes is the longest key and value that Kubernetes allows.
	maxLabelBytes = 317 + 63
)

// identityOf returns the Shoot's UID, age and labels. Without the garden the previous ones stand, because the Cluster resource's
// may be older.
func identityOf(s *snapshot.Snapshot) *v1alpha1.ShootIdentity {
	if before := s.Previous().Shoot; s.Garden.Shoot == nil && before != nil && before.UID == s.Shoot.UID {
		return before
	}
	// The status label follows our own verdict, so each change of health would be written twice.
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Shoot.Labels)), func(key string) bool {
		label := key + s.Shoot.Labels[key]
		return key == v1beta1constants.ShootStatus || len(label) > maxLabelBytes || !utf8.ValidString(label)
	})
	if len(keys) == 0 && s.Shoot.UID == "" {
		return nil
	}
	identity := &v1alpha1.ShootIdentity{UID: s.Shoot.UID}
	if created := s.Shoot.CreationTimestamp; !created.IsZero() {
		identity.Created = new(metav1.NewTime(created.Truncate(time.Second)))
	}
	if len(keys) > 0 {
		identity.Labels = lo.PickByKeys(s.Shoot.Labels, keys[:min(len(keys), maxLabels)])
	}
	return identity
}
