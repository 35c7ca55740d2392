package mcm

import (
	"context"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	clients "github.com/gardener/machine-controller-manager/pkg/client/clientset/versioned/typed/machine/v1alpha1"
	listers "github.com/gardener/machine-controller-manager/pkg/client/listers/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// cachingClient returns from creating a Machine only once MCM's cache has it. A MachineSet counts its Machines in that cache. If
// the cache lags, MCM creates too many and then deletes some, and no test could say which nodes exist or who deleted a Machine.
type cachingClient struct {
	clients.MachineV1alpha1Interface
	cache listers.MachineLister
}

func (c cachingClient) Machines(namespace string) clients.MachineInterface {
	return cachingMachines{c.MachineV1alpha1Interface.Machines(namespace), c.cache.Machines(namespace)}
}

type cachingMachines struct {
	clients.MachineInterface
	cache listers.MachineNamespaceLister
}

func (c cachingMachines) Create(ctx context.Context, machine *machinev1alpha1.Machine, options metav1.CreateOptions) (*machinev1alpha1.Machine, error) {
	created, err := c.MachineInterface.Create(ctx, machine, options)
	if err != nil {
		return nil, err
	}
	return created, wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := c.cache.Get(created.Name)
		return err == nil, nil
	})
}
