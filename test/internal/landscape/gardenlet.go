package landscape

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
)

// StartGardenlet runs the gardenlet stand-in in this process, for all shoots, and fills in the clusters and the seed's
// name. It ends with the landscape, or with stop, which returns the error that ended it early, if any.
func (l *Landscape) StartGardenlet(options gardenlet.Options) (stop func() error) {
	options.Garden, options.Seed, options.SeedName = l.Garden.Config, l.Seed.Config, SeedName
	life, end := context.WithCancel(l.life)
	result := make(chan error, 1)
	go func() { result <- gardenlet.Run(life, options) }()
	return sync.OnceValue(func() error {
		end()
		return <-result
	})
}

// SyncGardenlet has the gardenlet stand-in look after this Shoot once, now. nil thresholds are those of gardenlet's chart.
func (s *Shoot) SyncGardenlet(ctx context.Context, thresholds gardenlet.Thresholds) error {
	l, key := s.landscape, client.ObjectKey{Namespace: ProjectNamespace, Name: s.Name}
	return gardenlet.Sync(ctx, l.Garden.Client, l.Seed.Client, key, gardenlet.Options{SeedName: SeedName, Thresholds: thresholds})
}
