// Package scope is what the controllers share: which shoots they may work on, where they read, and what wakes them.
// It writes nothing.
package scope

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Scope is what a controller needs to work on the shoots of one seed.
type Scope struct {
	// Cache reads trimmed objects from the seed's cache. Seed reads live, and writes.
	Cache client.Reader
	Seed  client.Client
	// SeedLogs reads the logs of the seed's containers.
	SeedLogs observe.LogReader
	// Watches says whether the seed's cache is current.
	Watches  *watchguard.Guard
	Machines *seed.Machines
	Garden   *garden.Garden
	Shoots   *shootcache.Cache
	Config   *config.Operator
	Resolver *config.Resolver
	Clock    clock.PassiveClock
	Presence Presence

	gate gate
}

// Cached returns the collector that reads from the caches.
func (s *Scope) Cached() seed.Collector {
	return seed.Collector{
		Seed: s.Cache, Garden: s.Garden, GardenStale: s.Garden.Stale, GardenMutes: s.Garden.Mutes.Read, SeenSince: s.seenSince,
	}
}

// seenSince leaves out an absence that the ShootHealth is too young for. The care controller judges a first verdict by itself.
func (s *Scope) seenSince(ctx context.Context, shoot *snapshot.Snapshot) time.Time {
	since := s.Presence.SeenSince(ctx, shoot.Namespace, s.Clock.Now())
	if shoot.Health == nil || since.Sub(shoot.Health.CreationTimestamp.Time) <= Failover {
		return time.Time{}
	}
	return since
}
