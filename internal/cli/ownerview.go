package cli

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// ownersSnapshot is what an owner knows of the seed: the Shoot's CareConfig, and the status and repairs in their report.
func ownersSnapshot(shoot *gardencorev1beta1.Shoot, reported *report.Report) *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Namespace: shoot.Status.TechnicalID, Shoot: shoot, Seed: &gardencorev1beta1.Seed{}, Garden: snapshot.Garden{Shoot: shoot},
		Extension: &extensionsv1alpha1.Extension{}, Health: &v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Remediation: reported.Remediation}},
	}
	if entry := config.EntryOf(shoot); entry != nil {
		s.Extension.Spec.ProviderConfig = entry.ProviderConfig
	}
	for i := range reported.Repairs {
		s.Repairs.Value = append(s.Repairs.Value, &reported.Repairs[i])
	}
	snapshot.SortByName(s.Repairs.Value)
	return s
}

// assumeHealthySeed fills in what an owner cannot read, so that the guards can judge the rest: a control plane that runs, and
// for each node a running Machine in the MachineDeployment of its pool and zone. A control plane that is down still shows,
// as the reason in the report.
func assumeHealthySeed(s *snapshot.Snapshot) {
	for _, name := range []string{
		v1beta1constants.DeploymentNameKubeAPIServer, v1beta1constants.DeploymentNameKubeControllerManager, v1beta1constants.DeploymentNameMachineControllerManager,
	} {
		s.Deployments.Value = append(s.Deployments.Value, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: appsv1.DeploymentStatus{
			AvailableReplicas: 1, Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
		}})
	}
	// Reuse the Machine that an open repair has recorded. With a made-up one, the repair would conclude that its Machine was
	// deleted.
	known := map[string]*v1alpha1.MachineReference{}
	for _, repair := range s.Repairs.Value {
		if !repair.Finished() {
			known[repair.Spec.NodeName] = repair.Spec.Machine
		}
	}
	deployments := map[string]*machinev1alpha1.MachineDeployment{}
	for _, node := range s.Inside.Nodes.Value {
		name := node.Labels[v1beta1constants.LabelWorkerPool] + "-" + node.Labels[corev1.LabelTopologyZone]
		if deployments[name] == nil {
			deployments[name] = &machinev1alpha1.MachineDeployment{ObjectMeta: metav1.ObjectMeta{Name: name}}
			s.MachineDeployments.Value = append(s.MachineDeployments.Value, deployments[name])
			s.MachineSets.Value = append(s.MachineSets.Value, &machinev1alpha1.MachineSet{ObjectMeta: ownedBy("MachineDeployment", name, name)})
		}
		deployments[name].Spec.Replicas++

		machine := &machinev1alpha1.Machine{ObjectMeta: ownedBy("MachineSet", name, node.Name)}
		machine.Labels, machine.Status.CurrentStatus.Phase = map[string]string{machinev1alpha1.NodeLabelKey: node.Name}, machinev1alpha1.MachineRunning
		if reference := known[node.Name]; reference != nil {
			machine.Name, machine.UID = reference.Name, reference.UID
		}
		s.Machines.Value = append(s.Machines.Value, machine)
	}
	snapshot.SortByName(s.MachineDeployments.Value)
	snapshot.SortByName(s.MachineSets.Value)
	snapshot.SortByName(s.Machines.Value)
}

func ownedBy(kind, owner, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{{Kind: kind, Name: owner}}}
}
