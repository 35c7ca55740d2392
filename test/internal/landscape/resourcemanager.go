package landscape

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/controller/tokenrequestor"
	resourcemanagerclient "github.com/gardener/gardener/pkg/resourcemanager/client"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/health"
	"github.com/gardener/gardener/pkg/resourcemanager/controller/managedresource"
	"github.com/gardener/gardener/pkg/resourcemanager/predicate"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	ctrlcluster "sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// startTarget starts the resource manager's view of the shoot. As in Gardener it reads through a cache of three
// namespaces, so an object in any other namespace fails its whole ManagedResource.
func (l *Landscape) startTarget(life context.Context, api *cluster.Cluster) (ctrlcluster.Cluster, error) {
	target, err := ctrlcluster.New(api.Config, func(o *ctrlcluster.Options) {
		o.Scheme = resourcemanagerclient.TargetScheme
		o.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range l.gardener.ResourceManager.TargetClientConnection.Namespaces {
			o.Cache.DefaultNamespaces[namespace] = cache.Config{}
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
	mgr, err := newManager("resource-manager", s.landscape.Seed, resourcemanagerclient.SourceScheme,
		cache.Options{DefaultNamespaces: map[string]cache.Config{s.Namespace: {LabelSelector: notStatic}}})
	if err != nil {
		return err
	}

	// With an identity of its own, it ignores what the managers of other shoots put on a shared API server.
	config := s.landscape.gardener.ResourceManager
	config.Controllers.ClusterID = &s.Namespace
	controllers := config.Controllers
	resources := &managedresource.Reconciler{
		Config: controllers.ManagedResource, ClassFilter: predicate.NewClassFilter(*controllers.ResourceClass), ClusterID: s.Namespace,
		GarbageCollectorActivated: controllers.GarbageCollector.Enabled, RequeueAfterOnDeletionPending: new(500 * time.Millisecond),
	}
	tokens := &tokenrequestor.Reconciler{
		ConcurrentSyncs: int(*controllers.TokenRequestor.ConcurrentSyncs),
		APIAudiences:    []string{v1beta1constants.GardenerAudience}, Classes: []string{resourcesv1alpha1.ResourceManagerClassShoot},
	}
	if err := errors.Join(
		resources.AddToManager(mgr, mgr, s.target),
		tokens.AddToManager(mgr, mgr, s.target),
		health.AddToManager(context.WithoutCancel(ctx), mgr, mgr, s.target, config),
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
