package landscape

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// newManager is for Gardener's controllers. Many run in one process, so it opens no port and allows the same names.
func newManager(name string, c *cluster.Cluster, scheme *runtime.Scheme, cached cache.Options) (manager.Manager, error) {
	return manager.New(c.Config, manager.Options{
		Scheme:         scheme,
		Logger:         logf.Log.WithName(name),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return c.Client.RESTMapper(), nil },
		Cache:          cached,
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true), CacheSyncTimeout: startTimeout},
	})
}

func logFailure(ctx context.Context, what string, run func(context.Context) error) {
	if err := run(ctx); err != nil {
		logf.Log.Error(err, "Stopped", "what", what)
	}
}
