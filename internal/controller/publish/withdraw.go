package publish

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Withdraw removes our conditions from the Shoot. Standard conditions that we wrote in anticipation of gardenlet stay, until its
// next sync replaces them.
func Withdraw(ctx context.Context, gardenClient client.Client, s *snapshot.Snapshot) error {
	bounded, cancel := context.WithTimeout(ctx, garden.Timeout)
	defer cancel()
	shoot := &gardencorev1beta1.Shoot{}
	// The seed authorizer answers Forbidden for a Shoot that is gone or has moved to another seed.
	if err := gardenClient.Get(bounded, client.ObjectKeyFromObject(s.Shoot), shoot); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the Shoot: %w", err)
	}
	remaining := conditions(shoot.Status.Conditions).with(nil, v1alpha1.IsOwnType)
	if s.Extension != nil && metav1.HasAnnotation(s.Extension.ObjectMeta, annotationWritesShoot) {
		remaining = remaining.withoutStandard()
	}
	if len(remaining) == len(shoot.Status.Conditions) {
		return nil
	}
	return patchShoot(ctx, gardenClient, shoot, remaining)
}
