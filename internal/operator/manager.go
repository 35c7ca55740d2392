package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/announce"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/care"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/lifecycle"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/node"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/publish"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/watchguard"
)

func run(ctx context.Context, o *options, config *settings.Operator) error {
	seedWatches := &watchguard.Guard{Period: config.SyncPeriod.Duration}
	mgr, err := newManager(o, seedWatches)
	if err != nil {
		return fmt.Errorf("connecting to the seed: %w", err)
	}
	s, err := newScope(ctx, mgr, seedWatches, o, config)
	if err != nil {
		return err
	}
	observed := &metrics.Shoots{}
	if err := errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("seed", gardenerhealthz.NewCacheSyncHealthz(mgr.GetCache())),
		crmetrics.Registry.Register(observed),
		mgr.Add(s.Garden),
		mgr.Add(s.Shoots),
		lifecycle.Add(ctx, mgr, s),
		care.Add(mgr, s, observed),
		publish.Add(mgr, s),
		node.Add(mgr, s),
		announce.Add(mgr, s),
		notify.Add(mgr, notify.Options{Channels: config.Notifications, Namespace: o.namespace, Garden: s.Garden.Live, Collector: s.Cached()}),
		addHeartbeat(mgr, s, o.namespace, observed),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(o *options, watches *watchguard.Guard) (manager.Manager, error) {
	config, err := restConfig(o.kubeconfig, metrics.Seed, watches)
	if err != nil {
		return nil, err
	}
	roles, err := labels.Parse(fmt.Sprintf("%s in (%s,%s,%s)", v1beta1constants.GardenRole,
		v1beta1constants.GardenRoleControlPlane, v1beta1constants.GardenRoleMonitoring, v1beta1constants.GardenRoleLogging))
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme: source.Scheme,
		Cache: cache.Options{
			DefaultTransform: source.Transform,
			NewInformer:      source.NewInformer,
			ByObject: map[client.Object]cache.ByObject{
				&appsv1.Deployment{}:    {Label: roles},
				&appsv1.StatefulSet{}:   {Label: roles},
				&coordinationv1.Lease{}: {Field: fields.OneTermEqualSelector("metadata.name", source.HeartbeatLease)},
			},
		},
		// On a full seed, a busy API server may take minutes to list the Machines. Giving up would only start that over.
		Controller: crconfig.Controller{CacheSyncTimeout: 10 * time.Minute},
		Client:     client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Namespace{}, &corev1.Secret{}, &corev1.ConfigMap{}}}},

		LeaderElection:                o.leaderElection,
		LeaderElectionID:              name + "-leader-election",
		LeaderElectionNamespace:       o.namespace,
		LeaderElectionReleaseOnCancel: true,
		GracefulShutdownTimeout:       new(20 * time.Second),

		Metrics:                metricsserver.Options{BindAddress: o.metricsAddress},
		HealthProbeBindAddress: o.healthAddress,
		PprofBindAddress:       o.profilingAddress,
	})
}

func newScope(ctx context.Context, mgr manager.Manager, seedWatches *watchguard.Guard, o *options, config *settings.Operator) (*scope.Scope, error) {
	seed, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	gardenConfig, err := restConfig(o.gardenKubeconfig, metrics.Garden, &watchguard.Guard{Period: config.SyncPeriod.Duration})
	if err != nil {
		return nil, fmt.Errorf("the garden's kubeconfig: %w", err)
	}
	view, err := garden.New(ctx, gardenConfig, o.seedName, config.SyncPeriod.Duration)
	if err != nil {
		return nil, fmt.Errorf("connecting to the garden: %w", err)
	}
	return &scope.Scope{
		Cache: seedWatches.Reader(source.Sharing(mgr.GetCache()), source.Scheme), Seed: seed, Garden: view,
		Config: config, Resolver: settings.NewResolver(config), Clock: clock.RealClock{},
		Shoots: &shootcache.Cache{Clusters: mgr.GetCache(), Seed: seed, Period: config.SyncPeriod.Duration, Log: mgr.GetLogger().WithName("shoot")},
	}, nil
}

// restConfig takes the pod's own credentials if there is no kubeconfig.
func restConfig(kubeconfig, cluster string, watches *watchguard.Guard) (*rest.Config, error) {
	config, err := rest.InClusterConfig()
	if kubeconfig != "" {
		config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	}
	if err != nil {
		return nil, err
	}
	// The controllers bound their own writes for each shoot, and the API servers have priority and fairness.
	config.QPS = -1
	config.UserAgent = name + "/" + version.Get()
	config.Wrap(metrics.CountWrites(cluster))
	config.Wrap(watches.Wrap)
	return config, nil
}
