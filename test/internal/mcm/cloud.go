package mcm

import (
	"context"
	"sync"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
	corev1 "k8s.io/api/core/v1"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// cloud is MCM's driver.
type cloud struct {
	life    context.Context
	options Options

	mu  sync.Mutex
	vms map[string]*vm // by the Machine's name
}

type vm struct {
	class           string
	node            *corev1.Node
	booting, booted bool
}

func newCloud(life context.Context, o Options) *cloud {
	return &cloud{life: life, options: o, vms: map[string]*vm{}}
}

// bootIfAwaited boots a machine once MCM has recorded its node's name. MCM would miss a Node that came earlier.
func (c *cloud) bootIfAwaited(machine *machinev1alpha1.Machine) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vms[machine.Name]
	if v == nil || v.booting || machine.Status.CurrentStatus.Phase != machinev1alpha1.MachinePending {
		return
	}
	v.booting = true
	time.AfterFunc(c.options.BootDelay(), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.vms[machine.Name] != v {
			return
		}
		if err := c.options.Fleet.Boot(c.life, v.node); err != nil {
			logf.Log.Error(err, "Machine did not boot", "machine", machine.Name)
			return
		}
		v.booted = true
	})
}

func (c *cloud) CreateMachine(_ context.Context, r *driver.CreateMachineRequest) (*driver.CreateMachineResponse, error) {
	if c.options.CreateError != nil {
		if err := c.options.CreateError(); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	node := c.options.NewNode(r.MachineClass)
	c.vms[r.Machine.Name] = &vm{class: r.MachineClass.Name, node: node}
	return &driver.CreateMachineResponse{ProviderID: node.Spec.ProviderID, NodeName: node.Name}, nil
}

func (c *cloud) InitializeMachine(context.Context, *driver.InitializeMachineRequest) (*driver.InitializeMachineResponse, error) {
	return nil, status.Error(codes.Unimplemented, "machines need no initialization")
}

func (c *cloud) DeleteMachine(_ context.Context, r *driver.DeleteMachineRequest) (*driver.DeleteMachineResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vms[r.Machine.Name]
	delete(c.vms, r.Machine.Name)
	if v == nil || !v.booted {
		return &driver.DeleteMachineResponse{}, nil
	}
	return &driver.DeleteMachineResponse{}, c.options.Fleet.Destroy(v.node.Name)
}

func (c *cloud) GetMachineStatus(_ context.Context, r *driver.GetMachineStatusRequest) (*driver.GetMachineStatusResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.vms[r.Machine.Name]
	if v == nil {
		return nil, status.Error(codes.NotFound, "no such machine")
	}
	return &driver.GetMachineStatusResponse{ProviderID: v.node.Spec.ProviderID, NodeName: v.node.Name}, nil
}

func (c *cloud) ListMachines(_ context.Context, r *driver.ListMachinesRequest) (*driver.ListMachinesResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := map[string]string{}
	for machine, v := range c.vms {
		if v.class == r.MachineClass.Name {
			list[v.node.Spec.ProviderID] = machine
		}
	}
	return &driver.ListMachinesResponse{MachineList: list}, nil
}

func (c *cloud) GetVolumeIDs(context.Context, *driver.GetVolumeIDsRequest) (*driver.GetVolumeIDsResponse, error) {
	return &driver.GetVolumeIDsResponse{}, nil
}
