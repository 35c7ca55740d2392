package operator

import (
	"context"
	"errors"
	"fmt"

	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/lifecycle"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
)

// runWithoutSeed is run for a self-hosted shoot that is not a seed. gardenlet installs every extension of such a shoot
// in the shoot itself, perhaps before there is a garden. All we do there is acknowledge the shoot's Extension.
func runWithoutSeed(ctx context.Context, o *options) error {
	mgr, err := newManager(o, cache.Options{DefaultTransform: seed.Transform})
	if err != nil {
		return fmt.Errorf("connecting to the self-hosted shoot: %w", err)
	}
	if err := errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", gardenerhealthz.NewCacheSyncHealthz(mgr.GetCache())),
		lifecycle.AddWithoutSeed(ctx, mgr),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
