package notify

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestWhyAShootHasNoShootHealth(t *testing.T) {
	const off, deleted, moves = "The extension was switched off.", "The shoot is being deleted.", "The control plane moves to another seed."
	now, migration := new(metav1.Now()), &gardencorev1beta1.LastOperation{Type: gardencorev1beta1.LastOperationTypeMigrate}
	for name, c := range map[string]struct {
		edit func(*snapshot.Snapshot)
		why  string
	}{
		"someone has deleted it":         {func(*snapshot.Snapshot) {}, ""},
		"the Extension is being deleted": {func(s *snapshot.Snapshot) { s.Extension.DeletionTimestamp = now }, off},
		"the Extension is gone":          {func(s *snapshot.Snapshot) { s.Extension = nil }, off},
		"the Shoot is being deleted":     {func(s *snapshot.Snapshot) { s.Extension, s.Shoot.DeletionTimestamp = nil, now }, deleted},
		"the Extension has migrated":     {func(s *snapshot.Snapshot) { s.Extension.Status.LastOperation = migration }, moves},
		"the migration has gone further": {func(s *snapshot.Snapshot) { s.Extension, s.Shoot.Status.LastOperation = nil, migration }, moves},
	} {
		s := &snapshot.Snapshot{Shoot: &gardencorev1beta1.Shoot{}, Extension: &extensionsv1alpha1.Extension{}}
		c.edit(s)
		NewWithT(t).Expect(departure(s)).To(Equal(c.why), name)
	}
}
