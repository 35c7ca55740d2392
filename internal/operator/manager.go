package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/care"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/heartbeat"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/lifecycle"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/noderepair"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/ownerreport"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/publish"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func run(ctx context.Context, o *options, cfg *config.Operator) error {
	seedWatches := &watchguard.Guard{Period: cfg.SyncPeriod.Duration, Log: logf.Log.WithName("seed")}
	mgr, err := newManager(o, seed.CacheOptions(seedWatches))
	if err != nil {
		return fmt.Errorf("connecting to the seed: %w", err)
	}
	s, err := newScope(ctx, mgr, seedWatches, o, cfg)
	if err != nil {
		return err
	}
	observed := &metrics.Shoots{}
	histories := history.New(s, o.namespace)
	s.Presence.Period, s.Presence.RunningSince = cfg.SyncPeriod.Duration, histories.RunningSince
	if err := errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("seed", func(probe *http.Request) error { return s.Machines.Synced(probe.Context()) }),
		crmetrics.Registry.Register(observed),
		mgr.Add(s.Machines),
		mgr.Add(s.Garden),
		mgr.Add(&s.Garden.Mutes),
		mgr.Add(s.Shoots),
		lifecycle.Add(ctx, mgr, s, histories),
		care.Add(mgr, s, observed, histories),
		publish.Add(mgr, s),
		noderepair.Add(mgr, s),
		histories.Add(mgr),
		ownerreport.Add(mgr, s, histories),
		notify.Add(mgr, s, o.namespace),
		heartbeat.Add(ctx, mgr, s, o.namespace),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(o *options, cached cache.Options) (manager.Manager, error) {
	config, err := restConfig(o.kubeconfig, metrics.Seed)
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme: observe.Scheme,
		Cache:  cached,
		Controller: crconfig.Controller{
			// On a full seed, a busy API server may take minutes to list everything. Giving up would only start that over.
			CacheSyncTimeout: 10 * time.Minute,
			// A standby fills its caches too, so that it can take over at once.
			EnableWarmup: new(true),
		},
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Namespace{}, &corev1.Secret{}, &corev1.ConfigMap{}}}},

		LeaderElection:                o.leaderElection,
		LeaderElectionID:              name + "-leader-election",
		LeaderElectionNamespace:       o.namespace,
		LeaderElectionReleaseOnCancel: true,
		// A standby asks for the Lease every 0.5 to 1.1 s, and a failover waits for that. The leader renews it every 0.5 s.
		RetryPeriod:             new(500 * time.Millisecond),
		GracefulShutdownTimeout: new(20 * time.Second),

		Metrics:                metricsserver.Options{BindAddress: o.metricsAddress},
		HealthProbeBindAddress: o.healthAddress,
		PprofBindAddress:       o.profilingAddress,
	})
}

func newScope(ctx context.Context, mgr manager.Manager, seedWatches *watchguard.Guard, o *options, cfg *config.Operator) (*scope.Scope, error) {
	live, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, fmt.Errorf("setting up the seed's client: %w", err)
	}
	connection, err := shootclient.Connect(mgr.GetConfig())
	if err != nil {
		return nil, fmt.Errorf("connecting to the seed: %w", err)
	}
	// The operator's custom checks of the seed also need discovery, to learn whether a kind has a status.
	forChecks := struct {
		client.Reader
		shootclient.Discoverer
	}{live, connection}
	gardenConfig, err := restConfig(o.gardenKubeconfig, metrics.Garden)
	if err != nil {
		return nil, fmt.Errorf("the garden's kubeconfig: %w", err)
	}
	view, err := garden.New(ctx, gardenConfig, o.seedName, cfg.SyncPeriod.Duration)
	if err != nil {
		return nil, fmt.Errorf("connecting to the garden: %w", err)
	}
	machines, err := seed.NewMachines(mgr, seedWatches)
	if err != nil {
		return nil, fmt.Errorf("setting up the cache of Machines: %w", err)
	}
	return &scope.Scope{
		Cache: seed.CacheReader(mgr.GetCache(), machines, live, seedWatches), Watches: seedWatches, Machines: machines, Seed: live, Garden: view,
		SeedLogs: connection, Config: cfg, Resolver: config.NewResolver(cfg), Clock: clock.RealClock{},
		Shoots: &shootcache.Cache{Clusters: mgr.GetCache(), Seed: forChecks, Period: cfg.SyncPeriod.Duration, Log: mgr.GetLogger().WithName("shoot")},
	}, nil
}

// restConfig takes the pod's own credentials if there is no kubeconfig.
func restConfig(kubeconfig, cluster string) (*rest.Config, error) {
	config, err := rest.InClusterConfig()
	if kubeconfig != "" {
		config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	}
	if err != nil {
		return nil, err
	}
	// No client-side rate limit: the controllers limit their own writes for each shoot, and the API servers have priority and
	// fairness.
	config.QPS = -1
	config.UserAgent = name + "/" + version.Get()
	config.Wrap(metrics.CountWrites(cluster))
	return config, nil
}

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
