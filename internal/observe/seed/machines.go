package seed

import (
	"cmp"
	"context"
	"fmt"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
)

// machinesGrace is long, because a busy API server may take minutes to list the Machines of a full seed.
const machinesGrace = 3 * time.Minute

// Machines is a cache for the seed's Machines alone. They are most of a seed's objects and few verdicts need them, so no
// controller waits for them at the start. Until they are listed, no node is repaired.
type Machines struct {
	watchguard.Background
	others cache.Informers
}

// NewMachines returns a cache beside the cluster's own, which holds the other kinds. It is empty until it is started.
func NewMachines(seed cluster.Cluster, watches *watchguard.Guard) (*Machines, error) {
	options := CacheOptions(watches)
	options.HTTPClient, options.Scheme, options.Mapper, options.ByObject = seed.GetHTTPClient(), seed.GetScheme(), seed.GetRESTMapper(), nil
	own, err := cache.New(seed.GetConfig(), options)
	return &Machines{Background: watchguard.Background{Cache: own, Guard: watches, Grace: machinesGrace}, others: seed.GetCache()}, err
}

// IsMachine reports whether the object is a Machine or a list of them.
func IsMachine(object runtime.Object) bool {
	switch object.(type) {
	case *machinev1alpha1.Machine, *machinev1alpha1.MachineList:
		return true
	}
	return false
}

// Start lists the Machines last, so that they do not slow down the lists that every verdict waits for.
func (m *Machines) Start(ctx context.Context) error {
	_ = wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) { return m.othersUnlisted(ctx) == nil, nil })
	if _, err := m.Cache.GetInformer(ctx, &machinev1alpha1.Machine{}); err != nil {
		return fmt.Errorf("setting up the informer for Machine: %w", err)
	}
	return m.Background.Start(ctx)
}

// Synced fails until every one of Kinds has been listed.
func (m *Machines) Synced(ctx context.Context) error {
	if err := m.Unfilled(); err != nil {
		return cmp.Or(m.othersUnlisted(ctx), fmt.Errorf("the Machine objects: %w", err))
	}
	return nil
}

func (m *Machines) othersUnlisted(ctx context.Context) error {
	for _, kind := range Kinds {
		if IsMachine(kind.Object) {
			continue
		}
		informer, err := m.others.GetInformerForKind(ctx, kind.GVK, cache.BlockUntilSynced(false))
		if err != nil {
			return fmt.Errorf("setting up the informer for %s: %w", kind.GVK.Kind, err)
		}
		if !informer.HasSynced() {
			return fmt.Errorf("the %s objects have not been listed yet", kind.GVK.Kind)
		}
	}
	return nil
}
