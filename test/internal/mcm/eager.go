package mcm

import (
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	informers "github.com/gardener/machine-controller-manager/pkg/client/informers/externalversions/machine/v1alpha1"
	"k8s.io/client-go/tools/cache"
)

// eagerMachines makes MCM take the next step of a creation or deletion as soon as it has recorded the last one, where
// it would wait for 5 s. MCM ignores updates of the status, so they are handed to it as additions too.
type eagerMachines struct{ informers.MachineInformer }

func (e eagerMachines) Informer() cache.SharedIndexInformer {
	return eagerInformer{e.MachineInformer.Informer()}
}

type eagerInformer struct{ cache.SharedIndexInformer }

func (e eagerInformer) AddEventHandler(handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return e.SharedIndexInformer.AddEventHandler(eagerHandler{handler})
}

type eagerHandler struct{ cache.ResourceEventHandler }

func (e eagerHandler) OnUpdate(old, obj any) {
	e.ResourceEventHandler.OnUpdate(old, obj)
	machine := obj.(*machinev1alpha1.Machine)
	if phase := machine.Status.CurrentStatus.Phase; machine.DeletionTimestamp != nil || phase == "" || phase == machinev1alpha1.MachinePending {
		e.OnAdd(obj, false)
	}
}
