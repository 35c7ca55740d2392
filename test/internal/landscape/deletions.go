package landscape

import (
	"context"
	"errors"
	"slices"
	"sync"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// DeletedMachine is a Machine that someone has deleted. It may still be terminating.
type DeletedMachine struct {
	Name string
	UID  types.UID
	Node string
}

// deletions records the deleted Machines of the whole seed, by namespace.
type deletions struct {
	mu       sync.Mutex
	machines map[string][]DeletedMachine
}

func watchDeletions(ctx, life context.Context, seed *cluster.Cluster) (*deletions, error) {
	c, err := metadata.NewForConfig(seed.Config)
	if err != nil {
		return nil, err
	}
	d := &deletions{machines: map[string][]DeletedMachine{}}
	machines := machinev1alpha1.SchemeGroupVersion.WithResource("machines")
	informer := metadatainformer.NewFilteredMetadataInformer(c, machines, metav1.NamespaceAll, 0, nil, nil).Informer()
	recordIfTerminating := func(obj any) {
		if machine := obj.(metav1.Object); machine.GetDeletionTimestamp() != nil {
			d.record(machine)
		}
	}
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    recordIfTerminating,
		UpdateFunc: func(_, obj any) { recordIfTerminating(obj) },
		DeleteFunc: func(obj any) {
			if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
				obj = missed.Obj
			}
			d.record(obj.(metav1.Object))
		},
	}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(life)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, errors.Join(errors.New("cannot watch Machines"), ctx.Err())
	}
	return d, nil
}

func (d *deletions) record(machine metav1.Object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.machines[machine.GetNamespace()]
	if !slices.ContainsFunc(known, func(m DeletedMachine) bool { return m.UID == machine.GetUID() }) {
		d.machines[machine.GetNamespace()] = append(known,
			DeletedMachine{Name: machine.GetName(), UID: machine.GetUID(), Node: machine.GetLabels()[machinev1alpha1.NodeLabelKey]})
	}
}

// DeletedMachines returns the shoot's Machines that anyone has deleted, in order. It follows a watch, so it lags a moment.
func (s *Shoot) DeletedMachines() []DeletedMachine {
	d := s.landscape.deletions
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.machines[s.Namespace])
}
