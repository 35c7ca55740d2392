// Package publish copies ShootHealth's conditions to the Extension and the Shoot. It judges nothing, takes an optimistic
// lock for every write, and leaves other writers' condition types alone.
package publish

import (
	"errors"

	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// publisher is what both controllers work with.
type publisher struct {
	cached       seed.Collector
	seed, garden client.Client
	config       *config.Operator
	clock        clock.PassiveClock
}

// Add starts one controller for the Extension and one for the Shoot, so that a garden that hangs delays nothing in the seed.
func Add(mgr manager.Manager, s *scope.Scope) error {
	p := publisher{cached: s.Cached(), seed: s.Seed, garden: s.Garden.Live, config: s.Config, clock: s.Clock}
	health := []client.Object{&v1alpha1.ShootHealth{}}
	return errors.Join(
		s.Add(mgr, scope.Controller{Name: "publish-extension", Workers: 16, Watches: health}, &toExtension{p}),
		s.Add(mgr, scope.Controller{Name: "publish-shoot", Workers: 32, Watches: health}, &toShoot{publisher: p}),
	)
}
