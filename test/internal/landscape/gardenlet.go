package landscape

import (
	"context"
	"sync"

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
