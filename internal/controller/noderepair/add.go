// Package noderepair is the controller that repairs nodes. It opens a NodeRemediation for each node that is due, carries
// out its steps and records them. It decides nothing: package remediation does, on what this package has just read.
package noderepair

import (
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Add starts the controller with the manager. It need not watch everything that a guard reads: when a guard lifts, the
// care controller changes the ShootHealth.
func Add(mgr manager.Manager, s *scope.Scope) error {
	return s.Add(mgr, scope.Controller{
		Name: "noderepair", Workers: scope.WaitingWorkers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &machinev1alpha1.Machine{}, &machinev1alpha1.MachineDeployment{}},
		Sources: []crsource.Source{&s.Shoots.Changes},
	}, &reconciler{view: liveView{s}, seed: s.Seed, resolver: s.Resolver, clock: s.Clock, syncPeriod: s.Config.SyncPeriod.Duration})
}
