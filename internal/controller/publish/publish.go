// Package publish copies ShootHealth's conditions to the Extension and the Shoot, and the owner's risks to the Shoot. It judges
// nothing, takes an optimistic lock for every write, and leaves other writers' condition types alone.
package publish

import (
	"context"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// publisher is what both controllers work with.
type publisher struct {
	cached       seed.Collector
	seed, garden client.Client
	config       *config.Operator
	clock        clock.PassiveClock
	presence     *scope.Presence
}

// collect reads the caches. A verdict that is stale is replaced by Unknown conditions, and the result then says when to look again.
func (p publisher) collect(ctx context.Context, namespace string, purpose seed.Purpose) (*snapshot.Snapshot, time.Duration, error) {
	s, err := p.cached.Collect(ctx, namespace, purpose)
	if err != nil || s.Health == nil || !p.presence.Stale(ctx, namespace, p.clock.Now()) {
		return s, 0, err
	}
	s.Health = &v1alpha1.ShootHealth{Status: health.Stale(s.Health.Status, p.clock.Now())}
	return s, p.config.SyncPeriod.Duration / 2, nil
}

// Add starts one controller for the Extension and one for the Shoot, so that a garden that hangs delays nothing in the seed.
func Add(mgr manager.Manager, s *scope.Scope) error {
	p := publisher{cached: s.Cached(), seed: s.Seed, garden: s.Garden.Live, config: s.Config, clock: s.Clock, presence: &s.Presence}
	verdicts := []client.Object{&v1alpha1.ShootHealth{}}
	// The annotation of our heartbeat Lease changes when a verdict turns stale.
	staleness := func() []source.Source {
		return []source.Source{source.Kind[client.Object](mgr.GetCache(), &coordinationv1.Lease{}, s.AllShoots(), predicate.AnnotationChangedPredicate{})}
	}
	return errors.Join(
		s.Add(mgr, scope.Controller{Name: "publish-extension", Workers: 16, Watches: verdicts, Sources: staleness()}, &toExtension{p}),
		s.Add(mgr, scope.Controller{Name: "publish-shoot", Workers: 32, Watches: verdicts, Sources: staleness()}, &toShoot{publisher: p}),
	)
}

// Withdraw removes our conditions and our constraint from the Shoot. Standard conditions that we wrote in anticipation of gardenlet
// stay, until its next sync replaces them.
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
	constraints := conditions(shoot.Status.Constraints).with(nil, isOwnConstraint)
	if len(remaining) == len(shoot.Status.Conditions) && len(constraints) == len(shoot.Status.Constraints) {
		return nil
	}
	return patchShoot(ctx, gardenClient, shoot, remaining, constraints)
}
