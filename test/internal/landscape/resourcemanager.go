package landscape

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	resourcemanagerv1alpha1 "github.com/gardener/gardener/pkg/apis/config/resourcemanager/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/controller/tokenrequestor"
	resourcemanagerclient "github.com/gardener/gardener/pkg/resourcemanager/client"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/health"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/managedresource"
	"github.com/gardener/gardener/pkg/resourcemanager/predicate"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcluster "sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/config"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// resourceSyncPeriod is long, so that an idle landscape writes nothing. Changes are seen through watches.
var resourceSyncPeriod = metav1.Duration{Duration: time.Hour}

func startTarget(life context.Context, api *cluster.Cluster) (ctrlcluster.Cluster, error) {
	target, err := ctrlcluster.New(api.Config, func(o *ctrlcluster.Options) {
		o.Scheme = resourcemanagerclient.TargetScheme
		// Live reads, as in the real resource manager of a shoot.
		o.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
			options.Cache = nil
			return client.New(config, options)
		}
	})
	if err != nil {
		return nil, err
	}
	go logFailure(life, "resource manager's shoot cache", target.Start)
	return target, nil
}

// startResourceManager runs the controllers of the shoot's gardener-resource-manager that give an extension its token
// and its permissions.
func (s *Shoot) startResourceManager(ctx context.Context) error {
	notStatic, err := labels.Parse("!" + staticLabel)
	if err != nil {
		return err
	}
	seed := s.landscape.Seed
	mgr, err := manager.New(seed.Config, manager.Options{
		Scheme:         resourcemanagerclient.SourceScheme,
		Logger:         logf.Log.WithName("resource-manager"),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return seed.Client.RESTMapper(), nil },
		Cache:          cache.Options{DefaultNamespaces: map[string]cache.Config{s.Namespace: {LabelSelector: notStatic}}},
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true), CacheSyncTimeout: startTimeout},
	})
	if err != nil {
		return err
	}

	// With an identity of its own, it ignores what the managers of other shoots put on a shared API server.
	controllers := resourcemanagerv1alpha1.ResourceManagerControllerConfiguration{
		ClusterID:       &s.Namespace,
		ResourceClass:   new(resourcemanagerv1alpha1.DefaultResourceClass),
		Health:          resourcemanagerv1alpha1.HealthControllerConfig{SyncPeriod: &resourceSyncPeriod},
		ManagedResource: resourcemanagerv1alpha1.ManagedResourceControllerConfig{SyncPeriod: &resourceSyncPeriod, ManagedByLabelValue: new(resourcesv1alpha1.GardenerManager)},
	}
	resources := &managedresource.Reconciler{
		Config: controllers.ManagedResource, ClassFilter: predicate.NewClassFilter(*controllers.ResourceClass), ClusterID: s.Namespace,
		RequeueAfterOnDeletionPending: new(500 * time.Millisecond),
	}
	tokens := &tokenrequestor.Reconciler{
		APIAudiences: []string{v1beta1constants.GardenerAudience}, Classes: []string{resourcesv1alpha1.ResourceManagerClassShoot},
	}
	if err := errors.Join(
		resources.AddToManager(mgr, mgr, s.target),
		tokens.AddToManager(mgr, mgr, s.target),
		health.AddToManager(context.WithoutCancel(ctx), mgr, mgr, s.target, resourcemanagerv1alpha1.ResourceManagerConfiguration{Controllers: controllers}),
	); err != nil {
		return fmt.Errorf("setting up the resource manager: %w", err)
	}

	life, end := context.WithCancel(s.life)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		logFailure(life, "resource manager", mgr.Start)
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopResourceManager()
	s.stopResourceManager = func() {
		end()
		<-stopped
	}
	return nil
}

func logFailure(ctx context.Context, what string, run func(context.Context) error) {
	if err := run(ctx); err != nil {
		logf.Log.Error(err, "Stopped", "what", what)
	}
}
