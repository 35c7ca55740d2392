// Package node is the node sub-controller. It opens a NodeRemediation for each due node and drives it, and is the one
// writer of those. It decides nothing itself: package remediation does, on what this one has just read live.
package node

import (
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Add starts the controller with the manager. Whatever else lifts a guard changes the ShootHealth.
func Add(mgr manager.Manager, s *scope.Scope) error {
	return s.Add(mgr, scope.Controller{
		Name: "node", Workers: scope.WaitingWorkers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &machinev1alpha1.Machine{}, &machinev1alpha1.MachineDeployment{}},
		Sources: []crsource.Source{s.Shoots.Changes()},
	}, &reconciler{Scope: s})
}
