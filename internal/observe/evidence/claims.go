package evidence

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func selectClaims(_ context.Context, r *reading) *selection[*corev1.PersistentVolumeClaim] {
	names := snapshot.ClaimsOf(r.Pods.Value...)
	if len(names) == 0 {
		return nil
	}
	return &selection[*corev1.PersistentVolumeClaim]{
		wanted: func(claim *corev1.PersistentVolumeClaim) bool { return slices.Contains(names, claim.Name) },
	}
}

func trimClaim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	trimmed := &corev1.PersistentVolumeClaim{ObjectMeta: trimMeta(&claim.ObjectMeta)}
	trimmed.Spec.VolumeName, trimmed.Status.Phase = claim.Spec.VolumeName, claim.Status.Phase
	return trimmed
}
